//! Counts and tokens for each agent in a file. Copied history is its source's, and is left out.

use std::collections::{HashMap, VecDeque};
use std::io;

use super::fate::awaited;
use super::row::owned;
use super::screen::Screen;
use super::{chunk, report_problems};
use crate::harness::Class;
use crate::io::json::Value;
use crate::io::records::Position;
use crate::model::time::Micros;
use crate::model::{Event, EventType, Origin, Outcome, Stamp, Usage};
use crate::read::{self, Settlement, Sink, State};
use crate::scan::{Entry, Shared, Status, Task, Worker};
use crate::wire::{Tallies, Tally};

pub struct Stats {
    pub answers: bool,
}

struct StatsSink<'a> {
    shared: &'a Shared,
    screen: Screen<'a>,
    answers: bool,
    filtered: bool,
    tallies: Vec<Tally>,
    open: VecDeque<Open>,
}

/// A call or a result whose verdict may still change.
struct Open {
    call: u64,
    tally: usize,
    r#type: EventType,
    outcome: Outcome,
    /// Its tool and time, if it is counted only once its outcome has passed the filter.
    deferred: Option<(String, Option<Micros>)>,
}

/// `tool` is a call's.
fn count(tally: &mut Tally, r#type: EventType, tool: &str, time: Option<Micros>) {
    tally.prompts += u64::from(r#type == EventType::Prompt);
    let shown_as = if r#type == EventType::Command { EventType::Prompt } else { r#type };
    match tally.events.iter_mut().find(|(r#type, _)| *r#type == shown_as) {
        Some((_, count)) => *count += 1,
        None => tally.events.push((shown_as, 1)),
    }
    tally.started = tally.started.into_iter().chain(time).min();
    tally.ended = tally.ended.max(time);
    if r#type == EventType::Call {
        match tally.tools.iter_mut().find(|(name, _)| same(name, tool)) {
            Some((_, count)) => *count += 1,
            None => tally.tools.push((tool.to_owned(), 1)),
        }
    }
}

fn is_own(stamp: &Stamp) -> bool {
    !stamp.origin.is_repeat() && !matches!(stamp.origin, Origin::Forked | Origin::Inherited)
}

#[inline(always)]
fn same(a: &str, b: &str) -> bool {
    crate::io::json::same(a.as_bytes(), b.as_bytes())
}

fn mark(call_id: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(call_id.as_bytes())
}

impl StatsSink<'_> {
    fn tally(&mut self, stamp: &Stamp) -> usize {
        let its = |tally: &Tally| {
            same(tally.agent_id.as_deref().unwrap_or_default(), &stamp.agent)
                && same(tally.session_id.as_deref().unwrap_or_default(), &stamp.session)
        };
        self.tallies.iter().rposition(its).unwrap_or_else(|| {
            self.tallies.push(Tally {
                session_id: owned(&stamp.session),
                agent_id: owned(&stamp.agent),
                ..Tally::default()
            });
            self.tallies.len() - 1
        })
    }

    fn close(&mut self, open: Open) {
        if !self.shared.filter.admits_outcome(Some(open.outcome)) {
            return;
        }
        let tally = &mut self.tallies[open.tally];
        if let Some((tool, time)) = &open.deferred {
            count(tally, open.r#type, tool, *time);
        }
        if open.r#type == EventType::Call {
            tally.failed += u64::from(open.outcome == Outcome::Failed);
            tally.denied += u64::from(open.outcome == Outcome::Denied);
        }
    }

    fn counts(&self, event: &Event) -> bool {
        is_own(event.stamp) && (!self.filtered || self.screen.admits(event))
    }
}

