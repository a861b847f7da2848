//! Inversion-free addition and doubling in genus 3.
//!
//! One function (x + b)·y − a(x), with a of degree 4, passes through both divisors and the
//! negative of their sum, so no divisor of weight 4 is ever formed. With c = c₁x + c₀,
//!
//! ```text
//! a = (x + b)·v₁ + c·u₁        (x + b)(v₂ − v₁) = c·(u₁ − u₂) modulo u₂
//! u₁u₂u₃ = (x + b)²f − a²      v₃ = −a/(x + b) modulo u₃
//! ```
//!
//! The second equation is three linear ones in b, c₁ and c₀, solved by Cramer's rule. Rescaling
//! the curve by their determinant clears the denominators. The formulas fail exactly when that
//! determinant is zero, which covers equal u in an addition and every result of lower weight.
//!
//! On y² = x⁷ + a, a doubling takes 87 products and a mixed addition 92, squares included. An
//! addition takes 65 if it is given the determinant's inverse.

use super::{Arithmetic, Curve, Weighted};

/// The solution of the linear equations: each unknown times the determinant.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Chord<E> {
    pub(crate) determinant: E,
    minus_b: E,
    c1: E,
    minus_c0: E,
    /// Of u₁ − u₂ and u₂.
    resultant: E,
}

impl<E: Copy + Default> zeroize::DefaultIsZeroes for Chord<E> {}

impl<K: Arithmetic<Element = E>, E: Copy + Default + Eq> Curve<K> {
    /// The tangent: 2v stands in for u₁ − u₂, and (f − v²)/u modulo u for v₂ − v₁.
    pub(super) fn double3(&self, a: &Weighted<E>) -> Weighted<E> {
        let (k, [u0, u1, u2], [_, v1, v2]) = (&self.field, a.u, a.v);
        let twice = [k.double(a.v[0]), k.double(v1), k.double(v2)];
        // For f = x⁷ the quotient is x⁴ − u₂x³ + k₂x² − k₁x + k₀.
        let square = k.square(u2);
        let k2 = k.sub(square, u1);
        let less = k.sub(k2, u1);
        let k1 = k.sum(u0, [(v2, v2), (u2, less)], []);
        let mut rest = [
            k.sum(k.zero(), [(u2, k.add(k.add(k1, u0), k.double(u0)))], [(twice[1], v2), (u1, k2)]),
            k.sum(k.neg(k.add(k1, u0)), [(k.double(u1), u2)], []),
            k.add(less, k.double(square)),
        ];
        if let Some([f3, f4, f5, f6]) = self.top3(a.z) {
            // The other terms of f add the quotient f₆x³ + q₂x² + q₁x + q₀.
            let q2 = k.sum(f5, [], [(u2, f6)]);
            let q1 = k.sum(f4, [], [(u2, q2), (u1, f6)]);
            let q0 = k.sum(f3, [], [(u2, q1), (u1, q2), (u0, f6)]);
            for (i, q) in [q0, q1, q2].into_iter().enumerate() {
                rest[i] = k.sum(k.add(rest[i], q), [], [(f6, a.u[i])]);
            }
        }
        self.by_rescaling(a, None, &self.solve(&a.u, &twice, &rest))
    }

    pub(super) fn add3(&self, a: &Weighted<E>, b: &Weighted<E>) -> Weighted<E> {
        self.by_rescaling(a, Some(&b.u), &self.chord(a, b))
    }

    /// The function through two divisors whose coordinates are for one z.
    pub(crate) fn chord(&self, a: &Weighted<E>, b: &Weighted<E>) -> Chord<E> {
        let k = &self.field;
        let du = [k.sub(a.u[0], b.u[0]), k.sub(a.u[1], b.u[1]), k.sub(a.u[2], b.u[2])];
        let dv = [k.sub(b.v[0], a.v[0]), k.sub(b.v[1], a.v[1]), k.sub(b.v[2], a.v[2])];
        self.solve(&b.u, &du, &dv)
    }

    /// a + b with z unchanged, given their chord and the inverse of its determinant.
    pub(crate) fn add_by_inverse(
        &self,
        a: &Weighted<E>,
        b: &Weighted<E>,
        chord: &Chord<E>,
        inverse: E,
    ) -> Weighted<E> {
        let (k, zero) = (&self.field, self.field.zero());
        let (shift, c1) = (k.sum(zero, [], [(chord.minus_b, inverse)]), k.mul(chord.c1, inverse));
        let e = k.sum(zero, [], [(chord.minus_c0, inverse), (c1, shift)]);
        self.third(a, &b.u, &[shift, c1, e, k.mul(chord.resultant, inverse)])
    }

    #[inline(never)]
    fn solve(&self, modulus: &[E; 3], du: &[E; 3], dv: &[E; 3]) -> Chord<E> {
        let (xdu, xdv) = (self.times_x(du, modulus), self.times_x(dv, modulus));
        let (n, m) = (self.cross(du, &xdu), self.cross(&xdv, dv));
        Chord {
            determinant: self.dot(&n, dv),
            minus_b: self.dot(&n, &xdv),
            c1: self.dot(&m, du),
            minus_c0: self.dot(&m, &xdu),
            resultant: self.dot(&n, &self.times_x(&xdu, modulus)),
        }
    }

