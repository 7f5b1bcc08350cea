//! The parallel walk. Hidden and ignored folders are entered: evidence lives in them.
//!
//! Links are gathered and followed after the real files, so that a file reached both ways is
//! read once, under its real name.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use crate::harness::Harness;
use crate::harness::source::{self, Class, PathParts, Source};
use crate::io::disk::{self, EntryKind, Folder, Opened, Stat};
use crate::scan::account::Status;

/// Files of one folder that a thread takes at a time.
const BATCH: usize = 16;

/// A file that the walk met.
pub struct Entry<'a> {
    pub source: Source,
    /// The user named this very file.
    pub named: bool,
    within: Option<(&'a Folder, &'a OsStr)>,
}

impl Entry<'_> {
    pub fn open(&self) -> io::Result<Opened> {
        match self.within {
            Some((folder, name)) => folder.file(name),
            None => disk::open_checked(&self.source.path),
        }
    }

    pub fn stat(&self) -> io::Result<Stat> {
        match self.within {
            Some((folder, name)) => folder.stat(name),
            None => Ok((&self.source.path.metadata()?).into()),
        }
    }
}

/// One thread's part in a walk.
pub trait Visitor {
    /// Whether files of this class go to `file`. The others go to `other`, as skipped.
    fn wants(&self, class: Class) -> bool;
    /// Called once for each wanted file, however many ways lead to it.
    fn file(&mut self, entry: Entry);
    /// An entry that is not handed to `file`.
    fn other(&mut self, path: &dyn Fn() -> PathBuf, status: Status);
    /// Once this is true, the walk ends without visiting the rest.
    fn cancelled(&self) -> bool;
}

struct Open {
    folder: Folder,
    path: PathBuf,
    /// Its real path, if a link led here.
    real: Option<PathBuf>,
}

type Classified = (OsString, Class, Option<&'static dyn Harness>);

enum Job {
    Root { path: PathBuf, real: Option<PathBuf> },
    Child(Arc<Open>, OsString),
    Files(Arc<Open>, Vec<Classified>),
    File { source: Source, named: bool },
}

#[derive(Default)]
struct Queue {
    jobs: Vec<Job>,
    busy: usize,
    idle: usize,
    links: Vec<PathBuf>,
    /// The real paths of the roots and of the links followed so far.
    claimed: HashSet<PathBuf>,
}

#[derive(Default)]
pub struct Walk {
    queue: Mutex<Queue>,
    changed: Condvar,
}

const DUPLICATE: Status = Status::Skipped("link to something that is already read");
const SPECIAL: Status = Status::Skipped("pipe, socket or device (never opened)");

fn failure(error: &io::Error) -> Status {
    Status::Failed(disk::describe(error))
}

/// Marks a job as done even if it panics, so that the other threads do not wait for ever.
struct Busy<'a>(&'a Walk);

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.0.queue().busy -= 1;
        if std::thread::panicking() {
            self.0.changed.notify_all();
        }
    }
}

impl Walk {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// A PATH that is given twice, or lies within another, is read once.
    pub fn new(roots: &[PathBuf], visitor: &mut dyn Visitor) -> Self {
        let mut queue = Queue::default();
        let reals: Vec<_> =
            roots.iter().map(|root| root.canonicalize().ok().filter(|_| root.is_dir())).collect();
        let folders: HashSet<&Path> = reals.iter().flatten().map(PathBuf::as_path).collect();
        for path in roots {
            let (real, meta) = match path.metadata() {
                Ok(meta) => (path.canonicalize().unwrap_or_else(|_| path.clone()), meta),
                Err(error) => {
                    visitor.other(&|| path.clone(), failure(&error));
                    continue;
                }
            };
            let covered = real.ancestors().skip(1).any(|above| folders.contains(above));
            if covered && (meta.is_dir() || Source::at(&real).class.is_searched())
                || !queue.claimed.insert(real)
            {
                continue;
            }
            if meta.is_dir() {
                queue.jobs.push(Job::Root { path: path.clone(), real: None });
            } else if meta.is_file() {
                queue.jobs.push(Job::File { source: Source::named(path), named: true });
            } else {
                visitor.other(
                    &|| path.clone(),
                    Status::Failed("not a regular file (never opened)".into()),
                );
            }
        }
        queue.jobs.reverse();
        Self { queue: Mutex::new(queue), changed: Condvar::new() }
    }

    /// Works until the walk is over. Each thread calls this once.
    pub fn work(&self, visitor: &mut dyn Visitor) {
        while let Some(job) = self.take(visitor) {
            let _busy = Busy(self);
            match job {
                Job::Root { path, real } => self.enter(Folder::open(&path), path, real, visitor),
                Job::Child(parent, name) => {
                    let real = parent.real.as_ref().map(|real| real.join(&name));
                    self.enter(parent.folder.child(&name), parent.path.join(&name), real, visitor);
                }
                Job::Files(open, entries) => Self::visit(&open, entries, visitor),
                Job::File { source, named } if visitor.wants(source.class) => {
                    visitor.file(Entry { source, named, within: None });
                }
                Job::File { source, .. } => {
                    visitor.other(&|| source.path.clone(), skipped(source.class))
                }
            }
        }
    }

