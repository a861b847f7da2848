//! The Group Leader protocol for vehicles, without clock, socket or global randomness.

pub mod station;
