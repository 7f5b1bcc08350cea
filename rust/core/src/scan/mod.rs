//! A running scan: threads that walk the roots, run a task on each file and stream its output.
//!
//! The threads belong to one scan. A shared pool would hang in a forked child.

mod account;
mod filter;
mod kept;
mod walk;
mod worker;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::Duration;

pub use account::{Account, Status};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};
pub use filter::{Filter, Period, Work, latest_record};
use globset::GlobSet;
pub use kept::Kept;
use serde::Deserialize;
pub use walk::Entry;
use walk::{Visitor, Walk};
pub use worker::{Chunk, Task, Worker};

use crate::harness::{Context, Memo};
use crate::io::{Limits, thread};
use crate::search::mask::{Masker, Masking};
use crate::search::query::BadPattern;

/// What a scan takes, whatever its task is.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub filter: Filter,
    pub masking: Masking,
    pub threads: Option<usize>,
    /// Name every file in the account.
    pub listing: bool,
    pub shard: Option<Shard>,
    #[serde(skip)]
    pub roots: Vec<PathBuf>,
    #[serde(skip)]
    pub limits: Limits,
    /// The many small scans of one join share their look-ups, which can take a whole store.
    #[serde(skip)]
    pub memo: Arc<Memo>,
    /// Set if joins follow, which will want the outlines of the parents of what was found.
    #[serde(skip)]
    pub outlines: Option<Arc<Kept>>,
}

/// One of `count` shares of the files, which together are all of them.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

/// Why a scan cannot start. `pattern` is the index of the pattern at fault.
#[derive(Debug)]
pub struct Refusal {
    pub pattern: Option<usize>,
    pub reason: String,
}

impl From<BadPattern> for Refusal {
    fn from(BadPattern { index, reason }: BadPattern) -> Self {
        Self { pattern: Some(index), reason }
    }
}

/// What the threads of a scan share.
pub struct Shared {
    pub filter: Filter,
    pub masker: Masker,
    pub threads: usize,
    pub outlines: Option<Arc<Kept>>,
    roots: Vec<PathBuf>,
    globs: Option<GlobSet>,
    shard: Option<Shard>,
    listing: bool,
    limits: Limits,
    memo: Arc<Memo>,
    cancelled: AtomicBool,
    files: AtomicU64,
    bytes: AtomicU64,
}

impl Shared {
    pub fn context(&self) -> Context<'_> {
        Context { memo: Some(&self.memo), limits: self.limits, cancelled: &self.cancelled }
    }

    /// Whether a file that a join led to is one of those that were asked for.
    pub fn covers(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default();
        self.roots.iter().any(|root| path.starts_with(root))
            && self.globs.as_ref().is_none_or(|globs| globs.is_match(name))
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn advance(&self, files: u64, bytes: u64) {
        self.files.fetch_add(files, Relaxed);
        self.bytes.fetch_add(bytes, Relaxed);
    }
}

fn run(shared: &Shared, task: &dyn Task, sender: &Sender<Vec<Chunk>>) -> Account {
    let worker = || Worker::new(shared, task, sender.clone());
    let mut main = worker();
    let walk = Walk::new(&shared.roots, &mut main);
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
    pub fn start(settings: Settings, task: Box<dyn Task>) -> Result<Self, Refusal> {
        let refuse = |reason: String| Refusal { pattern: None, reason };
        // Beyond this many threads the kernel's locks cost more than the threads gain.
        let cores = || thread::available_parallelism().map_or(1, |cores| cores.get().min(16));
        let shared = Arc::new(Shared {
            globs: settings.filter.globs().map_err(refuse)?,
            filter: settings.filter,
            roots: settings.roots,
            masker: Masker::new(&settings.masking)?,
            threads: settings.threads.unwrap_or_else(cores).clamp(1, 256),
            shard: settings.shard.filter(|shard| shard.count > 0),
            listing: settings.listing,
            limits: settings.limits,
            memo: settings.memo,
            outlines: settings.outlines,
            cancelled: false.into(),
            files: 0.into(),
            bytes: 0.into(),
        });
        let (sender, receiver) = bounded(16);
        let own = shared.clone();
        let handle = thread().spawn(move || run(&own, &*task, &sender));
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
        self.shared.cancel();
        drop(self.receiver);
        self.handle.join().ok()
    }
}
