//! Turns that a machine starts in the user role, and the person's words behind each.

use std::collections::HashMap;

use super::plan;
use super::results::Results;
use super::user::as_typed;
use super::wording::{NOTIFICATION, PEER, PLAN, PLAN_SOURCE, SCHEDULED, TEAMMATE, is_harness_text};
use crate::harness::{first_tagged, starts_with_any};
use crate::io::json::Value;
use crate::model::{Behind, EventType, TriggerKind};
use crate::read::Out;

#[derive(Default)]
pub struct Triggers {
    /// By the text that will be sent: the call that scheduled it.
    schedules: HashMap<String, String>,
    /// The harness has just said that a schedule fires.
    pub is_firing: bool,
    /// The agent has spoken.
    pub has_started: bool,
    /// Its last block was no call, and no person has spoken since.
    pub is_idle: bool,
}

fn behind(call: Option<&str>) -> Behind<'_> {
    call.map_or(Behind::Nobody, Behind::Call)
}

pub fn is_from_peer(origin: Value, text: &str) -> bool {
    matches!(&*origin.get("kind").word(), b"peer" | b"channel" | b"coordinator")
        || starts_with_any(text, PEER)
}

impl Triggers {
    pub fn note_call(&mut self, id: &str, tool: &str, input: Value) {
        self.is_idle = false;
        if matches!(tool, "CronCreate" | "ScheduleWakeup") {
            self.schedules.insert(input.get("prompt").text().trim().to_owned(), id.to_owned());
        }
    }

    /// If a machine wrote this message to the main agent, says so, and gives its type of event.
    pub fn note(
        &mut self,
        record: Value,
        text: &str,
        results: &Results,
        out: &mut Out,
    ) -> Option<EventType> {
        let [task, origin, plan, meta, source] =
            record.pick(["scheduledTaskId", "origin", "planContent", "isMeta", "promptSource"]);
        let started_by = |name: &str| results.started_by.get(name).map(String::as_str);
        let scheduled = self.schedules.get(as_typed(text).as_deref().unwrap_or(text.trim()));
        let scheduled = scheduled.map(String::as_str);
        let is_typed = origin.get("kind").is("human");
        let is_machine = source.is("system") || origin.get("kind").exists() && !is_typed;
        let fires = std::mem::take(&mut self.is_firing)
            || (meta.is_true() || is_machine) && scheduled.is_some()
            || text.starts_with(SCHEDULED);
        if task.exists() || fires && !is_typed {
            let call = started_by(&task.text()).or(scheduled);
            out.trigger(TriggerKind::Schedule, text, || behind(call));
            Some(EventType::Context)
        } else if is_from_peer(origin, text) && !is_typed {
            let body = origin.get("body").str();
            out.trigger(TriggerKind::Peer, body.as_deref().unwrap_or(text), || Behind::Nobody);
            Some(EventType::Context)
        } else if let Some(rest) = text.strip_prefix(TEAMMATE) {
            let name = rest.split_once("teammate_id=\"").and_then(|(_, id)| id.split('"').next());
            out.trigger(TriggerKind::Peer, text, || behind(name.and_then(started_by)));
            Some(EventType::Brief)
        } else if text.starts_with(NOTIFICATION) || origin.get("kind").is("task-notification") {
            let summary = first_tagged(text, "summary").unwrap_or(text);
            out.trigger(TriggerKind::Notification, summary, || behind(results.notified(text)));
            Some(EventType::Context)
        } else if let Some(rest) = text.strip_prefix(PLAN)
            && (plan.exists()
                || rest.contains(PLAN_SOURCE)
                || !self.has_started && !is_typed && rest.starts_with('\n'))
        {
            let time = out.state.stamp.time;
            let found = || {
                let (path, context) = results.place?;
                plan::prompt(text, time, path, context)
            };
            out.trigger(TriggerKind::Plan, text, || {
                found().map_or(Behind::Nobody, Behind::Elsewhere)
            });
            Some(EventType::Brief)
        } else {
            // Words of an unknown machine, and not a note within the turn: nobody can be named.
            let goes_on = origin.get("kind").text().contains("continu") || is_harness_text(text);
            if is_machine && self.is_idle && !goes_on && !text.is_empty() {
                out.lose_prompt();
            }
            None
        }
    }
}
