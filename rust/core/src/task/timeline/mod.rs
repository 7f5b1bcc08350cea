//! `timeline`: the events of a whole store, in time order and as columns.
//!
//! The scan puts the events in a spool and sends only what many of them share: their owners, for
//! the joins to complete or turn down, and their manners. The spool is then read in batches.

mod columns;
mod entry;
mod spool;

use std::io;
use std::sync::Arc;

pub use columns::{Batch, Column};
use foldhash::HashMap;
pub use spool::{Batches, Spool};

use self::entry::Entries;
use super::queue::{Courier, without_texts};
use super::{chunk, to_json};
use crate::harness::{Class, Source};
use crate::model::time::Micros;
use crate::model::{EventType, Identity, Origin};
use crate::scan::{Chunk, Entry, Status, Task, Worker};
use crate::wire::{Content, EventsJob, Manner, Manners, Owner, OwnerRow, Owners, Row};

pub struct Timeline(pub Arc<Spool>);

/// Takes one file's rows.
struct Filing<'a> {
    spool: &'a Spool,
    owners: Vec<OwnerRow>,
    places: HashMap<Owner, usize>,
    latest: usize,
    identity: Identity,
}

impl Filing<'_> {
    fn owner(&mut self, owner: Owner, source: &Source) -> &mut OwnerRow {
        if self.owners.get(self.latest).is_none_or(|latest| latest.owner != owner) {
            self.latest = *self.places.entry(owner).or_insert_with_key(|owner| {
                let (number, owner) = (self.spool.new_owner(&source.path), owner.clone());
                self.owners.push(OwnerRow { number, owner, has_calls: false, has_words: false });
                self.owners.len() - 1
            });
        }
        &mut self.owners[self.latest]
    }
}

impl Courier for Filing<'_> {
    fn send(&mut self, _: &mut Worker, source: &Source, identity: &Identity, rows: Vec<Row>) {
        let mut entries = Entries::default();
        for row in rows {
            let mark = entry::mark(&row);
            let Content::Event(event) = &row.content else { continue };
            let owner = Owner {
                session_id: row.session_id,
                agent_id: row.agent_id,
                agent_type: row.agent_type,
                cwd: row.cwd,
                is_mirror: row.origin == Origin::Mirror,
            };
            let owner = self.owner(owner, source);
            owner.has_calls |= matches!(row.r#type, EventType::Call | EventType::Result);
            owner.has_words |= row.r#type != EventType::Context;
            let owner = owner.number;
            let manner = self.spool.manner(Manner {
                role: row.role,
                r#type: row.r#type,
                field: row.field,
                tool: row.tool,
                canonical_tool: row.canonical_tool,
                kind: row.kind,
                outcome: row.outcome,
                outcome_reason: row.outcome_reason,
                exit_code: row.exit_code,
                allowed_by: row.allowed_by,
                permission_mode: row.permission_mode,
                model: row.model,
                time_estimated: row.time_estimated,
            });
            let (time, origin, line) = (row.time, row.origin, row.line);
            let head = entry::Head { time, rank: rank(origin), owner, manner, line, mark };
            entries.push(head, row.call_id.as_deref(), row.ran_instead.as_deref(), event);
        }
        self.spool.add(&entries);
        self.identity = without_texts(identity);
    }
}

/// Of events with the same time, the one that is nearest to the original comes first. Another
/// session's whole record is nearer than a mirror's lesser one.
fn rank(origin: Origin) -> u8 {
    match origin {
        Origin::Foreign => Origin::Mirror as u8,
        Origin::Mirror => Origin::Foreign as u8,
        other => other as u8,
    }
}

impl Task for Timeline {
    fn wants(&self, class: Class) -> bool {
        class.is_conversation()
    }

    fn look_back(&self) -> Option<Micros> {
        Some(0)
    }

    fn file(&self, entry: &mut Entry, worker: &mut Worker) -> io::Result<Status> {
        if self.0.has_failed() {
            worker.shared.cancel();
        }
        let (owners, places, latest, identity) = Default::default();
        let mut filing = Filing { spool: &self.0, owners, places, latest, identity };
        let status = EventsJob::default().read(entry, worker, Some(&mut filing));
        let Filing { identity, owners, .. } = filing;
        if !owners.is_empty() {
            worker.outbox.push(chunk(&entry.source, Owners { identity, owners }));
        }
        status
    }

    fn finish(&self, worker: &mut Worker) {
        let json = to_json(&Manners { manners: self.0.manners() });
        worker.outbox.push(Chunk { json, ..Chunk::default() });
    }
}
