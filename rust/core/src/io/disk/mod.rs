//! Opening evidence: read-only, regular files only, and never mapped, because truncating a
//! mapped file would kill the process.

mod input;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
#[cfg_attr(target_os = "linux", allow(dead_code))]
mod portable;
mod window;

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use input::{Input, Slice};
#[cfg(target_os = "linux")]
pub use linux::Folder;
#[cfg(not(target_os = "linux"))]
pub use portable::Folder;
pub use window::Window;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    Link,
    Special,
}

/// What tells one version of a file from another. Times are nanoseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stat {
    pub size: u64,
    pub device: u64,
    pub inode: u64,
    pub modified: i64,
    pub changed: i64,
}

fn nanos(seconds: i64, nanos: i64) -> i64 {
    seconds.saturating_mul(1_000_000_000).saturating_add(nanos)
}

impl From<&Metadata> for Stat {
    #[cfg(unix)]
    fn from(meta: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self {
            size: meta.len(),
            device: meta.dev(),
            inode: meta.ino(),
            modified: nanos(meta.mtime(), meta.mtime_nsec()),
            changed: nanos(meta.ctime(), meta.ctime_nsec()),
        }
    }

    #[cfg(not(unix))]
    fn from(meta: &Metadata) -> Self {
        let age = meta.modified().ok().and_then(|t| t.duration_since(std::time::UNIX_EPOCH).ok());
        let modified = age.map_or(0, |age| nanos(age.as_secs() as i64, age.subsec_nanos().into()));
        Self { size: meta.len(), device: 0, inode: 0, modified, changed: modified }
    }
}

pub struct Opened {
    pub file: File,
    /// As seen on opening. Reading stops at this size, so a growing file cannot hold up a scan.
    pub stat: Stat,
}

fn not_regular() -> io::Error {
    io::Error::other("not a regular file")
}

/// What a path leads to. A link counts only if its target has the link's owner: otherwise one
/// user could make an administrator's scan print another user's files.
pub fn follow(path: &Path) -> io::Result<Metadata> {
    let link = fs::symlink_metadata(path)?;
    if !link.is_symlink() {
        return Ok(link);
    }
    let target = fs::metadata(path)
        .map_err(|error| io::Error::other(format!("broken link: {}", describe(&error))))?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if link.uid() != target.uid() {
            return Err(io::Error::other("link not followed: its target has another owner"));
        }
    }
    Ok(target)
}

/// Opens a file that was not met on a walk, such as a parent transcript or a sidecar.
pub fn open(path: &Path) -> io::Result<Opened> {
    if !follow(path)?.is_file() {
        return Err(not_regular());
    }
    open_checked(path)
}

/// Opens a path that was a regular file a moment ago, without blocking if it is no longer.
pub fn open_checked(path: &Path) -> io::Result<Opened> {
    let mut options = File::options();
    options.read(true);
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        options.custom_flags(rustix::fs::OFlags::NONBLOCK.bits() as i32);
    }
    let file = options.open(path)?;
    let meta = file.metadata()?;
    if meta.is_file() { Ok(Opened { file, stat: (&meta).into() }) } else { Err(not_regular()) }
}

/// A sidecar or state file, decompressed and as UTF-8.
pub fn read_small(path: &Path) -> io::Result<Vec<u8>> {
    const LIMIT: u64 = 64 << 20;
    let opened = open(path)?;
    let mut bytes = Vec::with_capacity(opened.stat.size.min(64 << 10) as usize + 32);
    Input::decoded(&opened, LIMIT)?.take(LIMIT + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LIMIT {
        return Err(io::Error::other("larger than 64 MiB"));
    }
    Ok(bytes.strip_prefix(b"\xEF\xBB\xBF").map(<[u8]>::to_vec).unwrap_or(bytes))
}

/// A folder's entries in name order; none if it cannot be listed. For joins, which may find nothing.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The files at most `depth` folders below this one.
pub fn files_below(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in children(folder) {
        match follow(&path) {
            Ok(meta) if meta.is_file() => files.push(path),
            Ok(meta) if meta.is_dir() && depth > 0 => files.extend(files_below(&path, depth - 1)),
            _ => {}
        }
    }
    files
}

/// An error's message without the "(os error 13)".
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}
