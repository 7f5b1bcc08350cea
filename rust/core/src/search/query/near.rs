//! Whether a text that was not found would have been with `--loose`.
//!
//! A file in which the loose pattern cannot match cannot hold the exact one either. So until
//! either has matched, files are sieved with the loose pattern alone, and a miss needs no second scan.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use regex::bytes::{Regex, RegexBuilder};

use super::{BadPattern, Patterns, Query, Question, REGEX_SIZE};

/// What can stand between two words on disk: anything but letters and digits, or an escape.
const GAP: &str = r"(?:[[:^alnum:]]|\\[bfnrt]|\\u[[:xdigit:]]{4})*";

pub struct Near {
    pub loose: Query,
    /// The patterns' words in their order, which rules out most lines that hold one of them.
    words: Option<Regex>,
    is_settled: AtomicBool,
    is_found: AtomicBool,
}

impl Near {
    pub fn new(exact: &Patterns, loose: &Patterns) -> Result<Self, BadPattern> {
        let words_of = |text: &String| {
            let words = text.split(|c: char| !c.is_ascii_alphanumeric());
            words.filter(|word| !word.is_empty()).take(8).collect::<Vec<_>>().join(GAP)
        };
        // Some lines of a pasted diff are not in the text.
        let is_plain = !exact.regex && !exact.texts.iter().any(|text| text.contains('\n'));
        let words: Vec<_> = exact.texts.iter().map(words_of).collect();
        let mut words = RegexBuilder::new(&words.join("|"));
        words.unicode(false).case_insensitive(exact.ignore_case).size_limit(REGEX_SIZE);
        Ok(Self {
            loose: Query::new(&Question::Text(loose.clone()))?,
            words: is_plain.then(|| words.build().ok()).flatten(),
            is_settled: false.into(),
            is_found: false.into(),
        })
    }

    pub fn may_be_in(&self, line: &[u8]) -> bool {
        self.words.as_ref().is_none_or(|words| words.is_match(line))
    }

    /// Whether no pattern has matched so far.
    pub fn is_open(&self) -> bool {
        !self.is_settled.load(Relaxed)
    }

    pub fn settle(&self, is_loose_match: bool) {
        self.is_found.fetch_or(is_loose_match, Relaxed);
        self.is_settled.store(true, Relaxed);
    }

    pub fn is_found(&self) -> bool {
        self.is_found.load(Relaxed)
    }
}
