//! Identities: the real reader, stopped early, plus a bounded look at the end of the file.

use std::io::{self, Read};

use memchr::memmem;
use serde::Serialize;

use super::{Task, is_conversation, masked_identity, send};
use crate::account::Status;
use crate::disk::{Input, Opened};
use crate::event::{Event, Identity};
use crate::layout::{Class, Source, with_spot};
use crate::records::Position;
use crate::scan::{Chunk, Found, Worker};
use crate::transcript::{self, Each, Header, Transcript};

/// Claude Code writes a session's title again and again, so the latest is near the end.
const TAIL: u64 = 64 << 10;

pub struct Heads {
    pub everything: bool,
    pub by_place: bool,
}

#[derive(Serialize)]
struct Body {
    identities: Vec<Identity>,
    records: u64,
}

/// For a file whose end cannot be read by itself: a packed one, or one with odd lines.
fn read_all(
    source: &Source,
    opened: &Opened,
    worker: &mut Worker,
    identity: &mut Identity,
) -> io::Result<()> {
    if source.harness().titles_last() {
        let context = worker.shared.context().shallow();
        let mut sink = Each(|_: &Event| {});
        let whole = transcript::read(source, opened, &mut worker.window, context, &mut sink)?;
        (identity.title, identity.updated) = (whole.identity.title, whole.identity.updated);
    }
    Ok(())
}

/// Takes the title and the last time from the end of a file.
fn read_tail(
    source: &Source,
    opened: &Opened,
    worker: &mut Worker,
    identity: &mut Identity,
) -> io::Result<()> {
    let mut magic = [0; 4];
    identity.updated = None;
    if opened.slice(0).read(&mut magic).is_err() || !Input::is_plain(&magic) {
        return read_all(source, opened, worker, identity);
    }
    let from = opened.stat.size.saturating_sub(TAIL);
    let (window, mut slice) = (&mut worker.window, opened.slice(from));
    window.reset(from);
    while window.fill(&mut slice, TAIL as usize) {}
    let (bytes, mut sink) = (window.bytes(), Header);
    let mut tail = Transcript::new(source, worker.shared.context().shallow(), &mut sink);
    let at = Position { line: Some(0), offset: from };
    let start_of = |at: usize| memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |before| before + 1);
    for found in memmem::find_iter(bytes, b"-title\"") {
        let end = memchr::memchr(b'\n', &bytes[found..]).map_or(bytes.len(), |after| found + after);
        let (start, problems) = (start_of(found), tail.state().problems.len());
        tail.feed_bytes(&bytes[start..end], at);
        if (start > 0 || from == 0) && tail.state().problems.len() > problems {
            drop(tail);
            return read_all(source, opened, worker, identity);
        }
    }
    let mut end = bytes.trim_ascii_end().len();
    while end > 0 && tail.state().identity.updated.is_none() {
        tail.feed_bytes(&bytes[start_of(end)..end], at);
        end = start_of(end).saturating_sub(1);
    }
    let late = tail.finish().identity;
    identity.title = late.title.or(identity.title.take());
    identity.updated = late.updated;
    Ok(())
}

fn by_place(source: &Source, worker: &mut Worker, bytes: u64) -> Status {
    worker.outbox.push(Chunk { path: source.path.clone(), related: Vec::new(), json: Vec::new() });
    Status::Read(bytes)
}

impl Task for Heads {
    fn wants(&self, class: Class) -> bool {
        match class {
            Class::Skip(_) => false,
            // These make a session whose transcript has expired.
            Class::Metadata("Desktop metadata" | "Cowork metadata") => true,
            other => self.everything || is_conversation(other),
        }
    }

    fn file(&self, found: &mut Found, worker: &mut Worker) -> io::Result<Status> {
        let context = worker.shared.context();
        if !is_conversation(found.source.class) {
            let mut identity = Identity::default();
            found.source.harness().reader(&found.source, context, &mut identity);
            let identities = vec![masked_identity(&identity, &worker.shared.masker)];
            send(worker, &found.source, Vec::new(), Body { identities, records: 0 });
            return Ok(Status::Read(0));
        }
        let Source { path, harness, .. } = &found.source;
        let placed = self.by_place
            && harness.is_some_and(|own| with_spot(path, |spot| own.is_subagent_by_place(spot)));
        // A background agent can outlast its session's main file, which matters to `since`.
        let since = worker.shared.filter.since;
        if placed && since.is_none() {
            return Ok(by_place(&found.source, worker, 0));
        }
        let opened = match worker.open(found)? {
            Ok(opened) => opened,
            Err(status) => return Ok(status),
        };
        let source = &found.source;
        if source.harness.is_none() && !self.everything {
            return Ok(Status::Skipped(if opened.stat.size == 0 {
                "empty file"
            } else {
                "records of no known harness"
            }));
        }
        let mut state =
            transcript::read(source, &opened, &mut worker.window, context, &mut Header)?;
        let stopped_early = source.class != Class::Converted && !worker.window.bytes().is_empty();
        let mut bytes =
            if source.class == Class::Converted { opened.stat.size } else { worker.window.offset };
        if state.identity.agent_id.is_some() && stopped_early && since.is_none() {
            state.identity.updated = None;
        } else if stopped_early || source.harness().cuts_text() && source.class == Class::Transcript
        {
            read_tail(source, &opened, worker, &mut state.identity)?;
            bytes = opened.stat.size.min(bytes + TAIL);
        }
        if placed && state.identity.updated < since {
            return Ok(by_place(source, worker, bytes));
        }
        // Text that a harness cut makes a search incomplete, but not a listing.
        if !source.harness().cuts_text() {
            super::report_problems(&mut state, worker);
        }
        let all = state.earlier.iter().chain([&state.identity]);
        let identities =
            all.map(|identity| masked_identity(identity, &worker.shared.masker)).collect();
        send(worker, source, Vec::new(), Body { identities, records: state.records });
        Ok(Status::Read(bytes))
    }
}
