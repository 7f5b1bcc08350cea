//! What a call does to files: edit tools, patches and shell commands.

use std::borrow::Cow;

use agentspoor_shell::{Effect, resolve, touches};
use serde_json::Value as Owned;

use crate::event::{Body, Event, Kind, What, known};
use crate::json;

const PATH_KEYS: &[&str] = &[
    "file_path",
    "path",
    "notebook_path",
    "filePath",
    "TargetFile",
    "AbsolutePath",
    "Path",
    "target_file",
    "targetFile",
    "relativeWorkspacePath",
];
const OLD_KEYS: &[&str] = &["old_string", "old_str", "oldString", "TargetContent", "oldText"];
const NEW_KEYS: &[&str] = &[
    "new_string",
    "new_str",
    "newString",
    "ReplacementContent",
    "newText",
    "content",
    "contents",
    "file_text",
    "CodeContent",
    "Content",
    "new_source",
    "code_edit",
    "streamingContent",
];
const COMMAND_KEYS: &[&str] = &["command", "cmd", "CommandLine", "chars"];
const FOLDER_KEYS: &[&str] = &["workdir", "cwd", "Cwd", "working_directory", "working_dir"];

#[derive(Clone)]
pub struct Change {
    pub path: String,
    pub effect: Effect,
    pub tree: bool,
    pub glob: bool,
    /// The file that this is a copy of.
    pub original: Option<String>,
    /// Read from a shell command rather than recorded.
    pub inferred: bool,
    pub diff: Option<String>,
    pub field: String,
    /// The text that shows it.
    pub evidence: String,
}

fn member<'a>(input: &'a Owned, keys: &[&'static str]) -> Option<(&'static str, &'a Owned)> {
    keys.iter().find_map(|&key| Some((key, input.get(key).filter(|value| !value.is_null())?)))
}

fn text<'a>(input: &'a Owned, keys: &[&'static str]) -> Option<&'a str> {
    member(input, keys)?.1.as_str()
}

/// LingTai's tools nest their input.
fn arguments(input: &Owned) -> &Owned {
    input.get("input").filter(|inner| inner.is_object()).unwrap_or(input)
}

/// The file that a call names, if it names one.
pub fn target(input: &Owned) -> Option<&str> {
    let input = arguments(input);
    text(input, PATH_KEYS).or_else(|| Some(input.get("changes")?.as_object()?.keys().next()?))
}

/// The same from an event, without copying an input that may be a whole file.
pub fn target_of(event: &Event) -> Option<String> {
    match event.bodies.first()? {
        &Body::Json("input", input) => input.get("input").or(input).any(PATH_KEYS).string(),
        _ => target(&event.input()).map(str::to_owned),
    }
}

/// The start of a text that is too long to show as a diff.
fn showable(text: &str) -> Cow<'_, str> {
    const LONGEST: usize = 1 << 20;
    match text.floor_char_boundary(LONGEST) {
        end if end == text.len() => text.into(),
        end => format!("{}\n[and {} more bytes]", &text[..end], text.len() - end).into(),
    }
}

fn marked(mark: char, lines: &[&str]) -> String {
    lines.iter().map(|line| format!("{mark}{line}\n")).collect()
}

fn added(text: &str) -> String {
    marked('+', &showable(text).lines().collect::<Vec<_>>())
}

/// A replacement as a diff, with the lines that it leaves alone at either end as context.
fn replaced(old: &str, new: &str) -> String {
    let (old, new) = (showable(old), showable(new));
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail =
        old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    [
        (' ', &old[..head]),
        ('-', &old[head..old_end]),
        ('+', &new[head..new_end]),
        (' ', &old[old_end..]),
    ]
    .map(|(mark, lines)| marked(mark, lines))
    .concat()
}

fn tool_diff(input: &Owned) -> Option<String> {
    if let Some((_, Owned::Array(edits))) = member(input, &["edits", "ReplacementChunks"]) {
        return Some(edits.iter().filter_map(tool_diff).collect::<Vec<_>>().join("@@\n"));
    }
    let (old, new) = (text(input, OLD_KEYS), text(input, NEW_KEYS));
    old.or(new).map(|_| replaced(old.unwrap_or_default(), new.unwrap_or_default()))
}

/// A diff's first changed lines. Mask it first: a cut credential may no longer look like one.
pub fn shorten(diff: &str) -> String {
    const LINES: usize = 12;
    let start =
        diff.lines().position(|line| line.starts_with(['+', '-'])).unwrap_or(0).saturating_sub(1);
    let cut = |line: &str| match line.char_indices().nth(200) {
        Some((end, _)) => format!("{}…\n", &line[..end]),
        None => format!("{line}\n"),
    };
    let mut short: String = diff.lines().skip(start).take(LINES).map(cut).collect();
    if let more @ 1.. = diff.lines().count().saturating_sub(start + LINES) {
        short.push_str(&format!("@@ {more} more lines\n"));
    }
    short
}

