//! One interface to curves over fields of every size.

use alloc::boxed::Box;
use alloc::vec::Vec;

use num_bigint::BigUint;

use super::montgomery::{Limbs, Montgomery};
use super::{Law, Method};
use crate::mumford::{Arithmetic, Curve, Mumford, Poly};

/// A divisor of weight w as limbs: the w lower coefficients of u, then the w of v. Equal divisors
/// have equal limbs, and the identity has none.
pub(super) type Packed = Box<[u64]>;

/// A curve's operations. Integers that come in are below p, and a u is given without its
/// leading 1 and has at most g coefficients.
pub(super) trait Engine: Send + Sync {
    fn is_singular(&self) -> bool;
    fn invert(&self, a: &BigUint) -> BigUint;
    fn sqrt(&self, a: &BigUint) -> Option<BigUint>;
    /// The divisor, if u divides f − v². Both lists have one length.
    fn divisor(&self, u: &[BigUint], v: &[BigUint]) -> Option<Packed>;
    /// The lists that [`Engine::divisor`] takes.
    fn coefficients(&self, a: &[u64]) -> (Vec<BigUint>, Vec<BigUint>);
    /// The points of a divisor with their multiplicities, if all are over the prime field.
    fn points(&self, a: &[u64]) -> Option<Vec<(BigUint, BigUint)>>;
    fn neg(&self, a: &[u64]) -> Packed;
    fn add(&self, a: &[u64], b: &[u64]) -> Packed;
    fn mul(&self, a: &[u64], k: &BigUint, method: Method, law: Law) -> Packed;
    fn signs(&self, a: &[u64]) -> u8;
    fn lift(&self, u: &[BigUint], signs: u8) -> Option<Packed>;
    fn compress(&self, a: &[u64]) -> Vec<u8>;
    fn decompress(&self, bytes: &[u8]) -> Option<Packed>;
}

/// The engine for an odd prime of at most 576 bits and a reduced f of degree 3, 5, 7 or 9.
pub(super) fn new(p: &BigUint, f: &[BigUint]) -> Box<dyn Engine> {
    match p.bits() {
        ..=64 => Box::new(Over::<1>::new(p, f)),
        65..=128 => Box::new(Over::<2>::new(p, f)),
        129..=256 => Box::new(Over::<4>::new(p, f)),
        _ => Box::new(Over::<9>::new(p, f)),
    }
}

/// The curve, and its monic model Y² = c^2g·f(X/c) with X = cx and Y = c^g·y, where c leads f.
/// The explicit formulas need the second.
struct Over<const L: usize> {
    curve: Curve<Montgomery<L>>,
    monic: Curve<Montgomery<L>>,
    /// c and 1/c, unless c is 1.
    leading: Option<[Limbs<L>; 2]>,
}

impl<const L: usize> Over<L> {
    fn new(p: &BigUint, f: &[BigUint]) -> Self {
        let k = Montgomery::<L>::new(p);
        let f = Poly::from_fn(f.len(), |i| k.element(&f[i]));
        let leading = [f.leading(), k.invert(f.leading())];
        let curve = Curve::new(k.clone(), f.coefficients());
        let monic = curve.ring().scale(&stretch(&k, &f, leading[0], f.degree()), leading[1]);
        let leading = (leading[0] != k.one()).then_some(leading);
        Self { curve, monic: Curve::new(k, monic.coefficients()), leading }
    }

    /// The divisor on the monic model for direction 0, and back from it for 1.
    fn moved(&self, a: Mumford<Limbs<L>>, direction: usize) -> Mumford<Limbs<L>> {
        let Some(leading) = self.leading else { return a };
        let (k, c) = (&self.curve.field, leading[direction]);
        let u = stretch(k, &a.u, c, a.u.degree());
        Mumford { u, v: stretch(k, &a.v, c, self.curve.genus()) }
    }

    fn monic_u(&self, u: &[BigUint]) -> Poly<Limbs<L>> {
        let k = &self.curve.field;
        Poly::from_fn(u.len() + 1, |i| u.get(i).map_or(k.one(), |c| k.element(c)))
    }

