//! Runs a harness's reader over a file and hands the events to a sink.

use std::io::Read;

use super::reorder::Reorder;
use super::{Each, Out, Sink, State};
use crate::harness::{Context, Reader, Source};
use crate::io::disk::{self, Window};
use crate::io::json;
use crate::io::records::{Piece, Position, Records};
use crate::model::{Body, Event, EventType, Origin};

pub const DAMAGED: &str = "damaged bytes, searched raw";
const UNDECODABLE: &str = "cannot be decoded as UTF-8, or as UTF-16 with a byte-order mark";

/// A reader and its output, fed one piece at a time.
pub struct Transcript<'a> {
    reader: Box<dyn Reader + 'a>,
    pub(super) out: Out<'a>,
    source: &'a Source,
    context: Context<'a>,
    /// After damage in UTF-16, the text that follows may have been decoded into noise.
    pub(super) was_utf16: bool,
}

impl<'a> Transcript<'a> {
    pub fn new(source: &'a Source, context: Context<'a>, sink: &'a mut dyn Sink) -> Self {
        let mut out = Out { state: State::default(), sink, source };
        let reader = source.harness().reader(source, context, &mut out.state.identity);
        out.stamp_as_owner();
        Self { reader, out, source, context, was_utf16: false }
    }

    pub fn state(&self) -> &State {
        &self.out.state
    }

    pub fn feed(&mut self, piece: Piece, at: Position) -> bool {
        let out = &mut self.out;
        let state = &mut out.state;
        let is_new_line = at.line != state.at.line;
        state.stamp.ordinal = if is_new_line { 0 } else { state.stamp.ordinal.wrapping_add(1) };
        state.stamp.length = if let Piece::Record(record) = piece { record.raw().len() } else { 0 };
        (state.at, state.part, state.repeated) = (at, 0, false);
        (state.stamp.time, state.stamp.origin) = (None, Origin::Own);
        state.stamp.id.clear();
        state.covered.clear();
        if let Some(prompts) = out.sink.prompts() {
            prompts.begin();
        }
        let bytes = match piece {
            Piece::Record(record) => {
                state.records += 1;
                out.sink.begin(record.raw());
                if out.sink.wants_events() {
                    self.reader.record(record, out);
                }
                let State { identity, stamp, .. } = &mut out.state;
                identity.started = identity.started.or(stamp.time);
                identity.updated = identity.updated.max(stamp.time);
                if identity.cwd.is_none() && !stamp.cwd.is_empty() {
                    identity.cwd = Some(stamp.cwd.clone());
                }
                return out.sink.end(Some(record), &out.state);
            }
            Piece::TooLong => {
                out.problem("line past the limit on length, not searched", false);
                return true;
            }
            Piece::TooDeep(bytes) => {
                out.problem(
                    &format!("nested over {} levels, searched raw", json::MAX_DEPTH),
                    false,
                );
                bytes
            }
            Piece::Fragment(bytes) if self.was_utf16 || has_wide_text(bytes) => {
                out.gap(UNDECODABLE);
                bytes
            }
            Piece::Fragment(bytes) => {
                out.problem(DAMAGED, true);
                bytes
            }
        };
        // NULs are no part of any text, and would hide what they interrupt.
        let cleaned: Vec<u8> = bytes.iter().copied().filter(|&byte| byte != 0).collect();
        self.reader.fragment(&cleaned, out);
        out.stamp_as_owner();
        if let Some(prompts) = out.sink.prompts()
            && let Some(start) = cut_prompt(&cleaned, self.source, self.context)
        {
            prompts.lose(Some(&start));
        }
        out.sink.begin(&cleaned);
        out.emit(EventType::Fragment, None, None, &[Body::Raw(&json::lossy(&cleaned))], None);
        out.sink.end(None, &out.state)
    }

    /// Feeds a stream of records that starts at `from`, until it ends or the sink has had enough.
    pub fn stream(&mut self, input: &mut dyn Read, window: &mut Window, from: Position) {
        let (harness, context) = (self.source.harness(), self.context);
        window.reset(from.offset);
        let mut waiting = Reorder::default();
        let mut going = true;
        let filter = self.out.sink.line_filter();
        let records = Records {
            find_mark: filter.as_deref(),
            input,
            window,
            line_limit: context.limits.line,
            is_record: &|value| harness.sniff(value),
            cancelled: context.cancelled,
            first_line: from.line.unwrap_or(1),
        };
        let next = records.read(&mut |piece, at| {
            going = match piece {
                Piece::Record(record) => match harness.order(record) {
                    Some(step) => waiting.push(step, record.raw(), at, self),
                    None => self.feed(piece, at),
                },
                _ => self.feed(piece, at),
            };
            going
        });
        going = going && waiting.release(0, self);
        if let Some(error) = window.error.take().filter(|_| going) {
            self.out.state.at = Position { line: Some(0), offset: window.offset };
            self.out.problem(&disk::describe(&error), false);
        }
        self.out.state.next = next;
    }

    pub fn feed_bytes(&mut self, record: &[u8], at: Position) -> bool {
        json::with_parsed(record, |value| self.feed(Piece::Record(value), at))
            .unwrap_or_else(|| self.feed(Piece::Fragment(record), at))
    }

    pub fn finish(mut self) -> State {
        self.reader.finish(&mut self.out);
        self.out.state
    }
}

/// Whether letters alternate with NULs, as in UTF-16 that was read as UTF-8.
fn has_wide_text(bytes: &[u8]) -> bool {
    bytes.windows(6).any(|six| matches!(six, [1..=255, 0, 1..=255, 0, 1..=255, 0]))
}

/// What is left of a person's prompt, if these bytes are the start of one.
fn cut_prompt(bytes: &[u8], source: &Source, context: Context) -> Option<String> {
    let mut start = None;
    let mut sink = Each(|event: &Event| {
        start = (event.r#type == EventType::Prompt).then(|| event.text()).or(start.take());
    });
    let record = bytes.starts_with(b"{").then(|| json::closed_within_string(bytes))?;
    json::with_parsed(&record, |record| {
        let at = Position { line: Some(1), offset: 0 };
        Transcript::new(source, context.shallow(), &mut sink).feed(Piece::Record(record), at)
    });
    start
}
