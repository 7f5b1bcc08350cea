//! `grep`, `who`, `blame` and the second pass of `secrets`.

use std::collections::VecDeque;
use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

use serde::Deserialize;

use super::row::{Clues, InForce, Row};
use super::rows::Rows;
use super::{Task, plain};
use crate::account::Status;
use crate::disk::Opened;
use crate::event::{Event, Origin, Outcome, What, known};
use crate::index::{Advice, Index};
use crate::json::Value;
use crate::layout::{Class, Source};
use crate::query::{Detail, Prefilter, Query};
use crate::records::Position;
use crate::scan::{Chunk, Found, Worker};
use crate::sieve::{Sieve, Verdict};
use crate::transcript::{self, DAMAGED, Sink, State};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    /// One chunk for each file with a match, holding the count; `Files` stops counting at 1.
    Files,
    Counts,
    #[default]
    Hits,
    /// Hits with the clues that attribution needs.
    Findings,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub output: Output,
    /// For each file.
    pub max_count: Option<u64>,
    /// Events to add on each side of a hit.
    pub context: usize,
    /// Decode every record. This is the slow twin that tests hold the fast search equal to.
    pub naive: bool,
}

impl Options {
    pub fn builds_rows(self) -> bool {
        matches!(self.output, Output::Hits | Output::Findings)
    }

    pub fn limit(self) -> u64 {
        if self.output == Output::Files { 1 } else { self.max_count.unwrap_or(u64::MAX) }
    }
}

pub struct Search {
    query: Query,
    options: Options,
    folders: Vec<PathBuf>,
    /// Loaded by the first thread that needs it, so that starting a scan returns at once.
    index: OnceLock<Index>,
}

/// The context event that stands for the strings of a record that no other event carries.
pub fn rest_of(state: &State) -> Event<'_> {
    Event {
        what: What::Context,
        stamp: &state.stamp,
        at: state.at,
        part: state.part,
        call: None,
        outcome: None,
        bodies: &[],
    }
}

struct HitSink<'a, 'w> {
    query: &'a Query,
    options: Options,
    /// None lets every record through.
    prefilters: Option<&'a [Prefilter]>,
    rows: Rows<'a, 'w>,
    prompt: InForce,
    neighbours: VecDeque<Row>,
    /// No record from this offset on holds a hit.
    until: u64,
    candidate: bool,
    /// What the current record's events held.
    in_record: Vec<Option<usize>>,
    count: u64,
}

impl HitSink<'_, '_> {
    fn take(&mut self, event: &Event, found: Vec<Detail>) {
        let shared = self.rows.worker.shared;
        self.in_record.extend(found.iter().map(|detail| detail.value));
        if found.is_empty() || !shared.filter.admits(event, self.rows.source.harness()) {
            return;
        }
        self.count += 1;
        for detail in found.into_iter().filter(|_| self.options.builds_rows()) {
            let mut row = Row::hit(event, detail, &shared.masker);
            row.before = self.neighbours.iter().cloned().collect();
            row.clues = (self.options.output == Output::Findings).then(|| Clues {
                origin: event.stamp.origin,
                record: known(&event.stamp.id).map(|id| format!("{id}:{}", event.part)),
                prompt: event
                    .stamp
                    .agent
                    .is_empty()
                    .then(|| self.prompt.get(event, &shared.masker))
                    .flatten(),
                result_line: None,
            });
            self.rows.push(row, event, self.options.context);
        }
    }

    fn is_searching(&self) -> bool {
        self.candidate && self.count < self.options.limit()
    }
}

impl Sink for HitSink<'_, '_> {
    fn begin(&mut self, raw: &[u8]) {
        self.candidate =
            self.prefilters.is_none_or(|filters| filters.iter().any(|filter| filter.passes(raw)));
        self.in_record.clear();
    }

    fn event(&mut self, event: &Event) {
        let masker = &self.rows.worker.shared.masker;
        self.rows.count();
        if self.options.output == Output::Findings {
            self.prompt.note(event);
        }
        let shown = self.options.context > 0 && event.stamp.origin != Origin::Echo;
        let neighbour = shown.then(|| Row::event(event, masker));
        neighbour.iter().for_each(|neighbour| self.rows.add_neighbour(neighbour));
        if self.is_searching() {
            let mut found = Vec::new();
            self.query.in_event(event, self.options.builds_rows().then_some(masker), &mut found);
            self.take(event, found);
        }
        self.neighbours.extend(neighbour);
        if self.neighbours.len() > self.options.context {
            self.neighbours.pop_front();
        }
    }

    fn wants_prompts(&self) -> bool {
        self.options.output == Output::Findings
    }

