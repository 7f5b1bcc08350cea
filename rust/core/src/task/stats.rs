//! Counts and tokens for each agent in a file. Copied history is its source's, and is left out.

use std::io;

use super::row::owned;
use super::{chunk, report_problems};
use crate::harness::{Class, Source};
use crate::io::records::Position;
use crate::model::{Event, EventType, Origin, Outcome, Stamp, Usage};
use crate::read::{self, Sink};
use crate::scan::{Entry, Shared, Status, Task, Worker};
use crate::wire::{Tallies, Tally};

pub struct Stats {
    pub answers: bool,
}

struct StatsSink<'a> {
    shared: &'a Shared,
    source: &'a Source,
    answers: bool,
    filtered: bool,
    tallies: Vec<Tally>,
    /// The calls that were counted and have no outcome yet, with their tallies.
    open: Vec<(u64, usize)>,
}

fn is_own(stamp: &Stamp) -> bool {
    !matches!(stamp.origin, Origin::Echo | Origin::Forked | Origin::Inherited)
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

    fn counts(&self, event: &Event) -> bool {
        is_own(event.stamp)
            && (!self.filtered || self.shared.filter.admits(event, self.source.harness()))
    }
}

impl Sink for StatsSink<'_> {
    fn event(&mut self, event: &Event) {
        if !self.counts(event) {
            return;
        }
        let index = self.tally(event.stamp);
        let tally = &mut self.tallies[index];
        tally.prompts += u64::from(event.r#type == EventType::Prompt);
        let shown_as =
            if event.r#type == EventType::Command { EventType::Prompt } else { event.r#type };
        match tally.events.iter_mut().find(|(r#type, _)| *r#type == shown_as) {
            Some((_, count)) => *count += 1,
            None => tally.events.push((shown_as, 1)),
        }
        tally.started = tally.started.into_iter().chain(event.stamp.time).min();
        tally.ended = tally.ended.max(event.stamp.time);
        if let Some(call) = event.call.filter(|_| event.r#type == EventType::Call) {
            match tally.tools.iter_mut().find(|(name, _)| same(name, call.tool)) {
                Some((_, count)) => *count += 1,
                None => tally.tools.push((call.tool.to_owned(), 1)),
            }
            if self.open.len() == 4096 {
                self.open.remove(0);
            }
            self.open.push((mark(call.id), index));
        } else if self.answers && event.r#type == EventType::Message {
            tally.final_answer = Some(event.text())
                .filter(|text| !text.trim().is_empty())
                .or(tally.final_answer.take());
        }
    }

    fn settle(&mut self, call_id: &str, outcome: Outcome, _: Position) {
        let wanted = mark(call_id);
        if let Some(i) = self.open.iter().rposition(|(id, _)| *id == wanted) {
            let tally = &mut self.tallies[self.open.remove(i).1];
            tally.failed += u64::from(outcome == Outcome::Failed);
            tally.denied += u64::from(outcome == Outcome::Denied);
        }
    }

    fn wants_usage(&self) -> bool {
        true
    }

    fn usage(&mut self, stamp: &Stamp, model: &str, usage: &Usage) {
        if self.counts(&Event::bare(EventType::Message, stamp, Position::default())) {
            let index = self.tally(stamp);
            let tally = &mut self.tallies[index];
            tally.tokens.add(usage, 1);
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

    fn file(&self, entry: &mut Entry, worker: &mut Worker) -> io::Result<Status> {
        let opened = match worker.open(entry)? {
            Ok(opened) => opened,
            Err(status) => return Ok(status),
        };
        let (source, shared) = (&entry.source, worker.shared);
        let filtered = shared.filter.needs_events();
        let mut sink = StatsSink {
            shared,
            source,
            answers: self.answers,
            filtered,
            tallies: Vec::new(),
            open: Vec::new(),
        };
        let mut state =
            read::read(source, &opened, &mut worker.window, shared.context(), &mut sink)?;
        for tally in &mut sink.tallies {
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
