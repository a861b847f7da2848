//! Inversion-free addition of divisors of weight 2, on any curve y² = x⁵ + f₄x⁴ + … + f₀.
//!
//! The law and the coordinates are those of Hisil and Costello, "Jacobian coordinates on genus 2
//! curves" (2014), with the x⁴ term added. The formulas fail when the operands' u share a root
//! and when the result's weight is below 2. Then Z·W = 0, and it stays 0 through every later
//! operation, so one test at the end covers a whole computation.

use core::ops::{Add, Mul, Neg, Sub};

use subtle::Choice;

use crate::field::Field;

/// What the formulas compute on: one field element, or several in the lanes of a vector.
pub(crate) trait Operand:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    fn squared(self) -> Self;

    /// `Σ plus − Σ minus`, for at most three products, reduced once.
    fn dot<const P: usize, const M: usize>(
        plus: [(Self, Self); P],
        minus: [(Self, Self); M],
    ) -> Self;
}

impl<F: Field> Operand for F {
    #[inline(always)]
    fn squared(self) -> Self {
        self.square()
    }

    #[inline(always)]
    fn dot<const P: usize, const M: usize>(plus: [(F, F); P], minus: [(F, F); M]) -> F {
        let first = plus[0].0 * plus[0].1;
        let sum = plus[1..].iter().fold(first, |sum, &(a, b)| sum + a * b);
        minus.iter().fold(sum, |sum, &(a, b)| sum - a * b)
    }
}

/// The divisor (x² + q·x + r, s·x + t).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Affine<F> {
    pub(crate) q: F,
    pub(crate) r: F,
    pub(crate) s: F,
    pub(crate) t: F,
}

/// The divisor (x² + (Q/Z²)·x + R/Z⁴, (S/(Z³W))·x + T/(Z⁵W)), or a failure if Z·W = 0.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Weighted<F> {
    /// Q, R, S and T.
    pub(crate) top: Affine<F>,
    pub(crate) z: F,
    pub(crate) w: F,
}

impl<F: Operand> Affine<F> {
    /// The sum of two affine divisors: 23M + 4S.
    #[inline(always)]
    pub(crate) fn add(&self, other: &Self, f4: F) -> Weighted<F> {
        let chord = Chord::through(self, other, f4);
        chord.third(self, chord.c, chord.b)
    }

    #[inline(always)]
    pub(crate) fn negate(&self) -> Self {
        Self { s: -self.s, t: -self.t, ..*self }
    }

    /// The numerators once Z is multiplied by `z` and W by `w`, and z²: 7M + 2S.
    #[inline(always)]
    pub(crate) fn rescale(&self, z: F, w: F) -> (Self, F) {
        let (zz, zw) = (z.squared(), z * w);
        let (z4, z3w) = (zz.squared(), zz * zw);
        let (q, r) = (self.q * zz, self.r * z4);
        (Self { q, r, s: self.s * z3w, t: self.t * zw * z4 }, zz)
    }
}

impl<F: Operand> Weighted<F> {
    /// The sum with an affine divisor: 34M + 6S.
    #[inline(always)]
    pub(crate) fn add_affine(&self, other: &Affine<F>, f4: F) -> Self {
        let (other, zz) = other.rescale(self.z, self.w);
        let chord = Chord::through(&self.top, &other, f4 * zz);
        chord.third(&self.top, self.z * chord.c, self.w * chord.b)
    }

    /// The sum: 44M + 8S.
    #[inline(always)]
    pub(crate) fn add(&self, other: &Self, f4: F) -> Self {
        let (first, zz2) = self.top.rescale(other.z, other.w);
        let (second, zz1) = other.top.rescale(self.z, self.w);
        let chord = Chord::through(&first, &second, f4 * zz1 * zz2);
        chord.third(&first, self.z * other.z * chord.c, self.w * other.w * chord.b)
    }
}

impl<F: Field> Weighted<F> {
    pub(crate) fn from_affine(top: Affine<F>) -> Self {
        Self { top, z: F::ONE, w: F::ONE }
    }

    /// Twice the divisor, for a curve with the coefficients f₀ to f₄.
    pub(crate) fn double(&self, f: &[F; 5]) -> Self {
        let Self { top: Affine { q, r, s, t }, z, w } = *self;
        let (zz, ww, qq) = (z.square(), w.square(), q.square());
        let z4 = zz.square();
        let (f4, f3, f2) = (f[4] * zz, f[3] * z4, f[2] * zz * z4);
        // k₁x + k₀ = (f − v²)/u mod u.
        let h = qq - r.double();
        let k1 = (qq.double() + h + f3 - (f4 * q).double()) * ww;
        let k0 = s.square() + (q * (h - r.double() + f3) - f4 * h - f2) * ww;
        let (m, n) = (q * s - t, r * s);
        let chord = Chord {
            a: k0 * m + k1 * n,
            b: (m * t - n * s).double(),
            c: k0 * s + k1 * t,
            dq: F::ZERO,
            sum_q: q.double() - f4,
            sum_s: s.double(),
        };
        chord.third(&self.top, z * chord.c, w * chord.b)
    }

    /// Z·W.
    pub(crate) fn denominator(&self) -> F {
        self.z * self.w
    }

    pub(crate) fn failed(&self) -> Choice {
        self.denominator().is_zero()
    }

    /// The affine form, given the inverse of [`Self::denominator`].
    pub(crate) fn to_affine(self, inverse: F) -> Affine<F> {
        self.top.rescale(inverse * self.w, inverse * self.z).0
    }
}

/// The cubic through two divisors, as v₁ + u₁·(C·x + C·Δq + A)/B.
struct Chord<F> {
    a: F,
    b: F,
    c: F,
    /// q₁ − q₂.
    dq: F,
    /// q₁ + q₂ − f₄.
    sum_q: F,
    /// s₁ + s₂.
    sum_s: F,
}

impl<F: Operand> Chord<F> {
    /// For two divisors over the same Z and W, and f₄·Z²: 8M.
    #[inline(always)]
    fn through(first: &Affine<F>, second: &Affine<F>, f4: F) -> Self {
        let (dq, dr) = (first.q - second.q, first.r - second.r);
        let (ds, dt) = (first.s - second.s, first.t - second.t);
        let (m, n) = (second.q * dq - dr, second.r * dq);
        Self {
            c: F::dot([(dq, dt)], [(dr, ds)]),
            b: F::dot([(m, dr)], [(n, dq)]),
            a: F::dot([(m, dt)], [(n, ds)]),
            dq,
            sum_q: first.q + second.q - f4,
            sum_s: first.s + second.s,
        }
    }

    /// The sum, whose Z and W are the operands' times C and B: 16M + 4S.
    #[inline(always)]
    fn third(&self, first: &Affine<F>, z: F, w: F) -> Weighted<F> {
        let Self { a, b, c, dq, sum_q, sum_s } = *self;
        let (cc, ac, bc, ww) = (c.squared(), a * c, b * c, w.squared());
        let (c4, bc3) = (cc.squared(), bc * cc);
        let q = dq * cc + ac + ac - ww;
        let r = (a.squared() + F::dot([(dq, ac), (sum_q, ww)], [(sum_s, bc)])) * cc;
        let (e, h) = (first.q * cc - q, first.r * c4 - r);
        let s = h + F::dot([(e, ac - q)], [(first.s, bc3)]);
        let t = F::dot([(h, ac)], [(e, r), (first.t * cc, bc3)]);
        Weighted { top: Affine { q, r, s, t }, z, w }
    }
}
