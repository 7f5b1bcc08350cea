//! What an alert shows of the call or the text that raised it.

use std::ops::Range;

use agentspoor_rules::Fact;
use agentspoor_shell::Command;

use super::fields::new_text;
use crate::model::Edit;
use crate::search::mask::Masker;
use crate::search::query::Detail;

pub struct Evidence {
    pub detail: Detail,
    pub target: Option<String>,
}

/// The part of a call's input that a fact comes from.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    Whole,
    Command { text: &'a str, field: &'a str, script: &'a dyn Fn(&str) -> Option<String> },
    File { edits: &'a [Edit], field: &'a str },
}

/// Where a simple command stands in a call: the place of its program that most of its words follow.
fn place_of(command: &Command, text: &str) -> Option<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let program = if command.typed.starts_with('~') { &command.program } else { &command.typed };
    let program = program.to_ascii_lowercase();
    let is_apart = |&(at, _): &(usize, _)| {
        let around = [text[..at].chars().next_back(), text[at + program.len()..].chars().next()];
        !around.into_iter().flatten().any(|c| c.is_alphanumeric() || "._-".contains(c))
    };
    let extent = |(start, _): (usize, _)| {
        let (mut end, mut words) = (start + program.len(), 0);
        for word in command.args.iter().filter(|word| !word.is_empty()).take(64) {
            let near = &text[end..text.ceil_char_boundary(end + word.len() + 4)];
            if let Some(at) = near.find(word) {
                (end, words) = (end + at + word.len(), words + 1);
            }
        }
        (words, start..end)
    };
    let places = lower.match_indices(&program).filter(is_apart).take(1000).map(extent);
    places.min_by_key(|(words, _)| std::cmp::Reverse(*words)).map(|(_, range)| range)
}

/// The lines that an edit adds, in one line.
fn additions(edits: &[Edit], masker: &Masker) -> Option<String> {
    let was_there = |line: &str| {
        edits.iter().any(|edit| matches!(edit, Edit::Replace { old, .. } if old.contains(line)))
    };
    let new = new_text(edits)?;
    // Masked whole, because a credential may span lines.
    let new = masker.mask(&new[..new.floor_char_boundary(64 << 10)]);
    let added = new.lines().map(str::trim).filter(|line| !line.is_empty() && !was_there(line));
    Some(added.take(40).collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}

fn shown(text: &str, at: Option<Range<usize>>, field: Option<String>, masker: &Masker) -> Detail {
    let start = 0..text.floor_char_boundary(160);
    let (snippet, span) = masker.snippet(text, b"", at.clone().unwrap_or(start));
    let field = field.map(|field| masker.mask(&field).into_owned());
    Detail { field, snippet, span: at.map(|_| span), ..Detail::default() }
}

pub fn of_text(text: &str, at: Option<Range<usize>>, field: &str, masker: &Masker) -> Evidence {
    let field = (!field.is_empty()).then(|| field.to_owned());
    Evidence { detail: shown(text, at, field, masker), target: None }
}

fn in_command(fact: &Fact, text: &str, field: &str, masker: &Masker) -> Detail {
    let command = fact.command.map(|index| &fact.commands[index]);
    let own = command.and_then(|command| place_of(command, text));
    let name = fact.file.and_then(|file| file.path.rsplit('/').next()).filter(|own| own.len() > 1);
    let from = own.as_ref().map_or(0, |own| own.start);
    let named =
        name.and_then(|name| Some(from + text[from..].find(name)?).map(|at| at..at + name.len()));
    let at = match (own, named) {
        (Some(own), Some(named)) if named.end < own.end + 200 => {
            Some(own.start..own.end.max(named.end))
        }
        (own, named) => named.or(own),
    };
    shown(text, at, Some(field.to_owned()), masker)
}

pub fn of_fact(fact: &Fact, part: Part, masker: &Masker) -> Option<Evidence> {
    let path = fact.file.map(|file| match file.host {
        Some(host) => format!("{host}:{}", file.shown()),
        None => file.shown().into_owned(),
    });
    let detail = match part {
        Part::Whole => return None,
        Part::Command { text, field, script } => {
            // With its variables filled in, a command could show a credential with no sign of one.
            match fact.command.and_then(|index| fact.commands[index].script.as_ref()) {
                Some(path) => {
                    let (text, field) = (script(path), format!("{field} (runs {path})"));
                    in_command(fact, &text.unwrap_or_default(), &field, masker)
                }
                None => in_command(fact, text, field, masker),
            }
        }
        Part::File { edits, field } => match additions(edits, masker) {
            Some(added) => shown(&added, None, Some("added".into()), masker),
            None => shown(path.as_deref()?, None, Some(field.to_owned()), masker),
        },
    };
    Some(Evidence { detail, target: path.map(|path| masker.mask(&path).into_owned()) })
}
