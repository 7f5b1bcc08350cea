//! The filters, as they apply to the events of one file.
//!
//! A record with no time of its own lies between the dated records around it.

use std::cell::OnceCell;

use crate::harness::Source;
use crate::io::disk::{Opened, Window};
use crate::io::json::Value;
use crate::model::time::Micros;
use crate::model::{Event, Stamp};
use crate::read::{self, Sink, State};
use crate::scan::{Period, Shared};

/// How long after its prompt an event with an estimated time may be, if no later date says.
const LONGEST_TURN: Micros = 24 * 3600 * 1_000_000;

/// Records in a row that have no exact time, from the one with this number.
struct Undated {
    first: u64,
    period: Period,
}

#[derive(Default)]
struct Dating {
    records: u64,
    runs: Vec<Undated>,
    /// The latest run has not yet met a later date.
    is_open: bool,
    latest: Option<Micros>,
    sessions: usize,
}

fn exact(stamp: &Stamp) -> Option<Micros> {
    stamp.time.filter(|_| !stamp.time_estimated)
}

impl Sink for Dating {
    fn event(&mut self, _: &Event) {}

    fn end(&mut self, _: Option<Value>, state: &State) -> bool {
        let (stamp, identity) = (&state.stamp, &state.identity);
        let mut ended = None;
        if std::mem::replace(&mut self.sessions, state.earlier.len()) != state.earlier.len() {
            (self.is_open, self.latest) = (false, None);
        }
        if state.at.line.is_none() {
            (self.latest, ended) = (self.latest.or(identity.started), identity.updated);
        }
        let is_new = stamp.time.is_some() && (stamp.time != self.latest || !stamp.time_estimated);
        if let Some(run) = self.runs.last_mut().filter(|_| self.is_open && is_new) {
            run.period =
                (run.period.0.or(stamp.time).min(stamp.time), stamp.time.max(run.period.0));
            self.is_open = false;
        }
        self.latest = stamp.time.or(self.latest);
        if exact(stamp).is_none() && !std::mem::replace(&mut self.is_open, true) {
            let turn = if stamp.time_estimated { LONGEST_TURN } else { 0 };
            let end = self.latest.map(|time| time.saturating_add(turn)).max(ended);
            self.runs.push(Undated { first: self.records, period: (self.latest, end) });
        }
        self.records += 1;
        true
    }
}

pub struct Screen<'a> {
    shared: &'a Shared,
    source: &'a Source,
    opened: &'a Opened,
    records: u64,
    /// Read only once an undated event has to be judged.
    undated: OnceCell<Vec<Undated>>,
}

impl<'a> Screen<'a> {
    pub fn new(shared: &'a Shared, source: &'a Source, opened: &'a Opened) -> Self {
        Self { shared, source, opened, records: 0, undated: OnceCell::new() }
    }

    /// Call at the end of each record.
    pub fn advance(&mut self) {
        self.records += 1;
    }

    fn period_around(&self) -> Period {
        let runs = self.undated.get_or_init(|| {
            let (mut dating, context) = (Dating::default(), self.shared.context().shallow());
            // What stops this reading also stops the main one, which reports it.
            _ = read::read(self.source, self.opened, &mut Window::default(), context, &mut dating);
            dating.runs
        });
        let before = runs.partition_point(|run| run.first <= self.records);
        before.checked_sub(1).map_or((None, None), |own| runs[own].period)
    }

    pub fn admits(&self, event: &Event) -> bool {
        let (filter, time) = (&self.shared.filter, exact(event.stamp));
        filter.admits_within(event, (time, time), self.source.harness())
            && (time.is_some()
                || !filter.has_period()
                || filter.admits_period(self.period_around()))
    }
}
