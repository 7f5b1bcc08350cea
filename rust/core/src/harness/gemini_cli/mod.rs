//! Gemini CLI: `tmp/<project>/chats/session-*.jsonl`, with subagents in a folder beside it that
//! is named after the session. A call is written once it has ended, with its result inside it.

mod reader;
mod side_files;
mod tools;
mod user;
mod verdict;
mod wording;

use std::path::{Path, PathBuf};

use super::spill::Spills;
use super::{
    Class, Context, Description, Harness, Home, LogReader, PathParts, Reader, Source, Standing,
    Table, Twins, with_parts,
};
use crate::io::disk::children;
use crate::io::json::Value;
use crate::model::Identity;

pub struct GeminiCli;

static DESCRIPTION: Description = Description {
    name: "gemini-cli",
    title: "Gemini CLI",
    variables: &["GEMINI_CLI_HOME"],
    store: Some(STORE),
    minor_roots: &[".cache"],
    key_files: &[
        "oauth_creds.json",
        "mcp-oauth-tokens.json",
        "mcp-oauth-tokens-v2.json",
        "a2a-oauth-tokens.json",
        "gemini-credentials.json",
        "google_accounts.json",
    ],
    retention_days: Some(30),
    // Older versions start a new file after a compaction, under the same id.
    twins: Twins::SameName,
    links_prove_agents: true,
    agents_have_files: true,
    shares_companions: true,
    tools: &tools::TOOLS,
    title_mark: Some(r#""$set":{"summary""#),
    ..Description::USUAL
};

const STORE: &str = ".gemini";
const CHATS: &str = "chats";
const MAIN: &str = "session-";
/// A main transcript's name ends with this much of its id.
const SHORT_ID: usize = 8;

/// How many levels up the project's folder is.
fn project_level(parts: &PathParts) -> Option<usize> {
    let level = parts.level(STORE)?.checked_sub(2)?;
    (level > 0 && parts.up(level + 1) == "tmp").then_some(level)
}

fn stem<'a>(parts: &'a PathParts) -> Option<&'a str> {
    parts.jsonl().or(parts.stem(".json"))
}

/// The session whose folder a subagent's transcript lies in.
fn session_above<'a>(parts: &'a PathParts) -> Option<&'a str> {
    (parts.up(2) == CHATS && parts.up(1) != CHATS).then(|| parts.up(1))
}

/// The folder of main transcripts. A loose file's own folder stands for it.
fn chats_of(path: &Path) -> PathBuf {
    with_parts(path, |own| own.ancestor(1 + usize::from(session_above(own).is_some())).to_owned())
}

/// A session's transcripts, the main ones first.
fn session_files(chats: &Path, session: &str, context: Context) -> Vec<PathBuf> {
    let by_short_id = context.table("gemini chats", chats, || {
        let mut table = Table::new();
        for file in children(chats) {
            let short = |parts: &PathParts| {
                let name = stem(parts)?.strip_prefix(MAIN)?;
                Some(name.get("2026-01-01T00-00-".len()..)?.to_owned())
            };
            if let Some(short) = with_parts(&file, short) {
                table.entry(short).or_default().push(file);
            }
        }
        table
    });
    let short = &session[..session.floor_char_boundary(SHORT_ID)];
    let mut files = by_short_id.get(short).cloned().unwrap_or_default();
    if !session.is_empty() && !session.contains(['/', '\\', '.']) {
        files.extend(children(&chats.join(session)));
    }
    files
}

impl Harness for GeminiCli {
    fn description(&self) -> &'static Description {
        &DESCRIPTION
    }

    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        let homes = [home.path.clone()].into_iter().chain(home.variable("GEMINI_CLI_HOME"));
        // The sandbox on macOS lets it write only to the second.
        let places = |own: PathBuf| [own.join(STORE), own.join(".cache").join(STORE)];
        homes.flat_map(places).map(|store| store.join("tmp")).collect()
    }

    fn classify(&self, parts: &PathParts) -> Option<Class> {
        let level = project_level(parts)?;
        let is_chat = (2..=3).contains(&level) && parts.up(level - 1) == CHATS;
        Some(match stem(parts) {
            Some(_) if is_chat => Class::Transcript,
            _ => side_files::classify(parts, level),
        })
    }

    fn sniff(&self, record: Value) -> bool {
        reader::is_record(record)
    }

    /// The one-object form is left behind by a resume, and a file that would not load by a restart.
    fn standing(&self, parts: &PathParts) -> Standing {
        match parts.jsonl() {
            None => Standing::Secondary,
            Some(_) if parts.name.contains(".jsonl.unreadable-") => Standing::Shelved,
            Some(_) if parts.name.contains(".jsonl.tmp-") => Standing::Shelved,
            Some(_) => Standing::Primary,
        }
    }

    fn reader<'a>(
        &self,
        source: &'a Source,
        context: Context<'a>,
        identity: &mut Identity,
    ) -> Box<dyn Reader + 'a> {
        if source.class != Class::Transcript {
            return Box::new(LogReader);
        }
        with_parts(&source.path, |parts| {
            let name = stem(parts).unwrap_or(parts.name);
            if let Some(session) = session_above(parts) {
                identity.session_id = Some(session.to_owned());
                identity.agent_id = Some(name.to_owned());
            }
            let is_deep = context.memo.is_some();
            let is_outgrown =
                is_deep && parts.jsonl().is_none() && parts.size_of(format!("{name}.jsonl")) > 0;
            let cwd = is_deep.then(|| side_files::project_folder(parts, context)).flatten();
            Box::new(reader::GeminiReader::new(name, cwd, is_outgrown))
        })
    }

    fn parents(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        let chats = chats_of(path);
        let mut files = self.family(path, identity, context);
        files.retain(|file| file.parent() == Some(&chats) && file != path);
        files
    }

    fn family(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        let session = identity.session_id.as_deref().unwrap_or_default();
        let mut files = session_files(&chats_of(path), session, context);
        if !files.iter().any(|file| file == path) {
            files.push(path.to_owned());
        }
        files
    }

    fn companions(&self, path: &Path) -> Vec<PathBuf> {
        vec![chats_of(path).with_file_name(side_files::PROJECT_ROOT)]
    }

    fn side_identity(&self, source: &Source, _: Context) -> Identity {
        let session_id =
            with_parts(&source.path, |own| side_files::session_of(own).map(Into::into));
        Identity { session_id, ..Identity::default() }
    }

    fn spills(&self) -> Option<&dyn Spills> {
        Some(self)
    }

    fn error_text<'a>(&self, output: &'a str) -> &'a str {
        wording::error_text(output)
    }
}
