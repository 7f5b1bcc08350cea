//! The calls that may have written some lines of code, or made the commits that hold them.
//!
//! This only gathers. Which of them wrote a line depends on all the others, and the joins decide.

use std::collections::HashMap;

use agentspoor_shell::{GIT_COMMITS, Setting, activity};
use aho_corasick::AhoCorasick;
use memchr::memmem;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{BadPattern, Detail};
use crate::model::change::{self, Change, Reading};
use crate::model::commit::{SHORT_HASH, announced};
use crate::model::script::replacements;
use crate::model::time::Micros;
use crate::model::{Edit, Effect, Event, EventType, Input, Kind, Step, known};

/// Of a line without its layout: a shorter one is in too many texts to say that one is related.
const TELLING: usize = 8;
/// `sed` and `perl` can edit files without naming them. Each text costs a share of the scan's time.
const IN_PLACE: [&str; 3] = ["sed -i", "-E -i", "perl -"];

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Code {
    pub files: Vec<TracedFile>,
    pub commits: Vec<Commit>,
    /// No later call matters.
    pub until: Option<Micros>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TracedFile {
    /// Each that it has had, without a folder.
    pub names: Vec<String>,
    /// Those that are asked about, and those around them.
    pub lines: Vec<String>,
    /// Lines by which a call that wrote it under yet another name is known.
    pub samples: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Commit {
    pub hash: String,
    pub subject: String,
}

/// Unmasked, because it is compared and never shown.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Clue {
    Change {
        path: String,
        /// The file that was moved here.
        original: Option<String>,
        removes: bool,
        /// The edits give all that the file holds.
        is_whole: bool,
        /// It edits in place some of the files in or below `path`, which may be a pattern.
        sweeps: bool,
        /// Each text, with the one that it replaces before it.
        edits: Vec<[String; 2]>,
        /// Only if it is not known what the command wrote.
        command: Option<String>,
    },
    /// The command of a call that makes a commit.
    Commit(String),
    /// The hashes that git announced in a result. Empty if it says that it made no commit.
    Made(Vec<String>),
    /// What a file held before a write, as the result shows.
    Before(String),
}

impl Clue {
    pub fn size(&self) -> usize {
        match self {
            Self::Change { edits, command, .. } => {
                edits.iter().flatten().chain(command).map(String::len).sum()
            }
            Self::Commit(command) => command.len(),
            Self::Made(_) => 0,
            Self::Before(text) => text.len(),
        }
    }
}

struct Content {
    bare: String,
    telling: AhoCorasick,
}

pub struct Trace {
    until: Option<Micros>,
    /// By a file's name in lower case.
    files: HashMap<String, Content>,
    names: AhoCorasick,
    samples: AhoCorasick,
    subjects: AhoCorasick,
    hashes: Vec<String>,
    needles: [Vec<String>; 2],
}

/// Without what formatters add and take away. `_tracing/lines.py` has the same.
fn bare(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace() && !",;()'\"`\\".contains(*c)).collect()
}

fn is_in_place(command: &str) -> bool {
    IN_PLACE.iter().any(|start| command.contains(start))
}

fn name_of(path: &str) -> String {
    path.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase()
}

fn finder(texts: &[String]) -> Result<AhoCorasick, BadPattern> {
    let built = AhoCorasick::builder().ascii_case_insensitive(true).build(texts);
    built.map_err(|error| BadPattern { index: 0, reason: error.to_string() })
}

impl Content {
    fn new(lines: &[&String]) -> Result<Self, BadPattern> {
        let lines: Vec<_> = lines.iter().map(|line| bare(line)).collect();
        let start = |line: &String| line[..line.floor_char_boundary(80)].to_owned();
        let telling: Vec<_> = lines.iter().filter(|own| own.len() >= TELLING).map(start).collect();
        Ok(Self { telling: finder(&telling)?, bare: lines.concat() })
    }

