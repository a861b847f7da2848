//! A member of a Jacobian.

use alloc::vec::Vec;
use core::fmt;
use core::ops::{Add, Neg, Sub};

use num_bigint::BigUint;

use super::engine::Packed;
use super::error::refuse;
use super::{Error, Jacobian, Law, Method};
use crate::field::Field;
use crate::mumford::{Arithmetic, Fixed, Mumford, Poly};
use crate::{g2, g3};

/// A reduced divisor (u, v), which knows its curve.
///
/// `+` and `-` panic on divisors of different curves; [`Divisor::checked_add`] does not.
#[derive(Clone, PartialEq, Eq)]
pub struct Divisor {
    pub(super) packed: Packed,
    pub(super) jacobian: Jacobian,
}

impl Divisor {
    /// The group that it belongs to.
    pub fn jacobian(&self) -> &Jacobian {
        &self.jacobian
    }

    /// The coefficients from the lowest degree up: u with its leading 1, and v with deg u of them.
    pub fn mumford(&self) -> (Vec<BigUint>, Vec<BigUint>) {
        let (mut u, v) = self.jacobian.engine().coefficients(&self.packed);
        u.push(1u8.into());
        (u, v)
    }

    /// Whether this is the neutral element.
    pub fn is_identity(&self) -> bool {
        self.packed.is_empty()
    }

    /// The points (x, y) whose sum this is, by increasing x and with repeats. `None` if one of
    /// them is defined only over an extension field.
    pub fn points(&self) -> Option<Vec<(BigUint, BigUint)>> {
        self.jacobian.engine().points(&self.packed)
    }

    /// The one encoding: g slots, each a coefficient of u and a sign bit.
    pub fn compress(&self) -> Vec<u8> {
        self.jacobian.engine().compress(&self.packed)
    }

    /// The g bits that tell this divisor from the others with its u.
    pub fn sign_bits(&self) -> u8 {
        self.jacobian.engine().signs(&self.packed)
    }

    /// The sum, unless the curves differ.
    pub fn checked_add(&self, other: &Self) -> Result<Self, Error> {
        if self.jacobian != other.jacobian {
            refuse!(Divisor, "the divisors are on different curves");
        }
        Ok(self.jacobian.wrap(self.jacobian.engine().add(&self.packed, &other.packed)))
    }

    /// k times this divisor, in the fastest way: on `g2-gs127` and `g3-p127`, by their tuned code.
    pub fn mul(&self, k: &BigUint) -> Self {
        let tuned = match self.jacobian.name() {
            Some("g2-gs127") => self.mul_g2(k),
            Some("g3-p127") => self.mul_g3(k),
            _ => None,
        };
        tuned.unwrap_or_else(|| self.mul_by(k, Method::Window, Law::Explicit))
    }

    /// k times this divisor, by a given method and law of the general code.
    pub fn mul_by(&self, k: &BigUint, method: Method, law: Law) -> Self {
        self.jacobian.wrap(self.jacobian.engine().mul(&self.packed, k, method, law))
    }

    fn mul_g2(&self, k: &BigUint) -> Option<Self> {
        let (u, v) = self.elements();
        let product = g2::Divisor::from_mumford_vartime(&u, &v)?.mul_vartime(&k.to_u64_digits());
        let (u, v) = product.to_mumford();
        self.sibling(&u, &v)
    }

    fn mul_g3(&self, k: &BigUint) -> Option<Self> {
        let (u, v) = self.elements();
        let base = g3::Divisor::from_mumford(&Mumford { u: Poly::new(&u), v: Poly::new(&v) });
        let k = g3::Scalar::from_bytes_mod_order(&k.to_bytes_le());
        let Mumford { u, v } = base.mul_vartime(&k).mumford();
        self.sibling(u.coefficients(), v.coefficients())
    }

    fn elements<F: Field>(&self) -> (Vec<F>, Vec<F>) {
        let (u, v) = self.mumford();
        [u, v].map(|poly| poly.iter().map(|c| Fixed::NEW.element(c)).collect()).into()
    }

    fn sibling<F: Field>(&self, u: &[F], v: &[F]) -> Option<Self> {
        let [u, v] = [u, v].map(|poly| Vec::from_iter(poly.iter().map(|c| c.to_u128().into())));
        self.jacobian.divisor(&u, &v).ok()
    }
}

impl Neg for &Divisor {
    type Output = Divisor;

    fn neg(self) -> Divisor {
        self.jacobian.wrap(self.jacobian.engine().neg(&self.packed))
    }
}

impl Add for &Divisor {
    type Output = Divisor;

    fn add(self, other: Self) -> Divisor {
        self.checked_add(other).expect("the operands are on one curve")
    }
}

impl Sub for &Divisor {
    type Output = Divisor;

    fn sub(self, other: Self) -> Divisor {
        self.add(&-other)
    }
}

impl fmt::Debug for Divisor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (u, v) = self.mumford();
        f.debug_struct("Divisor").field("u", &u).field("v", &v).finish()
    }
}
