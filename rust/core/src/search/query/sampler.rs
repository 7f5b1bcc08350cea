//! Looks for many long atoms by one gram in every `stride` bytes. Any occurrence of an atom
//! covers one of those grams, so the cost does not grow with the number of atoms.

use super::atoms::{self, Clause, FOLD};
use super::grams::{self, Grams};

/// No atom of fewer bytes can be sampled for.
pub const SHORTEST: usize = 5;

pub struct Sampler {
    table: Grams,
    grams: Vec<u64>,
    mask: u64,
    stride: usize,
    longest: usize,
}

impl Sampler {
    pub fn new(clause: &Clause) -> Option<Self> {
        let atoms: Vec<_> = clause.iter().map(atoms::folded).collect::<Option<_>>()?;
        let shortest = atoms.iter().map(Vec::len).min()?;
        let width = (shortest / 2).clamp(4, 8);
        let stride = (shortest + 1).checked_sub(width)?.min(32);
        // For a few short atoms the regex engine's own SIMD search is faster.
        if stride < if atoms.len() > 16 { 2 } else { 8 } {
            return None;
        }
        // The end of an atom is more often what sets it apart.
        let windows = atoms.iter().flat_map(|atom| atom.windows(width).rev().take(stride));
        let mut grams: Vec<_> = windows.map(grams::word).collect();
        grams.sort_unstable();
        grams.dedup();
        let table = Grams::new(&grams);
        let longest = atoms.iter().map(Vec::len).max()?;
        Some(Self { table, grams, mask: u64::MAX >> (64 - 8 * width), stride, longest })
    }

    /// `exact` finds the atoms, and is run only near a gram of one.
    pub fn find(&self, bytes: &[u8], exact: impl Fn(&[u8]) -> Option<usize>) -> Option<usize> {
        let (mut at, mut checked) = (0, 0);
        while let Some(word) = bytes.get(at..).and_then(|rest| rest.first_chunk()) {
            let gram = (u64::from_le_bytes(*word) | FOLD) & self.mask;
            if self.table.may_hold(gram) && at >= checked && self.grams.binary_search(&gram).is_ok()
            {
                let from = at.saturating_sub(self.longest);
                checked = at + self.longest;
                let near = &bytes[from..bytes.len().min(checked + self.longest)];
                if let Some(found) = exact(near) {
                    return Some(from + found);
                }
            }
            at += self.stride;
        }
        let from = at.saturating_sub(self.longest).min(bytes.len());
        exact(&bytes[from..]).map(|found| from + found)
    }
}
