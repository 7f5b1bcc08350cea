//! Codex's records, from the envelope-less form to 0.177.3.

use std::collections::VecDeque;
use std::path::Path;

use super::TOOLS;
use super::children::{self, Children};
use super::history::History;
use super::scripts::Scripts;
use super::user::UserRole;
use super::{root_of, thread_in_name, tools, verdict};
use crate::harness::source::with_parts;
use crate::harness::{Context, Reader};
use crate::io::json::{self, Value};
use crate::model::time;
use crate::model::{
    Body, Checks, EventType, Origin, Outcome, Reason, Usage, Verdict, assign, first,
};
use crate::read::Out;

pub struct CodexReader<'a> {
    path: &'a Path,
    context: Context<'a>,
    thread: Option<String>,
    /// Damage came before any header.
    lost_start: bool,
    forked_from: String,
    history: History,
    scripts: Scripts,
    /// Verdicts that were recorded before the call's output, which does not repeat them.
    ran: VecDeque<(String, Verdict)>,
    /// Processes that outlived their call, and the calls that poll them.
    running: VecDeque<(i64, String)>,
    total: Vec<u8>,
    user: UserRole,
    children: Children,
    /// The agent that the latest `close_agent` names.
    closing: String,
}

fn remember<T>(list: &mut VecDeque<T>, item: T) {
    if list.len() == 256 {
        list.pop_front();
    }
    list.push_back(item);
}

/// An argv array as it is printed, so that the printed form can be searched for.
fn joined(command: Value) -> String {
    command.items().map(Value::text).collect::<Vec<_>>().join(" ")
}

impl<'a> CodexReader<'a> {
    pub fn new(path: &'a Path, context: Context<'a>) -> Self {
        Self {
            path,
            context,
            thread: None,
            lost_start: false,
            forked_from: String::new(),
            history: History::Own,
            scripts: Scripts::default(),
            ran: VecDeque::new(),
            running: VecDeque::new(),
            total: Vec::new(),
            user: UserRole::default(),
            children: Children::default(),
            closing: String::new(),
        }
    }

    fn named(&self) -> Option<String> {
        with_parts(self.path, |parts| thread_in_name(parts).map(str::to_owned))
    }

    fn name_by_file(&self, out: &mut Out) {
        if out.state.identity.session_id.is_none() {
            out.state.identity.session_id = self.named();
        }
    }

    fn header(&mut self, meta: Value, out: &mut Out) {
        let id = meta.get("id").text().into_owned();
        if self.thread.is_none() && self.lost_start {
            // With the file's own header gone, this one may open a copy. The name says.
            self.thread = self.named().filter(|named| *named != id);
            if self.thread.is_some() {
                out.state.identity.session_id.clone_from(&self.thread);
                out.state.identity.parent_id = Some(id.clone());
            }
        }
        if let Some(thread) = &self.thread {
            // Only the first header is this file's; another thread's opens its copied history.
            // A fork of a fork has a third header, but the nearest source holds all that it does.
            if *thread != id && matches!(self.history, History::Own) {
                self.history = History::copied_from(&id, self.path, self.context);
                self.forked_from = id;
            } else if *thread != id {
                self.history.confirm();
            }
            return;
        }
        let subagent = meta.get("source").get("subagent");
        let spawn = subagent.get("thread_spawn");
        let parent = meta.get("parent_thread_id").or(spawn.get("parent_thread_id")).string();
        let identity = &mut out.state.identity;
        let root = meta.get("session_id").string().filter(|root| *root != id);
        let child = subagent.exists() || parent.is_some();
        let walked = || Some(root_of(parent.as_ref()?, self.path, self.context));
        identity.session_id = child.then(|| root.or_else(walked)).flatten().or(Some(id.clone()));
        identity.agent_id = child.then(|| id.clone());
        let role = spawn.any(&["agent_role", "agent_type"]).or(subagent.get("other"));
        identity.agent_type = role.or(subagent).string();
        identity.aliases.extend(spawn.get("agent_path").or(meta.get("agent_path")).string());
        identity.parent_id = parent.or(meta.get("forked_from_id").string());
        identity.forked_from = meta.get("forked_from_id").string().filter(|_| !child);
        identity.version = meta.get("cli_version").string();
        identity.branch = meta.get("git").get("branch").string();
        identity.started = time::read(meta.get("timestamp")).or(out.state.stamp.time);
        assign(&mut out.state.stamp.cwd, meta.get("cwd"));
        self.forked_from = identity.parent_id.clone().unwrap_or_default();
        self.thread = Some(id);
        if let Some(start) = meta.get("subagent_history_start_ordinal").int() {
            self.history = History::Before(start);
        } else if let Some(source) = meta.get("forked_from_id").string()
            && !meta.get("history_base").exists()
        {
            self.history = History::forked_from(&source, self.path, self.context);
            self.forked_from = source;
        }
        out.stamp_as_owner();
    }

