//! Cuts a stream into JSON records, whatever a crash or an editor has done to it.
//!
//! Every byte is part of a record, part of a fragment, padding, or named as past a limit.

use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use memchr::{memchr, memchr_iter};

use crate::io::disk::Window;
use crate::io::json::{Failure, Tape, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// Counted from 1; none in a database.
    pub line: Option<u64>,
    pub offset: u64,
}

pub enum Piece<'a> {
    Record(Value<'a>),
    /// Bytes that do not parse.
    Fragment(&'a [u8]),
    TooDeep(&'a [u8]),
    TooLong,
}

/// Gives a position within the first sign of a wanted record. No sign spans lines.
pub type FindMark = dyn Fn(&[u8]) -> Option<usize> + Send + Sync;

pub struct Records<'a> {
    pub input: &'a mut dyn Read,
    pub window: &'a mut Window,
    pub line_limit: usize,
    /// Tells a whole record from an object inside a cut one.
    pub is_record: &'a dyn Fn(Value) -> bool,
    /// A line that looks like one whole record is passed over, unparsed, if it holds no mark.
    pub find_mark: Option<&'a FindMark>,
    pub cancelled: &'a AtomicBool,
    /// The number of the line that the window starts on.
    pub first_line: u64,
}

/// White space, NUL, and the marks that editors put at the ends of a file.
fn padding(bytes: &[u8]) -> usize {
    let mut rest = bytes;
    while let [0..=b' ', after @ ..] | [0xEF, 0xBB, 0xBF, after @ ..] = rest {
        rest = after;
    }
    bytes.len() - rest.len()
}

impl Records<'_> {
    /// Calls `each` on every piece, in order, until it returns false.
    ///
    /// Returns where a later reading should go on. That is before a last line that is cut off,
    /// because its writer may yet finish it.
    pub fn read(mut self, each: &mut dyn FnMut(Piece, Position) -> bool) -> Position {
        let mut tape = Tape::default();
        let (mut line, mut step) = (self.first_line, 8 << 10);
        let (mut unfinished, mut unmarked_until) = (None, 0);
        while !self.cancelled.load(Relaxed) {
            let bytes = self.window.bytes();
            let skip = padding(bytes);
            line += bytes[..skip].iter().filter(|&&byte| byte == b'\n').count() as u64;
            self.window.consume(skip);
            if self.window.bytes().len() < 4 && self.window.fill(self.input, step) {
                continue;
            }
            if self.window.bytes().is_empty() {
                break;
            }
            let at = Position { line: Some(line), offset: self.window.offset };
            let Some(end) = self.line_end(&mut step) else {
                self.skip_line();
                if each(Piece::TooLong, at) { continue } else { break }
            };
            if self.is_unmarked(end, &mut unmarked_until) {
                self.window.consume(end);
                continue;
            }
            let parsed = self.parse(&mut tape, end);
            let bytes = self.window.bytes();
            let (length, go_on) = match parsed {
                Ok(length) => {
                    if length > end {
                        line += memchr_iter(b'\n', &bytes[..length]).count() as u64;
                    }
                    let document = tape.document(bytes);
                    let root = document.root();
                    // `jq -s` turns a transcript into one array.
                    let go_on = if root.is_array() {
                        root.items().all(|item| each(Piece::Record(item), at))
                    } else {
                        each(Piece::Record(root), at)
                    };
                    (length, go_on)
                }
                Err(Failure::TooDeep) => (end, each(Piece::TooDeep(&bytes[..end]), at)),
                Err(_) => {
                    let length = self.next_record(&mut tape, &bytes[..end]);
                    unfinished = (length == bytes.len()).then_some(at);
                    (length, each(Piece::Fragment(&bytes[..length]), at))
                }
            };
            if !go_on {
                return unfinished
                    .unwrap_or(Position { line: Some(line), offset: at.offset + length as u64 });
            }
            self.window.consume(length);
        }
        unfinished.unwrap_or(Position { line: Some(line), offset: self.window.offset })
    }

    /// Whether the line can be passed over. One search serves all the lines up to the next mark.
    fn is_unmarked(&self, end: usize, until: &mut u64) -> bool {
        let (bytes, offset) = (self.window.bytes(), self.window.offset);
        let (Some(find), [b'{', .., b'}']) = (self.find_mark, bytes[..end].trim_ascii_end()) else {
            return false;
        };
        if *until < offset + end as u64 {
            *until = offset + find(bytes).unwrap_or(bytes.len()) as u64;
        }
        *until >= offset + end as u64
    }

    /// Buffers the rest of the line. Reads start small, because many callers want only a header.
    fn line_end(&mut self, step: &mut usize) -> Option<usize> {
        let mut searched = 0;
        loop {
            let bytes = self.window.bytes();
            if let Some(at) = memchr(b'\n', &bytes[searched..]) {
                return Some(searched + at).filter(|&end| end <= self.line_limit);
            }
            searched = bytes.len();
            if searched > self.line_limit {
                return None;
            }
            *step = (*step * 2).min(Window::STEP);
            if !self.window.fill(self.input, *step) {
                return Some(searched);
            }
        }
    }

    fn skip_line(&mut self) {
        loop {
            let bytes = self.window.bytes();
            let end = memchr(b'\n', bytes);
            self.window.consume(end.unwrap_or(bytes.len()));
            let done = end.is_some() || self.cancelled.load(Relaxed);
            if done || !self.window.fill(self.input, Window::STEP) {
                return;
            }
        }
    }

    /// Parses the record that starts here, going past the line's end if it is still open there.
    fn parse(&mut self, tape: &mut Tape, line_end: usize) -> Result<usize, Failure> {
        let bytes = self.window.bytes();
        let opens = match bytes[0] {
            b'[' => bytes[1..].trim_ascii_start().first().is_none_or(|&next| next == b'{'),
            // A NUL after the brace is UTF-16 in the middle of a file, which would parse as nonsense.
            first => first == b'{' && bytes.get(1) != Some(&0),
        };
        if !opens {
            return Err(Failure::Invalid);
        }
        let mut result = tape.parse(&bytes[..line_end]);
        if result != Err(Failure::Cut) {
            return result;
        }
        // A record that was simply cut fails within the next line; one with raw line breaks,
        // or a pretty-printed one, goes on to its end.
        loop {
            let have = self.window.bytes().len();
            result = tape.parse(self.window.bytes());
            if result != Err(Failure::Cut) || self.window.ended || have > self.line_limit {
                return result;
            }
            while self.window.bytes().len() < have * 2 && self.window.fill(self.input, Window::STEP)
            {
            }
        }
    }

    /// Where the first whole record starts in a damaged line, or the line's length.
    fn next_record(&self, tape: &mut Tape, line: &[u8]) -> usize {
        let mut from = 1;
        // Each failed attempt may run to the end of the line; real damage needs only a few.
        let mut budget = 64 * line.len();
        while let Some(start) = line.get(from..).and_then(|rest| memchr(b'{', rest)) {
            let start = from + start;
            let rest = &line[start..];
            from = start + 1;
            if !rest[1..].trim_ascii_start().starts_with(b"\"") {
                continue;
            }
            let Ok(length) = tape.parse(rest) else {
                budget = budget.saturating_sub(tape.reached());
                if budget == 0 { break } else { continue }
            };
            let after = &rest[length..];
            let nested = matches!(line[..start].trim_ascii_end().last(), Some(b':' | b',' | b'['));
            let followed = matches!(after[padding(after)..].first(), Some(b',' | b'}' | b']'));
            if !followed && (!nested || (self.is_record)(tape.document(rest).root())) {
                return start;
            }
            from = start + length;
        }
        line.len()
    }
}
