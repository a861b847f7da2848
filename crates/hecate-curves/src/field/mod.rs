//! Prime fields of at most 128 bits.
//!
//! Formulas are written once over [`Field`], so the code that runs on a 127-bit field also runs
//! over every pair of a tiny group, where its exceptions are common.

mod crandall;
mod mersenne;
mod tiny;
mod word;

use core::fmt::Debug;
use core::ops::{Add, Mul, Neg, Sub};

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};

pub(crate) use crandall::Fp1485;
pub use mersenne::Fp127;
pub use tiny::Tiny;

/// The integers modulo an odd prime.
///
/// `==` is for public values; use [`ConstantTimeEq`] on secrets.
pub trait Field:
    'static
    + Copy
    + Debug
    + Default
    + Eq
    + Send
    + Sync
    + ConditionallySelectable
    + ConstantTimeEq
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
{
    /// The prime p.
    const MODULUS: u128;
    /// The additive identity.
    const ZERO: Self;
    /// The multiplicative identity.
    const ONE: Self;

    /// Any integer, reduced modulo p.
    fn from_u128(value: u128) -> Self;

    /// The representative in `0..p`.
    fn to_u128(self) -> u128;

    /// The square.
    #[inline(always)]
    fn square(self) -> Self {
        self * self
    }

    /// Twice the element.
    #[inline(always)]
    fn double(self) -> Self {
        self + self
    }

    /// The product with a small integer.
    #[inline(always)]
    fn scale(self, factor: u32) -> Self {
        self * Self::from_u128(factor.into())
    }

    /// Half the element.
    #[inline(always)]
    fn half(self) -> Self {
        self * Self::from_u128(Self::MODULUS / 2 + 1)
    }

    /// `self + Σ plus − Σ minus`, for at most three products in all. A field may reduce once.
    #[inline(always)]
    fn sum_of_products<const P: usize, const M: usize>(
        self,
        plus: [(Self, Self); P],
        minus: [(Self, Self); M],
    ) -> Self {
        let sum = plus.into_iter().fold(self, |sum, (a, b)| sum + a * b);
        minus.into_iter().fold(sum, |sum, (a, b)| sum - a * b)
    }

    /// Whether the element is zero.
    #[inline(always)]
    fn is_zero(self) -> Choice {
        self.ct_eq(&Self::ZERO)
    }

    /// The element raised to a public exponent. The time depends on the exponent alone.
    fn pow(self, exponent: u128) -> Self {
        (0..u128::BITS - exponent.leading_zeros()).rev().fold(Self::ONE, |power, bit| {
            if exponent >> bit & 1 == 1 { power.square() * self } else { power.square() }
        })
    }

    /// The inverse, or zero for zero.
    fn invert(self) -> Self {
        self.pow(Self::MODULUS - 2)
    }

    /// The inverse of a public element, or zero for zero.
    fn invert_vartime(self) -> Self {
        self.invert()
    }

    /// Whether a public element is a square. Zero is one.
    fn is_square_vartime(self) -> bool {
        self.pow(Self::MODULUS / 2) != -Self::ONE
    }

    /// One of the square roots of a public element, if it has any.
    fn sqrt_vartime(self) -> Option<Self> {
        if Self::MODULUS % 4 == 3 {
            let root = self.pow(Self::MODULUS / 4 + 1);
            return (root.square() == self).then_some(root);
        }
        tonelli_shanks(self)
    }
}

/// Replaces each public element by its inverse, at one inversion and 3 multiplications each
/// (Montgomery's trick). Zeros stay zero.
pub fn invert_all_vartime<F: Field>(elements: &mut [F]) {
    let mut product = F::ONE;
    let mut before = alloc::vec::Vec::with_capacity(elements.len());
    for &element in elements.iter().filter(|&&element| element != F::ZERO) {
        before.push(product);
        product = product * element;
    }
    let mut inverse = product.invert_vartime();
    let nonzero = elements.iter_mut().rev().filter(|element| **element != F::ZERO);
    for (element, before) in nonzero.zip(before.into_iter().rev()) {
        (*element, inverse) = (inverse * before, inverse * *element);
    }
}

fn tonelli_shanks<F: Field>(square: F) -> Option<F> {
    if square == F::ZERO {
        return Some(square);
    }
    if !square.is_square_vartime() {
        return None;
    }
    let mut twos = (F::MODULUS - 1).trailing_zeros();
    let odd = F::MODULUS >> twos;
    let non_square = (2..).map(F::from_u128).find(|z| !z.is_square_vartime())?;
    let mut unit = non_square.pow(odd);
    let (mut root, mut error) = (square.pow(odd / 2 + 1), square.pow(odd));
    while error != F::ONE {
        let order = (1..twos).find(|&order| error.pow(1 << order) == F::ONE)?;
        let step = unit.pow(1 << (twos - order - 1));
        (twos, unit) = (order, step.square());
        (root, error) = (root * step, error * unit);
    }
    Some(root)
}
