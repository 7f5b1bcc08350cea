//! Claude Code's records, 1.0.24 to 2.1.358, and the SDK stream that Cowork logs.

use std::collections::HashMap;
use std::sync::Arc;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::TOOLS;
use super::user::UserRole;
use super::{child, modes, replay, user, wording};
use crate::harness::{Marks, Reader};
use crate::io::json::{self, Value};
use crate::model::time::{self, Micros};
use crate::model::{Body, EventType, Origin, Usage, assign, first};
use crate::read::Out;

/// Finds the session of the lead that spawned a teammate.
pub type FindLead<'a> = Box<dyn Fn(&str) -> Option<String> + 'a>;

pub struct ClaudeReader<'a> {
    /// The session's name if no record gives one.
    fallback: String,
    find_lead: FindLead<'a>,
    pub user: UserRole<'a>,
    branches: modes::Branches,
    replayable: Option<Arc<Marks>>,
    /// The session is known from elsewhere, and the ids in the records are not it.
    pub fixed_session: bool,
    pub counts_replies: bool,
    seen_message: bool,
    /// The earliest bookkeeping before the first message. In a fork, older records are copies.
    opened: Option<Micros>,
    /// Inline agents have no id, so each is named after the uuid of its first record.
    inline: HashMap<String, String>,
    /// For each child that reported progress, whether it has no transcript.
    lost: HashMap<String, bool>,
    custom_title: bool,
    /// One reply spans several lines, each with the usage so far.
    replies: [(u64, Usage); 16],
    next_reply: usize,
    last_usage: u64,
    /// The running cost so far, by when it began to be counted.
    costs: HashMap<Option<i64>, f64>,
}

impl<'a> ClaudeReader<'a> {
    pub fn new(fallback: String, find_lead: FindLead<'a>) -> Self {
        Self {
            fallback,
            find_lead,
            user: UserRole::default(),
            branches: modes::Branches::default(),
            replayable: None,
            fixed_session: false,
            counts_replies: true,
            seen_message: false,
            opened: None,
            inline: HashMap::new(),
            lost: HashMap::new(),
            custom_title: false,
            replies: Default::default(),
            next_reply: 0,
            last_usage: 0,
            costs: HashMap::new(),
        }
    }

    /// The first message says whose file this is.
    fn introduce(&mut self, record: Value, out: &mut Out) {
        self.seen_message = true;
        let place = self.user.results.place.filter(|_| !out.wants_only_heads());
        self.replayable = place.and_then(|(path, context)| replay::replayable(path, context));
        let identity = &mut out.state.identity;
        let [agent, sidechain, team, name] =
            record.pick(["agentId", "isSidechain", "teamName", "agentName"]);
        if sidechain.is_true() {
            first(&mut identity.agent_id, agent);
            identity.turn_id = record.get("promptId").string();
        }
        if let (Some(team), Some(name)) = (team.string(), name.string()) {
            let teammate = format!("{name}@{team}");
            if identity.agent_id.is_none() {
                if let Some(lead) = (self.find_lead)(&teammate) {
                    identity.session_id = Some(lead);
                    self.fixed_session = true;
                }
                identity.agent_id = Some(teammate.clone());
            }
            identity.aliases.push(teammate);
        }
    }

    fn inline_agent(&mut self, record: Value, out: &mut Out) {
        let [uuid, parent, agent] = record.pick(["uuid", "parentUuid", "agentId"]);
        let inherited = || self.inline.get(&*parent.text()).cloned();
        let agent = agent.string().or_else(inherited).or(parent.string()).or(uuid.string());
        out.state.stamp.agent = agent.unwrap_or_else(|| "sidechain".to_owned());
        if self.inline.len() >= 100_000 {
            self.inline.clear();
        }
        self.inline.insert(uuid.text().into_owned(), out.state.stamp.agent.clone());
    }

