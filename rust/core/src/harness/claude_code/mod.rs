//! Claude Code: `projects/<slug>/<session>.jsonl`, with subagents in files beside or below it.
//!
//! The slug is lossy and is never used for identity. A session's folder can lie under several
//! slugs (worktrees), so its files are sought under all of them.

mod child;
mod hooks;
mod modes;
mod plan;
pub mod reader;
mod replay;
mod results;
mod side_files;
mod tasks;
mod tools;
mod triggers;
mod user;
mod verdict;
pub mod wording;

use std::path::{Path, PathBuf};
pub use tools::TOOLS;

use super::spill::Spills;
use super::{BriefText, Context, Description, Harness, LogReader, Reader, SkipNote, Table, Twins};
use crate::harness::Home;
use crate::harness::source::{Class, PathParts, Source, is_uuid, with_parts};
use crate::io::disk::{children, files_below};
use crate::io::json::Value;
use crate::model::{EventType, Identity};
use crate::read::{self, Children};

pub struct ClaudeCode;

const BUFFER: &str = "task output buffer";
const TO_DO: &str = "to-do item in tasks/";

static DESCRIPTION: Description = Description {
    name: "claude-code",
    title: "Claude Code",
    variables: &["CLAUDE_CONFIG_DIR"],
    store: Some(".claude"),
    session_folders: &["projects"],
    key_files: &[".credentials.json", "roster.json"],
    precedence: Some(2),
    retention_days: Some(30),
    skip_notes: &[
        SkipNote {
            reason: BUFFER,
            note: "tasks/**/*.output files are output buffers. One of 0 bytes has been drained, \
                   which is normal and no sign of a lost transcript.",
        },
        SkipNote {
            reason: TO_DO,
            note: "files in tasks/ are to-do lists, not actions, and are not searched.",
        },
    ],
    twins: Twins::SameNameAndStart,
    agents_move: true,
    tools: &TOOLS,
    title_mark: Some("-title\""),
    // The ends of `"input"` and `updatedInput`, since short marks are found fastest.
    call_marks: &["nput\"", "dInput"],
    // Under any other, the agent's own definition may choose a mode.
    inherited_modes: &["bypassPermissions", "acceptEdits", "auto"],
    ..Description::USUAL
};

fn agent_in_name<'a>(parts: &'a PathParts) -> Option<&'a str> {
    parts.jsonl()?.strip_prefix("agent-")
}

/// How many levels above a file its session's folder is.
fn session_level(parts: &PathParts) -> Option<usize> {
    let beside = matches!(parts.up(1), "tool-results" | "workflows").then_some(1);
    let below = parts.level("subagents").or(parts.level("tool-results")).or(beside);
    below.map(|level| level + 1)
}

fn project_folder(path: &Path) -> PathBuf {
    with_parts(path, |parts| {
        parts.ancestor(session_level(parts).map_or(1, |level| level + 1)).into()
    })
}

fn is_transcript(path: &Path) -> bool {
    Source::at(path).class == Class::Transcript
}

/// A project's main files and session folders by their names.
fn by_session(projects: &[PathBuf]) -> Table {
    let mut table = Table::new();
    for path in projects.iter().flat_map(|project| children(project)) {
        let name = with_parts(&path, |parts| parts.jsonl().unwrap_or(parts.name).to_owned());
        table.entry(name).or_default().push(path);
    }
    table
}

/// What is named after a session, under every slug.
fn named(project: &Path, session: &str, context: Context) -> Vec<PathBuf> {
    let table = match project.parent().filter(|above| above.ends_with("projects")) {
        Some(projects) => context.table("slugs", projects, || by_session(&children(projects))),
        None => context.table("project", project, || by_session(&[project.to_owned()])),
    };
    table.get(session).cloned().unwrap_or_default()
}

/// A project's top-level files by the session their records name, and teammates by their own name.
fn by_header(project: &Path, context: Context) -> std::sync::Arc<Table> {
    context.table("headers", project, || {
        let mut table = Table::new();
        for path in files_below(project, 0).into_iter().filter(|path| is_transcript(path)) {
            let Some(identity) = context.header(&path) else { continue };
            let teammate = identity.agent_id.filter(|id| id.contains('@')).map(|_| "@".to_owned());
            table
                .entry(teammate.or(identity.session_id).unwrap_or_default())
                .or_default()
                .push(path);
        }
        table
    })
}

/// The main files beside a teammate's whose calls spawned one of this name.
fn leads(path: &Path, teammate: &str, context: Context) -> Vec<PathBuf> {
    let project = project_folder(path);
    let table = context.table("teams", &project, || {
        let mut table = Table::new();
        for lead in files_below(&project, 0).into_iter().filter(|path| is_transcript(path)) {
            let mut names = Children::default();
            read::look_up(&lead, context.shallow(), &mut names);
            names.0.sort();
            names.0.dedup();
            for name in names.0.into_iter().filter(|name| name.contains('@')) {
                table.entry(name).or_default().push(lead.clone());
            }
        }
        table
    });
    table.get(teammate).cloned().unwrap_or_default()
}

