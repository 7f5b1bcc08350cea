//! A fork opens with a copy of its source's events, and says so only after them.

use std::io::{BufRead, BufReader};
use std::path::Path;

use memchr::memmem::Finder;

use super::wording::FORKED;
use crate::harness::{Context, leading_id};
use crate::io::disk::{self, Input};
use crate::io::json::{self, Value};

pub struct Fork {
    pub source: String,
    /// The lines before this one are copies.
    pub line: u64,
}

fn source_named(record: Value, session: &str) -> Option<String> {
    let [kind, message] = record.get("data").pick(["infoType", "message"]);
    let message = message.str().filter(|_| kind.is("fork"))?;
    let rest = message.strip_prefix(FORKED)?;
    // A fork of a fork has copied the earlier note too.
    rest.contains(session).then(|| leading_id(rest).to_owned()).filter(|id| id != session)
}

pub fn find(path: &Path, session: &str, context: Context) -> Option<Fork> {
    let (opened, mark) = (disk::open(path).ok()?, Finder::new(FORKED));
    let lines = BufReader::new(Input::decoded(&opened, context.limits.decompressed).ok()?);
    lines.split(b'\n').map_while(Result::ok).zip(1..).find_map(|(bytes, line)| {
        mark.find(&bytes)?;
        let source = json::with_parsed(&bytes, |record| source_named(record, session))??;
        Some(Fork { source, line })
    })
}
