//! Identities: the real reader, stopped early, plus a bounded look at the end of the file.

use std::io::{self, Read};

use memchr::memmem;

use super::{chunk, masked_identity, report_problems, to_json};
use crate::harness::{Class, Source, with_parts};
use crate::io::disk::{Input, Opened};
use crate::io::records::Position;
use crate::model::{Event, Identity};
use crate::read::{self, Each, Header, Transcript};
use crate::scan::{Chunk, Entry, Status, Task, Worker};
use crate::wire::{Heads, HeadsJob, Unopened};

/// A harness that writes titles late writes them again and again, so the latest is near the end.
const TAIL: u64 = 64 << 10;

/// For a file whose end cannot be read by itself: a packed one, or one with odd lines.
fn read_all(
    source: &Source,
    opened: &Opened,
    worker: &mut Worker,
    identity: &mut Identity,
) -> io::Result<()> {
    if source.description().title_mark.is_some() {
        let context = worker.shared.context().shallow();
        let mut sink = Each(|_: &Event| {});
        let whole = read::read(source, opened, &mut worker.window, context, &mut sink)?;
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
    let mark = source.description().title_mark;
    for found in mark.into_iter().flat_map(|mark| memmem::find_iter(bytes, mark)) {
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

/// The body that names a subagent's session, if the file's place proves it.
fn by_place(source: &Source) -> Option<Chunk> {
    let harness = source.harness?;
    let json = with_parts(&source.path, |parts| {
        let session = harness.is_subagent_by_place(parts).then(|| harness.id_in_path(parts))?;
        Some(to_json(&Unopened { subagent_of: session? }))
    })?;
    Some(Chunk { path: source.path.clone(), json, ..Chunk::default() })
}

fn is_in_store(source: &Source) -> bool {
    let folders = source.description().session_folders;
    source.harness.is_some()
        && with_parts(&source.path, |parts| folders.iter().any(|name| parts.under(name)))
}

fn side_file(source: &Source, worker: &mut Worker) -> Status {
    let identity = source.harness().side_identity(source, worker.shared.context());
    let identities = vec![masked_identity(&identity, &worker.shared.masker)];
    let transcript = with_parts(&source.path, |parts| source.harness().accompanied(parts));
    worker.outbox.push(Chunk { transcript, ..chunk(source, Heads { identities }) });
    Status::Read(0)
}

impl Task for HeadsJob {
    fn wants(&self, class: Class) -> bool {
        match class {
            Class::Skip(_) | Class::Residue(_) => false,
            Class::SessionMetadata(_) => true,
            other => self.everything || other.is_conversation(),
        }
    }

    fn file(&self, entry: &mut Entry, worker: &mut Worker) -> io::Result<Status> {
        let context = worker.shared.context();
        if self.loose && is_in_store(&entry.source) {
            return Ok(Status::Read(0));
        }
        if !entry.source.class.is_conversation() {
            return Ok(side_file(&entry.source, worker));
        }
        // A search takes such a file for text when it is named. Here it stands for its session.
        if entry.source.class == Class::Unknown
            && entry.named
            && let named @ Source { class: Class::SessionMetadata(_), .. } =
                Source::at(&entry.source.path)
        {
            return Ok(side_file(&named, worker));
        }
        let mut placed = self.by_place.then(|| by_place(&entry.source)).flatten();
        // A background agent can outlast its session's main file, which matters to `since`.
        let since = worker.shared.filter.since;
        if let Some(unopened) = placed.take_if(|_| since.is_none()) {
            worker.outbox.push(unopened);
            return Ok(Status::Read(0));
        }
        let opened = match worker.open(entry)? {
            Ok(opened) => opened,
            Err(status) => return Ok(status),
        };
        let source = &entry.source;
        if source.harness.is_none() && !self.everything {
            return Ok(Status::Skipped(if opened.stat.size == 0 {
                "empty file"
            } else {
                "records of no known harness"
            }));
        }
        let mut state = read::read(source, &opened, &mut worker.window, context, &mut Header)?;
        let stopped_early = !source.class.is_converted() && !worker.window.bytes().is_empty();
        let mut bytes =
            if source.class.is_converted() { opened.stat.size } else { worker.window.offset };
        if state.identity.agent_id.is_some() && stopped_early && since.is_none() {
            state.identity.updated = None;
        } else if stopped_early
            || source.description().cuts_text && source.class == Class::Transcript
        {
            read_tail(source, &opened, worker, &mut state.identity)?;
            bytes = opened.stat.size.min(bytes + TAIL);
        }
        if let Some(unopened) = placed.filter(|_| state.identity.updated < since) {
            worker.outbox.push(unopened);
            return Ok(Status::Read(bytes));
        }
        // Text that a harness cut makes a search incomplete, but not a listing.
        if !source.description().cuts_text {
            report_problems(&mut state, worker);
        }
        let all = state.earlier.iter().chain([&state.identity]);
        let identities =
            all.map(|identity| masked_identity(identity, &worker.shared.masker)).collect();
        worker.outbox.push(chunk(source, Heads { identities }));
        Ok(Status::Read(bytes))
    }
}
