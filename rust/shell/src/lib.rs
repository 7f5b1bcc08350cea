//! Says what a shell command does to files, without running it or looking at a disk.
//!
//! `lift` sets quoted text and expansions aside, `parse` gives the rest to brush-parser, `walk`
//! follows the tree as a shell would, and `programs` knows what each program does with its
//! arguments.

mod braces;
mod builtins;
mod expand;
mod lift;
mod options;
mod parse;
mod path;
mod print;
mod programs;
mod redirect;
mod shell;
mod walk;
mod word;
mod wrappers;

pub use path::resolve;

/// What happens to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Write,
    Delete,
    /// Moved away from this path. The destination is a separate `Write`.
    Move,
    Read,
}

/// One effect on one path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
    if command.contains([word::OPEN, word::CLOSE]) {
        return Err(Unparsed);
    }
    let mut shell = shell::Shell::new(cwd);
    shell.source(command, None)?;
    Ok(shell.into_touches())
}
