//! The pass over every byte: finds the few places where some rule's match could start.

use crate::gram::{BUCKET_BITS, FILTER_BITS, bucket, fold, slot};
use crate::text::starts_word;

/// One way in which a rule's match, or keyword, can start.
struct Probe {
    rule: u16,
    /// Where the hashed four bytes lie within `classes`.
    offset: u8,
    word_start: bool,
    /// An index into `CLASSES` for each byte.
    classes: &'static [u8],
}

include!(concat!(env!("OUT_DIR"), "/probes.rs"));

static FILTER: &[u8; 1 << FILTER_BITS] = include_bytes!(concat!(env!("OUT_DIR"), "/filter.bin"));

/// Positions screened between two branches, and the same near the end of a text.
const WIDE: usize = 64;
const NARROW: usize = 8;

/// Calls `visit(rule, start)` for each candidate, roughly from left to right.
/// The index after the last rule stands for a colour code.
pub fn candidates(text: &[u8], mut visit: impl FnMut(usize, usize)) {
    let Some(last) = text.last_chunk() else {
        let hits = text.windows(4).rev().fold(0, |hits, four| hits * 2 + passes(four, 0));
        return confirm(text, 0, hits, &mut visit);
    };
    let mut base = 0;
    while let Some(wide) = text[base..].first_chunk::<{ WIDE + 3 }>() {
        confirm(text, base, screen_wide(wide), &mut visit);
        base += WIDE;
    }
    let (mut at, mut hits) = (base, 0);
    while let Some(narrow) = text[at..].first_chunk::<{ NARROW + 3 }>() {
        hits |= screen(narrow) << (at - base);
        at += NARROW;
    }
    let left = text.len() - at - 3;
    hits |= screen::<{ NARROW + 3 }>(last) >> (NARROW - left) << (at - base);
    confirm(text, base, hits, &mut visit);
}

#[inline(always)]
fn confirm(text: &[u8], base: usize, mut hits: u64, visit: &mut impl FnMut(usize, usize)) {
    while hits != 0 {
        let at = base + hits.trailing_zeros() as usize;
        let (bucket, bit) = bucket(gram(&text[at..]));
        // A second, independent hash drops the chance hits of the first without a wrong branch.
        if CHECK[bucket] & bit != 0 {
            probe(text, at, visit);
        }
        hits &= hits - 1;
    }
}

/// One bit for each position. Unlike an automaton's steps, the look-ups overlap in the CPU.
#[inline(always)]
fn screen<const N: usize>(block: &[u8; N]) -> u64 {
    let mut hits = 0;
    for eight in (0..N / 8).rev() {
        let byte = (0..8).rev().fold(0, |byte, at| byte * 2 + passes(block, eight * 8 + at));
        hits = hits << 8 | byte;
    }
    hits
}

/// As `screen`, but hashes in a loop of its own, which the compiler vectorises.
#[inline(always)]
fn screen_wide(block: &[u8; WIDE + 3]) -> u64 {
    let mut slots = [[0; WIDE / 2]; 2];
    hash_wide(block, &mut slots);
    let mut hits = 0;
    for eight in (0..WIDE / 8).rev() {
        let passes = |at: usize| u64::from(FILTER[usize::from(slots[at % 2][eight * 4 + at / 2])]);
        hits = hits << 8 | (0..8).rev().fold(0, |byte, at| byte * 2 + passes(at));
    }
    hits
}

#[inline(never)]
fn hash_wide(block: &[u8; WIDE + 3], slots: &mut [[u16; WIDE / 2]; 2]) {
    for (parity, slots) in slots.iter_mut().enumerate() {
        for (index, slot) in slots.iter_mut().enumerate() {
            *slot = slot_at(block, 2 * index + parity);
        }
    }
}

#[inline(always)]
fn passes(text: &[u8], at: usize) -> u64 {
    FILTER[usize::from(slot_at(text, at))].into()
}

#[inline(always)]
fn slot_at(text: &[u8], at: usize) -> u16 {
    let half = |at: usize| text[at..].first_chunk().map_or(0, |&two| u16::from_le_bytes(two));
    slot(half(at), half(at + 2))
}

#[inline(always)]
fn gram(bytes: &[u8]) -> u32 {
    bytes.first_chunk().map_or(0, |&four| fold(four))
}

#[inline(never)]
fn probe(text: &[u8], at: usize, visit: &mut impl FnMut(usize, usize)) {
    let gram = gram(&text[at..]);
    let bucket = bucket(gram).0;
    let entries = &ENTRIES[BUCKETS[bucket].into()..BUCKETS[bucket + 1].into()];
    let mut last = None;
    for &(_, probe) in entries.iter().filter(|entry| entry.0 == gram) {
        let probe = &PROBES[usize::from(probe)];
        let Some(start) = at.checked_sub(probe.offset.into()) else {
            continue;
        };
        if last != Some((probe.rule, start)) && probe.admits(text, start) {
            last = Some((probe.rule, start));
            visit(probe.rule.into(), start);
        }
    }
}

impl Probe {
    fn admits(&self, text: &[u8], start: usize) -> bool {
        let member = |(&class, &byte): (&u8, &u8)| {
            CLASSES[usize::from(class)][usize::from(byte >> 6)] >> (byte & 63) & 1 == 1
        };
        (!self.word_start || starts_word(text, start))
            && text.len() - start >= self.classes.len()
            && self.classes.iter().zip(&text[start..]).all(member)
    }
}
