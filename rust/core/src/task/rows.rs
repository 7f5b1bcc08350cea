//! Sends a file's rows in order, each with the outcome that only a later record gives.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::PathBuf;

use serde::Serialize;

use super::row::Row;
use super::{Task, is_conversation, plain, report_problems, send};
use crate::account::Status;
use crate::disk::{Opened, Window};
use crate::event::{Event, Identity, Origin, Outcome, What};
use crate::json::Value;
use crate::layout::{Class, Source};
use crate::records::Position;
use crate::scan::{Found, Worker};
use crate::transcript::{self, Sink, State};

/// Rows wait in memory for their outcomes up to this weight. Past it, one look ahead through
/// the file settles them all.
const PATIENCE: usize = 8 << 20;
const CHUNK: usize = 256 << 10;

/// The call whose outcome an event is waiting for.
fn awaited<'a>(event: &Event<'a>) -> Option<&'a str> {
    let open = event.what == What::Call || event.outcome == Some(Outcome::Unknown);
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

struct Waiting {
    row: Row,
    number: u64,
    for_outcome: bool,
    /// Neighbouring events still to be added.
    for_events: usize,
}

pub struct Rows<'a, 'w> {
    pub worker: &'a mut Worker<'w>,
    pub source: &'a Source,
    opened: &'a Opened,
    seen: u64,
    waiting: VecDeque<Waiting>,
    ready: Vec<Row>,
    weights: (usize, usize),
    not_ok: Option<HashMap<u64, Outcome>>,
    /// Whether chunks carry the file's identity and parents.
    attributed: bool,
}

impl<'a, 'w> Rows<'a, 'w> {
    pub fn new(
        worker: &'a mut Worker<'w>,
        source: &'a Source,
        opened: &'a Opened,
        attributed: bool,
    ) -> Self {
        let (waiting, ready) = Default::default();
        Self {
            worker,
            source,
            opened,
            seen: 0,
            waiting,
            ready,
            weights: (0, 0),
            not_ok: None,
            attributed,
        }
    }

    /// Must be called for every event of the file, before any row for it is pushed.
    pub fn count(&mut self) {
        self.seen += 1;
    }

    pub fn push(&mut self, row: Row, event: &Event, for_events: usize) {
        self.weights.0 += row.weight();
        self.waiting.push_back(Waiting {
            row,
            number: self.seen,
            for_outcome: awaited(event).is_some(),
            for_events,
        });
    }

    pub fn add_neighbour(&mut self, neighbour: &Row) {
        for waiting in self.waiting.iter_mut().rev().take_while(|waiting| waiting.for_events > 0) {
            waiting.row.after.push(neighbour.clone());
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
            if let Some(clues) = &mut waiting.row.clues {
                clues.result_line = at.line;
            }
        }
    }

    fn look_ahead(&self) -> HashMap<u64, Outcome> {
        let mut sink = LookAhead::default();
        let read = transcript::read(
            self.source,
            self.opened,
            &mut Window::default(),
            self.worker.shared.context(),
            &mut sink,
        );
        sink.not_ok
            .extend(sink.open.into_values().flatten().map(|number| (number, Outcome::Unknown)));
        // Events that the look ahead did not reach are not known to be fine.
        sink.not_ok.insert(
            0,
            if read.is_ok_and(|state| state.problems.iter().all(|p| p.searched)) {
                Outcome::Ok
            } else {
                Outcome::Unknown
            },
        );
        sink.not_ok
    }

