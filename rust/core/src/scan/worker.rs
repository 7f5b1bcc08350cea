//! One thread of a scan: it runs the task on each file that it is given, and counts the file.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;
use xxhash_rust::xxh3::xxh3_64;

use super::filter::{latest_record, starts_id};
use super::walk::Visitor;
use super::{Account, Entry, Shard, Shared, Status};
use crate::harness::{self, Class, source, with_parts};
use crate::io::disk::{self, Opened, Window};
use crate::model::time::Micros;

/// What a scan does with each file. One task serves all threads.
pub trait Task: Send + Sync {
    /// Whether to be given files of this class. The rest are counted as skipped.
    fn wants(&self, class: Class) -> bool {
        class.is_searched()
    }

    /// How long before `since` a record can still bear on the answer. None if any record can.
    fn look_back(&self) -> Option<Micros> {
        None
    }

    /// Handles one file that passed the filters on its name and place, and says how to count it.
    /// Output goes to `worker.outbox`. An error or a panic counts the file as failed.
    fn file(&self, entry: &mut Entry, worker: &mut Worker) -> io::Result<Status>;

    /// Runs once, on one thread, after the last file, even if the scan was cancelled.
    fn finish(&self, _worker: &mut Worker) {}
}

/// Output about one file. Paths stay out of the JSON because they need not be UTF-8.
#[derive(Debug, Default)]
pub struct Chunk {
    pub path: PathBuf,
    /// For a spill file or another side file, the transcript that it goes with.
    pub transcript: Option<PathBuf>,
    /// The files likeliest to hold the call that spawned the transcript's agent.
    pub parents: Vec<PathBuf>,
    /// The body that `wire` gives for the job.
    pub json: Vec<u8>,
}

#[derive(Default)]
struct Progress {
    files: u64,
    bytes: u64,
}

/// Gathers chunks into batches, so that the reader is not woken for every file.
pub struct Outbox {
    sender: Sender<Vec<Chunk>>,
    batch: Vec<Chunk>,
    bytes: usize,
    sent: Option<Instant>,
}

impl Outbox {
    pub fn push(&mut self, chunk: Chunk) {
        self.bytes += chunk.json.len() + 256;
        self.batch.push(chunk);
        if self.bytes > 128 << 10 {
            self.flush();
        }
    }

    pub(super) fn flush(&mut self) {
        if !self.batch.is_empty() {
            // The reader goes away only after it has cancelled the scan.
            let _ = self.sender.send(std::mem::take(&mut self.batch));
            (self.bytes, self.sent) = (0, Some(Instant::now()));
        }
    }

    fn flush_if_due(&mut self) {
        if !self.batch.is_empty()
            && self.sent.is_none_or(|sent| sent.elapsed() > Duration::from_millis(20))
        {
            self.flush();
        }
    }
}

pub struct Worker<'a> {
    pub shared: &'a Shared,
    pub account: Account,
    pub window: Window,
    pub outbox: Outbox,
    task: &'a dyn Task,
    /// Progress that is not yet published: a shared counter is slow to touch for every file.
    unpublished: Progress,
}

impl<'a> Worker<'a> {
    pub(super) fn new(shared: &'a Shared, task: &'a dyn Task, sender: Sender<Vec<Chunk>>) -> Self {
        Self {
            shared,
            account: Account { listing: shared.listing.then(Vec::new), ..Account::default() },
            window: Window::default(),
            outbox: Outbox { sender, batch: Vec::new(), bytes: 0, sent: None },
            task,
            unpublished: Progress::default(),
        }
    }

    /// Opens a file and makes sure of its harness, or says why it is not to be read.
    pub fn open(&mut self, entry: &mut Entry) -> io::Result<Result<Opened, Status>> {
        let opened = entry.open()?;
        if opened.stat.size > 4 << 20 {
            self.outbox.flush();
        }
        let source = &mut entry.source;
        let packed = |path: &Path| {
            let kinds = ["zip", "tar", "tgz", "gz", "zst", "xz", "bz2", "7z"];
            path.extension().is_some_and(|own| kinds.iter().any(|kind| own == *kind))
        };
        match harness::detect(source, &opened, &mut self.window, self.shared.context()) {
            Ok(true) => {}
            Ok(false) if entry.named && source.class == Class::Unknown => {
                source.class = Class::Text
            }
            Ok(false) if source.class != Class::Unknown => {}
            // A packed file may well hold transcripts; a document that happens to be a zip does not.
            Err(error) if source.class != Class::Unknown || entry.named || packed(&source.path) => {
                return Err(error);
            }
            _ => return Ok(Err(Status::Skipped(source::NOT_A_TRANSCRIPT))),
        }
        let admitted = self.shared.filter.admits_harness(source.harness());
        Ok(if admitted { Ok(opened) } else { Err(Status::Filtered) })
    }

