//! The two readings of a transcript: one to see if anything matches, and one to report it.

use xxhash_rust::xxh3::Xxh3;

use super::hearing::Found;
use super::trial::Trial;
use crate::io::json::Value;
use crate::model::{Event, EventType};
use crate::read::{Cause, LineFilter, Prompts, Settlement, Sink, State};
use crate::scan::Worker;
use crate::search::query::Detail;
use crate::task::queue::{Queue, Release};
use crate::task::row;
use crate::task::screen::Screen;
use crate::wire::Raised;

const DAMAGED: &str = "damaged bytes, which no rule can be tried on";

/// The records of a file that the report has to try the rules on.
pub enum Wanted {
    All,
    /// By their offsets, in order.
    Only(Vec<u64>),
}

impl Wanted {
    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Only(offsets) if offsets.is_empty())
    }

    fn has(&self, offset: u64) -> bool {
        !matches!(self, Self::Only(offsets) if offsets.binary_search(&offset).is_err())
    }

    /// Several records can share an offset, as the members of an array do.
    fn goes_on_at(&self, offset: u64) -> bool {
        !matches!(self, Self::Only(offsets) if offsets.last().is_none_or(|last| *last < offset))
    }
}

pub struct Skim<'a> {
    pub trial: Trial<'a>,
    filter: LineFilter,
    offsets: Vec<u64>,
    /// What a script does depends on which earlier calls took effect, which a skim does not see.
    needs_all: bool,
}

impl<'a> Skim<'a> {
    pub fn new(trial: Trial<'a>, filter: LineFilter) -> Self {
        Self { trial, filter, offsets: Vec::new(), needs_all: false }
    }

    pub fn wanted(self) -> Wanted {
        if self.needs_all { Wanted::All } else { Wanted::Only(self.offsets) }
    }
}

impl Sink for Skim<'_> {
    fn event(&mut self, event: &Event) {
        if event.r#type != EventType::Call {
            return;
        }
        let (found, around) = (self.trial.of(event), self.trial.around);
        let time = event.stamp.time.filter(|_| !event.stamp.time_estimated);
        // The other filters may need records that were passed over.
        let is_in_period = around.shared.filter.admits_period((time, time));
        let is_found = found.iter().any(|own| is_in_period || !own.ties.is_empty());
        self.offsets.extend(is_found.then_some(event.at.offset));
        self.needs_all |= self.trial.take_versions_used() > usize::from(!is_found);
    }

    fn wants_only_calls(&self) -> bool {
        true
    }

    fn line_filter(&self) -> Option<LineFilter> {
        Some(self.filter.clone())
    }

    fn end(&mut self, _: Option<Value>, state: &State) -> bool {
        !self.needs_all && state.problems.is_empty()
    }
}

pub struct Report<'a, 'w> {
    pub trial: Trial<'a>,
    queue: Queue<'a, 'w>,
    screen: Screen<'a>,
    prompts: Prompts,
    wanted: Wanted,
}

fn digest(event: &Event) -> u64 {
    let mut digest = Xxh3::new();
    for body in event.bodies {
        // Decoded, so that a file which another program has saved gives the same.
        digest.update(body.to_json().to_string().as_bytes());
    }
    digest.digest()
}

impl<'a, 'w> Report<'a, 'w> {
    pub fn new(trial: Trial<'a>, worker: &'a mut Worker<'w>, wanted: Wanted) -> Self {
        let (around, release) = (trial.around, Release { filters: false, ..Release::ALL });
        Self {
            screen: Screen::new(around.shared, around.source, around.opened),
            queue: Queue::new(worker, around.source, around.opened, release),
            trial,
            prompts: Prompts::default(),
            wanted,
        }
    }

    fn push(&mut self, event: &Event, found: Found) {
        let (masker, admitted) = (&self.trial.around.shared.masker, self.screen.admits(event));
        self.queue.worker.account.admitted += u64::from(found.alerts && admitted);
        let Found { number, order, ties, evidence, .. } = found;
        let Some(evidence) = evidence.filter(|_| admitted || !ties.is_empty()) else { return };
        let detail = Detail { value: Some(number), ..evidence.detail };
        let row = row::of_hit(event, detail, masker, |hit| {
            hit.target = evidence.target.or(hit.target.take());
            hit.raised = Some(Box::new(Raised { admitted, order, digest: digest(event), ties }));
            Cause { prompt: hit.prompt, trigger: hit.trigger } =
                self.prompts.cause(event, |text| masker.mask(text).into_owned());
        });
        self.queue.push(row, event, 0);
    }

    /// Returns whether the rules saw all of the file.
    pub fn finish(self, state: &mut State) -> bool {
        // A search can read damaged bytes as they are, but no rule can be tried on them.
        for problem in state.problems.iter_mut().filter(|problem| problem.searched) {
            (problem.reason, problem.searched) = (DAMAGED.into(), false);
        }
        let is_whole = state.problems.is_empty();
        self.queue.finish(state);
        is_whole
    }
}

impl Sink for Report<'_, '_> {
    fn event(&mut self, event: &Event) {
        self.queue.count(event);
        if !self.wanted.has(event.at.offset) {
            return self.trial.pass_over(event);
        }
        for found in self.trial.of(event) {
            self.push(event, found);
        }
    }

    fn prompts(&mut self) -> Option<&mut Prompts> {
        Some(&mut self.prompts)
    }

    fn settle(&mut self, said: &Settlement) {
        self.trial.settle(said);
        self.queue.settle(said);
    }

    fn awaits(&self, call_id: &str) -> bool {
        self.queue.awaits(call_id)
    }

    fn end(&mut self, _: Option<Value>, state: &State) -> bool {
        self.queue.advance(state);
        self.screen.advance();
        self.wanted.goes_on_at(state.at.offset) || self.queue.is_waiting()
    }
}
