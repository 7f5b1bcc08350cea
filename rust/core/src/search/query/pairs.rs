//! Looks for a few atoms, and for `\u` escapes, in one pass over the bytes.
//!
//! The method is that of `memchr`'s packed pair search. Two of a needle's rarer bytes are compared
//! at 64 positions at once, and the whole needle only where both fit. Short needles are spotted by
//! three bytes from a table instead, so that many cost no more than one.
//!
//! `memchr` itself takes one needle, and a second pass for the escapes would cost as much again.

use fearless_simd::{Level, dispatch, prelude::*, u8x16, u8x64};
use memchr::arch::all::packedpair::{HeuristicFrequencyRank, Pair};

use super::atoms::{self, Atom, Clause, FOLD};

const MOST_PAIRS: usize = 5;
/// A needle of up to this length seldom has two rare bytes, so three are compared.
const SHORT: usize = 6;

/// Three bytes of each short needle, in the slot that the low half of the first names. One
/// look-up for each position then says which byte must follow, however many needles there are.
struct Triples {
    bytes: [[u8; 16]; 3],
    /// Each slot's needle, and where in it the three bytes start.
    needles: [Option<(Vec<u8>, usize)>; 16],
}

impl Triples {
    fn new() -> Self {
        // No byte that leads to an empty slot equals what is in it.
        Self { bytes: [std::array::from_fn(|slot| !slot as u8); 3], needles: Default::default() }
    }

    /// False if the needle has to be spotted by a pair.
    fn add(&mut self, Needle { bytes, fold, .. }: &Needle) -> bool {
        let slot = |three: &[u8]| usize::from(three[0] & 15);
        // Three letters are as common as two rare bytes.
        let suits = |(_, three): &(usize, &[u8])| {
            (bytes.len() == 3 || !three.iter().all(u8::is_ascii_lowercase))
                && self.needles[slot(three)].is_none()
        };
        let found = bytes.windows(3).enumerate().rfind(suits);
        let Some((at, three)) = found.filter(|_| bytes.len() <= SHORT && *fold == 0) else {
            return false;
        };
        self.bytes.iter_mut().zip(three).for_each(|(row, &byte)| row[slot(three)] = byte);
        self.needles[slot(three)] = Some((bytes.clone(), at));
        true
    }

    fn is_empty(&self) -> bool {
        self.needles.iter().all(Option::is_none)
    }

    fn holds(&self, bytes: &[u8], at: usize) -> bool {
        let own = bytes.get(at).and_then(|first| self.needles[usize::from(first & 15)].as_ref());
        own.is_some_and(|(needle, offset)| {
            at.checked_sub(*offset).is_some_and(|start| bytes[start..].starts_with(needle))
        })
    }
}

/// The `\u` escapes that could spell part of a match, as UTF-16 units in order.
struct Escapes(Vec<u16>);

impl Escapes {
    /// Those of a clause's characters, and those that writers have no need for: they are very
    /// rare, and can also disguise another escape.
    fn of(clause: &Clause) -> Self {
        let needless = (' '..='~').filter(|&c| atoms::never_escaped(c) || c == '\\');
        // A list of indicators repeats the same few characters, which are all there already.
        let own = clause.iter().flatten().flat_map(|choices| choices.iter().copied());
        let text: String = needless.chain(own.filter(|&c| !atoms::never_escaped(c))).collect();
        let mut units: Vec<_> = text.encode_utf16().collect();
        units.sort_unstable();
        units.dedup();
        Self(units)
    }

    fn starts(&self, bytes: &[u8]) -> bool {
        crate::io::json::unit(bytes)
            .is_some_and(|unit| self.0.binary_search(&(unit as u16)).is_ok())
    }
}

/// How common a byte is. Quotes, backslashes and digits are far more so here than in other text.
struct InTranscripts;

