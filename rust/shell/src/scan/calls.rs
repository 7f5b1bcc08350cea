//! The functions that touch files.

use super::tokens::Token;
use super::{Scanner, Value};
use crate::scripts::Language;
use crate::{Effect, Result, code};

#[derive(Clone, Copy)]
enum Action {
    Write {
        appends: bool,
    },
    /// Acts on each argument from this position on, or only on the first.
    Each(Effect, Option<usize>),
    RemoveTree,
    Open,
    /// Takes a source and a destination, as this command does.
    Like(&'static str),
    Spawn,
    ChangeFolder,
}

fn javascript(name: &str) -> Option<Action> {
    let (owner, function) = name.rsplit_once('.').unwrap_or(("", name));
    let plain = function.trim_end_matches("Sync");
    // A name such as `rename` means something else on other objects.
    let of_files = plain != function
        || owner.to_ascii_lowercase().contains("fs")
        || matches!(owner, "" | "Deno" | "promises");
    Some(match plain {
        "write" if owner == "Bun" => Action::Write { appends: false },
        "writeFile" | "writeTextFile" | "outputFile" => Action::Write { appends: false },
        "appendFile" => Action::Write { appends: true },
        "createWriteStream" | "writeJson" | "outputJson" => Action::Each(Effect::Write, None),
        "readFile" | "readTextFile" | "createReadStream" | "readJson" => {
            Action::Each(Effect::Read, None)
        }
        "copyFile" => Action::Like("cp -T"),
        "chdir" => Action::ChangeFolder,
        "exec" | "execFile" | "spawn" if of_files || matches!(owner, "child_process" | "Bun") => {
            Action::Spawn
        }
        _ if !of_files => return None,
        "truncate" | "chmod" | "utimes" => Action::Each(Effect::Write, None),
        "unlink" => Action::Each(Effect::Delete, None),
        "rm" | "rmdir" | "remove" => Action::RemoveTree,
        "rename" | "move" => Action::Like("mv -T"),
        "cp" | "copy" => Action::Like("cp -rT"),
        "symlink" | "link" => Action::Like("ln -T"),
        "open" if !owner.is_empty() || plain != function => Action::Open,
        _ => return None,
    })
}

fn ruby(name: &str) -> Option<Action> {
    Some(match name.split_once('.').unwrap_or(("", name)) {
        ("File" | "IO", "write" | "binwrite") => Action::Write { appends: false },
        (
            "File" | "IO" | "CSV" | "YAML" | "JSON",
            "read" | "readlines" | "binread" | "foreach" | "load_file",
        ) => Action::Each(Effect::Read, None),
        ("File" | "CSV" | "", "open") | ("File", "new") => Action::Open,
        ("File", "delete" | "unlink") => Action::Each(Effect::Delete, Some(0)),
        ("File", "rename") => Action::Like("mv -T"),
        ("File" | "FileUtils", "chmod") => Action::Each(Effect::Write, Some(1)),
        ("File", "truncate") | ("FileUtils", "touch") => Action::Each(Effect::Write, None),
        ("File", "symlink") | ("FileUtils", "ln_s" | "ln_sf") => Action::Like("ln"),
        ("FileUtils", "rm" | "rm_f" | "remove") => Action::Each(Effect::Delete, None),
        ("FileUtils", "rm_r" | "rm_rf" | "remove_dir" | "remove_entry") => Action::RemoveTree,
        ("FileUtils", "mv" | "move") => Action::Like("mv"),
        ("FileUtils", "cp" | "copy" | "copy_file" | "install") => Action::Like("cp"),
        ("FileUtils", "cp_r") => Action::Like("cp -r"),
        ("Dir", "chdir") => Action::ChangeFolder,
        ("", "system" | "exec") => Action::Spawn,
        _ => return None,
    })
}

fn perl_or_php(name: &str) -> Option<Action> {
    Some(match name.rsplit('.').next()? {
        "open" | "fopen" => Action::Open,
        "write_file" | "file_put_contents" => Action::Write { appends: false },
        "append_file" => Action::Write { appends: true },
        "read_file" | "file_get_contents" => Action::Each(Effect::Read, None),
        "unlink" => Action::Each(Effect::Delete, Some(0)),
        "rmtree" | "remove_tree" => Action::RemoveTree,
        "truncate" | "touch" => Action::Each(Effect::Write, None),
        "rename" => Action::Like("mv -T"),
        "move" => Action::Like("mv"),
        "copy" => Action::Like("cp"),
        "chdir" => Action::ChangeFolder,
        "system" | "exec" | "shell_exec" => Action::Spawn,
        _ => return None,
    })
}

impl<'t> Scanner<'_, '_, 't> {
    fn action(&self, name: &str) -> Option<Action> {
        match self.language {
            Language::JavaScript => javascript(name),
            Language::Ruby => ruby(name),
            _ => perl_or_php(name),
        }
    }

