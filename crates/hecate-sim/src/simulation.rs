//! One run: what goes in, who takes part, and how it can fail.

use std::path::Path;

use hecate_crypto::{CryptoRng, Suite};
#[cfg(feature = "its")]
use hecate_its::deployment;
#[cfg(not(feature = "its"))]
use hecate_protocol::deployment;
use hecate_protocol::station::{Deployment, Nanos, SECOND};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::engine::World;
use crate::meter::{Meter, Metered};
use crate::mobility::Trace;
use crate::results::Run;
use crate::{Device, Observer, Settings, adversary, placement};

/// What the stations' clocks read when a run begins: the start of 2026, in Unix time.
pub const EPOCH: Nanos = 1_767_225_600 * SECOND;

/// A run that is about to begin. The same inputs give the same [`Run`].
#[non_exhaustive]
pub struct Simulation<'a> {
    /// The vehicles.
    pub trace: &'a Trace,
    /// Everything else about the scenario.
    pub settings: &'a Settings,
    /// The cryptography.
    pub suite: &'a dyn Suite,
    /// What it costs.
    pub device: &'a Device,
    /// A new file for a capture of every frame.
    pub pcap: Option<&'a Path>,
    /// The built ns-3 adapter, which [`Engine::Ns3`](crate::Engine::Ns3) needs.
    pub ns3: Option<&'a Path>,
    /// Gets the share that is done, some 20 times a second, and says whether to go on.
    pub progress: Option<&'a mut dyn FnMut(f64) -> bool>,
}

/// What is known when the stations of a run are chosen.
#[non_exhaustive]
pub struct Setup<'a, 'b> {
    /// The vehicles.
    pub trace: &'a Trace,
    /// The scenario.
    pub settings: &'a Settings,
    /// The cryptography, free of charge.
    pub suite: &'a dyn Suite,
    /// The same, with its calls counted in the results.
    pub crypto: &'b dyn Suite,
    /// Where the roadside units stand.
    pub rsus: &'b [[f64; 2]],
    /// How long the run lasts.
    pub duration_s: f64,
    /// Randomness from the run's seed.
    pub rng: &'b mut dyn CryptoRng,
}

/// Who takes part in a run, and who watches.
#[non_exhaustive]
pub struct Cast<'a> {
    /// The protocol's name in the results.
    pub protocol: String,
    /// Makes the stations.
    pub deployment: Box<dyn Deployment + 'a>,
    /// Sees the simulator's truth.
    pub observer: Option<Box<dyn Observer + 'a>>,
    /// The places of more stations that stand still, numbered after the roadside units.
    pub fixtures: Vec<[f64; 2]>,
}

/// Why a run gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting, the device profile or a file cannot be used.
    #[error("{0}")]
    Input(String),
    /// A station, a suite or ns-3 broke down.
    #[error("{0}")]
    Failed(String),
    /// [`Simulation::progress`] said to stop.
    #[error("the run was cancelled")]
    Cancelled,
}

impl<'a> Simulation<'a> {
    /// A run without capture or progress.
    pub fn new(
        trace: &'a Trace,
        settings: &'a Settings,
        suite: &'a dyn Suite,
        device: &'a Device,
    ) -> Self {
        Self { trace, settings, suite, device, pcap: None, ns3: None, progress: None }
    }

    /// Runs the protocol that the settings name.
    pub fn run(self) -> Result<Run, Error> {
        self.run_with(Cast::from_settings)
    }

    /// Runs any stations.
    pub fn run_with(
        self,
        cast: impl FnOnce(&mut Setup<'a, '_>) -> Result<Cast<'a>, Error>,
    ) -> Result<Run, Error> {
        let Self { trace, settings, suite, device, .. } = self;
        settings.validate().map_err(Error::Input)?;
        if trace.duration_s() < 0.001 {
            return Err(Error::Input(
                "the trace holds one instant: there is nothing to run".into(),
            ));
        }
        let meter = Meter::new(suite, device).map_err(Error::Input)?;
        let rsus = placement::place(trace, settings);
        let cast = cast(&mut Setup {
            trace,
            settings,
            suite,
            crypto: &Metered { meter: &meter, verdicts: None },
            rsus: &rsus,
            duration_s: settings.duration_s(trace),
            rng: &mut Stream::Authority.of(settings.seed),
        });
        meter.settle().map_err(|cause| Error::Failed(format!("the authority: {cause}")))?;
        World::new(self, meter, rsus, cast?)?.run()
    }
}

impl<'a> Cast<'a> {
    /// These stations, unwatched.
    pub fn new(protocol: impl Into<String>, deployment: Box<dyn Deployment + 'a>) -> Self {
        Self { protocol: protocol.into(), deployment, observer: None, fixtures: Vec::new() }
    }

    /// The protocol that the settings name.
    pub fn from_settings(setup: &mut Setup<'a, '_>) -> Result<Self, Error> {
        let settings = &setup.settings.protocol;
        let name = serde_json::json!(settings.protocol);
        let name = name.as_str().unwrap_or_default();
        if !setup.settings.attacks.is_empty() {
            return adversary::cast(setup, name);
        }
        let deployment = deployment(settings, setup.crypto, setup.rng)
            .map_err(|error| Error::Input(error.to_string()))?;
        Ok(Self::new(name, deployment))
    }
}

/// Each user of randomness has a stream of its own, so that none disturbs another.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Authority,
    Radio,
    Adversary,
    Listeners,
    Processors,
    Roadside(u32),
    Vehicle(u32),
}

impl Stream {
    pub(crate) fn of(self, seed: u64) -> ChaCha8Rng {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(match self {
            Self::Authority => 0,
            Self::Radio => 1,
            Self::Adversary => 2,
            Self::Listeners => 3,
            Self::Processors => 4,
            Self::Roadside(index) => 1 << 32 | u64::from(index),
            Self::Vehicle(index) => 2 << 32 | u64::from(index),
        });
        rng
    }
}
