//! The fast pass: search raw bytes, and parse only the lines that could match.
//!
//! It may say that a file holds nothing, or that it holds a match. Anything odd is left to the
//! full reader, which alone recovers and reports damage.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memchr::{memchr, memrchr};

use crate::harness::Context;
use crate::harness::source::Source;
use crate::io::disk::{Input, Opened, Window};
use crate::io::json::{Failure, Tape, Value};
use crate::io::records::{Piece, Position};
use crate::model::Event;
use crate::read::{Sink, State, Transcript};
use crate::search::query::{Detail, Query};

/// Above this size a file is shared out among threads, a part at a time.
const HUGE: u64 = 32 << 20;
const PART: u64 = 8 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Miss,
    /// A miss, in a file whose last line is cut off at this offset.
    Torn(u64),
    /// A hit. If the sieve went to the end, no record from this offset on can hold one.
    Hit(u64),
    Unsure,
}

pub struct Sieve<'a> {
    pub query: &'a Query,
    /// A further quick look at a line that passed the prefilter.
    pub may_hold: &'a (dyn Fn(&[u8]) -> bool + Sync),
    pub source: &'a Source,
    pub context: Context<'a>,
    /// Go on after a hit to find the last candidate, which costs far less than parsing up to it.
    pub to_the_end: bool,
}

struct Confirm<'a> {
    query: &'a Query,
    found: Vec<Detail>,
    /// The record moves its agent to where later calls need not name what they change.
    is_inside: bool,
}

impl Sink for Confirm<'_> {
    fn event(&mut self, event: &Event) {
        self.query.in_event(event, None, &mut self.found);
    }

    fn end(&mut self, record: Option<Value>, state: &State) -> bool {
        let cwds = [Some(&state.stamp.cwd), state.identity.cwd.as_ref()].into_iter().flatten();
        let is_inside = |cwd: &String| self.query.blame().is_some_and(|own| own.is_inside(cwd));
        self.is_inside = cwds.filter(|cwd| !cwd.is_empty()).any(is_inside);
        if let Some(record) = record.filter(|_| self.found.is_empty()) {
            self.query.in_rest(record, &state.covered, None, &mut self.found);
        }
        true
    }
}

/// Whether a file that starts with these bytes is not UTF-8 text from its very start.
pub fn is_misencoded(start: &[u8]) -> bool {
    start[..start.len().min(8)].contains(&0)
}

/// What the bytes after a file's last line break say about it.
pub fn judge_tail(tail: &[u8], offset: u64) -> Verdict {
    if tail.contains(&0) {
        Verdict::Unsure
    } else if tail.starts_with(b"{") && Tape::default().parse(tail) == Err(Failure::Cut) {
        Verdict::Torn(offset)
    } else {
        Verdict::Miss
    }
}

