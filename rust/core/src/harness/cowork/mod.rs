//! Claude Cowork keeps each conversation twice: as a signed `audit.jsonl`, and in a Claude Code
//! layout nested in the session's folder. The nested copy holds more, so the audit log speaks
//! only for what that copy lacks.

mod audit;
mod nested;

use std::path::{Path, PathBuf};

use super::claude_code::ClaudeCode;
use super::claude_code::reader::ClaudeReader;
use super::claude_desktop::{app_folders, is_metadata};
use super::{Context, Harness, Reader, SpillOwner};
use crate::disk::{self, files_below};
use crate::event::Identity;
use crate::json::{self, Value};
use crate::layout::{Class, Source, Spot, is_uuid, with_spot};
use crate::roots::Home;

const COWORK: &str = "local-agent-mode-sessions";

pub struct Cowork;

/// How many levels above a file its Cowork session's folder is.
fn session_level(spot: &Spot) -> Option<usize> {
    let level = match spot.jsonl() {
        Some("audit") => 1,
        _ => spot.level(".claude")? + 1,
    };
    let in_store = spot.level(COWORK).is_some_and(|store| store > level);
    (in_store || is_copied_session(spot, level)).then_some(level)
}

/// Whether a folder outside the store is a session's. A user's home may be `local_admin` too.
fn is_copied_session(spot: &Spot, level: usize) -> bool {
    let id = spot.up(level).strip_prefix("local_");
    id.is_some_and(|id| is_uuid(id) || spot.ancestor(level).join("audit.jsonl").exists())
}

fn session_folder(path: &Path) -> Option<PathBuf> {
    with_spot(path, |spot| Some(spot.ancestor(session_level(spot)?).to_owned()))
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
        files.retain(|file| with_spot(file, |s| is_metadata(s) && s.name.starts_with(&start)));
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
    fn name(&self) -> &'static str {
        "claude-cowork"
    }

    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        app_folders(home, COWORK)
    }

    fn classify(&self, spot: &Spot) -> Option<Class> {
        if is_metadata(spot) && spot.under(COWORK) {
            return Some(Class::Metadata("Cowork metadata"));
        }
        let level = session_level(spot)?;
        if level == 1 { Some(Class::Transcript) } else { ClaudeCode.classify(spot) }
    }

    fn prune(&self, folder: &Spot) -> Option<&'static str> {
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
        let nested = with_spot(&source.path, session_level).is_some_and(|level| level > 1);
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
        files.extend(audits.filter(|file| with_spot(file, |spot| spot.jsonl() == Some("audit"))));
        files
    }

    fn id_in_path<'a>(&self, spot: &'a Spot) -> Option<&'a str> {
        let name = spot.up(session_level(spot)?);
        Some(name.strip_prefix("local_").unwrap_or(name))
    }

    fn agents_are_threads(&self) -> bool {
        false
    }

    fn spill_owner(&self, spot: &Spot, context: Context) -> Option<SpillOwner> {
        let mut owner = ClaudeCode.spill_owner(spot, context)?;
        let path = spot.folder.join(spot.name);
        owner.transcripts = self.family(&path, &Identity::default(), context);
        Some(owner)
    }
}
