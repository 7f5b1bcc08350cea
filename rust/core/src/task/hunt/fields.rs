//! An event's fields, as rules see them. None is worked out before a rule asks for it.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use agentspoor_rules::{Context, Field};
use serde_json::Value as Owned;

use super::surroundings::Surroundings;
use crate::model::{Body, Checks, Edit, Event, EventType, Input, change, diff, gist, known};
use crate::task::row;
use crate::wire;

pub struct Fields<'a> {
    pub event: &'a Event<'a>,
    around: &'a Surroundings<'a>,
    /// Counts the events of its file.
    number: u64,
    pub first_in_mode: bool,
    pub unparsed: Cell<bool>,
    recorded: OnceCell<Owned>,
    input: OnceCell<Input>,
    text: OnceCell<String>,
    row: OnceCell<Owned>,
}

fn text<'a>(text: impl Into<Cow<'a, str>>) -> Field<'a> {
    Field::Str(text.into())
}

fn one_or_several(mut texts: Vec<Field>) -> Option<Field> {
    if texts.len() > 1 { Some(Field::Array(texts)) } else { texts.pop() }
}

/// The text that these edits put in a file.
pub fn new_text<'e>(edits: impl IntoIterator<Item = &'e Edit>) -> Option<String> {
    let each = |edit: &'e Edit| match edit {
        Edit::Replace { new, .. } => vec![&**new],
        Edit::Hunks(hunks) => hunks.lines().filter_map(|line| line.strip_prefix('+')).collect(),
    };
    let parts: Vec<_> = edits.into_iter().flat_map(each).collect();
    (!parts.is_empty()).then(|| parts.join("\n"))
}

impl<'a> Fields<'a> {
    pub fn new(event: &'a Event<'a>, around: &'a Surroundings<'a>, number: u64) -> Self {
        let (first_in_mode, unparsed, recorded, input, text, row) = Default::default();
        Self { event, around, number, first_in_mode, unparsed, recorded, input, text, row }
    }

    fn is_call(&self) -> bool {
        self.event.r#type == EventType::Call
    }

    fn recorded(&self) -> &Owned {
        self.recorded.get_or_init(|| self.event.recorded_input())
    }

    pub fn input(&self) -> &Input {
        let call = self.event.call.filter(|_| self.is_call());
        self.input.get_or_init(|| {
            call.map(|call| call.tools.input(call, self.recorded())).unwrap_or_default()
        })
    }

    pub fn text(&self) -> &str {
        self.text.get_or_init(|| match self.event.call.filter(|_| self.is_call()) {
            Some(call) => gist::text(call, self.recorded(), self.input()),
            None => self.event.text(),
        })
    }

    fn mode(&self) -> Option<(&str, Checks)> {
        let stamp = self.event.stamp;
        let inherited = || {
            let (name, checks) = known(&stamp.agent).and_then(|_| self.around.inherited_mode())?;
            Some((name.as_str(), *checks))
        };
        known(&stamp.permission_mode).map(|name| (name, stamp.checks)).or_else(inherited)
    }

    fn member(&self, path: &str) -> Option<Field<'_>> {
        let mut keys = path.split('.').skip(1);
        keys.try_fold(self.recorded(), |value, key| value.get(key)).map(Field::from)
    }

    /// A field that is seldom asked for, from the row that `timeline` would give.
    fn in_row(&self, name: &str) -> Option<Field<'_>> {
        let needs_fate = matches!(
            name,
            "outcome" | "outcome_reason" | "exit_code" | "allowed_by" | "ran_instead"
        );
        let make = |with_fate: bool| {
            let mut row = row::of_event(self.event, self.around.source, wire::Event::default());
            let fate = with_fate.then(|| self.around.fate(self.number)).flatten();
            fate.into_iter().for_each(|fate| fate.apply(&mut row));
            serde_json::to_value(row).unwrap_or_default()
        };
        if !needs_fate {
            return self.row.get_or_init(|| make(false)).get(name).map(Field::from);
        }
        match make(true)[name].take() {
            Owned::String(word) => Some(text(word)),
            other => other.as_i64().map(Field::Int),
        }
    }

    fn of_call(&self, name: &str) -> Option<Field<'_>> {
        let input = || self.input();
        match name {
            "command" => one_or_several(input().commands().map(text).collect()),
            "target" => input().files().next().and_then(|_| row::target(input())).map(text),
            "file_path" => {
                let cwd = change::working_folder(input(), known(&self.event.stamp.cwd));
                let path = |file| text(input().path_of(file, cwd.as_deref()));
                one_or_several(input().files().map(path).collect())
            }
            "url" => input().url.as_ref().map(text),
            "diff" => diff::of_input(input()).map(text),
            "unparsed" => Some(Field::Bool(self.unparsed.get())),
            "first_in_mode" => Some(Field::Bool(self.first_in_mode)),
            _ => self.member(name),
        }
    }
}

impl Context for Fields<'_> {
    fn may_have_member(&self, keys: &[String]) -> bool {
        let [Body::Json("input", input)] = self.event.bodies else { return true };
        input.members().any(|(own, _)| {
            let own = own.word();
            keys.iter().any(|key| key.as_bytes() == &*own)
        })
    }

    fn field(&self, name: &str) -> Option<Field<'_>> {
        let (stamp, call) = (self.event.stamp, self.event.call);
        match name {
            "tool" | "tool_name" => known(call?.tool).map(text),
            "canonical_tool" => known(call?.canonical()).map(text),
            "kind" => Some(text(call?.kind.name())),
            "cwd" => known(&stamp.cwd).map(text),
            "harness" => Some(text(self.around.source.description().name)),
            "path" => Some(text(self.around.source.path.to_string_lossy())),
            "time" => {
                Some(text(format!("{:.3}", jiff::Timestamp::from_microsecond(stamp.time?).ok()?)))
            }
            "agent_type" => {
                let beside = || known(&stamp.agent).and_then(|_| self.around.agent_type());
                known(&stamp.agent_type).or_else(beside).map(text)
            }
            "permission_mode" => Some(text(self.mode()?.0)),
            "checks" => Some(text(match self.mode()?.1 {
                Checks::Asked => "asked",
                Checks::Sandboxed => "sandboxed",
                Checks::Bypassed => "bypassed",
            })),
            "content" if self.is_call() => {
                new_text(self.input().files().flat_map(|file| &file.edits)).map(text)
            }
            "content" | "text" => Some(text(self.text())),
            "command" | "target" | "file_path" | "url" | "diff" | "unparsed" | "first_in_mode"
            | "input" => self.is_call().then(|| self.of_call(name))?,
            _ if name.starts_with("input.") => self.is_call().then(|| self.member(name))?,
            _ => self.in_row(name).filter(|field| !field.is_null()),
        }
    }
}
