//! The runs of characters that every match of a pattern must contain.

use regex_syntax::hir::{Class, Hir, HirKind};

/// For each position, the characters that may stand there.
pub type Atom = Vec<Vec<char>>;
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

/// The length of a clause's shortest atom: a longer one is rarer.
pub fn strength(clause: &Clause) -> usize {
    let weight = |choices: &Vec<char>| usize::from(choices.len() <= 3) * choices[0].len_utf8();
    clause.iter().map(|atom| atom.iter().map(weight).sum()).min().unwrap_or(0)
}

struct Collector<'a> {
    allowed: &'a dyn Fn(char) -> bool,
    run: Atom,
    clauses: Vec<Clause>,
}

impl Collector<'_> {
    fn close(&mut self) {
        if !self.run.is_empty() {
            self.clauses.push(vec![std::mem::take(&mut self.run)]);
        }
    }

    fn position(&mut self, choices: Vec<char>) {
        if (1..=3).contains(&choices.len()) && choices.iter().all(|&c| (self.allowed)(c)) {
            self.run.push(choices);
        } else {
            self.close();
        }
    }

    fn visit(&mut self, hir: &Hir) {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => {
                String::from_utf8_lossy(&literal.0).chars().for_each(|c| self.position(vec![c]));
            }
            HirKind::Class(Class::Unicode(class)) => {
                self.position(
                    class.iter().flat_map(|range| range.start()..=range.end()).take(4).collect(),
                );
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
    Some(best.collect::<Option<Vec<_>>>()?.concat())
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
    let fold = |c: &char| c.to_string().bytes().map(|byte| byte | FOLD as u8).collect::<Vec<u8>>();
    let position = |choices: &Vec<char>| {
        let first = fold(&choices[0]);
        choices.iter().all(|c| fold(c) == first).then_some(first)
    };
    Some(atom.iter().map(position).collect::<Option<Vec<_>>>()?.concat())
}
