//! Opens a database without writing beside it.
//!
//! Opening one in place, even read-only, creates files beside it, and opening it as immutable
//! misses rows that are still in the write-ahead log. So a database with a log is read from a
//! private copy, or without locks if it is too large to copy.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::io::disk::{self, Opened, Stat};

/// A copy can be tried again if the harness writes meanwhile, but an editor's database can be 40 GB.
const COPY_LIMIT: u64 = 32 << 20;

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn stat(path: &Path) -> Option<Stat> {
    path.metadata().ok().map(|meta| Stat::from(&meta)).filter(|stat| stat.size > 0)
}

fn copy(path: &Path, folder: &Path) -> io::Result<PathBuf> {
    let (log, target) = (beside(path, "-wal"), folder.join("copy.db"));
    for _ in 0..5 {
        // A log that only grew is still consistent up to its last whole commit.
        let before = stat(path);
        io::copy(&mut disk::open_checked(path)?.file, &mut std::fs::File::create(&target)?)?;
        let mut copied_log = std::fs::File::create(beside(&target, "-wal"))?;
        match disk::open(&log) {
            Ok(mut opened) => drop(io::copy(&mut opened.file, &mut copied_log)?),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
        if stat(path) == before {
            return Ok(target);
        }
    }
    Err(io::Error::other("the database kept changing while it was copied"))
}

/// Separators are escaped too, so that SQLite gets the path as it is. It would take what follows two
/// slashes for a host, and on Windows a canonical path starts `\\?\` and a share `\\`.
fn uri(path: &Path, options: &str) -> String {
    let escaped = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    format!("file:{escaped}?{options}")
}

fn open_read_only(path: &Path, options: &str) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(uri(path, options), flags)
}

/// Takes no lock and keeps the log's index in memory, so that no `-shm` file is touched.
fn open_unlocked(path: &Path) -> rusqlite::Result<Connection> {
    let connection = open_read_only(path, "vfs=unix-none")?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    Ok(connection)
}

/// SQLite's running checksum of a log.
fn checksum(mut sums: [u32; 2], bytes: &[u8], big_endian: bool) -> [u32; 2] {
    let word = |&own| if big_endian { u32::from_be_bytes(own) } else { u32::from_le_bytes(own) };
    for [a, b] in bytes.as_chunks::<4>().0.as_chunks::<2>().0 {
        sums[0] = sums[0].wrapping_add(word(a)).wrapping_add(sums[1]);
        sums[1] = sums[1].wrapping_add(word(b)).wrapping_add(sums[0]);
    }
    sums
}

/// Whether a log has a bad header, ends inside a current frame, or has a commit at or after a bad frame.
/// SQLite ignores such bytes in silence. Bad frames alone are left by any rollback or restart.
fn is_damaged(log: &Path) -> bool {
    let Ok(opened) = disk::open(log) else { return false };
    let (mut input, mut header) = (io::BufReader::new(opened.slice(0)), [0; 32]);
    let read = input.read_exact(&mut header);
    let [0x37, 0x7F, 0x06, order @ (0x82 | 0x83), _, _, _, _, a, b, c, d, ..] = header else {
        return true;
    };
    let (page, big_endian) = (u32::from_be_bytes([a, b, c, d]), order == 0x83);
    let is_stored = |sums: [u32; 2], at: &[u8]| sums.map(u32::to_be_bytes).as_flattened() == at;
    let mut sums = checksum([0; 2], &header[..24], big_endian);
    if read.is_err() || page > 1 << 16 || !is_stored(sums, &header[24..]) {
        return true;
    }
    let (mut frame, mut whole) = (vec![0; 24 + page as usize], true);
    let (size, length) = (opened.stat.size - 32, frame.len() as u64);
    for _ in 0..size / length {
        if input.read_exact(&mut frame).is_err() {
            return true;
        }
        sums = checksum(checksum(sums, &frame[..8], big_endian), &frame[24..], big_endian);
        let is_current = frame[8..16] == header[16..24];
        whole &= is_current && is_stored(sums, &frame[16..24]);
        if !whole && is_current && frame[4..8] != [0; 4] {
            return true;
        }
    }
    // `journal_size_limit` cuts a log anywhere among the frames that an earlier round left.
    let rest = &mut frame[..(size % length) as usize];
    let is_read = input.read_exact(rest).is_ok();
    let is_stale = is_read && rest.get(8..16).is_some_and(|salt| salt != &header[16..24]);
    whole && !rest.is_empty() && !is_stale
}

/// The names of a database's tables.
pub fn tables(path: &Path, opened: &Opened) -> io::Result<Vec<String>> {
    let mut names = None;
    let read = read(path, opened, |connection| {
        let sql = "SELECT name FROM sqlite_master WHERE type = 'table'";
        let mut statement = connection.prepare(sql)?;
        names = Some(statement.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?);
        Ok(())
    });
    // A fault in the log is reported when the rows are read.
    names.map_or_else(|| read.map(|()| Vec::new()), Ok)
}

/// Runs `query` on the database. An error after it has run means that rows may have been missed.
pub fn read(
    path: &Path,
    opened: &Opened,
    query: impl FnOnce(&Connection) -> rusqlite::Result<()>,
) -> io::Result<()> {
    if path.as_os_str().as_encoded_bytes().ends_with(b"-wal") {
        return Err(io::Error::other("a write-ahead log cannot be read without its database"));
    }
    // SQLite keeps the log beside a link's target. A store of links has one beside the link.
    let real = path.canonicalize().ok().filter(|_| stat(&beside(path, "-wal")).is_none());
    let path = real.as_deref().unwrap_or(path);
    let log = beside(path, "-wal");
    let in_place = cfg!(unix) && opened.stat.size > COPY_LIMIT;
    let has_log = stat(&log).is_some();
    // A log that is being written ends inside a frame for a moment.
    let damaged = has_log && is_damaged(&log);
    let scratch = (has_log && !in_place).then(private_folder).transpose()?;
    let connection = match &scratch {
        Some(folder) => Connection::open(copy(path, folder.path())?),
        // SQLite would follow a link that a walk refuses.
        None if has_log => disk::open(&log).map(|_| open_unlocked(path))?,
        None => open_read_only(path, "immutable=1"),
    };
    let read = connection.and_then(|connection| query(&connection));
    read.map_err(|error| io::Error::other(format!("SQLite: {error}")))?;
    if scratch.is_none() && stat(path).is_some_and(|now| now != opened.stat) {
        return Err(io::Error::other("the database changed while it was read"));
    }
    if damaged && is_damaged(&log) {
        return Err(io::Error::other("its write-ahead log is damaged, so rows may be missing"));
    }
    Ok(())
}

fn private_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("agentspoor-").tempdir()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The `memdb` file system shares a database under any name that starts with a separator, so
    /// SQLite itself says whether a URI leads to a path of another system.
    #[test]
    fn a_uri_leads_to_the_very_path() {
        let paths = [
            r"\\?\C:\Users\a b\state.vscdb",
            r"\\?\UNC\server\homes\東京\store.db",
            r"\\server\homes\store.db",
            "//home/a/store.db",
            "/home/a/100%25 #1?mode=rw&b.db",
        ];
        for path in paths {
            let written = Connection::open_with_flags_and_vfs(path, OpenFlags::default(), "memdb");
            let written = written.unwrap();
            written.execute_batch("CREATE TABLE marker (a)").unwrap();
            let read = open_read_only(Path::new(path), "vfs=memdb").unwrap();
            assert_eq!(read.table_exists(None, "marker"), Ok(true), "{path}");
        }
    }
}
