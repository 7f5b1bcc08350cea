//! Antigravity's steps, which arrive here in step order.

use std::collections::VecDeque;

use super::{TOOLS, verdict};
use crate::harness::source::is_uuid;
use crate::harness::{Reader, leading_id, tagged};
use crate::io::json::{self, Value};
use crate::model::time;
use crate::model::{Body, EventType, Kind, Usage};
use crate::read::Out;

pub struct AntigravityReader {
    id: String,
    /// Whether arguments are JSON text inside strings. A renamed file does not say.
    encoded: Option<bool>,
    /// The calls of the last response that have no result yet. Results come in call order.
    open: VecDeque<(String, Kind)>,
    step: Option<i64>,
    /// A step is missing since the last call or result, and it may have been a result.
    after_gap: bool,
}

fn looks_encoded(arguments: Value) -> bool {
    arguments.members().all(|(_, value)| value.is_string())
        && arguments.members().any(|(_, value)| value.raw().starts_with(b"\\\""))
}

/// Whether a step of this type can be the result of a call of this kind.
fn answers(step: Value, kind: Kind) -> bool {
    match (&*step.word(), kind) {
        (_, Kind::Other) => !step.is("INVOKE_SUBAGENT"),
        (b"RUN_COMMAND", _) => kind == Kind::Shell,
        (b"INVOKE_SUBAGENT", _) => kind == Kind::Spawn,
        (b"VIEW_FILE", _) => kind == Kind::Read,
        (b"CODE_ACTION", _) => matches!(kind, Kind::Write | Kind::Edit),
        (b"LIST_DIRECTORY" | b"GREP_SEARCH" | b"SEARCH_WEB", _) => kind == Kind::Search,
        (b"READ_URL_CONTENT", _) => kind == Kind::Fetch,
        _ => true,
    }
}

impl AntigravityReader {
    pub fn new(id: String, file_stem: &str) -> Self {
        let encoded = match file_stem {
            "transcript" => Some(true),
            "transcript_full" => Some(false),
            _ => None,
        };
        Self { id, encoded, open: VecDeque::new(), step: None, after_gap: false }
    }

    fn response(&mut self, record: Value, out: &mut Out) {
        // A result is sometimes never written.
        self.open.clear();
        self.after_gap = false;
        out.say(EventType::Thinking, &[Body::Json("thinking", record.get("thinking"))]);
        out.say(EventType::Message, &[Body::Json("text", record.get("content"))]);
        let step = record.get("step_index").int().unwrap_or_default();
        for (position, call) in record.get("tool_calls").items().enumerate() {
            let [name, arguments] = call.pick(["name", "args"]);
            let id = format!("{}:{step}:{position}", self.id);
            let encoded = self.encoded.unwrap_or_else(|| looks_encoded(arguments));
            if out.state.stamp.cwd.is_empty() {
                let cwd = arguments.get("Cwd").text();
                let decoded = json::with_parsed(cwd.as_bytes(), |inner| inner.text().into_owned());
                out.state.stamp.cwd = decoded.unwrap_or_else(|| cwd.into_owned());
            }
            // A cut argument no longer parses, so its escapes are undone as a script's are.
            let bodies = [Body::Encoded("input", arguments), Body::Script("input", arguments)];
            let plain = [Body::Json("input", arguments)];
            let name = name.text();
            let call = TOOLS.call(&id, &name);
            out.call(call, if encoded { &bodies } else { &plain });
            self.open.push_back((id.clone(), call.kind));
        }
        if out.wants_usage() {
            let keys = ["input_tokens", "output_tokens", "cache_read_tokens"];
            let [input, output, cache_read] = record.pick(keys).map(Value::int);
            let model = out.state.identity.model.clone().unwrap_or_default();
            out.usage(
                &model,
                &Usage { input, output, cache_read, ..Usage::default() }.cache_beside_input(),
            );
        }
    }

