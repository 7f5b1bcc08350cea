//! Small questions about bytes of text.

use std::ops::Range;

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub fn is_name(byte: u8) -> bool {
    is_word(byte) || byte == b'-' || byte == b'.'
}

/// Like `\b`, but an escape such as `\n`, `\u003d`, `%3D` or a colour code also ends a word.
pub fn starts_word(text: &[u8], at: usize) -> bool {
    match &text[..at] {
        [] | [.., b'\\', b'n' | b'r' | b't'] => true,
        [.., last] if !is_word(*last) => true,
        [.., b'%', b'0'..=b'7', low] | [.., b'\\', b'u', _, _, _, low]
            if low.is_ascii_hexdigit() =>
        {
            true
        }
        [.., b'[' | b';', b'0'..=b'9', b'm']
        | [.., b'[' | b';', b'0'..=b'9', b'0'..=b'9', b'm'] => true,
        _ => false,
    }
}

/// The identifier around `at`, within 64 bytes either way.
pub fn name_around(text: &[u8], at: usize) -> Range<usize> {
    let mut start = at - text[..at].iter().rev().take(64).take_while(|&&b| is_name(b)).count();
    if start < at && matches!(text[..=start], [.., b'\\', b'n' | b'r' | b't']) {
        start += 1;
    }
    start..at + text[at..].iter().take(64).take_while(|&&b| is_name(b)).count()
}

pub fn widen(range: &Range<usize>, by: usize, text: &[u8]) -> Range<usize> {
    range.start.saturating_sub(by)..text.len().min(range.end + by)
}

/// The lines that `range` lies on, cut short because a line can be the whole text.
pub fn line_around<'a>(text: &'a [u8], range: &Range<usize>) -> &'a [u8] {
    let in_line = |byte: &&u8| **byte != b'\n';
    let before = text[..range.start].iter().rev().take(256).take_while(in_line).count();
    let after = text[range.end - 1..].iter().take(256).take_while(in_line).count();
    &text[range.start - before..range.end - 1 + after]
}

pub fn contains(text: &[u8], word: &str) -> bool {
    text.windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()))
}

pub fn strip_suffix<'a>(text: &'a [u8], word: &str) -> Option<&'a [u8]> {
    let (rest, end) = text.split_at_checked(text.len().checked_sub(word.len())?)?;
    end.eq_ignore_ascii_case(word.as_bytes()).then_some(rest)
}

/// Whether `word`, in any case, is in a lower-case list separated by spaces.
pub fn is_one_of(word: &[u8], list: &str) -> bool {
    let (Some(first), list) = (word.first(), list.as_bytes()) else { return false };
    let ends = |at: usize| list.get(at).is_none_or(|&byte| byte == b' ');
    memchr::memchr_iter(first.to_ascii_lowercase(), list).any(|at| {
        ends(at.wrapping_sub(1))
            && ends(at + word.len())
            && list.get(at..at + word.len()).is_some_and(|known| known.eq_ignore_ascii_case(word))
            && !word.contains(&b' ')
    })
}

/// The runs of letters in `snake_case`, `kebab-case`, `camelCase` or prose.
pub fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(|b| !b.is_ascii_alphabetic())
        .flat_map(|run| run.chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase())))
}

/// Shannon entropy in bits per byte.
pub fn entropy(text: &[u8]) -> f64 {
    let mut counts = [0usize; 256];
    text.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    let shares = counts.iter().filter(|&&n| n > 0).map(|&n| n as f64 / text.len() as f64);
    shares.map(|share| -share * share.log2()).sum()
}
