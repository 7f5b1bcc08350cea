//! All that Python sees: the requests that it sends, and the JSON bodies of the chunks that it
//! gets. `python/agentspoor/_engine/requests.py` and `rows.py` have the same types, and a test
//! holds them equal.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

pub use agentspoor_rules::{Rules, Selection, Step, Tie};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value as Owned;

pub use crate::harness::Description;
use crate::harness::{Class, Standing};
use crate::model::lines::{Lines, Written};
use crate::model::time::Micros;
use crate::model::{
    Authority, Effect, EventType, Identity, Kind, Origin, Outcome, Prompt, Reason, Role, Trigger,
    Usage, Verdict,
};
pub use crate::scan::{Account, Chunk, Settings};
pub use crate::search::mask::Masking;
pub use crate::search::query::Question;
use crate::search::query::{Clue, Side};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub job: Job,
    pub settings: Settings,
    /// Index folders to use or, for `Job::Index`, the one to build.
    #[serde(skip)]
    pub indexes: Vec<PathBuf>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "name", rename_all = "snake_case", deny_unknown_fields)]
pub enum Job {
    /// Gives a count for each file, or `Rows` of `Hit`.
    Search(SearchJob),
    /// Gives `Rows` of `Hit`, and a number for each file if the job has `known`.
    Hunt(HuntJob),
    /// Gives `Rows` of `Event`.
    Events(EventsJob),
    /// Gives `Owners` for each file, and `Manners` last. The events go to the scan's spool.
    Timeline,
    /// Gives `Rows` of `Deed`.
    Deeds,
    Heads(HeadsJob),
    Outline,
    /// Gives `Tallies`.
    Stats {
        /// Also give what only one session is asked for: answers, and tokens by model.
        answers: bool,
    },
    /// Gives one chunk: each distinct credential, with the names of the rules that found it.
    Values,
    /// Gives one `IndexSummary`.
    Index {
        dry_run: bool,
    },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SearchJob {
    pub question: Question,
    pub output: Output,
    /// For each file.
    #[serde(default)]
    pub max_count: Option<u64>,
    /// Events to add on each side of a hit.
    #[serde(default)]
    pub context: usize,
    /// Decode every record. This is the slow twin that tests hold the fast search equal to.
    #[serde(default)]
    pub naive: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HuntJob {
    pub selection: Selection,
    /// The versions of files that need not be read, as an earlier hunt gave them.
    #[serde(default)]
    pub known: Option<HashSet<u64>>,
    /// Parse every record and command, and try every rule. This is the slow twin for tests.
    #[serde(default)]
    pub naive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    /// Like `Counts`, but counting stops at 1.
    Files,
    Counts,
    Hits,
    /// Hits with the prompts that attribution needs.
    Findings,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EventsJob {
    /// Give a record that makes no event an empty context event, so that every line is shown.
    pub bookkeeping: bool,
    /// Give a result that was spilled to a file that file's text.
    pub full_output: bool,
    pub headlines: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HeadsJob {
    /// Also of files that are no transcripts.
    pub everything: bool,
    /// Leave a subagent's file unopened if its place names its session.
    pub by_place: bool,
    /// Only of files that lie outside a harness's store, where no place names their relatives.
    pub loose: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    Transcript,
    Database,
    /// A transcript that is not JSON.
    Converted,
    Spill,
    SessionMetadata,
    Job,
    Other,
}

impl From<Class> for FileKind {
    fn from(class: Class) -> Self {
        match class {
            Class::Transcript => Self::Transcript,
            Class::Database => Self::Database,
            Class::Converted => Self::Converted,
            Class::Spill => Self::Spill,
            Class::SessionMetadata(_) => Self::SessionMetadata,
            Class::Job => Self::Job,
            _ => Self::Other,
        }
    }
}

/// What a file is. Every body about one file starts with these members.
#[derive(Serialize)]
pub struct About {
    pub harness: Option<&'static str>,
    pub kind: FileKind,
    pub standing: Standing,
}

#[derive(Serialize)]
pub struct Rows<'a> {
    pub identity: Identity,
    pub rows: &'a [Row],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompts: Option<PromptTable>,
}

/// The prompts of a list of hits or spawns. Thousands can share one that is long, so each is sent
/// once, and Python puts it back into its rows.
#[derive(Default, Serialize)]
pub struct PromptTable {
    distinct: Vec<Arc<Prompt>>,
    /// For each row, the index of its prompt.
    of_rows: Vec<Option<usize>>,
}

impl<'a> FromIterator<&'a Option<Arc<Prompt>>> for PromptTable {
    fn from_iter<I: IntoIterator<Item = &'a Option<Arc<Prompt>>>>(prompts: I) -> Self {
        let (mut distinct, mut known) = (Vec::new(), HashMap::new());
        let mut index = |prompt: &Arc<Prompt>| {
            *known.entry(Arc::as_ptr(prompt)).or_insert_with(|| {
                distinct.push(prompt.clone());
                distinct.len() - 1
            })
        };
        let of_rows = prompts.into_iter().map(|prompt| prompt.as_ref().map(&mut index)).collect();
        Self { distinct, of_rows }
    }
}

/// An event, or a hit in one. Most members are the fields of the public records.
#[derive(Clone, Serialize)]
pub struct Row {
    pub role: Role,
    pub r#type: EventType,
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    pub agent_type: Option<String>,
    pub cwd: Option<String>,
    pub time: Option<Micros>,
    pub time_estimated: bool,
    pub line: Option<u64>,
    pub field: Option<String>,
    pub call_id: Option<String>,
    pub tool: Option<String>,
    pub canonical_tool: Option<String>,
    pub kind: Option<Kind>,
    pub outcome: Option<Outcome>,
    pub outcome_reason: Option<Reason>,
    pub exit_code: Option<i64>,
    pub allowed_by: Option<Authority>,
    pub permission_mode: Option<String>,
    pub model: Option<String>,
    pub ran_instead: Option<String>,
    /// The line of the record that gave the outcome.
    pub result_line: Option<u64>,
    pub origin: Origin,
    /// The same for a record and its copies.
    pub record_id: Option<String>,
    /// Counts the events of one record.
    pub part: u32,
    #[serde(flatten)]
    pub content: Content,
}

impl Row {
    pub fn set_verdict(&mut self, verdict: Verdict) {
        (self.outcome, self.outcome_reason) = (Some(verdict.outcome), verdict.reason);
        (self.exit_code, self.allowed_by) = (verdict.exit_code, verdict.allowed_by);
    }
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum Content {
    Event(Event),
    Hit(Hit),
    Deed(Deed),
}

#[derive(Clone, Default, Serialize)]
pub struct Event {
    pub event_id: String,
    pub text: String,
    pub target: Option<String>,
    pub command: Option<String>,
    pub input: Option<Owned>,
    pub diff: Option<String>,
    /// A call in one line, if the job asks for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headline: Option<String>,
}

/// What a summary takes from an event.
#[derive(Clone, Default, Serialize)]
pub struct Deed {
    pub event_id: String,
    pub text: String,
    pub target: Option<String>,
    pub command: Option<String>,
    pub error: Option<String>,
    /// It runs a command that may do more than look around.
    pub matters: bool,
    pub hosts: Vec<Host>,
    /// Its git commands that may make a commit.
    pub git: Vec<Committing>,
    /// The commits that a result announces, and those that it lists as `git log --oneline` does.
    pub made: Vec<Made>,
    pub logged: Vec<Made>,
    /// How many merge commits a result announces. git names no hash for them.
    pub merges: usize,
    /// A result says that there was nothing to commit.
    pub made_nothing: bool,
    pub written: Option<Written>,
    /// Set on a row that stands for a whole record.
    pub mark: Option<Mark>,
}

#[derive(Clone, Serialize)]
pub struct Host {
    pub name: String,
    /// The call's success does not show that it was reached.
    pub unchecked: bool,
}

#[derive(Clone, Serialize)]
pub struct Committing {
    pub verb: String,
    pub unchecked: bool,
    /// No command follows it, so the call's failure may well be its own.
    pub is_last: bool,
    /// What it announces may not reach the call's output.
    pub is_muffled: bool,
}

#[derive(Clone, Serialize)]
pub struct Made {
    pub hash: String,
    pub subject: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// The row's `permission_mode` holds from here on.
    Mode,
    /// The same, for a mode that skips the permission checks.
    Bypass,
    /// A call that was copied from another session.
    Copied,
    /// A subagent's turn ends, with the row's outcome.
    Ending,
}

#[derive(Clone, Serialize)]
pub struct Hit {
    pub snippet: String,
    pub span: Option<(usize, usize)>,
    pub target: Option<String>,
    pub change: Option<Side>,
    /// The first line of the error, if the call failed or was refused.
    pub error: Option<String>,
    /// Only in `Output::Findings`. A subagent has one only if a person wrote to it.
    #[serde(skip)]
    pub prompt: Option<Arc<Prompt>>,
    pub trigger: Option<Arc<Trigger>>,
    /// Set in the answers to `Question::Blame`.
    pub blamed: Option<Blamed>,
    /// Which of the credentials of a `Question::Values` this is, or the number of its rule.
    pub value: Option<usize>,
    /// Set in the answers to `Job::Hunt`.
    pub raised: Option<Box<Raised>>,
    /// Set in the answers to `Question::Trace`.
    pub clue: Option<Box<Clue>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<Row>,
}

#[derive(Clone, Serialize)]
pub struct Raised {
    /// False if the filters turn it down, so that it can only be an earlier step of a sequence.
    pub admitted: bool,
    /// Its place among the commands of its call.
    pub order: usize,
    /// Tells it from another event that has taken over its id.
    pub digest: u64,
    pub ties: Vec<Tie>,
}

#[derive(Clone, Serialize)]
pub struct Blamed {
    #[serde(serialize_with = "effect_name")]
    pub effect: Effect,
    pub inferred: bool,
    pub possible: bool,
    /// The call's exit status does not speak for it.
    pub unchecked: bool,
    pub diff: Option<String>,
    /// These two only if the question asks for counts.
    pub in_home: bool,
    pub lines: Option<Lines>,
}

fn effect_name<S: Serializer>(effect: &Effect, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match effect {
        Effect::Write => "write",
        Effect::Delete => "delete",
        Effect::Move => "move",
        Effect::Read => "read",
    })
}

#[derive(Serialize)]
pub struct Owners {
    pub identity: Identity,
    pub owners: Vec<OwnerRow>,
}

/// Whose some of a file's events are, and where they happened.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Owner {
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    pub agent_type: Option<String>,
    pub cwd: Option<String>,
    pub is_mirror: bool,
}

#[derive(Serialize)]
pub struct OwnerRow {
    /// Counted from 0 over the whole scan.
    pub number: usize,
    #[serde(flatten)]
    pub owner: Owner,
    /// It has a call or a result.
    pub has_calls: bool,
    /// It has an event that is not context.
    pub has_words: bool,
}

/// A manner's place in the list is its number.
#[derive(Serialize)]
pub struct Manners {
    pub manners: Vec<Manner>,
}

/// The members of a row that take few values.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct Manner {
    pub role: Role,
    pub r#type: EventType,
    pub field: Option<String>,
    pub tool: Option<String>,
    pub canonical_tool: Option<String>,
    pub kind: Option<Kind>,
    pub outcome: Option<Outcome>,
    pub outcome_reason: Option<Reason>,
    pub exit_code: Option<i64>,
    pub allowed_by: Option<Authority>,
    pub permission_mode: Option<String>,
    pub model: Option<String>,
    pub time_estimated: bool,
}