impl Sieve<'_> {
    fn is_final(&self, verdict: Verdict) -> bool {
        verdict == Verdict::Unsure || matches!(verdict, Verdict::Hit(_)) && !self.to_the_end
    }

    /// Searches the whole file, or only the lines that start in `parts`.
    pub fn file(
        &self,
        opened: &Opened,
        parts: Option<&[Range<u64>]>,
        window: &mut Window,
        threads: usize,
    ) -> io::Result<Verdict> {
        if let Some(parts) = parts {
            let mut worst = Verdict::Miss;
            for part in parts {
                if !self.is_final(worst) {
                    worst = worst.max(self.part(opened, part.clone(), window));
                }
            }
            return Ok(worst);
        }
        // The first read doubles as the look at how the file is packed.
        window.reset(0);
        let mut slice = opened.slice(0);
        window.fill(&mut slice, Window::STEP);
        if !Input::is_plain(window.bytes()) {
            let mut input = Input::decoded(opened, self.context.limits.decompressed)?;
            // Only the full reader can tell where UTF-16 stops making sense.
            if input.was_utf16 {
                return Ok(Verdict::Unsure);
            }
            window.reset(0);
            while window.bytes().len() < 512 && window.fill(&mut input, Window::STEP) {}
            return Ok(self.lines(&mut input, window, u64::MAX));
        }
        if opened.stat.size < HUGE || threads == 1 {
            return Ok(self.lines(&mut slice, window, u64::MAX));
        }
        let next = AtomicU64::new(0);
        let work = |window: &mut Window| {
            let mut worst = Verdict::Miss;
            let starts = std::iter::repeat_with(|| next.fetch_add(PART, Relaxed));
            for start in starts.take_while(|&start| start < opened.stat.size) {
                worst = worst.max(self.part(opened, start..start + PART, window));
                if self.is_final(worst) {
                    next.store(opened.stat.size, Relaxed);
                }
            }
            window.reset(0);
            worst
        };
        std::thread::scope(|scope| {
            let spawn =
                |_| crate::io::thread().spawn_scoped(scope, || work(&mut Window::default())).ok();
            let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
            let own = work(window);
            Ok(helpers
                .into_iter()
                .map(|helper| helper.join().unwrap_or(Verdict::Unsure))
                .fold(own, Ord::max))
        })
    }

    fn part(&self, opened: &Opened, part: Range<u64>, window: &mut Window) -> Verdict {
        let from = part.start.saturating_sub(1);
        let mut slice = opened.slice(from);
        window.reset(from);
        window.fill(&mut slice, Window::STEP);
        // The line that reaches into this part belongs to the one before.
        let mut skipping = part.start > 0;
        while skipping {
            let end = memchr(b'\n', window.bytes());
            window.consume(end.map_or(window.bytes().len(), |end| end + 1));
            if window.offset >= part.end {
                return Verdict::Miss;
            }
            skipping = end.is_none() && window.fill(&mut slice, Window::STEP);
        }
        self.lines(&mut slice, window, part.end)
    }

    /// Goes on from what the window holds until a line starts at or after `stop`.
    fn lines(&self, input: &mut dyn Read, window: &mut Window, stop: u64) -> Verdict {
        let prefilters = self.query.prefilters(self.source.description().splits_words);
        let mut tape = Tape::default();
        let (mut searched, mut verdict) = (0, Verdict::Miss);
        loop {
            let bytes = window.bytes();
            let whole = memrchr(b'\n', &bytes[searched..]).map_or(0, |at| searched + at + 1);
            let end = if window.ended { bytes.len() } else { whole };
            let long = |limit| {
                bytes.len() > limit && bytes.split(|&b| b == b'\n').any(|line| line.len() > limit)
            };
            if long(self.context.limits.line)
                || window.error.is_some()
                || self.context.is_cancelled()
            {
                return Verdict::Unsure;
            }
            let lines = &bytes[..end];
            if window.offset == 0 && is_misencoded(bytes) {
                return Verdict::Unsure;
            }
            if verdict == Verdict::Miss {
                let mut check = |line: &[u8]| self.confirm(line, &mut tape);
                let found = prefilters.iter().find_map(|filter| filter.lines(lines, &mut check));
                verdict = found.unwrap_or(verdict);
                // A later line may move the agent into a folder that was asked about.
                if found.is_some() && !self.query.is_stateless() {
                    return Verdict::Unsure;
                }
            }
            if self.to_the_end && matches!(verdict, Verdict::Hit(_)) {
                let mut note = |line: &[u8]| {
                    let after = line.as_ptr_range().end.addr() - lines.as_ptr().addr();
                    verdict = verdict.max(Verdict::Hit(window.offset + after as u64));
                    None::<()>
                };
                prefilters.iter().find_map(|filter| filter.lines(lines, &mut note));
            }
            if self.is_final(verdict) {
                return verdict;
            }
            if window.ended && !self.source.class.is_plain_text() {
                return match judge_tail(&bytes[whole..], window.offset + whole as u64) {
                    Verdict::Miss => verdict,
                    odd if verdict == Verdict::Miss => odd,
                    _ => Verdict::Unsure,
                };
            }
            searched = bytes.len() - end;
            window.consume(end);
            if window.ended || window.offset >= stop {
                return verdict;
            }
            window.fill(input, Window::STEP);
        }
    }

    fn confirm(&self, line: &[u8], tape: &mut Tape) -> Option<Verdict> {
        let line = line.trim_ascii();
        if line.is_empty() || !(self.may_hold)(line) {
            return None;
        }
        let is_text = self.source.class.is_plain_text();
        if is_text || !line.starts_with(b"{\"") || tape.parse(line) != Ok(line.len()) {
            return Some(Verdict::Unsure);
        }
        let mut sink = Confirm { query: self.query, found: Vec::new(), is_inside: false };
        let document = tape.document(line);
        let at = Position { line: Some(1), offset: 0 };
        Transcript::new(self.source, self.context.shallow(), &mut sink)
            .feed(Piece::Record(document.root()), at);
        let hit = (!sink.found.is_empty()).then_some(Verdict::Hit(0));
        sink.is_inside.then_some(Verdict::Unsure).or(hit)
    }
}