    /// Whether a line of either is within the other, as after a formatter has split or joined it.
    fn is_like(&self, text: &str) -> bool {
        let least = if text.len() < 200 || self.bare.len() < 200 { 1 } else { TELLING };
        let is_within = |line: &String| {
            line.len() >= least && memmem::find(self.bare.as_bytes(), line.as_bytes()).is_some()
        };
        let lines: Vec<_> = text.lines().map(bare).collect();
        self.telling.is_match(&lines.concat()) || lines.iter().take(500).any(is_within)
    }
}

fn pairs(change: &Change) -> Vec<[String; 2]> {
    let each = |edit: &Edit| match edit {
        Edit::Replace { old, new } => vec![[old.clone(), new.clone()]],
        Edit::Hunks(hunks) => replacements(hunks),
    };
    // Of a patch in a command only the added lines are known here, which would pass for the file.
    let is_patch = change.inferred && change.evidence.contains("*** Begin Patch");
    change.edits.iter().filter(|_| !is_patch).flat_map(each).collect()
}

fn makes_commit(command: &str, input: &Input, cwd: Option<&str>) -> bool {
    let setting = Setting { cwd, dialect: input.dialect, script: &|_| None };
    GIT_COMMITS.iter().any(|verb| command.contains(verb))
        && activity(command, &setting, &|_| Vec::new())
            .commands
            .iter()
            .any(|own| own.commits().is_some())
}

impl Trace {
    pub fn new(code: &Code) -> Result<Self, BadPattern> {
        let mut lines = HashMap::<_, Vec<_>>::new();
        for file in &code.files {
            for name in &file.names {
                lines.entry(name.to_ascii_lowercase()).or_default().extend(&file.lines);
            }
        }
        let content = |(name, lines): (String, Vec<_>)| Ok((name, Content::new(&lines)?));
        let all = |of: fn(&TracedFile) -> &Vec<String>| -> Vec<_> {
            code.files.iter().flat_map(of).cloned().collect()
        };
        let (names, samples) = (all(|file| &file.names), all(|file| &file.samples));
        let subjects = code.commits.iter().map(|own| own.subject.clone());
        let subjects: Vec<_> = subjects.filter(|subject| !subject.is_empty()).collect();
        let hashes: Vec<_> = code.commits.iter().map(|own| own.hash.clone()).collect();
        let short = hashes.iter().map(|hash| hash.chars().take(SHORT_HASH).collect());
        Ok(Self {
            until: code.until,
            files: lines.into_iter().map(content).collect::<Result<_, BadPattern>>()?,
            names: finder(&names)?,
            samples: finder(&samples)?,
            subjects: finder(&subjects)?,
            // Long texts can be sampled for, which one short text among them would prevent.
            needles: [
                short.chain(names).chain(IN_PLACE.map(String::from)).collect(),
                [samples, subjects].concat(),
            ],
            hashes,
        })
    }

    /// A record that makes its file worth reading holds one of these.
    pub fn needles(&self) -> impl Iterator<Item = Vec<String>> {
        self.needles.clone().into_iter().filter(|group| !group.is_empty())
    }

    /// One line in common is chance.
    fn is_sampled_in(&self, text: &str) -> bool {
        let mut found = self.samples.find_overlapping_iter(text).map(|own| own.pattern());
        found.next().is_some_and(|first| found.any(|other| other != first))
    }

    fn of_change(&self, change: &Change, is_alone: bool) -> Option<Clue> {
        let touch = &change.touch;
        let sweeps = (touch.possible || touch.glob)
            && touch.effect == Effect::Write
            && is_in_place(&change.evidence);
        if touch.effect == Effect::Read || touch.possible && !sweeps {
            return None;
        }
        let (edits, removes) = (pairs(change), touch.effect != Effect::Write);
        let is_blind = change.inferred && edits.is_empty() && !removes;
        let command = (is_blind && touch.original.is_none()).then(|| change.evidence.to_string());
        let is_whole = !touch.appends && matches!(&edits[..], [[old, _]] if old.is_empty());
        let mut texts = edits.iter().flatten().chain(&command);
        let is_wanted = match self.files.get(&name_of(&touch.path)) {
            _ if sweeps => true,
            Some(content) => {
                let swaps_words = |own: &String| is_in_place(own) || own.contains(".replace(");
                !is_alone
                    || touch.original.is_some()
                    || command.as_ref().is_some_and(swaps_words)
                    || texts.any(|text| content.is_like(text))
            }
            None => is_whole && self.is_sampled_in(&edits[0][1]),
        };
        let (path, original) = (touch.path.clone(), touch.original.clone());
        is_wanted.then_some(Clue::Change {
            path,
            original,
            removes,
            is_whole,
            sweeps,
            edits,
            command,
        })
    }

