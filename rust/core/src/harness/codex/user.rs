//! The user role, which holds a person's words, an agent's brief and harness text.

use super::TOOLS;
use super::children::Children;
use super::wording::{
    AUTOMATION, GOAL, GOAL_SET, HARNESS_TEXT, HEARTBEAT, NOTIFICATION, PLAN_APPROVED,
    PLAN_HANDED_ON, PREAMBLES, REQUEST,
};
use crate::harness::{meaning, starts_with_any, tagged};
use crate::io::json::{self, Value};
use crate::model::{Behind, Body, EventType, TriggerKind};
use crate::read::Out;

#[derive(Default)]
pub struct UserRole {
    /// The id and the arguments of each call that set up an automation.
    automations: Vec<(String, String)>,
    /// A turn has ended, and no other has been given a reason yet.
    pub is_idle: bool,
}

/// The person's words after an editor's notes.
fn request(text: &str) -> Option<&str> {
    let notes = Some(text).filter(|text| starts_with_any(text, PREAMBLES))?;
    Some(REQUEST.iter().find_map(|heading| notes.rsplit_once(heading))?.1.trim())
}

/// The goal that a person set, which the harness wraps in its own markup.
fn goal(text: &str) -> Option<String> {
    let (_, rest) = text.split_once(GOAL_SET).filter(|_| text.contains("source=\"user_goal\""))?;
    let quoted = rest.lines().next()?.trim().strip_prefix('"')?.strip_suffix('"')?;
    Some(json::unescape(quoted.as_bytes()).into_owned())
}

/// For words that Codex sends as if a person had typed them.
fn machines_request(text: &str) -> Option<(TriggerKind, Behind<'static>)> {
    match () {
        () if text.starts_with(PLAN_HANDED_ON) => Some((TriggerKind::Plan, Behind::Nobody)),
        () if text.starts_with(PLAN_APPROVED) => Some((TriggerKind::Plan, Behind::Current)),
        () => {
            meaning(&[(AUTOMATION, TriggerKind::Schedule)], text).map(|kind| (kind, Behind::Nobody))
        }
    }
}

impl UserRole {
    pub fn note_call(&mut self, id: &str, tool: &str, arguments: &str) {
        if tool.ends_with("automation_update") {
            self.automations
                .push((id.to_owned(), json::unescape(arguments.as_bytes()).into_owned()));
        }
    }

    fn harness_text(&mut self, text: &str, children: &Children, out: &mut Out) {
        if text.starts_with(HEARTBEAT) {
            let asked = tagged(text, "instructions").unwrap_or(text);
            let entities =
                [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
            let asked = &entities
                .iter()
                .fold(asked.to_owned(), |text, (name, own)| text.replace(name, own));
            let made = self.automations.iter().rfind(|(_, arguments)| arguments.contains(asked));
            let behind = made.map_or(Behind::Nobody, |(call, _)| Behind::Call(call));
            out.trigger(TriggerKind::Schedule, asked, || behind);
        } else if starts_with_any(text, GOAL) {
            let inner = text.split_once('>').and_then(|(_, rest)| rest.rsplit_once("</"));
            let asked = tagged(text, "objective").or(inner.map(|(inner, _)| inner));
            out.trigger(TriggerKind::Goal, asked.unwrap_or(text), || Behind::Current);
        } else if text.starts_with(NOTIFICATION) {
            let notice = tagged(text, "subagent_notification").unwrap_or_default();
            json::with_parsed(notice.as_bytes(), |fields| {
                let name = fields.any(&["agent_path", "agent_id"]).text();
                children.status(&name, fields.get("status"), false, out);
                if self.is_idle {
                    let behind = children.spawn_of(&name).map_or(Behind::Nobody, Behind::Call);
                    out.trigger(TriggerKind::Notification, notice, || behind);
                }
            });
        } else if out.state.stamp.cwd.is_empty() && text.starts_with("<environment_context>") {
            tagged(text, "cwd").unwrap_or_default().clone_into(&mut out.state.stamp.cwd);
        }
    }

    pub fn message(&mut self, content: Value, kinds: Value, children: &Children, out: &mut Out) {
        let by_harness = kinds.items().next().is_some()
            && !kinds.items().any(|kind| kind.word().starts_with(b"user."));
        let blocks = content.items().map(|block| block.get("text")).chain([content]);
        let texts: Vec<_> = blocks.filter_map(|value| Some((value, value.str()?))).collect();
        let spoken_as =
            if out.state.stamp.agent.is_empty() { EventType::Prompt } else { EventType::Brief };
        let mut words = Vec::new();
        for (value, text) in &texts {
            let (whole, text) = (Body::Json("text", *value), text.trim_start());
            if let Some(command) =
                tagged(text, "command").filter(|_| text.starts_with("<user_shell"))
            {
                out.command(TOOLS.call("", "shell"), &[Body::Text("text", command)]);
            } else if by_harness || starts_with_any(text, HARNESS_TEXT) {
                self.harness_text(text, children, out);
                match goal(text) {
                    Some(goal) => out.say_as(spoken_as, &goal, &[whole]),
                    None => out.say(EventType::Context, &[whole]),
                }
            } else if let Some((kind, behind)) = machines_request(request(text).unwrap_or(text)) {
                out.trigger(kind, text, || behind);
                out.say(EventType::Brief, &[whole]);
            } else {
                words.push(request(text).map_or(whole, |own| Body::Text("text", own)));
            }
        }
        self.is_idle &= words.is_empty();
        out.say(spoken_as, &words);
    }
}
