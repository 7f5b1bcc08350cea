//! Follows code that an interpreter is given, inline or as a file.

use crate::programs::Use;
use crate::shell::{Shell, Stream};
use crate::word::{Arg, CLOSE, OPEN};
use crate::{Effect, Result, cmd, path, powershell, python, scan};

/// How many scripts may be running each other.
const DEEPEST: usize = 8;
/// Each copy of a file's text is kept, so a short command must not pass on a long one.
pub const LONGEST_PASSED_ON: usize = 64 << 10;
/// Programs in these folders are installed ones, not scripts of the project.
const SYSTEM_ROOTS: [&str; 8] =
    ["/usr/", "/bin/", "/sbin/", "/opt/homebrew/", "/snap/", "/nix/", "/System/", "/Library/"];
const TOOL_FOLDERS: [&str; 6] =
    ["env/bin/", "env/Scripts/", "node_modules/.bin/", ".cargo/bin/", "shims/", ":/Program Files"];

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Shell,
    Python,
    JavaScript,
    Perl,
    Ruby,
    Php,
    PowerShell,
    Batch,
}

impl Language {
    pub fn of_interpreter(name: &str) -> Option<Language> {
        Some(match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "bash" | "sh" | "zsh" | "dash" | "ksh" | "ash" => Language::Shell,
            "python" | "pythonw" | "py" | "pypy" | "ipython" => Language::Python,
            "node" | "nodejs" | "bun" | "deno" | "tsx" | "ts-node" | "zx" => Language::JavaScript,
            "perl" => Language::Perl,
            "ruby" => Language::Ruby,
            "php" => Language::Php,
            "pwsh" | "powershell" => Language::PowerShell,
            "cmd" => Language::Batch,
            _ => return None,
        })
    }

    pub fn of_name(path: &str) -> Option<Language> {
        Some(match path::extension(path)?.to_ascii_lowercase().as_str() {
            "sh" | "bash" | "zsh" | "command" => Language::Shell,
            "py" | "pyw" => Language::Python,
            "js" | "mjs" | "cjs" | "ts" | "mts" | "cts" => Language::JavaScript,
            "pl" => Language::Perl,
            "rb" => Language::Ruby,
            "php" => Language::Php,
            "ps1" => Language::PowerShell,
            "bat" | "cmd" => Language::Batch,
            _ => return None,
        })
    }

    pub fn of(path: &str, text: &str) -> Option<Language> {
        let shebang = text.strip_prefix("#!").and_then(|rest| rest.lines().next());
        let mut words = shebang.unwrap_or_default().split_whitespace().map(path::file_name);
        let named = |word| Language::of_interpreter(if word == "uv" { "python" } else { word });
        words.find_map(named).or_else(|| Language::of_name(path))
    }
}

/// The text that a command has put in a file.
#[derive(Default)]
pub struct Written {
    pub text: String,
    /// Nothing is left of what the file held before.
    pub whole: bool,
    /// Unknown text went in too.
    pub has_gaps: bool,
}

