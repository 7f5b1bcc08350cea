//! Which session started which, from one look through all of a state folder's transcripts.
//!
//! The index ties a child's file to its key, and a spawning call's result names that key. The
//! index's `spawnedBy` is no help: a key moves on to a new session at each reset. Once the index
//! has dropped a child, only the words of its task are left.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use xxhash_rust::xxh3::xxh3_64;

use super::tools::SPAWN;
use super::wording::CHILD_ENDINGS;
use super::{IMPORTED, INDEX, is_in_agent, user};
use crate::harness::{Class, Context, Source, meaning, with_parts};
use crate::io::disk::{self, children};
use crate::io::json;
use crate::model::time::Micros;
use crate::model::{Event, EventType, Identity, Origin, Outcome, Verdict};
use crate::read::{self, LineFilter, Sink};

/// A child that waits in a queue starts late; a call is stamped when its message is complete.
const STARTS_WITHIN: std::ops::Range<Micros> = -10_000_000..600_000_000;

/// The name by which a child knows the call that gave its task.
pub fn by_task(call: &str) -> String {
    format!("task:{call}")
}

struct Spawn {
    session: String,
    call: String,
    task: u64,
    time: Option<Micros>,
    key: Option<String>,
}

/// The first message of a transcript.
struct Opening {
    task: u64,
    time: Option<Micros>,
    /// It says that this is a child.
    is_brief: bool,
}

#[derive(Default)]
struct Skim {
    opening: Option<Opening>,
    spawns: Vec<Spawn>,
}

impl Sink for Skim {
    fn line_filter(&self) -> Option<LineFilter> {
        static MARKS: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(&format!(r#"{SPAWN}|"user"|"session""#)).expect("the marks are plain words")
        });
        Some(Arc::new(|bytes: &[u8]| MARKS.find(bytes).map(|mark| mark.start())))
    }

    fn event(&mut self, event: &Event) {
        let (stamp, hash) = (event.stamp, |words: &str| xxh3_64(words.trim().as_bytes()));
        if stamp.origin != Origin::Own {
            return;
        }
        let is_refusal = event.verdict.is_some_and(|own| own.outcome == Outcome::Denied);
        match (event.r#type, event.call) {
            (EventType::Prompt | EventType::Brief, _) if self.opening.is_none() => {
                let text = event.text();
                let (task, is_brief) = (hash(user::task_in(&text)), user::is_brief(&text));
                self.opening = Some(Opening { task, time: stamp.time, is_brief });
            }
            (EventType::Call, Some(call)) if call.tool == SPAWN => {
                let brief = event.input().briefs.pop().unwrap_or_default();
                let (session, call) = (stamp.session.clone(), call.id.to_owned());
                let task = hash(&brief.words.unwrap_or_default());
                self.spawns.push(Spawn { session, call, task, time: stamp.time, key: None });
            }
            (EventType::Result, Some(call)) if is_refusal => {
                self.spawns.retain(|spawn| spawn.call != call.id);
            }
            _ => {}
        }
    }

    fn link(&mut self, call_id: &str, name: &str, rule: &'static str) {
        let spawn = self.spawns.iter_mut().rev().find(|spawn| spawn.call == call_id);
        if let Some(spawn) = spawn.filter(|_| rule == "result") {
            spawn.key = Some(name.to_owned());
        }
    }
}

#[derive(Default)]
struct Child {
    parent: Option<String>,
    names: Vec<String>,
}

#[derive(Default)]
pub struct Lineage {
    ids: HashMap<PathBuf, String>,
    files: HashMap<String, Vec<PathBuf>>,
    children: HashMap<String, Child>,
    /// By a root session: the sessions below it.
    descendants: HashMap<String, Vec<String>>,
    /// By a child's key.
    endings: HashMap<String, Verdict>,
}

/// Empty in a shallow context.
pub fn of(path: &Path, context: Context) -> Arc<Lineage> {
    if context.memo.is_none() {
        return Arc::default();
    }
    let (top, is_state) = with_parts(path, |parts| match is_in_agent(parts) {
        true => (parts.ancestor(3).to_owned(), true),
        false => (parts.folder.to_owned(), false),
    });
    context.recent("openclaw lineage", &top, || {
        let of_agent = |agent: PathBuf| [agent.join("sessions"), agent.join(IMPORTED)];
        let folders = match is_state {
            true => children(&top).into_iter().flat_map(of_agent).collect(),
            false => vec![top.clone()],
        };
        Lineage::read(&folders, context.shallow())
    })
}

impl Lineage {
    /// Returns the key of each session that the index says another one started.
    fn read_index(&mut self, folder: &Path) -> Vec<(String, String)> {
        let bytes = disk::read_small(&folder.join(INDEX)).unwrap_or_default();
        let mut keys = Vec::new();
        json::with_parsed(&bytes, |index| {
            for (key, entry) in index.members() {
                let [id, above, status] = entry.pick(["sessionId", "spawnedBy", "status"]);
                let key = key.text().into_owned();
                if above.exists() || key.contains(":subagent:") {
                    let ending = meaning(CHILD_ENDINGS, &status.text());
                    self.endings.extend(ending.map(|verdict| (key.clone(), verdict)));
                    keys.extend(id.string().map(|id| (id, key)));
                }
            }
        });
        keys
    }

