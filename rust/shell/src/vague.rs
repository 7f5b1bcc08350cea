//! Where a file may lie when its name is partly or wholly unknown.

use crate::path;
use crate::word::{CLOSE, OPEN, segments};

/// Stands for an unknown value while the path is taken apart.
const GAP: char = OPEN;

/// The tightest path or pattern that covers `text`, and whether all below it is meant too.
pub fn scope(text: &str, cwd: Option<&str>) -> (String, bool) {
    let mut gapped = String::new();
    for (plain, mark) in segments(text) {
        gapped += &plain.replace(CLOSE, "").replace('\\', "/");
        gapped.extend(mark.map(|_| GAP));
    }
    let is_unknown = |part: &str| !part.is_empty() && part.chars().all(|c| c == GAP);
    let mut parts: Vec<_> = gapped.trim_end_matches('/').split('/').collect();
    let mut tree = false;
    while parts.last().is_some_and(|last| last.chars().all(|c| c == GAP || c == '*'))
        && parts != [""]
    {
        parts.pop();
        tree = true;
    }
    let mut cwd = cwd;
    if parts.first().is_some_and(|first| first.starts_with(GAP)) {
        let is_named =
            |part: &&str| !part.contains([GAP, '*']) && !matches!(*part, "" | "." | "..");
        match parts.iter().position(is_named) {
            // As in `$HOME/.config/$name`: a known folder in an unknown place.
            Some(at) => (parts, cwd) = (parts.split_off(at), None),
            None => parts = vec!["**", parts[parts.len() - 1]],
        }
    }
    let spelled = parts.iter().map(|part| match *part {
        part if part == "**" || is_unknown(part) => "**".to_owned(),
        part => {
            let mut characters: Vec<_> = part.replace(GAP, "*").chars().collect();
            characters.dedup_by(|a, b| (*a, *b) == ('*', '*'));
            characters.into_iter().collect()
        }
    });
    let mut spelled: Vec<_> = spelled.collect();
    spelled.dedup_by(|a, b| a == "**" && b == "**");
    let pattern = if spelled == [""] { "/".to_owned() } else { spelled.join("/") };
    (path::resolve(cwd, &pattern), tree)
}
