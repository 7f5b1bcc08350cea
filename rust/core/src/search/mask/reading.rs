//! Other ways to read a text, each with the way back to its bytes.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::{memchr, memchr_iter, memchr3_iter, memmem::Finder, memrchr};

use crate::io::json;

/// Each level doubles the backslashes, so real text has far fewer.
pub const MOST_LEVELS: usize = 12;
/// How far from a value the line that names it may end.
const NEAR: usize = 100;
/// One way for a shell to put a single quote between single quotes.
static QUOTED_QUOTE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#"'"'"'"#));

/// A text with parts of it replaced.
#[derive(Default)]
pub struct Reading {
    pub text: String,
    /// Where each replacement ends, here and in the original.
    anchors: Vec<(usize, usize)>,
}

/// What an escape stands for, and its length.
type Escape = Option<(char, usize)>;

impl Reading {
    /// Parts that overlap an earlier one are passed over. None if nothing is replaced.
    fn of(text: &str, parts: impl Iterator<Item = (Range<usize>, Option<char>)>) -> Option<Self> {
        let (mut reading, mut at) = (Self::default(), 0);
        for (part, replacement) in parts {
            if part.start >= at {
                if at == 0 {
                    reading.text.reserve(text.len());
                }
                reading.text.push_str(&text[at..part.start]);
                reading.text.extend(replacement);
                at = part.end;
                reading.anchors.push((reading.text.len(), at));
            }
        }
        (at > 0).then(|| {
            reading.text.push_str(&text[at..]);
            reading
        })
    }

    /// With one level of escapes undone: those of JSON and shells, or else those of URLs and HTML.
    pub fn decoded(text: &str) -> Option<Self> {
        let bytes = text.as_bytes();
        let (mut quoting, mut markup) = (Vec::new(), Vec::new());
        for at in memchr3_iter(b'\\', b'%', b'&', bytes) {
            let (list, escape) = match bytes[at] {
                // A shell has no escapes within single quotes, so it leaves them for one.
                b'\\' if at > 0 && bytes[at - 1..].starts_with(br"'\''") => {
                    quoting.push((at - 1..at + 3, Some('\'')));
                    continue;
                }
                b'\\' => (&mut quoting, backslashed(&bytes[at..])),
                b'%' => (&mut markup, percent_encoded(&bytes[at..])),
                _ => (&mut markup, entity(&bytes[at..])),
            };
            list.extend(escape.map(|(meaning, length)| (at..at + length, Some(meaning))));
        }
        Self::of(text, quoting.into_iter()).or_else(|| {
            let quotes = QUOTED_QUOTE.find_iter(bytes).map(|at| (at..at + 5, Some('\'')));
            Self::of(text, quotes).or_else(|| Self::of(text, markup.into_iter()))
        })
    }

    /// The inside of a JSON string, as the parser decodes it.
    pub fn of_json(text: &str) -> Option<Self> {
        let bytes = text.as_bytes();
        let escapes = memchr_iter(b'\\', bytes).filter_map(|at| {
            let (meaning, length) = json::escape(&bytes[at..])?;
            Some((at..at + length, Some(meaning)))
        });
        Self::of(text, escapes)
    }

    /// One side of a diff: without the lines that are marked `other`, and without any marks.
    pub fn side(diff: &str, other: u8) -> Option<Self> {
        let mut end = 0;
        let cuts = diff.split_inclusive('\n').filter_map(|line| {
            let start = end;
            end += line.len();
            let at = numbering(line);
            match *line.as_bytes().get(at)? {
                mark if mark == other => Some((start..end, None)),
                b' ' | b'+' | b'-' => Some((start..start + at + 1, None)),
                _ => None,
            }
        });
        Self::of(diff, cuts)
    }

