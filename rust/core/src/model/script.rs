//! The text of a script that an agent wrote, as its edits leave it.

use std::ops::Range;

use agentspoor_shell::Touch;

use super::{Edit, Effect};

const EXTENSIONS: &[&str] = &[
    "sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "pl", "php", "ps1", "bat",
    "cmd",
];
/// A longer text is no script that an agent wrote for a task.
const LONGEST: usize = 1 << 20;

pub fn may_be_script(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    name.rsplit_once('.').is_none_or(|(_, extension)| EXTENSIONS.contains(&extension))
}

/// Each hunk of a patch as a text and what replaces it.
pub fn replacements(hunks: &str) -> Vec<[String; 2]> {
    let mut all = vec![<[String; 2]>::default()];
    for line in hunks.lines() {
        let sides: Range<usize> = match line.as_bytes().first() {
            Some(b'@') => {
                all.push(Default::default());
                continue;
            }
            Some(b'-') => 0..1,
            Some(b'+') => 1..2,
            Some(b' ') | None => 0..2,
            Some(_) => continue,
        };
        let texts = all.last_mut().into_iter().flat_map(|last| &mut last[sides.clone()]);
        texts.for_each(|text| text.extend([line.get(1..).unwrap_or_default(), "\n"]));
    }
    all.retain(|[old, new]| old != new);
    all
}

/// A script's text after a change, or None if it is gone or no longer known.
pub fn changed(mut text: Option<String>, touch: &Touch, edits: &[Edit]) -> Option<String> {
    if touch.effect != Effect::Write {
        return None;
    }
    for edit in edits {
        let each = match edit {
            Edit::Replace { old, new } => vec![[old.clone(), new.clone()]],
            Edit::Hunks(hunks) => replacements(hunks),
        };
        for [old, new] in each {
            text = Some(match text {
                Some(text) if touch.appends => text + &new,
                Some(text) if !old.is_empty() => text.replacen(&old, &new, 1),
                _ if old.is_empty() => new,
                _ => return None,
            });
        }
    }
    text.filter(|text| text.len() <= LONGEST)
}
