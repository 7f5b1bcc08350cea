//! Reads a program's arguments, to find the passwords that its options take.

use crate::assignment::{goes_on, is_constant, is_glued, quoted};
use crate::text::{contains, is_one_of, words};
use crate::{cookie, value};
use std::ops::Range;

const MOST_WORDS: usize = 40;
const LONGEST_WORD: usize = 4096;
/// What follows an option's name in a sentence about it.
const PROSE: &str = "flag flags option options argument parameter switch with without then which \
    that when from does will would should takes instead followed puts exposes leaks";
/// The last word in the name of an entry that is stored beside a secret and is none.
const PLAIN_ENTRIES: &str = "user username login email host hostname server port name database db \
    region env environment namespace id type";

/// The options of a group of programs. Each list is separated by spaces.
#[derive(PartialEq)]
pub struct Options {
    /// `-p` has its value in the next word or after `=`, and `-p*` has it attached. `.` stands for
    /// the program, whose first argument is the value.
    pub names: &'static str,
    /// If not empty, one of these words must be in the command.
    pub with: &'static str,
    /// Each of these starts another program's arguments.
    pub until: &'static str,
    /// The words between the option and its value.
    pub skip: usize,
    pub takes: Takes,
}

#[derive(PartialEq)]
pub enum Takes {
    Password,
    /// `user:password` or `user%password`.
    Login,
    /// `name=password`.
    Entry,
    /// `pass:password`.
    Source,
    Cookies,
}

impl Options {
    /// Reports the passwords among the arguments of the program whose name starts at `at`.
    pub fn passwords(&self, text: &[u8], at: usize, report: &mut dyn FnMut(Range<usize>)) {
        let mut all = split(text, at);
        let is_in = |word: &Range<usize>, list| is_one_of(&text[word.clone()], list);
        all.truncate(all.iter().position(|word| is_in(word, self.until)).unwrap_or(all.len()));
        if !self.with.is_empty() && !all.iter().any(|word| is_in(word, self.with)) {
            return;
        }
        for (index, word) in all.iter().enumerate() {
            let rest_from = |length: usize| unquoted(text, word.start + length..word.end);
            let value = self.names.split(' ').find_map(|name| {
                let stem = name.trim_end_matches('*');
                let rest = match name {
                    "." => (index == 0).then_some(&[][..])?,
                    _ => text[word.clone()].strip_prefix(stem.as_bytes())?,
                };
                match (rest, stem == name) {
                    ([], true) => {
                        let next = all.get(index + 1 + self.skip)?;
                        is_argument(text, next, index <= 1).then(|| next.clone())
                    }
                    ([b'=', ..], true) => Some(rest_from(stem.len() + 1)),
                    ([_, ..], false) => Some(rest_from(stem.len())),
                    _ => None,
                }
            });
            match value {
                Some(value) if self.takes == Takes::Cookies => cookie::values(text, value, report),
                Some(value) => self.password_in(text, value).into_iter().for_each(&mut *report),
                None => {}
            }
        }
    }

    fn password_in(&self, text: &[u8], value: Range<usize>) -> Option<Range<usize>> {
        let whole = &text[value.clone()];
        let after = |marks: &[u8]| Some(whole.iter().position(|byte| marks.contains(byte))? + 1);
        let start = match self.takes {
            Takes::Password | Takes::Cookies => 0,
            Takes::Login if contains(whole, "[masked:") || whole.starts_with(b"${") => None?,
            Takes::Login => after(b":").or_else(|| after(b"%"))?,
            Takes::Source => after(b":").filter(|_| whole.starts_with(b"pass:"))?,
            Takes::Entry => after(b"=").filter(|&end| {
                !words(&whole[..end]).next_back().is_some_and(|last| is_one_of(last, PLAIN_ENTRIES))
            })?,
        };
        let range = if start == 0 { value } else { unquoted(text, value.start + start..value.end) };
        is_password(&text[range.clone()]).then_some(range)
    }
}

/// Whether the word after an option is its value, and no other option, port or prose.
fn is_argument(text: &[u8], word: &Range<usize>, is_first: bool) -> bool {
    let is_quoted = matches!(text[..word.start], [.., b'"' | b'\'']);
    let word = &text[word.clone()];
    let is_port = !is_first && word.len() <= 5 && word.iter().all(u8::is_ascii_digit);
    let is_option = word.starts_with(b"--")
        || word
            .strip_prefix(b"-")
            .is_some_and(|name| name.iter().all(u8::is_ascii_alphabetic) || value::is_wordy(name));
    let bare = word.strip_suffix(b".").or(word.strip_suffix(b",")).unwrap_or(word);
    !is_port && !is_option && (is_quoted || !is_one_of(bare, PROSE))
}

