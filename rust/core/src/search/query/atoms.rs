//! The runs of characters that every match of a pattern must contain.

use std::ops::Deref;

use regex_syntax::hir::{Class, Hir, HirKind};

/// The one to three characters that may stand at a position. A list of indicators has hundreds of
/// thousands of positions, so these are not on the heap.
#[derive(Clone, Copy)]
pub struct Choices([char; 3], u8);

impl Choices {
    pub fn new(characters: impl IntoIterator<Item = char>) -> Option<Self> {
        let mut choices = Self(['\0'; 3], 0);
        for c in characters {
            *choices.0.get_mut(usize::from(choices.1))? = c;
            choices.1 += 1;
        }
        (choices.1 > 0).then_some(choices)
    }
}

impl Deref for Choices {
    type Target = [char];

    fn deref(&self) -> &[char] {
        &self.0[..usize::from(self.1)]
    }
}

pub type Atom = Vec<Choices>;
/// A match contains at least one of these atoms.
pub type Clause = Vec<Atom>;

/// Characters that no known JSON writer escapes.
pub fn never_escaped(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, ' ' | '_' | '-' | '.')
}

/// Characters that are in the bytes either as they are or as a `\u` escape.
pub fn plain_or_u_escaped(c: char) -> bool {
    !c.is_ascii_control() && !matches!(c, '"' | '\\' | '/' | '\'' | '`' | '$' | '\u{FFFD}')
}

/// In bytes. A longer atom is rarer.
pub fn length(atom: &Atom) -> usize {
    atom.iter().map(|choices| choices[0].len_utf8()).sum()
}

/// The length of a clause's shortest atom.
pub fn strength(clause: &Clause) -> usize {
    clause.iter().map(length).min().unwrap_or(0)
}

struct Collector<'a> {
    allowed: &'a dyn Fn(char) -> bool,
    run: Atom,
    clauses: Vec<Clause>,
}

impl Collector<'_> {
    fn close(&mut self) {
        if !self.run.is_empty() {
            self.clauses.push(vec![self.run.clone()]);
            self.run.clear();
        }
    }

    fn position(&mut self, characters: impl IntoIterator<Item = char>) {
        match Choices::new(characters) {
            Some(choices) if choices.iter().all(|&c| (self.allowed)(c)) => self.run.push(choices),
            _ => self.close(),
        }
    }

    fn visit(&mut self, hir: &Hir) {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => {
                String::from_utf8_lossy(&literal.0).chars().for_each(|c| self.position([c]));
            }
            HirKind::Class(Class::Unicode(class)) => {
                self.position(class.iter().flat_map(|range| range.start()..=range.end()));
            }
            HirKind::Class(Class::Bytes(_)) => self.close(),
            HirKind::Capture(capture) => self.visit(&capture.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.visit(part)),
            HirKind::Repetition(repeat) => {
                self.close();
                if repeat.min > 0 {
                    self.visit(&repeat.sub);
                    self.close();
                }
            }
            HirKind::Alternation(branches) => {
                self.close();
                self.clauses.extend(any_of(branches, self.allowed));
            }
        }
    }
}

fn any_of(branches: &[Hir], allowed: &dyn Fn(char) -> bool) -> Option<Clause> {
    let best = branches
        .iter()
        .map(|branch| required(std::slice::from_ref(branch), allowed).into_iter().next());
    Some(best.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}

/// The clauses that a match of any of the patterns satisfies, strongest first.
pub fn required(patterns: &[Hir], allowed: &dyn Fn(char) -> bool) -> Vec<Clause> {
    let [pattern] = patterns else { return any_of(patterns, allowed).into_iter().collect() };
    let mut collector = Collector { allowed, run: Vec::new(), clauses: Vec::new() };
    collector.visit(pattern);
    collector.close();
    collector.clauses.sort_by_key(|clause| std::cmp::Reverse(strength(clause)));
    collector.clauses
}

/// Sets the bit that tells ASCII capitals from small letters. Folding more than letters is
/// harmless where a match is confirmed afterwards.
pub const FOLD: u64 = 0x2020_2020_2020_2020;

/// An atom's folded bytes, if its choices at each position fold to the same ones.
pub fn folded(atom: &Atom) -> Option<Vec<u8>> {
    let fold = |c: &char| {
        let mut bytes = [0; 4];
        let length = c.encode_utf8(&mut bytes).len();
        (bytes.map(|byte| byte | FOLD as u8), length)
    };
    let mut folded = Vec::with_capacity(atom.len());
    for choices in atom {
        let (bytes, length) = fold(&choices[0]);
        if choices[1..].iter().any(|c| fold(c) != (bytes, length)) {
            return None;
        }
        folded.extend_from_slice(&bytes[..length]);
    }
    Some(folded)
}