    /// Call after each record.
    pub fn advance(&mut self, state: &State) {
        if self.weights.0 > PATIENCE && self.not_ok.is_none() && self.waiting.len() > 1 {
            self.not_ok = Some(self.look_ahead());
        }
        while let Some(first) = self.waiting.front_mut() {
            // Even then a row waits a while, to learn the line of its result.
            if first.for_outcome
                && let Some(not_ok) = self.not_ok.as_ref().filter(|_| self.weights.0 > PATIENCE / 8)
            {
                first.row.outcome = not_ok.get(&first.number).or(not_ok.get(&0)).copied();
                first.for_outcome = false;
            }
            if first.for_outcome || first.for_events > 0 {
                break;
            }
            let weight = first.row.weight();
            self.weights = (self.weights.0.saturating_sub(weight), self.weights.1 + weight);
            self.ready.extend(self.waiting.pop_front().map(|first| first.row));
            if self.weights.1 > CHUNK {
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
        self.weights.1 = 0;
        send_rows(self.worker, self.source, None, self.attributed.then_some(identity), &rows);
    }
}

/// `related` starts with the transcript that the rows belong to, followed by its likely parents.
pub fn send_rows(
    worker: &mut Worker,
    source: &Source,
    owner: Option<PathBuf>,
    identity: Option<&Identity>,
    rows: &[Row],
) {
    #[derive(Serialize)]
    struct Body<'a> {
        identity: Option<Identity>,
        rows: &'a [Row],
    }
    if rows.is_empty() {
        return;
    }
    let mut related = vec![owner.unwrap_or_else(|| source.path.clone())];
    if let Some(identity) = identity.filter(|identity| identity.agent_id.is_some()) {
        related.extend(source.harness().parents(&related[0], identity, worker.shared.context()));
    }
    let identity = identity.map(|identity| Identity {
        title: None,
        first_prompt: None,
        branch: None,
        ..identity.clone()
    });
    send(worker, source, related, Body { identity, rows });
}

/// Every event of each conversation, without the records that only repeat one.
pub struct Events {
    /// Give a record that makes no event an empty context event, so that every line is shown.
    pub bookkeeping: bool,
    pub full_output: bool,
}

struct EventSink<'a, 'w> {
    task: &'a Events,
    rows: Rows<'a, 'w>,
    shown: bool,
}

impl EventSink<'_, '_> {
    fn push(&mut self, event: &Event, field: Option<String>) {
        let (shared, source) = (self.rows.worker.shared, self.rows.source);
        self.shown = true;
        if !shared.filter.admits(event, source.harness()) {
            return;
        }
        let mut row = Row::event(event, &shared.masker);
        row.detail.field = field.or(row.detail.field);
        if self.task.full_output
            && event.what == What::Result
            && let Some(text) = &mut row.text
        {
            *text = plain::spilled(text, source, shared).unwrap_or(std::mem::take(text));
        }
        let record = crate::event::known(&event.stamp.id).map(|id| format!("{id}:{}", event.part));
        row.clues = Some(super::row::Clues {
            origin: event.stamp.origin,
            record,
            prompt: None,
            result_line: None,
        });
        self.rows.push(row, event, 0);
    }
}

impl Sink for EventSink<'_, '_> {
    fn event(&mut self, event: &Event) {
        self.rows.count();
        if !matches!(event.stamp.origin, Origin::Echo | Origin::Inherited) {
            self.push(event, None);
        }
    }

    fn settle(&mut self, call_id: &str, outcome: Outcome, at: Position) {
        self.rows.settle(call_id, outcome, at);
    }

    fn end(&mut self, record: Option<Value>, state: &State) -> bool {
        let inherited = state.stamp.origin == Origin::Inherited;
        if let Some(record) = record.filter(|_| self.task.bookkeeping && !self.shown && !inherited)
        {
            let field = record.any(&["event", "type", "record_type"]).string();
            self.push(&super::search::rest_of(state), field);
        }
        self.shown = false;
        self.rows.advance(state);
        true
    }
}

impl Task for Events {
    fn wants(&self, class: Class) -> bool {
        is_conversation(class)
    }

    fn file(&self, found: &mut Found, worker: &mut Worker) -> io::Result<Status> {
        let opened = match worker.open(found)? {
            Ok(opened) => opened,
            Err(status) => return Ok(status),
        };
        let (mut window, context) = (std::mem::take(&mut worker.window), worker.shared.context());
        let mut sink = EventSink {
            task: self,
            rows: Rows::new(worker, &found.source, &opened, true),
            shown: false,
        };
        let mut state = transcript::read(&found.source, &opened, &mut window, context, &mut sink)?;
        sink.rows.finish(&mut state);
        worker.window = window;
        Ok(Status::Read(opened.stat.size))
    }
}
