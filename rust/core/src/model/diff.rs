//! Edits as text, with lines marked as in a unified diff.

use std::borrow::Cow;

use super::{Edit, FileStep, Input};

/// The start of a text that is too long to show as a diff.
fn showable(text: &str) -> Cow<'_, str> {
    const LONGEST: usize = 1 << 20;
    match text.floor_char_boundary(LONGEST) {
        end if end == text.len() => text.into(),
        end => {
            // Half of a credential would no longer be recognised.
            let near = text.floor_char_boundary(end - (8 << 10));
            let end = near + text[near..end].rfind(['\n', ' ', ',']).unwrap_or(end - near);
            format!("{}\n[and {} more bytes]", &text[..end], text.len() - end).into()
        }
    }
}

fn marked(mark: char, lines: &[&str]) -> String {
    let mut text = String::with_capacity(lines.iter().map(|line| line.len() + 2).sum());
    for line in lines {
        text.push(mark);
        text.push_str(line);
        text.push('\n');
    }
    text
}

pub fn added(text: &str) -> String {
    marked('+', &showable(text).lines().collect::<Vec<_>>())
}

/// A replacement as a diff, with the lines that it leaves alone at either end as context.
fn replaced(old: &str, new: &str) -> String {
    let (old, new) = (showable(old), showable(new));
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail =
        old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    [
        (' ', &old[..head]),
        ('-', &old[head..old_end]),
        ('+', &new[head..new_end]),
        (' ', &old[old_end..]),
    ]
    .map(|(mark, lines)| marked(mark, lines))
    .concat()
}

pub fn of_file(file: &FileStep) -> Option<String> {
    of_edits(&file.edits)
}

/// None if the edits show no text. Every line of both sides is there, for masking to go by.
pub fn of_edits(edits: &[Edit]) -> Option<String> {
    let each = edits.iter().map(|edit| match edit {
        Edit::Replace { old, new } => replaced(old, new),
        Edit::Hunks(hunks) => hunks.clone(),
    });
    Some(each.collect::<Vec<_>>().join("@@\n")).filter(|diff| !diff.is_empty())
}

/// The whole diff of an edit, a write or a patch. In a patch, each file's name opens its part.
pub fn of_input(input: &Input) -> Option<String> {
    let titled = |file: &FileStep| {
        let diff = of_file(file)?;
        Some(if file.in_patch { format!("@@ {}\n{diff}", file.path) } else { diff })
    };
    Some(input.files().filter_map(titled).collect::<String>()).filter(|diff| !diff.is_empty())
}

/// A diff's first changed lines. Mask it first: a cut credential may no longer look like one.
pub fn shorten(diff: &str) -> String {
    const LINES: usize = 12;
    let start =
        diff.lines().position(|line| line.starts_with(['+', '-'])).unwrap_or(0).saturating_sub(1);
    let cut = |line: &str| match line.char_indices().nth(200) {
        Some((end, _)) => format!("{}…\n", &line[..end]),
        None => format!("{line}\n"),
    };
    let mut short: String = diff.lines().skip(start).take(LINES).map(cut).collect();
    if let more @ 1.. = diff.lines().count().saturating_sub(start + LINES) {
        short.push_str(&format!("@@ {more} more lines\n"));
    }
    short
}
