//! A reader's way to say what a record means, and what has been learnt from a file so far.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Sink;
use crate::harness::Source;
use crate::io::json::{self, Value};
use crate::io::records::Position;
use crate::model::{
    Body, Call, Event, EventType, Identity, Kind, Origin, Outcome, Problem, Stamp, Usage,
};

/// A call that its result may still need to name.
struct Known {
    id: String,
    tool: String,
    kind: Kind,
    settled: bool,
}

impl Known {
    fn is(&self, id: &str) -> bool {
        json::same(self.id.as_bytes(), id.as_bytes())
    }
}

/// What has been learnt from a file so far.
#[derive(Default)]
pub struct State {
    pub identity: Identity,
    /// The identities before this one, in a database that holds many sessions.
    pub earlier: Vec<Identity>,
    pub stamp: Stamp,
    pub at: Position,
    /// Once the reading is over: where `resume` would go on.
    pub next: Position,
    pub records: u64,
    pub unknown: BTreeMap<String, u64>,
    pub problems: Vec<Problem>,
    /// The parts of the current record that its events carry.
    pub covered: Vec<Range<u32>>,
    pub part: u32,
    calls: VecDeque<Known>,
    /// Results whose call has not been seen: parallel calls can be written after their results.
    early: VecDeque<(String, Outcome, Position)>,
    /// Hashes that identify the latest records.
    recent: [u64; 32],
    /// The current record is the same as a recent one.
    pub(super) repeated: bool,
}

impl State {
    /// The context event that stands for the strings of a record that no other event carries.
    pub fn rest_of_record(&self) -> Event<'_> {
        Event { part: self.part, ..Event::bare(EventType::Context, &self.stamp, self.at) }
    }
}

pub struct Out<'a> {
    pub state: State,
    pub(super) sink: &'a mut dyn Sink,
    pub(super) source: &'a Source,
}

