//! Copilot's events, and the one-object form that came before them.

use std::collections::HashSet;
use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;

use super::TOOLS;
use super::results::Results;
use super::{fork, is_known};
use crate::harness::{Context, Reader, tagged};
use crate::io::json::Value;
use crate::model::time::{self, Micros};
use crate::model::{
    Behind, Body, Checks, EventType, Origin, Reason, TriggerKind, Usage, Verdict, assign, first,
};
use crate::read::Out;

#[derive(Default)]
pub struct CopilotReader<'a> {
    /// Where the file lies, until it has been searched for a fork's note.
    pub place: Option<(&'a Path, Context<'a>)>,
    /// The lines before this one are copies from the session that this one was forked from.
    own_from: u64,
    results: Results,
    /// By a schedule's id: the record that made it.
    schedules: HashMap<String, String>,
    /// The selected model, for messages that do not name theirs.
    model: String,
    /// The main agent's last message asked for no tool, so its turn is over.
    is_idle: bool,
    /// Spawning call to agent id, for lines that name only the call.
    by_call: HashMap<String, String>,
    types: HashMap<String, String>,
    /// The calls that the person ran.
    own_commands: HashSet<String>,
    /// Three overlapping records of tokens, of which the fullest one is used.
    has_usage_records: bool,
    shutdown: Vec<(String, Usage)>,
    output_only: HashMap<(String, String), Usage>,
    /// Each agent's latest API call and its output, which several messages can repeat.
    replies: HashMap<String, (String, i64)>,
}

fn read_usage(usage: Value) -> Usage {
    let keys =
        ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens", "reasoningTokens"];
    let [input, output, cache_read, cache_write, reasoning] = usage.pick(keys).map(Value::int);
    Usage { input, output, cache_read, cache_write, reasoning, total_input: None }
        .cache_inside_input()
}

fn call(id: Value, name: Value, arguments: Value, out: &mut Out) {
    let body = if arguments.is_string() {
        Body::Encoded("input", arguments)
    } else {
        Body::Json("input", arguments)
    };
    out.call(TOOLS.call(&id.text(), &name.text()), &[body]);
}

impl CopilotReader<'_> {
    fn complete(&mut self, data: Value, out: &mut Out) {
        let [id, result, error] = data.pick(["toolCallId", "result", "error"]);
        let (id, content) = (id.text(), result.get("content").or(result));
        let bodies = [
            Body::Json("output", content.or(error)),
            Body::Json("output.detailed", result.get("detailedContent")),
        ];
        if self.own_commands.contains(&*id) {
            return out.say(EventType::Context, &bodies);
        }
        self.results.complete(&id, data, &bodies, out);
    }

    /// Looks for a fork's note once, at the first event after the header.
    fn is_copy(&mut self, time: Option<Micros>, out: &mut Out) -> bool {
        if let Some((path, context)) = self.place.take() {
            // A listing reads no further unless the event is older than the session.
            let is_older =
                time.zip(out.state.identity.started).is_some_and(|(own, start)| own < start);
            let session = out
                .state
                .identity
                .session_id
                .as_deref()
                .filter(|_| is_older || !out.wants_only_heads());
            if let Some(fork) = session.and_then(|session| fork::find(path, session, context)) {
                (out.state.identity.forked_from, self.own_from) = (Some(fork.source), fork.line);
            }
        }
        out.state.at.line.is_some_and(|line| line < self.own_from)
    }

    fn message(&mut self, data: Value, out: &mut Out) {
        let [content, source, continues] =
            data.pick(["content", "source", "isAutopilotContinuation"]);
        let (source, text) = (source.text(), content.text());
        let is_main = out.state.stamp.agent.is_empty();
        let spoken_as = if !is_main || source.starts_with("agent-") {
            let sender = source.trim_start_matches("agent-");
            let behind = || match self.by_call.iter().find(|(_, agent)| *agent == sender) {
                _ if !self.is_idle => Behind::Current,
                Some((spawn, _)) => Behind::Call(spawn),
                None => Behind::Nobody,
            };
            out.trigger(TriggerKind::Peer, &text, behind);
            EventType::Brief
        } else if let Some(id) = source.strip_prefix("schedule-") {
            let behind = self.schedules.get(id).map_or(Behind::Nobody, |made| Behind::Call(made));
            out.trigger(TriggerKind::Schedule, &text, || behind);
            EventType::Context
        } else if source.starts_with("command-") {
            // A slash command made these words, and what the person typed is not recorded.
            out.lose_prompt();
            EventType::Context
        } else if continues.is_true() {
            out.trigger(TriggerKind::Goal, &text, || Behind::Current);
            EventType::Context
        } else if matches!(&*source, "" | "user") {
            EventType::Prompt
        } else {
            EventType::Context
        };
        self.is_idle &= !is_main;
        out.say(spoken_as, &[Body::Json("text", content)]);
    }

    fn permissions(data: Value, out: &mut Out) {
        let [mode, allows_all] = data.pick(["mode", "allowAllPermissions"]);
        let named = if allows_all.is_true() { "allow-all" } else { "manual" };
        let mode = mode.str().unwrap_or(named.into());
        out.permission_mode(
            &mode,
            if mode == "allow-all" { Checks::Bypassed } else { Checks::Asked },
        );
    }

    fn count_output(&mut self, data: Value, agent: &str) {
        let [tokens, api_call, model] = data.pick(["outputTokens", "apiCallId", "model"]);
        let Some(mut output) = tokens.int() else { return };
        if let Some(api_call) = api_call.string() {
            let latest = self.replies.entry(agent.to_owned()).or_default();
            let counted = if latest.0 == api_call { latest.1 } else { 0 };
            *latest = (api_call, output.max(counted));
            output = latest.1.saturating_sub(counted);
        }
        let total = self.output_only.entry((agent.to_owned(), model.text().into_owned()));
        total.or_default().add(&Usage { output: Some(output), ..Usage::default() }, 1);
    }

    /// The oldest form: one object with chat roles.
    fn chat(record: Value, out: &mut Out) {
        out.state.identity.session_id = record.get("sessionId").string();
        out.stamp_as_owner();
        out.state.identity.started = time::read(record.get("startTime"));
        for message in record.get("chatMessages").items() {
            let text = [Body::Json("text", message.get("content"))];
            match &*message.get("role").word() {
                b"user" => out.say(EventType::Prompt, &text),
                b"assistant" => out.say(EventType::Message, &text),
                // This form does not say whether a call worked.
                b"tool" => {
                    out.result(&message.get("tool_call_id").text(), Verdict::UNRECOGNISED, &text)
                }
                _ => out.say(EventType::Context, &text),
            }
            for request in message.get("tool_calls").items() {
                let [name, arguments] = request.get("function").pick(["name", "arguments"]);
                call(request.get("id"), name, arguments, out);
            }
        }
    }
}

