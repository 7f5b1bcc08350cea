//! Runs a harness's reader over a file and hands the events to a sink.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::account::Problem;
use crate::disk::{self, Input, Opened, Window};
use crate::event::{Body, Call, Event, Identity, Kind, Origin, Outcome, Stamp, Usage, What};
use crate::harness::{self, Context, Reader};
use crate::json::{self, Value};
use crate::layout::{Class, Source};
use crate::records::{Piece, Position, Records};

/// What a task does with a file's events.
#[allow(unused_variables)]
pub trait Sink {
    /// A record or fragment starts; these are its bytes.
    fn begin(&mut self, raw: &[u8]) {}
    /// False spares the reader's work, for a sink that needs only whole records and fragments.
    fn wants_events(&self) -> bool {
        true
    }
    fn event(&mut self, event: &Event);
    fn settle(&mut self, call_id: &str, outcome: Outcome, at: Position) {}
    /// Evidence, of the kind `rule` names, that this call started the agent known as `name`.
    fn link(&mut self, call_id: &str, name: &str, rule: &'static str) {}
    /// A person's prompt was here. `start` is what is left of it.
    fn lose_prompt(&mut self, start: Option<&str>) {}
    fn wants_prompts(&self) -> bool {
        false
    }
    fn wants_usage(&self) -> bool {
        false
    }
    fn usage(&mut self, stamp: &Stamp, model: &str, usage: &Usage) {}
    fn wants_only_heads(&self) -> bool {
        false
    }
    /// A record ends; a fragment has no value. Returning false stops the reading.
    fn end(&mut self, record: Option<Value>, state: &State) -> bool {
        true
    }
}

struct Known {
    id: String,
    tool: String,
    kind: Kind,
    settled: bool,
}

impl Known {
    fn is(&self, id: &str) -> bool {
        json::same(self.id.as_bytes(), id.as_bytes())
    }
}

/// What has been learnt from a file so far.
#[derive(Default)]
pub struct State {
    pub identity: Identity,
    /// The identities before this one, in a database that holds many sessions.
    pub earlier: Vec<Identity>,
    pub stamp: Stamp,
    pub at: Position,
    pub records: u64,
    pub unknown: BTreeMap<String, u64>,
    pub problems: Vec<Problem>,
    /// The parts of the current record that its events carry.
    pub covered: Vec<Range<u32>>,
    pub part: u32,
    calls: VecDeque<Known>,
    /// Results whose call has not been seen: parallel calls can be written after their results.
    early: VecDeque<(String, Outcome, Position)>,
    recent: [u64; 32],
    repeated: bool,
}

/// A reader's way to say what a record means.
pub struct Out<'a> {
    pub state: State,
    sink: &'a mut dyn Sink,
    path: &'a Path,
}

