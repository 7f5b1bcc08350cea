//! Sends a file's rows in order, each with the outcome that only a later record gives.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;

use super::row::weight;
use super::{chunk, report_problems};
use crate::harness::Source;
use crate::io::disk::{Opened, Window};
use crate::io::records::Position;
use crate::model::{Event, EventType, Identity, Outcome};
use crate::read::{self, Sink, State};
use crate::scan::{Chunk, Worker};
use crate::wire::{self, Content, Row};

/// Rows wait in memory for their outcomes up to this weight. Past it, one look ahead through
/// the file settles them all.
const PATIENCE: usize = 8 << 20;
const CHUNK: usize = 256 << 10;

/// The call whose outcome an event is waiting for.
fn awaited<'a>(event: &Event<'a>) -> Option<&'a str> {
    let open = event.r#type == EventType::Call || event.outcome == Some(Outcome::Unknown);
    event.call.map(|call| call.id).filter(|_| open)
}

/// Finds the events that do not end well, by their number in the file.
#[derive(Default)]
struct LookAhead {
    seen: u64,
    open: HashMap<String, Vec<u64>>,
    not_ok: HashMap<u64, Outcome>,
}

impl Sink for LookAhead {
    fn event(&mut self, event: &Event) {
        self.seen += 1;
        if let Some(id) = awaited(event) {
            self.open.entry(id.to_owned()).or_default().push(self.seen);
        }
    }

    fn settle(&mut self, call_id: &str, outcome: Outcome, _: Position) {
        let waiting = self.open.remove(call_id).filter(|_| outcome != Outcome::Ok);
        self.not_ok.extend(waiting.into_iter().flatten().map(|number| (number, outcome)));
    }
}

/// What a look ahead found.
struct Outcomes {
    not_ok: HashMap<u64, Outcome>,
    rest: Outcome,
}

struct Waiting {
    row: Row,
    number: u64,
    for_outcome: bool,
    /// Neighbouring events still to be added.
    for_events: usize,
}

pub struct Queue<'a, 'w> {
    pub worker: &'a mut Worker<'w>,
    pub source: &'a Source,
    opened: &'a Opened,
    seen: u64,
    waiting: VecDeque<Waiting>,
    ready: Vec<Row>,
    waiting_weight: usize,
    ready_weight: usize,
    ahead: Option<Outcomes>,
}

impl<'a, 'w> Queue<'a, 'w> {
    pub fn new(worker: &'a mut Worker<'w>, source: &'a Source, opened: &'a Opened) -> Self {
        Self {
            worker,
            source,
            opened,
            seen: 0,
            waiting: VecDeque::new(),
            ready: Vec::new(),
            waiting_weight: 0,
            ready_weight: 0,
            ahead: None,
        }
    }

    /// Must be called for every event of the file, before any row for it is pushed.
    pub fn count(&mut self) {
        self.seen += 1;
    }

    pub fn push(&mut self, row: Row, event: &Event, for_events: usize) {
        self.waiting_weight += weight(&row);
        self.waiting.push_back(Waiting {
            row,
            number: self.seen,
            for_outcome: awaited(event).is_some(),
            for_events,
        });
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

    pub fn settle(&mut self, call_id: &str, outcome: Outcome, at: Position) {
        let its = |waiting: &&mut Waiting| {
            waiting.for_outcome && waiting.row.call_id.as_deref().unwrap_or("") == call_id
        };
        for waiting in self.waiting.iter_mut().filter(its) {
            (waiting.row.outcome, waiting.for_outcome) = (Some(outcome), false);
            waiting.row.result_line = at.line;
        }
    }

    fn look_ahead(&self) -> Outcomes {
        let mut sink = LookAhead::default();
        let read = read::read(
            self.source,
            self.opened,
            &mut Window::default(),
            self.worker.shared.context(),
            &mut sink,
        );
        sink.not_ok
            .extend(sink.open.into_values().flatten().map(|number| (number, Outcome::Unknown)));
        // Events that the look ahead did not reach are not known to be fine.
        let is_whole = read.is_ok_and(|state| state.problems.iter().all(|p| p.searched));
        Outcomes {
            not_ok: sink.not_ok,
            rest: if is_whole { Outcome::Ok } else { Outcome::Unknown },
        }
    }

    /// Call after each record.
    pub fn advance(&mut self, state: &State) {
        if self.waiting_weight > PATIENCE && self.ahead.is_none() && self.waiting.len() > 1 {
            self.ahead = Some(self.look_ahead());
        }
        while let Some(first) = self.waiting.front_mut() {
            // Even then a row waits a while, to learn the line of its result.
            if first.for_outcome
                && let Some(ahead) =
                    self.ahead.as_ref().filter(|_| self.waiting_weight > PATIENCE / 8)
            {
                first.row.outcome = Some(*ahead.not_ok.get(&first.number).unwrap_or(&ahead.rest));
                first.for_outcome = false;
            }
            if first.for_outcome || first.for_events > 0 {
                break;
            }
            let weight = weight(&first.row);
            self.waiting_weight = self.waiting_weight.saturating_sub(weight);
            self.ready_weight += weight;
            self.ready.extend(self.waiting.pop_front().map(|first| first.row));
            if self.ready_weight > CHUNK {
                self.send(&state.identity);
            }
        }
    }

    pub fn finish(mut self, state: &mut State) {
        self.ready.extend(self.waiting.drain(..).map(|waiting| waiting.row));
        self.send(&state.identity);
        report_problems(state, self.worker);
    }

    fn send(&mut self, identity: &Identity) {
        let rows = std::mem::take(&mut self.ready);
        self.ready_weight = 0;
        send_rows(self.worker, self.source, None, identity, &rows);
    }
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
    // The joins need none of its texts, which would have to be masked.
    let identity = Identity { title: None, first_prompt: None, branch: None, ..identity.clone() };
    let body = wire::Rows { identity, rows };
    worker.outbox.push(Chunk { transcript, parents, ..chunk(source, body) });
}