    /// The whole lines that have a replacement in them or near them.
    pub fn changed(&self) -> Vec<Range<usize>> {
        let (bytes, mut parts) = (self.text.as_bytes(), Vec::<Range<usize>>::new());
        for &(at, _) in &self.anchors {
            let (from, to) = (at.saturating_sub(NEAR), bytes.len().min(at + NEAR));
            let end = || memchr(b'\n', &bytes[to..]).map_or(bytes.len(), |line| to + line + 1);
            match parts.last_mut() {
                Some(last) if to <= last.end => {}
                Some(last) if from <= last.end => last.end = end(),
                _ => parts.push(memrchr(b'\n', &bytes[..from]).map_or(0, |line| line + 1)..end()),
            }
        }
        parts
    }

    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let place = |at: usize| {
            let before = &self.anchors[..self.anchors.partition_point(|anchor| anchor.0 <= at)];
            before.last().map_or(at, |(here, there)| there + at - here)
        };
        place(range.start)..place(range.end)
    }
}

/// The text with one level of escapes undone, then with two, and so on.
pub fn levels(text: &str) -> impl Iterator<Item = Reading> {
    let mut next = Reading::decoded(text);
    let deeper = move || {
        let this = next.take()?;
        next = Reading::decoded(&this.text);
        Some(this)
    };
    std::iter::from_fn(deeper).take(MOST_LEVELS)
}

/// Whether a line is marked as added straight after one that is marked as removed. Only that
/// parts a value from the line that names it.
pub fn replaces_lines(text: &str) -> bool {
    let bytes = text.as_bytes();
    let marked = |&at: &usize| matches!(bytes[..at], [.., b'\n' | b'\t'] | [.., 0xE2, 0x86, 0x92]);
    memchr_iter(b'+', bytes).filter(marked).any(|at| {
        let mut lines = text[text.floor_char_boundary(at.saturating_sub(8 << 10))..at].rsplit('\n');
        lines.nth(1).is_some_and(|line| line[numbering(line)..].starts_with('-'))
    })
}

/// The length of the number that `cat -n` and the harnesses put before a line, if it has one.
fn numbering(line: &str) -> usize {
    let number = line.trim_start_matches(' ');
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    let text = rest.strip_prefix(['\t', '→']).filter(|_| rest.len() < number.len());
    text.map_or(0, |text| line.len() - text.len())
}

fn hex(digits: &[u8]) -> Option<u8> {
    let digit = |at: usize| char::from(*digits.get(at)?).to_digit(16);
    u8::try_from(digit(0)? * 16 + digit(1)?).ok()
}

fn backslashed(bytes: &[u8]) -> Escape {
    match *bytes.get(1)? {
        b'x' => Some((hex(&bytes[2..])?.into(), 4)),
        other if other.is_ascii_punctuation() || other == b' ' => Some((other.into(), 2)),
        _ => json::escape(bytes),
    }
}

fn percent_encoded(bytes: &[u8]) -> Escape {
    let first = hex(&bytes[1..])?;
    let (mut encoded, length) = ([0; 4], first.leading_ones().max(1) as usize);
    for (index, byte) in encoded.get_mut(..length)?.iter_mut().enumerate() {
        *byte = hex(bytes.get(3 * index..)?.strip_prefix(b"%")?)?;
    }
    Some((str::from_utf8(&encoded[..length]).ok()?.chars().next()?, 3 * length))
}

fn entity(bytes: &[u8]) -> Escape {
    let length = bytes.iter().take(8).position(|&byte| byte == b';')? + 1;
    let meaning = match &bytes[1..length - 1] {
        b"amp" => '&',
        b"lt" => '<',
        b"gt" => '>',
        b"quot" => '"',
        b"apos" => '\'',
        [b'#', b'x' | b'X', digits @ ..] if digits.len() == 2 => hex(digits)?.into(),
        [b'#', digits @ ..] => char::from_u32(str::from_utf8(digits).ok()?.parse().ok()?)?,
        _ => return None,
    };
    Some((meaning, length))
}