impl Out<'_> {
    fn emit(&mut self, what: What, call: Option<Call>, outcome: Option<Outcome>, bodies: &[Body]) {
        let state = &mut self.state;
        if state.repeated {
            state.stamp.origin = Origin::Echo;
        }
        state.covered.extend(bodies.iter().filter_map(|body| body.value()).map(Value::span));
        let event = Event {
            what,
            stamp: &state.stamp,
            at: state.at,
            part: state.part,
            call,
            outcome,
            bodies,
        };
        if state.identity.first_prompt.is_none()
            && matches!(what, What::Prompt | What::Brief)
            && state.stamp.agent == state.identity.agent_id.as_deref().unwrap_or_default()
            && state.stamp.origin != Origin::Inherited
        {
            state.identity.first_prompt = Some(event.text());
        }
        self.sink.event(&event);
        state.part += 1;
    }

    /// Says that this record has an id, so that the same one written twice counts once.
    pub fn identify(&mut self, id: &[u8], record: Value) {
        if id.is_empty() {
            return;
        }
        let state = &mut self.state;
        let mark = xxh3_64_with_seed(id, record.raw().len() as u64);
        state.repeated = state.recent.iter().fold(false, |seen, &each| seen | (each == mark));
        state.recent[state.records as usize % state.recent.len()] = mark;
    }

    /// The same for a format whose records have a time but no id.
    pub fn identify_by_content(&mut self, record: Value) {
        self.identify(&xxh3_64(record.raw()).to_le_bytes(), record);
    }

    pub fn say(&mut self, what: What, bodies: &[Body]) {
        let present = |body: &Body| match *body {
            Body::Text(_, text) => !text.is_empty(),
            other => other.value().is_some_and(|v| v.exists() && !matches!(v.raw(), b"" | b"[]")),
        };
        if bodies.iter().any(present) {
            self.emit(what, None, None, bodies);
        }
    }

    /// A command that the person ran.
    pub fn command(&mut self, call: Call, bodies: &[Body]) {
        self.emit(What::Command, Some(call), None, bodies);
    }

    pub fn call(&mut self, call: Call, bodies: &[Body]) {
        let calls = &mut self.state.calls;
        if self.state.stamp.origin != Origin::Echo || !calls.iter().any(|known| known.is(call.id)) {
            // Answered calls are kept for a while, for records that repeat them.
            let full = calls.len() >= 32;
            let oldest = full.then(|| calls.iter().position(|known| known.settled)).flatten();
            let spare = oldest.or((calls.len() >= 4096).then_some(0)).and_then(|i| calls.remove(i));
            let (mut id, mut tool) = spare.map(|old| (old.id, old.tool)).unwrap_or_default();
            call.id.clone_into(&mut id);
            call.tool.clone_into(&mut tool);
            calls.push_back(Known { id, tool, kind: call.kind, settled: false });
        }
        self.emit(What::Call, Some(call), None, bodies);
        let early = &mut self.state.early;
        let answer = early
            .iter()
            .position(|(id, ..)| !id.is_empty() && id == call.id)
            .and_then(|i| early.remove(i));
        if let Some((_, outcome, at)) = answer {
            let here = std::mem::replace(&mut self.state.at, at);
            self.settle(call.id, outcome);
            self.state.at = here;
        }
    }

    /// The tool and kind of a recent or unanswered call.
    pub fn called(&self, call_id: &str) -> Option<(&str, Kind)> {
        let known = self.state.calls.iter().rev().find(|known| known.is(call_id))?;
        Some((&known.tool, known.kind))
    }

    /// A call's result. An outcome of `Unknown` leaves the call open.
    pub fn result(&mut self, call_id: &str, outcome: Outcome, bodies: &[Body]) {
        let calls = std::mem::take(&mut self.state.calls);
        let call = match calls.iter().rev().find(|known| known.is(call_id)) {
            Some(known) => Call::of_kind(call_id, &known.tool, known.kind),
            None => {
                let State { early, at, .. } = &mut self.state;
                early.truncate(31);
                early.push_front((call_id.to_owned(), outcome, *at));
                Call::of_kind(call_id, "", Kind::Other)
            }
        };
        self.emit(What::Result, Some(call), Some(outcome), bodies);
        self.state.calls = calls;
        self.settle(call_id, outcome);
    }

    pub fn settle(&mut self, call_id: &str, outcome: Outcome) {
        if outcome != Outcome::Unknown {
            if let Some(known) = self.state.calls.iter_mut().rev().find(|known| known.is(call_id)) {
                known.settled = true;
            }
            self.sink.settle(call_id, outcome, self.state.at);
        }
    }

    pub fn link(&mut self, call_id: &str, name: &str, rule: &'static str) {
        if !call_id.is_empty() && !name.is_empty() && self.state.stamp.origin != Origin::Inherited {
            self.sink.link(call_id, name, rule);
        }
    }

    pub fn lose_prompt(&mut self) {
        self.sink.lose_prompt(None);
    }

    pub fn wants_only_heads(&self) -> bool {
        self.sink.wants_only_heads()
    }

    pub fn wants_usage(&self) -> bool {
        self.sink.wants_usage() && !self.state.repeated
    }

    pub fn usage(&mut self, model: &str, usage: &Usage) {
        self.sink.usage(&self.state.stamp, model, usage);
    }

    /// Counts a record type that the reader does not know. The record is still searched.
    pub fn unknown(&mut self, record_type: &str) {
        let unknown = &mut self.state.unknown;
        let name =
            if unknown.len() < 256 && record_type.len() < 80 { record_type } else { "(other)" };
        *unknown.entry(if name.is_empty() { "(no type)" } else { name }.to_owned()).or_default() +=
            1;
    }

    /// Says that the harness left text out here, so that a miss proves nothing.
    pub fn gap(&mut self, reason: &str) {
        if !self.state.problems.iter().any(|problem| problem.reason == reason) {
            self.problem(reason, false);
        }
    }

    /// Starts the next session of a database.
    pub fn next_identity(&mut self, identity: Identity) {
        let done = std::mem::replace(&mut self.state.identity, identity);
        self.state.earlier.extend(done.session_id.is_some().then_some(done));
        self.state.stamp = Stamp::default();
        self.stamp_as_owner();
    }

    /// Stamps the record as belonging to the agent whose file this is.
    pub fn stamp_as_owner(&mut self) {
        let State { identity, stamp, .. } = &mut self.state;
        for (field, value) in [
            (&mut stamp.session, &identity.session_id),
            (&mut stamp.agent, &identity.agent_id),
            (&mut stamp.agent_type, &identity.agent_type),
        ] {
            let value = value.as_deref().unwrap_or_default();
            if !json::same(field.as_bytes(), value.as_bytes()) {
                value.clone_into(field);
            }
        }
    }

    fn problem(&mut self, reason: &str, searched: bool) {
        // A file of nothing but damage must not fill the memory.
        if self.state.problems.len() < if searched { 100 } else { 200 } {
            let offset = self.state.at.line.map(|_| self.state.at.offset);
            let path = self.path.to_owned();
            self.state.problems.push(Problem { path, offset, reason: reason.into(), searched });
        }
    }
}

