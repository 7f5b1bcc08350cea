//! The logs and histories of a LingTai agent and of its runs.

use std::path::PathBuf;

use super::dispatch::{self, Dispatches};
use super::tools::{TOOLS, call};
use crate::harness::Reader;
use crate::io::disk;
use crate::io::json::{self, Value};
use crate::model::time;
use crate::model::{Body, EventType, Kind, Origin, Usage, Verdict, assign, first};
use crate::read::Out;

pub struct LingTaiReader<'a> {
    /// Whole calls are recorded, so the previews beside them are only repeats.
    pub detailed: bool,
    /// The calls are in another harness's transcript.
    pub previews_only: bool,
    /// Previews have no ids; a result goes to the oldest open call of its tool.
    pub open: Vec<(String, String)>,
    /// The run's `daemon.json`, which has its tokens.
    pub state: Option<PathBuf>,
    pub dispatches: Dispatches<'a>,
}

fn verdict(status: Value, result: Value) -> Verdict {
    let [code, inner] = result.pick(["exit_code", "status"]);
    match code.int() {
        _ if status.is("denied") || status.is("blocked") => Verdict::DENIED,
        Some(code) if code != 0 => Verdict::of_exit(code),
        _ if status.is("error") || inner.is("error") => Verdict::ERROR,
        Some(code) => Verdict::of_exit(code),
        None if matches!(&*status.or(inner).word(), b"ok" | b"success") => Verdict::OK,
        None => Verdict::UNRECOGNISED,
    }
}

impl LingTaiReader<'_> {
    fn preview(&mut self, record: Value, out: &mut Out) {
        let [name, arguments] = record.pick(["name", "args_preview"]);
        let body = [Body::Script("input", arguments)];
        if self.detailed {
            return out.say(EventType::Context, &body);
        }
        if self.previews_only {
            out.state.stamp.origin = Origin::Mirror;
        }
        let (name, text) = (name.text(), arguments.text());
        if text.ends_with("...[truncated]") {
            out.gap("LingTai kept only the first 500 characters of a call here");
        }
        let id = format!("{}:{}", out.state.stamp.agent, out.state.at.line.unwrap_or_default());
        let kind = json::with_parsed(text.as_bytes(), |arguments| call(&id, &name, arguments).kind);
        out.call(
            kind.map_or(TOOLS.call(&id, &name), |kind| TOOLS.call(&id, &name).of_kind(kind)),
            &body,
        );
        if self.open.len() < 1000 {
            self.open.push((name.into_owned(), id));
        }
    }

    fn preview_result(&mut self, record: Value, out: &mut Out) {
        let Some(i) = self.open.iter().position(|(name, _)| record.get("name").is(name)) else {
            return;
        };
        let (name, id) = self.open.remove(i);
        // The native shell says "ok" whatever the exit code was.
        let status = record.get("status");
        let native_shell = !self.previews_only && TOOLS.call(&id, &name).kind == Kind::Shell;
        if !native_shell || !status.is("ok") {
            out.result(&id, verdict(status, record.get("result")), &[]);
        }
    }

    fn result(&mut self, record: Value, out: &mut Out) {
        let [id, status, result] = record.pick(["tool_call_id", "status", "result"]);
        let id = id.text();
        let mut runs = Vec::new();
        if record.get("tool_name").is("daemon")
            && out.called(&id).is_none_or(|(_, kind)| kind == Kind::Spawn)
        {
            runs = self.dispatches.answered(&id, result, out);
        }
        let verdict = if runs.is_empty() { verdict(status, result) } else { Verdict::RUNNING };
        out.result(&id, verdict, &[Body::Json("output", result)]);
        if let Some(verdict) = out.awaits(&id).then(|| dispatch::ending(&runs)).flatten() {
            out.revise(&id, verdict, "");
        }
    }

    fn usage(record: Value, keys: [&str; 4], out: &mut Out) {
        let [input, output, reasoning, cache_read] = record.pick(keys).map(Value::int);
        let usage = Usage { input, output, reasoning, cache_read, ..Usage::default() };
        let model = out.state.identity.model.clone().unwrap_or_default();
        out.usage(&model, &usage.cache_inside_input());
    }
}

