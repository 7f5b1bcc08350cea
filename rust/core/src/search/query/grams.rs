//! A set of runs of up to eight bytes that answers "no" or "perhaps" with one look-up.

/// The first eight bytes as a number. Those that are missing count as zero.
pub fn word(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// One bit for each hash. The number of bytes is a power of two.
pub struct Grams(Vec<u8>);

impl Grams {
    /// Less than one in a hundred other grams pass, until the table would outgrow the CPU's cache.
    pub fn new(grams: &[u64]) -> Self {
        let bytes = (16 * grams.len()).next_power_of_two().clamp(1 << 16, 1 << 20);
        let mut table = Self(vec![0; bytes]);
        for &gram in grams {
            let (index, bit) = table.slot(gram);
            table.0[index] |= bit;
        }
        table
    }

    #[inline(always)]
    fn slot(&self, gram: u64) -> (usize, u8) {
        let hash = gram.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        ((hash >> 41) as usize & (self.0.len() - 1), 1 << (hash >> 61))
    }

    #[inline(always)]
    pub fn may_hold(&self, gram: u64) -> bool {
        let (index, bit) = self.slot(gram);
        self.0[index] & bit != 0
    }
}
