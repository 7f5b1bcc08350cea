//! Finds, in raw bytes, the lines that could hold a match once decoded.
//!
//! A line passes if it holds an atom of the pattern, or a `\u` escape that could be part of one.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::hir::Hir;

use super::atoms::{self, Atom, Clause};
use super::pairs::Pairs;
use super::sampler::Sampler;

/// Whether these bytes escape a character that writers leave as it is.
pub fn has_needless_escape(bytes: &[u8]) -> bool {
    static NEEDLESS: LazyLock<Pairs> = LazyLock::new(|| Pairs::only_escapes(&Vec::new()));
    NEEDLESS.find(bytes).is_some()
}

enum Searcher {
    Everything,
    Pairs(Box<Pairs>),
    Sampled(Sampler, Regex),
    Regex(Regex),
}

fn spelled(atom: &Atom) -> String {
    let escape = |c: &char| regex::escape(&c.to_string());
    let position = |choices: &Vec<char>| match &choices[..] {
        [only] => escape(only),
        _ => format!("[{}]", choices.iter().map(escape).collect::<String>()),
    };
    atom.iter().map(position).collect()
}

impl Searcher {
    fn for_clause(clause: &Clause) -> Option<Vec<Self>> {
        if let Some(pairs) = Pairs::new(clause) {
            return Some(vec![Self::Pairs(pairs.into())]);
        }
        let pattern = clause.iter().map(spelled).collect::<Vec<_>>().join("|");
        let regex = RegexBuilder::new(&pattern).size_limit(super::REGEX_SIZE).build().ok()?;
        let atoms = match Sampler::new(clause) {
            Some(sampler) => Self::Sampled(sampler, regex),
            None => Self::Regex(regex),
        };
        Some(vec![atoms, Self::Pairs(Pairs::only_escapes(clause).into())])
    }

    fn find(&self, bytes: &[u8]) -> Option<usize> {
        match self {
            Self::Everything => Some(0),
            Self::Pairs(pairs) => pairs.find(bytes),
            Self::Sampled(sampler, regex) => sampler.find(bytes, regex),
            Self::Regex(regex) => regex.find(bytes).map(|found| found.start()),
        }
    }
}

pub struct Prefilter {
    /// A line passes if any of these finds something in it.
    searchers: Vec<Searcher>,
    /// What a match must hold, in a file without needless escapes. The index relies on these.
    pub clauses: Vec<Clause>,
}

impl Prefilter {
    /// With `words`, an atom holds no space, for harnesses that store a command word by word.
    pub fn new(patterns: &[Hir], words: bool) -> Self {
        let within = |allowed: fn(char) -> bool| {
            atoms::required(patterns, &|c| allowed(c) && !(words && c == ' '))
        };
        let clauses = within(atoms::never_escaped);
        let looser = within(atoms::plain_or_u_escaped);
        let [sure, loose] = [&clauses, &looser].map(|all| all.first().map_or(0, atoms::strength));
        // Some writers escape punctuation, so it is used only to lengthen a short atom.
        let chosen = if sure < 8 && loose > sure { looser.first() } else { clauses.first() };
        let searchers = chosen.and_then(Searcher::for_clause);
        Self { searchers: searchers.unwrap_or_else(|| vec![Searcher::Everything]), clauses }
    }

    /// For a pattern that is matched against the bytes themselves.
    pub fn raw(regex: Option<Regex>) -> Self {
        let searcher = regex.map_or(Searcher::Everything, Searcher::Regex);
        Self { searchers: vec![searcher], clauses: Vec::new() }
    }

    pub fn passes(&self, bytes: &[u8]) -> bool {
        self.searchers.iter().any(|searcher| searcher.find(bytes).is_some())
    }

    /// Calls `each` on candidate lines, in no set order and perhaps twice, until it gives a value.
    pub fn lines<T>(&self, bytes: &[u8], each: &mut dyn FnMut(&[u8]) -> Option<T>) -> Option<T> {
        self.searchers.iter().find_map(|searcher| {
            let mut rest = bytes;
            while !rest.is_empty() {
                let at = searcher.find(rest)?;
                let start = memchr::memrchr(b'\n', &rest[..at]).map_or(0, |before| before + 1);
                let end = memchr::memchr(b'\n', &rest[at..]).map_or(rest.len(), |to| at + to + 1);
                if let Some(done) = each(&rest[start..end]) {
                    return Some(done);
                }
                rest = &rest[end..];
            }
            None
        })
    }
}
