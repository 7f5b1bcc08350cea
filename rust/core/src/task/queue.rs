//! Sends a file's rows in order, each with the verdict that only a later record gives.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

use super::fate::{Fate, LookAhead, NEAR, awaited};
use super::{chunk, report_problems, row};
use crate::harness::Source;
use crate::io::disk::{Opened, Window};
use crate::model::{Event, Identity, Origin, Prompt};
use crate::read::{self, Settlement, State};
use crate::scan::{Chunk, Worker};
use crate::wire::{self, Content, Row};

/// Rows wait in memory for their verdicts up to this weight. Past it, one look ahead through
/// the file settles all that would have to wait long.
const PATIENCE: usize = 8 << 20;
const CHUNK: usize = 256 << 10;

fn prompt_of(row: &Row) -> Option<&Arc<Prompt>> {
    match &row.content {
        Content::Hit(hit) => hit.prompt.as_ref(),
        Content::Event(_) | Content::Deed(_) => None,
    }
}

/// The weight of a row without its prompt, and that of the prompt unless `before` shares it.
fn weights(row: &Row, before: Option<&Row>) -> (usize, usize) {
    let Some(prompt) = prompt_of(row) else { return (row::weight(row), 0) };
    let is_shared = before.and_then(prompt_of).is_some_and(|other| Arc::ptr_eq(prompt, other));
    let length = prompt.text.len();
    (row::weight(row).saturating_sub(length), if is_shared { 0 } else { length })
}

struct Waiting {
    row: Row,
    weight: usize,
    /// Of its event in the file.
    number: u64,
    /// Set if it is a call's row, or a result's that may change.
    fate: Option<Fate>,
    for_verdict: bool,
    /// Neighbouring events still to be added.
    for_events: usize,
}

/// What becomes of the rows once their outcomes are known.
#[derive(Clone, Copy)]
pub struct Release {
    /// False leaves the outcome filter to the joins, which can still learn an outcome from a copy.
    pub filters: bool,
    /// False if only the number of events is wanted.
    pub sends: bool,
    /// In events.
    pub limit: u64,
}

impl Release {
    pub const ALL: Self = Self { filters: true, sends: true, limit: u64::MAX };
}

/// Takes a file's rows, a few at a time.
pub trait Courier {
    fn send(&mut self, worker: &mut Worker, source: &Source, identity: &Identity, rows: Vec<Row>);
}

pub struct Queue<'a, 'w> {
    /// Without one, the rows go to Python as they are.
    pub courier: Option<&'a mut dyn Courier>,
    pub worker: &'a mut Worker<'w>,
    pub source: &'a Source,
    opened: &'a Opened,
    release: Release,
    seen: u64,
    waiting: VecDeque<Waiting>,
    /// How many rows have left `waiting`.
    left: usize,
    /// By call id, the rows that wait for its verdict, counted from the file's first.
    open: HashMap<String, Vec<usize>>,
    ready: Vec<Row>,
    waiting_weight: usize,
    ready_weight: usize,
    /// The length of the longest prompt in `ready`.
    longest: usize,
    ahead: Option<HashMap<u64, Box<Fate>>>,
    /// How many events have been released, and the number of the last.
    released: (u64, u64),
}

impl<'a, 'w> Queue<'a, 'w> {
    pub fn new(
        worker: &'a mut Worker<'w>,
        source: &'a Source,
        opened: &'a Opened,
        release: Release,
    ) -> Self {
        Self {
            courier: None,
            worker,
            source,
            opened,
            release,
            seen: 0,
            waiting: VecDeque::new(),
            left: 0,
            open: HashMap::new(),
            ready: Vec::new(),
            waiting_weight: 0,
            ready_weight: 0,
            longest: 0,
            ahead: None,
            released: (0, 0),
        }
    }

    /// Must be called for every event of the file, before any row for it is pushed.
    pub fn count(&mut self, event: &Event) {
        self.seen += 1;
        if let Some(call) = event.call.filter(|_| event.stamp.origin == Origin::Rewritten) {
            let masker = &self.worker.shared.masker;
            self.each_waiting(call.id, false, |fate| fate.rewrite(event, masker));
        }
    }

    pub fn push(&mut self, row: Row, event: &Event, for_events: usize) {
        let call = awaited(event);
        let known = call.and(self.ahead.as_ref()).and_then(|ahead| ahead.get(&self.seen));
        let mut fate = call.map(|_| known.map(|fate| (**fate).clone()).unwrap_or_default());
        if let Some(fate) = fate.as_mut().filter(|_| event.stamp.origin == Origin::Rewritten) {
            fate.rewrite(event, &self.worker.shared.masker);
        }
        let call = call.filter(|_| known.is_none());
        if let Some(id) = call {
            self.open.entry(id.to_owned()).or_default().push(self.left + self.waiting.len());
        }
        let (own, prompt) = weights(&row, self.waiting.back().map(|waiting| &waiting.row));
        let weight = own + prompt;
        self.waiting_weight += weight;
        let (number, for_verdict) = (self.seen, call.is_some());
        self.waiting.push_back(Waiting { row, weight, number, fate, for_verdict, for_events });
    }

