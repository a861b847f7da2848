//! The prime-order subgroup of a Jacobian that is chosen at run time.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hecate_curves::any::{BigUint, Divisor, Error, Jacobian};

use crate::{About, CurveSecurity, Group, SharedSuite, hash, schnorr_suite};

/// Below this a suite is labelled weak, as NIST SP 800-57 has it.
const ACCEPTED_BITS: u32 = 112;
/// Below this, honest keys would collide or vanish often enough to upset a simulation.
const LEAST_ORDER_BITS: u64 = 32;

/// The schemes of `hecc2` on any curve of known order, with its [estimated strength](CurveSecurity).
///
/// **It takes variable time**, so it is for experiments whatever its strength.
pub fn curve_suite(name: &str, jacobian: &Jacobian) -> Result<SharedSuite, Error> {
    let security = CurveSecurity::of(jacobian)?;
    let known = jacobian.subgroup_order().zip(jacobian.generator());
    let Some((n, generator)) = known.filter(|(n, _)| n.bits() >= LEAST_ORDER_BITS) else {
        let why = format!("a suite needs a subgroup order of at least {LEAST_ORDER_BITS} bits");
        return Err(Error::Order(why));
    };
    // The description also marks the suite's keys, so it must tell any two curves apart.
    let facts = format!("{jacobian:?} {generator:?}");
    let fingerprint = hash::digest(hash::label::MARK, &[facts.as_bytes()]);
    let fingerprint: String = fingerprint[..4].iter().map(|byte| format!("{byte:02x}")).collect();
    let (genus, bits) = (jacobian.genus(), jacobian.p().bits());
    let about = About {
        name,
        description: &format!(
            "genus {genus} over {bits} bits (curve {fingerprint}), Schnorr, ECQV"
        ),
        // A challenge of 128 bits bounds the signatures.
        security_bits: security.bits.min(128),
        weak: security.bits < ACCEPTED_BITS,
        note: &format!(
            "General code in variable time, for experiments. The best known attack is {}.",
            security.limit
        ),
    };
    Ok(schnorr_suite(AnyCurve { n: n.clone(), generator }, about))
}

struct AnyCurve {
    n: BigUint,
    generator: Divisor,
}

impl AnyCurve {
    fn scalar(&self, value: BigUint) -> Vec<u8> {
        let mut bytes = (value % &self.n).to_bytes_le();
        bytes.resize(self.scalar_bytes(), 0);
        bytes
    }
}

fn integer(scalar: &[u8]) -> BigUint {
    BigUint::from_bytes_le(scalar)
}

impl Group for AnyCurve {
    /// The scalar's encoding, which is little-endian.
    type Scalar = Vec<u8>;
    type Element = Divisor;
    type Bytes = Vec<u8>;
    type Table = ();

    fn element_bytes(&self) -> usize {
        self.generator.jacobian().compressed_len()
    }

    fn scalar_bytes(&self) -> usize {
        self.n.bits().div_ceil(8) as usize
    }

    fn reduce(&self, bytes: &[u8]) -> Vec<u8> {
        self.scalar(integer(bytes))
    }

    fn encode_scalar(&self, scalar: &Vec<u8>, out: &mut [u8]) {
        out.copy_from_slice(scalar);
    }

    fn decode_scalar(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        (bytes.len() == self.scalar_bytes() && integer(bytes) < self.n).then(|| bytes.to_vec())
    }

    fn scalar_add(&self, a: &Vec<u8>, b: &Vec<u8>) -> Vec<u8> {
        self.scalar(integer(a) + integer(b))
    }

    fn scalar_sub(&self, a: &Vec<u8>, b: &Vec<u8>) -> Vec<u8> {
        self.scalar(integer(a) + &self.n - integer(b))
    }

    fn scalar_mul(&self, a: &Vec<u8>, b: &Vec<u8>) -> Vec<u8> {
        self.scalar(integer(a) * integer(b))
    }

    fn encode(&self, element: &Divisor) -> Vec<u8> {
        element.compress()
    }

    fn decode(&self, bytes: &[u8]) -> Option<Divisor> {
        let divisor = self.generator.jacobian().decompress(bytes).ok()?;
        divisor.in_subgroup()?.then_some(divisor)
    }

    fn is_identity(&self, element: &Divisor) -> bool {
        element.is_identity()
    }

    fn add(&self, a: &Divisor, b: &Divisor) -> Divisor {
        a + b
    }

    fn negate(&self, element: &Divisor) -> Divisor {
        -element
    }

    fn mul_base(&self, k: &Vec<u8>) -> Divisor {
        self.generator.mul(&integer(k))
    }

    fn mul(&self, k: &Vec<u8>, element: &Divisor) -> Divisor {
        element.mul(&integer(k))
    }

    /// In genus 1 the counter may have only 32 values, too few to reach a proper subgroup.
    fn embed_bytes(&self) -> usize {
        let jacobian = self.generator.jacobian();
        let prime = jacobian.cofactor() == Some(&1u8.into());
        if jacobian.genus() > 1 || prime { jacobian.embed_len() } else { 0 }
    }

    fn embed_vartime(&self, block: &[u8]) -> Option<Divisor> {
        self.generator.jacobian().embed(block).ok()
    }

    fn unembed_vartime(&self, element: &Divisor) -> Option<Vec<u8>> {
        element.extract().ok()
    }
}
