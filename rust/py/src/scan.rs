//! A scan as Python sees it: batches of chunks, then an account.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use agentspoor_core::account::{Account, Status};
use agentspoor_core::scan::{self, Poll, Request};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyInt};
use serde_json::Value;

use crate::{invalid, names};

/// Python handles Ctrl-C between waits of this length.
const WAIT: Duration = Duration::from_millis(50);

fn convert(value: &Bound<PyAny>) -> PyResult<Value> {
    Ok(if value.is_none() {
        Value::Null
    } else if let Ok(flag) = value.cast::<PyBool>() {
        flag.is_true().into()
    } else if let Ok(number) = value.extract::<i64>() {
        number.into()
    } else if value.is_instance_of::<PyInt>() {
        // No count can reach either limit.
        if value.lt(0)? { i64::MIN } else { i64::MAX }.into()
    } else if let Ok(text) = value.cast::<pyo3::types::PyString>() {
        // A byte that is not UTF-8 is U+FFFD in decoded text, so it must be in a pattern too.
        let raw = text.extract::<OsString>().map(|raw| raw.to_string_lossy().into_owned());
        text.extract::<String>()
            .or(raw)
            .unwrap_or_else(|_| text.to_string_lossy().into_owned())
            .into()
    } else if let Ok(members) = value.cast::<PyDict>() {
        let member = |(key, value): (Bound<PyAny>, Bound<PyAny>)| {
            Ok((key.extract::<String>()?, convert(&value)?))
        };
        members.iter().map(member).collect::<PyResult<_>>()?
    } else {
        value.try_iter()?.map(|item| convert(&item?)).collect::<PyResult<_>>()?
    })
}

/// Writes a request as JSON, which spares start-up the import of a JSON library.
#[pyfunction]
pub fn to_json(value: &Bound<PyAny>) -> PyResult<String> {
    Ok(convert(value)?.to_string())
}

#[pyclass(frozen)]
pub struct Scan {
    running: RwLock<Option<scan::Scan>>,
    /// Threads do not survive a fork, so a child must not wait for them.
    process: u32,
}

type Chunk<'py> = (OsString, Vec<OsString>, Bound<'py, PyBytes>);

impl Scan {
    fn check_process(&self) -> PyResult<()> {
        if self.process == std::process::id() {
            return Ok(());
        }
        Err(PyRuntimeError::new_err(
            "this search was started before a fork; start it again in the child",
        ))
    }

    fn with<T>(&self, read: impl FnOnce(&scan::Scan) -> T) -> Option<T> {
        self.running.read().unwrap_or_else(PoisonError::into_inner).as_ref().map(read)
    }
}

#[pymethods]
impl Scan {
    #[new]
    fn new(
        py: Python,
        request: &str,
        roots: Vec<PathBuf>,
        indexes: Vec<PathBuf>,
    ) -> PyResult<Self> {
        let request = Request { roots, indexes, ..serde_json::from_str(request).map_err(invalid)? };
        let started = py.detach(|| scan::Scan::start(request));
        let running =
            started.map_err(|refusal| PyValueError::new_err((refusal.pattern, refusal.reason)))?;
        Ok(Self { running: Some(running).into(), process: std::process::id() })
    }

    fn poll<'py>(&self, py: Python<'py>) -> PyResult<Option<Vec<Chunk<'py>>>> {
        self.check_process()?;
        let convert = |chunk: scan::Chunk| {
            (chunk.path.into(), names(chunk.related), PyBytes::new(py, &chunk.json))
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

    fn finish<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        if self.check_process().is_err() {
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
            Some(Some(account)) => account_fields(py, account).map(Some),
            Some(None) => Err(PyRuntimeError::new_err("a thread of the scan panicked")),
            None => Ok(None),
        }
    }
}

impl Drop for Scan {
    fn drop(&mut self) {
        let running = self.running.get_mut().unwrap_or_else(PoisonError::into_inner).take();
        if self.check_process().is_ok() {
            running.map(scan::Scan::finish);
        } else {
            std::mem::forget(running);
        }
    }
}

fn account_fields(py: Python<'_>, account: Account) -> PyResult<Bound<'_, PyDict>> {
    let fields = PyDict::new(py);
    let counts = [
        ("files", account.files),
        ("bytes", account.bytes),
        ("indexed", account.indexed),
        ("filtered", account.filtered),
        ("failed", account.failed),
        ("errors_omitted", account.problems_omitted),
    ];
    counts.into_iter().try_for_each(|(name, count)| fields.set_item(name, count))?;
    let problems = account
        .problems
        .into_iter()
        .map(|p| (p.path.into_os_string(), p.offset, p.reason, p.searched));
    let entry = |(path, status): (PathBuf, Status)| {
        let (status, reason) = match status {
            Status::Read(_) | Status::Indexed(_) => ("read", None),
            Status::Filtered => ("filtered", None),
            Status::Skipped(reason) => ("skipped", Some(reason.to_owned())),
            Status::Failed(reason) => ("failed", Some(reason)),
        };
        (path.into_os_string(), status, reason)
    };
    fields.set_item("errors", problems.collect::<Vec<_>>())?;
    fields.set_item(
        "listing",
        account.listing.into_iter().flatten().map(entry).collect::<Vec<_>>(),
    )?;
    fields.set_item("skipped", account.skipped)?;
    fields.set_item("landmarks", names(account.landmarks))?;
    fields.set_item("notes", account.notes)?;
    fields.set_item("complete", !account.incomplete)?;
    Ok(fields)
}
