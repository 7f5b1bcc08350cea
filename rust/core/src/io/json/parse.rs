//! Finds the structure of one JSON value and decodes nothing.
//!
//! No library takes what real transcripts hold (lone surrogates, invalid UTF-8 and raw line
//! breaks inside strings) and also says where a cut record fails. Tests hold this parser
//! equal to serde_json on valid input.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

pub const MAX_DEPTH: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The input ended inside the value.
    Cut,
    Invalid,
    TooDeep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Object,
    Array,
    String,
    /// A key that holds an escape, so that it cannot be compared as bytes.
    EscapedKey,
    Scalar,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub shape: Shape,
    /// The bytes of a scalar, or of a string without its quotes.
    pub start: u32,
    pub end: u32,
    /// The first node after this one and all that it contains.
    pub next: u32,
}

/// The nodes of one value, in document order. Reused from record to record.
#[derive(Default)]
pub struct Tape {
    pub(super) nodes: Vec<Node>,
    open: Vec<u32>,
}

/// Yields the position of each unescaped quote, working on 64 bytes at a time.
struct Quotes<'a, S> {
    simd: S,
    bytes: &'a [u8],
    block_end: usize,
    bits: u64,
    escape_carry: u64,
    /// The end of the last block that held a backslash.
    escapes_until: usize,
}

impl<S: Simd> Quotes<'_, S> {
    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            let rest = self.bytes.get(self.block_end..).filter(|rest| !rest.is_empty())?;
            match rest.first_chunk() {
                Some(block) => self.load(block),
                None => {
                    let mut block = [0; 64];
                    block[..rest.len()].copy_from_slice(rest);
                    self.load(&block);
                }
            }
        }
        let at = self.block_end - 64 + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(at)
    }

    #[inline(always)]
    fn load(&mut self, block: &[u8; 64]) {
        const ODD: u64 = 0xAAAA_AAAA_AAAA_AAAA;
        let block = u8x64::from_slice(self.simd, block);
        let quotes = block.simd_eq(u8x64::splat(self.simd, b'"')).to_bitmask();
        let slashes = block.simd_eq(u8x64::splat(self.simd, b'\\')).to_bitmask();
        self.block_end += 64;
        if slashes != 0 {
            self.escapes_until = self.block_end;
        }
        // The subtraction borrows along each run of backslashes, which marks alternate ones.
        let starts = slashes & !self.escape_carry;
        let marks = ((starts << 1) | ODD).wrapping_sub(starts) ^ ODD;
        let escaped = marks ^ (slashes | self.escape_carry);
        self.escape_carry = (marks & slashes) >> 63;
        self.bits = quotes & !escaped;
    }

    /// The closing quote of the string that opens at the next quote.
    #[inline(always)]
    fn close(&mut self) -> Result<usize, Failure> {
        self.next();
        self.next().ok_or(Failure::Cut)
    }
}

#[inline(always)]
fn token(bytes: &[u8], at: &mut usize) -> Result<u8, Failure> {
    loop {
        match *bytes.get(*at).ok_or(Failure::Cut)? {
            0..=b' ' => *at += 1,
            byte => return Ok(byte),
        }
    }
}

#[inline(always)]
fn scalar_end(bytes: &[u8], start: usize) -> Result<usize, Failure> {
    let rest = &bytes[start..];
    for word in [&b"null"[..], b"true", b"false"] {
        if rest.starts_with(word) {
            return Ok(start + word.len());
        }
    }
    let part = |b: &u8| b.is_ascii_alphanumeric() || matches!(b, b'+' | b'-' | b'.');
    let length = rest.iter().position(|b| !part(b)).ok_or(Failure::Cut)?;
    match &rest[..length] {
        [b'0'..=b'9' | b'-', ..] | b"NaN" | b"Infinity" => Ok(start + length),
        _ => Err(Failure::Invalid),
    }
}

impl Tape {
    #[inline(always)]
    fn push(&mut self, shape: Shape, start: usize, end: usize) {
        let next = self.nodes.len() as u32 + 1;
        self.nodes.push(Node { shape, start: start as u32, end: end as u32, next });
    }

    /// About how many bytes the last parse looked at.
    pub fn reached(&self) -> usize {
        self.nodes.last().map_or(0, |node| node.end as usize)
    }

    /// Parses the value at the start of `bytes` and returns where it ends.
    pub fn parse(&mut self, bytes: &[u8]) -> Result<usize, Failure> {
        let bytes = &bytes[..bytes.len().min(u32::MAX as usize)];
        dispatch!(Level::new(), simd => self.parse_with(simd, bytes))
    }

    #[inline(always)]
    fn parse_with<S: Simd>(&mut self, simd: S, bytes: &[u8]) -> Result<usize, Failure> {
        self.nodes.clear();
        self.open.clear();
        let mut quotes =
            Quotes { simd, bytes, block_end: 0, bits: 0, escape_carry: 0, escapes_until: 0 };
        let (mut at, mut in_object) = (0, false);
        loop {
            if in_object {
                if token(bytes, &mut at)? != b'"' {
                    return Err(Failure::Invalid);
                }
                let end = quotes.close()?;
                let escaped = quotes.escapes_until > at && bytes[at..end].contains(&b'\\');
                self.push(if escaped { Shape::EscapedKey } else { Shape::String }, at + 1, end);
                at = end + 1;
                if token(bytes, &mut at)? != b':' {
                    return Err(Failure::Invalid);
                }
                at += 1;
            }
            match token(bytes, &mut at)? {
                b'"' => {
                    let end = quotes.close()?;
                    self.push(Shape::String, at + 1, end);
                    at = end + 1;
                }
                opener @ (b'{' | b'[') => {
                    if self.open.len() == MAX_DEPTH {
                        return Err(Failure::TooDeep);
                    }
                    in_object = opener == b'{';
                    self.open.push(self.nodes.len() as u32);
                    self.push(if in_object { Shape::Object } else { Shape::Array }, at, at);
                    at += 1;
                    if !matches!(token(bytes, &mut at)?, b'}' | b']') {
                        continue;
                    }
                }
                _ => {
                    let end = scalar_end(bytes, at)?;
                    self.push(Shape::Scalar, at, end);
                    at = end;
                }
            }
            loop {
                let Some(&container) = self.open.last() else { return Ok(at) };
                let byte = token(bytes, &mut at)?;
                at += 1;
                if byte == b',' {
                    break;
                }
                if byte != if in_object { b'}' } else { b']' } {
                    return Err(Failure::Invalid);
                }
                let next = self.nodes.len() as u32;
                let node = &mut self.nodes[container as usize];
                (node.next, node.end) = (next, at as u32);
                self.open.pop();
                in_object = self
                    .open
                    .last()
                    .is_some_and(|&i| self.nodes[i as usize].shape == Shape::Object);
            }
        }
    }
}