    fn result(&mut self, record: Value, out: &mut Out) {
        let [content, error] = record.pick(["content", "error"]);
        // A step can be missing, and then the calls before this one's have no result.
        let fits = |(_, kind): &(String, Kind)| answers(record.get("type"), *kind);
        if std::mem::take(&mut self.after_gap) && self.open.iter().filter(|c| fits(c)).count() > 1 {
            self.open.clear();
        }
        let answered = self.open.iter().position(fits);
        let call = answered.and_then(|place| self.open.drain(..=place).next_back());
        let (id, kind) = call.unwrap_or((String::new(), Kind::Other));
        let text = content.text();
        // The same ids recur in checkpoints and in files that the agent read; only this step counts.
        if kind == Kind::Spawn {
            for rest in text.split("\"conversationId\"").skip(1) {
                let child = leading_id(
                    rest.trim_start_matches(|c: char| c.is_whitespace() || ":\"".contains(c)),
                );
                out.link(&id, child, "content");
            }
        }
        out.result(
            &id,
            verdict::of_step(record, kind),
            &[Body::Json("output", content), Body::Json("output", error)],
        );
    }
}

impl Reader for AntigravityReader {
    fn record(&mut self, record: Value, out: &mut Out) {
        let [kind, source, content, created] =
            record.pick(["type", "source", "content", "created_at"]);
        out.state.stamp.time = time::read(created);
        if out.state.records == 1 {
            out.state.stamp.cwd = out.state.identity.cwd.clone().unwrap_or_default();
        }
        out.identify_by_content(record);
        let step = record.get("step_index").int();
        self.after_gap |=
            self.step.zip(step).is_some_and(|(last, own)| own.saturating_sub(last) > 1);
        self.step = step;
        if record.get("truncated_fields").items().next().is_some() {
            out.gap("Antigravity cut long fields here; only a transcript_full.jsonl has them");
        }
        let text = content.text();
        let sender =
            text.split_once("sender=").map(|(_, rest)| leading_id(rest)).filter(|id| is_uuid(id));
        match &*kind.word() {
            b"USER_INPUT" => {
                let setting =
                    tagged(&text, "USER_SETTINGS_CHANGE").and_then(|note| note.split_once(" to "));
                if let Some((_, rest)) = setting.filter(|(before, _)| before.contains("Model")) {
                    out.state.identity.model =
                        rest.split(". ").next().map(|name| name.trim_end_matches('.').to_owned());
                    out.state.stamp.model = out.state.identity.model.clone().unwrap_or_default();
                }
                let spoken_as = if out.state.stamp.agent.is_empty() {
                    EventType::Prompt
                } else {
                    EventType::Brief
                };
                out.say(
                    spoken_as,
                    &[Body::Text("text", tagged(&text, "USER_REQUEST").unwrap_or(&text))],
                );
            }
            b"PLANNER_RESPONSE" => self.response(record, out),
            b"SYSTEM_MESSAGE" if sender.is_some() => {
                // Parents get such messages too; only as a first step does one show parentage.
                let identity = &mut out.state.identity;
                // A file that has lost its start opens with a later step.
                let early = record.get("step_index").int().is_some_and(|step| step < 2);
                if out.state.records == 1 && early && identity.parent_id.is_none() {
                    identity.parent_id = sender.map(str::to_owned);
                    identity.session_id = sender.map(str::to_owned);
                    identity.agent_id = Some(self.id.clone());
                    out.stamp_as_owner();
                }
                out.say(EventType::Brief, &[Body::Json("text", content)]);
            }
            b"SYSTEM_MESSAGE"
            | b"CHECKPOINT"
            | b"EPHEMERAL_MESSAGE"
            | b"CONVERSATION_HISTORY"
            | b"ERROR_MESSAGE" => out.say(EventType::Context, &[Body::Json("text", content)]),
            b"GENERIC" if !source.is("SYSTEM") => self.result(record, out),
            _ if source.is("MODEL") => self.result(record, out),
            _ => out.unknown(&kind.text()),
        }
    }
}
