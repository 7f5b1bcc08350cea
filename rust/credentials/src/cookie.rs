//! Finds the cookies that could stand for a login.

use crate::text::{is_name, is_one_of, words};
use crate::value::{has_letter_and_digit, is_location, is_placeholder, is_wordy};
use std::ops::Range;

/// Browsers keep no longer header.
const LONGEST: usize = 8192;
/// Attributes of `Set-Cookie`, preferences and visitor counters.
const PUBLIC: &str = "path domain expires max-age samesite priority version comment lang language \
    locale theme tz timezone _ga _gid _gat _fbp";
const LOGINS: &str = "session sessionid sess sid auth token jwt";

/// Reports the secret values of the `name=value; name=value` that starts `within`.
pub fn values(text: &[u8], within: Range<usize>, report: &mut dyn FnMut(Range<usize>)) {
    let text = &text[..within.end.min(within.start + LONGEST)];
    let run =
        |at: usize, fits: fn(u8) -> bool| at + text[at..].iter().take_while(|&&b| fits(b)).count();
    let mut at = within.start;
    loop {
        let name = &text[at..run(at, is_name)];
        at += name.len();
        if text.get(at) == Some(&b'=') {
            let quote = usize::from(matches!(text.get(at + 1), Some(b'"' | b'\'')));
            let start = at + 1 + quote;
            let end = run(start, |b| b.is_ascii_graphic() && !b"\"'`;,\\<>".contains(&b));
            if is_secret(name, &text[start..end]) {
                report(start..end);
            }
            at = (end + quote).min(text.len());
        }
        if name.is_empty() || text.get(at) != Some(&b';') {
            return;
        }
        at = run(at + 1, |byte| byte == b' ');
    }
}

fn is_secret(name: &[u8], value: &[u8]) -> bool {
    let names_login = words(name).any(|word| is_one_of(word, LOGINS));
    let is_drawn = value.len() >= 12 && !is_wordy(value);
    (is_drawn || (has_letter_and_digit(value) && value.len() >= if names_login { 8 } else { 16 }))
        && !(name.is_empty() || is_one_of(name, PUBLIC) || name.starts_with(b"_ga_"))
        && !(is_placeholder(value) || is_location(value) || value.starts_with(b"[masked:"))
}