    fn assistant(&mut self, record: Value, message: Value, out: &mut Out) {
        let [content, model, id, usage] = message.pick(["content", "model", "id", "usage"]);
        if model.is("<synthetic>") {
            return out.say(EventType::Context, &[Body::Json("message.content", content)]);
        }
        first(&mut out.state.identity.model, model);
        assign(&mut out.state.stamp.model, model);
        self.user.results.confirm(false, out);
        (self.user.triggers.has_started, self.user.triggers.is_firing) = (true, false);
        (self.user.triggers.is_idle, self.user.command) = (true, None);
        if content.is_string() {
            out.say(EventType::Message, &[Body::Json("text", content)]);
        }
        for block in content.items() {
            let [kind, text, id, name, input] = block.pick(["type", "text", "id", "name", "input"]);
            match &*kind.word() {
                b"text"
                    if text.raw().starts_with(b"API Error")
                        && record.get("isApiErrorMessage").is_true() =>
                {
                    out.say(EventType::Context, &[Body::Json("text", text)]);
                }
                b"text" => out.say(EventType::Message, &[Body::Json("text", text)]),
                b"thinking" => {
                    out.say(EventType::Thinking, &[Body::Json("thinking", block.get("thinking"))]);
                }
                other if is_call(other) => {
                    let (id, name) = (id.text(), name.text());
                    out.call(TOOLS.call(&id, &name), &[Body::Json("input", input)]);
                    self.user.triggers.note_call(&id, &name, input);
                    self.user.results.note_call(&id, &name, input);
                    if name == "SendMessage" {
                        out.link(&id, &input.any(&["to", "recipient"]).text(), "resume");
                    }
                }
                other if other.ends_with(b"_tool_result") => {
                    self.user.results.result(record, block, out)
                }
                _ => {}
            }
        }
        if self.counts_replies && out.wants_usage() {
            self.count(record, id, usage, model, out);
        }
    }

    fn count(&mut self, record: Value, id: Value, usage: Value, model: Value, out: &mut Out) {
        let key = xxh3_64(id.raw());
        let line = xxh3_64_with_seed(usage.raw(), key);
        if !usage.exists() || std::mem::replace(&mut self.last_usage, line) == line && id.exists() {
            return;
        }
        let usage = read_usage(usage);
        let mut more = usage;
        match self.replies.iter_mut().find(|(seen, _)| id.exists() && *seen == key) {
            Some((_, before)) if usage.output < before.output || usage == *before => return,
            Some((_, before)) => more.add(&std::mem::replace(before, usage), -1),
            None => {
                self.next_reply = (self.next_reply + 1) % self.replies.len();
                self.replies[self.next_reply] = (key, usage);
                // Only the earliest versions price each reply.
                record.get("costUSD").float().into_iter().for_each(|usd| out.cost(usd));
            }
        }
        out.usage(&model.text(), &more);
    }

    /// The total has the subagents' requests too. A resume that does not restore it starts anew.
    fn running_cost(&mut self, record: Value, out: &mut Out) {
        let [total, start, is_guess] =
            record.pick(["totalCostUSD", "startTime", "hasUnknownModelCost"]);
        if let Some(total) = total.float().filter(|_| out.wants_usage() && !is_guess.is_true()) {
            let before = self.costs.entry(start.int()).or_default();
            out.cost((total - *before).max(0.0));
            *before = total.max(*before);
        }
    }

    /// Whether a child has no transcript of its own.
    fn is_lost(&mut self, agent: Value, out: &Out) -> bool {
        let place = self.user.results.place.filter(|(_, context)| context.memo.is_some());
        let Some((path, context)) = place.filter(|_| !out.wants_only_heads()) else { return false };
        let look =
            |agent: &String| !child::has_file(agent, path, &out.state.stamp.session, context);
        *self.lost.entry(agent.text().into_owned()).or_insert_with_key(look)
    }

