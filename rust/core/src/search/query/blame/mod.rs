//! Whether a call changed, or tried to change, the files that were asked about.

mod scripts;
mod signs;
mod target;

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use agentspoor_shell::Effect;
pub use scripts::Scripts;
use serde::Deserialize;
use signs::Signs;
use target::{Reach, Target, names_of};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{BadPattern, Blamed, Detail, Patterns};
use crate::model::change::{self, Change, Reading};
use crate::model::{Call, Event, EventType, Kind, diff, gist, known, lines};
use crate::search::mask::Masker;

/// Of the files that one call changes below a folder, no more than this are findings.
const MOST_FILES: usize = 1000;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Files {
    /// Files, folders and globs. A relative one is the end of a path.
    pub paths: Vec<String>,
    pub reads: bool,
    pub possible: bool,
    /// Count the lines that each change adds and removes.
    pub counts: bool,
}

pub struct Blame {
    targets: Vec<Target>,
    signs: Signs,
    reads: bool,
    possible: bool,
    counts: bool,
    /// The changed file that is most like a target without being it, after the end they share.
    namesake: Mutex<Option<(String, String)>>,
}

/// A change that reaches a target.
struct Reached<'a> {
    change: &'a Change,
    is_possible: bool,
}

impl Reached<'_> {
    fn weight(&self) -> (bool, bool) {
        (self.change.touch.effect != Effect::Read, !self.is_possible)
    }
}

/// The call in an event that may touch files.
fn acting<'a>(event: &Event<'a>) -> Option<Call<'a>> {
    let acts = matches!(event.r#type, EventType::Call | EventType::Command);
    event.call.filter(|call| acts && !matches!(call.kind, Kind::Spawn | Kind::Fetch))
}

fn is_from_home(change: &Change) -> bool {
    let from = |home| change.evidence.contains(&format!("{home}/{}", change.touch.path));
    ["~", "$HOME", "${HOME}"].into_iter().any(from)
}

