//! Decoding strings. Nothing here fails: what cannot be decoded becomes U+FFFD or stays as it is.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};
use memchr::memchr;

pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    match simdutf8::basic::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => String::from_utf8_lossy(bytes),
    }
}

/// The UTF-16 unit of the `\u` escape that `bytes` start with.
pub fn unit(bytes: &[u8]) -> Option<u32> {
    let [b'\\', b'u', digits @ ..] = bytes.get(..6)? else { return None };
    digits.iter().try_fold(0, |sum, &digit| Some(sum * 16 + char::from(digit).to_digit(16)?))
}

const fn word_of(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// The first backslash. Escapes and the ends of strings are mostly near, where `memchr` is slow.
#[inline(always)]
fn next_escape(bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    while let Some(word) = bytes[at..].first_chunk() {
        let differs = u64::from_le_bytes(*word) ^ word_of(b'\\');
        let equal = differs.wrapping_sub(word_of(1)) & !differs & word_of(0x80);
        if equal != 0 {
            return Some(at + equal.trailing_zeros() as usize / 8);
        }
        at += 8;
        if at == 128 {
            return memchr(b'\\', &bytes[at..]).map(|found| at + found);
        }
    }
    bytes[at..].iter().position(|&byte| byte == b'\\').map(|found| at + found)
}

#[inline(always)]
pub fn has_escape(bytes: &[u8]) -> bool {
    next_escape(bytes).is_some()
}

/// Whether a key is a plain name rather than data.
#[inline]
pub fn is_name(key: &[u8]) -> bool {
    const IN_NAME: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'$');
            byte += 1;
        }
        table
    };
    key.iter().fold(true, |all, &byte| all & IN_NAME[usize::from(byte)])
}

/// Undoes one level of JSON escapes, and the quoting that JavaScript and Python add to them.
#[inline]
pub fn unescape(bytes: &[u8]) -> Cow<'_, str> {
    if !has_escape(bytes) {
        return lossy(bytes);
    }
    let mut out = Vec::new();
    let length = decode(bytes, &mut out);
    out.truncate(length);
    String::from_utf8(out).unwrap_or_else(|bad| lossy(bad.as_bytes()).into_owned()).into()
}

/// The same, using `buffer` so that many strings share one allocation.
#[inline]
pub fn unescape_in<'a>(bytes: &'a [u8], buffer: &'a mut Vec<u8>) -> Cow<'a, str> {
    if !has_escape(bytes) {
        return lossy(bytes);
    }
    let length = decode(bytes, buffer);
    lossy(&buffer[..length])
}

/// What each letter stands for after a backslash; zero if it is not one of those.
const SHORT: [u8; 256] = {
    let (letters, meanings) = (b"ntrbf\"\\/'`$", b"\n\t\r\x08\x0c\"\\/'`$");
    let (mut table, mut i) = ([0; 256], 0);
    while i < letters.len() {
        table[letters[i] as usize] = meanings[i];
        i += 1;
    }
    table
};

/// Writes over the start of `out` and returns the length.
fn decode(bytes: &[u8], out: &mut Vec<u8>) -> usize {
    // Decoding never lengthens. The margin lets each copy have a fixed size.
    if out.len() < bytes.len() + BLOCK {
        out.resize(bytes.len() + BLOCK, 0);
    }
    dispatch!(Level::new(), simd => decode_with(simd, bytes, out))
}

const BLOCK: usize = 64;

#[inline(always)]
fn decode_with<S: Simd>(simd: S, mut rest: &[u8], out: &mut [u8]) -> usize {
    let mut length = 0;
    while !rest.is_empty() {
        let to = &mut out[length..length + BLOCK];
        let plain = match rest.first_chunk::<BLOCK>() {
            Some(block) => {
                to.copy_from_slice(block);
                let slashes = u8x64::from_slice(simd, block).simd_eq(u8x64::splat(simd, b'\\'));
                slashes.to_bitmask().trailing_zeros() as usize
            }
            None => {
                to[..rest.len()].copy_from_slice(rest);
                next_escape(rest).unwrap_or(rest.len())
            }
        };
        (rest, length) = (&rest[plain..], length + plain);
        let (read, written) = match *rest {
            [b'\\', letter, ..] if SHORT[usize::from(letter)] != 0 => {
                out[length] = SHORT[usize::from(letter)];
                (2, 1)
            }
            [b'\\', ..] => {
                let (decoded, read) = code_point(rest).unwrap_or(('\\', 1));
                (read, decoded.encode_utf8(&mut out[length..]).len())
            }
            _ => continue,
        };
        (rest, length) = (&rest[read..], length + written);
    }
    length
}

/// What the escape that `bytes` start with stands for, and its length.
pub fn escape(bytes: &[u8]) -> Option<(char, usize)> {
    match SHORT[usize::from(*bytes.get(1)?)] {
        0 => code_point(bytes),
        meaning => Some((meaning.into(), 2)),
    }
}

/// A `\u` escape, or a pair of them, with its length.
fn code_point(bytes: &[u8]) -> Option<(char, usize)> {
    let (code, length) = match (unit(bytes)?, unit(&bytes[6..])) {
        (high @ 0xD800..0xDC00, Some(low @ 0xDC00..0xE000)) => {
            (0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00), 12)
        }
        (single, _) => (single, 6),
    };
    Some((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), length))
}
