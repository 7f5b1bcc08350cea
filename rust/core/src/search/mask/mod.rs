//! Hides credentials in everything that leaves the core.

mod detect;
mod reading;
mod value;

use std::borrow::Cow;
use std::ops::Range;

use agentspoor_credentials::Match;
use serde::Deserialize;
use serde_json::Value as Owned;

pub use self::detect::{credentials, each_string};
pub use self::reading::MOST_LEVELS;
pub use self::value::{is_distinctive, values};
use crate::model::{Edit, diff};
use crate::search::query::{BadPattern, Matcher, Patterns};

/// Characters shown on each side of a match.
const MARGIN: usize = 80;
const LONGEST_MATCH: usize = 400;
/// How far beyond a snippet a credential may start and still be recognised. An 8192-bit RSA key fits.
const REACH: usize = 8 << 10;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Masking {
    pub reveal: bool,
    /// Hidden even when `reveal` is set.
    pub secret: Option<Patterns>,
}

#[derive(Default)]
pub struct Masker {
    reveal: bool,
    secret: Option<Matcher>,
}

/// In order, and with overlapping ranges joined.
fn merged(mut found: Vec<Match>) -> Vec<Match> {
    found.sort_by_key(|each| each.range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        kept.range.end = if overlaps { kept.range.end.max(next.range.end) } else { kept.range.end };
        overlaps
    });
    found
}

impl Masker {
    pub fn new(masking: &Masking) -> Result<Self, BadPattern> {
        let mut secret = masking.secret.clone();
        if let Some(patterns) = secret.as_mut().filter(|patterns| !patterns.regex) {
            let others: Vec<_> =
                patterns.texts.iter().flat_map(|it| value::respelled(it)).collect();
            patterns.texts.extend(others);
            patterns.texts.retain(|text| !text.is_empty());
            patterns.texts.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
            patterns.texts.dedup();
        }
        let secret = secret.filter(|patterns| !patterns.texts.is_empty());
        Ok(Self { reveal: masking.reveal, secret: secret.as_ref().map(Matcher::new).transpose()? })
    }

    pub fn has_secret(&self) -> bool {
        self.secret.is_some()
    }

    fn find_secret(&self, text: &str, found: &mut Vec<Match>) {
        let Some(secret) = &self.secret else { return };
        let look = |text: &str, found: &mut Vec<Match>| {
            let mut from = 0;
            while from < text.len()
                && let Some(range) = secret.find_at(text.as_bytes(), from)
            {
                from = range.end.max(range.start + 1);
                let range =
                    text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
                found.extend((!range.is_empty()).then_some(Match { range, kind: "secret" }));
            }
        };
        detect::at_each_level(text, &look, found);
    }

    /// Adds what to hide in a string that is the value of `key`.
    fn find(&self, text: &str, key: &[u8], found: &mut Vec<Match>) {
        if !self.reveal {
            detect::in_member(text, key, found);
        }
        self.find_secret(text, found);
    }

    /// Appends `text[part]`, with a label for each hidden range that starts in it.
    fn write(text: &str, part: Range<usize>, hidden: &[Match], out: &mut String) {
        let mut at = part.start;
        for each in hidden.iter().filter(|each| part.contains(&each.range.start)) {
            out.extend([&text[at..each.range.start], "[masked:", each.kind, "]"]);
            at = each.range.end.min(part.end);
        }
        out.push_str(&text[at..part.end]);
    }

