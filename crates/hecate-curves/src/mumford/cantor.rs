//! The group law for every input: Cantor, "Computing in the Jacobian of a hyperelliptic curve"
//! (1987).

use super::{Arithmetic, Poly, Ring};

/// A reduced divisor: u is monic, deg v < deg u ≤ g, and u divides f − v².
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mumford<E> {
    pub(crate) u: Poly<E>,
    pub(crate) v: Poly<E>,
}

/// The curve y² = f(x), for a square-free f of degree 3, 5, 7 or 9.
///
/// Cantor's algorithm and compression take any such f. The explicit formulas need a monic one.
#[derive(Clone, Debug)]
pub(crate) struct Curve<K: Arithmetic> {
    pub(crate) field: K,
    pub(crate) f: Poly<K::Element>,
    /// Whether f is x⁷ plus terms below x³, which the genus-3 formulas never read.
    pub(super) sparse: bool,
}

impl<K: Arithmetic<Element = E>, E: Copy + Default + Eq> Curve<K> {
    /// `f` runs from the lowest degree up.
    pub(crate) fn new(field: K, f: &[E]) -> Self {
        debug_assert!(matches!(f.len(), 4 | 6 | 8 | 10));
        let sparse = f.len() == 8 && f[3..7] == [field.zero(); 4];
        Self { field, f: Poly::new(f), sparse }
    }

    pub(crate) fn ring(&self) -> Ring<'_, K> {
        Ring(&self.field)
    }

    pub(crate) fn genus(&self) -> usize {
        self.f.degree() / 2
    }

    pub(crate) fn identity(&self) -> Mumford<E> {
        Mumford { u: self.ring().one(), v: Poly::zero() }
    }

    /// Whether the pair is a reduced divisor on this curve.
    pub(crate) fn contains(&self, Mumford { u, v }: &Mumford<E>) -> bool {
        let ring = self.ring();
        u.leading() == self.field.one()
            && u.degree() <= self.genus()
            && v.coefficients().len() <= u.degree()
            && ring.rem(&ring.sub(&self.f, &ring.mul(v, v)), u).is_zero()
    }

    pub(crate) fn neg(&self, a: &Mumford<E>) -> Mumford<E> {
        Mumford { u: a.u, v: self.ring().neg(&a.v) }
    }

    pub(crate) fn add(&self, a: &Mumford<E>, b: &Mumford<E>) -> Mumford<E> {
        let ring = self.ring();
        let Mumford { mut u, mut v } = self.compose(a, b);
        while u.degree() > self.genus() {
            u = ring.monic(&ring.quotient(&ring.sub(&self.f, &ring.mul(&v, &v)), &u));
            v = ring.neg(&ring.rem(&v, &u));
        }
        Mumford { u, v }
    }

    /// A multiple, by doubling and adding. `scalar` is limbs, least significant first.
    #[cfg(test)]
    pub(crate) fn mul(&self, a: &Mumford<E>, scalar: &[u64]) -> Mumford<E> {
        let bits = (0..64 * scalar.len()).rev().map(|i| scalar[i / 64] >> (i % 64) & 1 == 1);
        bits.skip_while(|&bit| !bit).fold(self.identity(), |sum, bit| {
            let double = self.add(&sum, &sum);
            if bit { self.add(&double, a) } else { double }
        })
    }

    /// The sum before reduction.
    ///
    /// With d = gcd(u₁, u₂, v₁ + v₂) = h₁u₁ + h₂u₂ + h₃(v₁ + v₂), Cantor's v is v₁ + s·u₁/d for
    /// s = h₁(v₂ − v₁) + h₃(f − v₁²)/u₁, which matters only modulo u₂/d. So h₂ is not needed.
    fn compose(&self, a: &Mumford<E>, b: &Mumford<E>) -> Mumford<E> {
        let ring = self.ring();
        let (mut common, h1) = ring.gcd(&b.u, &a.u);
        let mut s = ring.mul_mod(&h1, &ring.sub(&b.v, &a.v), &b.u);
        if common.degree() > 0 {
            let total = ring.add(&a.v, &b.v);
            let (d, h3) = ring.gcd(&common, &total);
            let factor = ring.quotient(&ring.sub(&d, &ring.mul(&h3, &total)), &common);
            let rest = ring.quotient(&ring.sub(&self.f, &ring.mul(&a.v, &a.v)), &a.u);
            s = ring.add(&ring.mul(&s, &factor), &ring.mul(&h3, &rest));
            common = d;
        }
        let (u1, u2) = (ring.quotient(&a.u, &common), ring.quotient(&b.u, &common));
        let u = ring.mul(&u1, &u2);
        let v = ring.rem(&ring.add(&a.v, &ring.mul(&ring.rem(&s, &u2), &u1)), &u);
        Mumford { u, v }
    }
}