    pub fn add_neighbour(&mut self, neighbour: &Row) {
        for waiting in self.waiting.iter_mut().rev().take_while(|waiting| waiting.for_events > 0) {
            if let Content::Hit(hit) = &mut waiting.row.content {
                hit.after.push(neighbour.clone());
            }
            waiting.for_events -= 1;
        }
    }

    pub fn is_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn awaits(&self, call_id: &str) -> bool {
        self.open.contains_key(call_id)
    }

    /// How many events have passed the outcome filter so far.
    pub fn released(&self) -> u64 {
        self.released.0
    }

    fn each_waiting(&mut self, call_id: &str, is_last: bool, mut change: impl FnMut(&mut Fate)) {
        if self.open.is_empty() {
            return;
        }
        for &index in self.open.get(call_id).into_iter().flatten() {
            let waiting = &mut self.waiting[index - self.left];
            waiting.fate.iter_mut().for_each(&mut change);
            waiting.for_verdict = !is_last;
        }
        if is_last {
            self.open.remove(call_id);
        }
    }

    pub fn settle(&mut self, said: &Settlement) {
        let (harness, masker) = (self.source.harness(), &self.worker.shared.masker);
        let is_last = said.verdict.is_final;
        self.each_waiting(said.call_id, is_last, |fate| fate.settle(said, harness, masker));
    }

    fn look_ahead(&mut self) {
        let shared = self.worker.shared;
        let mut sink = LookAhead::new(self.source.harness(), &shared.masker, NEAR);
        // What stops this reading also stops the main one, which reports it.
        _ = read::read(
            self.source,
            self.opened,
            &mut Window::default(),
            shared.context(),
            &mut sink,
        );
        let ahead = sink.into_fates();
        self.open.retain(|_, rows| {
            rows.retain(|index| {
                let waiting = &mut self.waiting[index - self.left];
                if let Some(fate) = ahead.get(&waiting.number) {
                    (waiting.fate, waiting.for_verdict) = (Some((**fate).clone()), false);
                }
                waiting.for_verdict
            });
            !rows.is_empty()
        });
        self.ahead = Some(ahead);
    }

    fn release_first(&mut self, identity: &Identity) {
        let Some(Waiting { mut row, weight, number, fate, .. }) = self.waiting.pop_front() else {
            return;
        };
        self.left += 1;
        self.waiting_weight -= weight;
        if let Some(fate) = fate {
            fate.apply(&mut row);
        }
        let (count, last) = self.released;
        let count = count + u64::from(count == 0 || number != last);
        if count > self.release.limit
            || self.release.filters && !self.worker.shared.filter.admits_outcome(row.outcome)
        {
            return;
        }
        self.released = (count, number);
        if self.release.sends {
            let (own, prompt) = weights(&row, self.ready.last());
            self.ready_weight += own + prompt;
            self.longest = self.longest.max(prompt);
            self.ready.push(row);
        }
        // Each chunk repeats the prompt, which must not come to outweigh the rows.
        if self.ready_weight > CHUNK + 2 * self.longest {
            self.send(identity);
        }
    }

    /// Call after each record.
    pub fn advance(&mut self, state: &State) {
        if self.waiting_weight > PATIENCE && self.ahead.is_none() && self.waiting.len() > 1 {
            self.look_ahead();
        }
        while self.waiting.front().is_some_and(|first| !first.for_verdict && first.for_events == 0)
        {
            self.release_first(&state.identity);
        }
    }

    /// Returns how many events were released.
    pub fn finish(mut self, state: &mut State) -> u64 {
        while !self.waiting.is_empty() {
            self.release_first(&state.identity);
        }
        self.send(&state.identity);
        report_problems(state, self.worker);
        self.released()
    }

    fn send(&mut self, identity: &Identity) {
        let rows = std::mem::take(&mut self.ready);
        (self.ready_weight, self.longest) = (0, 0);
        match &mut self.courier {
            Some(courier) => courier.send(self.worker, self.source, identity, rows),
            None => send_rows(self.worker, self.source, None, identity, &rows),
        }
    }
}

/// The joins need none of an identity's texts, which would have to be masked.
pub fn without_texts(identity: &Identity) -> Identity {
    Identity { title: None, first_prompt: None, branch: None, ..identity.clone() }
}

/// Sends rows of `source`, which belong to `transcript` if that is another file.
pub fn send_rows(
    worker: &mut Worker,
    source: &Source,
    transcript: Option<PathBuf>,
    identity: &Identity,
    rows: &[Row],
) {
    if rows.is_empty() {
        return;
    }
    let own = transcript.as_ref().unwrap_or(&source.path);
    let parents = match identity.agent_id {
        Some(_) => source.harness().parents(own, identity, worker.shared.context()),
        None => Vec::new(),
    };
    let identity = without_texts(identity);
    let prompts = rows.iter().map(|row| match &row.content {
        Content::Hit(hit) => Some(&hit.prompt),
        Content::Event(_) | Content::Deed(_) => None,
    });
    let body = wire::Rows { identity, rows, prompts: prompts.collect() };
    worker.outbox.push(Chunk { transcript, parents, ..chunk(source, body) });
}