    fn take(&self, visitor: &mut dyn Visitor) -> Option<Job> {
        let mut queue = self.queue();
        loop {
            if visitor.cancelled()
                || queue.jobs.is_empty() && queue.busy == 0 && queue.links.is_empty()
            {
                self.changed.notify_all();
                return None;
            }
            if let Some(job) = queue.jobs.pop() {
                queue.busy += 1;
                if queue.idle > 0 && !queue.jobs.is_empty() {
                    self.changed.notify_one();
                }
                return Some(job);
            }
            if queue.busy == 0 {
                let mut links = std::mem::take(&mut queue.links);
                links.sort_by_cached_key(|link| (!link.is_dir(), link.clone()));
                links.into_iter().for_each(|link| follow(link, &mut queue, visitor));
            } else {
                queue.idle += 1;
                queue = self.changed.wait(queue).unwrap_or_else(|poisoned| poisoned.into_inner());
                queue.idle -= 1;
            }
        }
    }

    fn enter(
        &self,
        folder: io::Result<Folder>,
        path: PathBuf,
        real: Option<PathBuf>,
        visitor: &mut dyn Visitor,
    ) {
        let open = match folder {
            Ok(folder) => Arc::new(Open { folder, path, real }),
            Err(error) => return visitor.other(&|| path.clone(), failure(&error)),
        };
        let folders = source::folder_names(&open.path);
        let (mut jobs, mut files, mut links) = (Vec::new(), Vec::new(), Vec::new());
        let listed = open.folder.list(|name, kind| {
            let path = || open.path.join(name);
            let parts =
                PathParts { folder: &open.path, folders: &folders, name: &name.to_string_lossy() };
            if open
                .real
                .as_ref()
                .is_some_and(|real| self.queue().claimed.contains(&real.join(name)))
            {
                return visitor.other(&path, DUPLICATE);
            }
            match kind {
                EntryKind::File => match source::classify(&parts) {
                    (class, harness) if visitor.wants(class) => {
                        files.push((name.to_owned(), class, harness))
                    }
                    (class, _) => visitor.other(&path, skipped(class)),
                },
                EntryKind::Folder => match source::prune(&parts) {
                    Some(reason) => visitor.other(&path, Status::Skipped(reason)),
                    None => jobs.push(Job::Child(open.clone(), name.to_owned())),
                },
                EntryKind::Link => links.push(path()),
                EntryKind::Special => visitor.other(&path, SPECIAL),
            }
        });
        if let Err(error) = listed {
            visitor.other(&|| open.path.clone(), failure(&error));
        }
        // This thread keeps the first file or few; the rest are there for any thread.
        while files.len() > 1 && (files.len() > BATCH || self.queue().idle > 0) {
            let share = BATCH.min(files.len() / 2);
            jobs.push(Job::Files(open.clone(), files.split_off(files.len() - share)));
        }
        if !jobs.is_empty() || !links.is_empty() {
            let mut queue = self.queue();
            queue.jobs.append(&mut jobs);
            queue.links.append(&mut links);
            if queue.idle > 0 {
                self.changed.notify_all();
            }
        }
        Self::visit(&open, files, visitor);
    }

    fn visit(open: &Open, entries: Vec<Classified>, visitor: &mut dyn Visitor) {
        for (name, class, harness) in entries {
            if !visitor.cancelled() {
                let source = Source { path: open.path.join(&name), class, harness };
                visitor.file(Entry { source, named: false, within: Some((&open.folder, &name)) });
            }
        }
    }
}

fn skipped(class: Class) -> Status {
    Status::Skipped(class.skip_reason().unwrap_or(match class {
        Class::Spill => "spilled tool output (belongs to a session)",
        _ => "log or text (belongs to a session)",
    }))
}

fn follow(link: PathBuf, queue: &mut Queue, visitor: &mut dyn Visitor) {
    let source = Source::at(&link);
    let target = disk::follow(&link).and_then(|meta| Ok((link.canonicalize()?, meta)));
    // Harnesses leave links to logs and buffers that they later delete.
    let harmless = link.is_file() || link.extension().is_some() || link.ends_with("latest");
    let status = match target {
        Err(_) if !source.class.is_searched() && harmless && !link.is_dir() => {
            skipped(source.class)
        }
        Err(_) if link.read_link().is_ok() && is_loop(&link) => Status::Skipped("link loop"),
        Err(error) => failure(&error),
        Ok((_, meta)) if !meta.is_dir() && !meta.is_file() => SPECIAL,
        Ok((real, meta)) => {
            let covered = real.ancestors().any(|above| queue.claimed.contains(above));
            let own_folder = link.parent().and_then(|folder| folder.canonicalize().ok());
            let behind = Source::at(&real).class;
            if meta.is_dir() && own_folder.is_some_and(|folder| folder.starts_with(&real)) {
                Status::Skipped("link loop")
            } else if covered
                && (meta.is_dir() || behind.is_searched() || queue.claimed.contains(&real))
            {
                DUPLICATE
            } else if meta.is_dir() {
                queue.claimed.insert(real.clone());
                return queue.jobs.push(Job::Root { path: link, real: Some(real) });
            } else if behind == Class::Skip(source::KEY_FILE) {
                skipped(behind)
            } else {
                if source.class.is_searched() {
                    queue.claimed.insert(real);
                }
                return queue.jobs.push(Job::File { source, named: false });
            }
        }
    };
    visitor.other(&|| link.clone(), status);
}

/// Whether a link leads only to other links, and so to nothing that could be read.
fn is_loop(link: &Path) -> bool {
    #[cfg(unix)]
    return link
        .metadata()
        .is_err_and(|error| error.raw_os_error() == Some(rustix::io::Errno::LOOP.raw_os_error()));
    #[cfg(not(unix))]
    return link.metadata().is_err_and(|error| error.raw_os_error() == Some(1921));
}
