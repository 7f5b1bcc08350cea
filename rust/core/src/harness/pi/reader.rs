//! Pi's messages, and those of the agents that its subagent extension keeps inside a result.

use super::wording::{FILE, SKILL};
use super::{Entries, of_result};
use crate::harness::Reader;
use crate::io::json::Value;
use crate::model::{Body, EventType, Kind, assign, time};
use crate::read::Out;

pub struct PiReader {
    entries: Entries,
}

/// What follows the files that `pi @file` puts before a prompt.
fn after_files(mut text: &str) -> &str {
    while let Some((_, rest)) = text.strip_prefix(FILE).and_then(|own| own.split_once("</file>\n"))
    {
        text = rest;
    }
    text
}

/// The command that a person typed, from the skill's text that took its place.
fn skill_command(text: &str) -> Option<String> {
    let (name, rest) = text.strip_prefix(SKILL)?.split_once('"')?;
    let arguments = rest.split_once("\n</skill>")?.1.trim();
    Some(format!("/skill:{name} {arguments}").trim_end().to_owned())
}

fn user(content: Value, out: &mut Out) {
    let whole = Body::Json("text", content);
    if !out.state.stamp.agent.is_empty() {
        return out.say(EventType::Brief, &[whole]);
    }
    let text = whole.text();
    let words = after_files(&text);
    if let Some(command) = skill_command(&text) {
        out.say_as(EventType::Prompt, &command, &[whole]);
    } else if words.len() < text.len() && !words.trim().is_empty() {
        out.say(EventType::Prompt, &[Body::Text("text", words)]);
    } else {
        out.say(EventType::Prompt, &[whole]);
    }
}

impl PiReader {
    pub fn new(entries: Entries) -> Self {
        Self { entries }
    }

    /// Such an agent has no file and no id, so it is named after its place in the result.
    fn subagents(&mut self, call: &str, runs: Value, out: &mut Out) {
        let above = out.state.stamp.clone();
        for (place, run) in runs.items().enumerate() {
            let [agent_type, messages] = run.pick(["agent", "messages"]);
            let name = format!("{call}:{place}");
            if messages.is_array() {
                out.link(call, &name, "result");
            }
            out.state.stamp.agent = name;
            assign(&mut out.state.stamp.agent_type, agent_type);
            for message in messages.items() {
                out.state.stamp.time = time::read(message.get("timestamp")).or(above.time);
                self.message(message, out);
            }
        }
        out.state.stamp = above;
    }

    fn message(&mut self, message: Value, out: &mut Out) {
        let [role, content, id, details] =
            message.pick(["role", "content", "toolCallId", "details"]);
        match &*role.word() {
            b"user" => user(content, out),
            b"assistant" => {
                self.entries.assistant(message, out);
                Entries::usage(message, out);
            }
            b"toolResult" => {
                let (id, name) = (self.entries.answered(id), message.get("toolName").text());
                let kind = super::TOOLS.call(&id, &name).kind;
                if kind == Kind::Spawn {
                    self.subagents(&id, details.get("results"), out);
                }
                out.result(&id, of_result(message, kind), &[Body::Json("output", content)]);
            }
            _ => self.entries.other(message, out),
        }
    }
}

impl Reader for PiReader {
    fn record(&mut self, record: Value, out: &mut Out) {
        if let Some(message) = self.entries.entry(record, out) {
            self.message(message, out);
        }
    }

    fn fragment(&mut self, bytes: &[u8], out: &mut Out) {
        Entries::fragment(bytes, out);
    }

    fn finish(&mut self, out: &mut Out) {
        self.entries.finish(out);
    }
}
