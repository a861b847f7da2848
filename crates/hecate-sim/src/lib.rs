//! Runs stations on real traffic and measures time, bytes and energy.

pub mod mobility;
