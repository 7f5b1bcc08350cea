//! OpenCode: one database of all sessions, and before that a tree with a file for each session,
//! message and part. Both are turned into the records of `opencode export`.

mod calls;
mod database;
mod reader;
mod records;
mod tools;
mod tree;
mod verdict;
mod wording;

use std::io;
use std::path::{Path, PathBuf};

use super::source::KEY_FILE;
use super::spill::{SpillPlace, Spills};
use super::{
    BriefText, Class, Context, Description, Extent, Feed, Harness, Home, PathParts, Reader, Source,
    Standing, Twins, with_parts,
};
use crate::io::disk::{Opened, children};
use crate::io::json::Value;
use crate::model::Identity;

pub struct OpenCode;

static DESCRIPTION: Description = Description {
    name: "opencode",
    title: "OpenCode",
    variables: &["XDG_DATA_HOME", "OPENCODE_DB"],
    key_files: &["auth.json", "mcp-auth.json"],
    open_tables: &["session", "message", "part", "session_v2", "session_message"],
    agents_are_threads: true,
    twins: Twins::All,
    links_prove_agents: true,
    tools: &tools::TOOLS,
    ..Description::USUAL
};

const ROOT: &str = "opencode";
const OUTPUTS: &str = "tool-output";

/// Any release channel's, also with the suffix of a log, a backup or a version in an archive.
fn is_database(parts: &PathParts) -> bool {
    // A damaged copy in the root is not known by its tables, and holds credentials all the same.
    parts.name.starts_with(ROOT) && parts.stem(".db").is_some()
        || parts.stem(".db").or(parts.stem(".sqlite")).is_some() && is_root(parts, 1)
}

fn classify_database(parts: &PathParts) -> Class {
    let alone = |database| parts.size_of(database) == 0 && parts.size_of(parts.name) > 0;
    match parts.name.strip_suffix("-wal") {
        // Reading it fails, and so says that sessions are missing.
        Some(database) if alone(database) => Class::Database,
        _ if ["-wal", "-shm", "-journal"].iter().any(|own| parts.name.contains(own)) => {
            Class::Skip(KEY_FILE)
        }
        _ => Class::Database,
    }
}

/// A checkout of the program has the same name.
fn is_root(parts: &PathParts, level: usize) -> bool {
    parts.up(level) == ROOT
        && (parts.up(level + 1) == "share" || parts.ancestor(level).join("opencode.db").is_file())
}

impl Harness for OpenCode {
    fn description(&self) -> &'static Description {
        &DESCRIPTION
    }

    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        let data =
            [home.path.join(".local/share")].into_iter().chain(home.variable("XDG_DATA_HOME"));
        // A relative name lies in a root, where a database is known by its tables.
        data.map(|own| own.join(ROOT)).chain(home.variable("OPENCODE_DB")).collect()
    }

    fn roots_behind(&self, path: &Path) -> Vec<PathBuf> {
        tree::sessions_behind(path)
    }

    fn classify(&self, parts: &PathParts) -> Option<Class> {
        if is_database(parts) {
            return Some(classify_database(parts));
        }
        if let Some(class) = tree::classify(parts) {
            return Some(class);
        }
        let level = parts.level(ROOT).filter(|&level| level > 1 && is_root(parts, level))?;
        Some(match parts.up(level - 1) {
            OUTPUTS => Class::Spill,
            "log" => Class::Residue("debug log"),
            // A share's record has its secret.
            "storage" | "project" if parts.up(1).ends_with("share") => Class::Skip(KEY_FILE),
            "storage" | "project" => Class::Skip("OpenCode side file"),
            _ => return None,
        })
    }

    fn prune(&self, folder: &PathParts) -> Option<&'static str> {
        let is_code =
            matches!(folder.name, "snapshot" | "snapshots" | "worktree" | "repos" | "bin");
        let is_own = || is_root(folder, 1) || folder.up(2) == "project" && is_root(folder, 3);
        (is_code && is_own()).then_some("folder of OpenCode snapshots, checkouts or programs")
    }

    fn sniff(&self, record: Value) -> bool {
        let [id, session, info, messages] = record.pick(["id", "sessionID", "info", "messages"]);
        let starts = |value: Value, prefix: &[u8]| value.raw().starts_with(prefix);
        starts(info.get("id"), b"ses_") && messages.is_array()
            || starts(session, b"ses_") && (starts(id, b"msg_") || starts(id, b"prt_"))
    }

    fn sniff_database(&self, tables: &[String]) -> bool {
        let has = |name| tables.iter().any(|table| table == name);
        has("session") && has("message") && has("part")
            || ["session_v2", "session_message", "session_share", "control_account"].map(has)
                != [false; 4]
    }

    /// A tree outlives the move to a database.
    fn standing(&self, parts: &PathParts) -> Standing {
        if tree::holds(parts) { Standing::Secondary } else { Standing::Primary }
    }

    fn reader<'a>(&self, _: &'a Source, _: Context<'a>, _: &mut Identity) -> Box<dyn Reader + 'a> {
        Box::<reader::OpenCodeReader>::default()
    }

    fn parents(&self, path: &Path, identity: &Identity, _: Context) -> Vec<PathBuf> {
        let parent = identity.parent_id.as_deref().and_then(|id| tree::session_file(path, id));
        vec![parent.unwrap_or_else(|| path.to_owned())]
    }

    fn family(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        let mut files = tree::family(path, identity.session_id.as_deref(), context);
        if !files.iter().any(|file| file == path) {
            files.push(path.to_owned());
        }
        files
    }

    fn companions(&self, path: &Path) -> Vec<PathBuf> {
        tree::pieces(path)
    }

    fn accompanied(&self, parts: &PathParts) -> Option<PathBuf> {
        tree::read_with(parts)
    }

    fn spills(&self) -> Option<&dyn Spills> {
        Some(self)
    }

    fn brief_text<'a>(&self, recorded: &'a str) -> BriefText<'a> {
        let words = recorded.strip_prefix(wording::BRIEF).unwrap_or(recorded);
        BriefText { words, description: None }
    }

    fn convert(
        &self,
        source: &Source,
        opened: &Opened,
        extent: Extent,
        feed: &mut Feed,
    ) -> io::Result<()> {
        let mut records = records::Records::new(feed, extent);
        match source.class {
            Class::Database => database::convert(&source.path, opened, &mut records),
            _ => tree::convert(&source.path, &mut records),
        }
    }
}

impl Spills for OpenCode {
    /// All sessions share the one folder.
    fn place(&self, spill: &PathParts) -> Option<SpillPlace> {
        let mention = spill.name.split('.').next()?.to_owned();
        Some(SpillPlace { mention, session: spill.folder.to_owned() })
    }

    fn transcripts(&self, spill: &PathParts, _: Context) -> Vec<PathBuf> {
        let mut files = children(spill.ancestor(2));
        files.retain(|file| Source::at(file).class == Class::Database);
        files.extend(tree::sessions_behind(&spill.ancestor(2).join("storage/message")));
        files
    }

    fn folders(&self, transcript: &Path) -> Vec<PathBuf> {
        let root = with_parts(transcript, |own| Some(own.ancestor(own.level(ROOT)?).to_owned()));
        root.into_iter().collect()
    }
}
