//! `grep`, `who`, `blame` and the second pass of `secrets`.

use std::collections::VecDeque;
use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::queue::{Queue, Release};
use super::{plain, row, to_json};
use crate::harness::Source;
use crate::io::disk::{Opened, Stat};
use crate::io::json::Value;
use crate::model::Event;
use crate::read::{self, Cause, DAMAGED, Prompts, Settlement, Sink, State};
use crate::scan::{Chunk, Entry, Status, Task, Worker};
use crate::search::index::{Advice, Index};
use crate::search::query::{BadPattern, Detail, Prefilter, Query};
use crate::search::sieve::{Sieve, Verdict};
use crate::wire::{Output, Row, SearchJob};

impl SearchJob {
    pub(super) fn builds_rows(&self) -> bool {
        matches!(self.output, Output::Hits | Output::Findings)
    }

    fn limit(&self) -> u64 {
        if self.output == Output::Files { 1 } else { self.max_count.unwrap_or(u64::MAX) }
    }
}

pub struct Search {
    query: Query,
    job: SearchJob,
    folders: Vec<PathBuf>,
    /// Loaded by the first thread that needs it, so that starting a scan returns at once.
    index: OnceLock<Index>,
}

struct HitSink<'a, 'w> {
    query: &'a Query,
    job: &'a SearchJob,
    /// None lets every record through.
    prefilters: Option<&'a [Prefilter]>,
    queue: Queue<'a, 'w>,
    prompts: Prompts,
    neighbours: VecDeque<Row>,
    /// No record from this offset on holds a hit.
    until: u64,
    candidate: bool,
    /// What the current record's events held.
    in_record: Vec<Option<usize>>,
    /// The events with a hit, whatever their outcomes.
    count: u64,
    /// Hits count only once their outcomes are known.
    by_outcome: bool,
}

impl HitSink<'_, '_> {
    fn take(&mut self, event: &Event, found: Vec<Detail>) {
        let shared = self.queue.worker.shared;
        self.in_record.extend(found.iter().map(|detail| detail.value));
        if found.is_empty() || !shared.filter.admits(event, self.queue.source.harness()) {
            return;
        }
        self.count += 1;
        for detail in found.into_iter().filter(|_| self.job.builds_rows() || self.by_outcome) {
            let row = row::of_hit(event, detail, &shared.masker, |hit| {
                hit.before = self.neighbours.iter().cloned().collect();
                Cause { prompt: hit.prompt, trigger: hit.trigger } =
                    self.prompts.cause(event, |text| shared.masker.mask(text).into_owned());
            });
            self.queue.push(row, event, self.job.context);
        }
    }

    fn wants_more(&self) -> bool {
        (if self.by_outcome { self.queue.released() } else { self.count }) < self.job.limit()
    }

    fn is_searching(&self) -> bool {
        self.candidate && self.wants_more()
    }
}

impl Sink for HitSink<'_, '_> {
    fn begin(&mut self, raw: &[u8]) {
        self.candidate =
            self.prefilters.is_none_or(|filters| filters.iter().any(|filter| filter.passes(raw)));
        self.in_record.clear();
    }

    fn event(&mut self, event: &Event) {
        let masker = &self.queue.worker.shared.masker;
        self.queue.count(event);
        let shown = self.job.context > 0 && !event.stamp.origin.is_repeat();
        let neighbour = shown.then(|| row::of_event(event, row::content(event, masker, false)));
        neighbour.iter().for_each(|neighbour| self.queue.add_neighbour(neighbour));
        if self.is_searching() {
            let mut found = Vec::new();
            self.query.in_event(event, self.job.builds_rows().then_some(masker), &mut found);
            self.take(event, found);
        }
        self.neighbours.extend(neighbour);
        if self.neighbours.len() > self.job.context {
            self.neighbours.pop_front();
        }
    }

    fn prompts(&mut self) -> Option<&mut Prompts> {
        (self.job.output == Output::Findings).then_some(&mut self.prompts)
    }

    fn settle(&mut self, said: &Settlement) {
        self.queue.settle(said);
    }

