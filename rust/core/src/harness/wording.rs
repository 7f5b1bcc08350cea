//! Picking facts out of a harness's sentences.

/// The number that follows `marker`, as in "exit code 2".
pub fn number_after(text: &str, marker: &str) -> Option<i64> {
    let rest = text.split_once(marker)?.1.trim_start();
    let end = rest.find(|c: char| !c.is_ascii_digit() && c != '-').unwrap_or(rest.len());
    rest[..end].parse().ok()
}

/// The id at the start of `text`.
pub fn leading_id(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"-_@".contains(c));
    &text[..end.unwrap_or(text.len())]
}

pub fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

/// The text between `<tag>` and its last `</tag>`, or the end if it is not closed.
pub fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let rest = text.split_once(&format!("<{tag}>"))?.1;
    Some(rest.rsplit_once(&format!("</{tag}>")).map_or(rest, |(inner, _)| inner).trim())
}

/// Where a harness's sentence is looked for.
#[derive(Clone, Copy)]
pub enum Phrase {
    Starts(&'static str),
    /// It starts with the first words, and the second come later.
    Frames(&'static str, &'static str),
    /// Anywhere in the first line.
    InLine(&'static str),
    /// Anywhere. Only for a text that the harness wrote whole.
    Holds(&'static str),
}

/// What the first row that fits a text says it means.
pub fn meaning<T: Copy>(table: &[(Phrase, T)], text: &str) -> Option<T> {
    let line = text.lines().next().unwrap_or_default();
    let fits = |phrase: Phrase| match phrase {
        Phrase::Starts(words) => text.starts_with(words),
        Phrase::Frames(start, later) => text.starts_with(start) && text.contains(later),
        Phrase::InLine(words) => line.contains(words),
        Phrase::Holds(words) => text.contains(words),
    };
    table.iter().find(|(phrase, _)| fits(*phrase)).map(|&(_, meaning)| meaning)
}

/// The text between the first `<tag>` and the `</tag>` after it.
pub fn first_tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let rest = text.split_once(&format!("<{tag}>"))?.1;
    Some(rest.split_once(&format!("</{tag}>"))?.0.trim())
}
