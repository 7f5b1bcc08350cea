//! Words, before and after expansion.

use crate::path;
use brush_parser::ast::Program;

/// These two enclose the index of a [`Piece`].
pub const OPEN: char = '\u{1}';
pub const CLOSE: char = '\u{2}';
/// Before the index, this marks a piece that was expanded, but whose value is unknown.
/// Such a mark passes through `eval` and `sh -c` unchanged.
pub const SPENT: char = '_';
/// An unknown value that has no piece.
pub const UNKNOWN: &str = "\u{1}\u{2}";
/// The home folder, which is unknown unless the shell has a trail.
pub const HOME_MARK: &str = "\u{1}h\u{2}";
/// An unknown part of a path that a program such as `find` listed.
pub const LISTED: &str = "\u{1}l\u{2}";
/// Stands for whatever name `mktemp` and its like make up.
pub const TEMPORARY: &str = "/tmp/tmp.XXXXXXXXXX";

pub fn is_listing(text: &str) -> bool {
    // The start of a mark changes when it is spent.
    text.contains(&LISTED[1..])
}

/// What follows the home folder, if `text` starts with that.
pub fn below_home(text: &str) -> Option<&str> {
    text.strip_prefix(OPEN)?.trim_start_matches(SPENT).strip_prefix(&HOME_MARK[1..])
}

/// A part of a word that was lifted out of the command.
pub enum Piece {
    Literal(String),
    /// A double-quoted string or a here-document, with marks for its expansions.
    Quoted(String),
    Expansion {
        source: String,
        kind: Expansion,
    },
}

pub enum Expansion {
    /// `$name`, or `${name}` with an operator and its word.
    Parameter {
        name: String,
        rest: String,
    },
    Command(Program),
    /// Arithmetic, or anything else whose value is never worked out.
    Opaque,
}

pub fn mark(index: usize) -> String {
    format!("{OPEN}{index}{CLOSE}")
}

/// Splits text into plain runs, each with the inside of the mark that follows it, if any.
pub fn segments(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    text.split_inclusive(CLOSE).map(|part| match part.split_once(OPEN) {
        Some((plain, index)) => (plain, Some(index.trim_end_matches(CLOSE))),
        None => (part, None),
    })
}

/// An expanded word.
#[derive(Clone, Default)]
pub struct Arg {
    pub text: String,
    pub glob: bool,
}

impl Arg {
    pub fn new(text: impl Into<String>) -> Arg {
        Arg { text: text.into(), glob: false }
    }

    pub fn with_text(&self, text: impl Into<String>) -> Arg {
        Arg { text: text.into(), glob: self.glob }
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(CLOSE)
    }

    /// `other`, taken as a path from this folder.
    pub fn join(&self, other: &Arg) -> Arg {
        if path::is_absolute(&other.text) || below_home(&other.text).is_some() {
            return other.clone();
        }
        Arg { text: format!("{}/{}", self.text, other.text), glob: self.glob || other.glob }
    }

    /// The path, or what is known of its end.
    pub fn path(&self, cwd: Option<&str>) -> Option<String> {
        let Some((_, known)) = self.text.rsplit_once([OPEN, CLOSE]) else {
            return (!self.text.is_empty()).then(|| path::resolve(cwd, &self.text));
        };
        if is_listing(&self.text) {
            return None;
        }
        let suffix = path::resolve(None, known.split_once(['/', '\\'])?.1.trim_start_matches('/'));
        // `$DIR/*` would match every file there is.
        suffix.contains(|c| !"*./".contains(c)).then_some(suffix)
    }
}

pub fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?']) || text.split_once('[').is_some_and(|(_, rest)| rest.contains(']'))
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_name_char)
}

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