    fn is_mine(&self, path: &dyn Fn() -> PathBuf) -> bool {
        let share = |count| xxh3_64(path().as_os_str().as_encoded_bytes()) % count;
        self.shared.shard.is_none_or(|Shard { index, count }| share(count) == index)
    }

    fn is_filtered(&self, entry: &Entry) -> bool {
        let (source, filter) = (&entry.source, &self.shared.filter);
        let other_session = |prefix: &String| {
            with_parts(&source.path, |parts| {
                source.harness().id_in_path(parts).is_some_and(|id| !starts_id(prefix, id))
            })
        };
        let name = || source.path.file_name().unwrap_or_default();
        source.harness.is_some_and(|harness| !filter.admits_harness(harness))
            || self.shared.globs.as_ref().is_some_and(|globs| !globs.is_match(name()))
            || filter.by_name && filter.session_id.as_ref().is_some_and(other_session)
    }

    /// The size of a file that has not changed for too long to hold a record that matters.
    fn size_if_too_old(&self, entry: &Entry) -> Option<u64> {
        let earliest = self.shared.filter.since?.saturating_sub(self.task.look_back()?);
        // A database's news lie in its log, and only its content says what an unknown file is.
        let is_told = !matches!(entry.source.class, Class::Database | Class::Unknown);
        let stat = is_told.then(|| entry.stat().ok())??;
        (latest_record(&stat)? < earliest).then_some(stat.size)
    }
}

impl Visitor for Worker<'_> {
    fn wants(&self, class: Class) -> bool {
        self.task.wants(class)
    }

    fn file(&mut self, mut entry: Entry) {
        if !self.is_mine(&|| entry.source.path.clone()) {
            return;
        }
        if entry.source.harness().is_handoff(&entry.source) {
            self.account
                .handoffs
                .push((entry.source.description().name, entry.source.path.clone()));
        }
        let task = self.task;
        let status = if self.is_filtered(&entry) {
            Status::Filtered
        } else if let Some(size) = self.size_if_too_old(&entry) {
            // Its time has answered the question, so a miss can still be conclusive.
            self.account.transcripts += u64::from(size > 0 && entry.source.class.is_conversation());
            self.account.too_old += 1;
            Status::Filtered
        } else {
            match catch_unwind(AssertUnwindSafe(|| task.file(&mut entry, self))) {
                Ok(Ok(status)) => status,
                Ok(Err(error)) if error.kind() == io::ErrorKind::NotFound => {
                    Status::Failed("the file vanished during the scan".into())
                }
                Ok(Err(error)) => Status::Failed(disk::describe(&error)),
                Err(_) => Status::Failed(
                    "internal error while reading this file; please report it".into(),
                ),
            }
        };
        if let Status::Read(bytes) | Status::Indexed(bytes) = status {
            let is_transcript = bytes > 0 && entry.source.class.is_conversation();
            self.account.transcripts += u64::from(is_transcript);
            self.account.unclaimed += u64::from(entry.source.harness.is_none());
            self.unpublished.files += 1;
            self.unpublished.bytes += bytes;
            if self.unpublished.files >= 64 || self.unpublished.bytes >= 8 << 20 {
                let Progress { files, bytes } = std::mem::take(&mut self.unpublished);
                self.shared.advance(files, bytes);
            }
        }
        self.account.count(|| entry.source.path.clone(), status);
        self.window.reset(0);
        self.outbox.flush_if_due();
    }

    fn other(&mut self, path: &dyn Fn() -> PathBuf, status: Status) {
        if self.is_mine(path) {
            self.account.count(path, status);
        }
    }

    fn cancelled(&self) -> bool {
        self.shared.cancelled.load(Relaxed)
    }
}
