//! A file's bytes as UTF-8 text, whatever it was compressed or saved as.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::ops::Range;

use encoding_rs_io::DecodeReaderBytes;

use super::Opened;

/// Part of a file, read by position so that threads can share the file.
pub struct Slice<'a> {
    file: &'a File,
    range: Range<u64>,
}

impl Opened {
    pub fn slice(&self, from: u64) -> Slice<'_> {
        Slice { file: &self.file, range: from..self.stat.size }
    }
}

impl Read for Slice<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = (buffer.len() as u64).min(self.range.end.saturating_sub(self.range.start));
        if wanted == 0 {
            return Ok(0);
        }
        let buffer = &mut buffer[..wanted as usize];
        #[cfg(unix)]
        let count = std::os::unix::fs::FileExt::read_at(self.file, buffer, self.range.start)?;
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_read(self.file, buffer, self.range.start)?;
        if count == 0 {
            return Err(io::Error::other("the file shrank while it was read"));
        }
        self.range.start += count as u64;
        Ok(count)
    }
}

enum Packing {
    Gzip,
    Zstd,
    Utf16,
    Unsupported(&'static str),
}

fn packing(head: &[u8]) -> Option<Packing> {
    Some(match head {
        [0x1F, 0x8B, ..] => Packing::Gzip,
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Packing::Zstd,
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Packing::Unsupported("UTF-32"),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Packing::Utf16,
        [0xFD, b'7', b'z', b'X', ..] => Packing::Unsupported("xz"),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Packing::Unsupported("bzip2"),
        [b'P', b'K', 3, 4, ..] => Packing::Unsupported("zip"),
        [0x04, 0x22, 0x4D, 0x18, ..] => Packing::Unsupported("lz4"),
        [b'7', b'z', 0xBC, 0xAF, ..] => Packing::Unsupported("7z"),
        _ => return None,
    })
}

fn explained(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => io::Error::other("the compressed data is cut short"),
        _ => error,
    }
}

pub struct Input<'a> {
    reader: Box<dyn Read + 'a>,
    /// How much more a decompressor may give.
    allowance: u64,
    pub was_utf16: bool,
}

impl<'a> Input<'a> {
    /// Whether a file that starts with these bytes can be read as it is.
    pub fn is_plain(head: &[u8]) -> bool {
        packing(head).is_none()
    }

    pub fn decoded(opened: &'a Opened, limit: u64) -> io::Result<Self> {
        Self::over(Box::new(opened.slice(0)), limit)
    }

    /// Recognises compression and a byte-order mark by the first bytes, never by the name.
    pub fn over(mut reader: Box<dyn Read + 'a>, limit: u64) -> io::Result<Self> {
        let mut was_utf16 = false;
        // A log rotator may compress a file that was already compressed.
        for layer in 0..4 {
            let mut head = Vec::with_capacity(4);
            reader.by_ref().take(4).read_to_end(&mut head).map_err(explained)?;
            let found = packing(&head);
            was_utf16 |= matches!(found, Some(Packing::Utf16));
            let whole = Cursor::new(head).chain(reader);
            reader = match found {
                None => {
                    let allowance = if layer == 0 { u64::MAX } else { limit };
                    return Ok(Self { reader: Box::new(whole), allowance, was_utf16 });
                }
                Some(Packing::Gzip) => Box::new(flate2::read::MultiGzDecoder::new(whole)),
                Some(Packing::Zstd) => Box::new(zstd::Decoder::new(whole)?),
                Some(Packing::Utf16) => Box::new(DecodeReaderBytes::new(whole)),
                Some(Packing::Unsupported(name)) => {
                    return Err(io::Error::other(format!(
                        "{name} is not supported; convert it first"
                    )));
                }
            };
        }
        Err(io::Error::other("compressed too many times over"))
    }

    /// The same from `offset` in the decoded text. Only a plain file can skip there unread.
    pub fn decoded_from(opened: &'a Opened, limit: u64, offset: u64) -> io::Result<Self> {
        let mut head = Vec::new();
        opened.slice(0).take(4).read_to_end(&mut head)?;
        if Self::is_plain(&head) {
            let reader = Box::new(opened.slice(offset));
            return Ok(Self { reader, allowance: u64::MAX, was_utf16: false });
        }
        let mut input = Self::decoded(opened, limit)?;
        io::copy(&mut input.by_ref().take(offset), &mut io::sink())?;
        Ok(input)
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer).map_err(explained)?;
        let too_large = || io::Error::other("past the limit on decompressed size");
        self.allowance = self.allowance.checked_sub(count as u64).ok_or_else(too_large)?;
        Ok(count)
    }
}