#[derive(Serialize)]
pub struct Heads {
    /// One for each session and agent of a database; otherwise one.
    pub identities: Vec<Identity>,
}

/// In place of `Heads`, for a file that `HeadsJob::by_place` left unopened.
#[derive(Serialize)]
pub struct Unopened<'a> {
    pub subagent_of: &'a str,
}

/// What the joins need from a transcript: its spawning calls, and the evidence that ties each to
/// an agent. `doctor` reads its health from the same pass.
#[derive(Default, Serialize)]
pub struct Outline {
    pub identities: Vec<Identity>,
    pub spawns: Vec<Spawn>,
    /// Those of `spawns`.
    pub prompts: PromptTable,
    pub links: Vec<Link>,
    /// The prompts that may have been run as an agent, by `Identity::turn_id`.
    pub turns: BTreeMap<String, Arc<Prompt>>,
    /// Each agent with records here, and a hash of the first words that it was given, if any.
    pub briefs: BTreeMap<String, Option<u64>>,
    /// Those of them of which only a lesser record is here, such as reports of their progress.
    pub mirrored: BTreeSet<String>,
    /// The agent's description, if its brief repeats it.
    pub described_as: Option<String>,
    pub spills: Vec<PromisedSpill>,
    pub size: u64,
    pub modified: Micros,
    pub records: u64,
    /// How often each record type that the reader does not know occurs.
    pub unknown: BTreeMap<String, u64>,
    pub damaged: usize,
}

