//! The copy of a Cowork conversation that is in Claude Code's format.

use std::path::Path;
use std::sync::Arc;

use super::nested_transcripts;
use crate::harness::claude_code::reader::ClaudeReader;
use crate::harness::{Context, Reader, Table};
use crate::io::json::Value;
use crate::model::{Event, Identity, Origin};
use crate::read::{self, Each, Out};

pub struct Nested<'a> {
    claude: ClaudeReader<'static>,
    path: &'a Path,
    /// Renaming a session changes only its metadata.
    title: Option<String>,
    /// A restart opens a new file, which may repeat the old one: each record's first file.
    first_in: Arc<Table>,
}

fn first_files(folder: &Path, context: Context) -> Table {
    let mut table = Table::new();
    let mut files = nested_transcripts(folder);
    let projects = folder.join(".claude/projects");
    files.retain(|file| file.ancestors().nth(2) == Some(&projects));
    if files.len() > 1 {
        // A file that carries another on is the longer of the two.
        files.sort_by_cached_key(|file| file.metadata().map_or(0, |meta| meta.len()));
        for file in &files {
            let mut note = Each(|event: &Event| {
                if event.stamp.origin == Origin::Own && !event.stamp.id.is_empty() {
                    table.entry(event.stamp.id.clone()).or_insert_with(|| vec![file.clone()]);
                }
            });
            read::look_up(file, context.shallow(), &mut note);
        }
    }
    table
}

impl<'a> Nested<'a> {
    pub fn new(
        claude: ClaudeReader<'static>,
        path: &'a Path,
        folder: &Path,
        identity: &Identity,
        context: Context,
    ) -> Self {
        let first_in = context.table("restarts", folder, || first_files(folder, context));
        Self { claude, path, title: identity.title.clone(), first_in }
    }
}

impl Reader for Nested<'_> {
    fn record(&mut self, record: Value, out: &mut Out) {
        if self.first_in.get(&*record.get("uuid").text()).is_some_and(|own| own[0] != self.path) {
            out.state.stamp.origin = Origin::Echo;
        }
        self.claude.record(record, out);
    }

    fn finish(&mut self, out: &mut Out) {
        self.claude.user.results.finish(out);
        let identity = &mut out.state.identity;
        identity.title = self.title.clone().or(identity.title.take());
    }
}
