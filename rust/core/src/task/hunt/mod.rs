//! `hunt`: tries the rules on each transcript.
//!
//! Most transcripts raise nothing, so where a harness allows it a skim of the records that hold
//! calls comes first. Only a file in which that finds something is read for prompts and verdicts.

mod evidence;
mod fields;
mod hearing;
mod history;
mod memo;
mod sinks;
mod surroundings;
mod trial;

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use agentspoor_rules::Rules;
use xxhash_rust::xxh3::xxh3_64;

use self::memo::Memo;
use self::sinks::{Report, Skim, Wanted};
use self::surroundings::Surroundings;
use self::trial::Trial;
use super::to_json;
use crate::harness::{self, Class, Source, source};
use crate::io::disk::{Opened, Stat};
use crate::model::time::Micros;
use crate::read::{self, LineFilter};
use crate::scan::{Chunk, Entry, Refusal, Status, Task, Worker};
use crate::search::query::{Blame, Files, Prefilter};
use crate::wire::HuntJob;

const UNCHANGED: &str = "unchanged since the last run";
const NO_HARNESS: &str = "it is of an unknown harness, whose calls cannot be told";
/// A file's times move in ticks, so one that is this fresh may change again unnoticed.
const TICK: Duration = Duration::from_millis(20);

pub struct Hunt {
    job: HuntJob,
    rules: Arc<Rules>,
    protected: Option<Blame>,
    /// Whether a command that was followed from another folder may stand for this one.
    remembers: bool,
    /// By harness, which records a skim needs.
    marks: Vec<(&'static str, LineFilter)>,
    /// Each thread borrows one for each file.
    memos: Mutex<Vec<Memo>>,
    unparsed: AtomicU64,
}

/// Tells this version of a file from any other. None if it is too fresh for that.
fn version(source: &Source, stat: Stat) -> Option<u64> {
    let read_with_it = match source.class {
        Class::Database => {
            let mut log = source.path.clone().into_os_string();
            log.push("-wal");
            vec![log.into()]
        }
        Class::Converted => source.harness().companions(&source.path),
        _ => Vec::new(),
    };
    let others = read_with_it.iter().filter_map(|path: &PathBuf| path.metadata().ok());
    let stats: Vec<_> = [stat].into_iter().chain(others.map(|own| Stat::from(&own))).collect();
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as i64;
    let is_fresh = |own: &Stat| own.changed.abs_diff(now) < TICK.as_nanos() as u64;
    // The device's number may differ after a restart.
    let numbers = stats.iter().flat_map(|own| {
        [own.size, own.inode, own.modified as u64, own.changed as u64].map(u64::to_le_bytes)
    });
    let mut bytes = source.path.as_os_str().as_encoded_bytes().to_vec();
    bytes.extend(numbers.flatten());
    // SQLite's integers are signed.
    (!stats.iter().any(is_fresh)).then(|| xxh3_64(&bytes) >> 1)
}

impl Hunt {
    pub fn new(job: HuntJob) -> Result<Self, Refusal> {
        let rules =
            Rules::new(&job.selection).map_err(|reason| Refusal { pattern: None, reason })?;
        let files = Files { paths: job.selection.protect.clone(), ..Files::default() };
        let protected = rules.protected.map(|_| Blame::new(&files)).transpose()?;
        let descriptions = harness::ALL.iter().map(|harness| harness.description());
        let skims = rules.need_only_calls() && !job.naive;
        let marks = descriptions.filter(|own| skims && !own.call_marks.is_empty()).map(|own| {
            let marks = Prefilter::of_marks(own.call_marks);
            (own.name, Arc::new(move |bytes: &[u8]| marks.find(bytes)) as LineFilter)
        });
        let (marks, memos, unparsed) = (marks.collect(), Mutex::default(), 0.into());
        let remembers = !job.naive && !rules.see_current_directory();
        Ok(Self { job, rules, protected, remembers, marks, memos, unparsed })
    }

    /// Returns whether all of the file could be read.
    fn read(
        &self,
        source: &Source,
        opened: &Opened,
        memo: &mut Memo,
        worker: &mut Worker,
    ) -> io::Result<bool> {
        let (shared, mut window) = (worker.shared, std::mem::take(&mut worker.window));
        let around = Surroundings::new(shared, source, opened);
        let (mut wanted, mut unparsed, mut is_whole) = (Wanted::All, 0, true);
        if let Some((_, marks)) = self.marks.iter().find(|own| own.0 == source.description().name)
            && source.class == Class::Transcript
        {
            let mut skim = Skim::new(Trial::new(self, &around, memo, true), marks.clone());
            let state = read::read(source, opened, &mut window, shared.context(), &mut skim)?;
            unparsed = skim.trial.unparsed;
            wanted = if state.problems.is_empty() { skim.wanted() } else { Wanted::All };
        }
        if !wanted.is_nothing() {
            let mut report = Report::new(Trial::new(self, &around, memo, false), worker, wanted);
            let mut state = read::read(source, opened, &mut window, shared.context(), &mut report)?;
            unparsed = unparsed.max(report.trial.unparsed);
            is_whole = report.finish(&mut state);
        }
        worker.window = window;
        self.unparsed.fetch_add(unparsed, Relaxed);
        Ok(is_whole && !shared.context().is_cancelled())
    }
}

impl Task for Hunt {
    fn wants(&self, class: Class) -> bool {
        class.is_conversation()
    }

    fn look_back(&self) -> Option<Micros> {
        self.rules.look_back()
    }

    fn file(&self, entry: &mut Entry, worker: &mut Worker) -> io::Result<Status> {
        let mut current = None;
        if let Some(known) = &self.job.known {
            // Taken before the reading, so that whatever is written during it is read next time.
            current = entry.stat().ok().and_then(|stat| version(&entry.source, stat));
            if current.is_some_and(|own| known.contains(&own)) {
                worker.account.transcripts += 1;
                return Ok(Status::Skipped(UNCHANGED));
            }
        }
        let opened = match worker.open(entry)? {
            Ok(opened) => opened,
            Err(status) => return Ok(status),
        };
        let source = &entry.source;
        if source.harness.is_none() && opened.stat.size > 0 {
            return Ok(Status::Failed(NO_HARNESS.into()));
        } else if !source.class.is_conversation() {
            return Ok(Status::Skipped(source::NOT_A_TRANSCRIPT));
        }
        let memos = || self.memos.lock().unwrap_or_else(PoisonError::into_inner);
        let mut memo = memos().pop().unwrap_or_default();
        let is_whole = self.read(source, &opened, &mut memo, worker)?;
        memos().push(memo);
        if self.job.known.is_some() {
            let json = to_json(&current.filter(|_| is_whole && opened.stat.size > 0));
            worker.outbox.push(Chunk { path: source.path.clone(), json, ..Chunk::default() });
        }
        Ok(Status::Read(opened.stat.size))
    }

    fn finish(&self, worker: &mut Worker) {
        let count = self.unparsed.load(Relaxed);
        let calls = if count == 1 { "call has a command" } else { "calls have commands" };
        let note = format!("{count} {calls} that did not parse whole; the rules saw the pieces");
        worker.account.notes.extend((count > 0).then_some(note));
    }
}