    fn pack(Mumford { u, v }: &Mumford<Limbs<L>>) -> Packed {
        [u, v].into_iter().flat_map(|poly| (0..u.degree()).flat_map(|i| poly[i].0)).collect()
    }

    fn unpack(&self, a: &[u64]) -> Mumford<Limbs<L>> {
        let all = a.as_chunks::<L>().0;
        let (u, v) = all.split_at(all.len() / 2);
        Mumford {
            u: Poly::from_fn(u.len() + 1, |i| {
                u.get(i).map_or(self.curve.field.one(), |&c| Limbs(c))
            }),
            v: Poly::from_fn(v.len(), |i| Limbs(v[i])),
        }
    }
}

/// c^weight·a(x/c), for a weight of at least a's degree.
fn stretch<const L: usize>(
    k: &Montgomery<L>,
    a: &Poly<Limbs<L>>,
    c: Limbs<L>,
    weight: usize,
) -> Poly<Limbs<L>> {
    Poly::from_fn(a.coefficients().len(), |i| (i..weight).fold(a[i], |term, _| k.mul(term, c)))
}

impl<const L: usize> Engine for Over<L> {
    fn is_singular(&self) -> bool {
        let Curve { field: k, f, .. } = &self.monic;
        let derivative = Poly::from_fn(f.degree(), |i| k.mul(k.small(i as u64 + 1), f[i + 1]));
        self.monic.ring().gcd(f, &derivative).0.degree() > 0
    }

    fn invert(&self, a: &BigUint) -> BigUint {
        let k = &self.curve.field;
        k.integer(k.invert(k.element(a)))
    }

    fn sqrt(&self, a: &BigUint) -> Option<BigUint> {
        let k = &self.curve.field;
        k.sqrt(k.element(a)).map(|root| k.integer(root))
    }

    fn divisor(&self, u: &[BigUint], v: &[BigUint]) -> Option<Packed> {
        let v = Poly::from_fn(v.len(), |i| self.curve.field.element(&v[i]));
        let divisor = Mumford { u: self.monic_u(u), v };
        self.curve.contains(&divisor).then(|| Self::pack(&divisor))
    }

    fn coefficients(&self, a: &[u64]) -> (Vec<BigUint>, Vec<BigUint>) {
        let integer = |&c: &[u64; L]| self.curve.field.integer(Limbs(c));
        let mut u: Vec<_> = a.as_chunks().0.iter().map(integer).collect();
        let v = u.split_off(u.len() / 2);
        (u, v)
    }

    fn points(&self, a: &[u64]) -> Option<Vec<(BigUint, BigUint)>> {
        let (k, ring, Mumford { u, v }) = (&self.curve.field, self.curve.ring(), self.unpack(a));
        let mut points = Vec::new();
        for (factor, count) in ring.factors(&u) {
            let x = (factor.degree() == 1).then(|| k.neg(factor[0]))?;
            points.resize(points.len() + count, (k.integer(x), k.integer(ring.evaluate(&v, x))));
        }
        Some(points)
    }

    fn neg(&self, a: &[u64]) -> Packed {
        Self::pack(&self.curve.neg(&self.unpack(a)))
    }

    fn add(&self, a: &[u64], b: &[u64]) -> Packed {
        let [a, b] = [a, b].map(|a| self.monic.start(&self.moved(self.unpack(a), 0)));
        Self::pack(&self.moved(self.monic.finish(&self.monic.plus(&a, &b)), 1))
    }

    fn mul(&self, a: &[u64], k: &BigUint, method: Method, law: Law) -> Packed {
        let product = self.monic.multiply(&self.moved(self.unpack(a), 0), k, method, law);
        Self::pack(&self.moved(product, 1))
    }

    fn signs(&self, a: &[u64]) -> u8 {
        self.curve.signs(&self.unpack(a))
    }

    fn lift(&self, u: &[BigUint], signs: u8) -> Option<Packed> {
        self.curve.lift(&self.monic_u(u), signs).as_ref().map(Self::pack)
    }

    fn compress(&self, a: &[u64]) -> Vec<u8> {
        self.curve.compress(&self.unpack(a))
    }

    fn decompress(&self, bytes: &[u8]) -> Option<Packed> {
        self.curve.decompress(bytes).as_ref().map(Self::pack)
    }
}
