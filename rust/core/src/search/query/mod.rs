//! What a search looks for.

pub mod atoms;
mod blame;
mod grams;
mod image;
mod inputs;
pub mod leaves;
mod literals;
mod matcher;
mod near;
mod pairs;
mod prefilter;
mod sampler;
mod side;
mod trace;

use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use serde::Deserialize;

pub use self::blame::{Blame, Files, Scripts};
use self::inputs::Member;
use self::leaves::Leaf;
pub use self::matcher::{BadPattern, Matcher, Patterns};
pub use self::near::Near;
pub use self::prefilter::{Prefilter, has_needless_escape};
pub use self::side::Side;
use self::trace::Trace;
pub use self::trace::{Clue, Code};
use crate::io::json::{self, Value};
use crate::model::lines::Lines;
use crate::model::{Body, Effect, Event, EventType};
use crate::search::mask::{self, Masker};

const REGEX_SIZE: usize = 256 << 20;

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub enum Question {
    Text(Patterns),
    /// Matched against the bytes, as grep does.
    Raw(Patterns),
    /// The same as `Text` for `exact`. A miss says whether `loose` would have matched.
    Near {
        exact: Patterns,
        loose: Patterns,
    },
    Blame(Files),
    Trace(Code),
    /// Credentials that an earlier pass found.
    Values {
        values: Vec<String>,
    },
}

/// What a query found in one event.
#[derive(Clone, Debug, Default)]
pub struct Detail {
    pub field: Option<String>,
    pub snippet: String,
    /// The match's place in `snippet`, in characters.
    pub span: Option<(usize, usize)>,
    /// For a match in an edit.
    pub change: Option<Side>,
    /// The answer to a `Blame` question.
    pub blamed: Option<Blamed>,
    /// The answer to a `Trace` question.
    pub clue: Option<Clue>,
    /// Tells apart the credentials, or the files, that one event is found for.
    pub value: Option<usize>,
    /// Line breaks before the match, which place it in a plain file.
    pub lines_before: u64,
}

/// What a call did to the file that was asked about.
#[derive(Clone, Debug)]
pub struct Blamed {
    pub path: String,
    pub effect: Effect,
    pub inferred: bool,
    pub possible: bool,
    pub unchecked: bool,
    pub in_home: bool,
    pub diff: Option<String>,
    pub lines: Option<Lines>,
}

enum Probe {
    Text(Matcher),
    Raw(Matcher),
    Blame(Box<Blame>),
    Trace(Box<Trace>),
    Values(AhoCorasick),
}

pub struct Query {
    probe: Probe,
    /// A line is a candidate if it may match any of these.
    needles: Vec<Matcher>,
    prefilters: [OnceLock<Vec<Prefilter>>; 2],
    pub near: Option<Box<Near>>,
}

fn literals(texts: Vec<String>) -> Result<Matcher, BadPattern> {
    Matcher::new(&Patterns { texts, ..Patterns::default() })
}

fn detail(leaf: &Leaf, range: Range<usize>, masker: Option<&Masker>) -> Detail {
    let Some(masker) = masker else { return Detail::default() };
    let mut field = (leaf.field)();
    if !field.is_empty() && image::holds(leaf.text, &range, &field) {
        field += " (base64 image)";
    }
    let before = if field.is_empty() { &leaf.text.as_bytes()[..range.start] } else { &[] };
    let (snippet, span) = masker.snippet(leaf.text, leaf.key, range);
    Detail {
        lines_before: memchr::memchr_iter(b'\n', before).count() as u64,
        field: Some(masker.mask(&field).into_owned()).filter(|field| !field.is_empty()),
        snippet,
        span: Some(span),
        ..Detail::default()
    }
}

fn in_member(member: &Member, at: Range<usize>, masker: Option<&Masker>) -> Detail {
    let [before, after] = if masker.is_some() { (member.around)() } else { Default::default() };
    let text = &format!("{before}{}{after}", member.word);
    let at = before.len() + at.start..before.len() + at.end;
    detail(&Leaf { text, key: b"", field: member.field }, at, masker)
}

impl Query {
    pub fn new(question: &Question) -> Result<Self, BadPattern> {
        let (probe, needles) = match question {
            Question::Text(patterns) | Question::Near { exact: patterns, .. } => {
                (Probe::Text(Matcher::new(patterns)?), Vec::new())
            }
            Question::Raw(patterns) => (Probe::Raw(Matcher::new(patterns)?), Vec::new()),
            Question::Blame(files) => {
                let blame = Blame::new(files)?;
                let needles = blame.needles().iter().map(Matcher::new).collect::<Result<_, _>>()?;
                (Probe::Blame(Box::new(blame)), needles)
            }
            Question::Trace(code) => {
                let trace = Trace::new(code)?;
                let needles = trace.needles().map(literals).collect::<Result<_, _>>()?;
                (Probe::Trace(Box::new(trace)), needles)
            }
            Question::Values { values } => {
                let all = AhoCorasick::new(values)
                    .map_err(|error| BadPattern { index: 0, reason: error.to_string() })?;
                // Long values can be sampled; one short value among them would prevent that.
                let (long, short): (Vec<_>, Vec<_>) =
                    values.iter().cloned().partition(|v| v.len() >= 20);
                let groups = [long, short].into_iter().filter(|group| !group.is_empty());
                (Probe::Values(all), groups.map(literals).collect::<Result<_, _>>()?)
            }
        };
        let near = match question {
            Question::Near { exact, loose } => Near::new(exact, loose).ok().map(Box::new),
            _ => None,
        };
        Ok(Self { probe, needles, prefilters: Default::default(), near })
    }