    /// A parent repeats its child's messages here. They are the child's.
    fn progress(&mut self, record: Value, out: &mut Out) {
        let [kind, agent, inner] = record.get("data").pick(["type", "agentId", "message"]);
        // Hooks report progress too, before anything has run.
        if matches!(
            &*kind.word(),
            b"bash_progress" | b"powershell_progress" | b"mcp_progress" | b"agent_progress"
        ) {
            out.started(&record.get("parentToolUseID").text());
        }
        if !kind.is("agent_progress") || !agent.exists() {
            return;
        }
        out.link(&record.get("parentToolUseID").text(), &agent.text(), "progress");
        let is_only_trace = out.state.stamp.origin != Origin::Forked && self.is_lost(agent, out);
        assign(&mut out.state.stamp.id, inner.get("uuid"));
        if is_only_trace {
            out.identify_by_id(inner.get("uuid"), inner.get("message"));
        }
        let stamp = &mut out.state.stamp;
        stamp.origin = if is_only_trace { Origin::Mirror } else { Origin::Echo };
        assign(&mut stamp.agent, agent);
        stamp.time = time::read(inner.get("timestamp")).or(stamp.time);
        match &*inner.get("type").word() {
            b"assistant" => self.assistant(inner, inner.get("message"), out),
            b"user" => self.user.message(inner, inner.get("message"), out),
            _ => {}
        }
    }

    /// Turns a record into events once its stamp is set.
    #[inline(never)]
    pub fn content(&mut self, record: Value, kind: Value, message: Value, out: &mut Out) {
        if out.wants_endings()
            && let Some(ending) = child::said_by(record).filter(|own| own.verdict.is_final)
        {
            out.ended(ending.verdict);
        }
        let identity = &mut out.state.identity;
        match &*kind.word() {
            b"assistant" => self.assistant(record, message, out),
            b"user" => self.user.message(record, message, out),
            b"attachment" => self.user.attachment(record.get("attachment"), out),
            b"progress" => self.progress(record, out),
            b"system" if record.get("subtype").is("task_notification") => {
                self.user.results.streamed_notification(record, out);
            }
            b"system" => {
                modes::read(record.get("permissionMode"), out);
                let content = record.get("content");
                self.user.triggers.is_firing |= record.get("subtype").is("scheduled_task_fire");
                self.user.command_output(&content.text(), out);
                let typed = record.get("subtype").is("local_command")
                    && content.text().starts_with("<command-");
                let spoken_as = if typed { EventType::Command } else { EventType::Context };
                user::say_typed(spoken_as, &[Body::Json("content", content)], out);
            }
            b"queue-operation" => {
                let text = record.get("content").text();
                if text.starts_with(wording::NOTIFICATION) {
                    self.user.results.notification(&text, out);
                }
            }
            b"cost-state" => self.running_cost(record, out),
            b"custom-title" => {
                identity.title = record.get("customTitle").string();
                self.custom_title = true;
            }
            b"ai-title" if !self.custom_title => identity.title = record.get("aiTitle").string(),
            b"permission-mode" => {
                first(&mut identity.permission_mode, record.get("permissionMode"));
                modes::read(record.get("permissionMode"), out);
            }
            b"ai-title" | b"summary" | b"mode" | b"last-prompt" | b"agent-name"
            | b"agent-color" | b"agent-setting" | b"worktree-state" | b"atis-latch"
            | b"pr-link" | b"relocated" | b"continued-in" | b"fork-context-ref"
            | b"call-started" | b"tools-used" | b"result" | b"rate_limit_event"
            | b"tool_use_summary" => {}
            other if other.starts_with(b"api-request") || other.starts_with(b"file-history") => {}
            _ => out.unknown(&kind.text()),
        }
    }
}

fn is_call(block_type: &[u8]) -> bool {
    matches!(block_type, b"tool_use" | b"server_tool_use" | b"mcp_tool_use")
}

fn only_calls(message: Value, out: &mut Out) {
    for block in message.get("content").items() {
        let [kind, id, name, input] = block.pick(["type", "id", "name", "input"]);
        if is_call(&kind.word()) {
            out.bare_call(TOOLS.call(&id.text(), &name.text()), &[Body::Json("input", input)]);
        }
    }
}

