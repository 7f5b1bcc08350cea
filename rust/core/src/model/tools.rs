//! A harness's tools as data, and the one place where their arguments are read.
//!
//! A harness lists only what is its own. The names and keys that several harnesses and MCP servers
//! share are here.

use serde_json::Value as Owned;

use super::lines::Written;
use super::{Body, Dialect, Glance, percent_decoded};
use super::{Brief, Call, Edit, Effect, FileStep, Input, Kind, Step, Tool, WorkingFolder, patch};
use crate::io::json::Value;

pub struct Tools {
    /// The tool behind a name. The shared names need not be listed.
    pub names: fn(&str) -> Option<Tool>,
    /// Tried after the shared keys.
    pub keys: Keys,
    /// The member that holds the arguments, if they are wrapped in one.
    pub wrapper: Option<&'static str>,
    /// Corrects or completes an input that names and keys cannot describe. It is given the
    /// arguments and what the keys made of them.
    pub refine: fn(Call, &Owned, &mut Input),
    /// `refine` leaves the steps, their folder and their dialect as they are.
    pub keeps_steps: bool,
    /// Its file tools take `~/` for the home folder.
    pub expands_home: bool,
    /// The end of a path as the user's machine knows it, if this path is a sandbox's view of one.
    pub outside_sandbox: fn(&str) -> Option<&str>,
    /// From the result of a write: the file's path, and the text that it held before.
    pub overwritten: fn(&[Body]) -> Option<(String, String)>,
    /// From the result of a write or an edit: how much of the file it changed.
    pub written: fn(&[Body]) -> Option<Written>,
    /// Tools whose result alone says whether they started an agent.
    pub may_spawn: Names,
}

type Names = &'static [&'static str];

/// The names of the arguments that hold each thing. The first that is present counts.
#[derive(Clone, Copy)]
pub struct Keys {
    pub command: Names,
    pub folder: Names,
    pub path: Names,
    pub old_text: Names,
    pub new_text: Names,
    /// A list of objects that each have an old and a new text.
    pub edits: Names,
    pub url: Names,
    /// A list of objects that each brief one agent.
    pub briefs: Names,
    pub brief_words: Names,
    pub description: Names,
    pub agent_type: Names,
    pub recipient: Names,
    /// Whatever is shown as the call's `text`.
    pub text: Names,
    /// Whatever sums a call up, at any depth, if it has no such text.
    pub subject: Names,
}

impl Keys {
    pub const NONE: Self = Self {
        command: &[],
        folder: &[],
        path: &[],
        old_text: &[],
        new_text: &[],
        edits: &[],
        url: &[],
        briefs: &[],
        brief_words: &[],
        description: &[],
        agent_type: &[],
        recipient: &[],
        text: &[],
        subject: &[],
    };
}

const SHARED_KEYS: Keys = Keys {
    command: &["command", "cmd"],
    folder: &["workdir", "cwd", "working_directory", "working_dir"],
    path: &["file_path", "path", "filePath"],
    old_text: &["old_string", "old_str", "oldString", "oldText"],
    new_text: &[
        "new_string",
        "new_str",
        "newString",
        "newText",
        "content",
        "contents",
        "file_text",
    ],
    edits: &["edits"],
    url: &["url"],
    brief_words: &["prompt", "message"],
    description: &["description", "name"],
    agent_type: &["subagent_type", "agent_type"],
    text: &[
        "command",
        "cmd",
        "pattern",
        "query",
        "url",
        "prompt",
        "message",
        "description",
        "patch",
    ],
    subject: &[
        "command",
        "url",
        "query",
        "file_path",
        "path",
        "subject",
        "description",
        "task",
        "summary",
    ],
    ..Keys::NONE
};

fn shared_name(name: &str) -> Option<Tool> {
    Some(match name {
        "Bash" | "bash" | "Shell" | "shell" | "PowerShell" | "powershell" => Tool::Bash,
        "Read" | "read" | "read_file" | "view" | "view_file" => Tool::Read,
        "Write" | "write" | "write_file" | "write_to_file" | "create" => Tool::Write,
        "Edit" | "edit" | "edit_file" | "MultiEdit" | "apply_patch" | "search_replace"
        | "str_replace" | "str_replace_editor" => Tool::Edit,
        "Delete" | "delete_file" => Tool::Delete,
        "Grep" | "grep" | "rg" | "grep_search" | "codebase_search" => Tool::Grep,
        "Glob" | "glob" | "LS" | "list_dir" => Tool::Glob,
        "WebSearch" | "web_search" => Tool::WebSearch,
        "WebFetch" | "web_fetch" => Tool::WebFetch,
        "Agent" | "Task" | "task" => Tool::Agent,
        "SendMessage" | "send_message" => Tool::SendMessage,
        _ => return None,
    })
}

