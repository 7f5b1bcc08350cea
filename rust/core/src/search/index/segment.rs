//! One immutable file of the index. All numbers are little-endian.
//!
//! ```text
//! header    magic and version (8), bits (4), row width (4), pieces (8), checksum (8)
//! catalogue for each piece: fingerprint (16), start (8), length (4), block (4)
//! matrix    for each bit, one bit for each block; in pages of 4088 bytes and a checksum (8)
//! ```
//!
//! The header's checksum covers the rest of the header and the catalogue, and seeds the pages'.

use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128};

use crate::io::disk::{self, Opened, Stat};
use crate::search::query::atoms::FOLD;

const MAGIC: &[u8; 8] = b"spoor\0\0\x01";
const PAGE: usize = 4088;
pub const GRAM: usize = 5;

/// Names one version of one file. Any write, rename or change of owner gives another.
pub fn fingerprint(path: &Path, stat: &Stat) -> u128 {
    // Without inode numbers, as on Windows, only its folder tells a file from a namesake.
    let name = if stat.inode == 0 { Some(path.as_os_str()) } else { path.file_name() };
    let name = xxh3_64(name.unwrap_or_default().as_encoded_bytes());
    let fields =
        [name, stat.size, stat.device, stat.inode, stat.modified as u64, stat.changed as u64];
    xxh3_128(fields.map(u64::to_le_bytes).as_flattened())
}

/// The bit, of 65,536, for the gram in the low bytes of `word`.
#[inline]
pub fn slot(word: u64) -> usize {
    (((word | FOLD) << (64 - 8 * GRAM)).wrapping_mul(0x9E_3779_B97F) >> 48) as usize
}

/// Whole lines of one file that went into one block.
#[derive(Clone, Copy)]
pub struct Piece {
    pub file: u128,
    pub start: u64,
    pub length: u32,
    pub block: u32,
}

pub struct Segment {
    opened: Opened,
    pub bits: usize,
    pub width: usize,
    pub pieces: Vec<Piece>,
    checksum: u64,
}

fn damaged() -> io::Error {
    io::Error::other("it is damaged")
}

fn number<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    std::array::from_fn(|i| bytes[at + i])
}

impl Segment {
    pub fn open(path: &Path) -> io::Result<Self> {
        let opened = disk::open(path)?;
        let (mut input, mut header) = (opened.slice(0), [0; 32]);
        input.read_exact(&mut header).map_err(|_| damaged())?;
        if !header.starts_with(MAGIC) {
            return Err(io::Error::other("it is damaged or of another version"));
        }
        let [bits, width] = [8, 12].map(|at| u32::from_le_bytes(number(&header, at)) as usize);
        let [count, checksum] = [16, 24].map(|at| u64::from_le_bytes(number(&header, at)));
        let matrix = bits as u128 * width as u128;
        if 32 + 32 * u128::from(count) + matrix + 8 * matrix.div_ceil(PAGE as u128)
            != opened.stat.size.into()
        {
            return Err(damaged());
        }
        let mut catalogue = vec![0; 32 * count as usize];
        input.read_exact(&mut catalogue)?;
        let piece = |bytes: &[u8; 32]| Piece {
            file: u128::from_le_bytes(number(bytes, 0)),
            start: u64::from_le_bytes(number(bytes, 16)),
            length: u32::from_le_bytes(number(bytes, 24)),
            block: u32::from_le_bytes(number(bytes, 28)),
        };
        let pieces: Vec<_> = catalogue.as_chunks().0.iter().map(piece).collect();
        let fits =
            bits.is_power_of_two() && pieces.iter().all(|piece| (piece.block as usize) < 8 * width);
        if !fits || xxh3_64_with_seed(&catalogue, xxh3_64(&header[..24])) != checksum {
            return Err(damaged());
        }
        Ok(Self { opened, bits, width, pieces, checksum })
    }

    fn page(&self, page: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; PAGE.min(self.bits * self.width - page * PAGE) + 8];
        self.opened
            .slice((32 + 32 * self.pieces.len() + page * (PAGE + 8)) as u64)
            .read_exact(&mut bytes)?;
        let stored = bytes.split_off(bytes.len() - 8);
        let sum = xxh3_64_with_seed(&bytes, self.checksum ^ page as u64);
        if stored == sum.to_le_bytes() { Ok(bytes) } else { Err(damaged()) }
    }

    /// One bit for each block: whether it holds a gram with this slot.
    pub fn row(&self, slot: usize) -> io::Result<Vec<u8>> {
        let start = (slot & (self.bits - 1)) * self.width;
        let pages: io::Result<Vec<_>> =
            (start / PAGE..(start + self.width).div_ceil(PAGE)).map(|p| self.page(p)).collect();
        Ok(pages?.concat()[start % PAGE..][..self.width].to_vec())
    }

    pub fn verify(&self) -> io::Result<()> {
        (0..(self.bits * self.width).div_ceil(PAGE)).try_for_each(|page| self.page(page).map(drop))
    }

    /// Writes a segment under a temporary name and renames it, so that no reader sees half of one.
    ///
    /// Each column holds, for every bit, one byte for eight blocks.
    pub fn write(folder: &Path, columns: &[Vec<u8>], pieces: &mut [Piece]) -> io::Result<()> {
        let (bits, width) = (columns[0].len(), columns.len());
        pieces.sort_unstable_by_key(|piece| (piece.file, piece.start));
        let mut catalogue = Vec::with_capacity(32 * pieces.len());
        for piece in &*pieces {
            let fields = [
                &piece.file.to_le_bytes()[..],
                &piece.start.to_le_bytes(),
                &piece.length.to_le_bytes(),
                &piece.block.to_le_bytes(),
            ];
            catalogue.extend(fields.concat());
        }
        let sizes = [(bits as u32).to_le_bytes(), (width as u32).to_le_bytes()].concat();
        let header = [MAGIC, &sizes[..], &(pieces.len() as u64).to_le_bytes()].concat();
        let checksum = xxh3_64_with_seed(&catalogue, xxh3_64(&header));
        let mut matrix = vec![0; bits * width];
        for (tile, rows) in matrix.chunks_mut(64 * width).enumerate() {
            for (column, bytes) in columns.iter().enumerate() {
                for (row, &byte) in bytes[64 * tile..][..64].iter().enumerate() {
                    rows[row * width + column] = byte;
                }
            }
        }
        // Filters show whether a guessed secret occurs, so the file is private from the start.
        let file = tempfile::Builder::new().suffix(".part").tempfile_in(folder)?;
        let mut out = BufWriter::with_capacity(1 << 20, file.as_file());
        out.write_all(&[&header[..], &checksum.to_le_bytes(), &catalogue].concat())?;
        for (page, bytes) in matrix.chunks(PAGE).enumerate() {
            out.write_all(bytes)?;
            out.write_all(&xxh3_64_with_seed(bytes, checksum ^ page as u64).to_le_bytes())?;
        }
        out.flush()?;
        drop(out);
        file.persist(folder.join(format!("{checksum:016x}.segment")))?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn namesakes_differ_without_inode_numbers() {
        let stat = Stat { size: 9, device: 0, inode: 0, modified: 1, changed: 1 };
        let [a, b] = ["a/events.jsonl", "b/events.jsonl"].map(Path::new);
        assert_ne!(fingerprint(a, &stat), fingerprint(b, &stat));
    }
}
