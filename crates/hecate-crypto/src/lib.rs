//! Keys, implicit certificates, signatures and encryption over elliptic and hyperelliptic groups.

#![cfg_attr(not(feature = "std"), no_std)]

extern crate alloc;

mod certificate;
mod keys;
mod suite;

pub use certificate::{Certificate, Claims, Role};
pub use keys::{PublicKey, SecretKey, SharedSecret};
pub use rand_core::CryptoRng;
pub use suite::{Error, Issued, Suite, SuiteInfo};
