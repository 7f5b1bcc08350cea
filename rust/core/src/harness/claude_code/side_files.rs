//! What lies beside a transcript: sidecars, spilled output and the records of background jobs.

use std::path::{Path, PathBuf};

use super::{ClaudeCode, session_files, session_level};
use crate::harness::spill::{SpillPlace, Spills, saved_to};
use crate::harness::{Context, PathParts, with_parts};
use crate::io::disk;
use crate::io::json::{self, Value};
use crate::model::{Identity, time};

/// A transcript's sidecar, its session's folder, and the jobs that may have run the session.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    with_parts(path, |parts| {
        let Some(stem) = parts.jsonl() else { return Vec::new() };
        let mut found =
            vec![parts.folder.join(format!("{stem}.meta.json")), parts.folder.join(stem)];
        found.extend(session_level(parts).map(|level| parts.ancestor(level).to_owned()));
        found.extend((parts.up(2) == "projects").then(|| parts.ancestor(3).join("jobs")));
        found
    })
}

/// The session of the job whose folder this file lies in.
pub fn job_identity(path: &Path) -> Identity {
    let state = disk::read_small(&path.with_file_name("state.json")).unwrap_or_default();
    let read = |state: Value| Identity {
        session_id: state.get("sessionId").string(),
        cwd: state.get("cwd").string(),
        started: time::read(state.get("createdAt")),
        updated: time::read(state.get("updatedAt")),
        ..Identity::default()
    };
    json::with_parsed(&state, read).unwrap_or_default()
}

impl Spills for ClaudeCode {
    fn place(&self, spill: &PathParts) -> Option<SpillPlace> {
        // The path in the result goes stale when a store is copied; the name does not.
        let mention = spill.name.split('.').next().unwrap_or(spill.name).to_owned();
        Some(SpillPlace { mention, session: spill.ancestor(session_level(spill)?).into() })
    }

    fn transcripts(&self, spill: &PathParts, context: Context) -> Vec<PathBuf> {
        let Some(level) = session_level(spill) else { return Vec::new() };
        session_files(&spill.folder.join(spill.name), spill.up(level), context)
    }

    /// The session's folder lies beside a main transcript, and above a subagent's.
    fn folders(&self, transcript: &Path) -> Vec<PathBuf> {
        let beside = with_parts(transcript, |own| own.folder.join(own.jsonl().unwrap_or_default()));
        let above = transcript.ancestors().skip(1).take(4).map(Path::to_owned);
        [beside].into_iter().chain(above).collect()
    }

    fn promised(&self, output: Value) -> Option<String> {
        let first = output.items().next().map_or(output, |block| block.get("text"));
        // The raw bytes are looked at first, to spare decoding every result.
        let start = first.raw().strip_prefix(b"<").or(first.raw().get(br"\u003c".len()..))?;
        let text = start.starts_with(b"persisted-output").then(|| first.text())?;
        let path = saved_to(&text).find_map(|rest| rest.strip_prefix(':'))?;
        path.trim().rsplit(['/', '\\']).next().map(str::to_owned)
    }
}
