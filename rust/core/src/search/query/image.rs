//! Short texts occur by chance in an image that is stored as base64.

use std::ops::Range;

/// How PNG, JPEG, GIF and WebP start once they are encoded.
const STARTS: [&str; 4] = ["iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR"];

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=')
}

/// Whether the match at `range` lies in an image's data. `field` is where the text stands.
pub fn holds(text: &str, range: &Range<usize>, field: &str) -> bool {
    let Some(before) = text.get(..range.start) else { return false };
    let lead = before.trim_end_matches(is_base64);
    let data = &text[lead.len()..];
    let in_url = lead.strip_suffix(";base64,").is_some_and(|lead| {
        lead.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '+').ends_with("image/")
    });
    let in_block = lead.is_empty() && field.ends_with("source.data") && data.chars().all(is_base64);
    text.get(range.clone()).is_some_and(|found| found.chars().all(is_base64))
        && (in_url || in_block || STARTS.iter().any(|start| data.starts_with(start)))
}
