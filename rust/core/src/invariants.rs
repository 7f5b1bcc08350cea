//! What must hold for any bytes at all. The property tests and the fuzz targets both call these,
//! and each panics if its invariant is broken.

use std::io::Cursor;
use std::sync::atomic::AtomicBool;

use crate::harness::source::{Class, Source};
use crate::harness::{self, Context};
use crate::io::Limits;
use crate::io::disk::Window;
use crate::io::json::{self, Tape, Value};
use crate::io::records::{Piece, Records};
use crate::model::{Event, EventType, diff};
use crate::read::{START, Sink, State, Transcript};
use crate::search::mask::Masker;
use crate::search::query::{Detail, Files, Patterns, Query, Question};

/// Whatever serde_json accepts is parsed whole, to the same value.
pub fn parser_agrees_with_serde(bytes: &[u8]) {
    let mut tape = Tape::default();
    let parsed = tape.parse(bytes).map(|end| (end, tape.document(bytes).root().to_owned()));
    if let Ok(expected) = serde_json::from_slice::<serde_json::Value>(bytes)
        && (expected.is_object() || expected.is_array())
    {
        assert_eq!(parsed, Ok((bytes.trim_ascii_end().len(), expected)));
    }
}

/// Returns the records in `bytes`, having checked that no other byte went unreported.
pub fn reader_accounts_for_every_byte(bytes: &[u8]) -> Vec<Vec<u8>> {
    let records = Records {
        find_mark: None,
        input: &mut Cursor::new(bytes),
        window: &mut Window::default(),
        line_limit: usize::MAX,
        is_record: &|record| harness::ALL.iter().any(|harness| harness.sniff(record)),
        cancelled: &AtomicBool::new(false),
        first_line: 1,
    };
    let (mut found, mut reached, mut in_array) = (Vec::new(), 0, false);
    // An array of records is read as its items, so its own punctuation is in no piece.
    let check_gap = |gap: &[u8], in_array: bool| {
        let text = json::lossy(gap);
        let idle = |c: char| c <= ' ' || matches!(c, '\u{feff}' | '[' | ']');
        assert!(in_array || text.chars().all(idle), "{text:?} went unreported");
    };
    records.read(&mut |piece, at| {
        let start = at.offset as usize;
        check_gap(&bytes[reached.min(start)..start], in_array);
        let lines = bytes[..start].iter().filter(|&&byte| byte == b'\n').count();
        assert_eq!(at.line, Some(lines as u64 + 1));
        let raw = match piece {
            Piece::Record(record) => {
                found.push(record.raw().to_vec());
                record.raw()
            }
            Piece::Fragment(raw) | Piece::TooDeep(raw) => raw,
            Piece::TooLong => unreachable!("there is no limit"),
        };
        in_array = !bytes[start..].starts_with(raw) || bytes[start] == b'[';
        reached = start + raw.len();
        true
    });
    check_gap(&bytes[reached.min(bytes.len())..], in_array);
    found
}

struct Searching<'a> {
    query: &'a Query,
    words: bool,
    passes: bool,
    found: Vec<Detail>,
}

impl Sink for Searching<'_> {
    fn begin(&mut self, raw: &[u8]) {
        self.passes = self.query.prefilters(self.words).iter().any(|filter| filter.passes(raw));
        self.found.clear();
    }

    fn event(&mut self, event: &Event) {
        self.query.in_event(event, Some(&Masker::default()), &mut self.found);
        let _ = (
            event.text(),
            (event.r#type == EventType::Call).then(|| diff::of_input(&event.input())),
        );
    }

    fn wants_usage(&self) -> bool {
        true
    }

    fn end(&mut self, record: Option<Value>, state: &State) -> bool {
        if let Some(record) = record {
            self.query.in_rest(record, &state.covered, None, &mut self.found);
        }
        assert!(self.passes || self.found.is_empty() || !self.query.is_stateless());
        true
    }
}

fn search(harness: usize, question: &Question, bytes: &[u8]) {
    let Ok(query) = Query::new(question) else { return };
    let harness = harness::ALL[harness % harness::ALL.len()];
    let source =
        Source { path: "/absent/t.jsonl".into(), class: Class::Transcript, harness: Some(harness) };
    let context = Context { memo: None, limits: Limits::default(), cancelled: &false.into() };
    let mut sink = Searching {
        query: &query,
        words: harness.description().splits_words,
        passes: false,
        found: Vec::new(),
    };
    let mut transcript = Transcript::new(&source, context, &mut sink);
    transcript.stream(&mut Cursor::new(bytes), &mut Window::default(), START);
    transcript.finish();
}

/// The prefilter passes every record that matches once decoded, whichever harness reads it.
pub fn prefilter_loses_nothing(harness: usize, patterns: &Patterns, bytes: &[u8]) {
    search(harness, &Question::Text(patterns.clone()), bytes);
}

/// A harness's reader, and all that is done with its events, takes any bytes.
pub fn harness_survives(harness: usize, bytes: &[u8]) {
    prefilter_loses_nothing(
        harness,
        &Patterns { texts: vec!["a b".into()], ..Patterns::default() },
        bytes,
    );
    let files = Files {
        paths: vec!["/a/b".into(), "*.c".into()],
        reads: true,
        possible: true,
        counts: true,
    };
    search(harness, &Question::Blame(files), bytes);
}
