//! Whether an edit added the text that matched, removed it, or kept it.

use std::collections::HashMap;

use serde::Serialize;

use super::Matcher;
use crate::model::{Edit, Event, EventType, Kind};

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

/// Counts each matched text before and after. None if the match is elsewhere, as in a file's name.
pub fn of_match(matcher: &Matcher, event: &Event) -> Option<Side> {
    let may_edit = |kind| matches!(kind, Kind::Edit | Kind::Write | Kind::Shell);
    event.call.filter(|call| event.r#type == EventType::Call && may_edit(call.kind))?;
    let mut gained = HashMap::<Vec<u8>, i64>::new();
    let mut count = |text: &str, step: i64| {
        let (bytes, mut from) = (text.as_bytes(), 0);
        while let Some(found) = bytes.get(from..).and_then(|_| matcher.find_at(bytes, from)) {
            from = found.end.max(found.start + 1);
            *gained.entry(bytes[found].to_vec()).or_default() += step;
        }
    };
    for edit in event.input().files().flat_map(|file| &file.edits) {
        let [old, new] = match edit {
            Edit::Replace { old, new } => [old.clone(), new.clone()],
            Edit::Hunks(hunks) => before_and_after(hunks),
        };
        count(&old, -1);
        count(&new, 1);
    }
    let (most, least) = (*gained.values().max()?, *gained.values().min()?);
    Some(match () {
        () if most > 0 => Side::Added,
        () if least < 0 => Side::Removed,
        () => Side::Kept,
    })
}