    fn of_call(&self, event: &Event, is_alone: bool, clues: &mut Vec<(String, Clue)>) {
        let (input, cwd) = (event.input(), known(&event.stamp.cwd));
        let is_worth_parsing = &|command: &str| {
            self.names.is_match(command) || self.samples.is_match(command) || is_in_place(command)
        };
        let reading = Reading { cwd, is_worth_parsing, script: &|_| None };
        let mut changes = change::of_input(&input, &reading);
        let (mut moved, mut was_placed) = (None, false);
        for Change { touch, .. } in &mut changes {
            // A move is given as its source, and then as each place that it may have gone to.
            let name = |path: &String| touch.original.as_ref().is_none_or(|own| own == path);
            let source = moved.take().filter(|path| touch.effect == Effect::Write && name(path));
            moved = match touch.effect {
                Effect::Move => Some(touch.path.clone()),
                _ => source.clone().filter(|_| touch.original.is_none()),
            };
            touch.original = source.filter(|_| touch.original.is_some() || !was_placed);
            was_placed = touch.effect != Effect::Move;
        }
        for change in &changes {
            clues.extend(self.of_change(change, is_alone).map(|own| (change.field.clone(), own)));
        }
        for step in input.steps.iter().filter(|_| !self.hashes.is_empty()) {
            if let Step::Run { command, field } = step
                && (!is_alone || self.subjects.is_match(&command.replace('\\', "")))
                && makes_commit(command, &input, cwd)
            {
                clues.push((field.clone(), Clue::Commit(command.clone())));
            }
        }
    }

    fn overwritten(&self, result: &Event) -> Option<String> {
        let (path, text) = (result.call?.tools.overwritten)(result.bodies)?;
        (self.files.contains_key(&name_of(&path))).then_some(text)
    }

    /// A record that `is_alone` counts only if it is reason enough to read its file.
    pub fn examine(&self, event: &Event, is_alone: bool, found: &mut Vec<Detail>) {
        let time = event.stamp.time.filter(|_| !event.stamp.time_estimated);
        let is_late = time.zip(self.until).is_some_and(|(time, until)| time > until);
        let mut clues = Vec::new();
        match (event.r#type, event.call.map(|call| call.kind)) {
            (_, Some(Kind::Read | Kind::Search | Kind::Fetch)) => {}
            (EventType::Call, _) if !is_late => self.of_call(event, is_alone, &mut clues),
            (EventType::Result, Some(Kind::Write)) if !is_alone => {
                let before = self.overwritten(event);
                clues.extend(before.map(|text| (String::new(), Clue::Before(text))));
            }
            (EventType::Result, _) if !self.hashes.is_empty() => {
                let output = event.text();
                let is_asked = |short: &&str| self.hashes.iter().any(|own| own.starts_with(short));
                let hashes: Vec<_> = announced(&output)
                    .map(|(hash, _)| hash)
                    .filter(is_asked)
                    .map(String::from)
                    .collect();
                let is_told =
                    !hashes.is_empty() || !is_alone && output.contains("nothing to commit");
                clues.extend(is_told.then(|| (String::new(), Clue::Made(hashes))));
            }
            _ => {}
        }
        let mut seen = HashMap::<String, u64>::new();
        for (field, clue) in clues {
            // A record's copies may know less of the folder, so only the name tells clues apart.
            let name =
                if let Clue::Change { path, .. } = &clue { name_of(path) } else { String::new() };
            let count = *seen.entry(name.clone()).and_modify(|count| *count += 1).or_default();
            found.push(Detail {
                field: known(&field).map(String::from),
                value: Some(xxh3_64_with_seed(name.as_bytes(), count) as u32 as usize),
                clue: Some(clue),
                ..Detail::default()
            });
        }
    }
}
