//! Looks for a few atoms, and for `\u` escapes, in one pass over the bytes.
//!
//! Each is spotted by two of its rarer bytes, 64 positions at a time. `memchr` does that for one
//! needle; a second pass for the escapes would cost as much again.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};
use memchr::arch::all::packedpair::Pair;

use super::atoms::{self, Atom, Clause, FOLD};

const MOST_ATOMS: usize = 5;
/// A needle of this length seldom has two rare bytes, so all three are compared.
const SHORT: usize = 3;

/// The `\u` escapes that could spell part of a match, as UTF-16 units in order.
struct Escapes(Vec<u16>);

impl Escapes {
    /// Those of a clause's characters, and those that writers have no need for: they are very
    /// rare, and can also disguise another escape.
    fn of(clause: &Clause) -> Self {
        let needless = (' '..='~').filter(|&c| atoms::never_escaped(c) || c == '\\');
        let text: String = needless.chain(clause.iter().flatten().flatten().copied()).collect();
        let mut units: Vec<_> = text.encode_utf16().collect();
        units.sort_unstable();
        units.dedup();
        Self(units)
    }

    fn starts(&self, bytes: &[u8]) -> bool {
        crate::json::unit(bytes).is_some_and(|unit| self.0.binary_search(&(unit as u16)).is_ok())
    }
}

struct Needle {
    bytes: Vec<u8>,
    /// Set in every byte before comparing, to ignore case.
    fold: u8,
    /// Of the two bytes that spot it, in order and less than a block apart.
    offsets: [usize; 2],
    /// Of a further byte, from the first of those.
    third: usize,
}

impl Needle {
    fn new(atom: &Atom) -> Option<Self> {
        let (bytes, fold) = if atom.iter().all(|choices| choices.len() == 1) {
            (atom.iter().map(|choices| choices[0]).collect::<String>().into_bytes(), 0)
        } else {
            (atoms::folded(atom)?, FOLD as u8)
        };
        let pair = Pair::new(&bytes[..bytes.len().min(64)]);
        let mut offsets =
            pair.map_or([0; 2], |pair| [pair.index1(), pair.index2()].map(usize::from));
        offsets.sort_unstable();
        if bytes.len() == SHORT {
            offsets = [0, 1];
        }
        let spare = (offsets[0]..bytes.len().min(64)).rfind(|at| !offsets.contains(at));
        Some(Self { bytes, fold, offsets, third: spare.map_or(0, |at| at - offsets[0]) })
    }
}

pub struct Pairs {
    needles: Vec<Needle>,
    escapes: Escapes,
    /// `1` if no wanted escape has that for its third digit; otherwise no digit.
    idle_digit: u8,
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
        let idle_digit = if escapes.0.iter().any(|unit| unit >> 4 & 15 == 1) { 0 } else { b'1' };
        Self { needles: Vec::new(), escapes, idle_digit, level: Level::new() }
    }

    pub fn new(clause: &Clause) -> Option<Self> {
        let needles = clause.iter().map(Needle::new).collect::<Option<Vec<_>>>()?;
        (needles.len() <= MOST_ATOMS).then(|| Self { needles, ..Self::only_escapes(clause) })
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
                || self.needles.iter().any(holds)
            {
                return Some(at);
            }
            pairs &= pairs - 1;
        }
        None
    }

    #[inline(always)]
    fn scan<S: Simd, const N: usize, const FOLDS: bool, const THIRD: bool>(
        &self,
        simd: S,
        bytes: &[u8],
    ) -> Option<usize> {
        let zero = u8x64::splat(simd, 0);
        let mut probes = [([0; 2], [zero; 4]); N];
        for (probe, needle) in probes.iter_mut().zip(&self.needles) {
            let [first, second] = needle.offsets;
            let spots = [first, second, first + needle.third].map(|at| needle.bytes[at]);
            *probe = (
                [second - first, needle.third],
                [
                    u8x64::splat(simd, needle.fold),
                    u8x64::splat(simd, spots[0]),
                    u8x64::splat(simd, spots[1]),
                    u8x64::splat(simd, spots[2]),
                ],
            );
        }
        let [slash, u, idle] = [b'\\', b'u', self.idle_digit].map(|byte| u8x64::splat(simd, byte));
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
                    & !block(simd, span, 4).simd_eq(idle);
                for ([gap, third], [fold, one, two, three]) in probes {
                    let second = block(simd, span, gap);
                    let (a, b) =
                        if FOLDS { (first | fold, second | fold) } else { (first, second) };
                    let pair = a.simd_eq(one) & b.simd_eq(two);
                    spotted |=
                        if THIRD { pair & block(simd, span, third).simd_eq(three) } else { pair };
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
        if self.needles.iter().any(|needle| needle.fold != 0) {
            dispatch!(self.level, simd => self.scan::<_, N, true, false>(simd, bytes))
        } else if self.needles.iter().any(|needle| needle.bytes.len() == SHORT) {
            dispatch!(self.level, simd => self.scan::<_, N, false, true>(simd, bytes))
        } else {
            dispatch!(self.level, simd => self.scan::<_, N, false, false>(simd, bytes))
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
            _ => self.find_among::<MOST_ATOMS>(bytes),
        }
    }
}