    pub(super) fn acts_on_any_object(&self, method: &str) -> bool {
        self.language == Language::JavaScript && javascript(&format!("_.{method}")).is_some()
    }

    /// Perl and Ruby call a function without parentheses.
    pub(super) fn takes_bare_arguments(&self, callee: &Value) -> bool {
        self.language != Language::JavaScript && self.action(&callee.name).is_some()
    }

    /// `spelled` holds the tokens of the arguments.
    pub(super) fn call(
        &mut self,
        callee: &Value<'t>,
        args: &[Value<'t>],
        spelled: &[Token],
    ) -> Result<Value<'t>> {
        self.shell.spend(spelled.len() + args.iter().map(Value::size).sum::<usize>())?;
        if callee.function.is_some() {
            return self.invoke(callee, args);
        }
        if let Some(value) = self.path_function(&callee.name, args)? {
            return Ok(value);
        }
        if let Some(action) = self.action(&callee.name).filter(|_| !args.is_empty()) {
            let appends = mentions(spelled, "FILE_APPEND")
                || mentions(spelled, "flag")
                || self.language == Language::Ruby && mentions(spelled, "mode");
            self.act(action, args, appends)?;
        }
        for callback in args {
            self.invoke(callback, &[])?;
        }
        Ok(Value::default())
    }

    /// With `has_mode`, an option may have turned a write into an append.
    fn act(&mut self, action: Action, args: &[Value], has_mode: bool) -> Result<()> {
        let (files, second) = (args[0].strings(), args.get(1));
        match action {
            Action::Write { appends } => {
                let text = second.map(|text| text.texts.as_slice()).filter(|_| !has_mode);
                let text = text.and_then(|texts| texts.first().filter(|_| texts.len() == 1));
                // A number or a stream is a descriptor.
                let is_stream = args[0].name.contains("std") || args[0].name.parse::<u8>().is_ok();
                for file in files.iter().filter(|_| !is_stream) {
                    self.shell.spend(text.map_or(0, String::len))?;
                    self.shell.write(file, text.map(String::as_str), appends || has_mode)?;
                }
            }
            Action::Each(effect, from) => {
                let all = from.map_or(&args[..1], |from| args.get(from..).unwrap_or_default());
                for file in all.iter().flat_map(Value::strings) {
                    self.shell.touch(&file, effect, false)?;
                }
            }
            Action::RemoveTree => {
                for file in &files {
                    self.shell.touch(file, Effect::Delete, crate::path::may_be_folder(file))?;
                }
            }
            Action::Open if self.language == Language::Perl => self.perl_open(args)?,
            Action::Open => {
                let mode = second.and_then(|mode| mode.texts.first()).map_or("r", String::as_str);
                files.iter().try_for_each(|file| self.shell.open(file, mode).map(drop))?;
            }
            Action::Like(command) => {
                let targets = second.map(Value::strings).unwrap_or_default();
                // Within a loop, the two lists come from the same items.
                let length = if targets.is_empty() { 0 } else { files.len().max(targets.len()) };
                for (from, to) in files.iter().cycle().zip(targets.iter().cycle()).take(length) {
                    self.shell.act_like(command, &[from, to])?;
                }
            }
            Action::Spawn => {
                match args.iter().skip(1).flat_map(|arg| &arg.texts).collect::<Vec<_>>() {
                    rest if rest.is_empty() && files.iter().all(|line| line.contains(' ')) => {
                        files.chunks(1).try_for_each(|line| self.shell.spawn(line, None))?
                    }
                    rest => self
                        .shell
                        .spawn(&files.iter().chain(rest).cloned().collect::<Vec<_>>(), None)?,
                }
            }
            Action::ChangeFolder => self.shell.change_folder(&code::file(&files[0]))?,
        }
        Ok(())
    }

    /// The mode comes before the file, in an argument of its own or in the same string.
    fn perl_open(&mut self, args: &[Value]) -> Result<()> {
        let Some(second) = args.get(1) else { return Ok(()) };
        for spec in second.strings().iter().filter(|spec| !spec.contains(['|', '&'])) {
            let spec = spec.trim();
            let named = spec.trim_start_matches(['<', '>', '+', ' ']);
            let mode = match spec.as_bytes() {
                [b'>', b'>', ..] | [b'+', ..] => "a",
                [b'>', ..] => "w",
                _ => "r",
            };
            for file in args.get(2).map_or_else(|| vec![named.into()], Value::strings) {
                self.shell.open(&file, mode)?;
            }
        }
        Ok(())
    }
}

fn mentions(tokens: &[Token], word: &str) -> bool {
    let is_word = |token: &Token| matches!(token, Token::Name(name) if name == word);
    tokens.iter().any(|token| match token {
        Token::Group('{', inner) => inner.iter().any(is_word),
        other => is_word(other),
    })
}
