//! Tells a record that a file already had, however far back.

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::HashMap;

/// Past this many records the earlier ones are forgotten, so that memory stays bounded.
const REMEMBERED: usize = 200_000;

#[derive(Default)]
pub struct Repeats {
    /// By a record's mark: where in `ids` its id is.
    seen: HashMap<u64, Range<u32>>,
    ids: String,
}

impl Repeats {
    /// The id of the first record with this mark, unless this is it.
    pub fn original(&mut self, mark: u64, id: &str) -> Option<&str> {
        if self.seen.len() >= REMEMBERED || self.ids.len() >= 64 * REMEMBERED {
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
