//! Divisors of full weight in coordinates that need no inversion, and a group law that uses them
//! wherever it can.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::{Arithmetic, Curve, Mumford, Poly};

/// A divisor of weight g = 2 or 3 on the curve rescaled by x → z²x and y → z^(2g+1)·y.
///
/// The true coefficients are `u[i]`/z^(2g−2i) and `v[i]`/z^(2g+1−2i). In genus 2 the last of each
/// is unused. z = 0 marks a formula that did not apply, and every later result keeps that mark.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Weighted<E> {
    pub(crate) u: [E; 3],
    pub(crate) v: [E; 3],
    pub(crate) z: E,
}

impl<E: Copy + Default> zeroize::DefaultIsZeroes for Weighted<E> {}

/// Any divisor, in the form that is fastest to go on with.
#[derive(Clone, Debug)]
pub(crate) enum Running<E> {
    /// Its z is not zero.
    Usual(Weighted<E>),
    /// Of lower weight, or in a genus that has no formulas.
    Special(Box<Mumford<E>>),
}

/// The formulas, in constant time.
impl<K: Arithmetic<Element = E>, E: Copy + Default + Eq> Curve<K> {
    pub(crate) fn double_weighted(&self, a: &Weighted<E>) -> Weighted<E> {
        if self.genus() == 2 { self.double2(a) } else { self.double3(a) }
    }

    /// a + b, where b's z is 1.
    pub(crate) fn add_mixed(&self, a: &Weighted<E>, b: &Weighted<E>) -> Weighted<E> {
        self.add_aligned(a, &self.rescale(b, a.z))
    }

    pub(crate) fn add_weighted(&self, a: &Weighted<E>, b: &Weighted<E>) -> Weighted<E> {
        let aligned = Weighted { z: self.field.mul(a.z, b.z), ..self.rescale(a, b.z) };
        self.add_aligned(&aligned, &self.rescale(b, a.z))
    }

    /// The coordinates times the powers of `factor` that their weights call for; z is unchanged.
    #[inline(never)]
    pub(crate) fn rescale(&self, Weighted { u, v, z }: &Weighted<E>, factor: E) -> Weighted<E> {
        let k = &self.field;
        let z2 = k.square(factor);
        let (z3, z4) = (k.mul(z2, factor), k.square(z2));
        let z5 = k.mul(z2, z3);
        if self.genus() == 2 {
            let u = [k.mul(u[0], z4), k.mul(u[1], z2), u[2]];
            return Weighted { u, v: [k.mul(v[0], z5), k.mul(v[1], z3), v[2]], z: *z };
        }
        let u = [k.mul(u[0], k.square(z3)), k.mul(u[1], z4), k.mul(u[2], z2)];
        Weighted { u, v: [k.mul(v[0], k.mul(z3, z4)), k.mul(v[1], z5), k.mul(v[2], z3)], z: *z }
    }

    /// a + b, where b's coordinates are for a's z.
    fn add_aligned(&self, a: &Weighted<E>, b: &Weighted<E>) -> Weighted<E> {
        if self.genus() == 2 { self.add2(a, b) } else { self.add3(a, b) }
    }
}

/// The whole group law, in variable time.
impl<K: Arithmetic<Element = E>, E: Copy + Default + Eq> Curve<K> {
    pub(crate) fn start(&self, a: &Mumford<E>) -> Running<E> {
        let genus = self.genus();
        if a.u.degree() != genus || !matches!(genus, 2 | 3) {
            return Running::Special(Box::new(*a));
        }
        let (u, v) = ([a.u[0], a.u[1], a.u[2]], [a.v[0], a.v[1], a.v[2]]);
        Running::Usual(Weighted { u, v, z: self.field.one() })
    }

    pub(crate) fn finish(&self, a: &Running<E>) -> Mumford<E> {
        let (k, genus) = (&self.field, self.genus());
        let Weighted { u, v, .. } = match a {
            Running::Special(a) => return **a,
            Running::Usual(a) if a.z == k.one() => *a,
            Running::Usual(a) => self.rescale(a, k.invert(a.z)),
        };
        let u = Poly::from_fn(genus + 1, |i| if i < genus { u[i] } else { k.one() });
        Mumford { u, v: Poly::new(&v[..genus]) }
    }

    pub(crate) fn negative(&self, a: &Running<E>) -> Running<E> {
        match a {
            Running::Usual(a) => {
                Running::Usual(Weighted { v: a.v.map(|c| self.field.neg(c)), ..*a })
            }
            Running::Special(a) => self.start(&self.neg(a)),
        }
    }

    pub(crate) fn twice(&self, a: &Running<E>) -> Running<E> {
        if let Running::Usual(a) = a {
            let double = self.double_weighted(a);
            if double.z != self.field.zero() {
                return Running::Usual(double);
            }
        }
        self.by_cantor(a, a)
    }

    /// a + b. It is faster if b's z is 1.
    pub(crate) fn plus(&self, a: &Running<E>, b: &Running<E>) -> Running<E> {
        match (a, b) {
            (Running::Usual(a), Running::Usual(b)) => {
                let affine = b.z == self.field.one();
                let sum = if affine { self.add_mixed(a, b) } else { self.add_weighted(a, b) };
                if sum.z != self.field.zero() {
                    return Running::Usual(sum);
                }
            }
            (Running::Special(zero), other) | (other, Running::Special(zero))
                if zero.u.degree() == 0 =>
            {
                return other.clone();
            }
            _ => {}
        }
        self.by_cantor(a, b)
    }

    /// Makes every z 1, with one inversion (Montgomery's trick).
    pub(crate) fn normalize(&self, divisors: &mut [Running<E>]) {
        let (k, mut product) = (&self.field, self.field.one());
        let mut usual = Vec::with_capacity(divisors.len());
        for divisor in divisors {
            if let Running::Usual(divisor) = divisor {
                let before = product;
                product = k.mul(product, divisor.z);
                usual.push((divisor, before));
            }
        }
        let mut inverse = k.invert(product);
        for (divisor, before) in usual.into_iter().rev() {
            let factor = k.mul(inverse, before);
            inverse = k.mul(inverse, divisor.z);
            *divisor = Weighted { z: k.one(), ..self.rescale(divisor, factor) };
        }
    }

    #[inline(never)]
    pub(crate) fn by_cantor(&self, a: &Running<E>, b: &Running<E>) -> Running<E> {
        self.start(&self.add(&self.finish(a), &self.finish(b)))
    }
}
