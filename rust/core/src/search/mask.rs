//! Hides credentials in everything that leaves the core.

use std::borrow::Cow;
use std::ops::Range;

use agentspoor_credentials::Match;
use serde::Deserialize;
use serde_json::Value as Owned;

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

/// The credentials in a string that is the value of `key`.
pub fn credentials(text: &str, key: &[u8]) -> Vec<Match> {
    let mut found = agentspoor_credentials::find(text);
    let assigned = |key| agentspoor_credentials::assigned(str::from_utf8(key).ok()?, text);
    if let Some(whole) = agentspoor_credentials::may_hold(key).then(|| assigned(key)).flatten() {
        let covers = |part: &Match| {
            whole.range.start <= part.range.start && part.range.end <= whole.range.end
        };
        if found.iter().all(covers) {
            found = vec![whole];
        }
    }
    found
}

/// Whether a credential's value is too unusual to occur by chance.
pub fn is_distinctive(value: &str) -> bool {
    value.len() >= 24
        || value.len() >= 8
            && value.contains(char::is_numeric)
            && value.contains(char::is_alphabetic)
}

impl Masker {
    pub fn new(masking: &Masking) -> Result<Self, BadPattern> {
        let mut secret = masking.secret.clone();
        if let Some(patterns) = secret.as_mut().filter(|patterns| !patterns.regex) {
            // A script or a fragment shows the text with its escapes.
            let escape =
                |text: &String| Owned::from(&**text).to_string().trim_matches('"').to_owned();
            let once: Vec<_> = patterns.texts.iter().map(escape).collect();
            patterns.texts.extend(once.iter().map(escape).chain(once.iter().cloned()));
            patterns.texts.retain(|text| !text.is_empty());
            patterns.texts.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
            patterns.texts.dedup();
        }
        let secret = secret.filter(|patterns| !patterns.texts.is_empty());
        Ok(Self { reveal: masking.reveal, secret: secret.as_ref().map(Matcher::new).transpose()? })
    }

    /// What to hide, in order and without overlaps.
    fn ranges(&self, text: &str, key: &[u8]) -> Vec<Match> {
        let mut found = if self.reveal { Vec::new() } else { credentials(text, key) };
        let Some(secret) = &self.secret else { return found };
        let mut from = 0;
        while from < text.len()
            && let Some(range) = secret.find_at(text.as_bytes(), from)
        {
            from = range.end.max(range.start + 1);
            let range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
            found.extend((!range.is_empty()).then_some(Match { range, kind: "secret" }));
        }
        found.sort_by_key(|each| each.range.start);
        found.dedup_by(|next, kept| {
            let overlaps = next.range.start < kept.range.end;
            kept.range.end =
                if overlaps { kept.range.end.max(next.range.end) } else { kept.range.end };
            overlaps
        });
        found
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

    fn mask_member<'a>(&self, text: &'a str, key: &[u8]) -> Cow<'a, str> {
        let hidden = self.ranges(text, key);
        if hidden.is_empty() {
            return text.into();
        }
        let mut masked = String::with_capacity(text.len());
        Self::write(text, 0..text.len(), &hidden, &mut masked);
        masked.into()
    }

    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.mask_member(text, b"")
    }

    /// A key that runs over removed and added lines gets a label for each, so the change shows.
    pub fn mask_diff(&self, diff: &str) -> String {
        let (mut masked, mut at) = (String::with_capacity(diff.len()), 0);
        for Match { range, kind } in self.ranges(diff, b"") {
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
        let Cow::Owned(masked) = self.mask_member(text, key.as_bytes()) else { return false };
        *text = masked;
        true
    }

    /// Returns whether anything was hidden.
    pub fn mask_json(&self, value: &mut Owned, key: &str) -> bool {
        let mut is_changed = false;
        match value {
            Owned::String(text) => is_changed = self.mask_in_place(text, key),
            Owned::Array(items) => {
                // In a command's words, a flag names the word after it.
                let mut flag: Option<String> = None;
                for item in items {
                    is_changed |= self.mask_json(item, flag.as_deref().unwrap_or(key));
                    flag = item.as_str().filter(|word| word.starts_with("--")).map(str::to_owned);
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

    /// Text centred on a match, and the match's place in it, in characters.
    ///
    /// Credentials are found in the text around it before it is cut, so that an edge never
    /// leaves half of one showing.
    pub fn snippet(&self, text: &str, key: &[u8], found: Range<usize>) -> (String, (usize, usize)) {
        let from = text.floor_char_boundary(found.start.saturating_sub(REACH));
        let near = &text[from..text.ceil_char_boundary(found.start + LONGEST_MATCH + REACH)];
        let hidden = self.ranges(near, key);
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
