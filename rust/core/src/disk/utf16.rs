//! Decodes UTF-16 through the two kinds of damage that would turn the rest of a file into noise:
//! a lost byte, and UTF-8 records that a harness appended after the file was saved again.

use std::io::{self, Cursor, Read};

use encoding_rs::{Decoder, Encoding, UTF_16LE};
use memchr::memmem;

const STEP: u64 = 64 << 10;

pub struct Utf16<R> {
    inner: R,
    decoder: Decoder,
    /// Read but not yet decoded. It starts on a unit.
    raw: Vec<u8>,
    ready: Cursor<Vec<u8>>,
    ended: bool,
    /// Held back until what was read before it has been given out.
    error: Option<io::Error>,
    is_utf8: bool,
}

impl<R: Read> Utf16<R> {
    pub fn new(inner: R, encoding: &'static Encoding) -> Self {
        let (decoder, ready) = (encoding.new_decoder_with_bom_removal(), Cursor::default());
        Self { inner, decoder, raw: Vec::new(), ready, ended: false, error: None, is_utf8: false }
    }

    fn unit(&self, ascii: u8) -> [u8; 2] {
        if self.decoder.encoding() == UTF_16LE { [ascii, 0] } else { [0, ascii] }
    }

    /// Where these bytes first stand at an even offset, or at an odd one.
    fn find(&self, mark: [[u8; 2]; 2], parity: usize) -> Option<usize> {
        memmem::find_iter(&self.raw, mark.as_flattened()).find(|at| at % 2 == parity)
    }

    fn decode_more(&mut self) {
        if !self.ended && self.raw.len() < STEP as usize {
            let read = self.inner.by_ref().take(STEP).read_to_end(&mut self.raw);
            self.ended = !matches!(read, Ok(1..));
            self.error = read.err();
        }
        let appended = self.find([self.unit(b'\n'), *b"{\""], 0).map(|at| at + 2);
        let slips = [b"{\"", b"\":"].map(|mark| self.find(mark.map(|byte| self.unit(byte)), 1));
        // A mark may straddle two reads, so the last units wait for the next.
        let all = if self.ended { self.raw.len() } else { self.raw.len().saturating_sub(4) & !1 };
        let mark = slips.into_iter().chain([appended]).flatten().min();
        let (end, last) = (mark.unwrap_or(all), self.ended && mark.is_none());
        let units = &self.raw[..if last { end } else { end & !1 }];
        let mut text = String::with_capacity(2 * units.len() + 16);
        let _ = self.decoder.decode_to_string(units, &mut text, last);
        let mut text = text.into_bytes();
        self.raw.drain(..end);
        self.is_utf8 = mark.is_some() && mark == appended;
        if self.is_utf8 {
            text.append(&mut self.raw);
        }
        self.ready = Cursor::new(text);
    }
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.ready.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            if self.ended && self.raw.is_empty() {
                return self.error.take().map_or(Ok(0), Err);
            }
            if self.is_utf8 {
                return self.inner.read(buffer);
            }
            self.decode_more();
        }
    }
}