/// The string literals of a script, each with the text before it.
fn literals(script: &str) -> Vec<(&str, String)> {
    let (bytes, mut found, mut at) = (script.as_bytes(), Vec::new(), 0);
    while let Some(open) = bytes.get(at..).and_then(|rest| memchr::memchr3(b'"', b'\'', b'`', rest))
    {
        let (open, mut end) = (at + open, at + open + 1);
        while end < bytes.len() && bytes[end] != bytes[open] {
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        let literal = json::unescape(&bytes[open + 1..end.min(bytes.len())]).into_owned();
        found.push((script.get(at..open).unwrap_or_default(), literal));
        at = end + 1;
    }
    found
}

struct Collector<'a> {
    cwd: Option<String>,
    worth_parsing: &'a dyn Fn(&str) -> bool,
    name: &'a str,
    changes: Vec<Change>,
}

impl Collector<'_> {
    fn add(&mut self, path: &str, effect: Effect, diff: Option<String>, field: &str) {
        self.changes.push(Change {
            path: resolve(self.cwd.as_deref(), path),
            effect,
            tree: false,
            glob: false,
            original: None,
            inferred: false,
            diff: diff.filter(|diff| !diff.is_empty()),
            field: field.to_owned(),
            evidence: path.to_owned(),
        });
    }

    fn patch(&mut self, patch: &str, field: &str) {
        let start = self.changes.len();
        for line in patch.lines() {
            let header =
                line.strip_prefix("*** ").map(|rest| rest.split_once(": ").unwrap_or_default());
            match (header, self.changes[start..].last_mut()) {
                (Some(("Add File" | "Update File", path)), _) => {
                    self.add(path.trim(), Effect::Write, None, field)
                }
                (Some(("Delete File", path)), _) => {
                    self.add(path.trim(), Effect::Delete, None, field)
                }
                (Some(("Move to", path)), Some(moved)) => {
                    moved.effect = Effect::Move;
                    self.add(path.trim(), Effect::Write, None, field);
                }
                (None, Some(open)) => open.diff.get_or_insert_default().extend([line, "\n"]),
                _ => {}
            }
        }
    }

    fn shell(&mut self, command: &str, field: &str) {
        if !(self.worth_parsing)(command) {
            return;
        }
        let start = self.changes.len();
        match touches(command, self.cwd.as_deref()) {
            Ok(touched) => {
                for touch in touched {
                    self.add("", touch.effect, touch.text.as_deref().map(added), field);
                    let change = self.changes.last_mut().expect("one was just added");
                    (change.path, change.tree, change.glob) = (touch.path, touch.tree, touch.glob);
                    change.original = touch.original;
                }
            }
            // PowerShell, or a command that was cut: a redirection is still plain to see.
            Err(_) => {
                let targets =
                    command.split('>').skip(1).filter_map(|rest| rest.split_whitespace().next());
                let name = self.name;
                for path in targets
                    .map(|word| word.trim_matches(['"', '\'', ';']))
                    .filter(|p| p.ends_with(name))
                {
                    self.add(path, Effect::Write, None, &format!("{field} (unparsed)"));
                }
            }
        }
        for change in &mut self.changes[start..] {
            change.inferred = true;
            command.clone_into(&mut change.evidence);
        }
    }

    /// A code-mode script. What it really ran is in later records, unless it was stopped first.
    fn script(&mut self, script: &str) {
        let literals = literals(script);
        let named = |i: usize, key: &str| {
            let bare = literals[i].0.trim_end().strip_suffix(':').map(str::trim_end);
            bare.is_some_and(|before| {
                before.ends_with(key) || before.is_empty() && i > 0 && literals[i - 1].1 == key
            })
        };
        let folders: Vec<_> =
            (0..literals.len()).filter(|&i| named(i, "workdir")).map(|i| &literals[i].1).collect();
        if let Some(folder) = folders.first() {
            // With several, which command ran where is left to those records.
            let agree = folders.iter().all(|other| other == folder);
            self.cwd =
                Some(if agree { resolve(self.cwd.as_deref(), folder) } else { "/\0".to_owned() });
        }
        for (i, (_, literal)) in literals.iter().enumerate() {
            if named(i, "cmd") || named(i, "command") {
                self.shell(literal, "input");
            } else if literal.trim_start().starts_with("*** Begin Patch") {
                self.patch(literal, "input");
            }
        }
    }

    fn command(&mut self, input: &Owned) {
        let Some((key, command)) = member(input, COMMAND_KEYS) else { return };
        let field = format!("input.{key}");
        let words: Vec<_> =
            command.as_array().into_iter().flatten().filter_map(Owned::as_str).collect();
        match (command.as_str(), &words[..]) {
            (Some(script), _) | (_, &[_, "-c" | "-lc", script]) => self.shell(script, &field),
            (_, &["apply_patch", patch]) => self.patch(patch, &field),
            _ => {
                let plain =
                    |word: &str| word.chars().all(|c| c.is_alphanumeric() || "-_./=".contains(c));
                let quote = |w: &&str| {
                    if plain(w) {
                        (*w).to_owned()
                    } else {
                        format!("'{}'", w.replace('\'', r"'\''"))
                    }
                };
                self.shell(&words.iter().map(quote).collect::<Vec<_>>().join(" "), &field);
            }
        }
    }

    fn recorded(&mut self, changes: &serde_json::Map<String, Owned>) {
        for (path, change) in changes {
            let change = change
                .as_object()
                .filter(|c| c.len() == 1)
                .and_then(|c| c.values().find(|v| v.is_object()))
                .unwrap_or(change);
            let diff = text(change, &["unified_diff"]).map(str::to_owned);
            match text(change, &["move_path"]) {
                _ if change["type"] == "delete" => {
                    self.add(path, Effect::Delete, None, "input.changes")
                }
                Some(to) => {
                    self.add(path, Effect::Move, None, "input.changes");
                    self.add(to, Effect::Write, diff, "input.changes");
                }
                None => self.add(path, Effect::Write, diff.or(tool_diff(change)), "input.changes"),
            }
        }
    }
}

