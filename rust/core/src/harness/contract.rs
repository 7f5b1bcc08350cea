//! What the rest of the engine may ask of a harness.

use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::spill::Spills;
use super::{Class, Context, Description, Home, PathParts, Source};
use crate::io::disk::Opened;
use crate::io::json::Value;
use crate::model::{EventType, Identity};
use crate::read::Out;

/// Receives a converted file's records with their lines. Returns false to stop.
pub type Feed<'a> = dyn FnMut(&[u8], Option<u64>) -> bool + 'a;

/// How much of a converted file is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    /// Records that no identity depends on may be left out.
    Heads,
}

/// How well a file stands for its agent, when several hold that agent's records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Primary,
    /// As good, but set aside by the harness.
    Shelved,
    /// It holds less, or is of an older form.
    Secondary,
    /// It speaks only for what another file lacks, so it is never read alone.
    Supplement,
}

/// A brief without the markup around it.
pub struct BriefText<'a> {
    pub words: &'a str,
    /// What the spawning call gave as the agent's description, if the markup repeats it.
    pub description: Option<&'a str>,
}

/// One program that writes transcripts.
///
/// No method may write, panic on a file's content, or fail because a file is missing: a look-up
/// that finds nothing returns nothing. Any thread may call them at any time.
#[allow(unused_variables)]
pub trait Harness: Sync {
    /// Its fixed facts.
    fn description(&self) -> &'static Description;

    /// Starts on a file, filling in as much of `identity` as its path and its side files give.
    ///
    /// The fast search makes a reader for each candidate line, with a shallow `context`, so this
    /// must then be cheap.
    fn reader<'a>(
        &self,
        source: &'a Source,
        context: Context<'a>,
        identity: &mut Identity,
    ) -> Box<dyn Reader + 'a>;

    // Where its files are.

    /// Where it may keep its files under a home, on any system. They need not exist.
    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Roots that have no fixed place, found by looking through a home. They must exist.
    fn scattered_roots(&self, home: &Home) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether a folder is one of its roots, although it also looks like a home.
    fn is_root(&self, folder: &Path) -> bool {
        false
    }

    /// What else to walk for a PATH that holds only pointers to sessions that lie elsewhere.
    fn roots_behind(&self, path: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    // What a file is.

    /// What a file is, if its place leaves no doubt that it is this harness's. It is called for
    /// every file of a walk, so it should look at the disk only for rare names.
    fn classify(&self, parts: &PathParts) -> Option<Class> {
        None
    }

    /// Why a folder is not to be entered, in words for the account.
    fn prune(&self, folder: &PathParts) -> Option<&'static str> {
        None
    }

    /// Whether a record can only be this harness's. This places loose files, and tells a whole
    /// record from an object inside a damaged one.
    fn sniff(&self, record: Value) -> bool {
        false
    }

    /// Whether a record is that of another program, whose other records would pass for this one's.
    /// A loose file that has one before any record of ours is of an unknown harness.
    fn is_look_alike(&self, record: Value) -> bool {
        false
    }

    /// Whether a loose SQLite file with these tables is this harness's.
    fn sniff_database(&self, tables: &[String]) -> bool {
        false
    }

    /// How well this transcript stands for its agent, judged by its place.
    fn standing(&self, parts: &PathParts) -> Standing {
        Standing::Primary
    }

    /// Whose words a `Class::Text` file holds.
    fn text_is(&self, parts: &PathParts) -> EventType {
        EventType::Context
    }

    /// Whether a file says that this harness had another one do some work. A scan collects these
    /// whatever its filters are, for the harness's Python module to follow.
    fn is_handoff(&self, source: &Source) -> bool {
        false
    }

    // Ids.

    /// The id of the session or thread that a file's place names. It may be wrong for a renamed
    /// file, so it is used to choose what to read first and never as proof of a miss.
    fn id_in_path<'a>(&self, parts: &'a PathParts) -> Option<&'a str> {
        None
    }

    /// Whether a file's place proves it a subagent of the session that `id_in_path` names. A
    /// listing then leaves it unopened.
    fn is_subagent_by_place(&self, parts: &PathParts) -> bool {
        false
    }

    /// If `prefix` starts an id that only this harness's app uses: the ids, or the start of the
    /// id, that the records of the sessions it fits have.
    fn recorded_ids(&self, prefix: &str, roots: &[PathBuf]) -> Option<Vec<String>> {
        None
    }

    // A transcript's relatives. A path that is returned need not exist.

    /// The type of this transcript's agent, if only a file beside it says that.
    fn agent_type(&self, path: &Path) -> Option<String> {
        None
    }

    /// The files likeliest to hold the call that spawned this agent. It is asked for each file
    /// with a hit, so it must be cheap; `family` is tried next.
    fn parents(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether a quick look shows that this transcript is among the `parents` of others. It only
    /// says that its outline is worth gathering early.
    fn has_subagents(&self, path: &Path) -> bool {
        false
    }

    /// Every transcript of the same session, the main one first, and `path` among them.
    fn family(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        vec![path.to_owned()]
    }

    /// The files that this one may have copied history from.
    fn originals(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        self.family(path, identity, context)
    }

    // Side files.

    /// The files and folders that go with a transcript or a session's metadata. An archive takes
    /// them too, when it is given that file alone.
    fn companions(&self, path: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The transcript or database that a side file goes with, if its place names one.
    fn accompanied(&self, parts: &PathParts) -> Option<PathBuf> {
        None
    }

    /// What a file that is no transcript says about its session.
    fn side_identity(&self, source: &Source, context: Context) -> Identity {
        let mut identity = Identity::default();
        self.reader(source, context, &mut identity);
        identity
    }

    /// How it saves an output that is too long for a transcript, if its results say where.
    fn spills(&self) -> Option<&dyn Spills> {
        None
    }

    // Records.

    /// A record's place in the conversation, if lines can be written out of order. Records that
    /// have one reach the reader sorted by it.
    fn order(&self, record: Value) -> Option<i64> {
        None
    }

    /// Undoes what the harness did to a brief between the spawning call and the agent's file.
    fn brief_text<'a>(&self, recorded: &'a str) -> BriefText<'a> {
        BriefText { words: recorded, description: None }
    }

    /// The part of a failed or refused call's output that says what went wrong, without the
    /// lines that the harness puts before it.
    fn error_text<'a>(&self, output: &'a str) -> &'a str {
        output
    }

    /// Turns a `Class::Database` or `Class::Converted` file into JSON records for the reader. It
    /// stops when `feed` returns false. An error makes a miss inconclusive.
    fn convert(
        &self,
        source: &Source,
        opened: &Opened,
        extent: Extent,
        feed: &mut Feed,
    ) -> io::Result<()> {
        Err(io::Error::other("no reader for this format"))
    }
}

/// A state machine from one file's records to events.
#[allow(unused_variables)]
pub trait Reader {
    /// Sets `out.state.stamp`, adds to `out.state.identity`, and says what the record holds.
    ///
    /// A string that no event carries is still searched, as context. Which text a record offers
    /// must not depend on earlier records: the fast search shows a new reader single records, and
    /// a resumed reading skips those between the header and its offset.
    fn record(&mut self, record: Value, out: &mut Out);

    /// Sees bytes that do not parse, in case what is left of them says whose file this is. They
    /// are searched and reported whatever it does.
    fn fragment(&mut self, bytes: &[u8], out: &mut Out) {}

    /// Called once at the end, also when the reading was stopped early.
    fn finish(&mut self, out: &mut Out) {}
}