    fn stamp(&mut self, ordinal: Value, payload: Value, out: &mut Out) {
        out.stamp_as_owner();
        let origin = self.history.origin(ordinal, payload, self.thread.as_deref().unwrap_or(""));
        let stamp = &mut out.state.stamp;
        stamp.origin = origin;
        if origin == Origin::Inherited {
            stamp.agent_type.clear();
            if stamp.agent.is_empty() || stamp.session == self.forked_from {
                stamp.session.clone_from(&self.forked_from);
                stamp.agent.clear();
            } else {
                stamp.agent.clone_from(&self.forked_from);
            }
        }
    }

    /// A turn's or a thread's settings, in force from here on.
    fn settings(settings: Value, out: &mut Out) {
        let [model, policy, sandbox, profile] =
            settings.pick(["model", "approval_policy", "sandbox_policy", "permission_profile"]);
        assign(&mut out.state.stamp.model, model);
        let policy = policy.members().next().map_or(policy, |(name, _)| name);
        let is_open = sandbox.any(&["type", "mode"]).is("danger-full-access")
            || !sandbox.exists() && profile.get("type").is("disabled");
        let checks = match (policy.is("never"), is_open) {
            (true, true) => Checks::Bypassed,
            (true, false) => Checks::Sandboxed,
            (false, _) => Checks::Asked,
        };
        out.permission_mode(&policy.text(), checks);
    }

    fn call(&mut self, id: &str, name: &str, input: Value, out: &mut Out) {
        let text = input.text();
        self.user.is_idle = false;
        if name == tools::SCRIPT && input.is_string() {
            let call = self.scripts.start(id, &text);
            return out.call(call, &[Body::Script("input", input)]);
        }
        let read = |arguments: Value| {
            let [command, process, cell] = arguments.pick(["command", "session_id", "cell_id"]);
            (joined(command), process.int(), cell.int().or_else(|| cell.text().parse().ok()))
        };
        let (phrase, process, cell) =
            json::with_parsed(text.as_bytes(), read).unwrap_or_else(|| read(input));
        self.scripts.awaited = cell;
        self.user.note_call(id, name, &text);
        if name == "close_agent" {
            let target = |arguments: Value| arguments.any(&["target", "id"]).string();
            self.closing = json::with_parsed(text.as_bytes(), target).flatten().unwrap_or_default();
        }
        if let Some(process) = process {
            remember(&mut self.running, (process, id.to_owned()));
        }
        let body = if input.is_string() {
            Body::Encoded("input", input)
        } else {
            Body::Json("input", input)
        };
        out.call(TOOLS.call(id, name), &[body, Body::Text("input.command", &phrase)]);
    }

    /// The verdict of an output, in the light of the records of what ran.
    fn verdict(&self, id: &str, tool: &str, output: Value) -> Verdict {
        let said = verdict::of_output(output, tool);
        match self.ran.iter().find(|(call, _)| call == id).map(|&(_, ran)| ran) {
            // The output may know better who refused it, or that it was interrupted.
            Some(ran)
                if ran.outcome == said.outcome
                    && (ran.reason.is_none() || ran.is(Reason::Error)) =>
            {
                said.with_exit(said.exit_code.or(ran.exit_code))
            }
            // Older versions give a command that never started the exit code -1.
            Some(ran) if ran.exit_code == Some(-1) && said.outcome == Outcome::Denied => said,
            Some(ran) if matches!(ran.outcome, Outcome::Failed | Outcome::Denied) => ran,
            Some(ran) if said.outcome == Outcome::Unknown && !self.scripts.is_latest(id) => ran,
            // A script that was refused one command may have run others first.
            None if said.outcome == Outcome::Failed => {
                verdict::script_refusal(output).unwrap_or(said)
            }
            _ => said,
        }
    }

    /// What the reply of a tool for working with agents says about them. True if it spawned one.
    fn agents_reply(&mut self, id: &str, tool: &str, reply: Value, out: &mut Out) -> bool {
        let name = reply.any(&["agent_id", "task_name"]).text();
        match tool {
            "spawn_agent" if !name.is_empty() => {
                out.link(id, &name, "result");
                self.children.add(&name, id);
                return true;
            }
            "close_agent" => {
                let status = reply.any(&["previous_status", "status"]);
                self.children.status(&self.closing, status, true, out);
            }
            _ => self.children.statuses(reply.get("status"), out),
        }
        false
    }

