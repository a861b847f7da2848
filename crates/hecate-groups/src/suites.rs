//! The groups behind the suites, each with a way to hash to it.

use curve25519_dalek::RistrettoPoint;
use hecate_crypto::Group;
use hecate_curves::{g2, g3};
use sha2::{Digest, Sha512};

use crate::{Element, Primitives};

/// A group, and its hash of a domain and a message.
pub(crate) struct Bare<G: Group>(pub(crate) G, pub(crate) fn(&[u8], &[u8]) -> G::Element);

impl<G: Group<Element: 'static>> Primitives for Bare<G> {
    fn last_scalar(&self) -> Vec<u8> {
        let (group, mut bytes) = (&self.0, vec![0; self.0.scalar_bytes()]);
        let one = group.reduce(&[1]);
        group.encode_scalar(&one, &mut bytes);
        let big_endian = bytes[0] == 0;
        group.encode_scalar(&group.scalar_sub(&group.reduce(&[0]), &one), &mut bytes);
        if big_endian {
            bytes.reverse();
        }
        bytes
    }

    fn mul_base(&self, k: &[u8]) -> Element {
        Element::new(self.0.mul_base(&self.0.reduce(k)))
    }

    fn mul(&self, k: &[u8], element: &Element) -> Element {
        Element::new(self.0.mul(&self.0.reduce(k), element.get()))
    }

    fn add(&self, a: &Element, b: &Element) -> Element {
        Element::new(self.0.add(a.get(), b.get()))
    }

    fn negate(&self, element: &Element) -> Element {
        Element::new(self.0.negate(element.get()))
    }

    fn encode(&self, element: &Element) -> Vec<u8> {
        self.0.encode(element.get()).as_ref().to_vec()
    }

    fn decode(&self, bytes: &[u8]) -> Option<Element> {
        self.0.decode(bytes).map(Element::new)
    }

    fn hash(&self, domain: &[u8], message: &[u8]) -> Element {
        Element::new(self.1(domain, message))
    }
}

/// RFC 9380's `P256_XMD:SHA-256_SSWU_RO_`.
pub(crate) fn hash_p256(domain: &[u8], message: &[u8]) -> hecate_p256::Point {
    hecate_p256::Point::hash(domain, message).expect("the domain is not empty")
}

/// RFC 9496's element derivation.
pub(crate) fn hash_ristretto(domain: &[u8], message: &[u8]) -> RistrettoPoint {
    RistrettoPoint::from_uniform_bytes(&seed(domain, message))
}

/// The cofactor's part of the Jacobian has exponent 2, so one doubling clears it.
pub(crate) fn hash_genus2(domain: &[u8], message: &[u8]) -> g2::Divisor {
    let divisor = first(domain, message, |bytes| g2::Divisor::from_bytes_vartime(&bytes[..32]));
    divisor.add_vartime(&divisor)
}

pub(crate) fn hash_genus3(domain: &[u8], message: &[u8]) -> g3::Divisor {
    first(domain, message, |bytes| g3::Divisor::decompress_vartime(bytes.first_chunk()?))
}

fn seed(domain: &[u8], message: &[u8]) -> [u8; 64] {
    let hash = Sha512::new_with_prefix([domain.len() as u8]).chain_update(domain);
    hash.chain_update(message).finalize().into()
}

/// The first element in a chain of hashes. Each has one encoding, so the result is uniform.
fn first<T>(domain: &[u8], message: &[u8], decode: impl Fn(&[u8; 64]) -> Option<T>) -> T {
    let mut bytes = seed(domain, message);
    loop {
        if let Some(element) = decode(&bytes) {
            return element;
        }
        bytes = Sha512::digest(bytes).into();
    }
}
