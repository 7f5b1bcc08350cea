//! Looks for many long atoms by one gram in every `stride` bytes. Any occurrence of an atom
//! covers one of those grams, so the cost does not grow with the number of atoms.

use regex::bytes::Regex;

use super::atoms::{self, Clause, FOLD};

pub struct Sampler {
    /// One bit for each of 2^19 hashes.
    table: Vec<u8>,
    grams: Vec<u64>,
    mask: u64,
    stride: usize,
    longest: usize,
}

#[inline(always)]
fn slot(gram: u64) -> (usize, u8) {
    let hash = gram.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((hash >> 48) as usize, 1 << (hash >> 45 & 7))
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
        let word = |gram: &[u8]| gram.iter().rev().fold(0, |word, &b| word << 8 | u64::from(b));
        // The end of an atom is more often what sets it apart.
        let windows = atoms.iter().flat_map(|atom| atom.windows(width).rev().take(stride));
        let mut grams: Vec<_> = windows.map(word).collect();
        grams.sort_unstable();
        let mut table = vec![0; 1 << 16];
        for (index, bit) in grams.iter().copied().map(slot) {
            table[index] |= bit;
        }
        let longest = atoms.iter().map(Vec::len).max()?;
        Some(Self { table, grams, mask: u64::MAX >> (64 - 8 * width), stride, longest })
    }

    /// `exact` matches the atoms, and is run only near a gram of one.
    pub fn find(&self, bytes: &[u8], exact: &Regex) -> Option<usize> {
        let table: &[u8; 1 << 16] = self.table.first_chunk()?;
        let (mut at, mut checked) = (0, 0);
        while let Some(word) = bytes.get(at..).and_then(|rest| rest.first_chunk()) {
            let gram = (u64::from_le_bytes(*word) | FOLD) & self.mask;
            let (index, bit) = slot(gram);
            if table[index] & bit != 0 && at >= checked && self.grams.binary_search(&gram).is_ok() {
                let from = at.saturating_sub(self.longest);
                checked = at + self.longest;
                let near = &bytes[from..bytes.len().min(checked + self.longest)];
                if let Some(found) = exact.find(near) {
                    return Some(from + found.start());
                }
            }
            at += self.stride;
        }
        let from = at.saturating_sub(self.longest).min(bytes.len());
        exact.find(&bytes[from..]).map(|found| from + found.start())
    }
}
