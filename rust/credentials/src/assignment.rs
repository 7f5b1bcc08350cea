//! Reads the value in `KEY=value` and its relatives, and decides whether it is a secret.

use crate::name::{self, Holds};
use crate::text::{contains, is_one_of, is_word, line_around, name_around, strip_suffix, words};
use crate::value::{
    has_letter_and_digit, is_dotted, is_location, is_placeholder, is_record_id, is_wordy,
};
use std::ops::Range;

/// A longer value is a document or a blob. Keys and JWTs have rules of their own.
const LONGEST: usize = 4096;
/// Past this length only a token goes on, so a chain of assignments is not read once for each link.
const LONGEST_PASSWORD: usize = 128;
const SECRET_WORDS: &str = "password passwd passphrase pass pwd secret token key apikey auth";
/// A dotted value with one of these words is code or a file, and no pass phrase.
const HOLDERS: &str = "env environ config cfg conf settings self this args opts options props \
    params var vars local data value values secrets credentials creds db user txt json yml yaml";
/// Before "secret", these make it the name of one, as in `existingSecret`.
const REFERRING: &str = "existing pull tls from kubernetes external";

/// How surely the value is data and not code or prose.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `NAME=value`, `NAME: value` or `--name=value`.
    Setting,
    Quoted,
    Bare,
}

/// The secret after `lead`, which runs from `ENV` or within the name to the end of the operator.
pub fn secret(text: &[u8], lead: &Range<usize>) -> Option<Range<usize>> {
    let docker = text[lead.clone()].starts_with(b"ENV ");
    let name_range = name_around(text, lead.start + if docker { "ENV ".len() } else { 0 });
    let name = &text[name_range.clone()];
    let holds = name::holds(name)?;
    let operator = text.get(name_range.end..lead.end)?;
    let before = &text[..name_range.start];
    let option = name.starts_with(b"--");
    let capitals = !name.iter().any(u8::is_ascii_lowercase);
    let literal =
        |at| quoted(text, at).filter(|it| is_secret(holds, Form::Quoted, &text[it.clone()]));
    let setting = if docker {
        // Within a sentence, the next word is no value.
        capitals && !matches!(text[..lead.start], [.., b'a'..=b'z' | b',', b' '] | [.., b'`'])
    } else if contains(operator, "value") {
        follows_name_label(before).then_some(capitals)?
    } else if operator.contains(&b',') {
        // In a list of arguments, anything but a literal is a variable.
        let value = (option && name::takes_value(name)).then(|| literal(lead.end))??;
        return (!text[value.clone()].starts_with(b"--")).then_some(value);
    } else if operator.iter().all(|&byte| byte == b'\\' || byte.is_ascii_whitespace()) {
        (option && name::takes_value(name)).then_some(false)?
    } else {
        // `${NAME:-default}` and `$NAME:` use the variable, `/etc/passwd:` is a file in a listing,
        // and `:secret:` is part of a resource name.
        let used =
            matches!(before, [.., b'$', b'{'] | [.., b'$' | b'/']) && operator.starts_with(b":");
        let resource = before.ends_with(b":") && operator == b":";
        // Test runners print `PASS: name`.
        if used || resource || (name == b"PASS" && operator.starts_with(b":")) {
            return None;
        }
        if operator.trim_ascii() == b":"
            && let Some(at) = after_string_type(text, lead.end)
        {
            return literal(at);
        }
        (operator == b"=" && (capitals || option)) || (operator == b": " && capitals)
    };
    if let Some((range, form)) = on_next_line(text, lead.end) {
        return is_secret(holds, form, &text[range.clone()]).then_some(range);
    }
    let (range, form) = match quoted(text, lead.end) {
        Some(range) => (range, Form::Quoted),
        None => {
            let in_query = matches!(before, [.., b'?' | b'&']);
            (bare(text, lead.end, setting, in_query)?, Form::Bare)
        }
    };
    // In `NAME: Type = value`, this was the type.
    if form == Form::Bare && operator.contains(&b':') && text[range.end..].starts_with(b" = ") {
        return None;
    }
    // A query or a connection string holds no variables, so a plain word there is the password.
    let in_list = matches!(before, [.., b'?' | b'&' | b';']) && operator == b"=";
    let listed = in_list && holds == Holds::Password && !text[range.clone()].contains(&b'.');
    let form = if setting || listed { Form::Setting } else { form };
    let value = &text[range.clone()];
    (is_secret(holds, form, value) && !is_reference(name, value, line_around(text, lead)))
        .then_some(range)
}