impl Reader for CopilotReader<'_> {
    fn record(&mut self, record: Value, out: &mut Out) {
        let [kind, data, id, timestamp, agent] =
            record.pick(["type", "data", "id", "timestamp", "agentId"]);
        if record.get("chatMessages").is_array() {
            return Self::chat(record, out);
        }
        let [content, call_id, parent_call, model] =
            data.pick(["content", "toolCallId", "parentToolCallId", "model"]);
        let kind = kind.text();
        if kind == "session.start" {
            let identity = &mut out.state.identity;
            if identity.version.is_none() {
                identity.session_id = data.get("sessionId").string().or(identity.session_id.take());
            }
            first(&mut identity.version, data.get("copilotVersion"));
            first(&mut identity.model, data.get("selectedModel"));
            assign(&mut self.model, data.get("selectedModel"));
            first(&mut identity.branch, data.get("context").get("branch"));
        }
        out.stamp_as_owner();
        assign(&mut out.state.stamp.id, id);
        out.identify_by_id(id, record);
        if kind != "session.start" && self.is_copy(time::read(timestamp), out) {
            out.state.stamp.origin = Origin::Forked;
        }
        if let Some(call) = parent_call.string() {
            let known = agent.string().or_else(|| self.by_call.get(&call).cloned());
            out.state.stamp.agent = known.unwrap_or_else(|| call.clone());
            if let Entry::Vacant(unseen) = self.by_call.entry(call) {
                let agent = out.state.stamp.agent.clone();
                out.link(unseen.key(), &agent, "event");
                unseen.insert(agent);
            }
        } else {
            assign(&mut out.state.stamp.agent, agent);
        }
        let stamp = &mut out.state.stamp;
        stamp.time = time::read(timestamp);
        stamp.agent_type = self.types.get(&stamp.agent).cloned().unwrap_or_default();
        let text = [Body::Json("text", content)];
        match &*kind {
            "session.start" | "session.resume" | "session.context_changed" => {
                if let Some(cwd) = data.get("context").or(data).get("cwd").string() {
                    stamp.cwd = cwd;
                }
            }
            "user.message" => self.message(data, out),
            "session.permissions_changed" => Self::permissions(data, out),
            "session.model_change" => assign(&mut self.model, data.get("newModel")),
            "session.schedule_created" => {
                // No call need have made it, so the turn is remembered under the record's id.
                out.descend(id, || id);
                let name = data.get("id").int().map(|n| n.to_string()).or(data.get("id").string());
                self.schedules.extend(name.zip(id.string()));
            }
            "assistant.message" => {
                first(&mut out.state.identity.model, model);
                let stamp = &mut out.state.stamp;
                assign(&mut stamp.model, model);
                if stamp.agent.is_empty() {
                    self.is_idle = data.get("toolRequests").items().next().is_none();
                    if !model.exists() {
                        stamp.model.clone_from(&self.model);
                    }
                }
                out.say(EventType::Thinking, &[Body::Json("thinking", data.get("reasoningText"))]);
                out.say(EventType::Message, &text);
                for request in data.get("toolRequests").items() {
                    let [id, name, arguments] = request.pick(["toolCallId", "name", "arguments"]);
                    call(id, name, arguments, out);
                }
                if out.wants_usage() {
                    self.count_output(data, &out.state.stamp.agent);
                }
            }
            "assistant.reasoning" => {
                out.say(EventType::Thinking, &[Body::Json("thinking", content)])
            }
            "tool.execution_start" => {
                if self.own_commands.contains(&*call_id.text()) {
                    return out
                        .say(EventType::Context, &[Body::Encoded("input", data.get("arguments"))]);
                }
                if out.called(&call_id.text()).is_some() {
                    out.state.stamp.origin = out.state.stamp.origin.max(Origin::Echo);
                }
                call(call_id, data.get("toolName"), data.get("arguments"), out);
                self.results.note_call(call_id, data.get("arguments"));
            }
            "tool.execution_complete" => self.complete(data, out),
            "permission.requested" => self.results.requested(data),
            "permission.completed" => self.results.decided(data, out),
            "subagent.failed" => {
                out.settle(&call_id.text(), Verdict::ERROR, &data.get("error").text())
            }
            "subagent.completed"
                if out.verdict(&call_id.text()).is_some_and(|own| own.is(Reason::Running)) =>
            {
                let cancelled = data.get("cancelled").is_true();
                out.settle(
                    &call_id.text(),
                    if cancelled { Verdict::of(Reason::Killed) } else { Verdict::OK },
                    "",
                );
            }
            "tool.user_requested" => {
                self.own_commands.extend(call_id.string());
                let [tool, arguments] = data.pick(["toolName", "arguments"]);
                let command = Body::Json("input.command", arguments.get("command").or(arguments));
                out.command(TOOLS.call(&call_id.text(), &tool.text()), &[command]);
            }
            "subagent.started" => {
                let agent = agent.or(call_id).text().into_owned();
                out.link(&call_id.text(), &agent, "event");
                self.types.insert(agent.clone(), data.get("agentName").text().into_owned());
                self.by_call.insert(call_id.text().into_owned(), agent);
            }
            "system.message" => out.say(EventType::Context, &text),
            "system.notification" => {
                let call = self.results.notification(data.get("kind"), out);
                if let Some(call) = call.filter(|_| self.is_idle) {
                    let notice = content.text();
                    let words = tagged(&notice, "system_notification").unwrap_or(&notice);
                    out.trigger(TriggerKind::Notification, words, || Behind::Call(&call));
                }
                out.say(EventType::Context, &text);
            }
            "session.usage_record" if out.wants_usage() => {
                self.has_usage_records = true;
                let usage = data.get("usage");
                out.usage(&usage.get("model").or(model).text(), &read_usage(usage));
            }
            "session.shutdown" if data.get("modelMetrics").members().next().is_some() => {
                let metrics = data.get("modelMetrics").members();
                self.shutdown =
                    metrics.map(|(m, v)| (m.text().into(), read_usage(v.get("usage")))).collect();
                // Only what a resumed session spends from here on is not in those totals.
                self.output_only.clear();
            }
            other if is_known(other) => {}
            other => out.unknown(other),
        }
    }

    fn finish(&mut self, out: &mut Out) {
        out.stamp_as_owner();
        out.state.stamp.origin = Origin::Own;
        if self.has_usage_records {
            return;
        }
        for (model, usage) in &self.shutdown {
            out.usage(model, usage);
        }
        for ((agent, model), usage) in self.output_only.drain() {
            out.state.stamp.agent = agent;
            out.usage(&model, &usage);
        }
    }
}
