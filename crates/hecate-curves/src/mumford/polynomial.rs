//! Polynomials of small degree, held on the stack.

use core::fmt;
use core::ops::Index;

use num_bigint::BigUint;

use super::Arithmetic;

/// The largest polynomial in genus 4 is the square of an unreduced v, of degree 14.
const CAPACITY: usize = 15;

/// A polynomial, lowest degree first. Every coefficient from `len` on is zero, and the one
/// before is not.
#[derive(Clone, Copy)]
pub(crate) struct Poly<E> {
    coefficients: [E; CAPACITY],
    len: usize,
}

impl<E: Copy + Default + Eq> Poly<E> {
    pub(crate) fn new(coefficients: &[E]) -> Self {
        Self::from_fn(coefficients.len(), |i| coefficients[i])
    }

    pub(crate) fn zero() -> Self {
        Self { coefficients: [E::default(); CAPACITY], len: 0 }
    }

    pub(crate) fn from_fn(len: usize, mut coefficient: impl FnMut(usize) -> E) -> Self {
        let mut poly = Self::zero();
        for i in 0..len {
            poly.coefficients[i] = coefficient(i);
        }
        poly.trim(len);
        poly
    }

    /// The coefficients up to the leading one.
    pub(crate) fn coefficients(&self) -> &[E] {
        &self.coefficients[..self.len]
    }

    /// The degree; 0 for the zero polynomial.
    pub(crate) fn degree(&self) -> usize {
        self.len.saturating_sub(1)
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.len == 0
    }

    pub(crate) fn leading(&self) -> E {
        self[self.degree()]
    }

    fn trim(&mut self, len: usize) {
        let last = self.coefficients[..len].iter().rposition(|&c| c != E::default());
        self.len = last.map_or(0, |last| last + 1);
    }
}

impl<E> Index<usize> for Poly<E> {
    type Output = E;

    fn index(&self, degree: usize) -> &E {
        &self.coefficients[degree]
    }
}

impl<E: PartialEq> PartialEq for Poly<E> {
    fn eq(&self, other: &Self) -> bool {
        self.coefficients[..self.len] == other.coefficients[..other.len]
    }
}

impl<E: Eq> Eq for Poly<E> {}

impl<E: fmt::Debug> fmt::Debug for Poly<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.coefficients[..self.len].fmt(f)
    }
}

/// The polynomials over a field.
pub(crate) struct Ring<'a, K>(pub(crate) &'a K);