/// A value that has the next line to itself, as in YAML's `|` or after a formatter's `= (`.
fn on_next_line(text: &[u8], at: usize) -> Option<(Range<usize>, Form)> {
    let opening = text[at..].iter().take(4).take_while(|b| b"|>-(\\\r".contains(b)).count();
    let line = text[at + opening..].strip_prefix(b"\n")?;
    let indent = line.iter().take(64).take_while(|b| b" \t".contains(b)).count();
    let start = (indent > 1 || line.starts_with(b"\t")).then_some(at + opening + 1 + indent)?;
    let (range, form, end) = match quoted(text, start) {
        Some(range) => (range.clone(), Form::Quoted, range.end + 1),
        None => {
            bare(text, start, true, false).map(|range| (range.clone(), Form::Bare, range.end))?
        }
    };
    let is_alone = text.get(end).is_none_or(|next| b"\r\n,;)".contains(next));
    // Unquoted and after anything but `|` or `>`, it is more likely the first line of a block.
    let is_data = form == Form::Quoted || matches!(text[at], b'|' | b'>');
    (is_alone && is_data).then_some((range, form))
}

/// Whether the value is the name under which a store keeps a secret, as in `--secret=prod-key2`.
pub fn is_reference(name: &[u8], value: &[u8], line: &[u8]) -> bool {
    let mut parts = words(name).rev();
    let refers = parts.next().is_some_and(|last| is_one_of(last, "secret"))
        && parts.next().map_or(name.starts_with(b"--"), |word| is_one_of(word, REFERRING));
    // Such as `stripe`, `key2`, `k8s` or `2024`, and not `x7f3a9`.
    let is_part = |part: &[u8]| {
        let runs = part.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).count();
        is_wordy(part) || (runs <= 3 && part.len() <= 4) || runs <= 2
    };
    let parts = || value.split(|byte| b"-_./:=,".contains(byte));
    let is_named = parts().all(|part| part.iter().all(u8::is_ascii_alphanumeric) && is_part(part));
    let in_store = || ["gcloud", "docker", "podman"].iter().any(|tool| contains(line, tool));
    refers && is_named && (parts().count() > 1 || in_store())
}

/// The string literal at `lead`'s end, where `lead` is a keyword such as SQL's `PASSWORD`.
pub fn stated(text: &[u8], lead: &Range<usize>) -> Option<Range<usize>> {
    let before = &text[lead.start.saturating_sub(120)..lead.end];
    let is_sql = words(before).any(|word| is_one_of(word, "create alter grant identified"));
    let (range, form) = match quoted(text, lead.end) {
        Some(range) => (range, if is_sql { Form::Quoted } else { Form::Bare }),
        // Oracle needs no quotes.
        None if text[lead.clone()].starts_with(b"IDENTIFIED") => {
            (bare(text, lead.end, false, false)?, Form::Bare)
        }
        None => return None,
    };
    let value = &text[range.clone()];
    // In a program, the quote may end a message such as "Create a password ".
    let is_phrase = is_sql && text[..range.start].ends_with(b"'") && !value.starts_with(b" ");
    is_secret(Holds::Password, if is_phrase { Form::Setting } else { form }, value).then_some(range)
}

/// Whether the text ends in `name: ` or `"key": "`, as before the name in a name and value pair.
fn follows_name_label(before: &[u8]) -> bool {
    let gap = before.iter().rev().take(24).take_while(|b| b" :=\"'\\".contains(b)).count();
    let (label, gap) = before.split_at(before.len() - gap);
    (gap.contains(&b':') || gap.contains(&b'='))
        && ["name", "key"].iter().any(|word| strip_suffix(label, word).is_some())
}