/// The transcripts of the session with this id.
fn session_files(path: &Path, session: &str, context: Context) -> Vec<PathBuf> {
    let project = project_folder(path);
    let (folders, mut files): (Vec<_>, Vec<_>) =
        named(&project, session, context).into_iter().partition(|path| path.is_dir());
    let headers = by_header(&project, context);
    files.extend(headers.get(session).into_iter().flatten().cloned());
    for folder in folders {
        files.extend(files_below(&folder.join("subagents"), 8));
    }
    for teammate in headers.get("@").into_iter().flatten() {
        let identity = read::look_up(teammate, context, &mut read::Header);
        if identity.is_some_and(|state| state.identity.session_id.as_deref() == Some(session)) {
            files.push(teammate.clone());
        }
    }
    files.push(path.to_owned());
    let mut seen = std::collections::HashSet::new();
    files.retain(|file| is_transcript(file) && seen.insert(file.clone()));
    files
}

impl Harness for ClaudeCode {
    fn description(&self) -> &'static Description {
        &DESCRIPTION
    }

    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        // Desktop writes to ~/.claude even when CLAUDE_CONFIG_DIR points elsewhere.
        let mut roots = vec![home.path.join(".claude")];
        roots.extend(home.variable("CLAUDE_CONFIG_DIR"));
        roots.extend(home.config().into_iter().map(|config| config.join("claude")));
        roots
    }

    /// A config folder can have any name, and can hold other harnesses' folders.
    fn is_root(&self, folder: &Path) -> bool {
        let slugs = children(&folder.join("projects"));
        let mut files = slugs.iter().flat_map(|slug| children(slug)).map(|file| Source::at(&file));
        files.any(|source| source.class == Class::Transcript && source.harness.is_some())
    }

    fn classify(&self, parts: &PathParts) -> Option<Class> {
        let in_root = |levels| matches!(parts.up(levels), ".claude" | "claude");
        let jsonl = parts.jsonl();
        let agent = parts.name.starts_with("agent-");
        Some(match jsonl {
            Some(_) if agent && (parts.up(2) == "projects" || parts.under("subagents")) => {
                Class::Transcript
            }
            _ if agent && parts.stem(".meta").is_some() => Class::Metadata("subagent sidecar"),
            Some(stem) if parts.up(2) == "projects" && (in_root(3) || is_uuid(stem)) => {
                Class::Transcript
            }
            _ if parts.level("tool-results").is_some_and(|level| level <= 2) => Class::Spill,
            Some(_) if parts.up(1) == "model-calls" && parts.up(2) == "subagents" => Class::Log,
            Some("journal") if parts.up(2) == "workflows" => Class::Log,
            Some("history") if in_root(1) || parts.folder.join("projects").is_dir() => Class::Log,
            _ if parts.name.ends_with(".output") => Class::Skip(BUFFER),
            None if parts.up(1) == "workflows" && parts.name.starts_with("wf_") => {
                Class::Metadata("workflow summary")
            }
            _ if parts.up(2) == "jobs"
                && (parts.stem(".json") == Some("state") || jsonl == Some("timeline")) =>
            {
                Class::Job
            }
            None if parts.stem(".log") == Some("daemon") && in_root(1) => Class::Job,
            None if parts.level("tasks").is_some_and(|level| level <= 2 || in_root(level + 1))
                && (parts.name.ends_with(".json") || parts.name.starts_with('.')) =>
            {
                Class::Skip(TO_DO)
            }
            _ => return side_files::classify(parts),
        })
    }

    fn sniff(&self, record: Value) -> bool {
        let kind = record.get("type");
        let own = ["sessionId", "parentUuid", "leafUuid", "isSnapshotUpdate"];
        let spoken = matches!(&*kind.word(), b"user" | b"assistant");
        kind.is_string()
            && (record.any(&own).exists() || spoken && record.get("message").is_object())
    }

    /// Qwen Code has the same envelope around Google's messages.
    fn is_look_alike(&self, record: Value) -> bool {
        let [session, message, system] = record.pick(["sessionId", "message", "systemPayload"]);
        session.exists() && (system.exists() || message.get("parts").is_array())
    }

    fn reader<'a>(
        &self,
        source: &'a Source,
        context: Context<'a>,
        identity: &mut Identity,
    ) -> Box<dyn Reader + 'a> {
        let fallback = with_parts(&source.path, |parts| {
            identity.agent_id = agent_in_name(parts).map(str::to_owned);
            if parts.up(2) == "workflows" {
                identity.aliases.push(format!("workflow:{}", parts.up(1)));
            }
            let folder = session_level(parts).map(|level| parts.up(level));
            let name = folder.or(parts.jsonl().filter(|_| identity.agent_id.is_none()));
            let name = name.filter(|_| source.class != Class::Log || folder.is_some());
            // Any other name may have been given by whoever saved the file.
            if name.is_some_and(is_uuid) || source.class != Class::Transcript {
                identity.session_id = name.map(str::to_owned);
            }
            name.unwrap_or_default().to_owned()
        });
        if source.class == Class::Log {
            return Box::new(LogReader);
        }
        let lead = move |teammate: &str| match &leads(&source.path, teammate, context)[..] {
            [only] => context.header(only)?.session_id,
            _ => None,
        };
        let mut reader = reader::ClaudeReader::new(fallback, Box::new(lead));
        reader.user.results.place = Some((&source.path, context));
        Box::new(reader)
    }

    fn agent_type(&self, path: &Path) -> Option<String> {
        let sidecar = crate::io::disk::read_small(&path.with_extension("meta.json")).ok()?;
        crate::io::json::with_parsed(&sidecar, |own| own.get("agentType").string())?
    }

    fn parents(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        if let Some(teammate) = identity.agent_id.as_ref().filter(|id| id.contains('@')) {
            return leads(path, teammate, context);
        }
        let beside = with_parts(path, |parts| {
            let folder = session_level(parts).map(|level| parts.up(level));
            folder.or(identity.session_id.as_deref()).map(|name| format!("{name}.jsonl"))
        });
        let beside = beside.filter(|name| !name.contains(['/', '\\']));
        beside.map(|name| project_folder(path).join(name)).into_iter().collect()
    }

    fn has_subagents(&self, path: &Path) -> bool {
        let is_main = with_parts(path, |parts| agent_in_name(parts).is_none());
        is_main && path.with_extension("").join("subagents").is_dir()
    }

    fn family(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        let mut files = session_files(path, identity.session_id.as_deref().unwrap_or("/"), context);
        // The session's folder keeps the main file's name, whatever id the records hold.
        let name = with_parts(path, |parts| self.id_in_path(parts).map(str::to_owned));
        if let Some(name) = name.filter(|name| Some(name) != identity.session_id.as_ref()) {
            let more = session_files(path, &name, context);
            let more: Vec<_> = more.into_iter().filter(|file| !files.contains(file)).collect();
            files.extend(more);
        }
        files
    }

    fn originals(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        let mut files = files_below(&project_folder(path), 0);
        files.retain(|file| is_transcript(file));
        files.extend(self.family(path, identity, context));
        files
    }

    fn id_in_path<'a>(&self, parts: &'a PathParts) -> Option<&'a str> {
        let folder = session_level(parts).map(|level| parts.up(level));
        folder.or(parts.jsonl().filter(|_| agent_in_name(parts).is_none()))
    }

    fn is_subagent_by_place(&self, parts: &PathParts) -> bool {
        parts.up(1) == "subagents" && is_uuid(parts.up(2)) && agent_in_name(parts).is_some()
    }

    fn companions(&self, path: &Path) -> Vec<PathBuf> {
        side_files::companions(path)
    }

    fn accompanied(&self, parts: &PathParts) -> Option<PathBuf> {
        let (agent, rest) = parts.name.split_once(".meta.json")?;
        Some(parts.folder.join(format!("{agent}.jsonl{rest}")))
    }

    fn side_identity(&self, source: &Source, context: Context) -> Identity {
        match source.class {
            Class::Job => side_files::job_identity(&source.path),
            Class::Text | Class::Residue(_) => side_files::identity(&source.path, context),
            _ => {
                let mut identity = Identity::default();
                self.reader(source, context, &mut identity);
                identity
            }
        }
    }

    fn text_is(&self, parts: &PathParts) -> EventType {
        if parts.up(1) == side_files::PASTES { EventType::Prompt } else { EventType::Context }
    }

    fn spills(&self) -> Option<&dyn Spills> {
        Some(self)
    }

    fn error_text<'a>(&self, output: &'a str) -> &'a str {
        wording::error_text(output)
    }

    fn brief_text<'a>(&self, recorded: &'a str) -> BriefText<'a> {
        let teammate = recorded.strip_prefix(wording::TEAMMATE).and_then(|t| t.split_once('>'));
        let Some((attributes, words)) = teammate else {
            return BriefText { words: recorded, description: None };
        };
        BriefText {
            words: words.trim_end().trim_end_matches("</teammate-message>"),
            description: attributes.split_once("summary=\"").and_then(|(_, s)| s.split('"').next()),
        }
    }
}
