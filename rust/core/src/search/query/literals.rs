//! Many literal texts, looked for at once.
//!
//! A regex of thousands of alternatives takes seconds and hundreds of megabytes to compile, and
//! without regard to case it outgrows the engine's cache. Here a table of the texts' first bytes
//! rules out most positions, and the sorted texts are narrowed down at the rest.

use std::collections::BTreeSet;
use std::ops::Range;

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::atoms::FOLD;
use super::grams::{self, Grams};

/// Up to this many texts, a regex is faster.
pub const FEW: usize = 64;

/// The characters that a regex takes for this one when it ignores case, in order.
pub fn cases(c: char) -> Vec<char> {
    let mut class = ClassUnicode::new([ClassUnicodeRange::new(c, c)]);
    class.case_fold_simple();
    class.iter().flat_map(|range| range.start()..=range.end()).collect()
}

/// Spells each letter of some texts as the first of its cases.
struct Folding(Vec<(char, char)>);

impl Folding {
    fn of(texts: &[String]) -> Self {
        let mut used = BTreeSet::new();
        for c in texts.iter().flat_map(|text| text.chars()) {
            used.insert(c);
        }
        let to_first = |all: Vec<char>| all.clone().into_iter().map(move |c| (c, all[0]));
        let mut pairs: Vec<_> = used.into_iter().map(cases).flat_map(to_first).collect();
        pairs.retain(|(from, to)| from != to && !from.is_ascii());
        pairs.sort_unstable();
        pairs.dedup();
        Self(pairs)
    }

    fn char(&self, c: char) -> char {
        let found = self.0.binary_search_by_key(&c, |pair| pair.0);
        found.map_or(c.to_ascii_uppercase(), |at| self.0[at].1)
    }
}

pub struct Literals {
    /// Folded and sorted, each with its first place in the list that was given.
    texts: Vec<(Box<[u8]>, usize)>,
    folding: Option<Folding>,
    starts: Grams,
    /// One for each length of start that `starts` holds.
    masks: Vec<u64>,
}

fn start_mask(text: &[u8]) -> u64 {
    let width = if (4..8).contains(&text.len()) { 4 } else { text.len().min(8) };
    grams::word(&[0xFF; 8][..width])
}

impl Literals {
    pub fn new(given: &[String], ignore_case: bool) -> Self {
        let folding = ignore_case.then(|| Folding::of(given));
        let fold = |text: &String| match &folding {
            Some(folding) if !text.is_ascii() => text.chars().map(|c| folding.char(c)).collect(),
            Some(_) => text.to_ascii_uppercase(),
            None => text.clone(),
        };
        let mut texts: Vec<(Box<[u8]>, _)> =
            given.iter().map(|text| fold(text).into_bytes().into()).zip(0..).collect();
        texts.sort_unstable();
        texts.dedup_by(|next, kept| next.0 == kept.0);
        let start = |text: &[u8]| (grams::word(text) | FOLD) & start_mask(text);
        let starts: Vec<_> = texts.iter().map(|(text, _)| start(text)).collect();
        let masks: BTreeSet<_> = texts.iter().map(|(text, _)| start_mask(text)).collect();
        Self { texts, folding, starts: Grams::new(&starts), masks: masks.into_iter().collect() }
    }

    /// The folded bytes of what `bytes` starts with, how many they are, and how many they replace.
    #[inline(always)]
    fn step(&self, bytes: &[u8]) -> Option<([u8; 4], usize, usize)> {
        let mut folded = [*bytes.first()?, 0, 0, 0];
        if let Some(folding) = &self.folding {
            let length = folded[0].leading_ones() as usize;
            let whole = bytes.get(..length).filter(|_| length > 1).map(str::from_utf8);
            if let Some(c) = whole.and_then(|text| text.ok()?.chars().next()) {
                let count = folding.char(c).encode_utf8(&mut folded).len();
                return Some((folded, count, length));
            }
            folded[0].make_ascii_uppercase();
        }
        Some((folded, 1, 1))
    }

    /// The first eight bytes, after folding.
    fn folded_word(&self, mut bytes: &[u8]) -> u64 {
        let (mut word, mut filled) = (0, 0);
        while filled < 8
            && let Some((folded, count, taken)) = self.step(bytes)
        {
            word |= u64::from(u32::from_le_bytes(folded)) << (8 * filled);
            (filled, bytes) = (filled + count, &bytes[taken..]);
        }
        word
    }

    /// The length of the match that `bytes` starts with. Of several texts, the first given wins.
    fn match_length(&self, bytes: &[u8]) -> Option<usize> {
        let (mut left, mut depth, mut at) = (&self.texts[..], 0, 0);
        let mut best: Option<(usize, usize)> = None;
        while let Some((text, place)) = left.first() {
            if text.len() == depth && best.is_none_or(|(known, _)| *place < known) {
                best = Some((*place, at));
            }
            let Some((folded, count, taken)) = self.step(&bytes[at..]) else { break };
            for byte in &folded[..count] {
                left = &left[left.partition_point(|(text, _)| text.get(depth) < Some(byte))..];
                left = &left[..left.partition_point(|(text, _)| text.get(depth) == Some(byte))];
                depth += 1;
            }
            at += taken;
        }
        best.map(|(_, length)| length)
    }

    /// The first position from `at` on where a text may start, or that needs a closer look.
    fn skip<const N: usize>(&self, bytes: &[u8], mut at: usize) -> usize {
        let masks: [u64; N] = std::array::from_fn(|i| self.masks[i]);
        // `FOLD` does for ASCII. Other letters change their bytes, and even their length.
        let wide = if self.folding.is_some() { 0x8080_8080_8080_8080 } else { 0 };
        while let Some(word) = bytes.get(at..).and_then(|rest| rest.first_chunk()) {
            let word = u64::from_le_bytes(*word) | FOLD;
            if word & wide != 0 || masks.iter().any(|mask| self.starts.may_hold(word & mask)) {
                break;
            }
            at += 1;
        }
        at
    }

    /// What a regex of the texts as alternatives would find.
    pub fn find_at(&self, bytes: &[u8], mut at: usize) -> Option<Range<usize>> {
        while at <= bytes.len() {
            // A loop over a fixed number of masks keeps them in registers.
            at = match self.masks.len() {
                1 => self.skip::<1>(bytes, at),
                2 => self.skip::<2>(bytes, at),
                3 => self.skip::<3>(bytes, at),
                4 => self.skip::<4>(bytes, at),
                5 => self.skip::<5>(bytes, at),
                _ => at,
            };
            let word = self.folded_word(&bytes[at..]) | FOLD;
            if self.masks.iter().any(|mask| self.starts.may_hold(word & mask))
                && let Some(length) = self.match_length(&bytes[at..])
            {
                return Some(at..at + length);
            }
            at += 1;
        }
        None
    }
}