    fn output(&mut self, id: &str, output: Value, out: &mut Out) {
        let tool = out.called(id).map_or("", |(tool, _)| tool).to_owned();
        let mut verdict = self.verdict(id, &tool, output);
        if matches!(&*tool, "spawn_agent" | "wait_agent" | "wait" | "close_agent") {
            let read = |reply: Value| self.agents_reply(id, &tool, reply, out);
            if json::with_parsed(output.text().as_bytes(), read) == Some(true) {
                verdict = Verdict::RUNNING;
            }
        }
        if self.scripts.is_latest(id) {
            let cell = verdict::running_cell(output);
            if cell.is_some() || verdict::left_a_process(output) {
                self.scripts.keep_latest(cell);
            } else if verdict.is_final {
                self.scripts.end_latest();
            }
        }
        let body = Body::Encoded("output", output);
        out.result(id, verdict, &[body]);
        let words = || if verdict.outcome == Outcome::Ok { String::new() } else { body.text() };
        if let Some(process) = verdict::running_process(output) {
            remember(&mut self.running, (process, id.to_owned()));
        } else if let Some(&(process, _)) = self.running.iter().find(|(_, call)| call == id) {
            // A poll can fail while its process goes on; only an exit code ends both.
            if verdict.exit_code.is_some() {
                self.end_process(process, verdict, &words(), out);
            }
        } else if tool == "wait" && verdict.is_final && self.scripts.awaited.is_some() {
            let script = self.scripts.waited_for();
            let ran =
                self.ran.iter().find(|(call, ran)| call == script && ran.outcome != Outcome::Ok);
            out.settle(script, ran.map_or(verdict, |&(_, ran)| ran), &words());
        }
    }

    /// Settles the call that started a process, and the polls that found it still running.
    fn end_process(&mut self, process: i64, verdict: Verdict, words: &str, out: &mut Out) {
        for (_, call) in self.running.iter().filter(|(other, _)| *other == process) {
            if out.verdict(call).is_some_and(|so_far| so_far.is(Reason::Running)) {
                out.settle(call, verdict, words);
            }
        }
        self.running.retain(|(other, _)| *other != process);
    }

    /// The conversation as the model saw it.
    fn item(&mut self, item: Value, out: &mut Out) {
        let [kind, role, content, name, call_id, id] =
            item.pick(["type", "role", "content", "name", "call_id", "id"]);
        let call = call_id.or(id).text();
        match &*kind.word() {
            b"message" | b"" if role.is("user") => {
                let about = item.get("internal_chat_message_metadata_passthrough");
                self.user.message(content, about.get("content_item_kinds"), &self.children, out);
            }
            b"message" | b"" if role.is("assistant") => {
                out.say(EventType::Message, &[Body::Json("text", content)]);
            }
            b"message" => out.say(EventType::Context, &[Body::Json("text", content)]),
            b"agent_message" => {
                let blocks = content.items().map(|block| block.any(&["text", "encrypted_content"]));
                let bodies: Vec<_> = blocks.map(|text| Body::Json("text", text)).collect();
                out.say(EventType::Brief, &bodies);
            }
            b"reasoning" => out.say(
                EventType::Thinking,
                &[Body::Json("thinking", item.get("summary")), Body::Json("thinking", content)],
            ),
            b"function_call" | b"custom_tool_call" => {
                self.call(&call, &name.text(), item.any(&["arguments", "input"]), out);
            }
            b"local_shell_call" => self.call(&call, "local_shell", item.get("action"), out),
            b"tool_search_call" => self.call(&call, "tool_search", item.get("arguments"), out),
            b"web_search_call" => {
                let call = if call.is_empty() {
                    format!("web_search:{}", out.state.records).into()
                } else {
                    call
                };
                self.call(&call, "web_search", item.get("action"), out);
                out.settle(&call, verdict::of_item(item), "");
            }
            b"image_generation_call" => {
                let input = [Body::Json("input.prompt", item.get("revised_prompt"))];
                out.call(TOOLS.call(&call, "image_generation"), &input);
                out.settle(&call, verdict::of_item(item), "");
            }
            other if other.ends_with(b"_output") => {
                self.output(&call, item.any(&["output", "tools"]), out)
            }
            b"additional_tools" | b"ghost_snapshot" | b"compaction" => {}
            _ if item.get("record_type").exists() => {}
            _ => out.unknown(&kind.text()),
        }
    }