fn is_password(value: &[u8]) -> bool {
    let maps_ports = value.contains(&b':') && value.iter().all(|b| b"0123456789.:-".contains(b));
    let is_file = value.strip_prefix(b"@").is_some_and(value::is_dotted)
        || (value::is_location(value) && !value.contains(&b'@'));
    value.len() >= 4
        && !(maps_ports || is_file || is_constant(value) || value::is_placeholder(value))
        && !["$(", "${", "`", "(", "[masked:"].iter().any(|code| value.starts_with(code.as_bytes()))
}

fn unquoted(text: &[u8], word: Range<usize>) -> Range<usize> {
    let start = word.start + usize::from(text[word.clone()].starts_with(b"$'"));
    quoted(text, start).filter(|inside| inside.start <= word.end).unwrap_or(word)
}

/// The words of the command at `at`, without their quotes. It may be a shell's line, a list of
/// string literals, or words with a NUL between them.
fn split(text: &[u8], at: usize) -> Vec<Range<usize>> {
    let name = text[at..].iter().take(64).take_while(|b| !b" \t\0\"'".contains(b)).count();
    let (program, mut end) = (at..at + name, at + name);
    let read = match text.get(end) {
        Some(0) => separated_word,
        Some(b'"' | b'\'') => listed_word,
        _ => shell_word,
    };
    let arguments = std::iter::from_fn(|| {
        let word;
        (word, end) = read(text, end)?;
        Some(word)
    });
    [program].into_iter().chain(arguments).take(MOST_WORDS).collect()
}

/// A word, and where to look for the next.
type Word = Option<(Range<usize>, usize)>;

fn separated_word(text: &[u8], at: usize) -> Word {
    let rest = text[at..].strip_prefix(b"\0")?;
    let end = at + 1 + rest.iter().take(LONGEST_WORD).take_while(|&&byte| byte != 0).count();
    Some((at + 1..end, end))
}

fn listed_word(text: &[u8], at: usize) -> Word {
    let at = at + usize::from(matches!(text.get(at), Some(b'"' | b'\'')));
    let gap = text[at..].strip_prefix(b",")?.iter().take(80);
    let start = at + 1 + gap.take_while(|byte| byte.is_ascii_whitespace()).count();
    Some(match quoted(text, start) {
        Some(inside) => (inside.clone(), inside.end),
        // A variable has no text, but takes a place.
        None => {
            let name = text[start..].iter().take(80).take_while(|b| !b",])\n".contains(b)).count();
            (start..start, start + name)
        }
    })
}

fn shell_word(text: &[u8], mut at: usize) -> Word {
    let before = at;
    while at - before < 200 {
        at += match text[at..] {
            [b' ' | b'\t', ..] => 1,
            [b'\\', b'\n', ..] => 2,
            [b'\\', b'\r', b'\n', ..] => 3,
            _ => break,
        };
    }
    let start = (at > before && text.get(at) != Some(&b'#')).then_some(at)?;
    while at < text.len() && at - start < LONGEST_WORD {
        let word = &text[start..at];
        let starts_value = matches!(word, [] | [b'-', _] | [b'$'] | [.., b'=' | b':']);
        if starts_value && let Some(inside) = quoted(text, at) {
            at = (inside.end + inside.start - at).min(text.len());
            continue;
        }
        at += match text[at..] {
            [0..=b' ' | b'`', ..] => break,
            // These may be JSON's escapes. The caller looks again with them undone.
            [b'\\', b'n' | b'r' | b't' | b'"' | b'\'' | b'\\' | b'\n' | b'\r', ..]
            | [b'\\', b'u', b'0', ..]
            | [b'\\'] => break,
            [b'\\', ..] => 2,
            [b'"' | b'\'', ..] if !text.get(at + 1).is_some_and(|&next| is_glued(next)) => break,
            [b'&', next, ..] if at > start && next.is_ascii_alphanumeric() => 1,
            [b';' | b'|' | b'<' | b'>', ..] if at > start && goes_on(&text[at + 1..]) => 1,
            [b')', next, ..] if next.is_ascii_alphanumeric() => 1,
            [b')', ..] if word.contains(&b'(') => 1,
            [b'&' | b';' | b'|' | b'<' | b'>' | b')', ..] => break,
            _ => 1,
        };
    }
    (at > start).then(|| (unquoted(text, start..at), at))
}