impl HeuristicFrequencyRank for InTranscripts {
    fn rank(&self, byte: u8) -> u8 {
        const COMMONEST_FIRST: &[u8] =
            br#"e tn"rsaoi\clpdu:,mghf/-.0_1by2k4v653w987TR(){xS}CP=UEIAB"#;
        match COMMONEST_FIRST.iter().position(|&common| common == byte) {
            Some(place) => u8::MAX - place as u8,
            // The first byte of a longer character is shared by all of its script.
            None => u8::from(byte >= 0xC0),
        }
    }
}

struct Needle {
    bytes: Vec<u8>,
    /// Set in every byte before comparing, to ignore case.
    fold: u8,
    /// Of the two bytes that spot it, in order and less than a block apart.
    offsets: [usize; 2],
}

impl Needle {
    fn new(atom: &Atom) -> Option<Self> {
        let (bytes, fold) = if atom.iter().all(|choices| choices.len() == 1) {
            (atom.iter().map(|choices| choices[0]).collect::<String>().into_bytes(), 0)
        } else {
            (atoms::folded(atom)?, FOLD as u8)
        };
        let pair = Pair::with_ranker(&bytes[..bytes.len().min(64)], InTranscripts);
        let mut offsets =
            pair.map_or([0; 2], |pair| [pair.index1(), pair.index2()].map(usize::from));
        offsets.sort_unstable();
        Some(Self { bytes, fold, offsets })
    }
}

pub struct Pairs {
    needles: Vec<Needle>,
    triples: Triples,
    escapes: Escapes,
    /// An escape with this for its third digit is passed over. It is `1`, as in the `\u001b` that
    /// fills coloured output, unless a wanted escape looks like that too. Then it is NUL, which
    /// no escape has.
    ignored_digit: u8,
    level: Level,
}

/// A block with the bytes that follow it, where the second byte of a pair may lie.
type Span = [u8; 128];

#[inline(always)]
fn block<S: Simd>(simd: S, span: &Span, from: usize) -> u8x64<S> {
    u8x64::from_slice(simd, &span[from & 63..][..64])
}

impl Pairs {
    pub fn only_escapes(clause: &Clause) -> Self {
        let escapes = Escapes::of(clause);
        let ignored_digit = if escapes.0.iter().any(|unit| unit >> 4 & 15 == 1) { 0 } else { b'1' };
        let (needles, triples) = (Vec::new(), Triples::new());
        Self { needles, triples, escapes, ignored_digit, level: Level::new() }
    }

    pub fn new(clause: &Clause) -> Option<Self> {
        let mut needles = clause.iter().map(Needle::new).collect::<Option<Vec<_>>>()?;
        let mut triples = Triples::new();
        // The shortest have the fewest slots to choose from. One needle alone is faster as a pair.
        needles.sort_by_key(|needle| needle.bytes.len());
        let alone = matches!(&needles[..], [only] if only.bytes.len() > 3);
        needles.retain(|needle| alone || !triples.add(needle));
        (needles.len() <= MOST_PAIRS).then(|| Self {
            needles,
            triples,
            ..Self::only_escapes(clause)
        })
    }

    /// Checks the positions in the block at `base` where a pair starts.
    #[inline(never)]
    fn confirm(&self, bytes: &[u8], base: usize, mut pairs: u64) -> Option<usize> {
        while pairs != 0 {
            let at = base + pairs.trailing_zeros() as usize;
            let holds = |needle: &Needle| {
                let own = at.checked_sub(needle.offsets[0]).and_then(|start| bytes.get(start..));
                let own = own.and_then(|own| own.get(..needle.bytes.len()));
                own.is_some_and(|own| {
                    own.iter().zip(&needle.bytes).all(|(a, &b)| a | needle.fold == b)
                })
            };
            if bytes.get(at..).is_some_and(|rest| self.escapes.starts(rest))
                || self.triples.holds(bytes, at)
                || self.needles.iter().any(holds)
            {
                return Some(at);
            }
            pairs &= pairs - 1;
        }
        None
    }

