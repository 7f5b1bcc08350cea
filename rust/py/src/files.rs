//! Questions about single files and folders, which need no scan.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use agentspoor_core::harness::{self, ALL, Class, Context, Harness, Home, Memo, Source, home};
use agentspoor_core::io::{Limits, disk};
use agentspoor_core::model::Identity;
use agentspoor_core::read::{self, Header};
use agentspoor_core::scan::{self, Kept};
use agentspoor_core::task;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use pythonize::pythonize;

use crate::names;

/// A file with its harness, as far as its place or its content tell.
fn detected(path: &Path, context: Context) -> Source {
    let mut source = Source::named(path);
    if let Ok(opened) = disk::open(path) {
        let _ = harness::detect(&mut source, &opened, &mut disk::Window::default(), context);
    }
    source
}

/// Finds a transcript's relatives, remembering folder listings, headers and outlines between calls.
#[pyclass(frozen)]
#[derive(Default)]
pub struct Relatives {
    pub memo: Arc<Memo>,
    pub outlines: Arc<Kept>,
}

impl Relatives {
    fn ask(
        &self,
        path: &Path,
        question: impl FnOnce(&dyn Harness, Identity, Context) -> Vec<PathBuf>,
    ) -> Vec<OsString> {
        let cancelled = AtomicBool::new(false);
        let context =
            Context { memo: Some(&self.memo), limits: Limits::default(), cancelled: &cancelled };
        let source = detected(path, context);
        let read = || read::look_up(path, context, &mut Header).unwrap_or_default().identity;
        // A database is asked about once for each of its sessions, and its header is all of theirs.
        let identity = match source.class {
            Class::Database => Identity::clone(&context.recent("identity", path, read)),
            _ => read(),
        };
        names(question(source.harness(), identity, context))
    }
}

#[pymethods]
impl Relatives {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn family(&self, py: Python, path: PathBuf, session: Option<String>) -> Vec<OsString> {
        py.detach(|| {
            self.ask(&path, |harness, own, context| {
                let identity = Identity { session_id: session.or(own.session_id.clone()), ..own };
                harness.family(&path, &identity, context)
            })
        })
    }

    fn originals(&self, py: Python, path: PathBuf) -> Vec<OsString> {
        py.detach(|| {
            self.ask(&path, |harness, own, context| harness.originals(&path, &own, context))
        })
    }
}

fn named(name: Option<&str>) -> Vec<&'static dyn Harness> {
    let fits = |harness: &&dyn Harness| name.is_none_or(|name| harness.description().name == name);
    ALL.iter().copied().filter(fits).collect()
}

#[pyfunction]
fn read_small(py: Python<'_>, path: PathBuf) -> PyResult<Bound<'_, PyBytes>> {
    Ok(PyBytes::new(py, &py.detach(|| disk::read_small(&path))?))
}

/// In microseconds. None if the file's times cannot tell.
#[pyfunction]
fn latest_record(path: PathBuf) -> PyResult<Option<i64>> {
    Ok(scan::latest_record(&disk::Stat::from(&path.metadata()?)))
}

/// A file of any size, decompressed and as UTF-8.
#[pyclass(unsendable)]
struct Decoded(disk::Input<'static>);

#[pymethods]
impl Decoded {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        let opened = disk::open(&path)?;
        let bytes = Box::new(opened.file.take(opened.stat.size));
        Ok(Self(disk::Input::over(bytes, Limits::default().decompressed)?))
    }

    fn read(&mut self, count: u64) -> PyResult<Vec<u8>> {
        let mut bytes = Vec::new();
        self.0.by_ref().take(count).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

#[pyfunction]
fn about(py: Python<'_>, path: PathBuf) -> PyResult<Bound<'_, PyAny>> {
    Ok(pythonize(py, &task::about(&Source::at(&path)))?)
}

#[pyfunction]
fn companions(harness: &str, path: PathBuf) -> Vec<OsString> {
    names(named(Some(harness)).iter().flat_map(|harness| harness.companions(&path)).collect())
}

#[pyfunction]
fn open_tables(py: Python, path: PathBuf) -> Vec<&'static str> {
    let cancelled = AtomicBool::new(false);
    let context = Context { memo: None, limits: Limits::default(), cancelled: &cancelled };
    py.detach(|| detected(&path, context).description().open_tables.to_vec())
}

#[pyfunction]
fn extract(
    py: Python,
    path: PathBuf,
    tables: Vec<String>,
    to: PathBuf,
) -> PyResult<Option<String>> {
    Ok(py.detach(|| harness::extract(&path, &tables, &to))?)
}

#[derive(IntoPyObject)]
struct HomeRoots {
    found: Vec<OsString>,
    absent: Vec<OsString>,
    refused: HashMap<OsString, String>,
}

#[pyfunction]
#[pyo3(signature = (path, variables, harness = None))]
fn home_roots(
    py: Python,
    path: PathBuf,
    variables: HashMap<String, PathBuf>,
    harness: Option<&str>,
) -> HomeRoots {
    let roots = py.detach(|| Home { path, variables }.all_roots(&named(harness)));
    let refused = roots.refused.into_iter().map(|(path, reason)| (path.into(), reason));
    HomeRoots { found: names(roots.found), absent: names(roots.absent), refused: refused.collect() }
}

#[pyfunction]
fn roots_behind(py: Python, path: PathBuf) -> Vec<OsString> {
    names(py.detach(|| ALL.iter().flat_map(|harness| harness.roots_behind(&path)).collect()))
}

#[pyfunction]
fn recorded_ids(py: Python, prefix: &str, roots: Vec<PathBuf>) -> Option<Vec<String>> {
    py.detach(|| ALL.iter().find_map(|harness| harness.recorded_ids(prefix, &roots)))
}

#[pyfunction]
fn is_home(path: PathBuf) -> bool {
    home::is_home(&path)
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Decoded>()?;
    module.add_class::<Relatives>()?;
    module.add_function(wrap_pyfunction!(read_small, module)?)?;
    module.add_function(wrap_pyfunction!(latest_record, module)?)?;
    module.add_function(wrap_pyfunction!(about, module)?)?;
    module.add_function(wrap_pyfunction!(companions, module)?)?;
    module.add_function(wrap_pyfunction!(open_tables, module)?)?;
    module.add_function(wrap_pyfunction!(extract, module)?)?;
    module.add_function(wrap_pyfunction!(home_roots, module)?)?;
    module.add_function(wrap_pyfunction!(roots_behind, module)?)?;
    module.add_function(wrap_pyfunction!(recorded_ids, module)?)?;
    module.add_function(wrap_pyfunction!(is_home, module)?)
}
