//! A rule, and the conditions that a match of its regex must still meet.

use crate::command::{Options, Takes};
use crate::pattern::{Pattern, Words};
use crate::text::{contains, entropy, line_around, name_around, widen};
use crate::{assignment, cookie, name, value};
use regex_automata::{Input, util::primitives::NonMaxUsize};
use std::ops::Range;

include!(concat!(env!("OUT_DIR"), "/rules.rs"));

/// gitleaks wants a keyword anywhere in a file; a transcript string can hold many files.
const KEYWORD_REACH: usize = 256;
/// No rule keeps its secret in a later group.
const GROUPS: usize = 12;

pub struct Rule {
    pub id: &'static str,
    pub regex: Pattern,
    pub search: Search,
    pub tier: Tier,
    pub keywords: &'static [&'static str],
    /// The group that holds the secret; by default the first that matched, or else everything.
    group: Option<usize>,
    entropy: Option<f64>,
    pub requires: Pattern,
    check: Check,
    pub allowlists: &'static [Allowlist],
}

/// Where the regex runs once the screen has proposed a position.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    Anchored,
    /// From here to the next match, as a failed anchored search could cross later candidates.
    /// The search gives up on a match that is longer than this.
    Onward(Option<usize>),
    /// Within this many bytes of a keyword.
    Near(usize),
}

/// Of two overlapping matches, the one from the earlier tier is kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Vendor,
    Partial,
    Context,
    Generic,
}

/// What a regex cannot say about a value.
#[derive(PartialEq)]
enum Check {
    Shape,
    Random,
    Password,
    Url,
    Header,
    Generic,
    /// With these, the regex only finds where to start reading.
    Assignment,
    Statement,
    Cookies,
    Command(Options),
}

pub struct Allowlist {
    target: Target,
    pub regexes: Pattern,
    stopwords: Words,
    /// Needs a regex and a stopword, not either.
    both: bool,
}

enum Target {
    Secret,
    Match,
    Line,
}

/// A match of a rule's regex, not yet judged.
pub struct Candidate {
    pub whole: Range<usize>,
    pub secret: Range<usize>,
}

impl Rule {
    /// Searches `input`, whose haystack starts `base` bytes into the text.
    pub fn candidate(&self, input: &Input, base: usize) -> Option<Candidate> {
        let regex = self.regex.get();
        let end = regex.search_half(input)?.offset();
        if matches!(
            self.check,
            Check::Assignment | Check::Statement | Check::Cookies | Check::Command(_)
        ) {
            return Some(Candidate { whole: base..base + end, secret: base + end..base + end });
        }
        let mut slots = [None::<NonMaxUsize>; 2 * GROUPS];
        let groups = self.group.map_or(GROUPS, |group| group + 1);
        regex.search_slots(&input.clone().range(input.start()..end), &mut slots[..2 * groups])?;
        let group = |n: usize| Some(base + slots[2 * n]?.get()..base + slots[2 * n + 1]?.get());
        let whole = group(0)?;
        let secret = match self.group {
            Some(n) => group(n),
            None => (1..GROUPS).filter_map(group).find(|range| !range.is_empty()),
        };
        Some(Candidate { secret: secret.unwrap_or(whole.clone()), whole })
    }

    /// Reports the place of each secret that the candidate holds or leads to.
    pub fn secrets(&self, text: &[u8], found: Candidate, report: &mut dyn FnMut(Range<usize>)) {
        match &self.check {
            Check::Command(options) => options.passwords(text, found.whole.start, report),
            Check::Cookies => cookie::values(text, found.whole.end..text.len(), report),
            _ => self.judge(text, found).into_iter().for_each(report),
        }
    }

    /// The secret's place, if the candidate is one.
    pub fn judge(&self, text: &[u8], mut found: Candidate) -> Option<Range<usize>> {
        let secret = &text[found.secret.clone()];
        let plausible = match self.check {
            Check::Shape => !value::is_inside_blob(text, &found.secret),
            Check::Random => {
                value::is_random(secret) && !value::is_inside_blob(text, &found.secret)
            }
            Check::Password => !value::is_placeholder(secret),
            Check::Url => {
                value::is_url_password(&text[found.whole.start..found.secret.start], secret)
            }
            Check::Header => value::is_header_credential(secret),
            Check::Generic => {
                let name = name_around(text, found.whole.start);
                found.whole.start = name.start;
                // `f(key, other)` passes a variable; `set("key", "other")` passes a value.
                let argument = text[..found.secret.start].trim_ascii_end().ends_with(b",");
                !argument
                    && !name::is_public(&text[name.clone()])
                    && value::is_unexplained(secret)
                    && !assignment::is_reference(&text[name], secret, b"")
            }
            Check::Assignment => {
                found.secret = assignment::secret(text, &found.whole)?;
                true
            }
            Check::Statement => {
                found.secret = assignment::stated(text, &found.whole)?;
                true
            }
            Check::Cookies | Check::Command(_) => false,
        };
        let secret = &text[found.secret.clone()];
        let nearby = &text[widen(&found.whole, KEYWORD_REACH, text)];
        let accepted = plausible
            && self.entropy.is_none_or(|least| entropy(secret) > least)
            && (self.keywords.is_empty()
                || self.keywords.iter().any(|word| contains(nearby, word)))
            && (self.requires.sources.is_empty() || self.requires.is_match(secret))
            && !self.allowlists.iter().chain([&GLOBAL]).any(|list| list.allows(text, &found));
        accepted.then_some(found.secret)
    }
}

pub fn names_vendor(id: &str) -> bool {
    RULES.iter().any(|rule| rule.id == id && rule.tier == Tier::Vendor)
}

/// Whether the allowlist that applies to every rule excuses this value.
pub fn is_allowed(value: &[u8]) -> bool {
    GLOBAL.allows(value, &Candidate { whole: 0..value.len(), secret: 0..value.len() })
}

impl Allowlist {
    fn allows(&self, text: &[u8], found: &Candidate) -> bool {
        let secret = &text[found.secret.clone()];
        let by_regex = self.regexes.is_match(match self.target {
            Target::Secret => secret,
            Target::Match => &text[found.whole.clone()],
            Target::Line => line_around(text, &found.whole),
        });
        if self.both {
            by_regex && self.stopwords.occur_in(secret)
        } else {
            by_regex || self.stopwords.occur_in(secret)
        }
    }
}