    #[inline(always)]
    fn scan<S: Simd, const N: usize, const FOLDS: bool, const TRIPLES: bool>(
        &self,
        simd: S,
        bytes: &[u8],
    ) -> Option<usize> {
        let zero = u8x64::splat(simd, 0);
        let mut probes = [(0, [zero; 3]); N];
        for (probe, needle) in probes.iter_mut().zip(&self.needles) {
            let [first, second] = needle.offsets;
            *probe = (
                second - first,
                [
                    u8x64::splat(simd, needle.fold),
                    u8x64::splat(simd, needle.bytes[first]),
                    u8x64::splat(simd, needle.bytes[second]),
                ],
            );
        }
        let (mut rows, low_half) = ([zero; 3], u8x64::splat(simd, 15));
        for (row, bytes) in rows.iter_mut().zip(&self.triples.bytes) {
            *row = u8x64::block_splat(u8x16::from_slice(simd, bytes));
        }
        let [slash, u, ignored] =
            [b'\\', b'u', self.ignored_digit].map(|byte| u8x64::splat(simd, byte));
        let mut at = 0;
        while at < bytes.len() {
            let mut padded = [0; 128];
            let rest = if bytes.len() - at >= 128 {
                &bytes[at..]
            } else {
                padded[..bytes.len() - at].copy_from_slice(&bytes[at..]);
                &padded
            };
            // The first step reaches an aligned address. The loop makes no call, so that its
            // vectors stay in registers.
            let (mut offset, mut step, mut pairs) = (0, 64 - (bytes.as_ptr().addr() + at) % 64, 0);
            while let Some(span) = rest.get(offset..).and_then(<[u8]>::first_chunk) {
                let first = block(simd, span, 0);
                // Coloured output is full of `\u001b`, so those do not leave the loop.
                let mut spotted = first.simd_eq(slash)
                    & block(simd, span, 1).simd_eq(u)
                    & !block(simd, span, 4).simd_eq(ignored);
                if TRIPLES {
                    let slots = first & low_half;
                    spotted |= first.simd_eq(rows[0].swizzle_dyn_within_blocks(slots))
                        & block(simd, span, 1).simd_eq(rows[1].swizzle_dyn_within_blocks(slots))
                        & block(simd, span, 2).simd_eq(rows[2].swizzle_dyn_within_blocks(slots));
                }
                for (gap, [fold, one, two]) in probes {
                    let second = block(simd, span, gap);
                    let (a, b) =
                        if FOLDS { (first | fold, second | fold) } else { (first, second) };
                    spotted |= a.simd_eq(one) & b.simd_eq(two);
                }
                if spotted.any_true() {
                    pairs = spotted.to_bitmask();
                    break;
                }
                offset += std::mem::replace(&mut step, 64);
            }
            at += offset;
            if pairs != 0 {
                if let Some(found) = self.confirm(bytes, at, pairs) {
                    return Some(found);
                }
                at += step;
            }
        }
        None
    }

    fn find_among<const N: usize>(&self, bytes: &[u8]) -> Option<usize> {
        let folds = self.needles.iter().any(|needle| needle.fold != 0);
        match (folds, !self.triples.is_empty()) {
            (true, true) => {
                dispatch!(self.level, simd => self.scan::<_, N, true, true>(simd, bytes))
            }
            (true, _) => dispatch!(self.level, simd => self.scan::<_, N, true, false>(simd, bytes)),
            (_, true) => dispatch!(self.level, simd => self.scan::<_, N, false, true>(simd, bytes)),
            _ => dispatch!(self.level, simd => self.scan::<_, N, false, false>(simd, bytes)),
        }
    }

    /// A position within the first atom or escape.
    pub fn find(&self, bytes: &[u8]) -> Option<usize> {
        match self.needles.len() {
            0 => self.find_among::<0>(bytes),
            1 => self.find_among::<1>(bytes),
            2 => self.find_among::<2>(bytes),
            3 => self.find_among::<3>(bytes),
            4 => self.find_among::<4>(bytes),
            _ => self.find_among::<MOST_PAIRS>(bytes),
        }
    }
}
