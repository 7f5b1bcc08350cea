//! `grep`, `who`, `blame` and the second pass of `secrets`.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::outline::Outliner;
use super::queue::{Queue, Release};
use super::screen::Screen;
use super::scripts::{self, Claims};
use super::{plain, row, to_json};
use crate::harness::{Class, Source};
use crate::io::disk::{self, Opened, Stat};
use crate::io::json::Value;
use crate::io::records::Position;
use crate::model::time::Micros;
use crate::model::{Body, Event, EventType, Identity, Stamp};
use crate::read::{self, Cause, DAMAGED, Prompts, Settlement, Sink, State};
use crate::scan::{Chunk, Entry, Status, Task, Worker};
use crate::search::index::{Advice, Index};
use crate::search::query::{BadPattern, Blame, Detail, Near, Prefilter, Query, Scripts};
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
    loose_index: OnceLock<Index>,
    claims: Claims,
}

/// How much of a file is read, and what for.
#[derive(Clone, Copy)]
enum Pass<'a> {
    /// No record from this offset on holds a hit.
    Until(u64),
    /// Only for what these scripts changed. The file has this number among its session's.
    Scripts(&'a Scripts, usize),
}

/// What reading a file came to.
#[derive(Default)]
struct Reading {
    hits: u64,
    /// Set if a script that its session wrote may have changed a file that `blame` asks about.
    with_scripts: Option<Identity>,
}

struct HitSink<'a, 'w> {
    query: &'a Query,
    job: &'a SearchJob,
    /// None lets every record through.
    prefilters: Option<&'a [Prefilter]>,
    queue: Queue<'a, 'w>,
    prompts: Prompts,
    neighbours: VecDeque<Row>,
    screen: Screen<'a>,
    pass: Pass<'a>,
    events: u64,
    has_scripts: bool,
    candidate: bool,
    /// What the current record's events held.
    in_record: Vec<Option<usize>>,
    /// The events with a hit, whatever their outcomes.
    count: u64,
    /// Hits count only once their outcomes are known.
    by_outcome: bool,
    /// With this, the reading goes on to the end of the file.
    outliner: Option<Outliner<'a>>,
    /// Once the search needs no more records: how many problems it had met.
    problems: Option<usize>,
}

impl HitSink<'_, '_> {
    fn take(&mut self, event: &Event, found: Vec<Detail>) {
        let shared = self.queue.worker.shared;
        self.in_record.extend(found.iter().map(|detail| detail.value));
        self.queue.worker.account.matched += u64::from(!found.is_empty());
        if found.is_empty() || !self.screen.admits(event) {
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
        let passes = |filters: &[Prefilter]| filters.iter().any(|filter| filter.passes(raw));
        self.candidate = self.problems.is_none() && self.prefilters.is_none_or(passes);
        self.in_record.clear();
    }

    fn event(&mut self, event: &Event) {
        if let Some(outliner) = &mut self.outliner {
            outliner.event(event, &self.prompts);
        }
        let masker = &self.queue.worker.shared.masker;
        self.queue.count(event);
        if !self.candidate && self.job.context == 0 && self.query.blame().is_none() {
            return;
        }
        let shown = self.job.context > 0 && !event.stamp.origin.is_repeat();
        let neighbour = shown
            .then(|| row::of_event(event, self.queue.source, row::content(event, masker, false)));
        neighbour.iter().for_each(|neighbour| self.queue.add_neighbour(neighbour));
        let (mut found, detailed) = (Vec::new(), self.job.builds_rows().then_some(masker));
        self.events += 1;
        match (self.query.blame(), self.pass) {
            (Some(blame), Pass::Scripts(scripts, file)) => {
                found = scripts.examine(blame, event, (file, self.events), masker);
            }
            (Some(blame), _) if self.candidate || blame.is_inside(&event.stamp.cwd) => {
                self.has_scripts |= blame.examine(event, Some(masker), &mut found);
            }
            (None, _) if self.is_searching() => self.query.in_event(event, detailed, &mut found),
            _ => {}
        }
        self.take(event, found);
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
        self.outliner.iter_mut().for_each(|outliner| outliner.settle(said));
    }

    fn turn(&mut self, id: &str, record: &Event) {
        self.outliner.iter_mut().for_each(|outliner| outliner.turn(id, record, &self.prompts));
    }

    fn link(&mut self, call_id: &str, name: &str, rule: &'static str) {
        self.outliner.iter_mut().for_each(|outliner| outliner.link(call_id, name, rule));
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
        self.screen.advance();
        let is_past = matches!(self.pass, Pass::Until(until) if state.at.offset >= until);
        let goes_on = self.wants_more() && !is_past || self.queue.is_waiting();
        self.problems = self.problems.or((!goes_on).then_some(state.problems.len()));
        goes_on || self.outliner.is_some()
    }
}

/// Stops at the first event that matches and passes the filters.
struct AnyHit<'a> {
    query: &'a Query,
    screen: Screen<'a>,
    is_found: bool,
}