impl Shell<'_> {
    /// Follows `code` in the current scope. What cannot be followed is searched for paths.
    pub fn interpret(&mut self, language: Language, code: &str, stdin: Option<&str>) -> Result<()> {
        // Half of the fuel is kept back, so that the rest of the command is still followed.
        let reserve = self.fuel / 2;
        self.fuel -= reserve;
        let code = code.trim_start_matches('\u{feff}');
        self.runs_text(code);
        if !matches!(language, Language::Shell | Language::PowerShell | Language::Batch) {
            self.note_code(code)?;
        }
        let followed = self.nested(|shell| match language {
            Language::Shell => shell.source(&code.replace("\r\n", "\n"), stdin).map(drop),
            Language::Python => python::run(shell, code),
            Language::PowerShell => powershell::run(shell, code),
            Language::Batch => cmd::run(shell, code),
            _ => scan::run(shell, language, code),
        });
        self.fuel += reserve;
        followed.or_else(|_| {
            if matches!(language, Language::Shell | Language::PowerShell) {
                self.nested(|shell| {
                    shell.piece_by_piece(code);
                    Ok(())
                })?;
            }
            self.guess(code)
        })
    }

    /// Follows `code` as a process of its own.
    pub fn run_code(&mut self, language: Language, code: &str, args: &[Arg]) -> Result<()> {
        self.subshell(|shell| {
            (shell.scope.arguments, shell.scope.script) = (Some(args.into()), None);
            shell.interpret(language, code, None)
        })
    }

    /// Runs a file as a process of its own, and says whether its text was known.
    pub fn run_file(
        &mut self,
        file: &Arg,
        language: Option<Language>,
        args: &[Arg],
        stdin: Option<&str>,
    ) -> Result<bool> {
        self.subshell(|shell| {
            shell.scope.arguments = Some(args.into());
            shell.follow(file, language, stdin)
        })
    }

    /// Runs the file that standard input is redirected from, if there is one.
    pub fn run_input(&mut self, language: Language, args: &[Arg]) -> Result<()> {
        let Some(file) = self.scope.input.take() else {
            self.runs_its_input();
            return Ok(());
        };
        self.run_file(&file, Some(language), args, None).map(drop)
    }

    /// The shell's `source`.
    pub fn source_file(&mut self, args: &[Arg], stdin: Option<&str>) -> Result<()> {
        let Some((file, args)) = args.split_first() else { return Ok(()) };
        let outer = self.scope.arguments.clone();
        if !args.is_empty() {
            self.scope.arguments = Some(args.into());
        }
        self.follow(file, Some(Language::Shell), stdin)?;
        self.scope.arguments = outer;
        Ok(())
    }

    /// Runs `program` as a script if it is a path, and says whether its text was known.
    pub fn run_by_path(
        &mut self,
        program: &Arg,
        args: &[Arg],
        stdin: Option<&str>,
    ) -> Result<bool> {
        // Windows looks in the current folder too.
        if !program.text.contains(['/', '\\']) && !program.text.ends_with(".exe") {
            return Ok(false);
        }
        let path = program.text.replace('\\', "/");
        let installed = SYSTEM_ROOTS.iter().any(|root| path.starts_with(root))
            || TOOL_FOLDERS.iter().any(|folder| path.contains(folder))
            || path.to_ascii_lowercase().ends_with(".exe")
            || Language::of_interpreter(path::file_name(&path)).is_some();
        if installed && Language::of_name(&path).is_none() {
            self.path(program)?.inspect(|path| self.runs_file(path));
            return Ok(false);
        }
        self.run_file(program, None, args, stdin)
    }

    pub fn follow(
        &mut self,
        file: &Arg,
        language: Option<Language>,
        stdin: Option<&str>,
    ) -> Result<bool> {
        self.record(Use { runs: true, ..Use::new(file, Effect::Read) })?;
        let Some(path) = self.path(file)? else { return Ok(false) };
        if path == "/dev/stdin" {
            self.runs_its_input();
        }
        self.runs_file(&path);
        if self.running.len() == DEEPEST || self.running.contains(&path) {
            return Ok(true);
        }
        let written = self.written.get(&path);
        let earlier = match written {
            Some(written) if written.whole => None,
            _ if self.scope.host.is_some() => None,
            _ => self.written_earlier(&path),
        };
        let shown_by = earlier.as_ref().map(|_| path.clone()).or_else(|| self.shown_by.clone());
        let text = earlier.unwrap_or_default() + written.map_or("", |written| &written.text);
        self.spend(text.len() / 8)?;
        if text.is_empty() {
            return Ok(false);
        }
        // A shell runs a file without a shebang itself.
        let bare = !text.starts_with("#!") && path::extension(&path).is_none();
        let language = language.or_else(|| Language::of(&path, &text));
        let Some(language) = language.or(bare.then_some(Language::Shell)) else {
            return Ok(false);
        };
        let outer_script = self.scope.script.replace(path.as_str().into());
        let outer_shown_by = std::mem::replace(&mut self.shown_by, shown_by);
        self.running.push(path);
        let result = self.interpret(language, &text, stdin);
        self.running.pop();
        (self.scope.script, self.shown_by) = (outer_script, outer_shown_by);
        result.map(|()| true)
    }

    fn written_earlier(&self, path: &str) -> Option<String> {
        (self.earlier)(path).filter(|text| !text.contains([OPEN, CLOSE]))
    }

    /// For a trail, all that a file holds which is printed or copied, if any call showed that.
    pub fn passed_on(&mut self, file: &Arg) -> Result<Stream> {
        if self.trail.is_none() || self.scope.host.is_some() || file.glob {
            return Ok(None);
        }
        let text = match self.path(file)? {
            Some(path) if !self.written.contains_key(&path) => {
                let text = self.written_earlier(&path);
                self.spend(text.as_ref().map_or(0, String::len))?;
                text
            }
            _ => self.written_here(file)?,
        };
        Ok(text.filter(|text| text.len() <= LONGEST_PASSED_ON))
    }

    /// All that the file holds, if this command wrote it.
    pub fn written_here(&mut self, file: &Arg) -> Result<Stream> {
        let written = self.path(file)?.and_then(|path| self.written.get(&path));
        let text = written.filter(|w| w.whole && !w.has_gaps).map(|w| w.text.clone());
        self.spend(text.as_ref().map_or(0, String::len))?;
        Ok(text)
    }
}
