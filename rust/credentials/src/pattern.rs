//! Matchers that are compiled when first needed, since most rules never are.

use aho_corasick::AhoCorasick;
use regex_automata::{meta::Regex, util::syntax};
use std::sync::OnceLock;

/// Any of several regexes, over bytes and with ASCII classes.
pub struct Pattern {
    pub sources: &'static [&'static str],
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(sources: &'static [&'static str]) -> Self {
        Self { sources, compiled: OnceLock::new() }
    }

    pub fn get(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            Regex::builder()
                .syntax(syntax::Config::new().unicode(false).utf8(false))
                // Another crate may enable full DFAs, which are slow to build.
                .configure(Regex::config().utf8_empty(false).dfa(false))
                .build_many(self.sources)
                .expect("the build script parsed every regex")
        })
    }

    pub fn is_match(&self, text: &[u8]) -> bool {
        !self.sources.is_empty() && self.get().is_match(text)
    }
}

/// Any of several words, in either case.
pub struct Words {
    words: &'static [&'static str],
    compiled: OnceLock<AhoCorasick>,
}

impl Words {
    pub const fn new(words: &'static [&'static str]) -> Self {
        Self { words, compiled: OnceLock::new() }
    }

    pub fn occur_in(&self, text: &[u8]) -> bool {
        let build = || {
            let built = AhoCorasick::builder().ascii_case_insensitive(true).build(self.words);
            built.expect("the word lists are small")
        };
        !self.words.is_empty() && self.compiled.get_or_init(build).is_match(text)
    }
}
