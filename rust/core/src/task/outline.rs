//! A transcript's spawning calls, and the evidence that ties each to an agent.

use std::collections::{HashMap, HashSet};
use std::io;

use xxhash_rust::xxh3::xxh3_64;

use super::row::owned;
use super::{LABEL_LENGTH, chunk, masked_identity, report_problems};
use crate::harness::{Class, Context, Harness, Source};
use crate::io::disk::Stat;
use crate::model::{Brief, Call, Event, EventType, Origin, Outcome};
use crate::read::{self, Cause, Prompts, Settlement, Sink, State};
use crate::scan::{Chunk, Entry, Status, Task, Worker};
use crate::search::mask::Masker;
use crate::wire::{self, Link, PromisedSpill, Spawn};

pub struct Outline;

/// Gathers an outline from a reading of a whole file.
pub struct Outliner<'a> {
    body: wire::Outline,
    harness: &'a dyn Harness,
    masker: &'a Masker,
    open: HashMap<String, usize>,
    linked: HashSet<u64>,
    /// Calls that are spawns only if a link to an agent follows.
    undecided: HashMap<String, Spawn>,
}

/// Small enough to survive as a JSON number anywhere.
fn brief_hash(text: &str) -> u64 {
    xxh3_64(text.trim().as_bytes()) >> 11
}

impl<'a> Outliner<'a> {
    pub fn new(harness: &'a dyn Harness, masker: &'a Masker) -> Self {
        let (body, open, linked, undecided) = Default::default();
        Self { body, harness, masker, open, linked, undecided }
    }

    fn cause(&self, event: &Event, prompts: &Prompts) -> Cause {
        prompts.cause(event, |text| self.masker.mask(text).into_owned())
    }

    fn spawn(&mut self, event: &Event, call: Call, prompts: &Prompts) {
        let input = event.input();
        // Of several briefs, no one describes the call.
        let [brief] = <[Brief; 1]>::try_from(input.briefs).unwrap_or_default();
        if let Some(agent) = brief.recipient.as_ref().filter(|_| !call.spawns || brief.resumes) {
            self.link(call.id, agent, "resume");
        }
        let label = |text: &str| self.masker.mask(text).chars().take(LABEL_LENGTH).collect();
        let (spawns, description) =
            (call.spawns && !brief.resumes, brief.description.as_deref().map(label));
        let message = brief.words.as_deref().filter(|_| !spawns).map(label);
        let Cause { prompt, trigger } = self.cause(event, prompts);
        let spawn = Spawn {
            call_id: call.id.to_owned(),
            session_id: owned(&event.stamp.session),
            agent_id: owned(&event.stamp.agent),
            tool: call.tool.to_owned(),
            time: event.stamp.time,
            line: event.at.line,
            origin: event.stamp.origin,
            outcome: Outcome::Unknown,
            ran: false,
            spawns,
            is_batch: input.is_batch,
            description,
            agent_type: brief.agent_type,
            alias: brief.alias,
            brief: brief.words.as_deref().map(brief_hash),
            message,
            permission_mode: owned(&event.stamp.permission_mode),
            prompt,
            trigger,
        };
        if call.spawns || call.messages_an_agent() {
            self.keep(spawn);
        } else {
            self.undecided.insert(call.id.to_owned(), Spawn { spawns: true, ..spawn });
        }
    }

    fn keep(&mut self, spawn: Spawn) {
        self.open.insert(spawn.call_id.clone(), self.body.spawns.len());
        self.body.spawns.push(spawn);
    }