    fn awaits(&self, call_id: &str) -> bool {
        self.queue.awaits(call_id)
    }

    fn end(&mut self, record: Option<Value>, state: &State) -> bool {
        let more = self.is_searching() && (self.in_record.is_empty() || !self.query.wants_one());
        if let Some(record) = record.filter(|_| more) {
            let (masker, mut found) = (&self.queue.worker.shared.masker, Vec::new());
            self.query.in_rest(
                record,
                &state.covered,
                self.job.builds_rows().then_some(masker),
                &mut found,
            );
            found.retain(|detail| !self.in_record.contains(&detail.value));
            self.take(&state.rest_of_record(), found);
        }
        self.queue.advance(state);
        self.wants_more() && state.at.offset < self.until || self.queue.is_waiting()
    }
}

impl Search {
    pub fn new(job: SearchJob, folders: Vec<PathBuf>) -> Result<Self, BadPattern> {
        Ok(Self { query: Query::new(&job.question)?, job, folders, index: OnceLock::new() })
    }

    fn advice(&self, entry: &Entry, worker: &Worker) -> Option<(Stat, Advice)> {
        // A harness filter needs to see inside a file whose place names no harness.
        let placed = entry.source.harness.is_some() || worker.shared.filter.harness.is_empty();
        if self.folders.is_empty() || self.job.naive || !placed {
            return None;
        }
        let index = self.index.get_or_init(|| Index::load(&self.folders, &self.query));
        let stat = index.is_useful().then(|| entry.stat().ok())??;
        Some((stat, index.advise(&entry.source, &stat)?))
    }

    /// Reads the records in order. Returns the number of hits.
    fn read(
        &self,
        source: &Source,
        opened: &Opened,
        until: u64,
        worker: &mut Worker,
    ) -> io::Result<u64> {
        if source.class.is_plain_text() {
            return plain::search(&self.query, &self.job, source, opened, worker);
        }
        let (mut window, context) = (std::mem::take(&mut worker.window), worker.shared.context());
        let filters = self.job.output != Output::Findings;
        let by_outcome = filters && !worker.shared.filter.outcome.is_empty();
        let limit = if by_outcome { self.job.limit() } else { u64::MAX };
        let release = Release { filters, sends: self.job.builds_rows(), limit };
        let mut sink = HitSink {
            query: &self.query,
            job: &self.job,
            prefilters: (!self.job.naive)
                .then(|| self.query.prefilters(source.description().splits_words)),
            queue: Queue::new(worker, source, opened, release),
            prompts: Prompts::default(),
            neighbours: VecDeque::new(),
            until,
            candidate: false,
            in_record: Vec::new(),
            count: 0,
            by_outcome,
        };
        let mut state = read::read(source, opened, &mut window, context, &mut sink)?;
        let count = sink.count;
        let released = sink.queue.finish(&mut state);
        worker.window = window;
        Ok(if by_outcome { released } else { count })
    }
}

impl Task for Search {
    fn file(&self, entry: &mut Entry, worker: &mut Worker) -> io::Result<Status> {
        let advice = self.advice(entry, worker);
        if let Some((stat, Advice::Nothing)) = advice {
            return Ok(Status::Indexed(stat.size));
        }
        let opened = match worker.open(entry)? {
            Ok(opened) => opened,
            Err(status) => return Ok(status),
        };
        let (source, shared) = (&entry.source, worker.shared);
        let parts = match &advice {
            Some((stat, Advice::Only(parts))) if *stat == opened.stat => Some(&parts[..]),
            _ => None,
        };
        let is_answer = self.job.output == Output::Files
            && self.query.is_stateless()
            && !shared.filter.needs_events();
        let needs_parsing = source.class.is_converted() || source.description().cuts_text;
        let verdict = if self.job.naive || needs_parsing {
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
        if count > 0 && !self.job.builds_rows() {
            let (path, json) = (source.path.clone(), to_json(&count));
            worker.outbox.push(Chunk { path, json, ..Chunk::default() });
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
