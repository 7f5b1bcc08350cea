//! Events as columns, laid out as Apache Arrow wants them.

use super::entry::{Entry, TEXTS};

#[derive(Default)]
pub struct Column {
    pub present: Vec<bool>,
    /// Its values or, in a column of texts, where each one ends.
    pub numbers: Vec<i64>,
    /// UTF-8. None in a column of numbers.
    pub text: Option<Vec<u8>>,
}

impl Column {
    fn push_number(&mut self, number: Option<i64>) {
        self.present.push(number.is_some());
        self.numbers.push(number.unwrap_or_default());
    }

    fn push_text(&mut self, text: Option<&[u8]>) {
        let all = self.text.get_or_insert_default();
        all.extend_from_slice(text.unwrap_or_default());
        self.present.push(text.is_some());
        self.numbers.push(all.len() as i64);
    }

    /// Arrow's bitmap of the values that are present.
    pub fn validity(&self) -> Vec<u8> {
        let byte = |eight: &[bool]| eight.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit));
        self.present.chunks(8).map(byte).collect()
    }

    /// Arrow's 64-bit values or, in a column of texts, its offsets.
    pub fn words(&self) -> Vec<u8> {
        let first = self.text.as_ref().map(|_| &0);
        first.into_iter().chain(&self.numbers).flat_map(|number| number.to_ne_bytes()).collect()
    }
}

/// The names of the columns of numbers. An owner and a manner are given by their numbers.
const NUMBERS: [&str; 4] = ["time", "line", "owner", "manner"];

#[derive(Default)]
pub struct Batch {
    numbers: [Column; NUMBERS.len()],
    texts: [Column; TEXTS.len()],
    pub(super) bytes: usize,
}

impl Batch {
    pub(super) fn push(&mut self, entry: Entry) {
        let head = entry.head();
        let (owner, manner) = (Some(head.owner as i64), Some(head.manner as i64));
        let numbers = [head.time, head.line.map(|line| line as i64), owner, manner];
        self.numbers.iter_mut().zip(numbers).for_each(|(column, own)| column.push_number(own));
        self.texts.iter_mut().zip(entry.texts()).for_each(|(column, own)| column.push_text(own));
        self.bytes += entry.0.len();
    }

    pub fn into_columns(self) -> impl Iterator<Item = (&'static str, Column)> {
        NUMBERS.into_iter().zip(self.numbers).chain(TEXTS.into_iter().zip(self.texts))
    }
}
