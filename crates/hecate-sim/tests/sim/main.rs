//! The simulator through its public interface.

mod engine;
mod kit;
