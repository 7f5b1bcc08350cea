//! What the joins need from a transcript: its spawning calls, and the evidence that ties each
//! to an agent. `doctor` reads its health from the same pass.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::rc::Rc;

use serde::Serialize;
use serde_json::Value as Owned;
use xxhash_rust::xxh3::xxh3_64;

use super::row::{InForce, Prompt};
use super::{Task, is_conversation, masked_identity, report_problems, send};
use crate::account::Status;
use crate::event::{Event, Identity, Origin, Outcome, What, known};
use crate::layout::Class;
use crate::mask::Masker;
use crate::records::Position;
use crate::scan::{Found, Worker};
use crate::time::Micros;
use crate::transcript::{self, Sink};

pub struct Outline;

#[derive(Serialize)]
struct Spawn {
    call_id: String,
    session_id: Option<String>,
    /// The agent that made the call.
    agent_id: Option<String>,
    tool: String,
    time: Option<Micros>,
    line: Option<u64>,
    origin: Origin,
    outcome: Outcome,
    /// False for a message that resumes an agent.
    spawns: bool,
    description: Option<String>,
    agent_type: Option<String>,
    /// `name@team`, for a teammate.
    teammate: Option<String>,
    brief: Option<u64>,
    prompt: Option<Rc<Prompt>>,
}

#[derive(Default, Serialize)]
struct Body {
    identities: Vec<Identity>,
    spawns: Vec<Spawn>,
    /// Call id, the agent's name, and the rule.
    links: Vec<(String, String, &'static str)>,
    /// A hash of the first words that each agent was given, or null if it has none here.
    briefs: BTreeMap<String, Option<u64>>,
    /// For a teammate, the summary in its first message.
    summary: Option<String>,
    /// The name of each spill file that a result refers to, with the result's line.
    spills: Vec<(String, Option<u64>)>,
    size: u64,
    modified: Micros,
    records: u64,
    unknown: BTreeMap<String, u64>,
    damaged: usize,
}

struct OutlineSink<'a> {
    body: Body,
    masker: &'a Masker,
    prompt: InForce,
    open: HashMap<String, usize>,
    linked: HashSet<u64>,
}

/// Small enough to survive as a JSON number anywhere.
fn brief_hash(text: &str) -> u64 {
    xxh3_64(text.trim().as_bytes()) >> 11
}

fn spill_name(event: &Event) -> Option<String> {
    let output = event.bodies.first().filter(|_| event.what == What::Result)?.value()?;
    let first = output.items().next().map_or(output, |block| block.get("text"));
    let start = first.raw().strip_prefix(b"<").or(first.raw().get(br"\u003c".len()..))?;
    if event.stamp.origin != Origin::Own || !start.starts_with(b"persisted-output") {
        return None;
    }
    let text = first.text();
    let path = text.lines().take(3).find_map(|line| line.split_once("saved to:"))?.1;
    path.trim().rsplit(['/', '\\']).next().map(str::to_owned)
}

