//! Rewrites a gitleaks regex for Rust's syntax and for text that was escaped into a string.

const NAME_PREFIX: &str = r"[\w.-]{0,50}?";
const TERMINATOR: &str = r#"(?:[\x60'"\s;]|\\[nr]|$)"#;

/// Escapes braces that Go reads as literals and Rust rejects.
pub fn from_go(pattern: &str) -> String {
    let mut out = String::new();
    let mut chars = pattern.char_indices();
    while let Some((at, c)) = chars.next() {
        if c == '{' && !is_count(&pattern[at + 1..]) {
            out.push('\\');
        }
        out.push(c);
        if c == '\\' {
            out.extend(chars.next().map(|(_, escaped)| escaped));
        }
    }
    out
}

fn is_count(rest: &str) -> bool {
    rest.split_once('}').is_some_and(|(count, _)| {
        count.starts_with(|c: char| c.is_ascii_digit())
            && count.chars().all(|c| c.is_ascii_digit() || c == ',')
    })
}

/// Adapts the fragments from which gitleaks generates its rules.
pub fn for_transcripts(pattern: &str, generic: bool) -> String {
    let terminator = if generic {
        // Not `(` or `[`: before those, the value is code.
        r#"(?:[\x60'"\s;\\,&)}<]|$)"#
    } else {
        r"(?:[^\w-]|$)"
    };
    pattern
        // Optional, so it never decides a match; without it a match starts at its keyword.
        .replace(NAME_PREFIX, "")
        .replace(TERMINATOR, terminator)
        .replace(r#"[\s'"]{0,3}"#, r#"(?:\s|\\{0,3}['"]){0,3}"#)
        .replace(r#"[\x60'"\s=]{0,5}"#, r#"(?:[\x60\s=]|\\{0,3}['"]){0,5}"#)
        // A JWT would swallow the `\n` or `\"` that follows it.
        .replace(r"\/\\_", r"\/_")
}