    fn lose_prompt(&mut self, start: Option<&str>) {
        self.prompt.lose(start);
    }

    fn settle(&mut self, call_id: &str, outcome: Outcome, at: Position) {
        self.rows.settle(call_id, outcome, at);
    }

    fn end(&mut self, record: Option<Value>, state: &State) -> bool {
        let more = self.is_searching() && (self.in_record.is_empty() || !self.query.wants_one());
        if let Some(record) = record.filter(|_| more) {
            let (masker, mut found) = (&self.rows.worker.shared.masker, Vec::new());
            self.query.in_rest(
                record,
                &state.covered,
                self.options.builds_rows().then_some(masker),
                &mut found,
            );
            found.retain(|detail| !self.in_record.contains(&detail.value));
            self.take(&rest_of(state), found);
        }
        self.rows.advance(state);
        self.count < self.options.limit() && state.at.offset < self.until || self.rows.is_waiting()
    }
}

impl Search {
    pub fn new(query: Query, options: Options, folders: &[PathBuf]) -> Self {
        Self { query, options, folders: folders.to_vec(), index: OnceLock::new() }
    }

    fn advice(&self, found: &Found, worker: &Worker) -> Option<(crate::disk::Stat, Advice)> {
        // A harness filter needs to see inside a file whose place names no harness.
        let placed = found.source.harness.is_some() || worker.shared.filter.harness.is_empty();
        if self.folders.is_empty() || self.options.naive || !placed {
            return None;
        }
        let index = self.index.get_or_init(|| Index::load(&self.folders, &self.query));
        let stat = index.is_useful().then(|| found.stat().ok())??;
        Some((stat, index.advise(&found.source, &stat)?))
    }

    /// Reads the records in order. Returns the number of hits.
    fn read(
        &self,
        source: &Source,
        opened: &Opened,
        until: u64,
        worker: &mut Worker,
    ) -> io::Result<u64> {
        if matches!(source.class, Class::Spill | Class::Text) {
            return plain::search(&self.query, self.options, source, opened, worker);
        }
        let (mut window, context) = (std::mem::take(&mut worker.window), worker.shared.context());
        let mut sink = HitSink {
            query: &self.query,
            options: self.options,
            prefilters: (!self.options.naive)
                .then(|| self.query.prefilters(source.harness().splits_words())),
            rows: Rows::new(worker, source, opened, true),
            prompt: InForce::default(),
            neighbours: VecDeque::new(),
            until,
            candidate: false,
            in_record: Vec::new(),
            count: 0,
        };
        let mut state = transcript::read(source, opened, &mut window, context, &mut sink)?;
        let count = sink.count;
        sink.rows.finish(&mut state);
        worker.window = window;
        Ok(count)
    }
}

impl Task for Search {
    fn file(&self, found: &mut Found, worker: &mut Worker) -> io::Result<Status> {
        let advice = self.advice(found, worker);
        if let Some((stat, Advice::Nothing)) = advice {
            return Ok(Status::Indexed(stat.size));
        }
        let opened = match worker.open(found)? {
            Ok(opened) => opened,
            Err(status) => return Ok(status),
        };
        let (source, shared) = (&found.source, worker.shared);
        let parts = match &advice {
            Some((stat, Advice::Only(parts))) if *stat == opened.stat => Some(&parts[..]),
            _ => None,
        };
        let is_answer = self.options.output == Output::Files
            && self.query.is_stateless()
            && !shared.filter.needs_events();
        let needs_parsing = source.class == Class::Converted || source.harness().cuts_text();
        let verdict = if self.options.naive || needs_parsing {
            Verdict::Unsure
        } else {
            let sieve = Sieve {
                query: &self.query,
                source,
                context: shared.context(),
                to_the_end: !is_answer,
            };
            sieve.file(&opened, parts, &mut worker.window, shared.threads)?
        };
        let count = match verdict {
            Verdict::Miss => 0,
            Verdict::Torn(offset) => {
                worker.account.report(&source.path, Some(offset), DAMAGED, true);
                0
            }
            Verdict::Hit(_) if is_answer => 1,
            Verdict::Hit(until) => self.read(source, &opened, until, worker)?,
            Verdict::Unsure => self.read(source, &opened, u64::MAX, worker)?,
        };
        if count > 0 && !self.options.builds_rows() {
            worker.outbox.push(Chunk {
                path: source.path.clone(),
                related: Vec::new(),
                json: count.to_string().into(),
            });
        }
        Ok(Status::Read(opened.stat.size))
    }

    fn finish(&self, worker: &mut Worker) {
        worker
            .account
            .notes
            .extend(self.index.get().into_iter().flat_map(|index| index.notes.clone()));
    }
}
