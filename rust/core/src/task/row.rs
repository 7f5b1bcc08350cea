//! An event or hit as Python receives it. The keys are the fields of the public records.

use std::rc::Rc;

use serde::Serialize;
use serde_json::Value as Owned;

use crate::edits;
use crate::event::{Event, Kind, Origin, Outcome, Role, What, known};
use crate::mask::Masker;
use crate::query::Detail;
use crate::time::Micros;

#[derive(Clone, Serialize)]
pub struct Prompt {
    pub text: String,
    pub time: Option<Micros>,
    pub line: Option<u64>,
}

/// The person's prompt in force, masked only if someone asks for it.
#[derive(Default)]
pub struct InForce {
    session: String,
    latest: Option<Prompt>,
    masked: Option<Rc<Prompt>>,
}

impl InForce {
    pub fn note(&mut self, event: &Event) {
        if event.what != What::Prompt {
            return;
        }
        let text = event.text();
        if event.stamp.origin == Origin::Echo
            && self.latest.as_ref().is_some_and(|own| own.text.contains(text.trim()))
        {
            return;
        }
        self.session.clone_from(&event.stamp.session);
        self.latest = Some(Prompt { text, time: event.stamp.time, line: event.at.line });
        self.masked = None;
    }

    /// The one before is no longer in force, unless the damaged record only repeated it.
    pub fn lose(&mut self, start: Option<&str>) {
        // The cut may have run through an escape or a character.
        let start =
            start.map(|own| own.trim().trim_end_matches(['\\', char::REPLACEMENT_CHARACTER]));
        self.latest.take_if(|prompt| start.is_none_or(|start| !prompt.text.contains(start)));
    }

    pub fn get(&mut self, event: &Event, masker: &Masker) -> Option<Rc<Prompt>> {
        // A database holds many sessions, and rows that have lost their place in one.
        let in_database = event.at.line.is_none();
        if in_database
            && (self.session != event.stamp.session || event.stamp.origin == Origin::Doubtful)
        {
            return None;
        }
        let latest = self.latest.as_ref()?;
        let mask = || Rc::new(Prompt { text: masker.mask(&latest.text).into_owned(), ..*latest });
        Some(self.masked.get_or_insert_with(mask).clone())
    }
}

/// What the joins need beyond a hit's own fields.
#[derive(Clone, Serialize)]
pub struct Clues {
    pub origin: Origin,
    /// The same for a message and its copies.
    pub record: Option<String>,
    pub prompt: Option<Rc<Prompt>>,
    pub result_line: Option<u64>,
}

#[derive(Clone, Serialize)]
pub struct Row {
    role: Role,
    r#type: What,
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    agent_type: Option<String>,
    cwd: Option<String>,
    time: Option<Micros>,
    time_estimated: bool,
    pub line: Option<u64>,
    pub call_id: Option<String>,
    tool: Option<String>,
    canonical_tool: Option<String>,
    kind: Option<Kind>,
    pub outcome: Option<Outcome>,
    #[serde(flatten)]
    pub detail: Detail,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<Owned>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clues: Option<Clues>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<Row>,
}

fn names_file(event: &Event) -> bool {
    event.what == What::Call
        && event.call.is_some_and(|call| matches!(call.kind, Kind::Edit | Kind::Write | Kind::Read))
}

/// A call in a line: its command, file, pattern or task.
fn gist(input: &Owned) -> String {
    const KEYS: [&str; 12] = [
        "command",
        "cmd",
        "CommandLine",
        "pattern",
        "query",
        "url",
        "Url",
        "prompt",
        "message",
        "description",
        "chars",
        "patch",
    ];
    let input = input.get("input").filter(|inner| inner.is_object()).unwrap_or(input);
    let words = |value: &Owned| {
        Some(value.as_array()?.iter().filter_map(Owned::as_str).collect::<Vec<_>>().join(" "))
    };
    let named = KEYS
        .iter()
        .find_map(|key| input[key].as_str().map(str::to_owned).or_else(|| words(&input[key])));
    let text = named
        .filter(|text| !text.is_empty())
        .or(edits::target(input).or(input.as_str()).map(str::to_owned));
    text.unwrap_or_else(|| if input.is_null() { String::new() } else { input.to_string() })
}

impl Row {
    pub fn hit(event: &Event, mut detail: Detail, masker: &Masker) -> Self {
        let stamp = event.stamp;
        let owned = |text: &str| known(text).map(str::to_owned);
        let call = event.call.filter(|call| !call.tool.is_empty());
        if detail.snippet.is_some() && detail.target.is_none() && names_file(event) {
            detail.target = edits::target_of(event).map(|path| masker.mask(&path).into_owned());
        }
        Self {
            role: event.role(),
            r#type: event.what,
            session_id: owned(&stamp.session),
            agent_id: owned(&stamp.agent),
            agent_type: owned(&stamp.agent_type),
            cwd: owned(&stamp.cwd),
            time: stamp.time,
            time_estimated: stamp.time_estimated && stamp.time.is_some(),
            line: event.at.line,
            call_id: event.call.and_then(|call| owned(call.id)),
            tool: call.map(|call| call.tool.to_owned()),
            canonical_tool: call.map(|call| call.canonical().to_owned()),
            kind: call.map(|call| call.kind),
            outcome: event.outcome.or((event.what == What::Call).then_some(Outcome::Unknown)),
            detail,
            text: None,
            input: None,
            clues: None,
            before: Vec::new(),
            after: Vec::new(),
        }
    }

    pub fn event(event: &Event, masker: &Masker) -> Self {
        let field = event.bodies.first().and_then(|body| known(body.label())).map(str::to_owned);
        let mut row = Self::hit(event, Detail { field, ..Detail::default() }, masker);
        if event.what == What::Call {
            let mut input = event.input();
            masker.mask_json(&mut input, "");
            let edits = event.call.is_some_and(|call| {
                matches!(call.kind, Kind::Edit | Kind::Write) || call.tool == "exec"
            });
            row.detail.diff =
                edits.then(|| edits::diff(event)).flatten().map(|diff| masker.mask_diff(&diff));
            (row.text, row.input) = (Some(gist(&input)), Some(input));
        } else {
            masker.mask_in_place(row.text.insert(event.text()), "");
        }
        row
    }

    /// About how much memory it holds.
    pub fn weight(&self) -> usize {
        let text = self.text.as_ref().map_or(0, String::len)
            + self.detail.diff.as_ref().map_or(0, String::len);
        let prompt =
            self.clues.as_ref().and_then(|clues| clues.prompt.as_ref()).map_or(0, |p| p.text.len());
        1024 + 2 * text + prompt + self.before.iter().map(Self::weight).sum::<usize>()
    }
}
