//! The rules of a hunt, for what lies outside a scan: their titles, and their sequences.

use agentspoor_core::scan::Refusal;
use agentspoor_core::wire::{self, Step};
use pyo3::prelude::*;
use pythonize::{depythonize, pythonize};

use crate::refused;

#[pyclass(frozen)]
pub struct Rules(std::sync::Arc<wire::Rules>);

#[pymethods]
impl Rules {
    #[new]
    fn new(selection: &Bound<PyAny>) -> PyResult<Self> {
        let refuse = |reason| refused(selection.py(), Refusal { pattern: None, reason });
        wire::Rules::new(&depythonize(selection)?).map(Self).map_err(refuse)
    }

    fn about<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.0.about)?)
    }

    fn correlate<'py>(&self, steps: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(steps.py(), &self.0.correlate(&depythonize::<Vec<Step>>(steps)?))?)
    }
}
