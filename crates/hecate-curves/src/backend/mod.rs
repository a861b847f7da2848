//! The back ends, and the one place that chooses among them.

mod choice;

pub use choice::{Backend, BackendError};
