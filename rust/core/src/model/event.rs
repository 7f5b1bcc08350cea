//! The one event model. An event borrows from its record and decodes nothing until asked.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value as Owned;
use xxhash_rust::xxh3::xxh3_128;

use super::time::Micros;
use super::{Body, Call, Glance, Input, Kind, Step, Verdict};
use crate::io::json::{self, Value};
use crate::io::records::Position;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EventType {
    Prompt,
    /// A person's own command. It is theirs, but no agent acts on it.
    #[serde(rename = "prompt")]
    Command,
    /// Another agent's words to this one.
    Brief,
    Message,
    Thinking,
    Call,
    Result,
    Context,
    Fragment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Did,
    Saw,
    Said,
    Asked,
    Context,
    Fragment,
}

/// Whether a record is the original, and if not, how it came to be here.
/// The later a variant, the further the record is from the original.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    #[default]
    Own,
    /// In a fork whose source is gone, with nothing to tell copied history from new.
    Doubtful,
    /// In a store that keeps less of the session than another store may.
    Mirror,
    /// Names another session than its file does.
    Foreign,
    /// Repeats a record for a user interface or a log.
    Echo,
    /// A call as a hook rewrote it, after the call as the agent made it.
    Rewritten,
    /// History that a forked session carries on from.
    Forked,
    /// A parent's history, copied into a child and given the child's time.
    Inherited,
}

impl Origin {
    /// Whether an earlier record of the same file stands for this one.
    pub fn is_repeat(self) -> bool {
        matches!(self, Self::Echo | Self::Rewritten)
    }
}

/// What a permission mode means for the calls that are made under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Checks {
    /// A person or a reviewer may be asked.
    #[default]
    Asked,
    /// Nobody is asked, but a sandbox holds the call.
    Sandboxed,
    Bypassed,
}

/// Who a record belongs to, and where and when. An empty string is unknown.
#[derive(Clone, Debug, Default)]
pub struct Stamp {
    pub session: String,
    /// Empty for the main agent.
    pub agent: String,
    pub agent_type: String,
    pub cwd: String,
    /// The record's own id, which its copies keep.
    pub id: String,
    pub time: Option<Micros>,
    pub time_estimated: bool,
    pub origin: Origin,
    /// In the harness's own words. `Out::permission_mode` sets it, and `checks` with it.
    pub permission_mode: String,
    pub checks: Checks,
    pub model: String,
    /// Counts the records of one line, or of one session in a database.
    pub ordinal: u32,
    /// The record's length in bytes.
    pub length: usize,
}

pub fn known(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

/// Sets a stamp's field without allocating; most records repeat the one before.
#[inline]
pub fn assign(field: &mut String, value: Value) {
    if !json::same(field.as_bytes(), value.raw()) {
        field.clear();
        field.push_str(&value.text());
    }
}

pub struct Event<'a> {
    pub r#type: EventType,
    pub stamp: &'a Stamp,
    pub at: Position,
    /// Counts the events of one record.
    pub part: u32,
    pub call: Option<Call<'a>>,
    /// Set on a result; a call learns its verdict through `Sink::settle`.
    pub verdict: Option<Verdict>,
    /// The first body is what a reader wants to see; all are searched.
    pub bodies: &'a [Body<'a>],
    /// The text to show in place of the bodies, where the harness wraps it in markup.
    pub shown: Option<&'a str>,
}

impl<'a> Event<'a> {
    /// An event with no call and no content.
    pub fn bare(r#type: EventType, stamp: &'a Stamp, at: Position) -> Self {
        Self { r#type, stamp, at, part: 0, call: None, verdict: None, bodies: &[], shown: None }
    }

    pub fn role(&self) -> Role {
        let to_agent = |call: Call| call.kind == Kind::Spawn || call.messages_an_agent();
        match self.r#type {
            EventType::Call if self.call.is_some_and(to_agent) => Role::Said,
            EventType::Call => Role::Did,
            EventType::Result => Role::Saw,
            EventType::Brief | EventType::Message | EventType::Thinking => Role::Said,
            EventType::Prompt | EventType::Command => Role::Asked,
            EventType::Context => Role::Context,
            EventType::Fragment => Role::Fragment,
        }
    }

    /// Made of nothing that depends on the file's place, the filters or the masking. `file` tells
    /// apart the events that name no session.
    pub fn id(&self, file: &Path) -> String {
        let Stamp { session, agent, id, time, time_estimated, ordinal, length, .. } = self.stamp;
        let name = file.file_name().filter(|_| session.is_empty()).unwrap_or_default();
        let stem = name.as_encoded_bytes().split(|&byte| byte == b'.').next().unwrap_or_default();
        let place = [self.at.line.unwrap_or(0), (*ordinal).into(), *length as u64];
        // A file can repeat an id, but a database's rows move and change under theirs.
        let is_placed = id.is_empty() || self.at.line.is_some();
        let time = time.filter(|_| !time_estimated).unwrap_or(0) as u64;
        let call = self.call.map_or("", |call| call.id);
        // Users store these ids, so what goes in, and in which order, must never change.
        let mut key = Vec::with_capacity(256);
        for text in [session.as_bytes(), agent.as_bytes(), id.as_bytes(), call.as_bytes(), stem] {
            key.extend_from_slice(text);
            key.push(0);
        }
        let numbers =
            [time, self.part.into()].into_iter().chain(place.into_iter().filter(|_| is_placed));
        numbers.for_each(|number| key.extend_from_slice(&number.to_le_bytes()));
        format!("{:032x}", xxh3_128(&key))
    }

    pub fn text(&self) -> String {
        if let Some(text) = self.shown {
            return text.to_owned();
        }
        let first = self.bodies.first().map(|body| body.label());
        let shown = self.bodies.iter().filter(|body| Some(body.label()) == first);
        shown.map(|body| body.text()).collect::<Vec<_>>().join("\n")
    }

    /// What a call, or a person's own command, was asked to do.
    pub fn input(&self) -> Input {
        let (Some(call), recorded) = (self.call, self.recorded_input()) else {
            return Input::default();
        };
        match recorded["text"].as_str().filter(|_| self.r#type == EventType::Command) {
            Some(typed) => Input { steps: vec![Step::run(typed, "text")], ..Input::default() },
            None => call.tools.input(call, &recorded),
        }
    }

    /// The steps of `input`, if they can be told without decoding it.
    pub fn glance(&self) -> Option<Glance<'a>> {
        match (self.call.filter(|_| self.r#type == EventType::Call), self.bodies) {
            (Some(call), &[Body::Json("input", input)]) => call.tools.glance(call, input),
            (Some(_), _) => None,
            (None, _) => Some(Glance::Nothing),
        }
    }

    /// A call's input in the harness's own form. Bodies named `input.x` are one object's members.
    pub fn recorded_input(&self) -> Owned {
        match self.bodies.first() {
            Some(body) if body.label() == "input" => body.to_json(),
            _ => {
                let name = |body: &Body| body.label().trim_start_matches("input.");
                self.bodies.iter().map(|body| (name(body), body.to_json())).collect()
            }
        }
    }
}