impl Sink for AnyHit<'_> {
    fn event(&mut self, event: &Event) {
        let mut found = Vec::new();
        self.query.in_event(event, None, &mut found);
        self.is_found |= !found.is_empty() && self.screen.admits(event);
    }

    fn end(&mut self, record: Option<Value>, state: &State) -> bool {
        let mut found = Vec::new();
        record.inspect(|&record| self.query.in_rest(record, &state.covered, None, &mut found));
        self.is_found |= !found.is_empty() && self.screen.admits(&state.rest_of_record());
        self.screen.advance();
        !self.is_found
    }
}

impl Search {
    pub fn new(job: SearchJob, folders: Vec<PathBuf>) -> Result<Self, BadPattern> {
        let (query, (index, loose_index, claims)) =
            (Query::new(&job.question)?, Default::default());
        Ok(Self { query, job, folders, index, loose_index, claims })
    }

    fn advice(
        &self,
        (index, query): (&OnceLock<Index>, &Query),
        entry: &Entry,
        worker: &Worker,
    ) -> Option<(Stat, Advice)> {
        // A harness filter needs to see inside a file whose place names no harness.
        let placed = entry.source.harness.is_some() || worker.shared.filter.harness.is_empty();
        if self.folders.is_empty() || self.job.naive || !placed {
            return None;
        }
        let index = index.get_or_init(|| Index::load(&self.folders, query));
        let stat = index.is_useful().then(|| entry.stat().ok())??;
        Some((stat, index.advise(&entry.source, &stat)?))
    }

    /// Reads the records in order.
    fn read(
        &self,
        source: &Source,
        opened: &Opened,
        pass: Pass,
        worker: &mut Worker,
    ) -> io::Result<Reading> {
        if source.class.is_plain_text() {
            let hits = plain::search(&self.query, &self.job, source, opened, worker)?;
            return Ok(Reading { hits, with_scripts: None });
        }
        let (mut window, context) = (std::mem::take(&mut worker.window), worker.shared.context());
        let (shared, filters) = (worker.shared, self.job.output != Output::Findings);
        // Reading on to the end costs at most as much again, and may spare the joins all of it.
        let kept = shared.outlines.as_deref().filter(|kept| {
            matches!(pass, Pass::Until(until) if until > opened.stat.size / 2)
                && !filters
                && kept.has_room()
                && source.harness().has_subagents(&source.path)
        });
        let by_outcome = filters && !worker.shared.filter.outcome.is_empty();
        let limit = if by_outcome { self.job.limit() } else { u64::MAX };
        let release = Release { filters, sends: self.job.builds_rows(), limit };
        let mut sink = HitSink {
            query: &self.query,
            job: &self.job,
            prefilters: (!self.job.naive && !self.query.reads_all_records())
                .then(|| self.query.prefilters(source.description().splits_words)),
            screen: Screen::new(worker.shared, source, opened),
            queue: Queue::new(worker, source, opened, release),
            prompts: Prompts::default(),
            neighbours: VecDeque::new(),
            pass,
            events: 0,
            has_scripts: false,
            candidate: false,
            in_record: Vec::new(),
            count: 0,
            by_outcome,
            outliner: kept.map(|_| Outliner::new(source.harness(), &shared.masker)),
            problems: None,
        };
        let mut state = read::read(source, opened, &mut window, context, &mut sink)?;
        if let Some((kept, outliner)) = kept.zip(sink.outliner) {
            kept.put(opened.stat, outliner.finish(source, opened.stat, &state, context));
            // What is reported must not depend on whether an outline was gathered.
            state.problems.truncate(sink.problems.unwrap_or(usize::MAX));
        }
        if let Pass::Scripts(..) = pass {
            // The file's own turn in the scan reports them.
            state.problems.clear();
        }
        let (count, has_scripts) = (sink.count, sink.has_scripts);
        let released = sink.queue.finish(&mut state);
        worker.window = window;
        let hits = if by_outcome { released } else { count };
        Ok(Reading { hits, with_scripts: has_scripts.then_some(state.identity) })
    }

    /// Returns the number of calls in this file's session that ran a script which changed a target.
    fn follow_scripts(&self, source: &Source, identity: &Identity, worker: &mut Worker) -> u64 {
        let (shared, Some(blame)) = (worker.shared, self.query.blame()) else { return 0 };
        let (files, scripts) = scripts::of_session(blame, source, identity, &self.claims, shared);
        let wanted = files.iter().enumerate().filter(|(_, file)| shared.covers(&file.path));
        let read = |(number, file): (usize, &Source)| {
            let opened = disk::open(&file.path).ok()?;
            Some(self.read(file, &opened, Pass::Scripts(&scripts, number), worker).ok()?.hits)
        };
        wanted.filter(|_| !scripts.is_empty()).filter_map(read).sum()
    }

    fn sieve(
        &self,
        sieve: Sieve,
        opened: &Opened,
        parts: Option<&[Range<u64>]>,
        worker: &mut Worker,
    ) -> io::Result<Verdict> {
        let source = sieve.source;
        if self.job.naive || source.class.is_converted() || source.description().cuts_text {
            return Ok(Verdict::Unsure);
        }
        sieve.file(opened, parts, &mut worker.window, worker.shared.threads)
    }

