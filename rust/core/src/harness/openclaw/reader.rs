//! OpenClaw's messages.

use std::sync::Arc;

use super::background::Background;
use super::lineage::{Lineage, by_task};
use super::tools::TOOLS;
use super::wording::{BRIEF, MACHINE};
use super::{user, verdict};
use crate::harness::pi::Entries;
use crate::harness::{Reader, meaning};
use crate::io::json::Value;
use crate::model::{Behind, Body, EventType, Origin, TriggerKind, Verdict};
use crate::read::Out;

pub struct OpenClawReader {
    entries: Entries,
    lineage: Arc<Lineage>,
    background: Background,
    /// The model has answered since the last message in the user's role.
    is_answered: bool,
}

/// What kind of machine wrote a message, if it was not a person.
fn machine(provenance: Value, words: &str) -> Option<TriggerKind> {
    let [kind, tool] = provenance.pick(["kind", "sourceTool"]);
    let worded = meaning(MACHINE, words);
    match &*kind.word() {
        b"external_user" => None,
        b"inter_session" if tool.word().starts_with(b"subagent_") => {
            Some(TriggerKind::Notification)
        }
        b"inter_session" => Some(TriggerKind::Peer),
        b"" => worded,
        _ if tool.is("heartbeat") || tool.is("cron") => Some(TriggerKind::Schedule),
        _ => worded.or(Some(TriggerKind::Notification)),
    }
}

impl OpenClawReader {
    pub fn new(entries: Entries, lineage: Arc<Lineage>) -> Self {
        Self { entries, lineage, background: Background::default(), is_answered: false }
    }

    fn user(&mut self, message: Value, out: &mut Out) {
        let [content, provenance] = message.pick(["content", "provenance"]);
        let whole = Body::Json("text", content);
        let text = whole.text();
        let user::Parts { notices, internal, words } = user::split(&text);
        let mut call = None;
        for notice in notices {
            call = self.background.notice(notice, out).or(call);
        }
        let identity = &mut out.state.identity;
        if words.starts_with(BRIEF)
            && identity.agent_id.is_none()
            && identity.first_prompt.is_none()
        {
            // Its parent was not found, or was not looked for.
            identity.agent_id.clone_from(&identity.session_id);
            out.stamp_as_owner();
        }
        let is_bare = words.is_empty() && !text.trim().is_empty();
        let kind = machine(provenance, words).or(is_bare.then_some(TriggerKind::Notification));
        let is_main = out.state.stamp.agent.is_empty();
        let reported = internal.or(kind.and(Some(words)));
        let reported = reported.and_then(|report| self.background.report(report, out));
        let Some(kind) = kind else {
            let body = if words.len() < text.len() { Body::Text("text", words) } else { whole };
            return out.say(if is_main { EventType::Prompt } else { EventType::Brief }, &[body]);
        };
        // The answer to a request for approval comes on a line of its own, after a few sentences.
        let answer = words.lines().find(|line| line.starts_with("Exec "));
        let answered = answer.and_then(|line| self.background.notice(line, out));
        let sender = self.background.spawn_of(&provenance.get("sourceSessionKey").text());
        let call = sender.or(reported).or(answered).or(call);
        // A heartbeat only carries the notices that happened to be waiting.
        let call = call.as_deref().filter(|_| kind != TriggerKind::Schedule);
        let shown = if is_bare { &text } else { words };
        out.trigger(kind, shown, || call.map_or(Behind::Nobody, Behind::Call));
        let is_brief = kind == TriggerKind::Peer || words.starts_with(BRIEF);
        out.say(if is_brief { EventType::Brief } else { EventType::Context }, &[whole]);
    }

    fn assistant(&mut self, message: Value, out: &mut Out) {
        let [api, provider, content] = message.pick(["api", "provider", "content"]);
        // A copy of what was sent to a chat, or a note of the gateway's.
        if provider.is("openclaw") || provider.is("clawdbot") {
            return out.say(EventType::Context, &[Body::Json("text", content)]);
        }
        // A run can end with its last words again, and the sum of its tokens.
        if api.is("cli") && self.is_answered {
            out.state.stamp.origin = out.state.stamp.origin.max(Origin::Echo);
        } else {
            Entries::usage(message, out);
        }
        self.is_answered = true;
        self.entries.assistant(message, out);
    }

    fn result(&mut self, message: Value, out: &mut Out) {
        let [id, name, content, details] =
            message.pick(["toolCallId", "toolName", "content", "details"]);
        let (id, name) = (self.entries.answered(id), name.text());
        let call = TOOLS.call(&id, &name);
        let verdict = verdict::of_result(message, call);
        // A result that was made up for a call says less than that its message was cut off.
        let earlier = out.verdict(&id).filter(|_| verdict == Verdict::NO_RESULT);
        out.result(&id, earlier.unwrap_or(verdict), &[Body::Json("output", content)]);
        if call.spawns {
            out.link(&id, &details.get("childSessionKey").text(), "result");
            out.link(&id, &by_task(&id), "prompt-match");
        }
        self.background.result(call, details, out);
    }
}

impl Reader for OpenClawReader {
    fn record(&mut self, record: Value, out: &mut Out) {
        let Some(message) = self.entries.entry(record, out) else {
            if record.get("type").is("custom_message") {
                self.background.report(&Body::Json("", record.get("content")).text(), out);
            }
            return;
        };
        match &*message.get("role").word() {
            b"user" => {
                self.is_answered = false;
                self.user(message, out);
            }
            b"assistant" => self.assistant(message, out),
            b"toolResult" => self.result(message, out),
            _ => self.entries.other(message, out),
        }
    }

    fn fragment(&mut self, bytes: &[u8], out: &mut Out) {
        Entries::fragment(bytes, out);
    }

    fn finish(&mut self, out: &mut Out) {
        self.entries.finish(out);
        self.background.finish(&self.lineage, out);
    }
}