pub const DAMAGED: &str = "damaged bytes, searched raw";

/// A reader and its output, fed one piece at a time.
pub struct Transcript<'a> {
    reader: Box<dyn Reader + 'a>,
    out: Out<'a>,
    source: &'a Source,
    context: Context<'a>,
}

impl<'a> Transcript<'a> {
    pub fn new(source: &'a Source, context: Context<'a>, sink: &'a mut dyn Sink) -> Self {
        let mut out = Out { state: State::default(), sink, path: &source.path };
        let reader = source.harness().reader(source, context, &mut out.state.identity);
        out.stamp_as_owner();
        Self { reader, out, source, context }
    }

    pub fn state(&self) -> &State {
        &self.out.state
    }

    pub fn feed(&mut self, piece: Piece, at: Position) -> bool {
        let out = &mut self.out;
        let state = &mut out.state;
        (state.at, state.part, state.repeated) = (at, 0, false);
        (state.stamp.time, state.stamp.origin) = (None, Origin::Own);
        state.stamp.id.clear();
        state.covered.clear();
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
            Piece::Fragment(bytes) => {
                out.problem(DAMAGED, true);
                bytes
            }
        };
        // Text that PowerShell appended to a UTF-8 file has a NUL after each letter.
        let cleaned: Vec<u8> = bytes.iter().copied().filter(|&byte| byte != 0).collect();
        self.reader.fragment(&cleaned, out);
        out.stamp_as_owner();
        if out.sink.wants_prompts()
            && let Some(start) = cut_prompt(&cleaned, self.source, self.context)
        {
            out.sink.lose_prompt(Some(&start));
        }
        out.sink.begin(&cleaned);
        out.emit(What::Fragment, None, None, &[Body::Text("", &json::lossy(&cleaned))]);
        out.sink.end(None, &out.state)
    }

    /// Feeds a stream of records. False if the sink stopped it.
    pub fn stream(
        &mut self,
        source: &Source,
        input: &mut dyn Read,
        window: &mut Window,
        context: Context,
    ) -> bool {
        let harness = source.harness();
        let mut waiting = Reorder::default();
        let mut going = true;
        let records = Records {
            input,
            window,
            line_limit: context.limits.line,
            is_record: &|value| harness.sniff(value),
            cancelled: context.cancelled,
        };
        records.read(&mut |piece, at| {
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
        going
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

/// What is left of a person's prompt, if these bytes are the start of one.
fn cut_prompt(bytes: &[u8], source: &Source, context: Context) -> Option<String> {
    let mut start = None;
    let mut sink = Each(|event: &Event| {
        start = (event.what == What::Prompt).then(|| event.text()).or(start.take());
    });
    let record = bytes.starts_with(b"{").then(|| json::closed_within_string(bytes))?;
    json::with_parsed(&record, |record| {
        let at = Position { line: Some(1), offset: 0 };
        Transcript::new(source, context.shallow(), &mut sink).feed(Piece::Record(record), at)
    });
    start
}

/// Puts back in order the records of a harness that writes neighbours out of order.
#[derive(Default)]
struct Reorder {
    records: BTreeMap<(i64, u64, usize), (Vec<u8>, Position)>,
    bytes: usize,
    count: usize,
}

impl Reorder {
    fn push(&mut self, step: i64, record: &[u8], at: Position, to: &mut Transcript) -> bool {
        self.count += 1;
        self.bytes += record.len();
        self.records.insert((step, at.offset, self.count), (record.to_vec(), at));
        self.release(8 << 20, to)
    }

    fn release(&mut self, keep: usize, to: &mut Transcript) -> bool {
        while self.bytes > keep
            && let Some((_, (record, at))) = self.records.pop_first()
        {
            self.bytes -= record.len();
            if !to.feed_bytes(&record, at) {
                return false;
            }
        }
        true
    }
}

/// Reads a whole file, or as much as the sink wants.
pub fn read(
    source: &Source,
    opened: &Opened,
    window: &mut Window,
    context: Context,
    sink: &mut dyn Sink,
) -> io::Result<State> {
    let mut transcript = Transcript::new(source, context, sink);
    if source.class == Class::Converted {
        let heads_only = transcript.out.sink.wants_only_heads();
        let feed = &mut |record: &[u8], line| {
            !context.is_cancelled() && transcript.feed_bytes(record, Position { line, offset: 0 })
        };
        if heads_only {
            source.harness().convert_heads(source, opened, feed)?;
        } else {
            source.harness().convert(source, opened, feed)?;
        }
    } else {
        let mut input = Input::decoded(opened, context.limits.decompressed)?;
        window.reset(0);
        transcript.stream(source, &mut input, window, context);
    }
    Ok(transcript.finish())
}

/// Reads a file that a join needs. One that cannot be read gives nothing.
pub fn look_up(path: &Path, context: Context, sink: &mut dyn Sink) -> Option<State> {
    let opened = disk::open(path).ok()?;
    let mut source = Source::named(path);
    let mut window = Window::default();
    harness::detect(&mut source, &opened, &mut window, context).ok()?;
    read(&source, &opened, &mut window, context, sink).ok()
}

/// A sink for callers that need only the events.
pub struct Each<F>(pub F);

impl<F: FnMut(&Event)> Sink for Each<F> {
    fn event(&mut self, event: &Event) {
        self.0(event);
    }
}

/// Stops as soon as the file's identity is known.
pub struct Header;

impl Sink for Header {
    fn event(&mut self, _: &Event) {}

    fn wants_only_heads(&self) -> bool {
        true
    }

    fn end(&mut self, _: Option<Value>, state: &State) -> bool {
        let Identity { session_id, cwd, started, version, first_prompt, .. } = &state.identity;
        let known = session_id.is_some() && cwd.is_some() && started.is_some() && version.is_some();
        let enough = match (known, first_prompt.is_some()) {
            (true, true) => 0,
            (true, false) => 40,
            (false, _) => 1000,
        };
        // A database has no header: its sessions follow one another.
        state.records < enough || state.at.line.is_none()
    }
}

/// Collects the names of the agents that a file's calls started.
#[derive(Default)]
pub struct Children(pub Vec<String>);

impl Sink for Children {
    fn event(&mut self, _: &Event) {}

    fn link(&mut self, _: &str, name: &str, _: &'static str) {
        self.0.push(name.to_owned());
    }
}