impl OutlineSink<'_> {
    fn spawn(&mut self, event: &Event, call: crate::event::Call) {
        let input = event.input();
        let task = [&input["Subagents"][0], &input["input"]["tasks"][0]]
            .into_iter()
            .find(|task| task.is_object());
        // One call can start several agents, and then no one description fits them all.
        let several = [&input["Subagents"][1], &input["input"]["tasks"][1]]
            .iter()
            .any(|task| !task.is_null());
        let task = if several { &Owned::Null } else { task.unwrap_or(&input) };
        let text = |keys: &[&str]| keys.iter().find_map(|key| task.get(key)?.as_str());
        let described = text(&["description", "task_name", "Role", "name", "task"])
            .map(|text| self.masker.mask(text));
        if let Some(agent) = text(&["target", "agent_id", "id"]).filter(|_| !call.spawns) {
            self.link(call.id, agent, "resume");
        }
        self.open.insert(call.id.to_owned(), self.body.spawns.len());
        self.body.spawns.push(Spawn {
            call_id: call.id.to_owned(),
            session_id: known(&event.stamp.session).map(str::to_owned),
            agent_id: known(&event.stamp.agent).map(str::to_owned),
            tool: call.tool.to_owned(),
            time: event.stamp.time,
            line: event.at.line,
            origin: event.stamp.origin,
            outcome: Outcome::Unknown,
            spawns: call.spawns && text(&["resume"]).is_none(),
            description: described.map(|text| text.chars().take(super::LABEL_LENGTH).collect()),
            agent_type: text(&["subagent_type", "agent_type", "TypeName", "subagentType"])
                .map(str::to_owned),
            teammate: text(&["name"])
                .zip(text(&["team_name"]))
                .map(|(name, team)| format!("{name}@{team}")),
            brief: text(&["prompt", "message", "Prompt"]).map(brief_hash),
            prompt: event
                .stamp
                .agent
                .is_empty()
                .then(|| self.prompt.get(event, self.masker))
                .flatten(),
        });
    }
}

impl Sink for OutlineSink<'_> {
    fn event(&mut self, event: &Event) {
        self.prompt.note(event);
        let agent = &event.stamp.agent;
        if event.stamp.origin == Origin::Inherited {
            return;
        }
        if !agent.is_empty()
            && self
                .body
                .briefs
                .get(agent)
                .is_none_or(|brief| brief.is_none() && event.what == What::Brief)
        {
            let text = (event.what == What::Brief).then(|| event.text());
            let teammate = text
                .as_deref()
                .filter(|text| text.starts_with("<teammate-message"))
                .and_then(|t| t.split_once('>'));
            if let Some((_, rest)) = teammate.and_then(|(tag, _)| tag.split_once("summary=\"")) {
                self.body.summary =
                    rest.split('"').next().map(|summary| self.masker.mask(summary).into_owned());
            }
            let words =
                teammate.map(|(_, words)| words.trim_end().trim_end_matches("</teammate-message>"));
            self.body.briefs.insert(agent.clone(), words.or(text.as_deref()).map(brief_hash));
        }
        self.body.spills.extend(spill_name(event).map(|name| (name, event.at.line)));
        if let Some(call) = event.call.filter(|call| {
            event.what == What::Call && (call.spawns || call.canonical() == "SendMessage")
        }) && !(event.stamp.origin == Origin::Echo && self.open.contains_key(call.id))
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
            self.body.links.push((call_id.to_owned(), name.to_owned(), rule));
        }
    }
}

impl Task for Outline {
    fn wants(&self, class: Class) -> bool {
        is_conversation(class)
    }

    fn file(&self, found: &mut Found, worker: &mut Worker) -> io::Result<Status> {
        let opened = match worker.open(found)? {
            Ok(opened) => opened,
            Err(status) => return Ok(status),
        };
        let (source, shared) = (&found.source, worker.shared);
        let (body, prompt, open, linked) = Default::default();
        let mut sink = OutlineSink { body, masker: &shared.masker, prompt, open, linked };
        let mut state =
            transcript::read(source, &opened, &mut worker.window, shared.context(), &mut sink)?;
        let parents = state
            .identity
            .agent_id
            .as_ref()
            .map(|_| source.harness().parents(&source.path, &state.identity, shared.context()));
        let all = state.earlier.iter().chain([&state.identity]);
        let body = Body {
            identities: all.map(|identity| masked_identity(identity, &shared.masker)).collect(),
            size: opened.stat.size,
            modified: opened.stat.modified / 1000,
            records: state.records,
            unknown: std::mem::take(&mut state.unknown),
            damaged: state.problems.iter().filter(|problem| problem.searched).count(),
            ..sink.body
        };
        report_problems(&mut state, worker);
        send(worker, source, parents.unwrap_or_default(), body);
        Ok(Status::Read(opened.stat.size))
    }
}
