//! Copies the tables of a database that hold its sessions, without those that hold credentials.
//!
//! Rows are copied, and never pages: a free page can still hold a deleted token.

use std::io;
use std::path::Path;

use rusqlite::{Connection, params_from_iter};

use crate::io::{disk, sqlite};

/// So that the copy says what it is, wherever it goes.
const NOTE: &str = "CREATE TABLE agentspoor_extract AS SELECT \
    'An extract by agentspoor: the rows of the other tables here, and nothing else.' AS note";

enum Fault {
    Reading(rusqlite::Error),
    Writing(rusqlite::Error),
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn texts(source: &Connection, sql: &str, table: &str) -> Result<Vec<String>, Fault> {
    let read = || source.prepare(sql)?.query_map([table], |row| row.get(0))?.collect();
    let texts: rusqlite::Result<_> = read();
    texts.map_err(Fault::Reading)
}

fn copy_table(source: &Connection, target: &Connection, table: &str) -> Result<(), Fault> {
    let sql = "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND type IN ('table', 'index') \
               AND sql NOT NULL ORDER BY type DESC, name";
    let schema = texts(source, sql, table)?;
    if !schema.first().is_some_and(|own| own.starts_with("CREATE TABLE")) {
        return Ok(());
    }
    for statement in &schema {
        target.execute(statement, []).map_err(Fault::Writing)?;
    }
    let columns = texts(source, "SELECT name FROM pragma_table_info(?)", table)?;
    let names = columns.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
    let (table, marks) = (quoted(table), vec!["?"; columns.len()].join(", "));
    let insert = format!("INSERT INTO {table} ({names}) VALUES ({marks})");
    let mut insert = target.prepare(&insert).map_err(Fault::Writing)?;
    let select = source.prepare(&format!("SELECT {names} FROM {table}"));
    let mut select = select.map_err(Fault::Reading)?;
    let mut rows = select.query([]).map_err(Fault::Reading)?;
    while let Some(row) = rows.next().map_err(Fault::Reading)? {
        let cells = (0..columns.len()).map(|i| row.get_ref_unwrap(i));
        insert.execute(params_from_iter(cells)).map_err(Fault::Writing)?;
    }
    Ok(())
}

/// Fills the empty file `target`. The same rows always give the same bytes.
///
/// Returns why rows may be missing, if they may. After an error the file is of no use.
pub fn extract(path: &Path, tables: &[String], target: &Path) -> io::Result<Option<String>> {
    let failed = |error| io::Error::other(format!("cannot write its extract: {error}"));
    let copy = Connection::open(target).map_err(failed)?;
    let settings = "PRAGMA journal_mode = OFF; PRAGMA foreign_keys = OFF; BEGIN";
    copy.execute_batch(settings).and_then(|()| copy.execute_batch(NOTE)).map_err(failed)?;
    let mut unwritten = None;
    let read = sqlite::read(path, &disk::open_checked(path)?, |source| {
        // A damaged page of one table must not hide the next.
        let mut read = Ok(());
        for table in tables {
            match copy_table(source, &copy, table) {
                Ok(()) => {}
                Err(Fault::Reading(error)) => read = read.and(Err(error)),
                Err(Fault::Writing(error)) => unwritten = Some(error),
            }
        }
        read
    });
    unwritten.map_or(Ok(()), Err).and_then(|()| copy.execute_batch("COMMIT")).map_err(failed)?;
    match read {
        Err(error) if copy.total_changes() == 0 => Err(error),
        read => Ok(read.err().map(|error| disk::describe(&error))),
    }
}