/// Where the value starts, if `at` is the start of `str = `, `Optional[str] = ` or the like.
fn after_string_type(text: &[u8], at: usize) -> Option<usize> {
    let rest = &text[at..];
    let in_type = |byte: &&u8| is_word(**byte) || b" []<>|&'.?".contains(byte);
    let (kind, rest) = rest.split_at(rest.iter().take(48).take_while(in_type).count());
    let spaces = rest.strip_prefix(b"=")?.iter().take(4).take_while(|&&b| b == b' ').count();
    let string = !kind.starts_with(b"'") && words(kind).any(|word| is_one_of(word, "str string"));
    string.then_some(at + kind.len() + 1 + spaces)
}

/// The inside of a string literal, whose quotes may themselves be escaped.
pub fn quoted(text: &[u8], at: usize) -> Option<Range<usize>> {
    let escapes = text[at..].iter().take(8).take_while(|&&b| b == b'\\').count();
    let quote = *text.get(at + escapes).filter(|b| b"\"'".contains(b))?;
    let start = at + escapes + 1;
    let mut run = 0;
    for (end, &byte) in text.iter().enumerate().skip(start).take(LONGEST) {
        // A quote within the value has twice the escapes and one more.
        if byte == quote && run % (2 * escapes + 2) != 2 * escapes + 1 {
            let is_word = !text[start..end].is_empty() && !text[start..end].contains(&b' ');
            if !(is_word && reopens(&text[end..])) {
                return Some(start..end - run.min(escapes));
            }
        } else if byte == b'\n' {
            return None;
        }
        run = if byte == b'\\' { run + 1 } else { 0 };
    }
    // The text was cut off inside the value.
    (text.len() - start < LONGEST).then_some(start..text.len() - run)
}

/// Whether a byte after a quote carries the word on, rather than starting the next piece of code.
pub fn is_glued(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"!#$%*@^_~".contains(&byte)
}

/// Whether the quote that starts `rest` is part of a value: the word goes on to another quote, as
/// in SQL's `'it''s'`, or in `"a"b"` once the escapes are undone.
fn reopens(rest: &[u8]) -> bool {
    let (quote, rest) = match rest {
        [b'\'', b'\'', rest @ ..] => (b'\'', rest),
        [quote, rest @ ..] => (*quote, rest),
        [] => return false,
    };
    let mut word = rest.iter().take(LONGEST_PASSWORD).take_while(|byte| byte.is_ascii_graphic());
    rest.first().is_some_and(|&next| is_glued(next)) && word.any(|&byte| byte == quote)
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, 0..=b' ' | b'"' | b'\'' | b'`' | b'\\')
}

/// Whether what follows a `;` or the like is more of a password, and no command, file or setting.
pub fn goes_on(after: &[u8]) -> bool {
    let word = &after[..after.iter().take(64).take_while(|&&byte| !ends_word(byte)).count()];
    let random = has_letter_and_digit(word) && !is_wordy(word) && !is_type(word);
    random && word.len() >= 5 && !word.iter().any(|byte| b"=/.".contains(byte))
}

/// Whether what follows an `&` is more of a password, and no parameter or HTML entity.
fn is_more(after: &[u8]) -> bool {
    let in_word = |byte: &&u8| !ends_word(**byte) && !b"&;,".contains(byte);
    let word = &after[..after.iter().take(64).take_while(in_word).count()];
    word.first().is_some_and(u8::is_ascii_alphanumeric)
        && !word.contains(&b'=')
        && !is_one_of(word, "amp lt gt quot apos nbsp")
}

