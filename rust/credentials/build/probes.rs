//! Lays out the tables that lead from four bytes of text to the rules worth trying there.

use crate::gram::{BUCKET_BITS, FILTER_BITS, bucket, fold, slot};
use crate::head::{ByteSet, Head};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Probes {
    classes: Vec<ByteSet>,
    probes: Vec<String>,
    /// Bucket, gram and probe, in that order.
    entries: BTreeSet<(usize, u32, usize)>,
}

impl Probes {
    pub fn add(&mut self, rule: usize, heads: &BTreeSet<Head>) {
        // Heads with the same grams become one probe that admits them all, so a position
        // is tried once for each rule.
        let mut merged = BTreeMap::<_, Head>::new();
        for head in heads {
            let grams = head.best_grams().expect("a head or keyword of four bytes or more");
            let all = merged.entry(grams).or_insert_with(|| head.clone());
            all.word_start &= head.word_start;
            all.sets.truncate(head.sets.len());
            all.sets.iter_mut().zip(&head.sets).for_each(|(all, one)| all.extend(one));
        }
        for ((offset, grams), head) in merged {
            for gram in grams.into_iter().map(fold) {
                self.entries.insert((bucket(gram).0, gram, self.probes.len()));
            }
            let classes: Vec<u8> = head.sets.iter().map(|set| self.class(set)).collect();
            self.probes.push(format!(
                "Probe {{ rule: {rule}, offset: {offset}, word_start: {}, classes: &{classes:?} }}",
                head.word_start
            ));
        }
    }

    fn class(&mut self, set: &ByteSet) -> u8 {
        let index = self.classes.iter().position(|known| known == set).unwrap_or_else(|| {
            self.classes.push(set.clone());
            self.classes.len() - 1
        });
        index.try_into().expect("at most 256 byte classes")
    }

    pub fn filter(&self) -> Vec<u8> {
        let mut filter = vec![0; 1 << FILTER_BITS];
        for &(_, gram, _) in &self.entries {
            filter[usize::from(slot(gram as u16, (gram >> 16) as u16))] = 1;
        }
        filter
    }

    pub fn source(&self) -> String {
        let mut classes = [[0u64; 4]; 256];
        for (bits, set) in classes.iter_mut().zip(&self.classes) {
            set.iter().for_each(|&b| bits[usize::from(b >> 6)] |= 1 << (b & 63));
        }
        let mut check = vec![0; 1 << BUCKET_BITS];
        self.entries.iter().for_each(|&(at, gram, _)| check[at] |= bucket(gram).1);
        let entries: Vec<_> = self.entries.iter().collect();
        let buckets: Vec<_> =
            (0..=1 << BUCKET_BITS).map(|b| entries.partition_point(|entry| entry.0 < b)).collect();
        let entries: Vec<_> = entries.iter().map(|(_, gram, probe)| (gram, probe)).collect();
        format!(
            "static CLASSES: [[u64; 4]; 256] = {classes:?};\n\
             static CHECK: [u16; 1 << BUCKET_BITS] = {check:?};\n\
             static BUCKETS: [u16; {}] = {buckets:?};\n\
             static ENTRIES: &[(u32, u16)] = &{entries:?};\n\
             static PROBES: &[Probe] = &[{}];\n",
            buckets.len(),
            self.probes.join(",\n")
        )
    }
}
