//! Where harnesses keep their files under a home. Every system's places are tried everywhere,
//! so that a home copied from a Mac is read on Linux.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{ALL, Harness};
use crate::io::disk;

/// The variables that `Home` itself reads.
pub const VARIABLES: [&str; 3] = ["XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA"];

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

    fn fixed_roots(&self, harnesses: &[&dyn Harness]) -> Roots {
        let mut roots = Roots::default();
        for root in harnesses.iter().flat_map(|harness| harness.roots(self)) {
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

    /// The roots of these harnesses, wherever they lie.
    pub fn all_roots(&self, harnesses: &[&dyn Harness]) -> Roots {
        let mut roots = self.fixed_roots(harnesses);
        roots.found.extend(harnesses.iter().flat_map(|harness| harness.scattered_roots(self)));
        roots
    }
}

/// Whether a folder is a home. A project can have a harness's folder too, but no sessions in it.
pub fn is_home(path: &Path) -> bool {
    let roots = Home { path: path.to_owned(), variables: HashMap::new() }.fixed_roots(ALL);
    let holds_sessions = |root: &PathBuf| {
        let mut names = ALL.iter().flat_map(|harness| harness.description().session_folders);
        root.parent() != Some(path) || names.any(|name| root.join(name).exists())
    };
    roots.found.iter().any(holds_sessions) && !ALL.iter().any(|harness| harness.is_root(path))
}