/// Chooses one list of `Keys`.
pub(super) type Which = fn(&Keys) -> Names;

impl Tools {
    /// Only what is shared.
    pub const SHARED: Self = Self {
        names: |_| None,
        keys: Keys::NONE,
        wrapper: None,
        refine: |_, _, _| {},
        keeps_steps: false,
        expands_home: false,
        outside_sandbox: |_| None,
        overwritten: |_| None,
        written: |_| None,
        may_spawn: &[],
    };

    pub fn named(&self, name: &str) -> Option<Tool> {
        shared_name(name).or_else(|| (self.names)(name))
    }

    pub fn call<'a>(&'static self, id: &'a str, tool: &'a str) -> Call<'a> {
        let kind = self.named(tool).map_or(Kind::Other, Tool::kind);
        Call { id, tool, kind, spawns: kind == Kind::Spawn, tools: self }
    }

    pub(super) fn keys(&self, which: Which) -> impl Iterator<Item = &'static str> {
        which(&SHARED_KEYS).iter().chain(which(&self.keys)).copied()
    }

    pub(super) fn arguments<'a>(&self, recorded: &'a Owned) -> &'a Owned {
        let wrapped = self.wrapper.and_then(|name| recorded.get(name));
        wrapped.filter(|inner| inner.is_object()).unwrap_or(recorded)
    }

    fn member<'a>(&self, object: &'a Owned, which: Which) -> Option<(&'static str, &'a Owned)> {
        self.keys(which).find_map(|key| Some((key, object.get(key).filter(|v| !v.is_null())?)))
    }

    fn text(&self, object: &Owned, which: Which) -> Option<String> {
        self.member(object, which)?.1.as_str().map(str::to_owned)
    }

    /// The one form of a recorded input.
    pub fn input(&self, call: Call, recorded: &Owned) -> Input {
        let arguments = self.arguments(recorded);
        let folder = self.text(arguments, |keys| keys.folder).filter(|folder| !folder.is_empty());
        let folder =
            folder.map(|own| own.strip_prefix("file://").map(percent_decoded).unwrap_or(own));
        let mut input = Input {
            folder: folder.map_or(WorkingFolder::Current, WorkingFolder::Named),
            dialect: dialect(call, arguments),
            steps: self.steps(call, arguments),
            target: self.text(arguments, |keys| keys.path),
            url: self.text(arguments, |keys| keys.url),
            expands_home: self.expands_home,
            ..Input::default()
        };
        if call.spawns || call.messages_an_agent() {
            let listed = self.member(arguments, |keys| keys.briefs);
            let listed = listed.and_then(|(_, list)| list.as_array());
            let each = listed.map_or(std::slice::from_ref(arguments), Vec::as_slice);
            input.briefs = each.iter().map(|arguments| self.brief(arguments)).collect();
            input.is_batch = listed.is_some();
        }
        (self.refine)(call, arguments, &mut input);
        input
    }

    /// None unless the input is so simple that this is sure to agree with `input`.
    pub fn glance<'a>(&self, call: Call, input: Value<'a>) -> Option<Glance<'a>> {
        if !self.keeps_steps || self.wrapper.is_some() || !input.is_object() {
            return None;
        }
        let (mut command, mut path, mut replaces_part, mut listed) = (None, None, false, None);
        let is_filled = |text: Value| text.is_string() && !text.raw().is_empty();
        for (key, value) in input.members() {
            let key = key.word();
            let is_among = |names: Names| names.iter().any(|name| name.as_bytes() == &*key);
            let is = |which: Which| is_among(which(&SHARED_KEYS)) || is_among(which(&self.keys));
            if is(|keys| keys.command) {
                command.replace(value).is_none().then_some(())?;
            } else if is(|keys| keys.path) {
                path.replace(value).is_none().then_some(())?;
            } else if is(|keys| keys.old_text) {
                replaces_part = is_filled(value);
            } else if is(|keys| keys.edits) && value.is_array() {
                let first = value.items().next();
                let old = |edit: Value<'a>| {
                    self.keys(|keys| keys.old_text)
                        .map(|key| edit.get(key))
                        .find(|old| old.exists())
                };
                listed = Some(first.and_then(old).is_some_and(is_filled));
            } else if is(|keys| keys.folder) || is_among(&["shell", "patch", "input"]) {
                return None;
            }
        }
        Some(match (call.kind, command, path) {
            (_, _, Some(path)) if path.word().starts_with(b"~") => return None,
            (_, None, None) => Glance::Nothing,
            (Kind::Shell, Some(command), _) if dialect(call, &Owned::Null) == Dialect::Posix => {
                Glance::Run(command.str()?)
            }
            (Kind::Read | Kind::Search, None, Some(path))
                if call.known_tool() != Some(Tool::WebSearch) =>
            {
                Glance::File { path: path.str()?, effect: Effect::Read, is_whole: true }
            }
            (Kind::Write | Kind::Edit, None, Some(path))
                if call.known_tool() != Some(Tool::Delete) =>
            {
                let is_whole = !listed.unwrap_or(replaces_part);
                Glance::File { path: path.str()?, effect: Effect::Write, is_whole }
            }
            _ => return None,
        })
    }

    fn steps(&self, call: Call, arguments: &Owned) -> Vec<Step> {
        let texts = [arguments, &arguments["patch"], &arguments["input"]];
        let patch = texts.into_iter().find_map(Owned::as_str).filter(|text| text.contains("*** "));
        match (call.kind, patch) {
            (Kind::Edit, Some(patch)) => patch::steps(patch, "input"),
            (Kind::Shell, _) => self.command(arguments),
            _ => self.file(call, arguments).map(Step::File).into_iter().collect(),
        }
    }

    /// The steps of a command that is given as a script or as a list of words.
    pub fn command(&self, arguments: &Owned) -> Vec<Step> {
        let Some((key, command)) = self.member(arguments, |keys| keys.command) else {
            return Vec::new();
        };
        let field = format!("input.{key}");
        let words: Vec<_> =
            command.as_array().into_iter().flatten().filter_map(Owned::as_str).collect();
        match (command.as_str(), &words[..]) {
            (Some(script), _) => vec![Step::run(script, &field)],
            (_, &[shell, "-c" | "-lc", script])
                if shell.ends_with("sh") && !shell.ends_with("pwsh") =>
            {
                vec![Step::run(script, &field)]
            }
            (_, &["apply_patch", patch]) => patch::steps(patch, &field),
            _ => {
                let quoted: Vec<_> = words.into_iter().map(quoted).collect();
                vec![Step::run(&quoted.join(" "), &field)]
            }
        }
    }

    fn file(&self, call: Call, arguments: &Owned) -> Option<FileStep> {
        let (key, path) = self.member(arguments, |keys| keys.path)?;
        // MCP file servers name their tools as the built-in ones are named.
        let served = || self.named(call.tool.rsplit("__").next()?);
        let effect = match call.known_tool().or_else(served) {
            Some(Tool::Delete) => Effect::Delete,
            Some(Tool::Edit) if arguments["command"] == "view" => Effect::Read,
            Some(Tool::Edit | Tool::Write) => Effect::Write,
            Some(Tool::Read | Tool::Grep | Tool::Glob) => Effect::Read,
            None if call.kind == Kind::Search => Effect::Read,
            _ => return None,
        };
        Some(FileStep {
            path: path.as_str()?.to_owned(),
            effect,
            edits: if effect == Effect::Write { self.edits(arguments) } else { Vec::new() },
            field: format!("input.{key}"),
            in_patch: false,
        })
    }

    /// The replacements that an object describes.
    pub fn edits(&self, object: &Owned) -> Vec<Edit> {
        if let Some((_, Owned::Array(each))) = self.member(object, |keys| keys.edits) {
            return each.iter().flat_map(|edit| self.edits(edit)).collect();
        }
        match (self.text(object, |keys| keys.old_text), self.text(object, |keys| keys.new_text)) {
            (None, None) => Vec::new(),
            (old, new) => {
                vec![Edit::Replace { old: old.unwrap_or_default(), new: new.unwrap_or_default() }]
            }
        }
    }

    fn brief(&self, arguments: &Owned) -> Brief {
        Brief {
            words: self.text(arguments, |keys| keys.brief_words),
            description: self.text(arguments, |keys| keys.description),
            agent_type: self.text(arguments, |keys| keys.agent_type),
            alias: None,
            recipient: self.text(arguments, |keys| keys.recipient),
            resumes: arguments["resume"].is_string(),
        }
    }
}

/// By the tool's name, or by the shell that it is told to use.
fn dialect(call: Call, arguments: &Owned) -> Dialect {
    let names = [call.tool, arguments["shell"].as_str().unwrap_or_default()];
    let has = |name: &str, word: &str| {
        name.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
    };
    match names.iter().any(|name| has(name, "powershell") || has(name, "pwsh")) {
        true => Dialect::PowerShell,
        false => Dialect::Posix,
    }
}

/// A word as a shell would need it.
fn quoted(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || "-_./=".contains(c)) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
