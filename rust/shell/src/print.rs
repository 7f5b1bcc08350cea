//! What `echo`, `printf`, `dirname` and `basename` print.

use crate::path;
use crate::shell::Stream;
use crate::word::{Arg, CLOSE, OPEN};

/// `printf` repeats its format, so its output can be far longer than its arguments.
const LONGEST: usize = 1 << 20;

pub fn echo(args: &[Arg]) -> Stream {
    let is_option = |arg: &&Arg| {
        arg.text
            .strip_prefix('-')
            .is_some_and(|s| !s.is_empty() && s.chars().all(|c| "neE".contains(c)))
    };
    let (options, words) = args.split_at(args.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.text.contains(letter));
    let line = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    let line = if has('e') { unescape(&line) } else { line };
    // What a pattern matches is not known.
    (!words.iter().any(|word| word.glob)).then(|| if has('n') { line } else { line + "\n" })
}

/// Unknown for a format with widths or conversions that change a value.
pub fn printf(args: &[Arg]) -> Stream {
    let args = if args.first()?.text == "--" { &args[1..] } else { args };
    let (format, values) = args.split_first()?;
    let mut values = values.iter().map(|value| value.text.as_str());
    let mut out = String::new();
    loop {
        let (mut rest, left) = (format.text.as_str(), values.len());
        while let Some((plain, conversion)) = rest.split_once('%') {
            out += &unescape(plain);
            match conversion.bytes().next()? {
                b'%' => out.push('%'),
                b's' => out += values.next().unwrap_or(""),
                b'd' | b'i' => out += values.next().unwrap_or("0"),
                b'b' => out += &unescape(values.next().unwrap_or("")),
                _ => return None,
            }
            rest = &conversion[1..];
        }
        out += &unescape(rest);
        if values.len() == 0 || values.len() == left {
            return Some(out);
        } else if out.len().max(format.text.len() * values.len()) > LONGEST {
            return None;
        }
    }
}

pub fn path_part(program: &str, args: &[Arg]) -> Stream {
    let first =
        args.first().filter(|arg| arg.is_known() && !arg.glob && !arg.text.starts_with('-'))?;
    let name = path::file_name(&first.text);
    let part = match (program, &args[1..]) {
        ("basename", []) => name,
        ("basename", [suffix]) => name.strip_suffix(&suffix.text).unwrap_or(name),
        ("dirname", []) => match first.text.trim_end_matches('/').rsplit_once('/') {
            Some(("", _)) => "/",
            Some((parent, _)) => parent,
            None => ".",
        },
        _ => return None,
    };
    Some(format!("{part}\n"))
}

/// Decodes C-style backslash escapes.
pub fn unescape(text: &str) -> String {
    let mut out = String::new();
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        out += plain;
        let number = |skip: usize, radix: u32, most: usize| {
            let digits =
                escape[skip..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
            let c = char::from_u32(u32::from_str_radix(&escape[skip..skip + digits], radix).ok()?)?;
            Some((
                if c == OPEN || c == CLOSE { char::REPLACEMENT_CHARACTER } else { c },
                skip + digits,
            ))
        };
        let decoded = match escape.chars().next() {
            Some('x') => number(1, 16, 2),
            Some('u') => number(1, 16, 4),
            Some('0'..='7') => number(0, 8, 3),
            Some(c @ ('\\' | '\'' | '"')) => Some((c, 1)),
            Some(c) => "abefnrtv".find(c).map(|at| (b"\x07\x08\x1b\x0c\n\r\t\x0b"[at].into(), 1)),
            None => None,
        };
        let (c, length) = decoded.unwrap_or(('\\', 0));
        out.push(c);
        rest = &escape[length..];
    }
    out + rest
}
