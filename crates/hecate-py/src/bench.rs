//! Benchmarks.

use hecate_bench::{Error, peer_cases, portable_cases, ratios, suite_cases, time};
use hecate_curves::Backend;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde_json::json;

use crate::InputError;
use crate::crypto::NativeSuite;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(time_cases, module)?)
}

/// Times the suites' operations, or only those named, and gives JSON.
#[pyfunction]
#[pyo3(signature = (suites, rounds, *, peers=false, operations=None, progress=None))]
fn time_cases(
    py: Python<'_>,
    suites: Vec<PyRef<'_, NativeSuite>>,
    rounds: usize,
    peers: bool,
    operations: Option<Vec<String>>,
    progress: Option<Py<PyAny>>,
) -> PyResult<String> {
    let backend = Backend::from_environment()
        .map_err(|error| InputError::new_err(format!("HECATE_BACKEND: {error}")))?;
    let suites: Vec<_> = suites.iter().map(|suite| suite.0.clone()).collect();
    let mut raised = None;
    let proceed = |done: f64| {
        let report = |py: Python<'_>| {
            py.check_signals()?;
            progress.iter().try_for_each(|progress| progress.call1(py, (done,)).map(drop))
        };
        raised = Python::attach(report).err();
        raised.is_none()
    };
    let document = py.detach(|| {
        let (mut cases, libraries) = if peers { peer_cases()? } else { Default::default() };
        for suite in &suites {
            cases.extend(suite_cases(suite)?);
            if peers {
                cases.extend(portable_cases(suite)?);
            }
        }
        if let Some(wanted) = &operations {
            cases.retain(|case| wanted.iter().any(|name| name == case.operation()));
        }
        let results = time(cases, rounds, proceed)?;
        let optimised = !cfg!(debug_assertions);
        let mut document =
            json!({"backend": backend.name(), "optimised": optimised, "results": results});
        if peers {
            document["libraries"] = json!(libraries);
            document["ratios"] = json!(ratios(&results));
        }
        Ok(document)
    });
    let failure = |error: Error| raised.unwrap_or(PyRuntimeError::new_err(error.to_string()));
    document.map(|document| document.to_string()).map_err(failure)
}
