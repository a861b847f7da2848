//! The back ends, and the one place that chooses among them.

mod choice;
pub(crate) mod genus2;
mod portable;

pub use choice::{Backend, BackendError};
