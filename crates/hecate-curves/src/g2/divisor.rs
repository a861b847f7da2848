//! Any divisor, and the group law for every pair.

use alloc::vec::Vec;
use core::ops::Neg;

use super::constants::{GENERATOR, SURFACE};
use super::jacobian::{Affine, Weighted};
use crate::field::{Field, Fp127};
use crate::mumford::{Curve, Fixed, Mumford, Poly};

/// An element of the Jacobian, as a reduced divisor (u, v) in Mumford form.
///
/// It need not lie in the subgroup of order n. `==` is for public divisors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Divisor(pub(super) Weight);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Weight {
    Zero,
    /// The u₀ and v₀ of (x + u₀, v₀).
    One(Fp127, Fp127),
    Two(Affine<Fp127>),
}

impl Divisor {
    /// The divisor (1, 0).
    pub const IDENTITY: Self = Self(Weight::Zero);
    /// The generator G of the subgroup of order n.
    pub const GENERATOR: Self = Self(Weight::Two(GENERATOR));

    /// The divisor with these coefficients, lowest degree first, if it is one. u includes its
    /// leading 1.
    pub fn from_mumford_vartime(u: &[Fp127], v: &[Fp127]) -> Option<Self> {
        if u.len() > 3 || v.len() > 2 {
            return None;
        }
        let divisor = Mumford { u: Poly::new(u), v: Poly::new(v) };
        curve().contains(&divisor).then(|| Self::from_general(&divisor))
    }

    /// u with its leading 1 and v with deg u coefficients, lowest degree first.
    pub fn to_mumford(&self) -> (Vec<Fp127>, Vec<Fp127>) {
        match self.0 {
            Weight::Zero => ([Fp127::ONE].into(), Vec::new()),
            Weight::One(u, v) => ([u, Fp127::ONE].into(), [v].into()),
            Weight::Two(Affine { q, r, s, t }) => ([r, q, Fp127::ONE].into(), [t, s].into()),
        }
    }

    /// Whether this is the identity.
    pub fn is_identity(&self) -> bool {
        matches!(self.0, Weight::Zero)
    }

    /// The sum.
    pub fn add_vartime(&self, other: &Self) -> Self {
        let sum = match (&self.0, &other.0) {
            (Weight::Zero, _) => return *other,
            (_, Weight::Zero) => return *self,
            (Weight::Two(a), Weight::Two(b)) if a == b => {
                Self::from_weighted_vartime(Weighted::from_affine(*a).double(&SURFACE.f))
            }
            (Weight::Two(a), Weight::Two(b)) => Self::from_weighted_vartime(a.add(b, SURFACE.f[4])),
            _ => None,
        };
        sum.unwrap_or_else(|| {
            Self::from_general(&curve().add(&self.to_general(), &other.to_general()))
        })
    }

    pub(super) fn affine(&self) -> Option<&Affine<Fp127>> {
        match &self.0 {
            Weight::Two(affine) => Some(affine),
            _ => None,
        }
    }

    /// The divisor, unless a formula failed on the way to it.
    pub(super) fn from_weighted_vartime(weighted: Weighted<Fp127>) -> Option<Self> {
        Self::from_inverse(weighted, weighted.denominator().invert_vartime())
    }

    /// The same, given the inverse of its denominator, or zero.
    pub(super) fn from_inverse(weighted: Weighted<Fp127>, inverse: Fp127) -> Option<Self> {
        (inverse != Fp127::ZERO).then(|| Self(Weight::Two(weighted.to_affine(inverse))))
    }

    pub(super) fn to_general(self) -> Mumford<Fp127> {
        let (u, v) = self.to_mumford();
        Mumford { u: Poly::new(&u), v: Poly::new(&v) }
    }

    pub(super) fn from_general(Mumford { u, v }: &Mumford<Fp127>) -> Self {
        let v = |i: usize| v.coefficients().get(i).copied().unwrap_or_default();
        Self(match *u.coefficients() {
            [r, q, _] => Weight::Two(Affine { q, r, s: v(1), t: v(0) }),
            [u, _] => Weight::One(u, v(0)),
            _ => Weight::Zero,
        })
    }
}

impl Neg for Divisor {
    type Output = Self;

    fn neg(self) -> Self {
        Self(match self.0 {
            Weight::Zero => Weight::Zero,
            Weight::One(u, v) => Weight::One(u, -v),
            Weight::Two(affine) => Weight::Two(affine.negate()),
        })
    }
}

/// The curve for Cantor's algorithm.
pub(super) fn curve() -> Curve<Fixed<Fp127>> {
    let [f0, f1, f2, f3, f4] = SURFACE.f;
    Curve::new(Fixed::NEW, &[f0, f1, f2, f3, f4, Fp127::ONE])
}
