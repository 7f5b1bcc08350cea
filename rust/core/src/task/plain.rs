//! Plain text that belongs to a session: spilled tool output, and a run's result.

use std::io;
use std::path::{Path, PathBuf};

use memchr::{memchr_iter, memmem};

use super::row::{Clues, InForce, Row};
use super::rows::send_rows;
use super::search::{Options, Output};
use crate::disk::{self, Input, Opened, Window};
use crate::event::{Body, Call, Event, Identity, Kind, Origin, Outcome, Stamp, What};
use crate::json::{self, Value};
use crate::layout::{Class, Source, with_spot};
use crate::query::{Detail, Query};
use crate::records::Position;
use crate::scan::{Shared, Worker};
use crate::transcript::{self, Sink, State};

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
struct Owner {
    stamp: Stamp,
    call: Option<(String, String, Kind)>,
    outcome: Option<Outcome>,
    clues: Clues,
}

struct OwnerSink<'a> {
    mention: &'a str,
    shared: &'a Shared,
    prompt: InForce,
    mentioned: bool,
    owner: Option<Owner>,
}

impl Sink for OwnerSink<'_> {
    fn begin(&mut self, raw: &[u8]) {
        let last = self.mention.rsplit('/').next().unwrap_or_default();
        self.mentioned = memmem::find(raw, last.as_bytes()).is_some();
    }

    fn wants_prompts(&self) -> bool {
        true
    }

    fn lose_prompt(&mut self, start: Option<&str>) {
        self.prompt.lose(start);
    }

    fn event(&mut self, event: &Event) {
        self.prompt.note(event);
        let Some(call) = event.call.filter(|_| self.mentioned && event.what == What::Result) else {
            return;
        };
        // An agent that lists or reads the file later mentions it too, but not as just saved.
        let text = event.text().replace('\\', "/");
        let saved = text.lines().any(|line| {
            line.split_once("saved to").is_some_and(|(_, path)| path.contains(self.mention))
        });
        if self.owner.is_none() && (saved || call.id == self.mention) {
            let prompt = event
                .stamp
                .agent
                .is_empty()
                .then(|| self.prompt.get(event, &self.shared.masker))
                .flatten();
            self.owner = Some(Owner {
                stamp: event.stamp.clone(),
                call: Some((call.id.to_owned(), call.tool.to_owned(), call.kind)),
                outcome: event.outcome,
                clues: Clues {
                    origin: Origin::Own,
                    record: None,
                    prompt,
                    result_line: event.at.line,
                },
            });
        }
    }

    fn end(&mut self, _: Option<Value>, _: &State) -> bool {
        self.owner.is_none()
    }
}

fn find_owner(source: &Source, shared: &Shared) -> (Owner, Identity, Option<PathBuf>) {
    let (harness, context) = (source.harness(), shared.context());
    let spill = with_spot(&source.path, |spot| harness.spill_owner(spot, context))
        .filter(|_| source.class == Class::Spill);
    let mut owners = Vec::new();
    for path in spill.iter().flat_map(|spill| &spill.transcripts) {
        let mention = spill.as_ref().map_or("", |spill| &spill.mention);
        let mut sink = OwnerSink {
            mention,
            shared,
            prompt: InForce::default(),
            mentioned: false,
            owner: None,
        };
        let state = transcript::look_up(path, context, &mut sink);
        owners.extend(
            sink.owner.zip(state).map(|(owner, state)| (owner, state.identity, Some(path.clone()))),
        );
    }
    owners
        .into_iter()
        .min_by_key(|(owner, ..)| (owner.stamp.origin as u8, owner.stamp.time))
        .unwrap_or_else(|| {
            let mut identity = Identity::default();
            harness.reader(source, context, &mut identity);
            let [session, agent] =
                [&identity.session_id, &identity.agent_id].map(|id| id.clone().unwrap_or_default());
            let agent_type = identity.agent_type.clone().unwrap_or_default();
            // With no result to go by, it is not known which of the session's agents saw it.
            let origin = if source.class == Class::Spill { Origin::Doubtful } else { Origin::Own };
            let stamp = Stamp { session, agent, agent_type, ..Stamp::default() };
            let clues = Clues { origin, record: None, prompt: None, result_line: None };
            (Owner { stamp, call: None, outcome: None, clues }, identity, None)
        })
}

/// A file is one event, so it gives one hit, at its first match. Returns the number of hits.
pub fn search(
    query: &Query,
    options: Options,
    source: &Source,
    opened: &Opened,
    worker: &mut Worker,
) -> io::Result<u64> {
    let shared = worker.shared;
    let (mut hits, blank) = (Vec::<(Detail, u64)>::new(), Stamp::default());
    let mut event = Event {
        what: What::Result,
        stamp: &blank,
        at: Position::default(),
        part: 0,
        call: None,
        outcome: None,
        bodies: &[],
    };
    spans(source, opened, worker, &mut |text, line| {
        let mut found = Vec::new();
        let span = Event { bodies: &[Body::Text("", text)], ..event };
        query.in_event(&span, options.builds_rows().then_some(&shared.masker), &mut found);
        found.retain(|detail| hits.iter().all(|(known, _)| known.value != detail.value));
        hits.extend(found.into_iter().map(|detail| (detail, line)));
        hits.is_empty() || !query.wants_one()
    })?;
    if hits.is_empty() || !options.builds_rows() && !shared.filter.needs_events() {
        return Ok(hits.len() as u64);
    }
    let (owner, identity, transcript) = find_owner(source, shared);
    event.stamp = &owner.stamp;
    event.outcome = owner.outcome;
    event.call = owner.call.as_ref().map(|(id, tool, kind)| Call::of_kind(id, tool, *kind));
    if source.class == Class::Text {
        event.what = with_spot(&source.path, |spot| source.harness().text_is(spot));
    }
    if !shared.filter.admits(&event, source.harness()) {
        return Ok(0);
    }
    let field = if source.class == Class::Spill { "output" } else { "text" };
    let row = |(detail, line): &(Detail, u64)| {
        let mut row = Row::hit(
            &event,
            Detail { field: Some(field.into()), ..detail.clone() },
            &shared.masker,
        );
        row.line = Some(line + detail.lines_before);
        row.clues = (options.output == Output::Findings).then(|| owner.clues.clone());
        row
    };
    if options.builds_rows() {
        send_rows(
            worker,
            source,
            transcript,
            Some(&identity),
            &hits.iter().map(row).collect::<Vec<_>>(),
        );
    }
    Ok(1)
}

/// The whole output, masked, if this result says that it was saved to a file that is still there.
pub fn spilled(result: &str, source: &Source, shared: &Shared) -> Option<String> {
    let said = result.lines().find_map(|line| line.split_once("saved to:"))?.1.trim();
    // Only the end of the path is trusted: it goes stale, and it is transcript text.
    let mut parts = said.rsplit(['/', '\\']);
    let (name, folder) = (parts.next()?, parts.next().filter(|folder| *folder != "..")?);
    let own = with_spot(&source.path, |spot| spot.folder.join(spot.jsonl().unwrap_or_default()));
    let places = [own.as_path()].into_iter().chain(source.path.ancestors().skip(1).take(4));
    let candidates =
        places.flat_map(|above: &Path| [above.join(folder), above.join("steps").join(folder)]);
    let file = candidates
        .map(|folder| folder.join(name))
        .find(|file| file.is_file() && Source::at(file).class == Class::Spill)?;
    Some(shared.masker.mask(&json::lossy(&disk::read_small(&file).ok()?)).into_owned())
}
