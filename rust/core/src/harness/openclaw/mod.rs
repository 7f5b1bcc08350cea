//! OpenClaw: Pi's entries, in `agents/<agent>/sessions/`. A child has a file like any other
//! session's, and nothing in it names its parent.

mod background;
mod lineage;
mod reader;
mod tools;
mod user;
mod verdict;
mod wording;

use std::path::{Path, PathBuf};

use super::source::KEY_FILE;
use super::{
    BriefText, Class, Context, Description, Harness, Home, PathParts, Reader, SkipNote, Source,
    Standing, Twins, pi,
};
use crate::io::disk::{self, children};
use crate::io::json::Value;
use crate::model::Identity;

pub struct OpenClaw;

static DESCRIPTION: Description = Description {
    name: "openclaw",
    title: "OpenClaw",
    variables: &["OPENCLAW_STATE_DIR", "OPENCLAW_HOME"],
    store: Some(".openclaw"),
    minor_roots: &[STATES[1], STATES[2]],
    key_files: &["auth-profiles.json", "openclaw.json", "clawdbot.json", "moltbot.json"],
    skip_notes: &[SkipNote {
        reason: TRAJECTORY,
        note: "OpenClaw trajectories, which repeat their sessions, are read only by `secrets`",
    }],
    agents_are_threads: true,
    twins: Twins::All,
    agents_have_files: true,
    shares_companions: true,
    tools: &tools::TOOLS,
    title_mark: Some(pi::TITLE_MARK),
    ..Description::USUAL
};

/// Its names over time.
const STATES: [&str; 3] = [".openclaw", ".clawdbot", ".moltbot"];
const INDEX: &str = "sessions.json";
const TRAJECTORY: &str = "trajectory log";
/// Where transcripts go once they have been moved into the database.
const IMPORTED: &str = "session-sqlite-import-archive";

/// A profile has a folder of its own, such as `.openclaw-work`.
fn is_state(name: &str) -> bool {
    name.starts_with('.') && STATES.iter().any(|own| name.split('-').next() == Some(own))
}

/// Whether a file lies in one of an agent's folders of transcripts.
fn is_in_agent(parts: &PathParts) -> bool {
    matches!(parts.up(1), "sessions" | IMPORTED) && parts.up(3) == "agents"
}

fn is_in_sessions(parts: &PathParts) -> bool {
    is_in_agent(parts) && (is_state(parts.up(4)) || parts.size_of(INDEX) > 0)
        || parts.up(1) == "sessions" && is_state(parts.up(2))
}

impl Harness for OpenClaw {
    fn description(&self) -> &'static Description {
        &DESCRIPTION
    }

    /// The rest of a state folder is workspaces, media and credentials.
    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        let states = STATES.map(|name| home.path.join(name)).into_iter();
        let moved = home.variable("OPENCLAW_HOME").map(|own| own.join(STATES[0]));
        let states = states.chain(moved).chain(home.variable("OPENCLAW_STATE_DIR"));
        states.map(|state| state.join("agents")).collect()
    }

    /// Profiles, and the one folder of sessions from before there were agents.
    fn scattered_roots(&self, home: &Home) -> Vec<PathBuf> {
        let mut states = children(&home.path);
        states.retain(|own| own.file_name().is_some_and(|name| is_state(&name.to_string_lossy())));
        let fixed = self.roots(home);
        let is_root = |root: &PathBuf| {
            let mut way = root.ancestors().take(2);
            root.is_dir() && !fixed.contains(root) && way.all(|own| disk::follow(own).is_ok())
        };
        let roots = states.iter().flat_map(|own| [own.join("agents"), own.join("sessions")]);
        roots.filter(is_root).collect()
    }

    fn classify(&self, parts: &PathParts) -> Option<Class> {
        // Newer versions keep sessions and sign-ins in these. Their logs and backups hold both too.
        if parts.name.starts_with("openclaw") && parts.stem(".sqlite").is_some() {
            return Some(Class::Skip(KEY_FILE));
        }
        if !is_in_sessions(parts) {
            return None;
        }
        let is_side_file = [".lock", ".json", ".tmp"].iter().any(|end| parts.name.ends_with(end));
        Some(match parts.jsonl() {
            _ if parts.stem(".json") == Some("sessions") => Class::Metadata("OpenClaw index"),
            Some(stem) if stem.ends_with(".trajectory") => Class::Residue(TRAJECTORY),
            Some(_) if !is_side_file => Class::Transcript,
            _ => Class::Skip("OpenClaw side file"),
        })
    }

    /// Only a header's folder can tell a loose file from one of Pi's.
    fn sniff(&self, record: Value) -> bool {
        record.get("type").is("session")
            && record.get("cwd").text().split(['/', '\\']).any(is_state)
    }

    /// Retired transcripts and checkpoints.
    fn standing(&self, parts: &PathParts) -> Standing {
        let is_live = parts.name.ends_with(".jsonl") && !parts.name.contains(".checkpoint.");
        if is_live { Standing::Primary } else { Standing::Shelved }
    }

    fn reader<'a>(
        &self,
        source: &'a Source,
        context: Context<'a>,
        identity: &mut Identity,
    ) -> Box<dyn Reader + 'a> {
        let entries = pi::Entries::new(source, identity);
        let lineage = lineage::of(&source.path, context);
        lineage.identify(&source.path, identity);
        Box::new(reader::OpenClawReader::new(entries, lineage))
    }

    fn parents(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        let parent = identity.parent_id.as_deref();
        parent.map(|id| lineage::of(path, context).files_of(id)).unwrap_or_default()
    }

    fn family(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        let session = identity.session_id.as_deref().unwrap_or_default();
        let mut files = lineage::of(path, context).family(session);
        if !files.iter().any(|file| file == path) {
            files.push(path.to_owned());
        }
        files
    }

    fn originals(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        [pi::sources(path, identity, context), self.parents(path, identity, context)].concat()
    }

    fn companions(&self, path: &Path) -> Vec<PathBuf> {
        vec![path.with_file_name(INDEX)]
    }

    fn side_identity(&self, source: &Source, _: Context) -> Identity {
        let name = source.path.file_name().unwrap_or_default().to_string_lossy();
        let session_id = name.split_once(".trajectory").map(|(id, _)| id.to_owned());
        Identity { session_id, ..Identity::default() }
    }

    fn brief_text<'a>(&self, recorded: &'a str) -> BriefText<'a> {
        BriefText { words: user::task_in(recorded), description: None }
    }

    fn error_text<'a>(&self, output: &'a str) -> &'a str {
        wording::error_text(output)
    }
}
