//! The standard's clock, which counts leap seconds.

use std::fmt;

use serde::Serialize;

pub(crate) const SECOND: u64 = 1_000_000;

/// 2004-01-01 00:00:00 UTC in Unix time.
const EPOCH_S: u64 = 1_072_915_200;
/// The Unix time that follows each leap second since then: 2006, 2009, 2012, 2015 and 2017.
const LEAPS_S: [u64; 5] =
    [1_136_073_600, 1_230_768_000, 1_341_100_800, 1_435_708_800, 1_483_228_800];

/// A `Time64`: microseconds of TAI since the start of 2004 in UTC. It prints as UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Time(pub u64);

impl Time {
    /// The moment with this Unix time, or the start of 2004 for an earlier one.
    pub fn from_unix_micros(unix: u64) -> Self {
        let leaps = LEAPS_S.iter().filter(|&&leap| unix >= leap * SECOND).count() as u64;
        Self(unix.saturating_sub(EPOCH_S * SECOND) + leaps * SECOND)
    }

    /// Unix time, in which a leap second repeats the second before it.
    pub fn to_unix_micros(self) -> u64 {
        let without_leaps = self.0.saturating_add(EPOCH_S * SECOND);
        let begun = |&(leap, earlier): &(&u64, u64)| without_leaps >= (leap + earlier) * SECOND;
        without_leaps - LEAPS_S.iter().zip(0..).filter(begun).count() as u64 * SECOND
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let micros = i64::try_from(self.to_unix_micros()).ok();
        match micros.and_then(chrono::DateTime::from_timestamp_micros) {
            Some(utc) => write!(f, "{utc}"),
            None => write!(f, "Time64 {}", self.0),
        }
    }
}
