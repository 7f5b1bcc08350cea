//! Pi: one file for each session, whose entries form a tree. A fork is a new file that opens with
//! a copy of its source's entries.

mod entries;
mod reader;
mod tools;
mod verdict;
mod wording;

use std::path::{Path, PathBuf};

pub(super) use entries::{Entries, TITLE_MARK};
use tools::TOOLS;
pub(super) use verdict::of_result;

use super::{Class, Context, Description, Harness, Home, PathParts, Reader, Source, Table, Twins};
use crate::harness::with_parts;
use crate::io::disk::files_below;
use crate::io::json::Value;
use crate::model::Identity;

pub struct Pi;

static DESCRIPTION: Description = Description {
    name: "pi",
    title: "Pi",
    variables: &["PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"],
    store: Some(".pi"),
    key_files: &["auth.json"],
    twins: Twins::All,
    tools: &TOOLS,
    title_mark: Some(TITLE_MARK),
    ..Description::USUAL
};

/// A project's folder is its path, with dashes for the slashes and two more at each end.
fn is_in_project(parts: &PathParts) -> bool {
    parts.up(2) == "sessions" && parts.up(1).starts_with("--") && parts.up(1).ends_with("--")
}

/// The files of the sessions that this one was forked from, the nearest first. They are found by
/// id, since the path in a header goes stale when a store is copied.
pub(super) fn sources(path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
    let Some(mut id) = identity.forked_from.clone() else { return Vec::new() };
    let (store, depth) = with_parts(path, |parts| {
        let depth = usize::from(is_in_project(parts));
        (parts.ancestor(depth + 1).to_owned(), depth)
    });
    let by_id = context.table("forkable sessions", &store, || {
        let mut table = Table::new();
        for file in files_below(&store, depth) {
            let id = with_parts(&file, |own| own.jsonl().map(|_| entries::id_in(own.name).into()));
            if let Some(id) = id.filter(|_| Source::at(&file).class == Class::Transcript) {
                table.entry(id).or_default().push(file);
            }
        }
        table
    });
    let mut files = Vec::new();
    while let Some(found) = by_id.get(&id).filter(|found| !files.contains(&found[0])) {
        files.extend_from_slice(found);
        id = context.header(&found[0]).and_then(|own| own.forked_from).unwrap_or_default();
    }
    files
}

impl Harness for Pi {
    fn description(&self) -> &'static Description {
        &DESCRIPTION
    }

    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        let agents =
            [home.path.join(".pi/agent")].into_iter().chain(home.variable("PI_CODING_AGENT_DIR"));
        let stores = agents.map(|agent| agent.join("sessions"));
        stores.chain(home.variable("PI_CODING_AGENT_SESSION_DIR")).collect()
    }

    fn classify(&self, parts: &PathParts) -> Option<Class> {
        is_in_project(parts).then(|| parts.jsonl())?.map(|_| Class::Transcript)
    }

    fn sniff(&self, record: Value) -> bool {
        entries::is_entry(record)
    }

    /// Factory's Droid has the same entries around Anthropic's messages.
    fn is_look_alike(&self, record: Value) -> bool {
        record.get("type").is("session_start") && record.get("id").is_string()
    }

    fn reader<'a>(
        &self,
        source: &'a Source,
        _: Context<'a>,
        identity: &mut Identity,
    ) -> Box<dyn Reader + 'a> {
        Box::new(reader::PiReader::new(Entries::new(source, identity)))
    }

    fn originals(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        sources(path, identity, context)
    }

    fn id_in_path<'a>(&self, parts: &'a PathParts) -> Option<&'a str> {
        is_in_project(parts).then(|| entries::id_in(parts.name))
    }

    fn error_text<'a>(&self, output: &'a str) -> &'a str {
        output.strip_prefix(wording::FAILED).unwrap_or(output)
    }
}
