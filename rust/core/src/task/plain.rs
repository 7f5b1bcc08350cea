//! Plain text that belongs to a session: spilled tool output, and a run's result.

use std::collections::HashSet;
use std::io;

use memchr::memchr_iter;

use super::owners::owner_of;
use super::queue::send_rows;
use super::row;
use crate::harness::{Class, Source, with_parts};
use crate::io::disk::{self, Input, Opened, Window};
use crate::io::json;
use crate::io::records::Position;
use crate::model::{Body, Event, EventType, Origin, Stamp};
use crate::read::Cause;
use crate::scan::Worker;
use crate::search::query::{Detail, Query};
use crate::wire::{Row, SearchJob};

const SPAN: usize = 4 << 20;
/// A match longer than this can be missed where two spans meet.
const OVERLAP: usize = 256 << 10;

/// Calls `each` on overlapping spans of a file, with the line that each starts on, until it returns false.
pub fn spans(
    source: &Source,
    opened: &Opened,
    worker: &mut Worker,
    each: &mut dyn FnMut(&str, u64) -> bool,
) -> io::Result<()> {
    let context = worker.shared.context();
    let mut input = Input::decoded(opened, context.limits.decompressed)?;
    let (window, mut line) = (&mut worker.window, 1);
    window.reset(0);
    loop {
        while window.bytes().len() < SPAN && window.fill(&mut input, Window::STEP) {}
        if !each(&json::lossy(window.bytes()), line) || window.ended || context.is_cancelled() {
            break;
        }
        let done = window.bytes().len() - OVERLAP;
        line += memchr_iter(b'\n', &window.bytes()[..done]).count() as u64;
        window.consume(done);
    }
    if let Some(error) = window.error.take() {
        let offset = window.offset + window.bytes().len() as u64;
        worker.account.report(&source.path, Some(offset), &disk::describe(&error), false);
    }
    Ok(())
}

/// A file is one event, so it gives one hit, at its first match. Returns the number of hits.
pub fn search(
    query: &Query,
    job: &SearchJob,
    source: &Source,
    opened: &Opened,
    worker: &mut Worker,
) -> io::Result<u64> {
    let shared = worker.shared;
    let (mut hits, blank) = (Vec::<(Detail, u64)>::new(), Stamp::default());
    let mut event = Event::bare(EventType::Result, &blank, Position::default());
    let mut values = HashSet::new();
    spans(source, opened, worker, &mut |text, line| {
        let mut found = Vec::new();
        let span = Event { bodies: &[Body::Raw(text)], ..event };
        query.in_event(&span, job.builds_rows().then_some(&shared.masker), &mut found);
        found.retain(|detail| values.insert(detail.value));
        hits.extend(found.into_iter().map(|detail| (detail, line)));
        hits.is_empty() || !query.wants_one()
    })?;
    if hits.is_empty() || !job.builds_rows() && !shared.filter.needs_events() {
        return Ok(hits.len() as u64);
    }
    let owner = owner_of(source, shared);
    worker.account.matched += 1;
    event.stamp = &owner.stamp;
    event.verdict = owner.verdict;
    let tools = source.description().tools;
    event.call = owner.call.as_ref().map(|(id, tool, kind)| tools.call(id, tool).of_kind(*kind));
    event.r#type = match source.class {
        Class::Text => with_parts(&source.path, |parts| source.harness().text_is(parts)),
        Class::Residue(_) => EventType::Context,
        _ => EventType::Result,
    };
    let period = owner.period.unwrap_or((owner.stamp.time, owner.stamp.time));
    if !shared.filter.admits_within(&event, period, source.harness())
        || !shared.filter.admits_outcome(owner.verdict.map(|verdict| verdict.outcome))
    {
        return Ok(0);
    }
    let field = if source.class == Class::Spill { "output" } else { "text" };
    // With no result to go by, it is not known which of the session's agents saw a spill file.
    let is_stray = source.class == Class::Spill && owner.call.is_none();
    let row = |(detail, line): &(Detail, u64)| {
        let named = Detail { field: Some(field.into()), ..detail.clone() };
        Row {
            line: Some(line + detail.lines_before),
            result_line: owner.result_line,
            origin: if is_stray { Origin::Doubtful } else { Origin::Own },
            record_id: None,
            ..row::of_hit(&event, named, &shared.masker, |hit| {
                Cause { prompt: hit.prompt, trigger: hit.trigger } = owner.cause.clone();
            })
        }
    };
    if job.builds_rows() {
        let rows: Vec<_> = hits.iter().map(row).collect();
        send_rows(worker, source, owner.transcript.clone(), &owner.identity, &rows);
    }
    Ok(1)
}
