//! Inversion-free addition and doubling in genus 2, for any f.
//!
//! The cubic w·y = (x + m)·u₁ + w·v₁ passes through both divisors and the negative of their sum,
//! where (x + m)(u₁ − u₂) = w·(v₂ − v₁) modulo u₂. This is Harley's method, as Lange gives it in
//! "Formulae for arithmetic on genus 2 hyperelliptic curves" (2005), with each division replaced
//! by a rescaling of the curve. It fails when u₁ and u₂ share a root in an addition, when u and v
//! do in a doubling, and when the result has lower weight.

use super::{Arithmetic, Curve, Weighted};

impl<K: Arithmetic<Element = E>, E: Copy + Default + Eq> Curve<K> {
    /// The tangent: 2v stands in for u₁ − u₂, and (f − v²)/u modulo u for v₂ − v₁.
    pub(super) fn double2(&self, a: &Weighted<E>) -> Weighted<E> {
        let (k, f, [u0, u1, _], [v0, v1, _]) = (&self.field, &self.f, a.u, a.v);
        let z2 = k.square(a.z);
        let z4 = k.square(z2);
        let k2 = k.sub(k.mul(f[4], z2), u1);
        let k1 = k.sum(k.neg(u0), [(f[3], z4)], [(u1, k2)]);
        let (q, f2) = (k.sub(k2, u1), k.mul(f[2], k.mul(z2, z4)));
        let rest = [
            k.sum(f2, [], [(v1, v1), (u1, k1), (u0, k.add(k2, q))]),
            k.sum(k.sub(k1, u0), [], [(q, u1)]),
        ];
        self.chord2(a, None, [k.double(v0), k.double(v1)], rest)
    }

    pub(super) fn add2(&self, a: &Weighted<E>, b: &Weighted<E>) -> Weighted<E> {
        let k = &self.field;
        let du = [k.sub(a.u[0], b.u[0]), k.sub(a.u[1], b.u[1])];
        self.chord2(a, Some(&b.u), du, [k.sub(b.v[0], a.v[0]), k.sub(b.v[1], a.v[1])])
    }

    /// `other` is the second divisor's u, unless that is the first's.
    #[inline(never)]
    fn chord2(
        &self,
        first: &Weighted<E>,
        other: Option<&[E; 3]>,
        du: [E; 2],
        dv: [E; 2],
    ) -> Weighted<E> {
        let (k, zero, modulus) = (&self.field, self.field.zero(), other.unwrap_or(&first.u));
        // x·du = high·x − low modulo u₂.
        let (low, high) = (k.mul(du[1], modulus[0]), k.sum(du[0], [], [(du[1], modulus[1])]));
        let w = k.sum(zero, [(du[0], high), (du[1], low)], []);
        let d = k.sum(zero, [(du[0], dv[1])], [(du[1], dv[0])]);
        let m = k.mul(k.sum(zero, [(dv[0], high), (dv[1], low)], []), d);

        let (d2, w2, z) = (k.square(d), k.square(w), k.mul(first.z, d));
        let (d4, wd3) = (k.square(d2), k.mul(k.mul(w, d), d2));
        let u = [k.mul(first.u[0], d4), k.mul(first.u[1], d2)];
        let t = other.map_or(u, |t| [k.mul(t[0], d4), k.mul(t[1], d2)]);
        let wv1 = k.mul(first.v[1], wd3);

        // The cubic's square less w²f, divided by u, starts x⁴ + p₁x³ + p₀x².
        let p1 = k.sub(k.add(k.double(m), u[1]), w2);
        let gap =
            if self.f[4] == zero { u[1] } else { k.sum(u[1], [], [(self.f[4], k.square(z))]) };
        let start = k.add(u[0], k.double(wv1));
        let p0 = k.sum(start, [(m, k.add(m, k.double(u[1]))), (w2, gap)], []);
        let q1 = k.sub(p1, t[1]);
        let q0 = k.sum(k.sub(p0, t[0]), [], [(t[1], q1)]);

        // w·v₃ is minus the cubic modulo u₃. Rescaling by w once more clears that denominator.
        let (e0, e1) = (k.sub(q0, u[0]), k.sub(q1, u[1]));
        let v1 = k.sum(k.sub(e0, wv1), [(e1, k.sub(m, q1))], []);
        let v0 = k.sum(zero, [(m, e0)], [(e1, q0), (first.v[0], k.mul(wd3, d2))]);
        let w4 = k.square(w2);
        Weighted {
            u: [k.mul(q0, w4), k.mul(q1, w2), zero],
            v: [k.mul(v0, w4), k.mul(v1, w2), zero],
            z: k.mul(z, w),
        }
    }
}
