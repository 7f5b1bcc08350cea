//! The one event model. An event borrows from its record and decodes nothing until asked.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value as Owned;

use crate::json::{self, Value};
use crate::records::Position;
use crate::time::Micros;
use crate::tool;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum What {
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Did,
    Saw,
    Said,
    Asked,
    Context,
    Fragment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Shell,
    Read,
    Write,
    Edit,
    Search,
    Fetch,
    Spawn,
    Other,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["shell", "read", "write", "edit", "search", "fetch", "spawn", "other"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Ok,
    Failed,
    Denied,
    Unknown,
}

impl Outcome {
    pub fn of_exit(code: i64) -> Self {
        if code == 0 { Self::Ok } else { Self::Failed }
    }
}

/// Whether a record is the original, and if not, how it came to be here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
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
    /// History that a forked session carries on from.
    Forked,
    /// A parent's history, copied into a child and given the child's time.
    Inherited,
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

/// Searchable content, with the name it has in a hit's `field`.
#[derive(Clone, Copy)]
pub enum Body<'a> {
    Json(&'static str, Value<'a>),
    /// Strings that the harness filled with JSON text.
    Encoded(&'static str, Value<'a>),
    /// Strings that hold source code or cut JSON, whose literals are escaped once more.
    Script(&'static str, Value<'a>),
    /// Part of a string, or several strings joined by spaces.
    Text(&'static str, &'a str),
}

fn decode_once(value: Value) -> Owned {
    let decoded = value.str().and_then(|text| {
        json::with_parsed(text.as_bytes(), |inner| inner.to_owned())
            .or_else(|| serde_json::from_str(&text).ok())
    });
    decoded.unwrap_or_else(|| value.to_owned())
}

/// The words in a value, without the keys and type tags around them.
fn prose<'a>(value: Value<'a>, parts: &mut Vec<Cow<'a, str>>) {
    let inner = value.any(&["text", "content", "output", "thinking", "message"]);
    if value.is_array() {
        value.items().for_each(|item| prose(item, parts));
    } else if inner.exists() {
        prose(inner, parts);
    } else if matches!(&*value.get("type").word(), b"image" | b"input_image" | b"document") {
        parts.push(format!("[{}]", value.get("type").text()).into());
    } else if value.exists() {
        parts.push(value.str().unwrap_or_else(|| value.to_owned().to_string().into()));
    }
}

impl<'a> Body<'a> {
    pub fn label(self) -> &'static str {
        match self {
            Self::Json(label, _) | Self::Encoded(label, _) | Self::Script(label, _) => label,
            Self::Text(label, _) => label,
        }
    }

    pub fn value(self) -> Option<Value<'a>> {
        match self {
            Self::Json(_, value) | Self::Encoded(_, value) | Self::Script(_, value) => Some(value),
            Self::Text(..) => None,
        }
    }

    fn to_json(self) -> Owned {
        match self {
            Self::Text(_, text) => text.into(),
            Self::Json(_, value) => value.to_owned(),
            Self::Encoded(_, value) if value.is_object() => {
                value.members().map(|(key, member)| (key.text(), decode_once(member))).collect()
            }
            Self::Encoded(_, value) | Self::Script(_, value) => decode_once(value),
        }
    }

    pub fn text(self) -> String {
        let mut parts = Vec::new();
        match self {
            Self::Text(_, text) => return text.to_owned(),
            Self::Encoded(_, value) if value.is_string() => {
                let text = value.text();
                let inner =
                    json::with_parsed(text.as_bytes(), |inner| Body::Json("", inner).text());
                return inner.unwrap_or_else(|| text.into_owned());
            }
            Self::Json(_, value) | Self::Encoded(_, value) | Self::Script(_, value) => {
                prose(value, &mut parts);
            }
        }
        parts.join("\n")
    }
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub id: &'a str,
    pub tool: &'a str,
    pub kind: Kind,
    /// It may start an agent. A script can do that and other things too.
    pub spawns: bool,
}

impl<'a> Call<'a> {
    pub fn new(id: &'a str, tool: &'a str) -> Self {
        Self::of_kind(id, tool, tool::normalise(tool).0)
    }

    pub fn of_kind(id: &'a str, tool: &'a str, kind: Kind) -> Self {
        Self { id, tool, kind, spawns: kind == Kind::Spawn }
    }

    pub fn canonical(&self) -> &'a str {
        match (tool::normalise(self.tool), self.kind) {
            ((Kind::Other, _), Kind::Shell) => "Bash",
            ((Kind::Other, _), Kind::Read) => "Read",
            ((Kind::Other, _), Kind::Write) => "Write",
            ((Kind::Other, _), Kind::Edit) => "Edit",
            ((Kind::Other, _), Kind::Spawn) => "Agent",
            ((_, name), _) => name,
        }
    }
}

