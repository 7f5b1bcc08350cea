//! The private extension module `agentspoor._core`. It only converts; `_core.pyi` describes it.

mod scan;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use agentspoor_core::harness::{self, Context, Memo};
use agentspoor_core::mask::{self, Masking};
use agentspoor_core::roots::{self, Home};
use agentspoor_core::transcript::{self, Header};
use agentspoor_core::{Limits, disk, filter, layout};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

/// Paths go out as `str`, which spares start-up the import of `pathlib`.
fn names(paths: Vec<PathBuf>) -> Vec<OsString> {
    paths.into_iter().map(PathBuf::into_os_string).collect()
}

fn invalid(error: impl ToString) -> PyErr {
    PyValueError::new_err((None::<usize>, error.to_string()))
}

/// Boxed because it holds SIMD vectors, and Python aligns its objects to only 16 bytes.
#[pyclass(frozen)]
struct Masker(Box<mask::Masker>);

#[pymethods]
impl Masker {
    #[new]
    fn new(masking: &str) -> PyResult<Self> {
        let masking: Masking = serde_json::from_str(masking).map_err(invalid)?;
        mask::Masker::new(&masking)
            .map(|masker| Self(masker.into()))
            .map_err(|(i, reason)| PyValueError::new_err((i, reason)))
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

/// Finds a transcript's relatives, remembering folder listings and headers between calls.
#[pyclass(frozen)]
#[derive(Default)]
struct Relatives(Memo);

impl Relatives {
    fn of(&self, path: PathBuf, session: Option<String>, originals: bool) -> Vec<OsString> {
        let cancelled = AtomicBool::new(false);
        let context =
            Context { memo: Some(&self.0), limits: Limits::default(), cancelled: &cancelled };
        let mut source = layout::Source::named(&path);
        if let Ok(opened) = disk::open(&path) {
            let _ = harness::detect(&mut source, &opened, &mut disk::Window::default(), context);
        }
        let mut identity =
            transcript::look_up(&path, context, &mut Header).unwrap_or_default().identity;
        identity.session_id = session.or(identity.session_id);
        let harness = source.harness();
        names(if originals {
            harness.originals(&path, &identity, context)
        } else {
            harness.family(&path, &identity, context)
        })
    }
}

#[pymethods]
impl Relatives {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn family(&self, py: Python, path: PathBuf, session: Option<String>) -> Vec<OsString> {
        py.detach(|| self.of(path, session, false))
    }

    fn originals(&self, py: Python, path: PathBuf) -> Vec<OsString> {
        py.detach(|| self.of(path, None, true))
    }
}

#[pyfunction]
fn read_small(py: Python<'_>, path: PathBuf) -> PyResult<Bound<'_, PyBytes>> {
    Ok(PyBytes::new(py, &py.detach(|| disk::read_small(&path))?))
}

type Roots = (Vec<OsString>, Vec<OsString>, Vec<(OsString, String)>);

#[pyfunction]
fn home_roots(path: PathBuf, variables: HashMap<String, PathBuf>) -> Roots {
    let roots = Home { path, variables }.roots();
    let refused = roots.refused.into_iter().map(|(path, reason)| (path.into(), reason));
    (names(roots.found), names(roots.absent), refused.collect())
}

#[pyfunction]
fn lingtai_folders(py: Python, path: PathBuf) -> Vec<OsString> {
    names(py.detach(|| Home { path, variables: HashMap::new() }.lingtai_folders()))
}

#[pyfunction]
fn is_home(path: PathBuf) -> bool {
    roots::is_home(&path)
}

#[pyfunction]
fn is_within(path: &str, folder: &str) -> bool {
    filter::is_within(path, folder)
}

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module
        .add("HARNESSES", harness::ALL.iter().map(|harness| harness.name()).collect::<Vec<_>>())?;
    module.add_class::<Masker>()?;
    module.add_class::<Relatives>()?;
    module.add_class::<scan::Scan>()?;
    module.add_function(wrap_pyfunction!(mask_text, module)?)?;
    module.add_function(wrap_pyfunction!(read_small, module)?)?;
    module.add_function(wrap_pyfunction!(home_roots, module)?)?;
    module.add_function(wrap_pyfunction!(lingtai_folders, module)?)?;
    module.add_function(wrap_pyfunction!(is_home, module)?)?;
    module.add_function(wrap_pyfunction!(is_within, module)?)?;
    module.add_function(wrap_pyfunction!(scan::to_json, module)?)
}
