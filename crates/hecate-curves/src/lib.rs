//! Fast genus-2 and genus-3 Jacobians over 127-bit fields.
//!
//! Functions take time that is independent of their arguments' values unless their name holds
//! `vartime` or their documentation says otherwise. The crate needs an allocator but not `std`.

#![cfg_attr(not(feature = "std"), no_std)]

extern crate alloc;

pub mod any;
mod backend;
pub mod field;
pub mod g2;
pub mod g3;
mod mumford;
pub mod scalar;
pub mod secret;

pub use backend::{Backend, BackendError};