    /// The sum on the curve rescaled by the determinant. `other` is the second divisor's u,
    /// unless that is the first's.
    #[inline(never)]
    fn by_rescaling(
        &self,
        first: &Weighted<E>,
        other: Option<&[E; 3]>,
        chord: &Chord<E>,
    ) -> Weighted<E> {
        let (k, zero, d) = (&self.field, self.field.zero(), chord.determinant);
        let d2 = k.square(d);
        let (d3, d4) = (k.mul(d, d2), k.square(d2));
        let (d6, Weighted { u, v, z }) = (k.square(d3), first);
        let scaled = Weighted {
            u: [k.mul(u[0], d6), k.mul(u[1], d4), k.mul(u[2], d2)],
            v: [k.mul(v[0], k.mul(d3, d4)), k.mul(v[1], k.mul(d2, d3)), k.mul(v[2], d3)],
            z: k.mul(*z, d),
        };
        let other = match other {
            Some(t) => [k.mul(t[0], d6), k.mul(t[1], d4), k.mul(t[2], d2)],
            None => scaled.u,
        };
        let b = k.sum(zero, [], [(chord.minus_b, d)]);
        let e = k.sum(zero, [], [(chord.minus_c0, d2), (chord.c1, b)]);
        self.third(&scaled, &other, &[b, chord.c1, e, k.mul(chord.resultant, d2)])
    }

    /// The sum of a divisor and the one whose u is `t`. With e = c(−b), and w the resultant over
    /// the determinant, −a/(x + b) takes no further division.
    #[inline(never)]
    fn third(&self, first: &Weighted<E>, t: &[E; 3], &[b, c1, e, w]: &[E; 4]) -> Weighted<E> {
        let (k, zero, &Weighted { ref u, v: [v0, v1, v2], z }) =
            (&self.field, self.field.zero(), first);
        // a = (x + b)(v + c₁u) + e·u, and the top of the norm is x⁹ + n₈x⁸ + n₇x⁷ + n₆x⁶.
        let (l1, l2) = (k.sum(v1, [(c1, u[1])], []), k.sum(v2, [(c1, u[2])], []));
        let a3 = k.sum(k.add(l2, e), [(b, c1)], []);
        let a2 = k.sum(l1, [(b, l2), (e, u[2])], []);
        let (b2, c2) = (k.double(b), k.double(c1));
        let mut n8 = k.sum(b2, [], [(c1, c1)]);
        let mut n7 = k.sum(zero, [(b, b)], [(c2, a3)]);
        let mut n6 = k.sum(zero, [], [(a3, a3), (c2, a2)]);
        if let Some([_, f4, f5, f6]) = self.top3(z) {
            let inner = k.sum(f5, [(b, f6)], []);
            n8 = k.add(n8, f6);
            n7 = k.sum(k.add(n7, inner), [(b, f6)], []);
            n6 = k.sum(k.add(n6, f4), [(b, k.add(inner, f5))], []);
        }
        // Divide by u, and then by the other.
        let p2 = k.sub(n8, u[2]);
        let p1 = k.sum(k.sub(n7, u[1]), [], [(u[2], p2)]);
        let p0 = k.sum(k.sub(n6, u[0]), [], [(u[2], p1), (u[1], p2)]);
        let q2 = k.sub(p2, t[2]);
        let q1 = k.sum(k.sub(p1, t[1]), [], [(t[2], q2)]);
        let q0 = k.sum(k.sub(p0, t[0]), [], [(t[2], q1), (t[1], q2)]);

        // v₃ = c₁u₃ − (v + c₁u) + h, where h = (w·u₃ − e·u)/(x + b).
        let h2 = k.sub(w, e);
        let h1 = k.sum(zero, [(w, q2)], [(e, u[2]), (b, h2)]);
        let h0 = k.sum(zero, [(w, q1)], [(e, u[1]), (b, h1)]);
        let v = [
            k.sum(k.sub(h0, v0), [(c1, k.sub(q0, u[0]))], []),
            k.sum(k.sub(h1, l1), [(c1, q1)], []),
            k.sum(k.sub(h2, l2), [(c1, q2)], []),
        ];
        Weighted { u: [q0, q1, q2], v, z }
    }

    /// f₃ to f₆ on the rescaled curve, unless all are zero.
    #[inline(always)]
    fn top3(&self, z: E) -> Option<[E; 4]> {
        (!self.sparse).then(|| {
            let (k, f, z2) = (&self.field, &self.f, self.field.square(z));
            let z4 = k.square(z2);
            [
                k.mul(f[3], k.square(z4)),
                k.mul(f[4], k.mul(z2, z4)),
                k.mul(f[5], z4),
                k.mul(f[6], z2),
            ]
        })
    }

    /// x·a modulo the monic cubic whose lower coefficients are `m`.
    #[inline(always)]
    fn times_x(&self, a: &[E; 3], m: &[E; 3]) -> [E; 3] {
        let k = &self.field;
        let top = k.neg(a[2]);
        [k.mul(top, m[0]), k.sum(a[0], [(top, m[1])], []), k.sum(a[1], [(top, m[2])], [])]
    }

    #[inline(always)]
    fn cross(&self, a: &[E; 3], b: &[E; 3]) -> [E; 3] {
        let k = &self.field;
        [
            k.sum(k.zero(), [(a[1], b[2])], [(a[2], b[1])]),
            k.sum(k.zero(), [(a[2], b[0])], [(a[0], b[2])]),
            k.sum(k.zero(), [(a[0], b[1])], [(a[1], b[0])]),
        ]
    }

    #[inline(always)]
    fn dot(&self, a: &[E; 3], b: &[E; 3]) -> E {
        self.field.sum(self.field.zero(), [(a[0], b[0]), (a[1], b[1]), (a[2], b[2])], [])
    }
}
