//! `local_<id>.json`, the app's record of a session of the Code tab or of Cowork.

use std::path::{Path, PathBuf};

use crate::harness::{PathParts, with_parts};
use crate::io::disk::{self, children};
use crate::io::json::{self, Value};
use crate::model::{Identity, time};

pub const APP_PREFIX: &str = "local_";

pub fn is_metadata(parts: &PathParts) -> bool {
    parts.name.starts_with(APP_PREFIX) && parts.stem(".json").is_some()
}

/// The metadata files at or below a path. Links to folders are not followed.
pub fn files(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return with_parts(path, is_metadata).then(|| path.to_owned()).into_iter().collect();
    }
    let entries = children(path).into_iter().filter(|own| !(own.is_symlink() && own.is_dir()));
    entries.flat_map(|entry| files(&entry)).collect()
}

fn read<T>(path: &Path, take: impl FnOnce(Value) -> T) -> Option<T> {
    json::with_parsed(&disk::read_small(path).ok()?, take)
}

/// The id of the Claude Code session that did the work.
pub fn cli_id(path: &Path) -> Option<String> {
    read(path, |meta| meta.get("cliSessionId").string())?
}

/// A file that cannot be read still names its session.
pub fn identity(path: &Path) -> Identity {
    let described = read(path, |meta| Identity {
        session_id: meta.get("sessionId").string(),
        title: meta.get("title").string(),
        model: meta.get("model").string(),
        permission_mode: meta.get("permissionMode").string(),
        branch: meta.get("branch").string(),
        cwd: meta.get("cwd").string(),
        started: time::read(meta.get("createdAt")).filter(|&time| time > 0),
        updated: time::read(meta.get("lastActivityAt")).filter(|&time| time > 0),
        ..Identity::default()
    });
    let mut identity = described.unwrap_or_default();
    let named = || with_parts(path, |parts| parts.stem(".json").unwrap_or(parts.name).to_owned());
    let id = identity.session_id.take().unwrap_or_else(named);
    let bare = id.strip_prefix(APP_PREFIX).unwrap_or(&id);
    let app_id = Some(format!("{APP_PREFIX}{bare}"));
    Identity { session_id: Some(bare.to_owned()), app_id, ..identity }
}