/// A call that starts an agent, or writes to one.
#[derive(Serialize)]
pub struct Spawn {
    pub call_id: String,
    pub session_id: Option<String>,
    /// The agent that made the call.
    pub agent_id: Option<String>,
    pub tool: String,
    pub time: Option<Micros>,
    pub line: Option<u64>,
    pub origin: Origin,
    pub outcome: Outcome,
    /// A record shows that it took effect, however it ended.
    pub ran: bool,
    /// False for a message that resumes an agent.
    pub spawns: bool,
    /// The tool can start several agents at once.
    pub is_batch: bool,
    pub description: Option<String>,
    pub agent_type: Option<String>,
    /// A name by which the new agent will know itself.
    pub alias: Option<String>,
    /// Comparable with `Outline::briefs`.
    pub brief: Option<u64>,
    /// The start of a message that resumes an agent.
    pub message: Option<String>,
    pub permission_mode: Option<String>,
    #[serde(skip)]
    pub prompt: Option<Arc<Prompt>>,
    pub trigger: Option<Arc<Trigger>>,
}

/// Evidence, of the kind that `rule` names, that a call started or resumed the agent so named.
#[derive(Serialize)]
pub struct Link {
    pub call_id: String,
    pub name: String,
    pub rule: &'static str,
}

/// A spill file that the result on `line` refers to.
#[derive(Serialize)]
pub struct PromisedSpill {
    pub name: String,
    pub line: Option<u64>,
}