/// One change for each file. A call may read a file and then write it, or remove and write it.
fn strongest(reached: Vec<Reached<'_>>) -> Vec<Reached<'_>> {
    let is_certain = reached.iter().any(|each| each.weight() == (true, true));
    let (mut kept, mut places) = (Vec::<Reached>::new(), HashMap::new());
    for each in reached.into_iter().filter(|each| !(is_certain && each.is_possible)) {
        let touch = &each.change.touch;
        // `cp a b` writes `b` or `b/a`, and one finding says both.
        let folder = touch.path.rsplit_once('/').filter(|_| touch.original.is_some());
        if folder.is_some_and(|(folder, _)| places.contains_key(folder)) {
            continue;
        }
        let place =
            *places.entry(if each.is_possible { "" } else { &*touch.path }).or_insert(kept.len());
        match kept.get_mut(place) {
            Some(known) if each.weight() >= known.weight() => *known = each,
            Some(_) => {}
            None => kept.push(each),
        }
    }
    kept.truncate(MOST_FILES);
    kept
}

impl Blame {
    pub fn new(files: &Files) -> Result<Self, BadPattern> {
        let targets: Vec<_> = files.paths.iter().map(|path| Target::new(path)).collect();
        let Files { reads, possible, counts, .. } = *files;
        Ok(Self {
            signs: Signs::new(&targets)?,
            targets,
            reads,
            possible,
            counts,
            namesake: None.into(),
        })
    }

    /// A record that matters holds one of these, unless it `is_inside`. None if any record may.
    pub fn needles(&self) -> Option<Patterns> {
        self.signs.needles().filter(|_| !self.possible)
    }

    /// A quick look at a line that holds a needle.
    pub fn may_be_in(&self, line: &[u8]) -> bool {
        self.possible || self.signs.may_be_in(line)
    }

    /// Whether an agent in this folder can reach a target without naming it.
    pub fn is_inside(&self, cwd: &str) -> bool {
        self.signs.is_named_in(cwd)
    }

    /// A path that was changed and has a target's name, and the relative path that matches it.
    pub fn namesake(&self) -> Option<(String, String)> {
        let (end, path) = self.namesake.lock().unwrap_or_else(PoisonError::into_inner).clone()?;
        Some((path, end))
    }

    fn note_namesake(&self, path: &str) {
        let ends = self.targets.iter().filter_map(|target| target.shared_end(path));
        if let Some(end) = ends.max_by_key(String::len) {
            let mut best = self.namesake.lock().unwrap_or_else(PoisonError::into_inner);
            if best.as_ref().is_none_or(|best| (best.0.len(), path) < (end.len(), &*best.1)) {
                *best = Some((end, path.to_owned()));
            }
        }
    }

    /// `cwd` is the call's own folder, from which a relative target is taken too.
    fn reach(&self, change: &Change, call: Call, cwd: Option<&str>) -> Reach {
        let touch = &change.touch;
        let reach = |target: &Target| {
            let own = format!("/{}", target.names().collect::<Vec<_>>().join("/"));
            let is_copied = touch.original.as_deref().is_some_and(|original| {
                target.is_absolute() && names_of(original).into_iter().eq(target.names())
            });
            // A transcript does not say where `~` is.
            if is_copied || is_from_home(change) && target.has_outside_home(&touch.path, cwd) {
                return Reach::None;
            }
            let outside_sandbox = call.tools.outside_sandbox;
            let asks_from_outside = target.is_absolute() && outside_sandbox(&own).is_none();
            let path = outside_sandbox(&touch.path).filter(|_| asks_from_outside);
            let anywhere = target.reach(path.unwrap_or(&touch.path), touch);
            let is_broad = (touch.tree || touch.glob) && anywhere != Reach::Surely;
            let here = cwd.filter(|_| is_broad).and_then(|cwd| target.within(cwd));
            here.map_or(anywhere, |here| anywhere.max(here.reach(&touch.path, touch)))
        };
        self.targets.iter().map(reach).max().unwrap_or(Reach::None)
    }

    /// Whether this change is sure to reach a target.
    pub fn is_reached_by(&self, change: &Change, call: Call, cwd: Option<&str>) -> bool {
        self.reach(change, call, cwd) == Reach::Surely
    }

    fn changes(&self, event: &Event, script: &dyn Fn(&str) -> Option<String>, all: bool) -> Parsed {
        let (input, cwd) = (event.input(), known(&event.stamp.cwd));
        let folder = change::working_folder(&input, cwd);
        let is_inside = folder.as_deref().is_some_and(|folder| self.is_inside(folder));
        let is_in_range = |command: &str| {
            let outside = event.call.zip(folder.as_deref());
            let outside = outside.and_then(|(call, folder)| (call.tools.outside_sandbox)(folder));
            let start = folder.as_deref().filter(|_| outside.is_none());
            self.targets.iter().any(|target| target.is_in_range(command, start))
        };
        let is_worth_parsing = &|command: &str| {
            all || is_inside
                || self.signs.is_named_in(command)
                || self.signs.sweeps(command.as_bytes()) && is_in_range(command)
        };
        let changes = change::of_input(&input, &Reading { cwd, is_worth_parsing, script });
        Parsed { changes, folder, is_inside }
    }

    fn is_asked_for(&self, Change { touch, .. }: &Change) -> bool {
        (self.reads || touch.effect != Effect::Read) && (self.possible || !touch.possible)
    }

    fn reached<'a>(&self, parsed: &'a Parsed, call: Call) -> Vec<Reached<'a>> {
        let judge = |change: &'a Change| {
            let (touch, is_read) = (&change.touch, change.touch.effect == Effect::Read);
            if !self.is_asked_for(change) {
                return None;
            }
            let reach = self.reach(change, call, parsed.folder.as_deref());
            if reach == Reach::None && !is_read && !touch.possible {
                self.note_namesake(&touch.path);
            }
            // What only `--possible` would have parsed is marked so, however plain it then is.
            let is_named = || {
                !change.inferred
                    || !self.possible
                    || parsed.is_inside
                    || touch.script.is_some()
                    || self.signs.are_in(&change.evidence)
            };
            let is_possible = touch.possible || reach == Reach::Maybe || !is_named();
            (reach != Reach::None && (!is_possible || self.possible && !is_read))
                .then_some(Reached { change, is_possible })
        };
        strongest(parsed.changes.iter().filter_map(judge).collect())
    }

    fn details(&self, reached: &[Reached], event: &Event, masker: &Masker) -> Vec<Detail> {
        let mut seen = HashMap::<&str, u64>::new();
        let mut details = Vec::new();
        for &Reached { change, is_possible } in reached {
            let name = names_of(&change.touch.path).pop().unwrap_or_default();
            let evidence = as_recorded(change, event);
            let at = evidence.find(name).map_or(0..0, |at| at..at + name.len());
            let (snippet, span) = masker.snippet(&evidence, b"", at);
            let count = seen.entry(name).and_modify(|count| *count += 1).or_default();
            details.push(Detail {
                field: Some(masker.mask(&change.field).into_owned()),
                snippet,
                span: Some(span).filter(|(start, end)| start < end),
                // A record's copies may know less of the folder, so only the name tells files apart.
                value: Some(xxh3_64_with_seed(name.as_bytes(), *count) as u32 as usize),
                blamed: Some(Blamed {
                    path: masker.mask(&change.touch.path).into_owned(),
                    effect: change.touch.effect,
                    inferred: change.inferred,
                    possible: is_possible,
                    unchecked: change.touch.unchecked,
                    in_home: self.counts && is_from_home(change),
                    diff: masker.diff_of_edits(&change.edits).map(|whole| diff::shorten(&whole)),
                    lines: self.counts.then(|| lines::of_change(change)).flatten(),
                }),
                ..Detail::default()
            });
        }
        details
    }

    /// Adds a call's changes to `found`. Returns whether a script may have made more of them.
    ///
    /// Without a masker the record is seen alone, perhaps with no cwd, and a maybe counts.
    pub fn examine(&self, event: &Event, masker: Option<&Masker>, found: &mut Vec<Detail>) -> bool {
        let Some(call) = acting(event) else { return false };
        let parsed = self.changes(event, &|_| None, self.possible);
        let reached = self.reached(&parsed, call);
        let has_script = parsed.changes.iter().any(|change| self.leads_to_script(change, call));
        match masker {
            Some(masker) => found.extend(self.details(&reached, event, masker)),
            None => {
                let depends_on_cwd = |change: &Change| {
                    let is_broad = change.touch.tree || change.touch.glob;
                    let may_reach = change.touch.path.starts_with("..")
                        || self.targets.iter().any(|target| !target.is_absolute())
                        || self.reach(change, call, None) != Reach::None;
                    is_broad && may_reach && self.is_asked_for(change)
                };
                let is_unsure =
                    event.stamp.cwd.is_empty() && parsed.changes.iter().any(depends_on_cwd);
                found
                    .extend((has_script || is_unsure || !reached.is_empty()).then(Detail::default));
            }
        }
        has_script
    }
}

struct Parsed {
    changes: Vec<Change>,
    /// Where the call's relative paths start.
    folder: Option<String>,
    is_inside: bool,
}

/// A command that was recorded as a list of words is shown as `who` finds it, without the quotes
/// that parsing it needed.
fn as_recorded(change: &Change, event: &Event) -> String {
    let recorded = if change.inferred { event.recorded_input() } else { Default::default() };
    let phrase = event.call.filter(|_| recorded["command"].is_array());
    let phrase = phrase.map(|call| gist::text(call, &recorded, &event.input()));
    phrase
        .filter(|phrase| !phrase.contains(&*change.evidence))
        .unwrap_or(change.evidence.to_string())
}
