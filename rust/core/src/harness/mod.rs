//! The harnesses. docs/adding-a-harness.md shows how to add one.

mod antigravity;
mod claude_code;
mod claude_desktop;
mod codex;
mod copilot;
mod cowork;
mod cursor;
mod lingtai;

use std::collections::{HashMap, HashSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use crate::Limits;
use crate::disk::{Input, Opened, Window};
use crate::event::{Identity, What};
use crate::json::Value;
use crate::layout::{Class, Source, Spot};
use crate::records::{Piece, Records};
use crate::roots::Home;
use crate::time;
use crate::transcript::{self, Header, Out};

/// In the order in which they are asked: Cowork's files lie in a Claude Code layout.
pub static ALL: &[&dyn Harness] = &[
    &cowork::Cowork,
    &claude_desktop::Desktop,
    &cursor::Cursor,
    &copilot::Copilot,
    &codex::Codex,
    &antigravity::Antigravity,
    &lingtai::LingTai,
    &claude_code::ClaudeCode,
];

/// Receives a converted file's records with their lines. Returns false to stop.
pub type Feed<'a> = dyn FnMut(&[u8], Option<u64>) -> bool + 'a;

/// Where the result that refers to a spill file may be.
pub struct SpillOwner {
    /// What that result says, such as the file's name.
    pub mention: String,
    pub transcripts: Vec<PathBuf>,
}

#[allow(unused_variables)]
pub trait Harness: Sync {
    fn name(&self) -> &'static str;

    /// Where it keeps its files under a home, on any system.
    fn roots(&self, home: &Home) -> Vec<PathBuf>;

    /// What a file is, if its place says that it belongs to this harness.
    fn classify(&self, spot: &Spot) -> Option<Class>;

    /// Whether a record can only be this harness's.
    fn sniff(&self, record: Value) -> bool;

    /// Starts on a file, filling in as much of its identity as its path gives.
    fn reader<'a>(
        &self,
        source: &'a Source,
        context: Context<'a>,
        identity: &mut Identity,
    ) -> Box<dyn Reader + 'a>;

    /// The files likeliest to hold the call that spawned this agent. Must be cheap.
    fn parents(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Every transcript of the same session, the main one first.
    fn family(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        vec![path.to_owned()]
    }

    /// The files that this one may have copied history from.
    fn originals(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        self.family(path, identity, context)
    }

    /// The id of the session or thread that a file's place names.
    fn id_in_path<'a>(&self, spot: &'a Spot) -> Option<&'a str> {
        None
    }

    /// Whether a file's place proves it a subagent of the session that `id_in_path` names.
    fn is_subagent_by_place(&self, spot: &Spot) -> bool {
        false
    }

    /// Whether an agent's id is accepted where a session's id is asked for.
    fn agents_are_threads(&self) -> bool {
        true
    }

    /// Whether a command can be stored as separate words, so that a phrase is not in the bytes.
    fn splits_words(&self) -> bool {
        false
    }

    /// Whether records may say that text was left out, which only parsing them reveals.
    fn cuts_text(&self) -> bool {
        false
    }

    /// Whether a session's title is in its last records rather than its header.
    fn titles_last(&self) -> bool {
        false
    }

    /// A record's place, if lines can be out of order.
    fn order(&self, record: Value) -> Option<i64> {
        None
    }

    /// Whether a file names sessions of another harness that this one started.
    fn is_landmark(&self, source: &Source) -> bool {
        false
    }

    /// Why a folder is not to be entered.
    fn prune(&self, folder: &Spot) -> Option<&'static str> {
        None
    }

    fn spill_owner(&self, spot: &Spot, context: Context) -> Option<SpillOwner> {
        None
    }

    /// Whose words a `Class::Text` file holds.
    fn text_is(&self, spot: &Spot) -> What {
        What::Context
    }

    /// Turns a `Class::Converted` file into JSON records for the reader.
    fn convert(&self, source: &Source, opened: &Opened, feed: &mut Feed) -> io::Result<()> {
        Err(io::Error::other("no reader for this format"))
    }

    /// The same, but it may leave out the records that no identity depends on.
    fn convert_heads(&self, source: &Source, opened: &Opened, feed: &mut Feed) -> io::Result<()> {
        self.convert(source, opened, feed)
    }
}

/// A state machine from records to events.
///
/// A string that no event carries is still searched, as context. Which text a record offers
/// must not depend on earlier records, because the fast search shows a reader single records.
pub trait Reader {
    fn record(&mut self, record: Value, out: &mut Out);

    /// Sees bytes that do not parse, in case what is left of them says whose file this is.
    fn fragment(&mut self, _bytes: &[u8], _out: &mut Out) {}

    fn finish(&mut self, _out: &mut Out) {}
}

/// What one look-up found: names, each with the files it leads to.
pub type Table = HashMap<String, Vec<PathBuf>>;
/// Hashes of the ids of a file's records.
pub type Marks = HashSet<u64>;
type Slot = Arc<OnceLock<Arc<Table>>>;

/// Look-ups that several files need, made once in a scan.
#[derive(Default)]
pub struct Memo {
    tables: Mutex<HashMap<(&'static str, PathBuf), Slot>>,
    marks: Mutex<VecDeque<(PathBuf, Arc<Marks>)>>,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// Absent when a reader must not look beyond its file, which keeps look-ups from recursing.
    pub memo: Option<&'a Memo>,
    pub limits: Limits,
    pub cancelled: &'a AtomicBool,
}

impl Context<'_> {
    pub fn shallow(self) -> Self {
        Self { memo: None, ..self }
    }

