//! What a rule is tried on: an event, or one command or file of a call.

use std::borrow::Cow;

use agentspoor_shell::{Command, Effect, has_drive};
use serde_json::Value;

use crate::{Field, Kind, place};

/// The fields that come from the event itself.
pub trait Context {
    fn field(&self, name: &str) -> Option<Field<'_>>;

    /// Most calls lack all of some members of `input`, which shows without that being decoded.
    fn may_have_member(&self, keys: &[String]) -> bool;
}

#[derive(Clone, Copy)]
pub struct File<'a> {
    /// As `agentspoor_shell` resolves it.
    pub path: &'a str,
    pub effect: Effect,
    pub recursive: bool,
    pub content: &'a dyn Fn() -> Option<String>,
    pub host: Option<&'a str>,
    /// The folder in which the agent started.
    pub project: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub struct Fact<'a> {
    pub kind: Kind,
    pub context: &'a dyn Context,
    /// All commands of the call, and the one that this fact is about.
    pub commands: &'a [Command],
    pub command: Option<usize>,
    pub file: Option<File<'a>>,
    pub on_windows: bool,
}

fn text<'a>(text: impl Into<Cow<'a, str>>) -> Field<'a> {
    Field::Str(text.into())
}

fn list(texts: &[String]) -> Option<Field<'_>> {
    (!texts.is_empty()).then(|| Field::Array(texts.iter().map(text).collect()))
}

impl<'a> File<'a> {
    pub fn shown(&self) -> Cow<'a, str> {
        place::shown(self.path)
    }

    pub fn place(&self) -> &'static str {
        place::place(self.path, self.project.filter(|_| self.host.is_none()))
    }

    fn field(&self, name: &str) -> Option<Field<'a>> {
        Some(match name {
            "file_path" => match (self.shown(), place::from_home(self.path)) {
                (shown, Cow::Owned(other)) if shown != other => {
                    Field::Array(vec![text(shown), text(other)])
                }
                (shown, _) => text(shown),
            },
            "effect" => text(match self.effect {
                Effect::Write => "write",
                Effect::Delete => "delete",
                Effect::Move => "move",
                Effect::Read => "read",
            }),
            "recursive" => Field::Bool(self.recursive),
            "place" => text(self.place()),
            "remote_host" => text(self.host?),
            _ => text((self.content)()?),
        })
    }
}

impl<'a> Fact<'a> {
    pub fn of_event(kind: Kind, context: &'a dyn Context) -> Self {
        Self { kind, context, commands: &[], command: None, file: None, on_windows: false }
    }

    fn is_on_windows(&self, command: &Command) -> bool {
        self.on_windows || has_drive(&command.typed) || command.typed.ends_with(".exe")
    }

    /// Rules are written for paths, but a command seldom says where its program is.
    fn image(&self, command: &'a Command) -> Field<'a> {
        let Command { typed, program, .. } = command;
        let folder = if typed.contains(['/', '\\']) { "" } else { "/usr/bin" };
        let mut spellings = vec![text(typed), text(program), text(format!("{folder}/{program}"))];
        spellings.extend(self.is_on_windows(command).then(|| text(format!("\\{program}.exe"))));
        Field::Array(spellings)
    }

    fn of_command(&self, name: &str) -> Option<Field<'a>> {
        let command = &self.commands[self.command?];
        let parent = || Some(&self.commands[command.parent?]);
        let filled = |field: &Field| !matches!(field, Field::Array(all) if all.is_empty());
        match name {
            "program" => Some(text(&command.program)),
            "Image" => Some(self.image(command)),
            "CommandLine" => Some(text(command.line())),
            "ParentImage" => Some(self.image(parent()?)),
            "ParentCommandLine" => Some(text(parent()?.line())),
            "CurrentDirectory" => Some(text(place::shown(command.cwd.as_ref()?))),
            "OriginalFileName" => {
                self.is_on_windows(command).then(|| text(format!("{}.exe", command.program)))
            }
            "arguments" => list(&command.args),
            "options" => {
                Some(Field::Array(command.options().into_iter().map(text).collect())).filter(filled)
            }
            "operands" => {
                Some(command.operands().join(" ")).filter(|all| !all.is_empty()).map(text)
            }
            "subcommand" => command.operands().first().copied().map(text),
            "environment" => list(&command.environment),
            "script" => command.code.as_ref().map(text),
            "stdin" => command.stdin.as_ref().map(text),
            "stdin_file" => command.stdin_file.as_ref().map(text),
            "stdin_from" => list(&command.stdin_from),
            "code_from" => list(&command.code_from),
            _ => command.host.as_ref().map(text),
        }
    }

    pub fn field(&self, name: &str) -> Option<Field<'a>> {
        match (name, &self.file) {
            ("event_type", _) => self.kind.event_type().map(text),
            (
                "file_path" | "effect" | "recursive" | "place" | "content" | "remote_host",
                Some(file),
            ) => file.field(name),
            ("effect" | "recursive" | "place", None) => None,
            (
                "program" | "Image" | "CommandLine" | "ParentImage" | "ParentCommandLine"
                | "CurrentDirectory" | "OriginalFileName" | "arguments" | "options" | "operands"
                | "subcommand" | "environment" | "stdin" | "stdin_file" | "stdin_from"
                | "code_from" | "remote_host" | "script",
                _,
            ) => self.of_command(name),
            _ => self.context.field(name),
        }
    }

    /// The fields that a rule's bare keywords are looked for in.
    fn texts(&self) -> &'static [&'static str] {
        match self.kind {
            Kind::Process => &["CommandLine"],
            Kind::FileWrite | Kind::FileRead => &["file_path", "content"],
            Kind::Call => &["text", "content"],
            _ => &["text"],
        }
    }
}

/// Calls `each` on a field's text, or on that of each of its members.
pub fn each_text(field: &Field, each: &mut impl FnMut(&str)) {
    match field {
        Field::Array(members) => members.iter().for_each(|member| each_text(member, each)),
        other => other.as_str().iter().for_each(|text| each(text)),
    }
}

impl rsigma_eval::Event for Fact<'_> {
    fn get_field(&self, path: &str) -> Option<Field<'_>> {
        self.field(path)
    }

    fn any_string_value(&self, is_wanted: &dyn Fn(&str) -> bool) -> bool {
        self.all_string_values().iter().any(|text| is_wanted(text))
    }

    fn all_string_values(&self) -> Vec<Cow<'_, str>> {
        let mut all = Vec::new();
        for field in self.texts().iter().filter_map(|name| self.field(name)) {
            each_text(&field, &mut |text| all.push(text.to_owned().into()));
        }
        all
    }

    /// The engine asks for this only to copy the event into its result, which is not used.
    fn to_json(&self) -> Value {
        Value::Null
    }
}
