//! Finds, in raw bytes, the lines that could hold a match once decoded.
//!
//! A line passes if it holds an atom of the pattern, or a `\u` escape that could be part of one.

use std::cmp::Reverse;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::hir::Hir;

use super::Matcher;
use super::atoms::{self, Atom, Choices, Clause};
use super::literals::{self, FEW, Literals};
use super::pairs::Pairs;
use super::sampler::{self, Sampler};

/// Whether these bytes escape a character that writers leave as it is.
pub fn has_needless_escape(bytes: &[u8]) -> bool {
    static NEEDLESS: LazyLock<Pairs> = LazyLock::new(|| Pairs::only_escapes(&Vec::new()));
    NEEDLESS.find(bytes).is_some()
}

/// An atom of fewer bytes is too common to rule out much, and slow to sample for.
const LONG: usize = 8;

enum Searcher {
    Everything,
    Pairs(Box<Pairs>),
    /// The second finds the same atoms exactly.
    Sampled(Sampler, Box<Searcher>),
    Regex(Regex),
    Literals(Arc<Literals>),
}

fn spelled(atom: &Atom) -> String {
    let escape = |c: &char| regex::escape(&c.to_string());
    let position = |choices: &Choices| match &choices[..] {
        [only] => escape(only),
        _ => format!("[{}]", choices.iter().map(escape).collect::<String>()),
    };
    atom.iter().map(position).collect()
}

/// The atoms as texts, if their choices are no more than the cases of one letter.
fn as_literals(clause: &Clause) -> Option<Literals> {
    let mut known = HashMap::default();
    let mut ignore_case = false;
    for choices in clause.iter().flatten().filter(|choices| choices.len() > 1) {
        let cases = known.entry(choices[0]).or_insert_with(|| literals::cases(choices[0]));
        ignore_case = choices.iter().all(|c| cases.contains(c)).then_some(true)?;
    }
    let text = |atom: &Atom| atom.iter().map(|choices| choices[0]).collect();
    Some(Literals::new(&clause.iter().map(text).collect::<Vec<_>>(), ignore_case))
}

/// Makes atoms of their own of the long s and the Kelvin sign. They are cases of ASCII letters and
/// hardly ever occur, yet no atom that may hold one can be sampled for.
fn without_rare_cases(clause: &Clause) -> Clause {
    let (mut clause, mut rare) = (clause.clone(), Vec::new());
    for choices in clause.iter_mut().flatten() {
        if let [.., last @ ('\u{17F}' | '\u{212A}')] = **choices
            && let Some(common) = Choices::new(choices.iter().copied().filter(|&c| c != last))
        {
            *choices = common;
            rare.extend((!rare.contains(&last)).then_some(last));
        }
    }
    clause.extend(rare.into_iter().map(|c| Atom::from_iter(Choices::new([c]))));
    clause
}

impl Searcher {
    fn for_clause(clause: &Clause) -> Option<Vec<Self>> {
        if clause.len() <= FEW {
            return Self::for_alike(clause);
        }
        let width = |atom: &Atom| atoms::folded(atom).map_or(0, |folded| folded.len());
        if clause.iter().all(|atom| width(atom) >= LONG) {
            return Self::for_alike(clause);
        }
        // A few odd atoms get a pass of their own, so that the rest can be sampled for.
        let common = without_rare_cases(clause);
        let mut widths: Vec<_> = common.iter().map(width).collect();
        let least = (*widths.select_nth_unstable(FEW).1).min(LONG);
        if least < sampler::SHORTEST {
            return Self::for_alike(clause);
        }
        let (long, odd): (Clause, _) = common.into_iter().partition(|atom| width(atom) >= least);
        let parts = [long, odd].into_iter().filter(|part| !part.is_empty());
        let searchers: Option<Vec<_>> = parts.map(|part| Self::for_alike(&part)).collect();
        Some(searchers?.into_iter().flatten().collect())
    }

    fn for_alike(clause: &Clause) -> Option<Vec<Self>> {
        let is_many = clause.len() > FEW;
        if !is_many && let Some(pairs) = Pairs::new(clause) {
            return Some(vec![Self::Pairs(pairs.into())]);
        }
        let exact = match is_many.then(|| as_literals(clause)).flatten() {
            Some(literals) => Self::Literals(literals.into()),
            None => {
                let pattern = clause.iter().map(spelled).collect::<Vec<_>>().join("|");
                Self::Regex(RegexBuilder::new(&pattern).size_limit(super::REGEX_SIZE).build().ok()?)
            }
        };
        let atoms = match Sampler::new(clause) {
            Some(sampler) => Self::Sampled(sampler, exact.into()),
            None => exact,
        };
        Some(vec![atoms, Self::Pairs(Pairs::only_escapes(clause).into())])
    }

    fn find(&self, bytes: &[u8]) -> Option<usize> {
        match self {
            Self::Everything => Some(0),
            Self::Pairs(pairs) => pairs.find(bytes),
            Self::Sampled(sampler, exact) => sampler.find(bytes, |near| exact.find(near)),
            Self::Literals(literals) => literals.find_at(bytes, 0).map(|found| found.start),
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
        // Some writers escape punctuation, so it is used only to lengthen short atoms.
        let is_sure = clauses.first().is_some_and(|clause| atoms::strength(clause) >= LONG);
        let looser = if is_sure { Vec::new() } else { within(atoms::plain_or_u_escaped) };
        let merit = |all: &[Clause]| {
            let short = |atom: &&Atom| atoms::length(atom) < LONG;
            all.first().map(|own| (atoms::strength(own), Reverse(own.iter().filter(short).count())))
        };
        let chosen =
            if merit(&looser) > merit(&clauses) { looser.first() } else { clauses.first() };
        let searchers = chosen.and_then(Searcher::for_clause);
        Self { searchers: searchers.unwrap_or_else(|| vec![Searcher::Everything]), clauses }
    }

    /// For bytes of a record's own syntax, such as a key with its quotes.
    pub fn of_marks(marks: &[&str]) -> Self {
        let atom = |mark: &&str| mark.chars().filter_map(|c| Choices::new([c])).collect();
        let searchers = Searcher::for_clause(&marks.iter().map(atom).collect());
        Self { searchers: searchers.unwrap_or(vec![Searcher::Everything]), clauses: Vec::new() }
    }

    /// For a pattern that is matched against the bytes themselves.
    pub fn raw(regex: Option<Regex>) -> Self {
        let searcher = regex.map_or(Searcher::Everything, Searcher::Regex);
        Self { searchers: vec![searcher], clauses: Vec::new() }
    }

    /// The same, without the cost of a regex for very many literals.
    pub fn of_bytes(matcher: &Matcher) -> Self {
        let Some(many) = matcher.many.clone() else { return Self::raw(matcher.regex().cloned()) };
        Self { searchers: vec![Searcher::Literals(many)], clauses: Vec::new() }
    }

    pub fn passes(&self, bytes: &[u8]) -> bool {
        self.searchers.iter().any(|searcher| searcher.find(bytes).is_some())
    }

    /// A position within the first line that passes.
    pub fn find(&self, bytes: &[u8]) -> Option<usize> {
        self.searchers.iter().filter_map(|searcher| searcher.find(bytes)).min()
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
