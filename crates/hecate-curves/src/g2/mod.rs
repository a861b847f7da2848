//! The Jacobian of the genus-2 curve `g2-gs127`, over the field of 2^127 − 1.
//!
//! The group is (Z/2)⁴ × Z/n for a prime n of 250 bits. Multiples of the generator are sums from
//! a table, in inversion-free coordinates. Multiples of other divisors come from a ladder on the
//! Kummer surface. Those formulas report the few inputs that they cannot handle, and Cantor's
//! algorithm takes these, so every function here is right for every divisor.
//!
//! ```
//! use hecate_curves::g2::{Divisor, Scalar};
//!
//! let (a, b) = (Scalar::from_u64(1 << 40), Scalar::from_u64(12345));
//! let key = Divisor::from_key_bytes_vartime(&Divisor::mul_base(&a).to_bytes_vartime()).unwrap();
//! assert_eq!(key.mul(&b), Divisor::mul_base(&(a * b)));
//! ```

pub(crate) mod comb;
mod compression;
pub(crate) mod constants;
mod divisor;
pub(crate) mod jacobian;
pub(crate) mod kummer;
mod multiply;
#[cfg(test)]
pub(crate) mod tests;
mod verify;

pub use constants::Order;
pub use divisor::Divisor;
pub(crate) use multiply::bit_length;
pub use verify::{Combination, KeyTable};

/// An integer modulo n.
pub type Scalar = crate::scalar::Scalar<Order, 4>;
