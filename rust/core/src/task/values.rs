//! The first pass of `secrets`: which credentials does the store hold? The second pass searches
//! for those values, and so also finds them where no rule would.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io;
use std::sync::Mutex;

use agentspoor_credentials::{Match, is_telling};
use xxhash_rust::xxh3::xxh3_64;

use super::{plain, report_problems, to_json};
use crate::harness::Class;
use crate::io::json::{self, Value};
use crate::model::{Event, EventType};
use crate::read::{self, Sink, State};
use crate::scan::{Chunk, Entry, Status, Task, Worker};
use crate::search::mask;

/// Most strings are a record's own ids and tags, and looking at each costs more than the text does.
#[inline]
fn may_hold_credential(key: Option<Value>, string: Value) -> bool {
    let text = string.raw();
    match key.map_or(&b""[..], Value::raw) {
        b"type" | b"role" | b"uuid" | b"parentUuid" | b"sessionId" | b"timestamp" | b"userType"
        | b"version" | b"model" | b"agentId" | b"service_tier" | b"stop_reason" => text.len() > 36,
        b"id" | b"tool_use_id" => !text.starts_with(b"toolu_") && !text.starts_with(b"msg_"),
        _ => true,
    }
}

#[derive(Default)]
pub struct Values {
    /// Each value with the rules that found it.
    found: Mutex<BTreeMap<String, Vec<&'static str>>>,
}

impl Values {
    /// `listed` is what the string's neighbours say about it.
    fn note(&self, text: &str, key: &[u8], listed: Vec<Match>) {
        for (value, kind) in mask::values(text, key, listed) {
            let mut found = self.found.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            let kinds = found.entry(value).or_default();
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
    }
}

/// One file's pass. Records repeat their strings (a cwd, a result that is stored twice), so the
/// hashes of recent ones are kept.
struct Pass<'a> {
    values: &'a Values,
    recent: [Cell<u64>; 256],
    needs_reader: bool,
    /// Room for decoded text.
    buffer: Vec<u8>,
}

impl Pass<'_> {
    /// Under a key such as `password`, a string that was harmless before may no longer be.
    #[inline]
    fn is_new(&self, key: Option<Value>, string: Value) -> bool {
        let mark = xxh3_64(string.raw());
        self.recent[mark as usize % self.recent.len()].replace(mark) != mark
            || key.is_some_and(|key| is_telling(key.raw()))
    }

    fn read(&mut self, value: Value) {
        let mut buffer = std::mem::take(&mut self.buffer);
        mask::each_string(value, &mut |key, string, listed| {
            if !listed.is_empty() || may_hold_credential(key, string) && self.is_new(key, string) {
                let text = json::unescape_in(string.raw(), &mut buffer);
                self.values.note(&text, key.map_or(b"", Value::raw), listed);
            }
        });
        self.buffer = buffer;
    }
}

impl Sink for Pass<'_> {
    fn wants_events(&self) -> bool {
        self.needs_reader
    }

    fn event(&mut self, event: &Event) {
        for &body in event.bodies.iter().filter(|_| event.r#type == EventType::Fragment) {
            match body.value() {
                Some(value) => self.read(value),
                None => self.values.note(&body.text(), b"", Vec::new()),
            }
        }
    }

    fn end(&mut self, record: Option<Value>, _: &State) -> bool {
        record.into_iter().for_each(|record| self.read(record));
        true
    }
}

impl Task for Values {
    fn wants(&self, class: Class) -> bool {
        class.may_expose()
    }

    fn file(&self, entry: &mut Entry, worker: &mut Worker) -> io::Result<Status> {
        let opened = match worker.open(entry)? {
            Ok(opened) => opened,
            Err(status) => return Ok(status),
        };
        let source = &entry.source;
        if source.class.is_plain_text() {
            plain::spans(source, &opened, worker, &mut |text, _| {
                self.note(text, b"", Vec::new());
                true
            })?;
        } else {
            let context = worker.shared.context().shallow();
            // Every string is looked at, so a reader is needed only to report text that was cut.
            let needs_reader = source.class.is_converted() || source.description().cuts_text;
            let mut pass = Pass {
                values: self,
                recent: [const { Cell::new(0) }; _],
                needs_reader,
                buffer: Vec::new(),
            };
            let mut state = read::read(source, &opened, &mut worker.window, context, &mut pass)?;
            report_problems(&mut state, worker);
        }
        Ok(Status::Read(opened.stat.size))
    }

    fn finish(&self, worker: &mut Worker) {
        let found = self.found.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        worker.outbox.push(Chunk { json: to_json(&*found), ..Chunk::default() });
    }
}