impl<K: Arithmetic<Element = E>, E: Copy + Default + Eq> Ring<'_, K> {
    pub(crate) fn one(&self) -> Poly<E> {
        Poly::new(&[self.0.one()])
    }

    /// x − root.
    pub(crate) fn linear(&self, root: E) -> Poly<E> {
        Poly::new(&[self.0.neg(root), self.0.one()])
    }

    pub(crate) fn add(&self, a: &Poly<E>, b: &Poly<E>) -> Poly<E> {
        Poly::from_fn(a.len.max(b.len), |i| self.0.add(a[i], b[i]))
    }

    pub(crate) fn sub(&self, a: &Poly<E>, b: &Poly<E>) -> Poly<E> {
        Poly::from_fn(a.len.max(b.len), |i| self.0.sub(a[i], b[i]))
    }

    pub(crate) fn neg(&self, a: &Poly<E>) -> Poly<E> {
        Poly::from_fn(a.len, |i| self.0.neg(a[i]))
    }

    pub(crate) fn scale(&self, a: &Poly<E>, factor: E) -> Poly<E> {
        Poly::from_fn(a.len, |i| self.0.mul(a[i], factor))
    }

    pub(crate) fn mul(&self, a: &Poly<E>, b: &Poly<E>) -> Poly<E> {
        let mut product = Poly::zero();
        for (i, &a) in a.coefficients().iter().enumerate() {
            for (sum, &b) in product.coefficients[i..i + b.len].iter_mut().zip(b.coefficients()) {
                *sum = self.0.sum(*sum, [(a, b)], []);
            }
        }
        product.trim((a.len + b.len).saturating_sub(1));
        product
    }

    /// Quotient and remainder, for a monic `b`.
    pub(crate) fn divide(&self, a: &Poly<E>, b: &Poly<E>) -> (Poly<E>, Poly<E>) {
        debug_assert!(b.leading() == self.0.one());
        let (mut quotient, mut rest, degree) = (Poly::zero(), *a, b.degree());
        quotient.len = a.len.saturating_sub(degree);
        for i in (0..quotient.len).rev() {
            let top = core::mem::take(&mut rest.coefficients[i + degree]);
            quotient.coefficients[i] = top;
            for (sum, &b) in rest.coefficients[i..i + degree].iter_mut().zip(b.coefficients()) {
                *sum = self.0.sum(*sum, [], [(top, b)]);
            }
        }
        rest.trim(degree);
        (quotient, rest)
    }

    pub(crate) fn quotient(&self, a: &Poly<E>, monic: &Poly<E>) -> Poly<E> {
        self.divide(a, monic).0
    }

    pub(crate) fn rem(&self, a: &Poly<E>, monic: &Poly<E>) -> Poly<E> {
        self.divide(a, monic).1
    }

    pub(crate) fn monic(&self, a: &Poly<E>) -> Poly<E> {
        self.scale(a, self.leading_inverse(a))
    }

    pub(crate) fn evaluate(&self, a: &Poly<E>, x: E) -> E {
        a.coefficients().iter().rfold(self.0.zero(), |high, &c| self.0.sum(c, [(high, x)], []))
    }

    /// The monic greatest common divisor d, and s with d = s·b modulo `a`, which is monic.
    ///
    /// Euclid's algorithm by cross-multiplication, so that it inverts once.
    pub(crate) fn gcd(&self, a: &Poly<E>, b: &Poly<E>) -> (Poly<E>, Poly<E>) {
        let (mut big, mut small) = ((*a, Poly::zero()), (self.rem(b, a), self.one()));
        while !small.0.is_zero() {
            while big.0.len >= small.0.len {
                let (shift, keep, cancel) =
                    (big.0.len - small.0.len, small.0.leading(), big.0.leading());
                let step = |high: &Poly<E>, low: &Poly<E>| {
                    Poly::from_fn(high.len.max(low.len + shift), |i| {
                        let low = i.checked_sub(shift).map_or(self.0.zero(), |i| low[i]);
                        self.0.sum(self.0.zero(), [(high[i], keep)], [(low, cancel)])
                    })
                };
                big = (step(&big.0, &small.0), step(&big.1, &small.1));
            }
            core::mem::swap(&mut big, &mut small);
        }
        let inverse = self.leading_inverse(&big.0);
        (self.scale(&big.0, inverse), self.scale(&big.1, inverse))
    }

    pub(crate) fn mul_mod(&self, a: &Poly<E>, b: &Poly<E>, monic: &Poly<E>) -> Poly<E> {
        self.rem(&self.mul(a, b), monic)
    }

    /// The inverse of `a` modulo a polynomial that is prime to it.
    pub(crate) fn invert_mod(&self, a: &Poly<E>, monic: &Poly<E>) -> Poly<E> {
        self.gcd(monic, a).1
    }

    /// A power of an `a` that is already reduced.
    pub(crate) fn pow_mod(&self, a: &Poly<E>, exponent: &BigUint, monic: &Poly<E>) -> Poly<E> {
        if monic.degree() == 3 {
            return self.pow_mod_cubic(a, exponent, monic);
        }
        (0..exponent.bits()).rev().fold(self.one(), |power, bit| {
            let square = self.mul_mod(&power, &power, monic);
            if exponent.bit(bit) { self.mul_mod(&square, a, monic) } else { square }
        })
    }

    fn leading_inverse(&self, a: &Poly<E>) -> E {
        if a.leading() == self.0.one() { a.leading() } else { self.0.invert(a.leading()) }
    }
}
