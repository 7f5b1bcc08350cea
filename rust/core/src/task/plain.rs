//! Plain text that belongs to a session: spilled tool output, and a run's result.

use std::io;
use std::path::PathBuf;

use memchr::{memchr_iter, memmem};

use super::queue::send_rows;
use super::row;
use crate::harness::{Class, Source, spill, with_parts};
use crate::io::disk::{self, Input, Opened, Window};
use crate::io::json::{self, Value};
use crate::io::records::Position;
use crate::model::{Body, Event, EventType, Identity, Kind, Origin, Stamp, Verdict};
use crate::read::{self, Cause, Prompts, Settlement, Sink, State};
use crate::scan::{Shared, Worker};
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

/// The result that a spill file is the rest of.
#[derive(Default)]
struct Owner {
    stamp: Stamp,
    call: Option<(String, String, Kind)>,
    verdict: Option<Verdict>,
    cause: Cause,
    result_line: Option<u64>,
}

struct OwnerSink<'a> {
    mention: &'a str,
    shared: &'a Shared,
    prompts: Prompts,
    mentioned: bool,
    owner: Option<Owner>,
}

impl Sink for OwnerSink<'_> {
    fn begin(&mut self, raw: &[u8]) {
        let last = self.mention.rsplit('/').next().unwrap_or_default();
        self.mentioned = memmem::find(raw, last.as_bytes()).is_some();
    }

    fn prompts(&mut self) -> Option<&mut Prompts> {
        Some(&mut self.prompts)
    }

    fn settle(&mut self, said: &Settlement) {
        let its =
            |owner: &&mut Owner| owner.call.as_ref().is_some_and(|(id, ..)| id == said.call_id);
        if let Some(owner) = self.owner.as_mut().filter(its) {
            owner.verdict = Some(said.verdict);
        }
    }

    fn event(&mut self, event: &Event) {
        let Some(call) = event.call.filter(|_| self.mentioned && event.r#type == EventType::Result)
        else {
            return;
        };
        // An agent that lists or reads the file later mentions it too, but not as just saved.
        let text = event.text().replace('\\', "/");
        let saved = spill::saved_to(&text).any(|path| path.contains(self.mention));
        if self.owner.is_none() && (saved || call.id == self.mention) {
            self.owner = Some(Owner {
                stamp: event.stamp.clone(),
                call: Some((call.id.to_owned(), call.tool.to_owned(), call.kind)),
                verdict: event.verdict,
                cause: self.prompts.cause(event, |text| self.shared.masker.mask(text).into_owned()),
                result_line: event.at.line,
            });
        }
    }

    fn end(&mut self, _: Option<Value>, _: &State) -> bool {
        self.owner.as_ref().is_none_or(|owner| owner.verdict.is_some_and(|own| !own.is_final))
    }
}

fn find_owner(source: &Source, shared: &Shared) -> (Owner, Identity, Option<PathBuf>) {
    let (harness, context) = (source.harness(), shared.context());
    let spill = with_parts(&source.path, |parts| harness.spills()?.owner(parts, context))
        .filter(|_| source.class == Class::Spill);
    let mut owners = Vec::new();
    for path in spill.iter().flat_map(|spill| &spill.transcripts) {
        let mention = spill.as_ref().map_or("", |spill| &spill.mention);
        let mut sink = OwnerSink {
            mention,
            shared,
            prompts: Prompts::default(),
            mentioned: false,
            owner: None,
        };
        let state = read::look_up(path, context, &mut sink);
        owners.extend(
            sink.owner.zip(state).map(|(owner, state)| (owner, state.identity, Some(path.clone()))),
        );
    }
    owners
        .into_iter()
        .min_by_key(|(owner, ..)| (owner.stamp.origin as u8, owner.stamp.time))
        .unwrap_or_else(|| {
            let identity = harness.side_identity(source, context);
            let [session, agent] =
                [&identity.session_id, &identity.agent_id].map(|id| id.clone().unwrap_or_default());
            let agent_type = identity.agent_type.clone().unwrap_or_default();
            let stamp = Stamp { session, agent, agent_type, ..Stamp::default() };
            (Owner { stamp, ..Owner::default() }, identity, None)
        })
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
    spans(source, opened, worker, &mut |text, line| {
        let mut found = Vec::new();
        let span = Event { bodies: &[Body::Raw(text)], ..event };
        query.in_event(&span, job.builds_rows().then_some(&shared.masker), &mut found);
        found.retain(|detail| hits.iter().all(|(known, _)| known.value != detail.value));
        hits.extend(found.into_iter().map(|detail| (detail, line)));
        hits.is_empty() || !query.wants_one()
    })?;
    if hits.is_empty() || !job.builds_rows() && !shared.filter.needs_events() {
        return Ok(hits.len() as u64);
    }
    let (owner, identity, transcript) = find_owner(source, shared);
    event.stamp = &owner.stamp;
    event.verdict = owner.verdict;
    let tools = source.description().tools;
    event.call = owner.call.as_ref().map(|(id, tool, kind)| tools.call(id, tool).of_kind(*kind));
    if source.class == Class::Text {
        event.r#type = with_parts(&source.path, |parts| source.harness().text_is(parts));
    }
    if !shared.filter.admits(&event, source.harness())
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
        send_rows(worker, source, transcript, &identity, &rows);
    }
    Ok(1)
}
