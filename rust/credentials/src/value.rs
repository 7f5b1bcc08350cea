//! Tells secret values from placeholders, code and ids.

use crate::text::{contains, is_one_of, is_word, words};
use std::ops::Range;

/// Stands for no value, or names a type.
const EMPTY_WORDS: &str = "none null nil undefined true false yes no on off string str text \
    boolean bool number int integer bytes object any unknown optional required empty unset hidden \
    default enabled disabled include omit same-origin value missing invalid incorrect prompt \
    password passwd pass pwd pw secret token key x-oauth-basic";
/// Asks the reader to put a value here, or says that one was taken out.
const STAND_IN_WORDS: &str = "your yours here example placeholder redacted masked removed scrubbed \
    changeme changeit replace insert dummy todo yourpassword mypassword";
const ID_PREFIXES: &str = "toolu srvtoolu msg req call resp rs fc ctc ws ses prt run thread agent";

pub fn is_placeholder(value: &[u8]) -> bool {
    let template = match value {
        [] | [b'<', .., b'>'] | [b'[', .., b']'] | [b'{', .., b'}'] | [b'%', .., b'%'] => true,
        [b'%', b'(', ..] | [b'%', _] | [b'_', b'_', .., b'_', b'_'] => true,
        // Not `$2b$...`, `$ecr3t!` or `$Xk9mQ2vL7p`.
        [b'$', name @ ..] => {
            name.iter().all(|&b| is_word(b) || b".:-/".contains(&b))
                && (name.len() < 10 || changes(name) * 2 < name.len())
        }
        _ => false,
    };
    let marks = ["${", "$(", "{{", "#{", "<%", "[masked:", "***", "...", "…", "xxxx", "•"];
    template
        || is_one_of(value, EMPTY_WORDS)
        || (value.len() < 100 && marks.iter().any(|mark| contains(value, mark)))
        || (is_wordy(value) && words(value).any(|word| is_one_of(word, STAND_IN_WORDS)))
}

/// Whether the value is made of words: it rarely changes between letters, digits and cases.
pub fn is_wordy(value: &[u8]) -> bool {
    changes(value) * 6 < value.len()
}

fn changes(value: &[u8]) -> usize {
    let changes = value.windows(2).filter(|pair| {
        let (a, b) = (pair[0], pair[1]);
        (a.is_ascii_lowercase() && b.is_ascii_uppercase())
            || (a.is_ascii_alphabetic() && b.is_ascii_digit())
            || (a.is_ascii_digit() && b.is_ascii_alphabetic())
    });
    changes.count()
}

pub fn has_letter_and_digit(value: &[u8]) -> bool {
    value.iter().any(u8::is_ascii_digit) && value.iter().any(u8::is_ascii_alphabetic)
}

/// Whether a machine could have drawn the value.
pub fn is_random(value: &[u8]) -> bool {
    (has_letter_and_digit(value) || !is_wordy(value)) && !is_placeholder(value)
}

pub fn is_header_credential(value: &[u8]) -> bool {
    is_random(value) && !is_location(value) && !is_dotted(value)
}

/// Whether what stands between `://user:` and `@` is a password, and not a port and a path.
pub fn is_url_password(user: &[u8], value: &[u8]) -> bool {
    let Some(cut) = value.iter().position(|b| b"/?#".contains(b)) else {
        return !is_placeholder(value);
    };
    let head = &value[..cut];
    let digits = head.iter().take_while(|b| b.is_ascii_digit()).count();
    let port = (digits > 0 && !head.get(digits).is_some_and(u8::is_ascii_alphabetic))
        || (cut > 0 && is_placeholder(head))
        || words(head).any(|word| is_one_of(word, "port"));
    // Words are a path in `git@host.org:owner/repo2@main`, `C:/dir1/a@b` and `:tag/v1/@scope`.
    let path = user.iter().any(|b| b".@".contains(b)) || cut == 0 || value.ends_with(b"/");
    let random = value.len() >= 12 && !is_wordy(value);
    !port
        && (random || (has_letter_and_digit(value) && !path))
        && !is_placeholder(value)
        && !contains(value, "://")
}

