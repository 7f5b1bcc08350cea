//! Works out from a regex how its matches can start, so that text can be screened without it.

use regex_syntax::hir::{Class, Hir, HirKind, Look};
use std::collections::BTreeSet;

/// Long enough to reach the fixed part of tokens that start with random characters.
const LONGEST: usize = 48;
/// Past this length, telling alternatives apart multiplies heads for little gain.
const FORK_BELOW: usize = 5;

/// Words that fill transcripts. Another part of a keyword makes a better trigger.
const COMMON: &str = "line|message|assistant|hook|record|present|entry|class|history|link|index|discover|click|table|.com/|\
    text_|access_|process|session|content|confirm|private|version|string|https|test_|agent|data";

pub type ByteSet = BTreeSet<u8>;

/// The bytes allowed at each of the first positions of a match.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Head {
    pub sets: Vec<ByteSet>,
    pub word_start: bool,
    closed: bool,
}

impl Head {
    pub fn of_keyword(keyword: &str) -> Head {
        let cases = |b: u8| [b.to_ascii_lowercase(), b.to_ascii_uppercase()].into();
        Head { sets: keyword.bytes().map(cases).collect(), ..Head::default() }
    }

    /// The offset and folded spellings of the most selective four bytes.
    pub fn best_grams(&self) -> Option<(usize, Vec<[u8; 4]>)> {
        let folded: Vec<ByteSet> =
            self.sets.iter().map(|set| set.iter().map(|b| b | 0x20).collect()).collect();
        let (offset, window) = folded.windows(4).enumerate().min_by_key(|(_, window)| {
            let spellings: usize = window.iter().map(ByteSet::len).product();
            let spells =
                |four: &[u8]| four.iter().zip(*window).all(|(b, set)| set.contains(&(b | 0x20)));
            let common = COMMON.as_bytes().windows(4).any(spells);
            // Among wide windows take the first, which the heads of one keyword share.
            let letters = window.iter().flatten().map(|&b| commonness(b)).sum::<usize>();
            (spellings, if spellings == 1 { (common, letters) } else { (false, 0) })
        })?;
        let mut grams = vec![[0; 4]];
        for (at, set) in window.iter().enumerate() {
            let with = |mut gram: [u8; 4], byte| {
                gram[at] = byte;
                gram
            };
            grams =
                grams.iter().flat_map(|&gram| set.iter().map(move |&b| with(gram, b))).collect();
        }
        Some((offset, grams))
    }

    fn push(&mut self, set: ByteSet) {
        self.closed |= self.sets.len() == LONGEST;
        if !self.closed {
            self.sets.push(set);
        }
    }

    fn close(mut self) -> Head {
        self.closed = true;
        self
    }
}

fn commonness(byte: u8) -> usize {
    b"zqjxkvbywg-.fmhpudclrsnioate ".iter().position(|&b| b == byte).unwrap_or(0)
}

/// Every match of `hir` starts with one of these.
pub fn heads(hir: &Hir) -> BTreeSet<Head> {
    extend(Head::default(), hir).into_iter().map(Head::close).collect()
}

fn extend_all(heads: Vec<Head>, hir: &Hir) -> Vec<Head> {
    heads.into_iter().flat_map(|head| extend(head, hir)).collect()
}

fn extend(mut head: Head, hir: &Hir) -> Vec<Head> {
    if head.closed {
        return vec![head];
    }
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Look(look) => head.word_start |= *look == Look::WordAscii && head.sets.is_empty(),
        HirKind::Literal(literal) => literal.0.iter().for_each(|&b| head.push([b].into())),
        HirKind::Class(class) => match bytes_of(class) {
            Some(set) => head.push(set),
            None => head.closed = true,
        },
        HirKind::Capture(capture) => return extend(head, &capture.sub),
        HirKind::Concat(parts) => return parts.iter().fold(vec![head], extend_all),
        HirKind::Alternation(_) if head.sets.len() >= FORK_BELOW => head.closed = true,
        HirKind::Alternation(arms) => {
            return arms.iter().flat_map(|arm| extend(head.clone(), arm)).collect();
        }
        // An optional part, as in `message[_-]?bird`, often stands before the telling part.
        HirKind::Repetition(repeat)
            if repeat.max == Some(1) && head.sets.len() < 2 * FORK_BELOW =>
        {
            let mut both = extend(head.clone(), &repeat.sub);
            both.extend((repeat.min == 0).then_some(head));
            return both;
        }
        HirKind::Repetition(repeat) => {
            let mut open = (0..repeat.min).fold(vec![head], |all, _| extend_all(all, &repeat.sub));
            let mut done = Vec::new();
            for _ in repeat.min..repeat.max.unwrap_or(u32::MAX).min(repeat.min + LONGEST as u32) {
                let (long, short): (Vec<_>, Vec<_>) =
                    open.into_iter().partition(|h| h.closed || h.sets.len() >= FORK_BELOW);
                done.extend(long.into_iter().map(Head::close));
                done.extend(short.iter().cloned());
                open = extend_all(short, &repeat.sub);
            }
            done.extend(open);
            return done;
        }
    }
    vec![head]
}

fn bytes_of(class: &Class) -> Option<ByteSet> {
    let class = match class {
        Class::Bytes(class) => class.clone(),
        Class::Unicode(class) => class.to_byte_class()?,
    };
    Some(class.iter().flat_map(|range| range.start()..=range.end()).collect())
}

/// Whether a failing match can run on across words without limit, and so across later triggers.
pub fn sprawls(hir: &Hir) -> bool {
    fn takes_space(hir: &Hir) -> bool {
        match hir.kind() {
            HirKind::Class(class) => bytes_of(class).is_none_or(|set| set.contains(&b' ')),
            HirKind::Literal(literal) => literal.0.contains(&b' '),
            kind => kind.subs().iter().any(takes_space),
        }
    }
    match hir.kind() {
        HirKind::Repetition(repeat) if repeat.max.is_none() => takes_space(&repeat.sub),
        kind => kind.subs().iter().any(sprawls),
    }
}
