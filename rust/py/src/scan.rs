//! A scan as Python sees it: batches of chunks, then an account.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use agentspoor_core::scan::{self, Poll, Status};
use agentspoor_core::task;
use agentspoor_core::wire::{self, Request};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use pythonize::depythonize;

use crate::files::Relatives;
use crate::timeline::Spool;
use crate::{names, refused};

/// Python handles Ctrl-C between waits of this length.
const WAIT: Duration = Duration::from_millis(50);

#[pyclass(frozen, get_all)]
pub struct Chunk {
    path: OsString,
    transcript: Option<OsString>,
    parents: Vec<OsString>,
    json: Py<PyBytes>,
}

#[pyclass(frozen)]
pub struct Scan {
    running: RwLock<Option<scan::Scan>>,
    process: Process,
}

/// The one that started some threads. They do not survive a fork, so a child must not wait for them.
pub struct Process(u32);

impl Process {
    pub fn this() -> Self {
        Self(std::process::id())
    }

    pub fn check(&self) -> PyResult<()> {
        if self.0 == std::process::id() {
            return Ok(());
        }
        Err(PyRuntimeError::new_err(
            "this search was started before a fork; start it again in the child",
        ))
    }
}

impl Scan {
    fn with<T>(&self, read: impl FnOnce(&scan::Scan) -> T) -> Option<T> {
        self.running.read().unwrap_or_else(PoisonError::into_inner).as_ref().map(read)
    }
}

#[pymethods]
impl Scan {
    #[new]
    #[pyo3(signature = (request, roots, indexes, relatives = None, spool = None))]
    fn new(
        py: Python,
        request: &Bound<PyAny>,
        roots: Vec<PathBuf>,
        indexes: Vec<PathBuf>,
        relatives: Option<&Relatives>,
        spool: Option<&Spool>,
    ) -> PyResult<Self> {
        let spool = spool.map(|own| own.0.clone()).unwrap_or_default();
        let mut request = Request { indexes, ..depythonize(request)? };
        request.settings.roots = roots;
        request.settings.memo = relatives.map(|own| own.memo.clone()).unwrap_or_default();
        request.settings.outlines = relatives.map(|own| own.outlines.clone());
        let running =
            py.detach(|| task::start(request, spool)).map_err(|refusal| refused(py, refusal))?;
        Ok(Self { running: Some(running).into(), process: Process::this() })
    }

    fn poll(&self, py: Python) -> PyResult<Option<Vec<Chunk>>> {
        self.process.check()?;
        let convert = |chunk: wire::Chunk| Chunk {
            path: chunk.path.into(),
            transcript: chunk.transcript.map(Into::into),
            parents: names(chunk.parents),
            json: PyBytes::new(py, &chunk.json).unbind(),
        };
        Ok(match py.detach(|| self.with(|scan| scan.poll(WAIT))) {
            Some(Poll::Chunks(chunks)) => Some(chunks.into_iter().map(convert).collect()),
            Some(Poll::Waiting) => Some(Vec::new()),
            Some(Poll::Done) | None => None,
        })
    }

    fn progress(&self) -> (u64, u64) {
        self.with(scan::Scan::progress).unwrap_or_default()
    }

    fn finish(&self, py: Python) -> PyResult<Option<Account>> {
        if self.process.check().is_err() {
            return Ok(None);
        }
        let stop = || {
            self.running
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .take()
                .map(scan::Scan::finish)
        };
        match py.detach(stop) {
            Some(Some(account)) => Ok(Some(account.into())),
            Some(None) => Err(PyRuntimeError::new_err("a thread of the scan panicked")),
            None => Ok(None),
        }
    }
}

impl Drop for Scan {
    fn drop(&mut self) {
        let running = self.running.get_mut().unwrap_or_else(PoisonError::into_inner).take();
        if self.process.check().is_ok() {
            running.map(scan::Scan::finish);
        } else {
            std::mem::forget(running);
        }
    }
}

#[derive(IntoPyObject)]
struct Problem {
    path: OsString,
    offset: Option<u64>,
    reason: String,
    searched: bool,
}

#[derive(IntoPyObject)]
struct Listed {
    path: OsString,
    status: &'static str,
    reason: Option<String>,
}

#[derive(IntoPyObject)]
struct Handoff {
    harness: &'static str,
    path: OsString,
}

/// It holds paths, so it is converted member by member rather than through serde.
#[derive(IntoPyObject)]
struct Account {
    files: u64,
    bytes: u64,
    indexed: u64,
    filtered: u64,
    too_old: u64,
    unclaimed: u64,
    failed: u64,
    transcripts: u64,
    matched: u64,
    admitted: u64,
    hints: Vec<String>,
    skipped: BTreeMap<&'static str, u64>,
    errors: Vec<Problem>,
    errors_omitted: u64,
    listing: Vec<Listed>,
    handoffs: Vec<Handoff>,
    notes: Vec<String>,
    complete: bool,
}

impl From<wire::Account> for Account {
    fn from(account: wire::Account) -> Self {
        let errors = account.problems.into_iter().map(|problem| Problem {
            path: problem.path.into(),
            offset: problem.offset,
            reason: problem.reason,
            searched: problem.searched,
        });
        let listing = account.listing.into_iter().flatten().map(|(path, status)| {
            let (status, reason) = match status {
                Status::Read(_) | Status::Indexed(_) => ("read", None),
                Status::Filtered => ("filtered", None),
                Status::Skipped(reason) => ("skipped", Some(reason.to_owned())),
                Status::Failed(reason) => ("failed", Some(reason)),
            };
            Listed { path: path.into(), status, reason }
        });
        let handoff = |(harness, path): (_, PathBuf)| Handoff { harness, path: path.into() };
        Self {
            files: account.files,
            bytes: account.bytes,
            indexed: account.indexed,
            filtered: account.filtered,
            too_old: account.too_old,
            unclaimed: account.unclaimed,
            failed: account.failed,
            transcripts: account.transcripts,
            matched: account.matched,
            admitted: account.admitted,
            hints: account.hints,
            skipped: account.skipped,
            errors: errors.collect(),
            errors_omitted: account.problems_omitted,
            listing: listing.collect(),
            handoffs: account.handoffs.into_iter().map(handoff).collect(),
            notes: account.notes,
            complete: !account.incomplete,
        }
    }
}
