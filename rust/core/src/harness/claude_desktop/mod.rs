//! Claude Desktop's Code tab. It keeps only metadata, which Python lays over the Claude Code
//! session that the metadata names.

pub mod metadata;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::claude_code::ClaudeCode;
use super::{Context, Description, Harness, Reader};
use crate::harness::Home;
use crate::harness::source::{Class, PathParts, Source, with_parts};
use crate::io::disk::children;
use crate::model::Identity;

const CODE_TAB: &str = "claude-code-sessions";

pub fn app_folders(home: &Home, store: &str) -> Vec<PathBuf> {
    let mut bases = home.app_data();
    let packages =
        children(&home.local_app_data().join("Packages")).into_iter().filter(|package| {
            let name = package.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with("Claude_") || name.contains(".Claude_")
        });
    bases.extend(packages.map(|package| package.join("LocalCache/Roaming")));
    bases
        .iter()
        .flat_map(|base| ["Claude", "Claude-3p"].map(|app| base.join(app).join(store)))
        .collect()
}

pub struct Desktop;

static DESCRIPTION: Description = Description {
    name: "claude-desktop",
    title: "Claude Desktop",
    store: Some(CODE_TAB),
    minor_roots: &["Claude-3p"],
    writes_as: Some("claude-code"),
    precedence: Some(1),
    ..Description::USUAL
};

impl Harness for Desktop {
    fn description(&self) -> &'static Description {
        &DESCRIPTION
    }

    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        app_folders(home, CODE_TAB)
    }

    fn classify(&self, parts: &PathParts) -> Option<Class> {
        (metadata::is_metadata(parts) && parts.under(CODE_TAB))
            .then_some(Class::SessionMetadata("Desktop metadata"))
    }

    /// The transcripts and session folders that the metadata at or below `path` names.
    fn roots_behind(&self, path: &Path) -> Vec<PathBuf> {
        let is_within = path.iter().any(|name| name == CODE_TAB);
        let store = if is_within { path.to_owned() } else { path.join(CODE_TAB) };
        let mut homes = path.ancestors().skip(1).map(|above| above.join(".claude/projects"));
        let Some(projects) = store.exists().then(|| homes.find(|own| own.is_dir())).flatten()
        else {
            return Vec::new();
        };
        let files = metadata::files(&store);
        let wanted: HashSet<_> = files.iter().filter_map(|file| metadata::cli_id(file)).collect();
        let mut entries: Vec<_> = children(&projects).iter().flat_map(|s| children(s)).collect();
        entries.retain(|entry| with_parts(entry, |p| wanted.contains(p.jsonl().unwrap_or(p.name))));
        entries
    }

    fn recorded_ids(&self, prefix: &str, roots: &[PathBuf]) -> Option<Vec<String>> {
        let bare = prefix.strip_prefix(metadata::APP_PREFIX)?;
        let fits = |file: &PathBuf| {
            with_parts(file, |parts| parts.under(CODE_TAB) && parts.name.starts_with(prefix))
        };
        let files = roots.iter().flat_map(|root| metadata::files(root)).filter(fits);
        let mut ids: BTreeSet<_> = files.filter_map(|file| metadata::cli_id(&file)).collect();
        // Cowork's records have the app's id without its prefix.
        if ids.is_empty() {
            ids.insert(if bare.is_empty() { prefix } else { bare }.to_owned());
        }
        Some(ids.into_iter().collect())
    }

    fn side_identity(&self, source: &Source, _: Context) -> Identity {
        let own = metadata::identity(&source.path);
        Identity { session_id: metadata::cli_id(&source.path).or(own.session_id), ..own }
    }

    fn reader<'a>(&self, s: &'a Source, c: Context<'a>, i: &mut Identity) -> Box<dyn Reader + 'a> {
        ClaudeCode.reader(s, c, i)
    }
}
