//! A reader's way to say what a record means, and what has been learnt from a file so far.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::calls::Calls;
use super::repeats::Repeats;
use super::{Prompts, Settlement, Sink};
use crate::harness::Source;
use crate::io::json::{self, Value};
use crate::io::records::Position;
use crate::model::{
    Authority, Behind, Body, Call, Checks, Event, EventType, Identity, Kind, Origin, Problem,
    Stamp, Trigger, TriggerKind, Usage, Verdict,
};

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
    calls: Calls,
    /// Results whose call has not been seen: parallel calls can be written after their results.
    early: VecDeque<(String, Verdict, Option<u64>)>,
    repeats: Repeats,
    /// The current record is the same as an earlier one.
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
        verdict: Option<Verdict>,
        bodies: &[Body],
        shown: Option<&str>,
    ) {
        let state = &mut self.state;
        if state.repeated && state.stamp.origin != Origin::Rewritten {
            state.stamp.origin = Origin::Echo;
        }
        state.covered.extend(bodies.iter().filter_map(|body| body.value()).map(Value::span));
        let event = Event {
            r#type,
            stamp: &state.stamp,
            at: state.at,
            part: state.part,
            call,
            verdict,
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
        if let Some(prompts) = self.sink.prompts() {
            prompts.note(&event);
        }
        self.sink.event(&event);
        state.part += 1;
    }

    /// Says what this record shares with its repeats alone, so that they count once. A repeat
    /// takes its original's id, so the stamp's must be set first.
    pub fn identify(&mut self, mark: u64) {
        let State { repeats, stamp, repeated, .. } = &mut self.state;
        if !self.sink.wants_only_heads()
            && let Some(original) = repeats.original(mark, &stamp.id)
        {
            original.clone_into(&mut stamp.id);
            *repeated = true;
        }
    }

    /// The same for a record that keeps its id when it is written again.
    pub fn identify_by_id(&mut self, id: Value, record: Value) {
        if !id.raw().is_empty() {
            self.identify(xxh3_64_with_seed(id.raw(), record.raw().len() as u64));
        }
    }

    /// The same for a format whose records have a time but no id.
    pub fn identify_by_content(&mut self, record: Value) {
        self.identify(xxh3_64(record.raw()));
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
        let State { calls, stamp, repeated, .. } = &mut self.state;
        if !(stamp.origin.is_repeat() || *repeated) || calls.get(call.id).is_none() {
            calls.add(call, stamp.checks != Checks::Asked);
        }
        self.emit(EventType::Call, Some(call), None, bodies, None);
        let early = &mut self.state.early;
        let answer = early
            .iter()
            .position(|(id, ..)| !id.is_empty() && id == call.id)
            .and_then(|i| early.remove(i));
        if let Some((_, verdict, line)) = answer {
            self.conclude(Settlement { call_id: call.id, verdict, line, output: None });
        }
    }

    /// The input that a hook put in place of a call's own. It may lie in a string of the record,
    /// and does not exist if it was not recorded.
    pub fn rewritten(&mut self, call: Call, input: Value) {
        let (origin, covered) = (self.state.stamp.origin, self.state.covered.len());
        if origin != Origin::Forked {
            self.state.stamp.origin = Origin::Rewritten;
        }
        self.call(call, &[Body::Json("input", input)]);
        self.state.covered.truncate(covered);
        self.state.stamp.origin = origin;
    }

    /// The tool and kind of a recent or unanswered call.
    pub fn called(&self, call_id: &str) -> Option<(&str, Kind)> {
        self.state.calls.get(call_id).map(|known| (&*known.tool, known.kind))
    }

    /// The verdict so far on such a call.
    pub fn verdict(&self, call_id: &str) -> Option<Verdict> {
        self.state.calls.get(call_id).map(|known| known.verdict)
    }

    /// Says that a call began to run, after which nothing makes it `denied`.
    pub fn started(&mut self, call_id: &str) {
        if let Some(known) = self.state.calls.get_mut(call_id) {
            known.started = true;
        }
    }

    pub fn allowed(&mut self, call_id: &str, by: Authority) {
        if let Some(known) = self.state.calls.get_mut(call_id) {
            known.allowed_by = Some(by);
        }
    }

    /// A call's result. The first body is the harness's words about it.
    pub fn result(&mut self, call_id: &str, verdict: Verdict, bodies: &[Body]) {
        let tools = self.source.description().tools;
        let unnamed = Call { id: call_id, tool: "", kind: Kind::Other, spawns: false, tools };
        let (mut calls, line) = (std::mem::take(&mut self.state.calls), self.state.at.line);
        let (call, verdict) = match calls.get_mut(call_id) {
            Some(known) => {
                let verdict = known.weigh(verdict);
                (Call { tool: &known.tool, ..unnamed.of_kind(known.kind) }, verdict)
            }
            None => {
                self.state.early.truncate(31);
                self.state.early.push_front((call_id.to_owned(), verdict, line));
                (unnamed, verdict)
            }
        };
        self.emit(EventType::Result, Some(call), Some(verdict), bodies, None);
        self.state.calls = calls;
        self.sink.settle(&Settlement { call_id, verdict, line, output: bodies.first().copied() });
    }

    fn conclude(&mut self, mut said: Settlement) {
        if let Some(known) = self.state.calls.get_mut(said.call_id) {
            said.verdict = known.weigh(said.verdict);
        }
        self.sink.settle(&said);
    }

    /// This record, which is not the call's result, says how it ended.
    pub fn settle(&mut self, call_id: &str, verdict: Verdict, words: &str) {
        let output = (!words.is_empty()).then_some(Body::Text("", words));
        self.conclude(Settlement { call_id, verdict, line: self.state.at.line, output });
    }

    /// The same where the evidence is not this record, but another file or that none came.
    pub fn revise(&mut self, call_id: &str, verdict: Verdict, words: &str) {
        let output = (!words.is_empty()).then_some(Body::Text("", words));
        self.conclude(Settlement { call_id, verdict, line: None, output });
    }

    /// Makes a verdict that was given `for_now` final.
    pub fn confirm(&mut self, call_id: &str) {
        if let Some(verdict) = self.verdict(call_id) {
            self.revise(call_id, Verdict { is_final: true, ..verdict }, "");
        }
    }

    /// Whether this call's verdict is worth opening another file for.
    pub fn awaits(&self, call_id: &str) -> bool {
        self.sink.awaits(call_id)
    }

    /// The mode of this record and those after it. An empty name says that it is not known.
    pub fn permission_mode(&mut self, name: &str, checks: Checks) {
        let State { stamp, identity, .. } = &mut self.state;
        name.clone_into(&mut stamp.permission_mode);
        stamp.checks = checks;
        if name.is_empty() || matches!(stamp.origin, Origin::Inherited | Origin::Forked) {
            return;
        }
        identity.bypassed |= checks == Checks::Bypassed;
        let modes = &mut identity.permission_modes;
        if modes.len() < 32 && !modes.iter().any(|known| known == name) {
            modes.push(name.to_owned());
        }
    }

    pub fn link(&mut self, call_id: &str, name: &str, rule: &'static str) {
        if !call_id.is_empty() && !name.is_empty() && self.state.stamp.origin != Origin::Inherited {
            self.sink.link(call_id, name, rule);
        }
    }

    /// Names this record and its parent, before its events. Prompts then follow this tree.
    pub fn descend<'v>(&mut self, id: Value, parent: impl FnOnce() -> Value<'v>) {
        if let Some(prompts) = self.sink.prompts().filter(|_| id.is_string()) {
            prompts.descend(id.raw(), parent().raw());
        }
    }

    /// The same for a tree that is never broken, where a parent that is gone may have been a prompt.
    pub fn descend_strictly(&mut self, id: Value, parent: Value) {
        let is_gone = |own: &mut Prompts| !own.knows(parent.raw()) && !own.knows(id.raw());
        let is_lost = parent.is_string() && self.sink.prompts().is_some_and(is_gone);
        self.descend(id, || parent);
        if is_lost {
            self.lose_prompt();
        }
    }

    /// Says that a machine's words, and not a person's, set the main agent going.
    pub fn trigger<'b>(
        &mut self,
        kind: TriggerKind,
        text: &str,
        behind: impl FnOnce() -> Behind<'b>,
    ) {
        let State { stamp, at, repeated, .. } = &self.state;
        let counts = stamp.agent.is_empty() && !stamp.origin.is_repeat() && !repeated;
        if let Some(prompts) = self.sink.prompts().filter(|_| counts) {
            let text = text.trim().to_owned();
            prompts.trigger(Trigger { kind, text, time: stamp.time, line: at.line }, behind());
        }
    }

    /// Says that the prompt just given may be run as an agent, which will name this turn.
    pub fn turn(&mut self, id: &str) {
        self.sink.turn(id, &self.state.rest_of_record());
    }

    /// Says that the latest prompt was a command for the harness, so the one before still holds.
    pub fn retract_prompt(&mut self) {
        if let Some(prompts) = self.sink.prompts() {
            prompts.retract();
        }
    }

    pub fn lose_prompt(&mut self) {
        if let Some(prompts) = self.sink.prompts() {
            prompts.lose(None);
        }
    }

    pub fn wants_only_heads(&self) -> bool {
        self.sink.wants_only_heads()
    }

    pub fn wants_only_calls(&self) -> bool {
        self.sink.wants_only_calls()
    }

    /// For a sink that `wants_only_calls`: nothing is kept for the call's result.
    pub fn bare_call(&mut self, call: Call, bodies: &[Body]) {
        let bare = Event::bare(EventType::Call, &self.state.stamp, self.state.at);
        self.sink.event(&Event { call: Some(call), bodies, ..bare });
    }

    pub fn wants_usage(&self) -> bool {
        self.sink.wants_usage() && !self.state.repeated
    }

    pub fn usage(&mut self, model: &str, usage: &Usage) {
        self.sink.usage(&self.state.stamp, model, usage);
    }

    /// What a request or a turn cost, as the harness recorded it. Of a running total, give the rise.
    pub fn cost(&mut self, usd: f64) {
        self.sink.cost(&self.state.stamp, self.state.at, usd);
    }

    pub fn wants_endings(&self) -> bool {
        self.sink.wants_endings()
    }

    /// Says that this record ends a turn of its own agent, and how.
    pub fn ended(&mut self, verdict: Verdict) {
        if !self.state.repeated {
            self.sink.ended(verdict);
        }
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
