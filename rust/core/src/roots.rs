//! Where harnesses keep their files under a home. Every system's places are tried everywhere,
//! so that a home copied from a Mac is read on Linux.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::disk::{self, EntryKind, Folder};
use crate::harness;
use crate::layout::{Class, Source};

/// How many folders below a home a `.lingtai` folder may lie.
const LINGTAI_DEPTH: usize = 4;

pub struct Home {
    pub path: PathBuf,
    /// The environment, which says something only about the current user's home.
    pub variables: HashMap<String, PathBuf>,
}

#[derive(Default)]
pub struct Roots {
    pub found: Vec<PathBuf>,
    pub absent: Vec<PathBuf>,
    pub refused: Vec<(PathBuf, String)>,
}

impl Home {
    pub fn variable(&self, name: &str) -> Option<PathBuf> {
        self.variables.get(name).cloned()
    }

    pub fn config(&self) -> Vec<PathBuf> {
        [self.path.join(".config")].into_iter().chain(self.variable("XDG_CONFIG_HOME")).collect()
    }

    /// Where desktop apps keep their data.
    pub fn app_data(&self) -> Vec<PathBuf> {
        let mut folders = self.config();
        folders.extend(
            ["Library/Application Support", "AppData/Roaming"].map(|name| self.path.join(name)),
        );
        folders.extend(self.variable("APPDATA"));
        folders
    }

    pub fn local_app_data(&self) -> PathBuf {
        self.variable("LOCALAPPDATA").unwrap_or_else(|| self.path.join("AppData/Local"))
    }

    /// The roots of the harnesses that have fixed ones.
    pub fn roots(&self) -> Roots {
        let mut roots = Roots::default();
        for root in harness::ALL.iter().flat_map(|harness| harness.roots(self)) {
            // Any folder on the way down may be a link to someone else's files.
            let mut way = root
                .ancestors()
                .take_while(|above| *above != self.path && above.starts_with(&self.path));
            let checked = disk::follow(&root)
                .and_then(|_| way.try_for_each(|above| disk::follow(above).map(drop)));
            match checked {
                Ok(()) if roots.found.contains(&root) => {}
                Ok(()) => roots.found.push(root),
                Err(error)
                    if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
                {
                    roots.absent.push(root);
                }
                Err(error) => roots.refused.push((root, disk::describe(&error))),
            }
        }
        roots
    }

    pub fn lingtai_folders(&self) -> Vec<PathBuf> {
        let mut found = Vec::new();
        let mut pending = vec![(self.path.clone(), 1)];
        while let Some((path, depth)) = pending.pop() {
            let Ok(folder) = Folder::open(&path) else { continue };
            let _ = folder.list(|name, kind| {
                let hidden = name.as_encoded_bytes().starts_with(b".");
                let bulky = ["node_modules", "Library", "AppData", "target", "venv"]
                    .iter()
                    .any(|big| name == *big);
                if name == ".lingtai"
                    && disk::follow(&path.join(name)).is_ok_and(|meta| meta.is_dir())
                {
                    found.push(path.join(name));
                } else if kind == EntryKind::Folder && depth < LINGTAI_DEPTH && !hidden && !bulky {
                    pending.push((path.join(name), depth + 1));
                }
            });
        }
        found.sort();
        found
    }
}

/// Whether a folder is a home. A project can have a `.claude` too, but no sessions in it.
pub fn is_home(path: &Path) -> bool {
    const STORES: [&str; 5] =
        ["projects", "sessions", "archived_sessions", "session-state", "history-session-state"];
    let roots = Home { path: path.to_owned(), variables: HashMap::new() }.roots();
    let is_store = |root: &PathBuf| {
        root.parent() != Some(path) || STORES.iter().any(|name| root.join(name).exists())
    };
    // A folder with Claude Code's own `projects` in it is a root, whatever else it holds.
    let is_claude_root = || {
        let slugs = disk::children(&path.join("projects"));
        slugs
            .iter()
            .flat_map(|slug| disk::children(slug))
            .map(|file| Source::at(&file))
            .any(|source| source.class == Class::Transcript && source.harness.is_some())
    };
    roots.found.iter().any(is_store) && !is_claude_root()
}