pub struct Event<'a> {
    pub what: What,
    pub stamp: &'a Stamp,
    pub at: Position,
    /// Counts the events of one record.
    pub part: u32,
    pub call: Option<Call<'a>>,
    /// Set on a result; a call learns its outcome through `Sink::settle`.
    pub outcome: Option<Outcome>,
    /// The first body is what a reader wants to see; all are searched.
    pub bodies: &'a [Body<'a>],
}

impl Event<'_> {
    pub fn role(&self) -> Role {
        let to_agent = |call: Call| call.kind == Kind::Spawn || call.canonical() == "SendMessage";
        match self.what {
            What::Call if self.call.is_some_and(to_agent) => Role::Said,
            What::Call => Role::Did,
            What::Result => Role::Saw,
            What::Brief | What::Message | What::Thinking => Role::Said,
            What::Prompt | What::Command => Role::Asked,
            What::Context => Role::Context,
            What::Fragment => Role::Fragment,
        }
    }

    pub fn text(&self) -> String {
        let first = self.bodies.first().map(|body| body.label());
        let shown = self.bodies.iter().filter(|body| Some(body.label()) == first);
        let text = shown.map(|body| body.text()).collect::<Vec<_>>().join("\n");
        match self.what {
            What::Prompt | What::Command => as_typed(&text).unwrap_or(text),
            _ => text,
        }
    }

    /// A call's input. Bodies named `input.x` are the members of one object.
    pub fn input(&self) -> Owned {
        match self.bodies.first() {
            Some(body) if body.label() == "input" => body.to_json(),
            _ => {
                let name = |body: &Body| body.label().trim_start_matches("input.");
                self.bodies.iter().map(|body| (name(body), body.to_json())).collect()
            }
        }
    }
}

/// The text between `<tag>` and its last `</tag>`, or the end if it is not closed.
pub fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let rest = text.split_once(&format!("<{tag}>"))?.1;
    Some(rest.rsplit_once(&format!("</{tag}>")).map_or(rest, |(inner, _)| inner).trim())
}

/// A slash command as the person typed it, from the tags that Claude Code stores.
fn as_typed(text: &str) -> Option<String> {
    let name = tagged(text, "command-name").filter(|_| text.starts_with("<command-"))?;
    Some(format!("{name} {}", tagged(text, "command-args").unwrap_or_default()).trim().to_owned())
}

/// Tokens of one or more requests. `None` was not recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    pub input: Option<i64>,
    pub output: Option<i64>,
    pub cache_read: Option<i64>,
    pub cache_write: Option<i64>,
    pub reasoning: Option<i64>,
    /// Input with the cached part, which some harnesses count inside `input` and some beside it.
    pub total_input: Option<i64>,
}

impl Usage {
    pub fn cache_beside_input(mut self) -> Self {
        let cached = self.cache_read.unwrap_or(0).saturating_add(self.cache_write.unwrap_or(0));
        self.total_input = self.input.map(|input| input.saturating_add(cached));
        self
    }

    pub fn cache_inside_input(mut self) -> Self {
        self.total_input = self.input;
        self
    }

    /// Adds `other`, or takes it away if `sign` is -1.
    pub fn add(&mut self, other: &Self, sign: i64) {
        for (mine, theirs) in [
            (&mut self.input, other.input),
            (&mut self.output, other.output),
            (&mut self.cache_read, other.cache_read),
            (&mut self.cache_write, other.cache_write),
            (&mut self.reasoning, other.reasoning),
            (&mut self.total_input, other.total_input),
        ] {
            if let Some(count) = theirs {
                *mine = Some(mine.unwrap_or(0).saturating_add(count.saturating_mul(sign)));
            }
        }
    }
}

/// Whose transcript a file is.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Identity {
    /// The root session, at any depth.
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    pub agent_type: Option<String>,
    /// The session or agent that this one says it came from.
    pub parent_id: Option<String>,
    /// Other names by which a spawning call's result may know this agent.
    pub aliases: Vec<String>,
    pub cwd: Option<String>,
    pub started: Option<Micros>,
    pub updated: Option<Micros>,
    pub version: Option<String>,
    pub title: Option<String>,
    pub first_prompt: Option<String>,
    pub model: Option<String>,
    pub permission_mode: Option<String>,
    pub branch: Option<String>,
}

/// Fills a field of an identity from the first record that has it.
#[inline]
pub fn first(field: &mut Option<String>, value: Value) {
    if field.is_none() {
        *field = value.string();
    }
}
