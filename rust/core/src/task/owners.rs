//! The results that a session's spill files are the rest of, all found in one reading.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use memchr::memmem::Finder;

use crate::harness::spill::{self, Spills};
use crate::harness::{Class, Source, with_parts};
use crate::io::disk::files_below;
use crate::io::json::Value;
use crate::model::{Event, EventType, Identity, Kind, Stamp, Verdict};
use crate::read::{self, Cause, Prompts, Settlement, Sink, State};
use crate::scan::{Period, Shared};

/// The result that a spill file is the rest of.
#[derive(Clone, Default)]
pub struct Owner {
    pub stamp: Stamp,
    pub call: Option<(String, String, Kind)>,
    pub verdict: Option<Verdict>,
    pub cause: Cause,
    pub result_line: Option<u64>,
    /// Where no result dates the file, when its session ran.
    pub period: Option<Period>,
    /// The transcript that holds it, and that file's identity.
    pub transcript: Option<PathBuf>,
    pub identity: Arc<Identity>,
}

impl Owner {
    /// An original comes before its copies.
    fn rank(&self) -> impl Ord + use<> {
        (self.stamp.origin as u8, self.stamp.time)
    }
}

/// By a spill file's mention. None if no result has it.
type Owners = HashMap<String, Option<Owner>>;

struct OwnerSink<'a> {
    mentions: &'a [String],
    /// Has `mentions` as its patterns.
    automaton: &'a AhoCorasick,
    wanted: &'a Owners,
    saved: &'a Finder<'a>,
    shared: &'a Shared,
    prompts: Prompts,
    may_point: bool,
    found: HashMap<&'a str, Owner>,
    /// By call id, the mentions whose verdicts may still change.
    open: HashMap<String, Vec<&'a str>>,
}

impl Sink for OwnerSink<'_> {
    fn begin(&mut self, raw: &[u8]) {
        self.may_point = self.saved.find(raw).is_some();
    }

    fn prompts(&mut self) -> Option<&mut Prompts> {
        Some(&mut self.prompts)
    }

    fn settle(&mut self, said: &Settlement) {
        for mention in self.open.get(said.call_id).into_iter().flatten() {
            self.found.entry(mention).and_modify(|owner| owner.verdict = Some(said.verdict));
        }
        if said.verdict.is_final {
            self.open.remove(said.call_id);
        }
    }

    fn event(&mut self, event: &Event) {
        let Some(call) = event.call.filter(|_| event.r#type == EventType::Result) else { return };
        // An agent that lists or reads the file later mentions it too, but not as just saved.
        let text = if self.may_point { event.text().replace('\\', "/") } else { String::new() };
        let (mentions, automaton) = (self.mentions, self.automaton);
        let pointed = spill::saved_to(&text).flat_map(|path| automaton.find_overlapping_iter(path));
        let named = self.wanted.get_key_value(call.id).map(|(mention, _)| mention);
        for mention in pointed.map(|each| &mentions[each.pattern()]).chain(named) {
            if self.found.contains_key(&**mention) {
                continue;
            }
            if event.verdict.is_none_or(|verdict| !verdict.is_final) {
                self.open.entry(call.id.to_owned()).or_default().push(mention);
            }
            let owner = Owner {
                stamp: event.stamp.clone(),
                call: Some((call.id.to_owned(), call.tool.to_owned(), call.kind)),
                verdict: event.verdict,
                cause: self.prompts.cause(event, |text| self.shared.masker.mask(text).into_owned()),
                result_line: event.at.line,
                ..Owner::default()
            };
            self.found.insert(mention, owner);
        }
    }

    fn end(&mut self, _: Option<Value>, _: &State) -> bool {
        self.found.len() < self.mentions.len() || !self.open.is_empty()
    }
}

/// Reads the transcripts of the session that has the spill file at `path`.
fn read_owners(
    spills: &dyn Spills,
    path: &Path,
    named: HashSet<String>,
    shared: &Shared,
) -> Owners {
    let (context, saved) = (shared.context(), Finder::new(b"saved"));
    let mentions: Vec<_> = named.into_iter().collect();
    let wanted: Owners = mentions.iter().map(|mention| (mention.clone(), None)).collect();
    let Ok(automaton) = AhoCorasick::new(&mentions) else { return Owners::new() };
    let mut owners = wanted.clone();
    for transcript in with_parts(path, |parts| spills.transcripts(parts, context)) {
        let mut sink = OwnerSink {
            mentions: &mentions,
            automaton: &automaton,
            wanted: &wanted,
            saved: &saved,
            shared,
            prompts: Prompts::default(),
            may_point: false,
            found: HashMap::new(),
            open: HashMap::new(),
        };
        let Some(state) = read::look_up(&transcript, context, &mut sink) else { continue };
        let identity = Arc::new(state.identity);
        for (mention, owner) in sink.found {
            let best = owners.entry(mention.to_owned()).or_default();
            if best.as_ref().is_none_or(|best| owner.rank() < best.rank()) {
                let (transcript, identity) = (Some(transcript.clone()), identity.clone());
                *best = Some(Owner { transcript, identity, ..owner });
            }
        }
    }
    owners
}

fn recorded_owner(source: &Source, shared: &Shared) -> Option<Owner> {
    let spills = source.harness().spills().filter(|_| source.class == Class::Spill)?;
    let place = |path: &Path| with_parts(path, |parts| spills.place(parts));
    let own = place(&source.path)?;
    let owners = shared.context().recent("owners", &own.session, || {
        let files = files_below(&own.session, 4);
        let beside = files.iter().filter(|file| Source::at(file).class == Class::Spill);
        let mentions = beside.filter_map(|file| Some(place(file)?.mention)).collect();
        read_owners(spills, &source.path, mentions, shared)
    });
    // The file may be newer than that listing.
    owners.get(&own.mention).cloned().unwrap_or_else(|| {
        read_owners(spills, &source.path, [own.mention.clone()].into(), shared)
            .remove(&own.mention)?
    })
}

/// When the session that has this spill file ran.
fn period_of_session(source: &Source, shared: &Shared) -> Option<Period> {
    let (spills, context) = (source.harness().spills()?, shared.context());
    with_parts(&source.path, |parts| {
        let period = context.recent("period", &spills.place(parts)?.session, || {
            let files = spills.transcripts(parts, context);
            let all: Vec<_> = files.iter().map(|file| read::extent_of(file, context)).collect();
            let started = all.iter().filter_map(|own| own.started).min();
            (started, all.iter().filter_map(|own| own.updated).max())
        });
        Some(*period)
    })
}

/// Where no result refers to the file, only its place says whose it is.
pub fn owner_of(source: &Source, shared: &Shared) -> Owner {
    recorded_owner(source, shared).unwrap_or_else(|| {
        let identity = source.harness().side_identity(source, shared.context());
        let [session, agent, agent_type, cwd] =
            [&identity.session_id, &identity.agent_id, &identity.agent_type, &identity.cwd]
                .map(|name| name.clone().unwrap_or_default());
        let period = if source.class == Class::Spill && shared.filter.has_period() {
            period_of_session(source, shared)
        } else {
            Some((identity.started, identity.updated))
        };
        let time = identity.started.filter(|_| identity.started == identity.updated);
        let stamp = Stamp { session, agent, agent_type, cwd, time, ..Stamp::default() };
        Owner { stamp, period, identity: identity.into(), ..Owner::default() }
    })
}