/// A path or URL: it says where the secret is kept.
pub fn is_location(value: &[u8]) -> bool {
    let starts = ["/", "./", "../", "~/", "arn:", "env:", "file:", "projects/"];
    contains(value, "://")
        || value.ends_with(b":latest")
        || matches!(value, [_, b':', b'\\' | b'/', ..])
        || (is_wordy(value) && starts.iter().any(|start| value.starts_with(start.as_bytes())))
}

/// A name such as `settings.api_key` or `keys/server.pem`.
pub fn is_dotted(value: &[u8]) -> bool {
    let is_part = |part: &[u8]| {
        part.first().is_some_and(|b| !b.is_ascii_digit())
            && part.iter().all(|&b| is_word(b) || b"?!/-".contains(&b))
    };
    value.contains(&b'.') && value.split(|&b| b == b'.').all(is_part) && is_wordy(value)
}

/// The id of a call, message or session.
pub fn is_record_id(value: &[u8]) -> bool {
    value.iter().position(|&b| b == b'_').is_some_and(|end| is_one_of(&value[..end], ID_PREFIXES))
}

/// Whether a value that only stands near a telling word is random and nothing else that we know.
pub fn is_unexplained(value: &[u8]) -> bool {
    is_random(value) && !is_id(value) && !is_number(value) && !is_identifier(value)
}

/// Such as `s3_key_prefix`: words joined by separators, with a number or two among them.
fn is_identifier(value: &[u8]) -> bool {
    let numbers = value.split(|b| !b.is_ascii_digit()).filter(|run| !run.is_empty());
    numbers.count() <= 2
        && changes(value) * 4 < value.len()
        && value.iter().any(|b| b"_.-".contains(b))
}

/// A record id, UUID or git hash. Under a name such as `API_KEY`, another rule reports these.
fn is_id(value: &[u8]) -> bool {
    let hex = |part: &[u8]| part.iter().all(u8::is_ascii_hexdigit);
    let uuid = |window: &[u8]| {
        window[8] == b'-'
            && window
                .split(|&b| b == b'-')
                .map(|part| hex(part).then_some(part.len()))
                .eq([8, 4, 4, 4, 12].map(Some))
    };
    is_record_id(value) || (value.len() == 40 && hex(value)) || value.windows(36).any(uuid)
}

/// A literal such as `0x00400000` or `-2147483648i32`.
fn is_number(value: &[u8]) -> bool {
    match value {
        [b'0', b'x', digits @ ..] => digits.len() <= 16 && digits.iter().all(u8::is_ascii_hexdigit),
        [digits @ .., b'i' | b'u' | b'f', b'3', b'2']
        | [digits @ .., b'i' | b'u' | b'f', b'6', b'4'] => {
            digits.iter().all(|b| b.is_ascii_digit() || b"-_.".contains(b))
        }
        _ => false,
    }
}

/// Whether `range` is a chance spelling within base64, such as an image or a signature.
pub fn is_inside_blob(text: &[u8], range: &Range<usize>) -> bool {
    const AROUND: usize = 64;
    let base64 = |byte: &&u8| is_word(**byte) || b"+/-".contains(byte);
    let before = text[..range.start].iter().rev().take_while(base64).take(AROUND);
    // What starts a run is not inside it. One byte may be the `n` of an escape.
    if before.clone().nth(1).is_none() {
        return false;
    }
    let after = text[range.end..].iter().take_while(base64).take(AROUND);
    let (all, upper) = before.chain(after).fold((0, 0), |(all, upper), byte| {
        (all + 1, upper + usize::from(byte.is_ascii_uppercase()))
    });
    // Paths and URLs use the same characters, but few capitals.
    all >= AROUND && upper * 6 >= all && text[range.clone()].iter().all(|byte| base64(&byte))
}