/// An unquoted value. In a setting, punctuation within the word is part of it.
fn bare(text: &[u8], start: usize, setting: bool, in_query: bool) -> Option<Range<usize>> {
    let setting = setting && !in_query;
    let rest = &text[start..];
    // In `TOKEN=API_TOKEN=value`, the second name has the value.
    let word = rest.iter().take(64).take_while(|&&b| is_word(b)).count();
    if rest.get(word) == Some(&b'=') && name::holds(&rest[..word]).is_some() {
        return None;
    }
    let ends = |at: usize| match rest[at] {
        byte if ends_word(byte) => true,
        b';' | b'<' | b'>' | b'|' => {
            !(setting && (1..LONGEST_PASSWORD).contains(&at) && goes_on(&rest[at + 1..]))
        }
        byte if at >= LONGEST_PASSWORD && !is_word(byte) && !b"+/=.%-".contains(&byte) => true,
        b'&' if rest.get(at + 1) == Some(&b'&') => true,
        b'&' => !setting && (at == 0 || in_query || !is_more(&rest[at + 1..])),
        b',' | b')' | b'}' | b']' => !setting,
        // Padding ends a value.
        b'=' => at == 0,
        _ => at > 0 && rest[at - 1] == b'=' && (!setting || at > LONGEST_PASSWORD / 4),
    };
    let limit = rest.len().min(LONGEST);
    let mut value =
        &rest[..(0..limit).find(|&at| ends(at)).or((limit == rest.len()).then_some(limit))?];
    if is_placeholder(value) {
        return None;
    }
    while let [kept @ .., b'.' | b',' | b':' | b')' | b'}' | b']' | b'&'] = value {
        value = kept;
    }
    let head = value.iter().take_while(|&&b| is_word(b) || b".:?!".contains(&b)).count();
    let call = matches!(rest.get(head), Some(b'(' | b'[' | b'<' | b'{'))
        && (!setting || is_wordy(&value[..head]));
    let code =
        call || value.starts_with(b"(") || value.starts_with(b"[") || value.starts_with(b"{");
    (!code && !contains(value, "::")).then_some(start..start + value.len())
}

pub fn is_secret(holds: Holds, form: Form, value: &[u8]) -> bool {
    let shortest = if holds == Holds::Password { 6 } else { 8 };
    if !(shortest..=LONGEST).contains(&value.len())
        // An option, or what lies between two string literals.
        || (b"-+,;) ".contains(&value[0]) && is_wordy(value))
        || is_placeholder(value)
        || is_location(value)
        || is_record_id(value)
    {
        return false;
    }
    let mixed = has_letter_and_digit(value);
    let looks_up = || words(value).any(|w| is_one_of(w, SECRET_WORDS) || is_one_of(w, HOLDERS));
    let phrase = form == Form::Setting && holds == Holds::Password && !looks_up();
    if is_dotted(value) && (form == Form::Bare || !mixed) && !phrase {
        return false;
    }
    if value.iter().any(u8::is_ascii_whitespace) {
        // Only a setting holds a phrase; elsewhere this is a label or a message.
        return holds == Holds::Password && form == Form::Setting && value.len() <= 64;
    }
    if !value.is_ascii() && !mixed {
        return false;
    }
    let wordy = is_wordy(value);
    // `ACCESS_TOKEN = "access_token"` and `PASSWORD=DB_PASSWORD` name a secret and hold none.
    let names_one = wordy && words(value).next_back().is_some_and(|w| is_one_of(w, SECRET_WORDS));
    let digits = value.iter().all(u8::is_ascii_digit);
    match (form, holds) {
        (Form::Setting, Holds::Password) => mixed || !(names_one && is_constant(value)),
        (Form::Setting, Holds::Token) => mixed || !(names_one || digits || is_constant(value)),
        (Form::Quoted, Holds::Password) => mixed || !names_one,
        (Form::Quoted, Holds::Token) => mixed || (value.len() >= 20 && !wordy),
        (Form::Bare, Holds::Password) => {
            let symbols =
                value[0].is_ascii_alphanumeric() && value.iter().any(|b| b"@#$%^".contains(b));
            digits || symbols || (mixed && !names_one && !is_type(value))
        }
        (Form::Bare, Holds::Token) => mixed && !names_one && !is_type(value) && !is_variable(value),
    }
}

pub fn is_constant(value: &[u8]) -> bool {
    value.contains(&b'_') && value.iter().all(|&b| b.is_ascii_uppercase() || b == b'_')
}

/// Such as `Uint8Array`, `base64url` or `sha256`.
fn is_type(value: &[u8]) -> bool {
    let sized = "uint int float utf base sha md argon pbkdf oauth bytes vec";
    value.len() < 16 && words(value).next().is_some_and(|word| is_one_of(word, sized))
}

/// Such as `lexer_v2_next` or `tokens2`: words, with one short number among them.
fn is_variable(value: &[u8]) -> bool {
    is_wordy(value)
        && value.iter().all(|&b| is_word(b))
        && value.iter().filter(|b| b.is_ascii_digit()).count() <= 2
}
