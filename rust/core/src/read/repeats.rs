//! Tells a record that a file already had, however far back.

use std::cell::Cell;
use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::HashMap;

/// Past this many records the earlier ones are forgotten, so that memory stays bounded.
const REMEMBERED: usize = 200_000;

/// By a record's mark: where in the ids its own is.
type Seen = HashMap<u64, Range<u32>>;

// Room that is kept from file to file, because growing it anew costs more than using it.
thread_local!(static SPARE: Cell<(Seen, String)> = Cell::default());
const SPARE_RECORDS: usize = 2048;

#[derive(Default)]
pub struct Repeats {
    seen: Seen,
    ids: String,
}

impl Drop for Repeats {
    fn drop(&mut self) {
        if (1..=SPARE_RECORDS).contains(&self.seen.capacity()) {
            self.seen.clear();
            self.ids.clear();
            SPARE.set((std::mem::take(&mut self.seen), std::mem::take(&mut self.ids)));
        }
    }
}

impl Repeats {
    /// The id of the first record with this mark, unless this is it.
    pub fn original(&mut self, mark: u64, id: &str) -> Option<&str> {
        if self.seen.capacity() == 0 {
            (self.seen, self.ids) = SPARE.take();
        } else if self.seen.len() >= REMEMBERED || self.ids.len() >= 64 * REMEMBERED {
            *self = Self::default();
        }
        match self.seen.entry(mark) {
            Entry::Occupied(first) => {
                self.ids.get(first.get().start as usize..first.get().end as usize)
            }
            Entry::Vacant(new) => {
                let start = self.ids.len() as u32;
                self.ids.push_str(id);
                new.insert(start..self.ids.len() as u32);
                None
            }
        }
    }
}
