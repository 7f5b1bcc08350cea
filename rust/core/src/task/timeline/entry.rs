//! An event as bytes, for the spool: a row of numbers, and then its texts.

use std::hash::Hash;

use xxhash_rust::xxh3::Xxh3Default;

use crate::model::time::Micros;
use crate::wire::{self, Content, Row};

/// The names of an entry's texts, in order.
pub const TEXTS: [&str; 8] =
    ["call_id", "text", "diff", "ran_instead", "event_id", "target", "command", "input"];
const NUMBERS: usize = 6;
/// The numbers, and the length of each text.
pub const FIXED: usize = 8 * (NUMBERS + TEXTS.len());
/// Stands for a number or a text that is not there. As a time, it sorts last.
const ABSENT: u64 = u64::MAX;
/// A copy has the same text, so its start is enough to tell.
const COMPARED: usize = 200;

#[derive(Clone, Copy)]
pub struct Head {
    pub time: Option<Micros>,
    pub rank: u8,
    pub owner: usize,
    pub manner: usize,
    pub line: Option<u64>,
    pub mark: u64,
}

/// What an event shares with its copies in other files, apart from its time.
pub fn mark(row: &Row) -> u64 {
    let mut hasher = Xxh3Default::new();
    match &row.record_id {
        Some(id) => (id, row.part).hash(&mut hasher),
        None => (&row.session_id, &row.agent_id, row.line, &row.call_id).hash(&mut hasher),
    }
    if let Content::Event(wire::Event { text, .. }) = &row.content {
        (row.role, row.r#type, &text[..text.floor_char_boundary(COMPARED)]).hash(&mut hasher);
    }
    hasher.digest()
}

/// Bytes that start with an entry's fixed part.
#[derive(Clone, Copy)]
pub struct Entry<'a>(pub &'a [u8]);

impl<'a> Entry<'a> {
    fn word(self, index: usize) -> u64 {
        self.0[8 * index..].first_chunk().map_or(ABSENT, |&word| u64::from_le_bytes(word))
    }

    fn number(self, index: usize) -> Option<u64> {
        Some(self.word(index)).filter(|&word| word != ABSENT)
    }

    pub fn head(self) -> Head {
        Head {
            time: self.number(0).map(|time| time as Micros),
            rank: self.word(1) as u8,
            owner: self.word(2) as usize,
            manner: self.word(3) as usize,
            line: self.number(4),
            mark: self.word(5),
        }
    }

    fn lengths(self) -> [Option<usize>; TEXTS.len()] {
        std::array::from_fn(|index| self.number(NUMBERS + index).map(|length| length as usize))
    }

    pub fn length(self) -> usize {
        FIXED + self.lengths().iter().flatten().sum::<usize>()
    }

    pub fn texts(self) -> [Option<&'a [u8]>; TEXTS.len()] {
        let mut rest = &self.0[FIXED..];
        self.lengths().map(|length| rest.split_off(..length?))
    }
}

/// Entries, one after another.
#[derive(Default)]
pub struct Entries(pub Vec<u8>);

impl Entries {
    pub fn push(
        &mut self,
        Head { time, rank, owner, manner, line, mark }: Head,
        call_id: Option<&str>,
        ran_instead: Option<&str>,
        event: &wire::Event,
    ) {
        let texts = [
            call_id,
            Some(&event.text),
            event.diff.as_deref(),
            ran_instead,
            Some(&event.event_id),
            event.target.as_deref(),
            event.command.as_deref(),
        ];
        let time = time.map_or(ABSENT, |time| time as u64);
        let numbers =
            [time, rank.into(), owner as u64, manner as u64, line.unwrap_or(ABSENT), mark];
        let lengths = texts.map(|text| text.map_or(ABSENT, |text| text.len() as u64));
        for word in numbers.into_iter().chain(lengths).chain([ABSENT]) {
            self.0.extend_from_slice(&word.to_le_bytes());
        }
        let after_lengths = self.0.len();
        texts.iter().flatten().for_each(|text| self.0.extend_from_slice(text.as_bytes()));
        // The input's length is known only once it is written.
        if let Some(input) = event.input.as_ref().filter(|input| !input.is_null()) {
            let start = self.0.len();
            serde_json::to_writer(&mut self.0, input).expect("JSON has only string keys");
            let length = (self.0.len() - start) as u64;
            self.0[after_lengths - 8..after_lengths].copy_from_slice(&length.to_le_bytes());
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Entry<'_>> {
        let mut at = 0;
        std::iter::from_fn(move || {
            let rest = self.0.get(at..).filter(|rest| !rest.is_empty())?;
            let entry = Entry(&rest[..Entry(rest).length()]);
            at += entry.0.len();
            Some(entry)
        })
    }
}
