//! What lies beside a transcript: sidecars, spilled output, pastes, logs and the records of jobs.

use std::path::{Path, PathBuf};

use memchr::{memchr, memmem, memrchr};

use super::{ClaudeCode, is_transcript, named, session_files, session_level};
use crate::harness::source::is_uuid;
use crate::harness::spill::{SpillPlace, Spills, saved_to};
use crate::harness::{Class, Context, PathParts, with_parts};
use crate::io::disk;
use crate::io::json::{self, Value};
use crate::model::{Identity, time};
use crate::read;

pub const PASTES: &str = "paste-cache";

/// The plain files that lie in a root, outside any session's folder.
pub fn classify(parts: &PathParts) -> Option<Class> {
    Some(match parts.up(1) {
        PASTES => Class::Text,
        "debug" if parts.stem(".txt").is_some_and(is_uuid) => Class::Residue("debug log"),
        "shell-snapshots" => Class::Residue("shell snapshot"),
        _ if parts.up(2) == "file-history" => Class::Residue("file backup"),
        _ => return None,
    })
}

/// The prompt history names a paste by its hash, and is all that says whose it is.
fn pasted_in(history: &Path, hash: &str) -> Option<Identity> {
    let bytes = disk::read_small(history).ok()?;
    let at = memmem::find(&bytes, format!("\"{hash}\"").as_bytes())?;
    let start = memrchr(b'\n', &bytes[..at]).map_or(0, |before| before + 1);
    let end = memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |after| at + after);
    json::with_parsed(&bytes[start..end], |record| {
        let [session, project, time] = record.pick(["sessionId", "project", "timestamp"]);
        let (started, updated) = (time::read(time), time::read(time));
        let (session_id, cwd) = (session.string(), project.string());
        Identity { session_id, cwd, started, updated, ..Identity::default() }
    })
}

/// Whose a file of `classify` is, and from when.
pub fn identity(path: &Path, context: Context) -> Identity {
    with_parts(path, |parts| {
        let stem = parts.name.split('.').next().unwrap_or_default();
        let (session, root) = match parts.up(1) {
            PASTES => {
                return pasted_in(&parts.ancestor(2).join("history.jsonl"), stem)
                    .unwrap_or_default();
            }
            // Named snapshot-<shell>-<milliseconds>-<random>.sh.
            "shell-snapshots" => {
                let millis = stem.split('-').nth(2).and_then(|digits| digits.parse::<i64>().ok());
                let taken = millis.and_then(|millis| millis.checked_mul(1000));
                let taken = taken.filter(|micros| (1 << 50..1 << 53).contains(micros));
                return Identity { started: taken, updated: taken, ..Identity::default() };
            }
            "debug" => (stem, parts.ancestor(2)),
            folder => (folder, parts.ancestor(3)),
        };
        let files = named(&root.join("projects").join("any"), session, context);
        let main = files.iter().find(|file| file.is_file() && is_transcript(file));
        let whole = main.map(|main| read::extent_of(main, context)).unwrap_or_default();
        Identity { session_id: is_uuid(session).then(|| session.to_owned()), ..whole }
    })
}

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
