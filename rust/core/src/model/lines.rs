//! How many lines a change adds and removes.

use imara_diff::{Algorithm, Diff, InternedInput};
use serde::Serialize;

use super::change::Change;
use super::{Edit, Effect};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Lines {
    pub added: u64,
    pub removed: u64,
    /// False if the change replaced more than it shows.
    pub is_exact: bool,
}

/// What a tool's result says about the file that it wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Written {
    /// None if the file is new, so that all of the call's text was added.
    pub lines: Option<Lines>,
}

/// For lines that are marked as in a unified diff.
pub fn of_marked<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Lines {
    lines.fold(Lines { is_exact: true, ..Lines::default() }, |mut sum, line| {
        sum.added += u64::from(line.starts_with(b"+"));
        sum.removed += u64::from(line.starts_with(b"-"));
        sum
    })
}

fn of_edit(edit: &Edit, appends: bool) -> Lines {
    match edit {
        Edit::Hunks(hunks) => {
            let lines: Vec<_> = hunks.lines().collect();
            let has_names = matches!(lines[..], [old, new, ..] if old.starts_with("--- ") && new.starts_with("+++ "));
            of_marked(lines[if has_names { 2 } else { 0 }..].iter().map(|line| line.as_bytes()))
        }
        Edit::Replace { old, new } => {
            let mut input = InternedInput::default();
            input.update_before(old.lines());
            input.update_after(new.lines());
            let diff = Diff::compute(Algorithm::Myers, &input);
            let (added, removed) = (diff.count_additions().into(), diff.count_removals().into());
            Lines { added, removed, is_exact: appends || !old.is_empty() }
        }
    }
}

/// None if the change shows no text.
pub fn of_change(change: &Change) -> Option<Lines> {
    if change.touch.effect == Effect::Move {
        return Some(Lines { is_exact: true, ..Lines::default() });
    }
    change.edits.iter().map(|edit| of_edit(edit, change.touch.appends)).reduce(|a, b| Lines {
        added: a.added + b.added,
        removed: a.removed + b.removed,
        is_exact: a.is_exact && b.is_exact,
    })
}
