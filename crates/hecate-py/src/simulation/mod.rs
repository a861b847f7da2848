//! Simulation runs. Settings, devices and results cross as JSON; `hecate.engine` wraps this.

use std::path::PathBuf;

use hecate_sim::{Device, Error, Settings, Simulation};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::InputError;
use crate::traffic::PyTrace;

mod stations;
mod suite;
mod toolbox;

use toolbox::SeededSuite;

pyo3::create_exception!(
    hecate,
    SimulationError,
    PyRuntimeError,
    "A station, a suite or ns-3 broke down during a run."
);

#[pyfunction]
fn default_settings() -> String {
    serde_json::json!(Settings::default()).to_string()
}

#[pyfunction]
fn resolve_settings(py: Python<'_>, trace: &PyTrace, settings: &str) -> PyResult<String> {
    let settings = Settings::from_json(settings).map_err(InputError::new_err)?;
    Ok(serde_json::json!(py.detach(|| settings.placed(&trace.inner))).to_string())
}

#[pyfunction]
#[pyo3(signature = (trace, settings, suite, device, *, progress=None, pcap=None, ns3=None, stage=None))]
#[allow(clippy::too_many_arguments)]
fn simulate(
    py: Python<'_>,
    trace: &PyTrace,
    settings: &str,
    suite: &SeededSuite,
    device: &str,
    progress: Option<Py<PyAny>>,
    pcap: Option<PathBuf>,
    ns3: Option<PathBuf>,
    stage: Option<(String, Py<PyAny>)>,
) -> PyResult<String> {
    let settings = Settings::from_json(settings).map_err(InputError::new_err)?;
    let device: Device = serde_json::from_str(device)
        .map_err(|error| InputError::new_err(format!("the device profile: {error}")))?;

    let mut interruption = Ok(());
    let run = py.detach(|| {
        let mut go_on = |share: f64| {
            interruption = Python::attach(|py| {
                py.check_signals()?;
                progress.as_ref().map_or(Ok(()), |tell| tell.call1(py, (share,)).map(drop))
            });
            interruption.is_ok()
        };
        let mut simulation = Simulation::new(&trace.inner, &settings, &*suite.0, &device);
        simulation.pcap = pcap.as_deref();
        simulation.ns3 = ns3.as_deref();
        simulation.progress = Some(&mut go_on);
        match stage {
            Some((name, stage)) => simulation.run_with(|_| Ok(stations::cast(&name, stage))),
            None => simulation.run(),
        }
    });
    interruption?;
    match run {
        Ok(run) => serde_json::to_string(&run).map_err(|e| SimulationError::new_err(e.to_string())),
        Err(Error::Input(cause)) => Err(InputError::new_err(cause)),
        Err(error) => Err(SimulationError::new_err(error.to_string())),
    }
}

/// The text of an exception, which the Python half has already made fit to show.
fn cause(py: Python<'_>, error: &PyErr) -> String {
    error.value(py).to_string()
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("SimulationError", module.py().get_type::<SimulationError>())?;
    module.add_class::<SeededSuite>()?;
    module.add_function(wrap_pyfunction!(default_settings, module)?)?;
    module.add_function(wrap_pyfunction!(resolve_settings, module)?)?;
    module.add_function(wrap_pyfunction!(simulate, module)?)
}