impl Reader for LingTaiReader<'_> {
    fn record(&mut self, record: Value, out: &mut Out) {
        let [event, kind, run, text, role] =
            record.pick(["event", "type", "run_id", "text", "role"]);
        out.stamp_as_owner();
        out.state.stamp.time = time::read(record.any(&["ts", "timestamp", "started_at"]));
        first(&mut out.state.identity.version, record.get("kernel_version"));
        let model = record.get("model");
        first(&mut out.state.identity.model, model);
        if model.exists() {
            assign(&mut out.state.stamp.model, model);
        }
        let name = event.or(kind).text();
        self.detailed |= name.starts_with("daemon_tool_");
        if name.starts_with("daemon_tool_") && out.state.stamp.agent.is_empty() {
            out.state.stamp.agent = run.or(record.get("em_id")).text().into_owned();
        }
        let has_id = record.get("tool_call_id").exists();
        if has_id {
            out.identify_by_content(record);
        }
        match name.strip_prefix("daemon_").unwrap_or(&name) {
            "tool_call" if has_id => {
                let [id, tool, arguments] = record.pick(["tool_call_id", "tool_name", "tool_args"]);
                if tool.is("daemon") {
                    self.dispatches.called(out.state.stamp.time);
                }
                out.call(
                    call(&id.text(), &tool.text(), arguments),
                    &[Body::Json("input", arguments)],
                );
            }
            "tool_result" if has_id => self.result(record, out),
            "tool_call" => self.preview(record, out),
            "tool_result" => self.preview_result(record, out),
            "text_input" => {
                let text = text.text();
                let stamped =
                    text.strip_prefix("[Current time:").and_then(|rest| rest.split_once("]\n"));
                let words = stamped.map_or(&*text, |(_, words)| words).trim();
                let spoken_as = if words.starts_with("[system") {
                    EventType::Context
                } else {
                    EventType::Prompt
                };
                out.say(spoken_as, &[Body::Text("text", words)]);
            }
            "cli_output" if record.get("stream").is("stderr") => {
                out.say(EventType::Context, &[Body::Json("text", text)]);
            }
            "diary" | "cli_output" => out.say(EventType::Message, &[Body::Json("text", text)]),
            "thinking" => out.say(EventType::Thinking, &[Body::Json("thinking", text)]),
            "error" => out.say(EventType::Context, &[Body::Json("text", record.get("message"))]),
            // A run's tokens are counted from its state.
            "llm_response" if name == "llm_response" && out.wants_usage() => {
                Self::usage(
                    record,
                    ["input_tokens", "output_tokens", "thinking_tokens", "cached_tokens"],
                    out,
                );
            }
            "" if role.is("assistant") => out.say(EventType::Message, &[Body::Json("text", text)]),
            "" if matches!(&*record.get("kind").word(), b"task" | b"followup") => {
                out.say(EventType::Brief, &[Body::Json("text", text)]);
            }
            // Tool results here are Python reprs inside JSON inside a string.
            "" if text.exists() => out.say(EventType::Context, &[Body::Script("text", text)]),
            "" if run.exists() => {
                out.say(EventType::Brief, &[Body::Json("task", record.get("task"))])
            }
            _ => {}
        }
    }

    /// A CLI backend's tokens are in that CLI's transcript, and are never added to these.
    fn finish(&mut self, out: &mut Out) {
        if let Some(state) =
            self.state.as_ref().filter(|_| !self.previews_only && out.wants_usage())
        {
            json::with_parsed(&disk::read_small(state).unwrap_or_default(), |state| {
                first(&mut out.state.identity.model, state.get("model"));
                Self::usage(state.get("tokens"), ["input", "output", "thinking", "cached"], out);
            });
        }
    }
}
