//! Divisors in Mumford form on any curve y² = f(x) of odd degree, over any prime field.
//!
//! This is the general machinery: polynomials, Cantor's algorithm, compression and the explicit
//! formulas. The tuned Jacobians hand it their special cases, and curves chosen at run time are
//! built on it. Only the formulas run in constant time.

mod arithmetic;
mod cantor;
mod compression;
mod cubic;
mod factor;
mod genus2;
mod genus3;
mod polynomial;
#[cfg(test)]
pub(crate) mod tests;
mod weighted;

pub(crate) use arithmetic::{Arithmetic, Fixed};
pub(crate) use cantor::{Curve, Mumford};
pub(crate) use genus3::Chord;
pub(crate) use polynomial::{Poly, Ring};
pub(crate) use weighted::{Running, Weighted};
