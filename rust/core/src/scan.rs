//! A running scan: threads that walk the roots, run a task on each file and stream its output.
//!
//! The threads belong to one scan. A shared pool would hang in a forked child.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};
use globset::GlobSet;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::Limits;
use crate::account::{Account, Status};
use crate::disk::{self, Opened, Window};
use crate::filter::Filter;
use crate::harness::{self, Context, Memo};
use crate::layout::{self, Class, with_spot};
use crate::mask::{Masker, Masking};
use crate::task::{Job, Task};
pub use crate::walk::Found;
use crate::walk::{Visitor, Walk};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub job: Job,
    #[serde(default)]
    pub filter: Filter,
    #[serde(default)]
    pub masking: Masking,
    #[serde(default)]
    pub threads: Option<usize>,
    /// Name every file in the account.
    #[serde(default)]
    pub listing: bool,
    /// Take only share `.0` of `.1` of the files.
    #[serde(default)]
    pub shard: Option<(u64, u64)>,
    #[serde(skip)]
    pub roots: Vec<PathBuf>,
    /// Index folders to use or, for `Job::Index`, the one to build.
    #[serde(skip)]
    pub indexes: Vec<PathBuf>,
    #[serde(skip)]
    pub limits: Limits,
}

/// Why a request cannot run. `pattern` is the index of the pattern at fault.
#[derive(Debug)]
pub struct Refusal {
    pub pattern: Option<usize>,
    pub reason: String,
}

impl From<(usize, String)> for Refusal {
    fn from((pattern, reason): (usize, String)) -> Self {
        Self { pattern: Some(pattern), reason }
    }
}

/// Output about one file. Paths stay out of the JSON because they need not be UTF-8.
pub struct Chunk {
    pub path: PathBuf,
    pub related: Vec<PathBuf>,
    pub json: Vec<u8>,
}

/// What the threads of a scan share.
pub struct Shared {
    pub filter: Filter,
    pub masker: Masker,
    pub threads: usize,
    globs: Option<GlobSet>,
    shard: Option<(u64, u64)>,
    listing: bool,
    limits: Limits,
    memo: Memo,
    cancelled: AtomicBool,
    files: AtomicU64,
    bytes: AtomicU64,
}

impl Shared {
    pub fn context(&self) -> Context<'_> {
        Context { memo: Some(&self.memo), limits: self.limits, cancelled: &self.cancelled }
    }

    pub fn advance(&self, files: u64, bytes: u64) {
        self.files.fetch_add(files, Relaxed);
        self.bytes.fetch_add(bytes, Relaxed);
    }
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

    fn flush(&mut self) {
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
    unpublished: (u64, u64),
}

impl Worker<'_> {
    /// Opens a file and makes sure of its harness, or says why it is not to be read.
    pub fn open(&mut self, found: &mut Found) -> io::Result<Result<Opened, Status>> {
        let opened = found.open()?;
        if opened.stat.size > 4 << 20 {
            self.outbox.flush();
        }
        let source = &mut found.source;
        let unknown = source.class == Class::Unknown;
        let packed = |path: &Path| {
            let kinds = ["zip", "tar", "tgz", "gz", "zst", "xz", "bz2", "7z"];
            path.extension().is_some_and(|own| kinds.iter().any(|kind| own == *kind))
        };
        match harness::detect(source, &opened, &mut self.window, self.shared.context()) {
            Ok(true) => {}
            Ok(false) if found.named && unknown => source.class = Class::Text,
            Ok(false) if !unknown => {}
            // A packed file may well hold transcripts; a document that happens to be a zip does not.
            Err(error) if !unknown || found.named || packed(&source.path) => return Err(error),
            _ => return Ok(Err(Status::Skipped(layout::NOT_A_TRANSCRIPT))),
        }
        let admitted = self.shared.filter.admits_harness(source.harness());
        Ok(if admitted { Ok(opened) } else { Err(Status::Filtered) })
    }

    fn is_mine(&self, path: &dyn Fn() -> PathBuf) -> bool {
        let share = |count| xxh3_64(path().as_os_str().as_encoded_bytes()) % count;
        self.shared.shard.is_none_or(|(index, count)| share(count) == index)
    }

    fn is_filtered(&self, found: &Found) -> bool {
        let (source, filter) = (&found.source, &self.shared.filter);
        let other_session = |prefix: &String| {
            with_spot(&source.path, |spot| {
                source.harness().id_in_path(spot).is_some_and(|id| !id.starts_with(prefix))
            })
        };
        let name = || source.path.file_name().unwrap_or_default();
        source.harness.is_some_and(|harness| !filter.admits_harness(harness))
            || self.shared.globs.as_ref().is_some_and(|globs| !globs.is_match(name()))
            || filter.by_name && filter.session_id.as_ref().is_some_and(other_session)
    }
}

