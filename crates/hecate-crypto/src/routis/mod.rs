//! The cryptography of Routis, Dagas and Roussaki (2024), with its flaws.
//!
//! **These suites are weak.** They take variable time, wipe nothing, and are there only to
//! reproduce the paper. `docs/reproduce.md` specifies them and `docs/errata.md` lists the flaws.
//! What is public here serves `hecate-protocol` alone, and is no part of this crate's interface.

#[cfg(feature = "p256")]
mod elliptic;
mod hyperelliptic;
mod suite;
mod text;

use alloc::vec::Vec;

use hecate_curves::any::BigUint;

#[cfg(feature = "p256")]
pub(crate) use elliptic::ecc;
pub(crate) use hyperelliptic::{hecc2, hecc3};
pub use text::{CLAIMS_BYTES, TIME_BYTES, claims_text, parse_claims, parse_time, time_text};

use crate::{CryptoRng, Error};

/// One of the paper's three schemes: a group for keys, an encoding of text, and a signature.
trait Scheme: Send + Sync + 'static {
    type Element: Clone + Send + Sync;

    /// The group's order. Where that is unknown, scalars are never reduced.
    fn order(&self) -> Option<&BigUint>;
    /// Random scalars are below this.
    fn bound(&self) -> &BigUint;

    fn element_bytes(&self) -> usize;
    fn to_bytes(&self, element: &Self::Element) -> Vec<u8>;
    /// The element that has exactly this encoding, unless it is the identity.
    fn parse(&self, bytes: &[u8]) -> Option<Self::Element>;
    fn add(&self, a: &Self::Element, b: &Self::Element) -> Self::Element;
    fn neg(&self, a: &Self::Element) -> Self::Element;
    fn mul_base(&self, k: &BigUint) -> Self::Element;
    fn mul(&self, k: &BigUint, a: &Self::Element) -> Self::Element;

    /// The longest text that an element holds.
    fn capacity(&self) -> usize;
    fn embed(&self, text: &[u8]) -> Option<Self::Element>;
    /// The text, perhaps with zeros after it.
    fn extract(&self, element: &Self::Element) -> Option<Vec<u8>>;

    fn signature_bytes(&self) -> usize;
    fn sign(
        &self,
        key: &BigUint,
        message: &[u8],
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<u8>, Error>;
    fn verify(&self, key: &Self::Element, message: &[u8], signature: &[u8]) -> bool;
}

/// A uniform integer from 1 to `bound` − 1.
fn random_below(bound: &BigUint, rng: &mut dyn CryptoRng) -> BigUint {
    let mut bytes = alloc::vec![0; byte_len(bound) + 16];
    rng.fill_bytes(&mut bytes);
    BigUint::from_bytes_le(&bytes) % (bound - 1u8) + 1u8
}

fn byte_len(value: &BigUint) -> usize {
    value.bits().div_ceil(8) as usize
}

/// A value that fits, in exactly `len` little-endian bytes.
fn padded(value: &BigUint, len: usize) -> Vec<u8> {
    let mut bytes = value.to_bytes_le();
    debug_assert!(bytes.len() <= len);
    bytes.resize(len, 0);
    bytes
}