    /// Notes that the event's agent has records here, and the first words that it was given.
    fn agent(&mut self, event: &Event) {
        let (agent, is_brief) = (&event.stamp.agent, event.r#type == EventType::Brief);
        if self.body.briefs.get(agent).is_some_and(|brief| brief.is_some() || !is_brief) {
            return;
        }
        if event.stamp.origin == Origin::Mirror {
            self.body.mirrored.insert(agent.clone());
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

    pub fn event(&mut self, event: &Event, prompts: &Prompts) {
        if event.stamp.origin == Origin::Inherited {
            return;
        }
        if !event.stamp.agent.is_empty() {
            self.agent(event);
        }
        self.body.spills.extend(self.promised_spill(event));
        if let Some(call) = event.call.filter(|_| event.r#type == EventType::Call)
            && (call.spawns
                || call.messages_an_agent()
                || call.tools.may_spawn.contains(&call.tool))
            && !(event.stamp.origin.is_repeat() && self.open.contains_key(call.id))
        {
            self.spawn(event, call, prompts);
        }
    }

    pub fn turn(&mut self, id: &str, record: &Event, prompts: &Prompts) {
        let prompt = self.cause(record, prompts).prompt;
        self.body.turns.extend(prompt.map(|prompt| (id.to_owned(), prompt)));
    }

    pub fn settle(&mut self, said: &Settlement) {
        if !self.open.is_empty()
            && let Some(&i) = self.open.get(said.call_id)
        {
            self.body.spawns[i].outcome = said.verdict.outcome;
            self.body.spawns[i].ran |= said.verdict.proves_start();
        }
    }

    pub fn link(&mut self, call_id: &str, name: &str, rule: &'static str) {
        if let Some(spawn) = self.undecided.remove(call_id) {
            self.keep(spawn);
        }
        if self.linked.insert(xxh3_64([call_id, name, rule].join("\0").as_bytes())) {
            self.body.links.push(Link { call_id: call_id.to_owned(), name: name.to_owned(), rule });
        }
    }

    pub fn finish(self, source: &Source, stat: Stat, state: &State, context: Context) -> Chunk {
        let identity = Some(&state.identity).filter(|own| own.agent_id.is_some());
        let parents = identity.map(|own| self.harness.parents(&source.path, own, context));
        let all = state.earlier.iter().chain([&state.identity]);
        let body = wire::Outline {
            identities: all.map(|identity| masked_identity(identity, self.masker)).collect(),
            prompts: self.body.spawns.iter().map(|spawn| &spawn.prompt).collect(),
            size: stat.size,
            modified: stat.modified / 1000,
            records: state.records,
            unknown: state.unknown.clone(),
            damaged: state.problems.iter().filter(|problem| problem.searched).count(),
            ..self.body
        };
        Chunk { parents: parents.unwrap_or_default(), ..chunk(source, body) }
    }
}

struct OutlineSink<'a> {
    outliner: Outliner<'a>,
    prompts: Prompts,
}

impl Sink for OutlineSink<'_> {
    fn event(&mut self, event: &Event) {
        self.outliner.event(event, &self.prompts);
    }

    fn prompts(&mut self) -> Option<&mut Prompts> {
        Some(&mut self.prompts)
    }

    fn turn(&mut self, id: &str, record: &Event) {
        self.outliner.turn(id, record, &self.prompts);
    }

    fn settle(&mut self, said: &Settlement) {
        self.outliner.settle(said);
    }

    fn link(&mut self, call_id: &str, name: &str, rule: &'static str) {
        self.outliner.link(call_id, name, rule);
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
        let (source, shared, stat) = (&entry.source, worker.shared, opened.stat);
        let kept = shared.outlines.as_ref().and_then(|kept| kept.take(&source.path, stat));
        let chunk = match kept {
            Some(chunk) => chunk,
            None => {
                let outliner = Outliner::new(source.harness(), &shared.masker);
                let mut sink = OutlineSink { outliner, prompts: Prompts::default() };
                let window = &mut worker.window;
                let mut state = read::read(source, &opened, window, shared.context(), &mut sink)?;
                let chunk = sink.outliner.finish(source, stat, &state, shared.context());
                report_problems(&mut state, worker);
                chunk
            }
        };
        worker.outbox.push(chunk);
        Ok(Status::Read(stat.size))
    }
}
