//! The user's patterns, matched against decoded text.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use memchr::memmem::Finder;
use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir};
use serde::Deserialize;

use super::literals::{self, Literals};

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
    pub(super) many: Option<Arc<Literals>>,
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

/// What the parser would make of literal patterns, in a fraction of its time.
fn parse_literals(Patterns { texts, ignore_case, .. }: &Patterns) -> Vec<Hir> {
    let mut known = HashMap::default();
    let mut any_case = |c: char| {
        let ranges = || literals::cases(c).into_iter().map(|c| ClassUnicodeRange::new(c, c));
        let class = || Hir::class(Class::Unicode(ClassUnicode::new(ranges())));
        known.entry(c).or_insert_with(class).clone()
    };
    let parse = |text: &String| match ignore_case {
        true => Hir::concat(text.chars().map(&mut any_case).collect()),
        false => Hir::literal(text.as_bytes()),
    };
    texts.iter().map(parse).collect()
}

impl Matcher {
    pub fn new(patterns: &Patterns) -> Result<Self, BadPattern> {
        let of = |parsed, many| {
            let (patterns, regex) = (patterns.clone(), OnceLock::new());
            Self { parsed, patterns, literal: None, many, regex }
        };
        if !patterns.regex && patterns.texts.len() > literals::FEW {
            let many = Literals::new(&patterns.texts, patterns.ignore_case);
            return Ok(of(parse_literals(patterns), Some(many.into())));
        }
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
        let mut matcher = of(parsed, None);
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
        if let Some(many) = &self.many {
            return many.find_at(bytes, from);
        }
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