#[derive(Serialize)]
pub struct Tallies {
    pub tallies: Vec<Tally>,
}

/// The figures of one agent in one file.
#[derive(Default, Serialize)]
pub struct Tally {
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    /// Prompts that an agent acts on. `events` counts a person's own commands as prompts too.
    pub prompts: u64,
    #[serde(serialize_with = "as_object")]
    pub events: Vec<(EventType, u64)>,
    #[serde(serialize_with = "as_object")]
    pub tools: Vec<(String, u64)>,
    pub failed: u64,
    pub denied: u64,
    pub tokens: Usage,
    /// A model that is not known has an empty name.
    pub tokens_by_model: BTreeMap<String, Usage>,
    pub cost: Option<Cost>,
    /// Permission checks were skipped at some time. None if no mode is recorded.
    pub bypassed: Option<bool>,
    pub models: Vec<String>,
    pub started: Option<Micros>,
    pub ended: Option<Micros>,
    pub final_answer: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Cost {
    pub usd: f64,
    /// Of the last record that added to it.
    pub line: Option<u64>,
}

/// A list is faster to count in than a map, when it is this short.
fn as_object<K: Serialize, S: Serializer>(pairs: &[(K, u64)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(pairs.iter().map(|(key, count)| (key, count)))
}

#[derive(Serialize)]
pub struct IndexSummary {
    /// Why the index could not be written.
    pub error: Option<String>,
    /// Files that this run read.
    pub read: usize,
    pub files: usize,
    pub bytes: u64,
    pub indexed_files: usize,
    pub damaged_segments: usize,
}
