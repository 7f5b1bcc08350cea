//! Claude Cowork keeps each conversation twice: as a signed `audit.jsonl`, and in a Claude Code
//! layout nested in the session's folder. The nested copy holds more, so the audit log speaks
//! only for what that copy lacks.

mod audit;
mod nested;

use std::path::{Path, PathBuf};

use super::claude_code::reader::ClaudeReader;
use super::claude_code::{ClaudeCode, TOOLS};
use super::claude_desktop::app_folders;
use super::claude_desktop::metadata::{self, is_metadata};
use super::spill::{SpillPlace, Spills};
use super::{AgentIds, Context, Description, Harness, Reader, Standing};
use crate::harness::Home;
use crate::harness::source::{Class, PathParts, Source, is_uuid, with_parts};
use crate::io::disk::{self, files_below};
use crate::io::json::{self, Value};
use crate::model::Identity;

const COWORK: &str = "local-agent-mode-sessions";

pub struct Cowork;

static DESCRIPTION: Description = Description {
    name: "claude-cowork",
    title: "Claude Cowork",
    store: Some(COWORK),
    nests_stores: true,
    key_files: &[".audit-key"],
    precedence: Some(0),
    agent_ids: AgentIds::Unstable,
    stable_record_ids: false,
    tools: &TOOLS,
    ..Description::USUAL
};

/// How many levels above a file its Cowork session's folder is.
fn session_level(parts: &PathParts) -> Option<usize> {
    let level = match parts.jsonl() {
        Some("audit") => 1,
        _ => parts.level(".claude")? + 1,
    };
    let in_store = parts.level(COWORK).is_some_and(|store| store > level);
    (in_store || is_copied_session(parts, level)).then_some(level)
}

/// Whether a folder outside the store is a session's. A user's home may be `local_admin` too.
fn is_copied_session(parts: &PathParts, level: usize) -> bool {
    let id = parts.up(level).strip_prefix("local_");
    id.is_some_and(|id| is_uuid(id) || parts.ancestor(level).join("audit.jsonl").exists())
}

fn session_folder(path: &Path) -> Option<PathBuf> {
    with_parts(path, |parts| Some(parts.ancestor(session_level(parts)?).to_owned()))
}

fn nested_transcripts(folder: &Path) -> Vec<PathBuf> {
    let mut files = files_below(&folder.join(".claude/projects"), 8);
    files.retain(|file| Source::at(file).class == Class::Transcript);
    files.sort_by_key(|file| file.components().count());
    files
}

fn read_metadata(folder: &Path, identity: &mut Identity) {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let mut id = name.to_string();
    // A folder can be named after just the start of its session's id.
    let by_prefix = || {
        let start = format!("local_{}", name.strip_prefix("local_").unwrap_or(&name));
        let mut files = files_below(folder.parent()?, 0);
        files.retain(|file| with_parts(file, |s| is_metadata(s) && s.name.starts_with(&start)));
        disk::read_small(files.first().filter(|_| files.len() == 1)?).ok()
    };
    let bytes = [format!("{name}.json"), format!("local_{name}.json")]
        .iter()
        .find_map(|file| disk::read_small(&folder.with_file_name(file)).ok())
        .or_else(by_prefix);
    json::with_parsed(&bytes.unwrap_or_default(), |meta| {
        id = meta.get("sessionId").string().unwrap_or(id.clone());
        identity.title = meta.get("title").string();
        identity.model = meta.get("model").string();
        identity.cwd = meta.get("cwd").string();
        identity.permission_mode = meta.get("permissionMode").string();
    });
    identity.session_id = Some(id.strip_prefix("local_").unwrap_or(&id).to_owned());
}

