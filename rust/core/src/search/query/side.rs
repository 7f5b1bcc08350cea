//! Whether an edit added the text that matched, removed it, or kept it.

use std::collections::HashMap;

use serde::Serialize;

use super::Matcher;
use crate::model::{Edit, Event, EventType, Kind, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Added,
    Removed,
    Kept,
}

/// A diff's text before and after, without the marks.
fn before_and_after(hunks: &str) -> [String; 2] {
    ['-', '+'].map(|mark| {
        let lines = hunks.lines().filter_map(|line| line.strip_prefix([mark, ' ']));
        lines.collect::<Vec<_>>().join("\n")
    })
}

/// Counts each matched text before and after. None if it is in neither.
fn of_edit(matcher: &Matcher, edit: &Edit) -> Option<Side> {
    let mut gained = HashMap::<Vec<u8>, i64>::new();
    let texts = match edit {
        Edit::Replace { old, new } => [old.clone(), new.clone()],
        Edit::Hunks(hunks) => before_and_after(hunks),
    };
    for (text, step) in texts.iter().zip([-1, 1]) {
        let (bytes, mut from) = (text.as_bytes(), 0);
        while let Some(found) = bytes.get(from..).and_then(|_| matcher.find_at(bytes, from)) {
            from = found.end.max(found.start + 1);
            *gained.entry(bytes[found].to_vec()).or_default() += step;
        }
    }
    let (most, least) = (*gained.values().max()?, *gained.values().min()?);
    Some(match () {
        () if most > 0 => Side::Added,
        () if least < 0 => Side::Removed,
        () => Side::Kept,
    })
}

/// Of a call's edits, the first that changes the text speaks for it.
pub fn of_match(matcher: &Matcher, event: &Event) -> Option<Side> {
    let may_edit = |kind| matches!(kind, Kind::Edit | Kind::Write | Kind::Shell);
    event.call.filter(|call| event.r#type == EventType::Call && may_edit(call.kind))?;
    let edits = event.input().steps.into_iter().flat_map(|step| match step {
        Step::File(file) => file.edits,
        Step::Run { command, .. } => {
            let patch = command.split_once("*** Begin Patch");
            patch.map(|(_, hunks)| Edit::Hunks(hunks.to_owned())).into_iter().collect()
        }
    });
    edits.filter_map(|edit| of_edit(matcher, &edit)).min_by_key(|&side| side == Side::Kept)
}
