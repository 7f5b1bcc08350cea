//! The spool that a `timeline` scan fills, and the columns that come out of it.

use std::collections::HashMap;
use std::sync::Arc;

use agentspoor_core::io::{disk, json};
use agentspoor_core::task::timeline;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList};

use crate::scan::Process;

fn in_temporary_folder(error: std::io::Error) -> PyErr {
    let folder = std::env::temp_dir().into_os_string();
    PyOSError::new_err((error.raw_os_error(), disk::describe(&error), folder))
}

#[pyclass(frozen)]
pub struct Spool(pub Arc<timeline::Spool>);

#[pymethods]
impl Spool {
    #[new]
    fn new(memory: usize) -> Self {
        Self(timeline::Spool::new(memory).into())
    }

    fn merge(&self, py: Python, dropped: Vec<usize>, size: usize) -> PyResult<Merge> {
        let merge = py.detach(|| self.0.merge(&dropped)).map_err(in_temporary_folder)?;
        Ok(Merge { batches: merge.ahead(size)?, process: Process::this() })
    }
}

#[pyclass(frozen)]
pub struct Merge {
    batches: timeline::Batches,
    process: Process,
}

#[pymethods]
impl Merge {
    fn batch(&self, py: Python) -> PyResult<Option<HashMap<&str, Column>>> {
        self.process.check()?;
        let batch =
            py.detach(|| self.batches.recv().ok()).transpose().map_err(in_temporary_folder)?;
        Ok(batch.map(|batch| batch.into_columns().map(|(name, own)| (name, Column(own))).collect()))
    }
}

#[pyclass(frozen)]
pub struct Column(timeline::Column);

#[pymethods]
impl Column {
    fn __len__(&self) -> usize {
        self.0.present.len()
    }

    fn values<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let cells = self.0.present.iter().zip(&self.0.numbers);
        let Some(text) = &self.0.text else {
            return PyList::new(py, cells.map(|(is_present, number)| is_present.then_some(number)));
        };
        let mut start = 0;
        let cell = |(is_present, &end): (&bool, &i64)| {
            let bytes = &text[std::mem::replace(&mut start, end as usize)..end as usize];
            is_present.then(|| json::lossy(bytes))
        };
        PyList::new(py, cells.map(cell))
    }

    fn buffers<'py>(&self, py: Python<'py>) -> Vec<Bound<'py, PyBytes>> {
        let fixed = [self.0.validity(), self.0.words()];
        fixed.iter().chain(&self.0.text).map(|buffer| PyBytes::new(py, buffer)).collect()
    }
}
