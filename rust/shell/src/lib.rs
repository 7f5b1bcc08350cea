//! Says what a shell command does to files, without running it or looking at a disk.
//!
//! `lift` sets quoted text and expansions aside, `parse` gives the rest to brush-parser, `walk`
//! follows the tree as a shell would, and `programs` knows what each program does with its
//! arguments. `interpreters` and `scripts` hand code in other languages to `python`, `scan`,
//! `powershell` and `cmd`, which record their touches in the same imagined shell. For an
//! [`activity`], `trail` notes the commands too.

mod activity;
mod braces;
mod builtins;
mod cmd;
mod code;
mod command;
mod elsewhere;
mod expand;
mod hosts;
mod interpreters;
mod launchers;
mod lift;
mod options;
mod parse;
mod path;
mod powershell;
mod print;
mod programs;
mod purpose;
mod python;
mod record;
mod redirect;
mod scan;
mod scripts;
mod shell;
mod status;
mod trail;
mod vague;
mod walk;
mod word;
mod wrappers;

pub use activity::{Activity, HOME, Touched, activity};
pub use command::Command;
pub use hosts::{host_of, host_of_remote, host_of_socket};
pub use path::{has_drive, is_absolute, is_tidy, resolve};
pub use purpose::GIT_COMMITS;

/// What happens to a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Effect {
    #[default]
    Write,
    Delete,
    /// Moved away from this path. The destination is a separate `Write`.
    Move,
    Read,
}

/// One effect on one path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Touch {
    /// Normalised, with `/`. Where its folder is unknown, this is the known relative suffix.
    pub path: String,
    pub effect: Effect,
    /// Everything below the path is affected too.
    pub tree: bool,
    /// The path holds unquoted wildcards. `**/` stands for any number of folders.
    pub glob: bool,
    /// What was written, where the command shows it. Unknown expansions keep their spelling.
    pub text: Option<String>,
    /// The file that this is a copy of. Whatever the path's unknown folder is, it is not that one.
    pub original: Option<String>,
    /// It may have happened, but the command does not show that it did.
    pub possible: bool,
    /// An exit status of 0 does not show that it worked, or even that it was tried.
    pub unchecked: bool,
    /// On a `Read`: the file is run as a script, whether or not its text is known.
    pub runs: bool,
    /// On a `Write` with `text`: the text was added to the end.
    pub appends: bool,
    /// The script whose text shows this, if that text came from [`Setting::script`].
    pub script: Option<String>,
}

/// The language of a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Posix,
    PowerShell,
}

/// What is known of the place where a command runs.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub cwd: Option<&'a str>,
    pub dialect: Dialect,
    /// The text of a script that was written before this command, by its resolved path.
    pub script: &'a dyn Fn(&str) -> Option<String>,
}

/// The command is not valid shell, or is too large or too deeply nested to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unparsed;

impl std::fmt::Display for Unparsed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the shell command could not be parsed")
    }
}

impl std::error::Error for Unparsed {}

type Result<T> = std::result::Result<T, Unparsed>;

/// The files that `command` touches if it starts in `cwd` and every branch runs, in order.
pub fn touches(command: &str, cwd: Option<&str>) -> Result<Vec<Touch>> {
    touches_in(command, &Setting { cwd, dialect: Dialect::Posix, script: &|_| None })
}

/// As [`touches`], with more known about where the command runs.
pub fn touches_in(command: &str, setting: &Setting) -> Result<Vec<Touch>> {
    if command.contains([word::OPEN, word::CLOSE]) {
        return Err(Unparsed);
    }
    follow(command, setting, || shell::Shell::new(setting)).map(shell::Shell::into_touches)
}

/// A shell that has followed `command`, in whichever dialect fits.
fn follow<'s>(
    command: &str,
    setting: &Setting,
    fresh: impl Fn() -> shell::Shell<'s>,
) -> Result<shell::Shell<'s>> {
    let read_as = |dialect| {
        let mut shell = fresh();
        match dialect {
            Dialect::Posix => drop(shell.source(command, None)?),
            Dialect::PowerShell => powershell::run(&mut shell, command)?,
        }
        Ok(shell)
    };
    // Codex on Windows does not say which shell it used.
    let windows = setting.cwd.is_some_and(path::has_drive);
    if setting.dialect == Dialect::PowerShell
        || (windows || setting.cwd.is_none()) && powershell::is_plain(command, windows)
    {
        return read_as(Dialect::PowerShell);
    }
    read_as(Dialect::Posix).or_else(|e| if windows { read_as(Dialect::PowerShell) } else { Err(e) })
}

/// What running this file would touch, or `None` if it is no script that can be read.
///
/// The language comes from its shebang or its name. Its arguments are unknown.
pub fn touches_of_script(path: &str, text: &str, cwd: Option<&str>) -> Option<Vec<Touch>> {
    let language = scripts::Language::of(path, text)?;
    if text.contains([word::OPEN, word::CLOSE]) {
        return None;
    }
    let mut shell = shell::Shell::new(&Setting { cwd, dialect: Dialect::Posix, script: &|_| None });
    shell.scope.script = Some(resolve(cwd, path).into());
    shell.interpret(language, text, None).ok()?;
    Some(shell.into_touches())
}
