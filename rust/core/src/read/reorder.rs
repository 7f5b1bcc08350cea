//! For a harness that writes neighbouring records out of order.

use std::collections::BTreeMap;

use super::Transcript;
use crate::io::records::Position;

/// Holds records back, and gives them out in the order that `Harness::order` says.
#[derive(Default)]
pub struct Reorder {
    records: BTreeMap<(i64, u64, usize), (Vec<u8>, Position)>,
    bytes: usize,
    count: usize,
}

impl Reorder {
    pub fn push(&mut self, step: i64, record: &[u8], at: Position, to: &mut Transcript) -> bool {
        self.count += 1;
        self.bytes += record.len();
        self.records.insert((step, at.offset, self.count), (record.to_vec(), at));
        self.release(8 << 20, to)
    }

    /// Feeds the earliest records until at most `keep` bytes are held.
    pub fn release(&mut self, keep: usize, to: &mut Transcript) -> bool {
        while self.bytes > keep
            && let Some((_, (record, at))) = self.records.pop_first()
        {
            self.bytes -= record.len();
            if !to.feed_bytes(&record, at) {
                return false;
            }
        }
        true
    }
}
