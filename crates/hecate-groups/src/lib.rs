//! The primitives that published schemes count, behind one interface: what Python's `hecate.Group`
//! and the table of `hecate bench` run.
//!
//! It is for measuring schemes, not for deploying them: nothing is wiped, and several operations
//! take variable time. The interface follows those two callers' needs and is not stable.
//!
//! ```
//! let group = hecate_groups::group("g2-gs127").unwrap();
//! let (two, three) = (group.mul_base(&[2]), group.mul_base(&[3]));
//! assert_eq!(group.encode(&group.add(&two, &three)), group.encode(&group.mul_base(&[5])));
//! ```

mod bls;
mod suites;

use std::any::Any;
use std::sync::Arc;

pub use bls::pairing;

/// The name of every group. `bls12-381` is its G1.
pub const NAMES: [&str; 7] =
    ["p256", "ristretto255", "g2-gs127", "g3-p127", "bls12-381", "bls12-381-g2", "bls12-381-gt"];

/// The group with this name.
pub fn group(name: &str) -> Option<Arc<dyn Primitives>> {
    use hecate_crypto::bare;
    Some(match name {
        "p256" => Arc::new(suites::Bare(bare::p256(), suites::hash_p256)),
        "ristretto255" => Arc::new(suites::Bare(bare::ristretto255(), suites::hash_ristretto)),
        "g2-gs127" => Arc::new(suites::Bare(bare::genus2(), suites::hash_genus2)),
        "g3-p127" => Arc::new(suites::Bare(bare::genus3(), suites::hash_genus3)),
        "bls12-381" => Arc::new(bls::G1),
        "bls12-381-g2" => Arc::new(bls::G2),
        "bls12-381-gt" => Arc::new(bls::Gt),
        _ => return None,
    })
}

/// A member of one of the groups.
pub struct Element(Box<dyn Any + Send + Sync>);

impl Element {
    fn new(value: impl Any + Send + Sync) -> Self {
        Self(Box::new(value))
    }

    fn get<T: Any>(&self) -> &T {
        self.0.downcast_ref().expect("the element belongs to another group")
    }
}

/// A group of prime order, written additively. Integers are little-endian.
///
/// # Panics
///
/// If an element is another group's, or a scalar has more bytes than the order.
pub trait Primitives: Send + Sync {
    /// The largest scalar, which is the order less one.
    fn last_scalar(&self) -> Vec<u8>;

    /// k·G.
    fn mul_base(&self, k: &[u8]) -> Element;

    /// k·P.
    fn mul(&self, k: &[u8], element: &Element) -> Element;

    /// a + b.
    fn add(&self, a: &Element, b: &Element) -> Element;

    /// −a.
    fn negate(&self, element: &Element) -> Element;

    /// The element's one encoding. All of a group's have one length.
    fn encode(&self, element: &Element) -> Vec<u8>;

    /// The element with exactly this encoding, if it is in the group.
    fn decode(&self, bytes: &[u8]) -> Option<Element>;

    /// An element whose logarithm nobody knows. The `domain` has 1 to 255 bytes.
    fn hash(&self, domain: &[u8], message: &[u8]) -> Element;
}