impl Sink for StatsSink<'_> {
    fn event(&mut self, event: &Event) {
        if !self.counts(event) {
            return;
        }
        let (index, filter) = (self.tally(event.stamp), &self.shared.filter);
        let (r#type, tool) = (event.r#type, event.call.map_or("", |call| call.tool));
        let outcome = event.verdict.map_or(Outcome::Unknown, |verdict| verdict.outcome);
        let (call, time) = (awaited(event), event.stamp.time);
        let defers = call.is_some() && !filter.outcome.is_empty();
        let tally = &mut self.tallies[index];
        if !defers && filter.admits_outcome(Some(outcome)) {
            count(tally, r#type, tool, time);
        }
        if let Some(call) = call.map(mark) {
            if let Some(oldest) = (self.open.len() == 4096).then(|| self.open.pop_front()).flatten()
            {
                self.close(oldest);
            }
            let deferred = defers.then(|| (tool.to_owned(), time));
            self.open.push_back(Open { call, tally: index, r#type, outcome, deferred });
        } else if self.answers && r#type == EventType::Message {
            tally.final_answer = Some(event.text())
                .filter(|text| !text.trim().is_empty())
                .or(tally.final_answer.take());
        }
    }

    fn settle(&mut self, said: &Settlement) {
        let wanted = mark(said.call_id);
        for i in (0..self.open.len()).rev() {
            if self.open[i].call == wanted {
                self.open[i].outcome = said.verdict.outcome;
                if let Some(done) = said.verdict.is_final.then(|| self.open.remove(i)).flatten() {
                    self.close(done);
                }
            }
        }
    }

    fn awaits(&self, call_id: &str) -> bool {
        let wanted = mark(call_id);
        self.open.iter().any(|open| open.call == wanted)
    }

    fn end(&mut self, _: Option<Value>, _: &State) -> bool {
        self.screen.advance();
        true
    }

    fn wants_usage(&self) -> bool {
        true
    }

    fn cost(&mut self, stamp: &Stamp, at: Position, usd: f64) {
        // A running total cannot be shared out among the events that a filter keeps.
        if is_own(stamp) && !self.filtered {
            let index = self.tally(stamp);
            let cost = self.tallies[index].cost.get_or_insert_default();
            (cost.usd, cost.line) = (cost.usd + usd, at.line);
        }
    }

    fn usage(&mut self, stamp: &Stamp, model: &str, usage: &Usage) {
        if self.counts(&Event::bare(EventType::Message, stamp, Position::default())) {
            let index = self.tally(stamp);
            let tally = &mut self.tallies[index];
            tally.tokens.add(usage, 1);
            if self.answers {
                let name = self.shared.masker.mask(model).into_owned();
                tally.tokens_by_model.entry(name).or_default().add(usage, 1);
            }
            if !model.is_empty()
                && tally.models.len() < 100
                && !tally.models.iter().any(|known| same(known, model))
            {
                tally.models.push(model.to_owned());
            }
        }
    }
}

impl Task for Stats {
    fn wants(&self, class: Class) -> bool {
        class.is_conversation()
    }

    fn look_back(&self) -> Option<Micros> {
        Some(0)
    }

    fn file(&self, entry: &mut Entry, worker: &mut Worker) -> io::Result<Status> {
        let opened = match worker.open(entry)? {
            Ok(opened) => opened,
            Err(status) => return Ok(status),
        };
        let (source, shared) = (&entry.source, worker.shared);
        let filtered = shared.filter.needs_events();
        let mut sink = StatsSink {
            shared,
            screen: Screen::new(shared, source, &opened),
            answers: self.answers,
            filtered,
            tallies: Vec::new(),
            open: VecDeque::new(),
        };
        let mut state =
            read::read(source, &opened, &mut worker.window, shared.context(), &mut sink)?;
        std::mem::take(&mut sink.open).into_iter().for_each(|open| sink.close(open));
        sink.tallies.retain(|tally| shared.filter.outcome.is_empty() || !tally.events.is_empty());
        let with_modes = state.earlier.iter().chain([&state.identity]);
        let bypassed: HashMap<_, _> = with_modes
            .filter(|own| !own.permission_modes.is_empty())
            .map(|own| ((own.session_id.clone(), own.agent_id.clone()), own.bypassed))
            .collect();
        for tally in &mut sink.tallies {
            if !bypassed.is_empty() {
                let own = (tally.session_id.clone(), tally.agent_id.clone());
                tally.bypassed = bypassed.get(&own).copied();
            }
            tally
                .final_answer
                .iter_mut()
                .for_each(|answer| _ = shared.masker.mask_in_place(answer, ""));
            if tally.models.is_empty() && state.earlier.is_empty() {
                tally.models.extend(state.identity.model.clone());
            }
        }
        report_problems(&mut state, worker);
        worker.outbox.push(chunk(source, Tallies { tallies: sink.tallies }));
        Ok(Status::Read(opened.stat.size))
    }
}
