//! The hash of four bytes of text. The build script fills its tables with the same functions.

pub const FILTER_BITS: u32 = u16::BITS;
pub const BUCKET_BITS: u32 = 13;

/// Makes ASCII letters lower case. Other bytes collide in pairs, which later checks sort out.
#[inline]
pub fn fold(bytes: [u8; 4]) -> u32 {
    u32::from_le_bytes(bytes) | 0x2020_2020
}

/// A place in the filter, from the gram's two halves. Sixteen bits suit every vector unit.
#[inline]
pub fn slot(low: u16, high: u16) -> u16 {
    (low | 0x2020).wrapping_mul(0x9E37).wrapping_add(high | 0x2020)
}

/// A bucket and one bit of its summary, from a hash unrelated to `slot`.
#[inline]
pub fn bucket(gram: u32) -> (usize, u16) {
    let hash = gram.wrapping_mul(0x85EB_CA6B) >> (28 - BUCKET_BITS);
    ((hash >> 4) as usize, 1 << (hash & 15))
}
