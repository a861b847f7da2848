//! Runs stations on real traffic and measures time, bytes and energy.
//!
//! A [`Simulation`] takes a [trace](mobility::Trace), [`Settings`], a suite and a [`Device`], and
//! gives a [`Run`](results::Run). `docs/simulation.md` describes the models.

mod adversary;
mod device;
mod engine;
mod histogram;
mod map;
mod meter;
pub mod mobility;
mod observer;
mod pcap;
mod placement;
mod radio;
mod replay;
pub mod results;
mod settings;
mod simulation;
mod tally;

pub use adversary::{AttackerSettings, Schedule, TrackerSettings};
pub use device::{Basis, Cost, Device};
pub use observer::{Observer, Transmission};
pub use settings::{Auto, Engine, ProcessorSettings, RadioSettings, Rsus, Settings};
pub use simulation::{Cast, EPOCH, Error, Setup, Simulation};
