//! The user's patterns, matched against decoded text.

use std::ops::Range;
use std::sync::OnceLock;

use memchr::memmem::Finder;
use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::Hir;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Patterns {
    pub texts: Vec<String>,
    pub regex: bool,
    pub ignore_case: bool,
}

/// It never quotes the pattern, which may be a secret.
#[derive(Debug)]
pub struct BadPattern {
    /// Its place in `Patterns::texts`.
    pub index: usize,
    pub reason: String,
}

pub struct Matcher {
    pub parsed: Vec<Hir>,
    patterns: Patterns,
    literal: Option<Finder<'static>>,
    regex: OnceLock<Regex>,
}

fn compile(patterns: &Patterns) -> Result<Regex, regex::Error> {
    let source =
        |text: &String| if patterns.regex { format!("(?:{text})") } else { regex::escape(text) };
    RegexBuilder::new(&patterns.texts.iter().map(source).collect::<Vec<_>>().join("|"))
        .case_insensitive(patterns.ignore_case)
        .multi_line(true)
        .crlf(true)
        .size_limit(super::REGEX_SIZE)
        .build()
}

impl Matcher {
    pub fn new(patterns: &Patterns) -> Result<Self, BadPattern> {
        let mut parser = ParserBuilder::new();
        parser.case_insensitive(patterns.ignore_case).utf8(false);
        let parse = |(index, text): (usize, &String)| {
            let source = if patterns.regex { text.clone() } else { regex::escape(text) };
            parser.build().parse(&source).map_err(|error| {
                let reason = match error {
                    regex_syntax::Error::Parse(error) => error.kind().to_string(),
                    regex_syntax::Error::Translate(error) => error.kind().to_string(),
                    _ => "not a valid regex".to_owned(),
                };
                BadPattern { index, reason }
            })
        };
        let parsed = patterns.texts.iter().enumerate().map(parse).collect::<Result<_, _>>()?;
        let mut matcher =
            Self { parsed, patterns: patterns.clone(), literal: None, regex: OnceLock::new() };
        match &patterns.texts[..] {
            [text] if !patterns.regex && !patterns.ignore_case => {
                matcher.literal = Some(Finder::new(text.as_bytes()).into_owned());
            }
            _ => {
                let refused = |error| {
                    let reason = match error {
                        regex::Error::CompiledTooBig(_) => "too large to compile",
                        _ => "not valid together with the other patterns",
                    };
                    BadPattern { index: 0, reason: reason.to_owned() }
                };
                matcher.regex = compile(patterns).map_err(refused)?.into();
            }
        }
        Ok(matcher)
    }

    pub fn regex(&self) -> Option<&Regex> {
        self.regex
            .get()
            .or_else(|| compile(&self.patterns).ok().map(|new| self.regex.get_or_init(|| new)))
    }

    pub fn find_at(&self, bytes: &[u8], from: usize) -> Option<Range<usize>> {
        match &self.literal {
            Some(finder) => {
                finder.find(&bytes[from..]).map(|at| from + at..from + at + finder.needle().len())
            }
            None => self.regex.get()?.find_at(bytes, from).map(|found| found.range()),
        }
    }

    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        self.find_at(text.as_bytes(), 0)
    }
}
