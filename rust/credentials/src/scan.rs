//! Runs rules where the screen points, and settles overlaps.

use crate::colour::{self, Plain};
use crate::rule::{COUNT, Candidate, RULES, Rule, Search};
use crate::text::widen;
use crate::{Match, screen};
use regex_automata::{Anchored, Input};
use std::{cmp::Reverse, collections::BTreeMap, ops::Range};

pub fn find(text: &str) -> Vec<Match> {
    let (mut found, coloured) = search(text.as_bytes());
    if coloured {
        // Both readings count, as a code may be all that parts a token from the word before it.
        found.retain(|(_, range)| !colour::occurs_in(&text.as_bytes()[range.clone()]));
        let plain = Plain::of(text.as_bytes());
        let more = search(&plain.text).0;
        found.extend(more.into_iter().map(|(index, range)| (index, plain.original(range))));
    }
    if found.is_empty() { Vec::new() } else { settle(text, found) }
}

/// Each rule's secrets, and whether the text has colour codes.
fn search(bytes: &[u8]) -> (Vec<(usize, Range<usize>)>, bool) {
    let (mut found, mut coloured) = (Vec::new(), false);
    // Where each rule may next run, which keeps the work linear. Most texts never need it.
    let mut resume: Option<[usize; COUNT]> = None;
    screen::candidates(bytes, |index, at| {
        if index == COUNT {
            coloured = true;
            return;
        }
        let resume = match &mut resume {
            Some(all) => &mut all[index],
            none => &mut none.insert([0; COUNT])[index],
        };
        if at >= *resume {
            let rule = &RULES[index];
            let next = run(rule, bytes, at, |candidate| {
                rule.secrets(bytes, candidate, &mut |range| found.push((index, range)));
            });
            *resume = next.max(*resume);
        }
    });
    (found, coloured)
}

/// Reports a rule's candidates for the trigger at `at`, and returns how far that settled the
/// text. A miss settles nothing, as the screen may yet propose an earlier start.
fn run(rule: &Rule, text: &[u8], at: usize, mut report: impl FnMut(Candidate)) -> usize {
    // The screen has judged the word boundary, escapes included, so the regex must not see it.
    let rest = Input::new(&text[at..]);
    match rule.search {
        Search::Anchored => rule.candidate(&rest.anchored(Anchored::Yes), at).map_or(0, |found| {
            let end = found.secret.end;
            report(found);
            end
        }),
        Search::Onward(span) => {
            // The window also serves any start in the next `span` bytes.
            let span = span.unwrap_or(text.len());
            let window = rest.range(..(2 * span).min(text.len() - at));
            rule.candidate(&window, at).map_or(at + span, |found| {
                let end = found.secret.end;
                report(found);
                end
            })
        }
        Search::Near(reach) => {
            // The window also serves any keyword in the next `reach` bytes.
            let mut input = Input::new(text).span(widen(&(at..at + reach), reach, text));
            while let Some(found) = rule.candidate(&input, 0) {
                input.set_start(found.whole.end);
                report(found);
            }
            at + reach
        }
    }
}

/// Of overlapping matches keeps the better tier, then the longer, then the earlier rule.
fn settle(text: &str, mut found: Vec<(usize, Range<usize>)>) -> Vec<Match> {
    for (_, range) in &mut found {
        // A counted class can stop inside a character.
        while !text.is_char_boundary(range.start) {
            range.start -= 1;
        }
        while !text.is_char_boundary(range.end) {
            range.end += 1;
        }
    }
    found.sort_by_key(|(index, range)| (RULES[*index].tier, Reverse(range.len()), *index));
    let mut kept = BTreeMap::<usize, Match>::new();
    for (index, range) in found {
        let before = kept.range(..range.end).next_back();
        if before.is_none_or(|(_, other)| other.range.end <= range.start) {
            kept.insert(range.start, Match { range, kind: RULES[index].id });
        }
    }
    kept.into_values().collect()
}