    fn read(folders: &[PathBuf], context: Context) -> Self {
        let mut lineage = Self::default();
        let keys: HashMap<_, _> = folders.iter().flat_map(|own| lineage.read_index(own)).collect();
        let (mut spawns, mut openings) = (Vec::new(), HashMap::new());
        for file in folders.iter().flat_map(|folder| children(folder)) {
            let mut skim = Skim::default();
            let is_wanted = Source::at(&file).class == Class::Transcript;
            let state = is_wanted.then(|| read::look_up(&file, context, &mut skim)).flatten();
            let Some(id) = state.and_then(|state| state.identity.session_id) else { continue };
            spawns.append(&mut skim.spawns);
            if let Some(opening) = skim.opening {
                openings.entry(id.clone()).or_insert(opening);
            }
            lineage.files.entry(id.clone()).or_default().push(file.clone());
            lineage.ids.insert(file, id);
        }
        lineage.join(&keys, &spawns, &openings);
        let mut below: Vec<_> = lineage.children.keys().cloned().collect();
        below.sort();
        for id in below {
            lineage.descendants.entry(lineage.root(&id).to_owned()).or_default().push(id);
        }
        lineage
    }

    fn join(
        &mut self,
        keys: &HashMap<String, String>,
        spawns: &[Spawn],
        openings: &HashMap<String, Opening>,
    ) {
        let by_key: HashMap<_, _> =
            spawns.iter().filter_map(|own| Some((own.key.as_ref()?, own))).collect();
        let indexed: HashSet<_> = keys.values().collect();
        let mut unclaimed = HashMap::<u64, Vec<&Spawn>>::new();
        for spawn in
            spawns.iter().filter(|own| own.key.as_ref().is_none_or(|k| !indexed.contains(k)))
        {
            unclaimed.entry(spawn.task).or_default().push(spawn);
        }
        unclaimed.values_mut().for_each(|same| same.sort_by_key(|spawn| spawn.time));
        for id in self.files.keys() {
            let (key, opening) = (keys.get(id), openings.get(id));
            let named = key.and_then(|key| by_key.get(key));
            let mut child = Child { parent: None, names: key.into_iter().cloned().collect() };
            if let Some(spawn) = named {
                child.parent = Some(spawn.session.clone());
            } else if let Some(opening) = opening {
                let same = unclaimed.get(&opening.task).map_or(&[][..], Vec::as_slice);
                let fitting = shortly_before(opening, same);
                // Calls of two sessions leave it open whose child this is.
                if let [first, rest @ ..] = fitting
                    && first.session != *id
                    && rest.iter().all(|other| other.session == first.session)
                {
                    child.parent = Some(first.session.clone());
                    child.names.extend(fitting.iter().map(|spawn| by_task(&spawn.call)));
                }
            }
            if !child.names.is_empty() || opening.is_some_and(|own| own.is_brief) {
                self.children.insert(id.clone(), child);
            }
        }
    }

    fn root<'a>(&'a self, id: &'a str) -> &'a str {
        let above = |own: &&'a str| self.children.get(*own)?.parent.as_deref();
        std::iter::successors(Some(id), above).take(64).last().unwrap_or(id)
    }

    pub fn identify(&self, path: &Path, identity: &mut Identity) {
        if let Some((id, child)) = self.ids.get(path).and_then(|id| self.children.get_key_value(id))
        {
            identity.session_id = Some(self.root(id).to_owned());
            identity.agent_id = Some(id.clone());
            identity.parent_id.clone_from(&child.parent);
            identity.aliases.clone_from(&child.names);
        }
    }

    pub fn files_of(&self, id: &str) -> Vec<PathBuf> {
        self.files.get(id).cloned().unwrap_or_default()
    }

    pub fn family(&self, session: &str) -> Vec<PathBuf> {
        let below = self.descendants.get(session).into_iter().flatten().filter(|id| *id != session);
        let ids = [session].into_iter().chain(below.map(String::as_str));
        ids.flat_map(|id| self.files_of(id)).collect()
    }

    pub fn ending(&self, key: &str) -> Option<Verdict> {
        self.endings.get(key).copied()
    }
}

/// Of the calls that gave these words, oldest first, those that can have started this child.
fn shortly_before<'a>(opening: &Opening, same: &'a [&'a Spawn]) -> &'a [&'a Spawn] {
    let Some(start) = opening.time else { return &[] };
    let place = |delay| same.partition_point(|spawn| spawn.time <= Some(start - delay));
    let (from, to) = (place(STARTS_WITHIN.end), place(STARTS_WITHIN.start));
    // One that says it is a child may have waited longer, if no other call can be meant.
    if opening.is_brief && to == 1 { &same[..1] } else { &same[from..to] }
}