/// History can be written again under new uuids, but keeps its times and content. A call's or a
/// result's id lies at one end of the content, so the middle need not be hashed.
#[inline(never)]
fn content_mark(timestamp: Value, message: Value) -> Option<u64> {
    const END: usize = 112;
    let content = message.get("content").raw();
    if !timestamp.exists() || content.is_empty() {
        return None;
    }
    let (start, rest) = content.split_at(content.len().min(END));
    let parts = [timestamp.raw(), start, &rest[rest.len().saturating_sub(END)..]];
    Some(parts.iter().fold(content.len() as u64, |seed, part| xxh3_64_with_seed(part, seed)))
}

pub fn read_usage(usage: Value) -> Usage {
    let keys =
        ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    let [input, output, cache_read, cache_write] = usage.pick(keys).map(Value::int);
    Usage { input, output, cache_read, cache_write, ..Usage::default() }.cache_beside_input()
}

impl Reader for ClaudeReader<'_> {
    fn record(&mut self, record: Value, out: &mut Out) {
        let [kind, message, uuid, parent, session, cwd, timestamp, sidechain, forked, parent_call] =
            record.pick([
                "type",
                "message",
                "uuid",
                "parentUuid",
                "sessionId",
                "cwd",
                "timestamp",
                "isSidechain",
                "forkedFrom",
                "parent_tool_use_id",
            ]);
        let time = time::read(timestamp);
        if out.wants_only_calls() && kind.is("assistant") && cwd.exists() {
            assign(&mut out.state.stamp.cwd, cwd);
            out.state.stamp.time = time;
            return only_calls(message, out);
        }
        if !self.seen_message {
            if uuid.exists() || record.get("agentId").exists() {
                self.introduce(record, out);
            } else {
                self.opened = self.opened.into_iter().chain(time).min();
            }
        }
        let identity = &mut out.state.identity;
        if identity.version.is_none() || identity.first_prompt.is_none() {
            first(&mut identity.session_id, session.or(record.get("session_id")));
            first(&mut identity.version, record.any(&["version", "claude_code_version"]));
            first(&mut identity.branch, record.get("gitBranch"));
            first(&mut identity.permission_mode, record.get("permissionMode"));
        }
        if forked.exists() {
            first(&mut identity.forked_from, forked.get("sessionId"));
        }
        out.stamp_as_owner();
        assign(&mut out.state.stamp.id, uuid);
        match content_mark(timestamp, message) {
            Some(mark) => out.identify(mark),
            None => out.identify_by_id(uuid, record),
        }
        out.descend(uuid, || {
            if parent.exists() { parent } else { record.any(&["logicalParentUuid"]) }
        });
        let stamp = &mut out.state.stamp;
        if stamp.session.is_empty() {
            stamp.session.clone_from(&self.fallback);
        }
        if session.exists()
            && !self.fixed_session
            && !json::same(session.raw(), stamp.session.as_bytes())
        {
            assign(&mut stamp.session, session);
            stamp.origin = Origin::Foreign;
        }
        if cwd.exists() {
            assign(&mut stamp.cwd, cwd);
        }
        stamp.time = time;
        let before_opening =
            matches!((time, self.opened), (Some(time), Some(opened)) if time < opened);
        let replayed =
            self.replayable.as_ref().is_some_and(|all| all.contains(&replay::mark(uuid)));
        if replayed || forked.exists() || before_opening && uuid.exists() && stamp.agent.is_empty()
        {
            stamp.origin = Origin::Forked;
        } else if uuid.exists() && time.is_some() {
            // Copied history is a prefix; past it, an old time means nothing.
            self.opened = None;
        }
        if stamp.agent.is_empty() && sidechain.is_true() {
            self.inline_agent(record, out);
        } else if let Some(call) = parent_call.string() {
            // The SDK stream names a subagent only by the call that started it.
            out.link(&call, &call, "event");
            out.state.stamp.agent = call;
        }
        if !uuid.exists() {
            return self.content(record, kind, message, out);
        }
        self.branches.enter(parent, out);
        self.content(record, kind, message, out);
        self.branches.leave(record, uuid, out);
    }

    fn finish(&mut self, out: &mut Out) {
        self.user.results.finish(out);
        if out.state.identity.session_id.is_none() && !self.fallback.is_empty() {
            out.state.identity.session_id = Some(self.fallback.clone());
        }
    }
}