    /// The call that an item's id stands for: itself, or the script that it ran in.
    fn owner(&self, item: Value, out: &Out) -> String {
        let id = item.any(&["call_id", "event_id", "id"]).text();
        let scripted = id.starts_with("exec-") && out.called(&id).is_none();
        let command = item.get("command").items().last().map(Value::text).unwrap_or_default();
        self.scripts.owner(&command).filter(|_| scripted).unwrap_or(&id).to_owned()
    }

    /// A record of what really ran, which in code mode only this record spells out.
    fn ran(&mut self, item: Value, tool: &str, input: &[Body], out: &mut Out) {
        let (id, verdict) = (self.owner(item, out), verdict::of_item(item));
        let known = out.called(&id).map(|(tool, kind)| (tool.to_owned(), kind));
        let call =
            known.as_ref().map_or(TOOLS.call(&id, tool), |(t, k)| TOOLS.call(&id, t).of_kind(*k));
        if item.get("source").is("user_shell") {
            return out.command(TOOLS.call("", "shell"), input);
        }
        out.call(call, input);
        let output = Body::Json("output", item.any(&["aggregated_output", "stdout", "result"]));
        let before = self.ran.iter().position(|(call, _)| *call == id);
        let verdict = match before.and_then(|place| self.ran.remove(place)) {
            Some((_, before)) if item.any(&["call_id", "id"]).raw().starts_with(b"exec-") => {
                match (before.outcome, verdict.outcome) {
                    (Outcome::Failed, _) => before,
                    (_, Outcome::Failed) => verdict,
                    (earlier, own) if earlier == own => verdict,
                    // Refused in part is not "never ran".
                    (Outcome::Denied, _) | (_, Outcome::Denied) => Verdict::ERROR,
                    _ => Verdict::UNRECOGNISED,
                }
            }
            Some((_, before)) if verdict.outcome == Outcome::Ok => before,
            _ => verdict,
        };
        let ends = !self.scripts.has_more_to_say(&id)
            && item.get("source").raw() != b"unified_exec_interaction"
            && verdict.outcome != Outcome::Unknown;
        // The output, which may follow, knows who refused a call and why one failed.
        let is_first = out.verdict(&id) == Some(Verdict::NO_RESULT) && known.is_some();
        let is_vague = verdict == Verdict::DENIED
            || verdict == Verdict::ERROR
            || verdict.exit_code == Some(-1);
        let said = match () {
            () if !ends => out.verdict(&id).unwrap_or(Verdict::NO_RESULT),
            () if is_first && is_vague => verdict.for_now(),
            () => verdict,
        };
        out.result(&id, said, &[output]);
        let process =
            self.running.iter().find(|(_, call)| *call == id).map(|&(process, _)| process);
        if let Some(process) = process.filter(|_| ends && verdict.exit_code.is_some()) {
            self.end_process(process, verdict, "", out);
        }
        remember(&mut self.ran, (id, verdict));
    }

    fn spawned(&mut self, item: Value, child: Value, out: &mut Out) {
        let call = self.owner(item, out);
        out.link(&call, &child.text(), "event");
        if out.called(&call).is_some_and(|(tool, _)| tool == "spawn_agent") {
            self.children.add(&child.text(), &call);
        }
    }

    /// What the user interface was told: mostly repeats, but also the only record of a spawn.
    fn event(&mut self, event: Value, out: &mut Out) {
        let item = if event.get("type").is("item_completed") { event.get("item") } else { event };
        let kind = item.get("type").word();
        if *kind == *b"token_count" {
            return self.tokens(item.get("info"), out);
        }
        let stamp = &mut out.state.stamp;
        if stamp.origin != Origin::Inherited {
            stamp.origin = Origin::Echo;
        }
        let text = item.any(&["message", "content", "text", "summary_text"]);
        match &*kind {
            b"user_message" | b"UserMessage" => {
                self.user.message(text, item.get(""), &self.children, out)
            }
            b"agent_message" | b"AgentMessage" | b"Plan" => {
                out.say(EventType::Message, &[Body::Json("text", text)]);
            }
            b"agent_reasoning" | b"Reasoning" => {
                out.say(EventType::Thinking, &[Body::Json("thinking", text)])
            }
            b"exec_command_end" | b"CommandExecution" => {
                let [command, cwd] = item.pick(["command", "cwd"]);
                let phrase = joined(command);
                let input = [
                    Body::Json("input.command", command),
                    Body::Text("input.phrase", &phrase),
                    Body::Json("input.cwd", cwd),
                ];
                self.ran(item, "exec_command", &input, out);
            }
            b"patch_apply_end" | b"FileChange" => {
                self.ran(
                    item,
                    "apply_patch",
                    &[Body::Json("input.changes", item.get("changes"))],
                    out,
                );
            }
            b"mcp_tool_call_end" | b"McpToolCall" => {
                let [tool, arguments] = item.get("invocation").or(item).pick(["tool", "arguments"]);
                self.ran(item, &tool.text(), &[Body::Json("input", arguments)], out);
            }
            b"sub_agent_activity" | b"SubAgentActivity" => {
                let [kind, child] = item.pick(["kind", "agent_thread_id"]);
                if kind.is("started") {
                    self.spawned(item, child, out);
                } else {
                    self.children.status(&child.text(), kind, false, out);
                }
            }
            b"collab_agent_spawn_end" => self.spawned(item, item.get("new_thread_id"), out),
            b"CollabAgentToolCall" if item.get("tool").is("spawn_agent") => {
                for child in item.get("receiver_thread_ids").items() {
                    self.spawned(item, child, out);
                }
            }
            b"CollabAgentToolCall" | b"collab_waiting_end" => {
                self.children.statuses(item.any(&["agents_states", "statuses"]), out);
            }
            b"thread_settings_applied" => Self::settings(item.get("thread_settings"), out),
            b"task_complete" | b"turn_complete" | b"turn_aborted" => {
                self.user.is_idle = true;
                children::ending(item).into_iter().for_each(|verdict| out.ended(verdict));
            }
            _ => {}
        }
    }

