//! A transcript's spawning calls, and the evidence that ties each to an agent.

use std::collections::{HashMap, HashSet};
use std::io;

use xxhash_rust::xxh3::xxh3_64;

use super::row::owned;
use super::{LABEL_LENGTH, chunk, masked_identity, report_problems};
use crate::harness::{Class, Harness};
use crate::io::records::Position;
use crate::model::{Brief, Call, Event, EventType, Origin, Outcome};
use crate::read::{self, CurrentPrompt, Sink};
use crate::scan::{Chunk, Entry, Status, Task, Worker};
use crate::search::mask::Masker;
use crate::wire::{self, Link, PromisedSpill, Spawn};

pub struct Outline;

struct OutlineSink<'a> {
    body: wire::Outline,
    harness: &'a dyn Harness,
    masker: &'a Masker,
    prompt: CurrentPrompt,
    open: HashMap<String, usize>,
    linked: HashSet<u64>,
}

/// Small enough to survive as a JSON number anywhere.
fn brief_hash(text: &str) -> u64 {
    xxh3_64(text.trim().as_bytes()) >> 11
}

impl OutlineSink<'_> {
    fn spawn(&mut self, event: &Event, call: Call) {
        let input = event.input();
        // Of several briefs, no one describes the call.
        let [brief] = <[Brief; 1]>::try_from(input.briefs).unwrap_or_default();
        let described = brief.description.as_ref().map(|text| self.masker.mask(text));
        if let Some(agent) = brief.recipient.as_ref().filter(|_| !call.spawns) {
            self.link(call.id, agent, "resume");
        }
        self.open.insert(call.id.to_owned(), self.body.spawns.len());
        self.body.spawns.push(Spawn {
            call_id: call.id.to_owned(),
            session_id: owned(&event.stamp.session),
            agent_id: owned(&event.stamp.agent),
            tool: call.tool.to_owned(),
            time: event.stamp.time,
            line: event.at.line,
            origin: event.stamp.origin,
            outcome: Outcome::Unknown,
            spawns: call.spawns && !brief.resumes,
            is_batch: input.is_batch,
            description: described.map(|text| text.chars().take(LABEL_LENGTH).collect()),
            agent_type: brief.agent_type,
            alias: brief.alias,
            brief: brief.words.as_deref().map(brief_hash),
            prompt: self.prompt.get(event, |text| self.masker.mask(text).into_owned()),
        });
    }

    /// Notes that the event's agent has records here, and the first words that it was given.
    fn agent(&mut self, event: &Event) {
        let (agent, is_brief) = (&event.stamp.agent, event.r#type == EventType::Brief);
        if self.body.briefs.get(agent).is_some_and(|brief| brief.is_some() || !is_brief) {
            return;
        }
        let recorded = is_brief.then(|| event.text());
        let brief = recorded.as_deref().map(|text| self.harness.brief_text(text));
        if let Some(description) = brief.as_ref().and_then(|brief| brief.description) {
            self.body.described_as = Some(self.masker.mask(description).into_owned());
        }
        self.body.briefs.insert(agent.clone(), brief.map(|brief| brief_hash(brief.words)));
    }

    fn promised_spill(&self, event: &Event) -> Option<PromisedSpill> {
        let is_own = event.r#type == EventType::Result && event.stamp.origin == Origin::Own;
        let output = event.bodies.first().filter(|_| is_own)?.value()?;
        Some(PromisedSpill { name: self.harness.spills()?.promised(output)?, line: event.at.line })
    }
}

impl Sink for OutlineSink<'_> {
    fn event(&mut self, event: &Event) {
        self.prompt.note(event);
        if event.stamp.origin == Origin::Inherited {
            return;
        }
        if !event.stamp.agent.is_empty() {
            self.agent(event);
        }
        self.body.spills.extend(self.promised_spill(event));
        if let Some(call) = event.call.filter(|_| event.r#type == EventType::Call)
            && (call.spawns || call.messages_an_agent())
            && !(event.stamp.origin == Origin::Echo && self.open.contains_key(call.id))
        {
            self.spawn(event, call);
        }
    }

    fn wants_prompts(&self) -> bool {
        true
    }

    fn lose_prompt(&mut self, start: Option<&str>) {
        self.prompt.lose(start);
    }

    fn settle(&mut self, call_id: &str, outcome: Outcome, _: Position) {
        if !self.open.is_empty()
            && let Some(&i) = self.open.get(call_id)
        {
            self.body.spawns[i].outcome = outcome;
        }
    }

    fn link(&mut self, call_id: &str, name: &str, rule: &'static str) {
        if self.linked.insert(xxh3_64([call_id, name, rule].join("\0").as_bytes())) {
            self.body.links.push(Link { call_id: call_id.to_owned(), name: name.to_owned(), rule });
        }
    }
}

impl Task for Outline {
    fn wants(&self, class: Class) -> bool {
        class.is_conversation()
    }

    fn file(&self, entry: &mut Entry, worker: &mut Worker) -> io::Result<Status> {
        let opened = match worker.open(entry)? {
            Ok(opened) => opened,
            Err(status) => return Ok(status),
        };
        let (source, shared) = (&entry.source, worker.shared);
        let (body, prompt, open, linked) = Default::default();
        let mut sink = OutlineSink {
            body,
            harness: source.harness(),
            masker: &shared.masker,
            prompt,
            open,
            linked,
        };
        let mut state =
            read::read(source, &opened, &mut worker.window, shared.context(), &mut sink)?;
        let parents = state
            .identity
            .agent_id
            .as_ref()
            .map(|_| source.harness().parents(&source.path, &state.identity, shared.context()));
        let all = state.earlier.iter().chain([&state.identity]);
        let body = wire::Outline {
            identities: all.map(|identity| masked_identity(identity, &shared.masker)).collect(),
            size: opened.stat.size,
            modified: opened.stat.modified / 1000,
            records: state.records,
            unknown: std::mem::take(&mut state.unknown),
            damaged: state.problems.iter().filter(|problem| problem.searched).count(),
            ..sink.body
        };
        report_problems(&mut state, worker);
        worker.outbox.push(Chunk { parents: parents.unwrap_or_default(), ..chunk(source, body) });
        Ok(Status::Read(opened.stat.size))
    }
}
