//! The paper's HECC: keys on a curve of unknown order, and ElGamal signatures on a smaller one
//! under a key that every node shares.

use alloc::vec::Vec;

use hecate_curves::any::{BigUint, Divisor, Jacobian};
use sha3::{Digest, Sha3_224};

use super::{Scheme, byte_len, padded, random_below, suite};
use crate::{About, CryptoRng, Error, SharedSuite};

pub(crate) fn hecc2() -> SharedSuite {
    let about = About {
        name: "routis-hecc2",
        description: "genus 2 as in Routis et al.: ElGamal signatures, plain ElGamal, AES-CBC",
        security_bits: 77,
        weak: true,
        note: NOTE,
    };
    suite::new(Hyperelliptic::new("paper-g2-enc", "paper-g2-sign", 26), about)
}

pub(crate) fn hecc3() -> SharedSuite {
    let about = About {
        name: "routis-hecc3",
        description: "genus 3 as in Routis et al.: ElGamal signatures, plain ElGamal, AES-CBC",
        security_bits: 56,
        weak: true,
        note: NOTE,
    };
    suite::new(Hyperelliptic::new("paper-g3-enc", "paper-g3-sign", 27), about)
}

const NOTE: &str = "Weak: for reproduction only. The bits are the curves' alone: \
    all nodes share one signing key, and certificates reveal the authority's.";

struct Hyperelliptic {
    generator: Divisor,
    /// p^g, which is near the unknown order.
    bound: BigUint,
    capacity: usize,
    signer: Signer,
}

/// ElGamal signatures: a = k·G and b = (m − x·φ(a))/k, where φ sums the squares of u's coefficients.
struct Signer {
    generator: Divisor,
    order: BigUint,
    secret: BigUint,
    public: Divisor,
}

impl Hyperelliptic {
    fn new(keys: &str, signatures: &str, capacity: usize) -> Self {
        let [generator, base] = [keys, signatures].map(|name| {
            Jacobian::named(name)
                .and_then(|curve| curve.generator())
                .expect("the curve is built in")
        });
        let order = base.jacobian().subgroup_order().expect("its order is known").clone();
        let secret = hash(b"one signing key for every node") % &order;
        let signer = Signer { public: base.mul(&secret), generator: base, order, secret };
        let bound = generator.jacobian().p().pow(generator.jacobian().genus() as u32);
        Self { generator, bound, capacity, signer }
    }
}

impl Signer {
    fn number(&self, divisor: &Divisor) -> BigUint {
        let (u, v) = divisor.mumford();
        let sum = u[..v.len()].iter().map(|c| c * c).sum::<BigUint>() % &self.order;
        sum.max(1u8.into())
    }
}

fn hash(message: &[u8]) -> BigUint {
    BigUint::from_bytes_le(&Sha3_224::digest(message))
}

/// Genus 2 sends u and a byte of sign bits. Genus 3 sends u and v.
fn encoded_len(jacobian: &Jacobian) -> usize {
    let width = byte_len(jacobian.p());
    if jacobian.genus() == 2 { 2 * width + 1 } else { 6 * width }
}

/// The paper has no form for a divisor of lower weight. Here its missing coefficients are all ones.
fn encode(divisor: &Divisor) -> Vec<u8> {
    let (jacobian, (u, v)) = (divisor.jacobian(), divisor.mumford());
    let (genus, width) = (jacobian.genus(), byte_len(jacobian.p()));
    let slots = |poly: &[BigUint]| {
        let mut bytes: Vec<_> = poly.iter().flat_map(|c| padded(c, width)).collect();
        bytes.resize(genus * width, 0xff);
        bytes
    };
    let rest = if genus == 2 { alloc::vec![divisor.sign_bits()] } else { slots(&v) };
    [slots(&u[..v.len()]), rest].concat()
}

/// A divisor of full weight: an honest one has another with a chance of 1/p.
fn decode(jacobian: &Jacobian, bytes: &[u8]) -> Option<Divisor> {
    let (genus, width) = (jacobian.genus(), byte_len(jacobian.p()));
    let mut u: Vec<_> = bytes.chunks_exact(width).map(BigUint::from_bytes_le).collect();
    if bytes.len() != encoded_len(jacobian) || u.iter().any(|c| c >= jacobian.p()) {
        return None;
    }
    let v = u.split_off(genus);
    u.push(1u8.into());
    if genus == 2 { jacobian.lift(&u, *bytes.last()?) } else { jacobian.divisor(&u, &v).ok() }
}

impl Scheme for Hyperelliptic {
    type Element = Divisor;

    fn order(&self) -> Option<&BigUint> {
        None
    }

    fn bound(&self) -> &BigUint {
        &self.bound
    }

    fn element_bytes(&self) -> usize {
        encoded_len(self.generator.jacobian())
    }

    fn to_bytes(&self, element: &Divisor) -> Vec<u8> {
        encode(element)
    }

    fn parse(&self, bytes: &[u8]) -> Option<Divisor> {
        decode(self.generator.jacobian(), bytes)
    }

    fn add(&self, a: &Divisor, b: &Divisor) -> Divisor {
        a + b
    }

    fn neg(&self, a: &Divisor) -> Divisor {
        -a
    }

    fn mul_base(&self, k: &BigUint) -> Divisor {
        self.generator.mul(k)
    }

    fn mul(&self, k: &BigUint, a: &Divisor) -> Divisor {
        a.mul(k)
    }

    fn capacity(&self) -> usize {
        self.capacity
    }

    fn embed(&self, text: &[u8]) -> Option<Divisor> {
        self.generator.jacobian().embed_seck_diarra(text).ok()
    }

    fn extract(&self, element: &Divisor) -> Option<Vec<u8>> {
        element.extract_seck_diarra().ok()
    }

    fn signature_bytes(&self) -> usize {
        encoded_len(self.signer.generator.jacobian()) + byte_len(&self.signer.order)
    }

    /// The certified key plays no part, as published.
    fn sign(
        &self,
        _key: &BigUint,
        message: &[u8],
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<u8>, Error> {
        let Signer { generator, order, secret, .. } = &self.signer;
        let k = random_below(order, rng);
        let a = generator.mul(&k);
        let difference = hash(message) + (order - secret) * self.signer.number(&a);
        let b = difference * k.modinv(order).ok_or(Error::Randomness)? % order;
        Ok([encode(&a), padded(&b, byte_len(order))].concat())
    }

    fn verify(&self, _key: &Divisor, message: &[u8], signature: &[u8]) -> bool {
        let Signer { generator, order, public, .. } = &self.signer;
        if signature.len() != self.signature_bytes() {
            return false;
        }
        let (a, b) = signature.split_at(encoded_len(generator.jacobian()));
        let (Some(a), b) = (decode(generator.jacobian(), a), BigUint::from_bytes_le(b)) else {
            return false;
        };
        let sum = || &public.mul(&self.signer.number(&a)) + &a.mul(&b);
        b < *order && sum() == generator.mul(&(hash(message) % order))
    }
}
