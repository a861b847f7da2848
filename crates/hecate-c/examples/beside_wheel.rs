//! The library again, for `BESIDE_WHEEL=1 ./install`.
//!
//! Cargo reuses the wheel's compiled dependencies only if hecate-py is selected too, since that
//! decides their features. As an example, the library can then be built without building hecate-py.

#[path = "../src/lib.rs"]
mod library;
