//! Where a path lies, from the point of view of an agent's project.

use std::borrow::Cow;

use agentspoor_shell::{HOME, has_drive, is_absolute};

const TEMPORARY: [&str; 7] = [
    "/tmp",
    "/var/tmp",
    "/private/tmp",
    "/var/folders",
    "/private/var/folders",
    "/dev/shm",
    "C:/Windows/Temp",
];

const TEMPORARY_AT_HOME: &str = "/AppData/Local/Temp";

/// The start of the path that is somebody's home.
pub fn home_of(path: &str) -> Option<&str> {
    let start = if has_drive(path) { 2 } else { 0 };
    let rest = &path[start..];
    let length = match ["/home/", "/Users/"].into_iter().find(|root| rest.starts_with(root)) {
        Some(root) => rest[root.len()..].find('/').map_or(rest.len(), |end| root.len() + end),
        None if rest == "/root" || rest.starts_with("/root/") => "/root".len(),
        None => return None,
    };
    Some(&path[..start + length])
}

pub fn from_home(path: &str) -> Cow<'_, str> {
    home_of(path).map_or(path.into(), |home| ["~", &path[home.len()..]].concat().into())
}

/// A path as it is shown: `~` if the command said that, and `…` for a folder that is not known.
pub fn shown(path: &str) -> Cow<'_, str> {
    match path.strip_prefix(HOME) {
        Some(rest) => ["~", rest].concat().into(),
        None if is_absolute(path) || path.starts_with("~/") => path.into(),
        None => ["…/", path].concat().into(),
    }
}

fn is_within(path: &str, folder: &str) -> bool {
    let folder = folder.trim_end_matches('/');
    let same =
        |start: &str| start == folder || has_drive(path) && start.eq_ignore_ascii_case(folder);
    path.split_at_checked(folder.len())
        .is_some_and(|(start, rest)| same(start) && (rest.is_empty() || rest.starts_with('/')))
}

/// `project` is None for a path on another host.
pub fn place(path: &str, project: Option<&str>) -> &'static str {
    if !is_absolute(path) {
        return "unknown";
    }
    let is_anything = |name: &str| name.contains('*') && name.chars().all(|c| "*.".contains(c));
    let mut folder = path;
    while let Some((above, _)) = folder.rsplit_once('/').filter(|(_, name)| is_anything(name)) {
        folder = above;
    }
    // An agent that starts in a home or at the root has no project.
    let is_project = |own: &&str| own.len() > "C:/".len() && home_of(own) != Some(own);
    if let Some(project) = project.filter(is_project) {
        let project = if folder.starts_with(HOME) { from_home(project) } else { project.into() };
        let folder = shown(if folder.is_empty() { "/" } else { folder });
        if is_within(&project, &folder) {
            return "whole-project";
        } else if is_within(&folder, &project) {
            return "project";
        }
    }
    let (home, rest) = folder.split_at(home_of(folder).map_or(0, str::len));
    let is_temporary = match home {
        "" => TEMPORARY.iter().any(|own| is_within(folder, own)),
        _ => is_within(rest, TEMPORARY_AT_HOME),
    };
    if is_temporary { "temporary" } else { "outside" }
}
