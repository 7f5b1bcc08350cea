//! Claude Desktop's Code tab. It keeps only metadata, which Python lays over the Claude Code
//! session that the metadata names.

use std::path::PathBuf;

use super::claude_code::ClaudeCode;
use super::{Context, Harness, Reader};
use crate::disk::children;
use crate::event::Identity;
use crate::json::Value;
use crate::layout::{Class, Source, Spot};
use crate::roots::Home;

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

pub fn is_metadata(spot: &Spot) -> bool {
    spot.name.starts_with("local_") && spot.stem(".json").is_some()
}

pub struct Desktop;

impl Harness for Desktop {
    fn name(&self) -> &'static str {
        "claude-desktop"
    }

    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        app_folders(home, CODE_TAB)
    }

    fn classify(&self, spot: &Spot) -> Option<Class> {
        (is_metadata(spot) && spot.under(CODE_TAB)).then_some(Class::Metadata("Desktop metadata"))
    }

    fn sniff(&self, _: Value) -> bool {
        false
    }

    fn reader<'a>(&self, s: &'a Source, c: Context<'a>, i: &mut Identity) -> Box<dyn Reader + 'a> {
        ClaudeCode.reader(s, c, i)
    }
}
