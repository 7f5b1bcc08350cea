//! Which harness wrote a file, judged by its content.

use std::io;

use super::{ALL, Class, Context, Source};
use crate::io::disk::{Input, Opened, Window};
use crate::io::json::Value;
use crate::io::records::{Piece, Records};
use crate::io::sqlite;

/// Finds the harness of a file whose place does not name one. False if it is no transcript.
pub fn detect(
    source: &mut Source,
    opened: &Opened,
    window: &mut Window,
    context: Context,
) -> io::Result<bool> {
    if source.harness.is_some() && source.class != Class::Unknown {
        return Ok(true);
    }
    let mut input = Input::decoded(opened, context.limits.decompressed)?;
    window.reset(0);
    while window.bytes().len() < 512 && window.fill(&mut input, 512) {}
    if window.bytes().starts_with(b"SQLite format 3\0") {
        return detect_database(source, opened);
    }
    if is_database_log(window.bytes()) {
        return Err(io::Error::other("a database's log is not read alone; name the database"));
    }
    if window.bytes().get(257..262) == Some(b"ustar") {
        return Err(io::Error::other("tar is not supported; unpack it first"));
    }
    // A crash can leave a run of NUL where a file's first blocks were.
    while window.offset < 1 << 20 && window.bytes().iter().all(|&byte| byte == 0) {
        window.consume(window.bytes().len());
        if !window.fill(&mut input, 64 << 10) {
            break;
        }
    }
    // Most files of unknown kind are no transcripts, and some of them are very large.
    if source.class == Class::Unknown && !window.bytes().contains(&b'{') {
        return Ok(false);
    }
    let sniff = |record: Value| ALL.iter().copied().find(|harness| harness.sniff(record));
    let (mut found, mut tries) = (None, if source.class == Class::Unknown { 20 } else { 2000 });
    let records = Records {
        find_mark: None,
        input: &mut input,
        window,
        line_limit: context.limits.line,
        is_record: &|record| sniff(record).is_some(),
        cancelled: context.cancelled,
        first_line: 1,
    };
    records.read(&mut |piece, _| {
        if let Piece::Record(record) = piece {
            if ALL.iter().any(|harness| harness.is_look_alike(record)) {
                return false;
            }
            found = sniff(record);
        }
        tries -= 1;
        found.is_none() && tries > 0
    });
    if found.is_some() {
        (source.class, source.harness) = (Class::Transcript, found);
    }
    Ok(found.is_some())
}

/// Its pages can be of any table, and some tables hold credentials.
fn is_database_log(start: &[u8]) -> bool {
    matches!(start, [0x37, 0x7F, 0x06, 0x82 | 0x83, ..] | [0xD9, 0xD5, 0x05, 0xF9, 0x20, 0xA1, ..])
}

fn detect_database(source: &mut Source, opened: &Opened) -> io::Result<bool> {
    // One that cannot be opened may hold sessions, so it must not pass for an unknown file.
    source.class = Class::Database;
    let tables = sqlite::tables(&source.path, opened)?;
    source.harness = ALL.iter().copied().find(|harness| harness.sniff_database(&tables));
    if source.harness.is_none() {
        source.class = Class::Unknown;
    }
    Ok(source.harness.is_some())
}