    pub fn is_cancelled(self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// The table `topic` for `place`, built by the first thread that asks.
    pub fn table(
        self,
        topic: &'static str,
        place: &Path,
        build: impl FnOnce() -> Table,
    ) -> Arc<Table> {
        let Some(memo) = self.memo else { return Arc::default() };
        let slot = {
            let mut slots = memo.tables.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            if slots.len() >= 1024 {
                // Tables that are in use stay; the rest can be built again.
                slots.retain(|_, slot| slot.get().is_none_or(|table| table.len() > 256));
            }
            slots.entry((topic, place.to_owned())).or_default().clone()
        };
        slot.get_or_init(|| Arc::new(build())).clone()
    }

    /// The marks of `file`. Only a few files' are kept: those who ask lie next to each other.
    pub fn marks(self, file: &Path, build: impl FnOnce() -> Marks) -> Arc<Marks> {
        let Some(memo) = self.memo else { return Arc::default() };
        let recent = || memo.marks.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let known = recent().iter().find(|(path, _)| path == file).map(|(_, marks)| marks.clone());
        known.unwrap_or_else(|| {
            let (marks, mut recent) = (Arc::new(build()), recent());
            recent.truncate(15);
            recent.push_front((file.to_owned(), marks.clone()));
            marks
        })
    }

    /// Another file's identity, from its own header alone.
    pub fn header(self, path: &Path) -> Option<Identity> {
        Some(transcript::look_up(path, self.shallow(), &mut Header)?.identity)
    }
}

/// Finds the harness of a file whose place does not name one. False if it is no transcript.
pub fn detect(
    source: &mut Source,
    opened: &Opened,
    window: &mut Window,
    context: Context,
) -> io::Result<bool> {
    if source.harness.is_some() && source.class != Class::Unknown {
        return Ok(true);
    }
    let mut input = Input::decoded(opened, context.limits.decompressed)?;
    window.reset(0);
    while window.bytes().len() < 512 && window.fill(&mut input, 512) {}
    if window.bytes().starts_with(b"SQLite format 3\0") {
        (source.class, source.harness) = (Class::Converted, Some(&cursor::Cursor as _));
        return Ok(true);
    }
    if window.bytes().get(257..262) == Some(b"ustar") {
        return Err(io::Error::other("tar is not supported; unpack it first"));
    }
    // A crash can leave a run of NUL where a file's first blocks were.
    while window.offset < 1 << 20 && window.bytes().iter().all(|&byte| byte == 0) {
        window.consume(window.bytes().len());
        if !window.fill(&mut input, 64 << 10) {
            break;
        }
    }
    // Most files of unknown kind are no transcripts, and some of them are very large.
    if source.class == Class::Unknown && !window.bytes().contains(&b'{') {
        return Ok(false);
    }
    let sniff = |record: Value| ALL.iter().copied().find(|harness| harness.sniff(record));
    let (mut found, mut tries) = (None, if source.class == Class::Unknown { 20 } else { 2000 });
    let records = Records {
        input: &mut input,
        window,
        line_limit: context.limits.line,
        is_record: &|record| sniff(record).is_some(),
        cancelled: context.cancelled,
    };
    records.read(&mut |piece, _| {
        if let Piece::Record(record) = piece {
            found = sniff(record);
        }
        tries -= 1;
        found.is_none() && tries > 0
    });
    if found.is_some() {
        (source.class, source.harness) = (Class::Transcript, found);
    }
    Ok(found.is_some())
}

/// Records that no harness claims. They are searched as context rather than passed over.
pub struct Unrecognised;

impl Harness for Unrecognised {
    fn name(&self) -> &'static str {
        ""
    }

    fn roots(&self, _: &Home) -> Vec<PathBuf> {
        Vec::new()
    }

    fn classify(&self, _: &Spot) -> Option<Class> {
        None
    }

    fn sniff(&self, _: Value) -> bool {
        false
    }

    fn reader<'a>(&self, _: &'a Source, _: Context<'a>, _: &mut Identity) -> Box<dyn Reader + 'a> {
        Box::new(LogReader)
    }
}

/// Reads a `Class::Log` file: context, with the time, session and folder that a line names.
pub struct LogReader;

impl Reader for LogReader {
    fn record(&mut self, record: Value, out: &mut Out) {
        use crate::event::assign;
        let stamp = &mut out.state.stamp;
        let [timestamp, ts, cwd, project, workspace] =
            record.pick(["timestamp", "ts", "cwd", "project", "workspace"]);
        stamp.time = time::read(timestamp.or(ts));
        assign(&mut stamp.cwd, cwd.or(project).or(workspace));
        if out.state.identity.session_id.is_none() {
            assign(&mut stamp.session, record.any(&["sessionId", "session_id", "conversationId"]));
        }
    }
}

/// The number that follows `marker`, as in "exit code 2".
fn number_after(text: &str, marker: &str) -> Option<i64> {
    let rest = text.split_once(marker)?.1.trim_start();
    let end = rest.find(|c: char| !c.is_ascii_digit() && c != '-').unwrap_or(rest.len());
    rest[..end].parse().ok()
}

/// The id at the start of `text`.
fn leading_id(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"-_@".contains(c));
    &text[..end.unwrap_or(text.len())]
}

fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}
