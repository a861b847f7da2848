//! Where vehicles are, and when: traces read from files or made on the spot.

mod trace;

pub use trace::{Cursor, Facts, Road, Sample, Trace, Vehicle};

/// The most vehicles that a trace may name.
pub const MAX_VEHICLES: usize = 200_000;
/// The most samples that a trace may hold. Each takes 24 bytes.
pub const MAX_SAMPLES: usize = 50_000_000;
/// The longest trace: a week.
pub const MAX_DURATION_S: f64 = 604_800.0;
/// The largest distance from the origin on either axis, which leaves room for raw UTM.
pub const MAX_COORDINATE_M: f64 = 1e8;

/// Why a trace could not be read or made. The text names the file and line where there are any.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TraceError(String);