impl Harness for Cowork {
    fn description(&self) -> &'static Description {
        &DESCRIPTION
    }

    fn error_text<'a>(&self, output: &'a str) -> &'a str {
        super::claude_code::wording::error_text(output)
    }

    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        app_folders(home, COWORK)
    }

    fn classify(&self, parts: &PathParts) -> Option<Class> {
        if is_metadata(parts) && parts.under(COWORK) {
            return Some(Class::SessionMetadata("Cowork metadata"));
        }
        let level = session_level(parts)?;
        if level == 1 { Some(Class::Transcript) } else { ClaudeCode.classify(parts) }
    }

    fn prune(&self, folder: &PathParts) -> Option<&'static str> {
        let own = matches!(folder.name, "uploads" | "outputs" | "rpm" | "skills-plugin");
        let in_store = || folder.level(COWORK).is_some_and(|level| level <= 5);
        let near = own && (in_store() || is_copied_session(folder, 1));
        near.then_some("folder of Cowork uploads, outputs or plugins")
    }

    fn sniff(&self, record: Value) -> bool {
        record.any(&["_audit_timestamp", "_audit_hmac"]).exists()
    }

    fn reader<'a>(
        &self,
        source: &'a Source,
        context: Context<'a>,
        identity: &mut Identity,
    ) -> Box<dyn Reader + 'a> {
        let folder = session_folder(&source.path);
        let nested = with_parts(&source.path, session_level).is_some_and(|level| level > 1);
        let log = nested.then(|| ClaudeCode.reader(source, context, identity));
        if let Some(folder) = &folder {
            read_metadata(folder, identity);
        }
        if let Some(log) = log.filter(|_| source.class == Class::Log) {
            return log;
        }
        let mut claude = ClaudeReader::new(String::new(), Box::new(|_| None));
        claude.fixed_session = true;
        match folder {
            Some(folder) if nested => {
                Box::new(nested::Nested::new(claude, &source.path, &folder, identity, context))
            }
            _ => Box::new(audit::Audit::new(claude, folder.as_deref(), context)),
        }
    }

    fn family(&self, path: &Path, _: &Identity, _: Context) -> Vec<PathBuf> {
        let Some(folder) = session_folder(path) else { return vec![path.to_owned()] };
        let mut files = nested_transcripts(&folder);
        let audits = files_below(&folder, 0).into_iter();
        files
            .extend(audits.filter(|file| with_parts(file, |parts| parts.jsonl() == Some("audit"))));
        files
    }

    fn id_in_path<'a>(&self, parts: &'a PathParts) -> Option<&'a str> {
        let name = parts.up(session_level(parts)?);
        Some(name.strip_prefix("local_").unwrap_or(name))
    }

    fn standing(&self, parts: &PathParts) -> Standing {
        if parts.name.starts_with("audit.") { Standing::Supplement } else { Standing::Primary }
    }

    fn companions(&self, path: &Path) -> Vec<PathBuf> {
        if with_parts(path, is_metadata) {
            return vec![path.with_extension("")];
        }
        ClaudeCode.companions(path)
    }

    fn accompanied(&self, parts: &PathParts) -> Option<PathBuf> {
        ClaudeCode.accompanied(parts)
    }

    fn side_identity(&self, source: &Source, context: Context) -> Identity {
        match source.class {
            Class::SessionMetadata(_) => metadata::identity(&source.path),
            Class::Job => ClaudeCode.side_identity(source, context),
            _ => {
                let mut identity = Identity::default();
                self.reader(source, context, &mut identity);
                identity
            }
        }
    }

    fn spills(&self) -> Option<&dyn Spills> {
        Some(self)
    }

    fn brief_text<'a>(&self, recorded: &'a str) -> super::BriefText<'a> {
        ClaudeCode.brief_text(recorded)
    }
}

impl Spills for Cowork {
    fn folders(&self, transcript: &Path) -> Vec<PathBuf> {
        ClaudeCode.folders(transcript)
    }

    fn promised(&self, output: Value) -> Option<String> {
        ClaudeCode.promised(output)
    }

    fn place(&self, spill: &PathParts) -> Option<SpillPlace> {
        ClaudeCode.place(spill)
    }

    fn transcripts(&self, spill: &PathParts, context: Context) -> Vec<PathBuf> {
        self.family(&spill.folder.join(spill.name), &Identity::default(), context)
    }
}