impl Visitor for Worker<'_> {
    fn wants(&self, class: Class) -> bool {
        self.task.wants(class)
    }

    fn file(&mut self, mut found: Found) {
        if !self.is_mine(&|| found.source.path.clone()) {
            return;
        }
        if found.source.harness().is_landmark(&found.source) {
            self.account.landmarks.push(found.source.path.clone());
        }
        let task = self.task;
        let status = if self.is_filtered(&found) {
            Status::Filtered
        } else {
            match catch_unwind(AssertUnwindSafe(|| task.file(&mut found, self))) {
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
            self.unpublished = (self.unpublished.0 + 1, self.unpublished.1 + bytes);
            if self.unpublished.0 >= 64 || self.unpublished.1 >= 8 << 20 {
                let (files, bytes) = std::mem::take(&mut self.unpublished);
                self.shared.advance(files, bytes);
            }
        }
        self.account.count(|| found.source.path.clone(), status);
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

/// Deeply nested records and shell commands are handled by recursion.
pub fn thread() -> thread::Builder {
    thread::Builder::new().name("agentspoor".into()).stack_size(8 << 20)
}

fn run(
    roots: &[PathBuf],
    shared: &Shared,
    task: &dyn Task,
    sender: &Sender<Vec<Chunk>>,
) -> Account {
    let worker = || Worker {
        shared,
        account: Account { listing: shared.listing.then(Vec::new), ..Account::default() },
        window: Window::default(),
        outbox: Outbox { sender: sender.clone(), batch: Vec::new(), bytes: 0, sent: None },
        task,
        unpublished: (0, 0),
    };
    let mut main = worker();
    let walk = Walk::new(roots, &mut main);
    thread::scope(|scope| {
        let help = || {
            let mut helper = worker();
            walk.work(&mut helper);
            helper.outbox.flush();
            helper.account
        };
        let helpers: Vec<_> =
            (1..shared.threads).filter_map(|_| thread().spawn_scoped(scope, help).ok()).collect();
        walk.work(&mut main);
        for helper in helpers {
            main.account
                .merge(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
    });
    task.finish(&mut main);
    main.outbox.flush();
    main.account.incomplete |= main.cancelled();
    main.account
}

pub enum Poll {
    Chunks(Vec<Chunk>),
    Waiting,
    Done,
}

pub struct Scan {
    shared: Arc<Shared>,
    receiver: Receiver<Vec<Chunk>>,
    handle: JoinHandle<Account>,
}

impl Scan {
    pub fn start(request: Request) -> Result<Self, Refusal> {
        let refuse = |reason: String| Refusal { pattern: None, reason };
        let task = request.job.task(&request.indexes)?;
        // Beyond this many threads the kernel's locks cost more than the threads gain.
        let cores = || thread::available_parallelism().map_or(1, |cores| cores.get().min(16));
        let shared = Arc::new(Shared {
            globs: request.filter.globs().map_err(refuse)?,
            filter: request.filter,
            masker: Masker::new(&request.masking)?,
            threads: request.threads.unwrap_or_else(cores).clamp(1, 256),
            shard: request.shard.filter(|&(_, count)| count > 0),
            listing: request.listing,
            limits: request.limits,
            memo: Memo::default(),
            cancelled: false.into(),
            files: 0.into(),
            bytes: 0.into(),
        });
        let (sender, receiver) = bounded(16);
        let own = shared.clone();
        let handle = thread().spawn(move || run(&request.roots, &own, &*task, &sender));
        Ok(Self {
            shared,
            receiver,
            handle: handle.map_err(|error| refuse(format!("cannot start a thread: {error}")))?,
        })
    }

    pub fn poll(&self, timeout: Duration) -> Poll {
        match self.receiver.recv_timeout(timeout) {
            Ok(chunks) => Poll::Chunks(chunks),
            Err(RecvTimeoutError::Timeout) => Poll::Waiting,
            Err(RecvTimeoutError::Disconnected) => Poll::Done,
        }
    }

    /// Files and bytes read so far.
    pub fn progress(&self) -> (u64, u64) {
        (self.shared.files.load(Relaxed), self.shared.bytes.load(Relaxed))
    }

    /// Stops the scan if it is still running. None means that a thread panicked.
    pub fn finish(self) -> Option<Account> {
        self.shared.cancelled.store(true, Relaxed);
        drop(self.receiver);
        self.handle.join().ok()
    }
}
