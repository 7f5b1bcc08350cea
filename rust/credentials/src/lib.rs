//! Finds credentials in decoded text, with the gitleaks rule set and rules of our own.
//!
//! A hashed table of four-byte sequences screens the text (`screen`), a rule's regex runs only
//! where its match could start (`scan`), and entropy, allowlists and checks of the value have the
//! last word (`rule`). `rules/README.md` describes the rule files.

mod assignment;
mod colour;
mod command;
mod cookie;
mod gram;
mod name;
mod pattern;
mod rule;
mod scan;
mod screen;
#[cfg(test)]
mod tests;
mod text;
mod value;

use std::ops::Range;

/// A credential in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    /// The bytes of the secret value, on character boundaries.
    pub range: Range<usize>,
    /// The id of the rule that found it.
    pub kind: &'static str,
}

/// The credentials in `text`, in order and not overlapping. A specific rule beats a generic one.
///
/// The words of a command may have a NUL between them in place of a shell's spaces and quotes.
///
/// Takes time linear in the text. A miss allocates only to compile or warm up a regex.
pub fn find(text: &str) -> Vec<Match> {
    scan::find(text)
}

/// Whether `assigned` or `cookies` can find anything under this key. Quick for most keys.
#[inline]
pub fn is_telling(key: &[u8]) -> bool {
    let ends_with = |word| text::strip_suffix(key, word).is_some();
    if name::may_hold(key) {
        ends_with("authorization") || name::holds(key).is_some()
    } else {
        key.ends_with(b"ookie")
    }
}

/// The secret in a JSON member whose key marks it as one, such as `"password": "..."`, or in the
/// argument that follows an option such as `--password`.
///
/// The range lies within `value`. If the value has a vendor's shape, that rule names it. A password
/// that holds a vendor's token among other text is covered whole.
pub fn assigned(key: &str, value: &str) -> Option<Match> {
    let (key, bytes) = (key.as_bytes(), value.as_bytes());
    let option = key.starts_with(b"-");
    if !name::may_hold(key) || (option && (!name::takes_value(key) || value.starts_with("--"))) {
        return None;
    }
    let (start, kind, plausible, password) = if text::strip_suffix(key, "authorization").is_some() {
        let start = value.find(' ').map_or(0, |scheme| scheme + 1);
        let credential = &bytes[start..];
        let plausible = credential.len() >= 8
            && credential.iter().all(u8::is_ascii_graphic)
            && value::is_header_credential(credential);
        (start, "authorization-header", plausible, false)
    } else {
        let holds = name::holds(key)?;
        let password = holds == name::Holds::Password;
        let form = if (option && password) || !key.iter().any(u8::is_ascii_lowercase) {
            assignment::Form::Setting
        } else {
            assignment::Form::Quoted
        };
        let plausible =
            assignment::is_secret(holds, form, bytes) && !assignment::is_reference(key, bytes, b"");
        (0, "assigned-secret", plausible, password)
    };
    let plausible = plausible && !rule::is_allowed(&bytes[start..]);
    if !plausible && !password {
        return None;
    }
    let range = start..value.len();
    match find(value).into_iter().find(|found| rule::names_vendor(found.kind)) {
        Some(token) if token.range == range => Some(token),
        token => (plausible || token.is_some()).then_some(Match { range, kind }),
    }
}

/// The secrets in a JSON member, if its key is that of a header such as `Set-Cookie`.
pub fn cookies(key: &[u8], value: &str) -> Vec<Match> {
    let mut found = Vec::new();
    if text::strip_suffix(key, "cookie").is_some() {
        let report = &mut |range| found.push(Match { range, kind: "cookie" });
        cookie::values(value.as_bytes(), 0..value.len(), report);
    }
    found
}