    /// A miss here is a miss of the exact pattern too.
    fn sieve_loosely(
        &self,
        near: &Near,
        source: &Source,
        opened: &Opened,
        worker: &mut Worker,
    ) -> io::Result<Verdict> {
        let exact = self.query.prefilters(source.description().splits_words);
        let may_hold = &|line: &[u8]| near.may_be_in(line) || exact.iter().any(|f| f.passes(line));
        let context = worker.shared.context();
        let sieve = Sieve { query: &near.loose, may_hold, source, context, to_the_end: false };
        self.sieve(sieve, opened, None, worker)
    }

    fn holds_loosely(near: &Near, source: &Source, opened: &Opened, worker: &mut Worker) -> bool {
        let (query, shared) = (&near.loose, worker.shared);
        let mut sink =
            AnyHit { query, screen: Screen::new(shared, source, opened), is_found: false };
        // The search for the exact pattern has reported any fault.
        if !source.class.is_plain_text() {
            _ = read::read(source, opened, &mut worker.window, shared.context(), &mut sink);
        } else if !shared.filter.needs_events() {
            let stamp = Stamp::default();
            _ = plain::spans(source, opened, worker, &mut |text, _| {
                let bare = Event::bare(EventType::Result, &stamp, Position::default());
                sink.event(&Event { bodies: &[Body::Raw(text)], ..bare });
                !sink.is_found
            });
        }
        sink.is_found
    }
}

impl Task for Search {
    fn wants(&self, class: Class) -> bool {
        if self.query.is_for_credentials() { class.may_expose() } else { class.is_searched() }
    }

    fn look_back(&self) -> Option<Micros> {
        // A script that was written long ago can be run today, and `trace` weighs every edit.
        (self.query.blame().is_none() && !self.query.reads_all_records()).then_some(0)
    }

    fn file(&self, entry: &mut Entry, worker: &mut Worker) -> io::Result<Status> {
        let mut near = self.query.near.as_deref().filter(|near| near.is_open());
        let advice = self.advice((&self.index, &self.query), entry, worker);
        if advice.is_some() {
            // A hint is not worth a scan of all that the index has ruled out.
            let loose =
                near.and_then(|own| self.advice((&self.loose_index, &own.loose), entry, worker));
            let is_guided = self.loose_index.get().is_some_and(Index::is_useful);
            near = near.filter(|_| is_guided && !matches!(loose, Some((_, Advice::Nothing))));
        }
        if let (Some((stat, Advice::Nothing)), None) = (&advice, near) {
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
        let loosely =
            near.map(|own| self.sieve_loosely(own, source, &opened, worker)).transpose()?;
        let verdict = match loosely {
            Some(miss @ (Verdict::Miss | Verdict::Torn(_))) => {
                near = None;
                miss
            }
            _ => {
                let (query, context) = (&self.query, shared.context());
                let may_hold = &|line: &[u8]| query.may_be_in(line);
                let sieve = Sieve { query, may_hold, source, context, to_the_end: !is_answer };
                self.sieve(sieve, &opened, parts, worker)?
            }
        };
        let Reading { hits, with_scripts } = match verdict {
            Verdict::Miss => Reading::default(),
            Verdict::Torn(offset) => {
                worker.account.report(&source.path, Some(offset), DAMAGED, true);
                Reading::default()
            }
            Verdict::Hit(_) if is_answer => Reading { hits: 1, with_scripts: None },
            Verdict::Hit(_) if self.query.reads_all_records() => {
                self.read(source, &opened, Pass::Until(u64::MAX), worker)?
            }
            Verdict::Hit(until) => self.read(source, &opened, Pass::Until(until), worker)?,
            Verdict::Unsure => self.read(source, &opened, Pass::Until(u64::MAX), worker)?,
        };
        let scripted = with_scripts.map_or(0, |own| self.follow_scripts(source, &own, worker));
        worker.account.admitted += hits + scripted;
        if let Some(near) = near
            && (hits > 0 || Self::holds_loosely(near, source, &opened, worker))
        {
            near.settle(hits == 0);
        }
        if hits > 0 && !self.job.builds_rows() {
            let (path, json) = (source.path.clone(), to_json(&hits));
            worker.outbox.push(Chunk { path, json, ..Chunk::default() });
        }
        Ok(Status::Read(opened.stat.size))
    }

    fn finish(&self, worker: &mut Worker) {
        let (account, masker) = (&mut worker.account, &worker.shared.masker);
        account.notes.extend(self.index.get().into_iter().flat_map(|index| index.notes.clone()));
        if self.query.near.as_ref().is_some_and(|near| near.is_found()) {
            let hint =
                "the text occurs with other spacing or without its diff marks; --loose finds it";
            account.hints.push(hint.into());
        }
        if let Some((path, end)) = self.query.blame().and_then(Blame::namesake) {
            let hint = format!("a call changed {path}; if that is a clone of it, blame {end}");
            account.hints.push(masker.mask(&hint).into_owned());
        }
    }
}
