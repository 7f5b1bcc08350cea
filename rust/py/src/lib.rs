//! The private extension module `agentspoor._core`. It only converts; `_core.pyi` describes it.

mod files;
mod rules;
mod scan;
mod timeline;

use std::ffi::OsString;
use std::path::PathBuf;

use agentspoor_core::harness::{self, home};
use agentspoor_core::scan::{Filter, Refusal, Work};
use agentspoor_core::search::mask;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pythonize::{depythonize, pythonize};

pyo3::create_exception!(_core, Refused, PyValueError, "A request that cannot run.");

/// Paths go out as `str`, which spares start-up the import of `pathlib`.
fn names(paths: Vec<PathBuf>) -> Vec<OsString> {
    // Python compares these as text, and a place written `a/b` keeps that slash on Windows.
    let native = |path: PathBuf| if cfg!(windows) { path.components().collect() } else { path };
    paths.into_iter().map(native).map(PathBuf::into_os_string).collect()
}

fn refused(py: Python, Refusal { pattern, reason }: Refusal) -> PyErr {
    let error = Refused::new_err(reason);
    error.value(py).setattr("pattern", pattern).err().unwrap_or(error)
}

/// Boxed because it holds SIMD vectors, and Python aligns its objects to only 16 bytes.
#[pyclass(frozen)]
struct Masker(Box<mask::Masker>);

#[pymethods]
impl Masker {
    #[new]
    fn new(masking: &Bound<PyAny>) -> PyResult<Self> {
        let masker = mask::Masker::new(&depythonize(masking)?);
        Ok(Self(masker.map_err(|error| refused(masking.py(), error.into()))?.into()))
    }

    fn mask<'py>(&self, text: Bound<'py, PyString>) -> Bound<'py, PyString> {
        masked(&self.0, text)
    }
}

/// Returns the same object if there is nothing to hide, which keeps a path's odd bytes.
fn masked<'py>(masker: &mask::Masker, text: Bound<'py, PyString>) -> Bound<'py, PyString> {
    let hidden = match masker.mask(&text.to_string_lossy()) {
        std::borrow::Cow::Owned(hidden) => Some(hidden),
        std::borrow::Cow::Borrowed(_) => None,
    };
    hidden.map_or(text.clone(), |hidden| PyString::new(text.py(), &hidden))
}

#[pyfunction(name = "mask")]
fn mask_text(text: Bound<'_, PyString>) -> Bound<'_, PyString> {
    masked(&mask::Masker::default(), text)
}

#[pyclass(frozen)]
struct SessionFilter(Filter);

#[pymethods]
impl SessionFilter {
    #[new]
    fn new(filter: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(depythonize(filter)?))
    }

    #[pyo3(signature = (*, ids, cwd, started, ended, has_subagent))]
    fn admits(
        &self,
        ids: Vec<Bound<PyString>>,
        cwd: Option<&str>,
        started: Option<i64>,
        ended: Option<i64>,
        has_subagent: bool,
    ) -> bool {
        // An id that was taken from a file's name need not be UTF-8.
        let texts: Vec<_> = ids.iter().map(|id| id.to_string_lossy()).collect();
        let ids: Vec<_> = texts.iter().map(AsRef::as_ref).collect();
        self.0.admits_work(&Work { ids: &ids, cwd, started, ended, has_subagent })
    }
}

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    let descriptions: Vec<_> = harness::ALL.iter().map(|harness| harness.description()).collect();
    let own = descriptions.iter().flat_map(|description| description.variables);
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("HARNESSES", pythonize(module.py(), &descriptions)?)?;
    module.add("UNRECOGNISED", pythonize(module.py(), &harness::Description::USUAL)?)?;
    module.add("VARIABLES", own.chain(&home::VARIABLES).collect::<Vec<_>>())?;
    module.add("Refused", module.py().get_type::<Refused>())?;
    module.add_class::<Masker>()?;
    module.add_class::<SessionFilter>()?;
    module.add_class::<rules::Rules>()?;
    module.add_class::<scan::Scan>()?;
    module.add_class::<scan::Chunk>()?;
    module.add_class::<timeline::Spool>()?;
    module.add_class::<timeline::Merge>()?;
    module.add_class::<timeline::Column>()?;
    module.add_function(wrap_pyfunction!(mask_text, module)?)?;
    files::register(module)
}