    /// The event repeats, and a fork starts from its parent's total: count only a change.
    fn tokens(&mut self, info: Value, out: &mut Out) {
        let [total, last] = info.pick(["total_token_usage", "last_token_usage"]);
        if !last.exists() || !out.wants_usage() || total.exists() && total.raw() == self.total {
            return;
        }
        total.raw().clone_into(&mut self.total);
        let keys = [
            "input_tokens",
            "output_tokens",
            "cached_input_tokens",
            "cache_write_input_tokens",
            "reasoning_output_tokens",
        ];
        let [input, output, cache_read, cache_write, reasoning] = last.pick(keys).map(Value::int);
        let usage = Usage { input, output, cache_read, cache_write, reasoning, total_input: None };
        let model = out.state.stamp.model.clone();
        out.usage(&model, &usage.cache_inside_input());
    }
}

impl Reader for CodexReader<'_> {
    fn record(&mut self, record: Value, out: &mut Out) {
        let [kind, payload, timestamp, ordinal, items] =
            record.pick(["type", "payload", "timestamp", "ordinal", "items"]);
        out.state.stamp.time = time::read(timestamp);
        if timestamp.exists() {
            out.identify_by_content(record);
        }
        if kind.is("session_meta") {
            self.header(payload, out);
            if out.state.records == 1 && !self.lost_start {
                return;
            }
        } else if items.is_array() {
            self.header(record.get("session"), out);
            return items.items().for_each(|item| self.item(item, out));
        } else if !kind.exists() && self.thread.is_none() && record.get("id").exists() {
            return self.header(record, out);
        } else if self.thread.is_none() {
            // The header is lost; the file's name still says whose it is.
            self.name_by_file(out);
        }
        self.stamp(ordinal, payload, out);
        match &*kind.word() {
            b"response_item" => self.item(payload, out),
            b"event_msg" => self.event(payload, out),
            b"turn_context" => {
                let [cwd, model, policy] = payload.pick(["cwd", "model", "approval_policy"]);
                if cwd.exists() {
                    assign(&mut out.state.stamp.cwd, cwd);
                }
                Self::settings(payload, out);
                if out.state.stamp.origin != Origin::Inherited {
                    first(&mut out.state.identity.model, model);
                    first(&mut out.state.identity.permission_mode, policy);
                }
            }
            b"session_meta"
            | b"compacted"
            | b"token_usage_record"
            | b"world_state"
            | b"inter_agent_communication_metadata" => {}
            _ if payload.exists() => out.unknown(&kind.text()),
            _ => self.item(record, out),
        }
    }

    fn fragment(&mut self, bytes: &[u8], out: &mut Out) {
        self.scripts.note_damage();
        // Most of a header is instructions, so a cut one still tends to name its thread and parent.
        if self.thread.is_none() && !std::mem::replace(&mut self.lost_start, true) {
            json::with_parsed(&json::closed(bytes), |record| {
                let [kind, payload] = record.pick(["type", "payload"]);
                if kind.is("session_meta") && payload.get("id").exists() {
                    self.header(payload, out);
                }
            });
        }
    }

    fn finish(&mut self, out: &mut Out) {
        self.name_by_file(out);
        self.children.finish(self.path, self.context, out);
    }
}