pub fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let byte = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.unwrap_or(b'%'));
        bytes.extend(&piece.as_bytes()[if byte.is_some() { 2 } else { 0 }..]);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// `name` is looked for in a command that does not parse.
pub fn of_call(event: &Event, worth_parsing: &dyn Fn(&str) -> bool, name: &str) -> Vec<Change> {
    let (Some(call), input) = (event.call, event.input()) else { return Vec::new() };
    let input = arguments(&input);
    let cwd = known(&event.stamp.cwd);
    let own = text(input, FOLDER_KEYS).filter(|folder| !folder.is_empty());
    let own =
        own.map(|folder| folder.strip_prefix("file://").map_or(folder.to_owned(), percent_decoded));
    let cwd = own.map(|folder| resolve(cwd, &folder)).or(cwd.map(str::to_owned));
    let mut found = Collector { cwd, worth_parsing, name, changes: Vec::new() };
    let patch =
        input.as_str().or(text(input, &["patch", "input"])).filter(|text| text.contains("*** "));
    if let Some(script) = input.as_str().filter(|_| call.tool == "exec") {
        found.script(script);
    } else if let Some(typed) = input["text"].as_str().filter(|_| event.what == What::Command) {
        found.shell(typed, "text");
    } else if let Some(changes) = input["changes"].as_object() {
        found.recorded(changes);
    } else if let Some(patch) = patch.filter(|_| call.kind == Kind::Edit) {
        found.patch(patch, "input");
    } else if call.kind == Kind::Shell || call.tool == "exec" && input.get("phrase").is_some() {
        found.command(input);
    } else if let Some((key, Owned::String(path))) = member(input, PATH_KEYS) {
        // MCP file servers name their tools as the built-in ones are named.
        let kind = crate::tool::normalise(call.tool.rsplit("__").next().unwrap_or_default()).0;
        let effect = match if call.kind == Kind::Other { kind } else { call.kind } {
            Kind::Edit if call.canonical() == "Delete" => Effect::Delete,
            Kind::Edit if input["command"] == "view" => Effect::Read,
            Kind::Edit | Kind::Write => Effect::Write,
            Kind::Read | Kind::Search => Effect::Read,
            _ => return Vec::new(),
        };
        found.add(
            path,
            effect,
            tool_diff(input).filter(|_| effect == Effect::Write),
            &format!("input.{key}"),
        );
    }
    found.changes
}

/// The whole diff of an edit, a write or a patch.
pub fn diff(event: &Event) -> Option<String> {
    let changes = of_call(event, &|_| false, "");
    let titled =
        |change: &Change| Some(format!("@@ {}\n{}", change.evidence, change.diff.as_ref()?));
    match &changes[..] {
        [only] if only.field.starts_with("input.") && only.field != "input.changes" => {
            only.diff.clone()
        }
        _ => Some(changes.iter().filter_map(titled).collect::<String>())
            .filter(|diff| !diff.is_empty()),
    }
}
