//! What lies in a project's folder beside its chats.

use std::path::{Path, PathBuf};

use super::wording::SPILLED;
use super::{CHATS, GeminiCli, MAIN, chats_of, project_level, session_files};
use crate::harness::spill::{SpillPlace, Spills};
use crate::harness::{Class, Context, PathParts, Table};
use crate::io::disk::{self, files_below};
use crate::io::json;

pub const PROJECT_ROOT: &str = ".project_root";
const OUTPUTS: &str = "tool-outputs";

/// `level` is that of the project's folder.
pub fn classify(parts: &PathParts, level: usize) -> Class {
    let folder = if level > 1 { parts.up(level - 1) } else { "" };
    match (folder, parts.stem(".json")) {
        (OUTPUTS, _) => Class::Spill,
        ("", None) if parts.stem(".output").is_some() => Class::Spill,
        ("", Some("logs")) => Class::Log,
        // What `/chat save` wrote. It can outlive its session.
        ("", Some(name)) if name.starts_with("checkpoint") => Class::Log,
        ("", None) if parts.name.starts_with("shell_history") => Class::Text,
        ("", None) if parts.name.starts_with(PROJECT_ROOT) => {
            Class::Metadata("Gemini project file")
        }
        ("logs", _) => Class::Residue("debug log"),
        ("checkpoints", _) => Class::Residue("file backup"),
        _ => Class::Skip("Gemini side file"),
    }
}

/// The folder that the project's sessions ran in.
pub fn project_folder(parts: &PathParts, context: Context) -> Option<String> {
    let level = project_level(parts)?;
    let marked = disk::read_small(&parts.ancestor(level).join(PROJECT_ROOT)).unwrap_or_default();
    if !marked.trim_ascii().is_empty() {
        return Some(json::lossy(marked.trim_ascii()).into_owned());
    }
    let registry = parts.ancestor(level + 2).join("projects.json");
    let by_name = context.table("gemini projects", &registry, || {
        let listed = json::with_parsed(&disk::read_small(&registry).unwrap_or_default(), |all| {
            let projects = all.get("projects").members();
            projects.map(|(path, name)| (name.text().into(), vec![(*path.text()).into()])).collect()
        });
        listed.unwrap_or_else(Table::new)
    });
    Some(by_name.get(parts.up(level))?.first()?.to_string_lossy().into_owned())
}

/// The session that a spill file's folder names.
pub fn session_of<'a>(spill: &'a PathParts) -> Option<&'a str> {
    spill.up(1).strip_prefix(MAIN).filter(|_| spill.up(2) == OUTPUTS)
}

impl Spills for GeminiCli {
    /// A file is named after its call.
    fn place(&self, spill: &PathParts) -> Option<SpillPlace> {
        let mention = spill.stem(".txt").or(spill.stem(".output"))?.to_owned();
        Some(SpillPlace { mention, session: spill.folder.to_owned() })
    }

    fn transcripts(&self, spill: &PathParts, context: Context) -> Vec<PathBuf> {
        let Some(level) = project_level(spill) else { return Vec::new() };
        let chats = spill.ancestor(level).join(CHATS);
        let named = session_of(spill).map(|session| session_files(&chats, session, context));
        named.unwrap_or_else(|| files_below(&chats, 1))
    }

    fn folders(&self, transcript: &Path) -> Vec<PathBuf> {
        let outputs = chats_of(transcript).with_file_name(OUTPUTS);
        outputs.ancestors().take(3).map(Path::to_owned).collect()
    }

    fn pointer<'a>(&self, result: &'a str) -> Option<&'a str> {
        result.lines().find_map(|line| SPILLED.iter().find_map(|own| Some(line.split_once(own)?.1)))
    }
}