    /// `hidden` is what the string's neighbours say about it.
    fn mask_member<'a>(&self, text: &'a str, key: &[u8], mut hidden: Vec<Match>) -> Cow<'a, str> {
        self.find(text, key, &mut hidden);
        if hidden.is_empty() {
            return text.into();
        }
        let mut masked = String::with_capacity(text.len());
        Self::write(text, 0..text.len(), &merged(hidden), &mut masked);
        masked.into()
    }

    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.mask_member(text, b"", Vec::new())
    }

    /// The masked diff of a file's edits. None if they show no text.
    pub fn diff_of_edits(&self, edits: &[Edit]) -> Option<String> {
        diff::of_edits(edits).map(|diff| self.mask_diff(&diff))
    }

    /// Masks the old and the new text each on its own, as the files had them. A key that runs
    /// over removed and added lines gets a label for each, so the change shows.
    pub fn mask_diff(&self, diff: &str) -> String {
        let (mut masked, mut at, mut found) = (String::with_capacity(diff.len()), 0, Vec::new());
        detect::on_each_side(diff, &|side, found| self.find(side, b"", found), &mut found);
        // A pattern may have been copied from a patch, marks and all.
        self.find_secret(diff, &mut found);
        for Match { range, kind } in merged(found) {
            masked.extend([&diff[at..range.start], "[masked:", kind, "]"]);
            let start = diff[..range.start].rfind('\n').map_or(0, |before| before + 1);
            let lines = diff[start..range.end].lines();
            let mut marks: Vec<_> = lines.filter_map(|line| line.get(..1)).collect();
            marks.retain(|mark| " +-".contains(mark));
            marks.dedup();
            for mark in marks.into_iter().skip(1) {
                masked.extend(["\n", mark, "[masked:", kind, "]"]);
            }
            at = range.end;
        }
        masked + &diff[at..]
    }

    /// Returns whether anything was hidden.
    pub fn mask_in_place(&self, text: &mut String, key: &str) -> bool {
        let Cow::Owned(masked) = self.mask_member(text, key.as_bytes(), Vec::new()) else {
            return false;
        };
        *text = masked;
        true
    }

    /// Returns whether anything was hidden.
    pub fn mask_json(&self, value: &mut Owned, key: &str) -> bool {
        let mut is_changed = false;
        match value {
            Owned::String(text) => is_changed = self.mask_in_place(text, key),
            Owned::Array(items) => {
                let mut listed = vec![Vec::new(); items.len()];
                if !self.reveal {
                    let text = |item| Cow::from(Owned::as_str(item).unwrap_or_default());
                    let found = detect::in_list(&items.iter().map(text).collect::<Vec<_>>());
                    found.into_iter().for_each(|(index, each)| listed[index].push(each));
                }
                for (item, hidden) in items.iter_mut().zip(listed) {
                    let Owned::String(text) = item else {
                        is_changed |= self.mask_json(item, key);
                        continue;
                    };
                    if let Cow::Owned(masked) = self.mask_member(text, key.as_bytes(), hidden) {
                        (*text, is_changed) = (masked, true);
                    }
                }
            }
            Owned::Object(members) => {
                let name = members.get("name").and_then(Owned::as_str).map(str::to_owned);
                for (key, member) in members.iter_mut() {
                    is_changed |= self
                        .mask_json(member, name.as_ref().filter(|_| key == "value").unwrap_or(key));
                }
                if members.keys().any(|key| self.mask(key) != **key) {
                    let masked =
                        |(key, member): (String, _)| (self.mask(&key).into_owned(), member);
                    *members = std::mem::take(members).into_iter().map(masked).collect();
                    is_changed = true;
                }
            }
            _ => {}
        }
        is_changed
    }

    /// What to hide in `text[near]`, counted from its start.
    fn hidden_near(&self, text: &str, key: &[u8], near: Range<usize>, at: usize) -> Vec<Match> {
        let (mut hidden, mut more) = (Vec::new(), Vec::new());
        self.find(&text[near.clone()], key, &mut hidden);
        // `secrets` asks about each of a text's values, so cannot afford to read a long one whole.
        // It need not, because it knows them all.
        let is_followed =
            |each: &Match| each.kind == "secret" && each.range.contains(&(at - near.start));
        if !self.reveal && (text.len() + key.len() <= 8 * REACH || !hidden.iter().any(is_followed))
        {
            detect::by_neighbours(text, key, &mut more);
            if near.len() < text.len() {
                detect::by_structure(text, &mut more);
            }
        }
        for Match { range, kind } in more {
            let [start, end] =
                [range.start, range.end].map(|at| at.clamp(near.start, near.end) - near.start);
            hidden.extend((start < end).then_some(Match { range: start..end, kind }));
        }
        merged(hidden)
    }

    /// Text centred on a match, and the match's place in it, in characters.
    ///
    /// Credentials are found in the text around it before it is cut, so that an edge never
    /// leaves half of one showing.
    pub fn snippet(&self, text: &str, key: &[u8], found: Range<usize>) -> (String, (usize, usize)) {
        let from = text.floor_char_boundary(found.start.saturating_sub(REACH));
        let to = text.ceil_char_boundary(found.start + LONGEST_MATCH + REACH);
        let (near, hidden) = (&text[from..to], self.hidden_near(text, key, from..to, found.start));
        let around =
            |at: usize| hidden.iter().map(|each| &each.range).find(|r| r.start < at && at < r.end);
        let back = |at: usize| around(at).map_or(at, |range| range.start);
        let forth = |at: usize| around(at).map_or(at, |range| range.end);
        let start = back(near.floor_char_boundary(found.start - from));
        let end = forth(
            near.ceil_char_boundary((found.end - from).min(found.start - from + LONGEST_MATCH)),
        );
        let first = back(near[..start].char_indices().nth_back(MARGIN - 1).map_or(0, |(at, _)| at));
        let last =
            forth(near[end..].char_indices().nth(MARGIN).map_or(near.len(), |(at, _)| end + at));
        let mut snippet = String::from(if from + first > 0 { "…" } else { "" });
        let mut marks = [first..start, start..end, end..last].into_iter().map(|part| {
            Self::write(near, part, &hidden, &mut snippet);
            snippet.chars().count()
        });
        let span = (marks.next().unwrap_or(0), marks.next().unwrap_or(0));
        marks.next();
        snippet.push_str(if from + last < text.len() { "…" } else { "" });
        (snippet, span)
    }
}
