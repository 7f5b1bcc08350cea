//! What the readers of other languages share. Their values are text, with marks for what is
//! unknown, and a `*` or `?` in a path is always a wildcard.

use crate::programs::Use;
use crate::shell::Shell;
use crate::word::{Arg, CLOSE, HOME_MARK, OPEN, UNKNOWN, segments};
use crate::{Effect, Result, expand, path};

/// A letter that no code uses. It stands for a mark, so that code with one still parses.
const PLACEHOLDER: &str = "\u{a66e}";
const MOST_GUESSES: usize = 256;
/// The most values that one expression may stand for.
const MOST_VALUES: usize = 256;

pub fn hide_marks(code: &str) -> String {
    segments(code).flat_map(|(plain, mark)| [plain, mark.map_or("", |_| PLACEHOLDER)]).collect()
}

pub fn show_marks(text: &str) -> String {
    text.replace(PLACEHOLDER, UNKNOWN)
}

pub fn file(text: &str) -> Arg {
    Arg { text: text.into(), glob: text.contains(['*', '?']) }
}

pub fn unknown() -> Vec<String> {
    vec![UNKNOWN.into()]
}

/// The text, unless nothing of it is known.
pub fn shown(text: &str) -> Option<&str> {
    let blank = segments(text).all(|(plain, _)| plain.trim().is_empty());
    (!blank || !text.contains(CLOSE)).then_some(text)
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || path::is_absolute(name) {
        return name.into();
    }
    format!("{}/{name}", folder.trim_end_matches(['/', '\\']))
}

pub fn parent(path: &str) -> String {
    match path.trim_end_matches(['/', '\\']).rsplit_once(['/', '\\']) {
        Some((_, "." | "..")) => format!("{path}/.."),
        Some(("", _)) => "/".into(),
        Some((parent, _)) => parent.into(),
        None if path.contains(CLOSE) => UNKNOWN.into(),
        None => ".".into(),
    }
}

pub fn base_name(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or_default()
}

/// The path without its extension, and the extension with its dot.
pub fn split_extension(path: &str) -> (&str, &str) {
    let length = path::extension(base_name(path)).map_or(0, |end| end.len() + 1);
    let path = path.trim_end_matches(['/', '\\']);
    path.split_at(path.len() - length)
}

pub fn expand_home(path: &str) -> String {
    match path.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
            format!("{HOME_MARK}{rest}")
        }
        _ => path.into(),
    }
}

/// Whether a string whose use is not known is probably a file's name.
pub fn looks_like_path(text: &str) -> bool {
    let plain =
        |c: char| c.is_alphanumeric() || "/\\._-~@+:".contains(c) || c == OPEN || c == CLOSE;
    let name = base_name(text);
    let typed = name.rsplit_once('.').is_some_and(|(_, end)| {
        end.starts_with(char::is_alphabetic) && end.chars().all(char::is_alphanumeric)
    });
    text.chars().all(plain)
        && !text.contains("://")
        && (typed || text.contains('/') && name.starts_with(char::is_alphabetic))
}

impl Shell<'_> {
    pub fn touch(&mut self, path: &str, effect: Effect, tree: bool) -> Result<()> {
        self.record(Use::new(&file(path), effect).tree(tree))
    }

    /// Opens a file with a mode of C's `fopen`, and says whether that writes it.
    pub fn open(&mut self, path: &str, mode: &str) -> Result<bool> {
        // `r:gz` and `r:utf-8` name a format after the mode.
        let mode = mode.split([':', '|']).next().unwrap_or(mode);
        if mode.contains(CLOSE) {
            self.record(Use::new(&file(path), Effect::Write).possible())?;
        } else if mode.contains(['w', 'x', 'a', '+']) {
            let keeps = !mode.contains(['w', 'x']);
            return self.fill(&file(path), None, keeps).map(|()| true);
        }
        self.touch(path, Effect::Read, false).map(|()| false)
    }

    pub fn write(&mut self, path: &str, text: Option<&str>, appends: bool) -> Result<()> {
        self.fill(&file(path), text.and_then(shown).map(String::from), appends)
    }

    /// Does what a program such as `cp -T` would do with these files.
    pub fn act_like(&mut self, command: &str, files: &[&str]) -> Result<()> {
        let mut words = command.split(' ');
        let name = words.next().unwrap_or_default();
        let args: Vec<_> = words.chain(["--"]).chain(files.iter().copied()).map(file).collect();
        self.nested(|shell| shell.external(name, &args, None)).map(drop)
    }

    /// Runs a shell command, or a program with its arguments, as a child process.
    pub fn spawn(&mut self, words: &[String], folder: Option<&str>) -> Result<()> {
        self.subshell(|shell| {
            if let Some(folder) = folder {
                shell.change_folder(&file(folder))?;
            }
            // Code seldom passes a child's status on.
            shell.checked_if(false, |shell| match words {
                [line] => shell.interpret(crate::scripts::Language::Shell, line, None),
                _ => {
                    let words: Vec<_> = words.iter().map(|word| file(word)).collect();
                    shell.nested(|shell| shell.run(&words, None)).map(drop)
                }
            })
        })
    }

    pub fn environment(&mut self, name: &str) -> Result<Option<String>> {
        Ok(self.look_up(name)?.and_then(|values| values.into_iter().next()).map(|arg| arg.text))
    }

    pub fn folder_text(&self) -> String {
        self.working_folder().map_or(UNKNOWN.into(), |folder| folder.text)
    }

    pub fn script_text(&self) -> String {
        self.scope.script.as_deref().map_or(UNKNOWN.into(), |path| expand::folder(path).text)
    }

    /// The path as it stays when the working folder changes.
    pub fn absolute(&self, path: &str) -> String {
        if path.starts_with(OPEN) { path.into() } else { join(&self.folder_text(), path) }
    }

    /// Each of `left` combined with each of `right`.
    pub fn combine(
        &mut self,
        left: &[String],
        right: &[String],
        both: impl Fn(&str, &str) -> String,
    ) -> Result<Vec<String>> {
        if left.len() * right.len() > MOST_VALUES {
            return Ok(unknown());
        }
        let mut all = Vec::new();
        for a in left {
            for b in right {
                self.spend(32 + a.len() + b.len())?;
                all.push(both(a, b));
            }
        }
        Ok(all)
    }

    /// In code that cannot be followed, any string that looks like a path may be written.
    pub fn guess(&mut self, code: &str) -> Result<()> {
        self.spend(code.len() / 8)?;
        let quoted = code.split(['\'', '"', '`']).skip(1);
        for path in quoted.filter(|text| looks_like_path(text)).take(MOST_GUESSES) {
            self.record(Use::new(&file(&expand_home(path)), Effect::Write).possible())?;
        }
        Ok(())
    }
}
