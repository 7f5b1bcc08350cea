//! The user role, which holds a person's words, an agent's brief, tool results and harness text.

use std::borrow::Cow;

use super::results::Results;
use super::triggers::{Triggers, is_from_peer};
use super::wording::{
    COMMAND_OUTPUT, COMMANDS_FOR_THE_AGENT, INTERRUPTION, NOTIFICATION, TEAMMATE, is_harness_text,
};
use super::{TOOLS, modes};
use crate::harness::{leading_id, starts_with_any, tagged};
use crate::io::json::Value;
use crate::model::{Behind, Body, EventType, TriggerKind};
use crate::read::Out;

/// The text after any notes that the harness put in front of it.
fn after_notes(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let is_note = starts_with_any(text, &["<ide_", "<system-reminder>"]);
        let closing = || format!("</{}>", leading_id(&text[1..]));
        match is_note.then(|| text.split_once(&closing())).flatten() {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}

/// The text before any notes that the harness put after it.
fn before_notes(mut text: &str) -> &str {
    while let Some((inside, tag)) =
        text.trim_end().strip_suffix('>').and_then(|t| t.rsplit_once("</"))
        && (tag == "system-reminder" || tag.starts_with("ide_"))
        && let Some((before, _)) = inside.rsplit_once(&format!("<{tag}>"))
    {
        text = before.trim_end();
    }
    text
}

/// A slash command as the person typed it, from the tags that it is stored in.
pub fn as_typed(text: &str) -> Option<String> {
    let name = tagged(text, "command-name").filter(|_| text.starts_with("<command-"))?;
    Some(format!("{name} {}", tagged(text, "command-args").unwrap_or_default()).trim().to_owned())
}

/// Says words that may be a slash command.
pub fn say_typed(r#type: EventType, words: &[Body], out: &mut Out) {
    let is_markup = |body: &&Body| match **body {
        Body::Text(_, text) => text.starts_with('<'),
        other => other.value().is_some_and(|value| matches!(value.raw(), [b'<' | b'\\', ..])),
    };
    let by_person = matches!(r#type, EventType::Prompt | EventType::Command);
    let markup = words.first().filter(|_| by_person).filter(is_markup);
    match markup.and_then(|body| as_typed(&body.text())) {
        Some(typed) => out.say_as(r#type, &typed, words),
        None => out.say(r#type, words),
    }
}

/// A background task's notice, which can come inside a note.
fn notice_in(text: &str) -> Option<&str> {
    let own = after_notes(text);
    let is_notice = own.is_empty() || starts_with_any(own, &[NOTIFICATION, "[SYSTEM NOTIFICATION"]);
    is_notice.then(|| text.find(NOTIFICATION).map(|start| &text[start..]))?
}

fn not_human(origin: Value) -> bool {
    origin.exists() && !origin.get("kind").or(origin).is("human")
}

#[derive(Default)]
pub struct UserRole<'a> {
    pub results: Results<'a>,
    pub triggers: Triggers,
    /// The latest prompt, if it is a slash command that the agent has not acted on.
    pub command: Option<String>,
}

/// A string of a message, and the same decoded.
type Text<'a> = (Value<'a>, Cow<'a, str>);

fn texts(content: Value<'_>) -> Vec<Text<'_>> {
    let blocks = content.items().map(|block| block.get("text"));
    blocks.chain([content]).filter_map(|value| Some((value, value.str()?))).collect()
}

impl UserRole<'_> {
    /// Sorts the text of one message. `author` is the type of event that the record itself gives.
    fn spoken(&mut self, content: Value, texts: &[Text], author: Option<EventType>, out: &mut Out) {
        let mut words = Vec::new();
        let by_harness = author == Some(EventType::Context);
        let is_brief = author == Some(EventType::Brief) || !out.state.stamp.agent.is_empty();
        let mut spoken_as = if is_brief { EventType::Brief } else { EventType::Prompt };
        for (value, text) in texts {
            let own = after_notes(text);
            if let Some(notice) = notice_in(text) {
                self.results.notification(notice, out);
            }
            if own.starts_with(TEAMMATE) {
                spoken_as = EventType::Brief;
            } else if by_harness || own.is_empty() || is_harness_text(own) {
                out.say(EventType::Context, &[Body::Json("text", *value)]);
                continue;
            } else if let Some(command) =
                tagged(own, "bash-input").filter(|_| own.starts_with("<bash-"))
            {
                out.command(TOOLS.call("", "Bash"), &[Body::Text("text", command)]);
                continue;
            }
            let own = before_notes(own);
            let whole = own.len() == text.trim_start().len();
            words.push(if whole { Body::Json("text", *value) } else { Body::Text("text", own) });
        }
        let pictured = content.items().any(|block| block.get("type").is("image"));
        if words.is_empty() && pictured && !by_harness {
            // A prompt that is only a picture still replaces the one before it.
            words.push(Body::Json("text", content));
        }
        say_typed(spoken_as, &words, out);
    }

    pub fn message(&mut self, record: Value, message: Value, out: &mut Out) {
        let content = match message.get("content") {
            content if content.exists() => content,
            _ => record.get("content").or(message),
        };
        let mut answers = false;
        for block in content.items().filter(|block| block.get("type").is("tool_result")) {
            self.results.result(record, block, out);
            answers = true;
        }
        if answers && content.items().nth(1).is_none() {
            return;
        }
        let [meta, summary, synthetic, source, origin, turn] = record.pick([
            "isMeta",
            "isCompactSummary",
            "isSynthetic",
            "promptSource",
            "origin",
            "promptId",
        ]);
        modes::read(record.get("permissionMode"), out);
        let flagged =
            meta.is_true() || summary.is_true() || synthetic.is_true() || source.is("system");
        let (main, texts) = (out.state.stamp.agent.is_empty(), texts(content));
        let mut own = texts.iter().map(|(_, text)| after_notes(text));
        let notice = || texts.iter().find_map(|(_, text)| notice_in(text));
        let opening = own.find(|text| !text.is_empty()).or_else(notice).unwrap_or_default();
        if main {
            self.command_output(opening, out);
        }
        if opening.starts_with(INTERRUPTION) {
            self.results.interrupted(record.get("interruptedMessageId").exists(), out);
        }
        let machine = (main && !answers)
            .then(|| self.triggers.note(record, opening, &self.results, out))
            .flatten();
        let by_harness = answers || flagged || main && not_human(origin);
        let author = machine.or(by_harness.then_some(EventType::Context));
        self.spoken(content, &texts, author, out);
        if main && author.is_none() && !is_harness_text(opening) {
            self.triggers.is_idle = false;
            self.command = as_typed(opening).or(opening.starts_with('/').then(|| opening.into()));
            if self.command.is_some() && turn.exists() {
                out.turn(&turn.text());
            }
        }
    }

    /// A command that the harness answers itself, such as `/model`, asks nothing of the agent.
    pub fn command_output(&mut self, text: &str, out: &mut Out) {
        if starts_with_any(text, COMMAND_OUTPUT)
            && self.command.take().is_some_and(|own| !starts_with_any(&own, COMMANDS_FOR_THE_AGENT))
        {
            out.retract_prompt();
        }
    }

    /// Words that arrived while the agent was at work.
    fn queued(&mut self, attachment: Value, out: &mut Out) {
        let [prompt, mode, origin, meta] =
            attachment.pick(["prompt", "commandMode", "origin", "isMeta"]);
        if mode.is("bash") {
            return out.command(TOOLS.call("", "Bash"), &[Body::Json("text", prompt)]);
        }
        let text = prompt.text();
        let from_peer = is_from_peer(origin, &text);
        if from_peer {
            // What follows may be for either, so both are named.
            out.trigger(TriggerKind::Peer, &text, || Behind::Current);
        }
        let typed = !mode.exists() || mode.is("prompt");
        let by_harness = !typed || from_peer || meta.is_true() || not_human(origin);
        self.spoken(prompt, &texts(prompt), by_harness.then_some(EventType::Context), out);
    }

    pub fn attachment(&mut self, attachment: Value, out: &mut Out) {
        match &*attachment.get("type").word() {
            b"queued_command" => self.queued(attachment, out),
            b"hook_success" => self.results.hooks.succeeded(attachment, out),
            b"goal_status" => {
                let [met, opens, goal] = attachment.pick(["met", "sentinel", "condition"]);
                if met.is_false() && !opens.is_true() {
                    out.trigger(TriggerKind::Goal, &goal.text(), || Behind::Current);
                }
            }
            _ => {}
        }
    }
}
