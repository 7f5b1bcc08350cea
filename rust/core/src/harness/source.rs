//! What a file is, judged by where it lies. Content decides only when the layout does not.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{ALL, Description, Harness, Unrecognised};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// JSON records of a session.
    Transcript,
    /// JSON records that are searched but make no session, such as a prompt history.
    Log,
    /// A tool's output that was too long for the transcript.
    Spill,
    /// Other plain text that belongs to a session.
    Text,
    /// Plain text that no agent said or saw, such as a debug log. Only `secrets` reads it.
    Residue(&'static str),
    /// A SQLite file that its harness turns into records.
    Database,
    /// A transcript in some other form, which its harness turns into records.
    Converted,
    /// An app's record of a session, which makes one even when the transcript has expired.
    SessionMetadata(&'static str),
    /// A record of a background job.
    Job,
    /// Evidence that joins read and archives keep, but that is not searched.
    Metadata(&'static str),
    Skip(&'static str),
    /// Outside any known layout; a transcript only if it reads like one.
    Unknown,
}

impl Class {
    /// Why a file of this class is not searched, if it is not.
    pub fn skip_reason(self) -> Option<&'static str> {
        match self {
            Self::Skip(reason)
            | Self::Metadata(reason)
            | Self::SessionMetadata(reason)
            | Self::Residue(reason) => Some(reason),
            Self::Job => Some("job record"),
            _ => None,
        }
    }

    pub fn is_searched(self) -> bool {
        self.skip_reason().is_none()
    }

    /// Whether `secrets` reads it.
    pub fn may_expose(self) -> bool {
        self.is_searched() || matches!(self, Self::Residue(_))
    }

    /// Whether it holds, or may hold, the events of a session.
    pub fn is_conversation(self) -> bool {
        matches!(self, Self::Transcript | Self::Unknown) || self.is_converted()
    }

    /// Whether its records come from `Harness::convert`.
    pub fn is_converted(self) -> bool {
        matches!(self, Self::Database | Self::Converted)
    }

    pub fn is_plain_text(self) -> bool {
        matches!(self, Self::Spill | Self::Text | Self::Residue(_))
    }
}

/// A file's name and the names of the folders above it.
pub struct PathParts<'a> {
    pub folder: &'a Path,
    pub folders: &'a [Cow<'a, str>],
    pub name: &'a str,
}

pub fn folder_names(folder: &Path) -> Vec<Cow<'_, str>> {
    match folder.to_str() {
        Some(text) if cfg!(unix) => text.split('/').map(Cow::Borrowed).collect(),
        _ => folder.iter().map(|name| name.to_string_lossy()).collect(),
    }
}

pub fn with_parts<T>(path: &Path, read: impl FnOnce(&PathParts) -> T) -> T {
    let folder = path.parent().unwrap_or(path);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    read(&PathParts { folder, folders: &folder_names(folder), name: &name })
}

impl PathParts<'_> {
    /// The name of the folder `levels` above the file: 1 is its own.
    pub fn up(&self, levels: usize) -> &str {
        self.folders.len().checked_sub(levels).map_or("", |i| &self.folders[i])
    }

    /// How many levels up the nearest folder of this name is.
    pub fn level(&self, name: &str) -> Option<usize> {
        self.folders.iter().rev().position(|folder| folder == name).map(|i| i + 1)
    }

    pub fn under(&self, name: &str) -> bool {
        self.level(name).is_some()
    }

    pub fn ancestor(&self, levels: usize) -> &Path {
        self.folder.ancestors().nth(levels - 1).unwrap_or(self.folder)
    }

    /// The name before `extension`, whatever a compressor, rotator or archive added after it.
    pub fn stem(&self, extension: &str) -> Option<&str> {
        let mut dots = memchr::memchr_iter(b'.', self.name.as_bytes());
        dots.find_map(|dot| {
            let (stem, rest) = self.name.split_at(dot);
            let (found, after) = rest.split_at_checked(extension.len())?;
            let ends = !after.starts_with(char::is_alphanumeric);
            (found.eq_ignore_ascii_case(extension) && ends).then_some(stem)
        })
    }

    /// Of a file in this folder; 0 if there is none.
    pub fn size_of(&self, name: impl AsRef<Path>) -> u64 {
        let meta = self.folder.join(name).metadata().ok();
        meta.filter(|meta| meta.is_file()).map_or(0, |meta| meta.len())
    }

    pub fn jsonl(&self) -> Option<&str> {
        self.stem(".jsonl")
    }
}

pub fn is_uuid(text: &str) -> bool {
    let fits = |(i, byte): (usize, u8)| match i {
        8 | 13 | 18 | 23 => byte == b'-',
        _ => byte.is_ascii_hexdigit(),
    };
    text.len() == 36 && text.bytes().enumerate().all(fits)
}

/// A file to read, and the harness that wrote it if the layout says so.
#[derive(Clone)]
pub struct Source {
    pub path: PathBuf,
    pub class: Class,
    pub harness: Option<&'static dyn Harness>,
}

pub const KEY_FILE: &str = "key or credential file (never opened)";
pub const NOT_A_TRANSCRIPT: &str = "not a transcript";

/// Folders whose every transcript some harness recognises by its place.
fn is_store(name: &str) -> bool {
    name == ".git" || ALL.iter().any(|harness| harness.description().store == Some(name))
}

fn holds_keys(name: &str) -> bool {
    ALL.iter().any(|harness| harness.description().key_files.contains(&name))
        || name == ".env"
        || name.ends_with(".key")
        || name.ends_with(".pem")
        || name.starts_with("id_")
}

pub fn classify(parts: &PathParts) -> (Class, Option<&'static dyn Harness>) {
    if parts.jsonl().is_none() && holds_keys(parts.name) {
        return (Class::Skip(KEY_FILE), None);
    }
    if is_archive_record(parts.name) {
        return (Class::Skip("archive record"), None);
    }
    for &harness in ALL {
        if let Some(class) = harness.classify(parts) {
            return (class, Some(harness));
        }
    }
    let class = if parts.jsonl().or(parts.stem(".ndjson")).is_some() {
        Class::Transcript
    } else if parts.folders.iter().any(|name| is_store(name)) {
        Class::Skip(NOT_A_TRANSCRIPT)
    } else {
        Class::Unknown
    };
    (class, None)
}

fn is_archive_record(name: &str) -> bool {
    name.starts_with("agentspoor-archive")
}

/// Why a folder is not entered, if it is not. `parts` names the folder.
pub fn prune(parts: &PathParts) -> Option<&'static str> {
    if parts.name.starts_with("agentspoor-")
        && parts.folder.join("agentspoor-archive.json").exists()
    {
        return Some("archive record");
    }
    ALL.iter().find_map(|harness| harness.prune(parts))
}

impl Source {
    pub fn at(path: &Path) -> Self {
        let (class, harness) = with_parts(path, classify);
        Self { path: path.to_owned(), class, harness }
    }

    /// A file that the user named is searched whatever it is, unless it holds keys.
    pub fn named(path: &Path) -> Self {
        let mut source = Self::at(path);
        if !source.class.is_searched() && source.class != Class::Skip(KEY_FILE) {
            source.class = Class::Unknown;
        }
        source
    }

    pub fn harness(&self) -> &'static dyn Harness {
        self.harness.unwrap_or(&Unrecognised)
    }

    pub fn description(&self) -> &'static Description {
        self.harness().description()
    }
}