    pub fn blame(&self) -> Option<&Blame> {
        if let Probe::Blame(blame) = &self.probe { Some(blame) } else { None }
    }

    /// Whether a file with one hit can have more in records that hold no needle.
    pub fn reads_all_records(&self) -> bool {
        matches!(self.probe, Probe::Trace(_))
    }

    pub fn is_for_credentials(&self) -> bool {
        matches!(self.probe, Probe::Values(_))
    }

    /// A line is a candidate if it passes any of these. See `Prefilter::new` for `words`.
    pub fn prefilters(&self, words: bool) -> &[Prefilter] {
        self.prefilters[usize::from(words)].get_or_init(|| match &self.probe {
            Probe::Raw(matcher) => vec![Prefilter::of_bytes(matcher)],
            Probe::Text(matcher) => vec![Prefilter::new(&matcher.parsed, words)],
            Probe::Blame(_) if self.needles.is_empty() => vec![Prefilter::raw(None)],
            // The needles of `blame` are parts of a shell's script, which is always one string.
            Probe::Blame(_) | Probe::Trace(_) => {
                self.needles.iter().map(|m| Prefilter::new(&m.parsed, false)).collect()
            }
            Probe::Values(_) => {
                self.needles.iter().map(|m| Prefilter::new(&m.parsed, words)).collect()
            }
        })
    }

    /// Whether a line that passed the prefilter is worth parsing.
    pub fn may_be_in(&self, line: &[u8]) -> bool {
        !matches!(&self.probe, Probe::Blame(target) if !target.may_be_in(line))
    }

    /// Whether a record that matches on its own is sure to match in its file.
    pub fn is_stateless(&self) -> bool {
        !matches!(self.probe, Probe::Blame(_) | Probe::Trace(_))
    }

    /// Whether one match is all there is to learn from a piece of text.
    pub fn wants_one(&self) -> bool {
        !matches!(self.probe, Probe::Values(_))
    }

    /// True when the search of this text is over.
    fn in_leaf(&self, leaf: &Leaf, masker: Option<&Masker>, found: &mut Vec<Detail>) -> bool {
        match &self.probe {
            Probe::Text(matcher) | Probe::Raw(matcher) => {
                found.extend(matcher.find(leaf.text).map(|range| detail(leaf, range, masker)));
                !found.is_empty()
            }
            Probe::Values(values) => {
                let mut flagged = None;
                for each in values.find_overlapping_iter(leaf.text) {
                    let value = Some(each.pattern().as_usize());
                    if found.iter().any(|known| known.value == value) {
                        continue;
                    }
                    // A password such as "postgres" is a credential only where a rule says so.
                    let named = |range: &Range<usize>| *range == each.range();
                    if mask::is_distinctive(&leaf.text[each.range()])
                        || flagged
                            .get_or_insert_with(|| mask::credentials(leaf.text, leaf.key))
                            .iter()
                            .any(|m| named(&m.range))
                    {
                        found.push(Detail { value, ..detail(leaf, each.range(), masker) });
                    }
                }
                false
            }
            Probe::Blame(_) | Probe::Trace(_) => true,
        }
    }

    fn in_bytes(
        &self,
        value: Value,
        name: &str,
        masker: Option<&Masker>,
        found: &mut Vec<Detail>,
    ) -> bool {
        let leaf = Leaf { text: &json::lossy(value.raw()), key: b"", field: &|| name.to_owned() };
        self.in_leaf(&leaf, masker, found)
    }

    /// Adds what an event holds to `found`. Without a masker only that there is something counts.
    pub fn in_event(&self, event: &Event, masker: Option<&Masker>, found: &mut Vec<Detail>) {
        if let Probe::Blame(target) = &self.probe {
            target.examine(event, masker, found);
            return;
        } else if let Probe::Trace(trace) = &self.probe {
            return trace.examine(event, masker.is_none(), found);
        }
        let _ = event.bodies.iter().any(|&body| match (&self.probe, body) {
            (Probe::Raw(_), Body::Raw(text)) => {
                self.in_leaf(&Leaf { text, key: b"", field: &String::new }, masker, found)
            }
            (Probe::Raw(_), _) => {
                body.value().is_some_and(|v| self.in_bytes(v, body.label(), masker, found))
            }
            _ => leaves::of_body(body, &mut |leaf| self.in_leaf(leaf, masker, found)),
        });
        if let (Probe::Text(matcher), Some(call)) = (&self.probe, event.call)
            && event.r#type == EventType::Call
            && found.is_empty()
        {
            let mut visit = |member: &Member| {
                found.extend(matcher.find(member.word).map(|at| in_member(member, at, masker)));
                !found.is_empty()
            };
            let _ = event.bodies.iter().any(|&body| inputs::of_call(call, body, &mut visit));
        } else if let (Probe::Text(matcher), Some(_), [only]) =
            (&self.probe, masker, &mut found[..])
        {
            only.change = side::of_match(matcher, event);
        }
    }

    /// The same for the strings of a record that none of its events carries.
    pub fn in_rest(
        &self,
        record: Value,
        covered: &[Range<u32>],
        masker: Option<&Masker>,
        found: &mut Vec<Detail>,
    ) {
        let left = |_: Option<Value>, string: Value| {
            !covered.iter().any(|span| span.contains(&string.span().start))
        };
        match self.probe {
            Probe::Blame(_) | Probe::Trace(_) => false,
            Probe::Raw(_) => self.in_bytes(record, "", masker, found),
            _ => leaves::of_record(record, left, &mut |leaf| self.in_leaf(leaf, masker, found)),
        };
    }
}
