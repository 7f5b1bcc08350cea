//! Copilot's events, and the one-object form that came before them.

use std::collections::HashSet;
use std::collections::hash_map::{Entry, HashMap};

use super::TOOLS;
use super::is_known;
use crate::harness::{Reader, number_after};
use crate::io::json::Value;
use crate::model::time;
use crate::model::{Body, EventType, Kind, Origin, Outcome, Usage, assign, first};
use crate::read::Out;

#[derive(Default)]
pub struct CopilotReader {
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

impl CopilotReader {
    fn complete(&mut self, data: Value, out: &mut Out) {
        let [id, success, result, error] = data.pick(["toolCallId", "success", "result", "error"]);
        let (id, content) = (id.text(), result.get("content").or(result));
        let bodies = [
            Body::Json("output", content.or(error)),
            Body::Json("output.detailed", result.get("detailedContent")),
        ];
        if self.own_commands.contains(&*id) {
            return out.say(EventType::Context, &bodies);
        }
        // A command that exits non-zero still has `success: true`.
        let stated = || {
            out.called(&id).filter(|(_, kind)| *kind == Kind::Shell)?;
            [content, result.get("detailedContent")].into_iter().find_map(|value| {
                let text = value.text();
                let last = text.trim_end().lines().last().filter(|last| last.starts_with('<'))?;
                number_after(last, "exit code")
            })
        };
        let shell = data.get("shellExecution").or(result.get("shellExecution"));
        let outcome = match shell.get("exitCode").int().or_else(stated) {
            _ if matches!(&*error.get("code").word(), b"denied" | b"rejected") => Outcome::Denied,
            _ if success.is_false() => Outcome::Failed,
            code => code.map_or(Outcome::Ok, Outcome::of_exit),
        };
        out.result(&id, outcome, &bodies);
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
                b"tool" => out.result(&message.get("tool_call_id").text(), Outcome::Unknown, &text),
                _ => out.say(EventType::Context, &text),
            }
            for request in message.get("tool_calls").items() {
                let [name, arguments] = request.get("function").pick(["name", "arguments"]);
                call(request.get("id"), name, arguments, out);
            }
        }
    }
}

impl Reader for CopilotReader {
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
            first(&mut identity.branch, data.get("context").get("branch"));
        }
        out.stamp_as_owner();
        out.identify(id.raw(), record);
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
        assign(&mut stamp.id, id);
        stamp.agent_type = self.types.get(&stamp.agent).cloned().unwrap_or_default();
        let text = [Body::Json("text", content)];
        match &*kind {
            "session.start" | "session.resume" | "session.context_changed" => {
                if let Some(cwd) = data.get("context").or(data).get("cwd").string() {
                    stamp.cwd = cwd;
                }
            }
            "user.message" => {
                let source = data.get("source").text();
                let spoken_as = if !stamp.agent.is_empty() || source.starts_with("agent-") {
                    EventType::Brief
                } else if !matches!(&*source, "" | "user")
                    || data.get("isAutopilotContinuation").is_true()
                {
                    EventType::Context
                } else {
                    EventType::Prompt
                };
                out.say(spoken_as, &text);
            }
            "assistant.message" => {
                first(&mut out.state.identity.model, model);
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
                    out.state.stamp.origin = Origin::Echo;
                }
                call(call_id, data.get("toolName"), data.get("arguments"), out);
            }
            "tool.execution_complete" => self.complete(data, out),
            "permission.completed"
                if data.get("result").get("kind").word().starts_with(b"denied") =>
            {
                out.settle(&call_id.text(), Outcome::Denied);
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
            "system.message" | "system.notification" => out.say(EventType::Context, &text),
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
