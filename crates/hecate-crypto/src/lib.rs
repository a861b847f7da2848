//! Keys, implicit certificates, signatures and encryption over elliptic and hyperelliptic groups.

#![cfg_attr(not(feature = "std"), no_std)]

extern crate alloc;

#[doc(hidden)]
pub mod bare;
mod certificate;
mod group;
mod groups;
mod hash;
mod keys;
#[cfg(feature = "std")]
mod random;
mod schemes;
mod signer;
mod suite;
mod suites;
mod symmetric;

pub use certificate::{Certificate, Claims, Role};
pub use group::{Equation, Group};
pub use keys::{PublicKey, SecretKey, SharedSecret};
pub use rand_core::CryptoRng;
#[cfg(feature = "std")]
pub use random::OsRng;
pub use schemes::elgamal::{EncodedMessage, PlainElGamal};
pub use signature;
pub use signer::{Signature, SigningKey, VerifyingKey};
pub use suite::{Error, Issued, SharedSuite, Signed, Suite, SuiteInfo};
pub use suites::{About, SUITE_NAMES, schnorr_suite, suite};