impl Out<'_> {
    pub(super) fn emit(
        &mut self,
        r#type: EventType,
        call: Option<Call>,
        outcome: Option<Outcome>,
        bodies: &[Body],
        shown: Option<&str>,
    ) {
        let state = &mut self.state;
        if state.repeated {
            state.stamp.origin = Origin::Echo;
        }
        state.covered.extend(bodies.iter().filter_map(|body| body.value()).map(Value::span));
        let event = Event {
            r#type,
            stamp: &state.stamp,
            at: state.at,
            part: state.part,
            call,
            outcome,
            bodies,
            shown,
        };
        if state.identity.first_prompt.is_none()
            && matches!(r#type, EventType::Prompt | EventType::Brief)
            && state.stamp.agent == state.identity.agent_id.as_deref().unwrap_or_default()
            && state.stamp.origin != Origin::Inherited
        {
            state.identity.first_prompt = Some(event.text());
        }
        self.sink.event(&event);
        state.part += 1;
    }

    /// Says that this record has an id, so that the same one written twice counts once.
    pub fn identify(&mut self, id: &[u8], record: Value) {
        if id.is_empty() {
            return;
        }
        let state = &mut self.state;
        let mark = xxh3_64_with_seed(id, record.raw().len() as u64);
        state.repeated = state.recent.iter().fold(false, |seen, &each| seen | (each == mark));
        state.recent[state.records as usize % state.recent.len()] = mark;
    }

    /// The same for a format whose records have a time but no id.
    pub fn identify_by_content(&mut self, record: Value) {
        self.identify(&xxh3_64(record.raw()).to_le_bytes(), record);
    }

    /// An event that is no call or result. One with no content is dropped.
    pub fn say(&mut self, r#type: EventType, bodies: &[Body]) {
        let present = |body: &Body| match *body {
            Body::Text(_, text) | Body::Raw(text) => !text.is_empty(),
            other => other.value().is_some_and(|v| v.exists() && !matches!(v.raw(), b"" | b"[]")),
        };
        if bodies.iter().any(present) {
            self.emit(r#type, None, None, bodies, None);
        }
    }

    /// The same, with the text to show in place of the bodies' markup.
    pub fn say_as(&mut self, r#type: EventType, shown: &str, bodies: &[Body]) {
        self.emit(r#type, None, None, bodies, Some(shown));
    }

    /// A command that the person ran.
    pub fn command(&mut self, call: Call, bodies: &[Body]) {
        self.emit(EventType::Command, Some(call), None, bodies, None);
    }

    pub fn call(&mut self, call: Call, bodies: &[Body]) {
        let calls = &mut self.state.calls;
        if self.state.stamp.origin != Origin::Echo || !calls.iter().any(|known| known.is(call.id)) {
            // Answered calls are kept for a while, for records that repeat them.
            let full = calls.len() >= 32;
            let oldest = full.then(|| calls.iter().position(|known| known.settled)).flatten();
            let spare = oldest.or((calls.len() >= 4096).then_some(0)).and_then(|i| calls.remove(i));
            let (mut id, mut tool) = spare.map(|old| (old.id, old.tool)).unwrap_or_default();
            call.id.clone_into(&mut id);
            call.tool.clone_into(&mut tool);
            calls.push_back(Known { id, tool, kind: call.kind, settled: false });
        }
        self.emit(EventType::Call, Some(call), None, bodies, None);
        let early = &mut self.state.early;
        let answer = early
            .iter()
            .position(|(id, ..)| !id.is_empty() && id == call.id)
            .and_then(|i| early.remove(i));
        if let Some((_, outcome, at)) = answer {
            let here = std::mem::replace(&mut self.state.at, at);
            self.settle(call.id, outcome);
            self.state.at = here;
        }
    }

    /// The tool and kind of a recent or unanswered call.
    pub fn called(&self, call_id: &str) -> Option<(&str, Kind)> {
        let known = self.state.calls.iter().rev().find(|known| known.is(call_id))?;
        Some((&known.tool, known.kind))
    }

    /// A call's result. An outcome of `Unknown` leaves the call open.
    pub fn result(&mut self, call_id: &str, outcome: Outcome, bodies: &[Body]) {
        let tools = self.source.description().tools;
        let unnamed = Call { id: call_id, tool: "", kind: Kind::Other, spawns: false, tools };
        let calls = std::mem::take(&mut self.state.calls);
        let call = match calls.iter().rev().find(|known| known.is(call_id)) {
            Some(known) => Call { id: call_id, tool: &known.tool, ..unnamed.of_kind(known.kind) },
            None => {
                let State { early, at, .. } = &mut self.state;
                early.truncate(31);
                early.push_front((call_id.to_owned(), outcome, *at));
                unnamed
            }
        };
        self.emit(EventType::Result, Some(call), Some(outcome), bodies, None);
        self.state.calls = calls;
        self.settle(call_id, outcome);
    }

    pub fn settle(&mut self, call_id: &str, outcome: Outcome) {
        if outcome != Outcome::Unknown {
            if let Some(known) = self.state.calls.iter_mut().rev().find(|known| known.is(call_id)) {
                known.settled = true;
            }
            self.sink.settle(call_id, outcome, self.state.at);
        }
    }

    pub fn link(&mut self, call_id: &str, name: &str, rule: &'static str) {
        if !call_id.is_empty() && !name.is_empty() && self.state.stamp.origin != Origin::Inherited {
            self.sink.link(call_id, name, rule);
        }
    }

    pub fn lose_prompt(&mut self) {
        self.sink.lose_prompt(None);
    }

    pub fn wants_only_heads(&self) -> bool {
        self.sink.wants_only_heads()
    }

    pub fn wants_usage(&self) -> bool {
        self.sink.wants_usage() && !self.state.repeated
    }

    pub fn usage(&mut self, model: &str, usage: &Usage) {
        self.sink.usage(&self.state.stamp, model, usage);
    }

    /// Counts a record type that the reader does not know. The record is still searched.
    pub fn unknown(&mut self, record_type: &str) {
        let unknown = &mut self.state.unknown;
        let name =
            if unknown.len() < 256 && record_type.len() < 80 { record_type } else { "(other)" };
        *unknown.entry(if name.is_empty() { "(no type)" } else { name }.to_owned()).or_default() +=
            1;
    }

    /// Says that the harness left text out here, so that a miss proves nothing.
    pub fn gap(&mut self, reason: &str) {
        if !self.state.problems.iter().any(|problem| problem.reason == reason) {
            self.problem(reason, false);
        }
    }

    /// Starts the next session of a database.
    pub fn next_identity(&mut self, identity: Identity) {
        let done = std::mem::replace(&mut self.state.identity, identity);
        self.state.earlier.extend(done.session_id.is_some().then_some(done));
        self.state.stamp = Stamp::default();
        self.stamp_as_owner();
    }

    /// Stamps the record as belonging to the agent whose file this is.
    pub fn stamp_as_owner(&mut self) {
        let State { identity, stamp, .. } = &mut self.state;
        for (field, value) in [
            (&mut stamp.session, &identity.session_id),
            (&mut stamp.agent, &identity.agent_id),
            (&mut stamp.agent_type, &identity.agent_type),
        ] {
            let value = value.as_deref().unwrap_or_default();
            if !json::same(field.as_bytes(), value.as_bytes()) {
                value.clone_into(field);
            }
        }
    }

    pub(super) fn problem(&mut self, reason: &str, searched: bool) {
        // A file of nothing but damage must not fill the memory.
        if self.state.problems.len() < if searched { 100 } else { 200 } {
            let offset = self.state.at.line.map(|_| self.state.at.offset);
            let path = self.source.path.clone();
            self.state.problems.push(Problem { path, offset, reason: reason.into(), searched });
        }
    }
}
