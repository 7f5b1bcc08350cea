//! Takes a message in the user's role apart: most of it can be the harness's.

use super::wording::{AFTER_TASK, BRIEF, ENVELOPES, INTERNAL, NOTICES, TASK};
use crate::harness::starts_with_any;

pub struct Parts<'a> {
    /// The harness's notices, each without its time.
    pub notices: Vec<&'a str>,
    /// What the harness marked as its own.
    pub internal: Option<&'a str>,
    /// What is left.
    pub words: &'a str,
}

/// After `[Mon 2026-03-02 10:00 UTC]`.
fn after_time(text: &str) -> Option<&str> {
    let (time, rest) = text.strip_prefix('[')?.split_once(']')?;
    let date = time.get(3..14)?.strip_prefix(' ')?;
    (time.len() < 48 && date.parse::<jiff::civil::Date>().is_ok()).then_some(rest)
}

fn after_envelope(text: &str) -> Option<&str> {
    let (heading, rest) = text.split_once('\n')?;
    let block = rest.strip_prefix("```json")?;
    ENVELOPES.iter().any(|end| heading.trim_end().ends_with(end)).then_some(())?;
    Some(block.split_once("\n```")?.1)
}

pub fn split(text: &str) -> Parts<'_> {
    let mut parts = Parts { notices: Vec::new(), internal: None, words: text };
    loop {
        let text = parts.words.trim_start();
        parts.words = if starts_with_any(text, NOTICES) {
            // A notice's later lines, if it has any, reach to the next empty one.
            let (block, rest) = text.split_once("\n\n").unwrap_or((text, ""));
            let lines = block.lines().filter(|line| starts_with_any(line, NOTICES));
            parts.notices.extend(lines.filter_map(|line| Some(line.split_once("] ")?.1)));
            rest
        } else if let Some(rest) = text.strip_prefix(INTERNAL[0]) {
            let (inner, rest) = rest.split_once(INTERNAL[1]).unwrap_or((rest, ""));
            parts.internal = parts.internal.or(Some(inner));
            rest
        } else if let Some(rest) = after_time(text).or_else(|| after_envelope(text)) {
            rest
        } else {
            parts.words = text;
            return parts;
        };
    }
}

pub fn is_brief(text: &str) -> bool {
    split(text).words.starts_with(BRIEF)
}

/// The task that a spawning call gave, from the child's first message.
pub fn task_in(text: &str) -> &str {
    let words = split(text).words;
    let task = words.strip_prefix(BRIEF).and_then(|rest| rest.split_once(TASK));
    task.map_or(words, |(_, task)| {
        let task = task.trim_end();
        task.strip_suffix(AFTER_TASK).unwrap_or(task).trim_start_matches(':').trim()
    })
}
