//! The paper's ECC: P-256 with ECDSA, and Koblitz's encoding with the factor 1000.

use alloc::vec::Vec;

use hecate_curves::any::BigUint;
use hecate_p256::{ORDER, Point, ecdsa};
use sha2::{Digest, Sha256};

use super::{Scheme, padded, random_below, suite};
use crate::{About, CryptoRng, Error, SharedSuite};

const KOBLITZ_FACTOR: u32 = 1000;

pub(crate) fn ecc() -> SharedSuite {
    let about = About {
        name: "routis-ecc",
        description: "P-256 as in Routis et al.: ECDSA, plain ElGamal, AES-CBC",
        security_bits: 128,
        weak: true,
        note: "Weak: for reproduction only. Its encryption is malleable and has no MAC.",
    };
    suite::new(Elliptic { order: BigUint::from_bytes_be(&ORDER) }, about)
}

struct Elliptic {
    order: BigUint,
}

fn big_endian(value: &BigUint) -> [u8; 32] {
    let little = padded(value, 32);
    core::array::from_fn(|i| little[31 - i])
}

impl Scheme for Elliptic {
    type Element = Point;

    fn order(&self) -> Option<&BigUint> {
        Some(&self.order)
    }

    fn bound(&self) -> &BigUint {
        &self.order
    }

    fn element_bytes(&self) -> usize {
        33
    }

    fn to_bytes(&self, element: &Point) -> Vec<u8> {
        element.to_compressed().unwrap_or([0; 33]).to_vec()
    }

    fn parse(&self, bytes: &[u8]) -> Option<Point> {
        Point::from_sec1(<&[u8; 33]>::try_from(bytes).ok()?)
    }

    fn add(&self, a: &Point, b: &Point) -> Point {
        a.add(b)
    }

    fn neg(&self, a: &Point) -> Point {
        a.negate()
    }

    fn mul_base(&self, k: &BigUint) -> Point {
        Point::mul_base(&big_endian(&(k % &self.order)))
    }

    fn mul(&self, k: &BigUint, a: &Point) -> Point {
        a.mul(&big_endian(&(k % &self.order)))
    }

    fn capacity(&self) -> usize {
        30
    }

    /// x = 1000·m + j, for the first j that gives a point.
    fn embed(&self, text: &[u8]) -> Option<Point> {
        let first = BigUint::from_bytes_le(text) * KOBLITZ_FACTOR;
        (0..KOBLITZ_FACTOR)
            .find_map(|j| self.parse(&[&[2], &big_endian(&(&first + j))[..]].concat()))
    }

    fn extract(&self, element: &Point) -> Option<Vec<u8>> {
        let x = BigUint::from_bytes_be(&element.to_compressed()?[1..]);
        Some((x / KOBLITZ_FACTOR).to_bytes_le()).filter(|text| text.len() <= self.capacity())
    }

    /// r, s and a zero byte.
    fn signature_bytes(&self) -> usize {
        65
    }

    fn sign(
        &self,
        key: &BigUint,
        message: &[u8],
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<u8>, Error> {
        let (digest, nonce) = (Sha256::digest(message).into(), random_below(&self.order, rng));
        let signature =
            ecdsa::danger_sign_with_nonce(&big_endian(key), &digest, &big_endian(&nonce));
        Ok([&signature.ok_or(Error::Randomness)?[..], &[0]].concat())
    }

    fn verify(&self, key: &Point, message: &[u8], signature: &[u8]) -> bool {
        let Some((signature, [0])) = signature.split_first_chunk() else { return false };
        ecdsa::verify(key, &Sha256::digest(message).into(), signature)
    }
}
