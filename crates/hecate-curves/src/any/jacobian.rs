//! A curve, and the ways to come by a divisor on it.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use num_bigint::BigUint;
use rand_core::Rng;

use super::engine::{self, Engine, Packed};
use super::error::refuse;
use super::order::Subgroup;
use super::{Divisor, Error, named, primes};

const MOST_BITS: u64 = 521;

/// The group of divisor classes of a curve. Clones are cheap, and any number may be in use at once.
///
/// Two are equal if they have the same p and f.
#[derive(Clone)]
pub struct Jacobian {
    pub(super) curve: Arc<Curve>,
    pub(super) subgroup: Option<Arc<Subgroup>>,
}

pub(super) struct Curve {
    pub(super) p: BigUint,
    pub(super) f: Vec<BigUint>,
    pub(super) name: Option<&'static str>,
    pub(super) engine: Box<dyn Engine>,
}

impl Jacobian {
    /// The Jacobian of y² = f(x) modulo p. `f` runs from the lowest degree up, and is reduced.
    ///
    /// If this is a [named](Self::named) curve, it comes with its name, order and generator.
    pub fn new(p: BigUint, f: impl IntoIterator<Item = BigUint>) -> Result<Self, Error> {
        if p.bits() > MOST_BITS {
            refuse!(Curve, "p has {} bits, and the limit is {MOST_BITS}", p.bits());
        }
        if p == 2u8.into() {
            refuse!(Curve, "p must be odd: modulo 2, every curve y^2 = f(x) is singular");
        }
        if p < 2u8.into() {
            refuse!(Curve, "p must be an odd prime, and {p} is not prime");
        }
        if !primes::is_prime(&p) {
            match primes::small_factor(&p, 1 << 16) {
                Some(factor) => {
                    refuse!(Curve, "p must be prime, but it is composite: {factor} divides it")
                }
                None => refuse!(Curve, "p must be prime, but it is composite"),
            }
        }
        let f = reduced(f, &p);
        let degree = f.len().saturating_sub(1);
        if matches!(degree, 4 | 6 | 8 | 10) {
            refuse!(
                Curve,
                "f has the even degree {degree} modulo p, and only odd degrees are supported. \
                 If f has a root r, use x^{degree} f(r + 1/x), which has the same Jacobian"
            );
        }
        if !matches!(degree, 3 | 5 | 7 | 9) {
            refuse!(
                Curve,
                "f has degree {degree} modulo p, and must have degree 3, 5, 7 or 9 (genus 1 to 4). \
                 Its coefficients run from the lowest degree up"
            );
        }
        if let Some(known) = named::matching(&p, &f) {
            return Ok(known);
        }
        let jacobian = Self::unchecked(p, f, None);
        if jacobian.engine().is_singular() {
            refuse!(Curve, "the curve is singular: f has a repeated factor modulo p");
        }
        Ok(jacobian)
    }

    pub(super) fn unchecked(p: BigUint, f: Vec<BigUint>, name: Option<&'static str>) -> Self {
        let engine = engine::new(&p, &f);
        Self { curve: Arc::new(Curve { p, f, name, engine }), subgroup: None }
    }

    /// The name, if this is one of [`Self::names`].
    pub fn name(&self) -> Option<&'static str> {
        self.curve.name
    }

    /// The field's prime.
    pub fn p(&self) -> &BigUint {
        &self.curve.p
    }

    /// The coefficients of f, from the lowest degree up.
    pub fn f(&self) -> &[BigUint] {
        &self.curve.f
    }

    /// The genus g, where f has degree 2g + 1.
    pub fn genus(&self) -> usize {
        self.f().len() / 2 - 1
    }

    /// The length of a compressed divisor.
    pub fn compressed_len(&self) -> usize {
        (self.genus() * (self.p().bits() as usize + 1)).div_ceil(8)
    }

    /// The neutral element, (1, 0).
    pub fn identity(&self) -> Divisor {
        self.wrap(Packed::default())
    }

    /// The divisor (u, v) in Mumford form. Coefficients run from the lowest degree up, and u's
    /// include its leading 1.
    pub fn divisor(&self, u: &[BigUint], v: &[BigUint]) -> Result<Divisor, Error> {
        let [mut u, mut v] = [u, v].map(|poly| reduced(poly.iter().cloned(), self.p()));
        if u.pop() != Some(1u8.into()) {
            refuse!(
                Divisor,
                "u must be monic: its coefficients run from the lowest degree up to a 1"
            );
        }
        let (weight, genus) = (u.len(), self.genus());
        if weight > genus {
            refuse!(Divisor, "u has degree {weight}, which is above the genus {genus}");
        }
        if v.len() > weight {
            refuse!(Divisor, "v must have a lower degree than u");
        }
        v.resize(weight, BigUint::ZERO);
        match self.engine().divisor(&u, &v) {
            Some(divisor) => Ok(self.wrap(divisor)),
            None => refuse!(Divisor, "not a divisor on this curve: u does not divide f - v^2"),
        }
    }

    /// The divisor of one point, less the point at infinity.
    pub fn point(&self, x: BigUint, y: BigUint) -> Result<Divisor, Error> {
        let p = self.p();
        match self.engine().divisor(&[(p - &x % p) % p], &[&y % p]) {
            Some(divisor) => Ok(self.wrap(divisor)),
            None => refuse!(Divisor, "the point ({x}, {y}) is not on the curve"),
        }
    }

    /// The divisor with this u, leading 1 included, and these [sign bits](Divisor::sign_bits).
    pub fn lift(&self, u: &[BigUint], sign_bits: u8) -> Option<Divisor> {
        let (leading, lower) = u.split_last()?;
        let valid = *leading == 1u8.into() && lower.len() <= self.genus();
        if !valid || lower.iter().any(|c| c >= self.p()) {
            return None;
        }
        self.engine().lift(lower, sign_bits).map(|divisor| self.wrap(divisor))
    }

    /// The divisor that [compresses](Divisor::compress) to exactly these bytes. It need not be
    /// [in the subgroup](Divisor::in_subgroup).
    pub fn decompress(&self, bytes: &[u8]) -> Result<Divisor, Error> {
        let (expected, found) = (self.compressed_len(), bytes.len());
        if found != expected {
            refuse!(Divisor, "a divisor on this curve has {expected} bytes, not {found}");
        }
        match self.engine().decompress(bytes) {
            Some(divisor) => Ok(self.wrap(divisor)),
            None => refuse!(Divisor, "the bytes do not encode a divisor on this curve"),
        }
    }

    /// A uniform member of the whole group.
    ///
    /// Each divisor has exactly one u and one set of sign bits, so this draws both until they fit.
    pub fn random<R: Rng + ?Sized>(&self, rng: &mut R) -> Divisor {
        let (p, genus) = (self.p(), self.genus() as u32);
        let count: BigUint = (0..=genus).map(|weight| p.pow(weight)).sum();
        let mut bytes = alloc::vec![0; count.bits() as usize / 8 + 18];
        loop {
            rng.fill_bytes(&mut bytes);
            let mut index = BigUint::from_bytes_le(&bytes[1..]) % &count;
            let mut u = Vec::new();
            // Numbering in bijective base p lists the monic polynomials of every degree.
            while index != BigUint::ZERO {
                index -= 1u8;
                u.push(&index % p);
                index /= p;
            }
            if let Some(divisor) = self.engine().lift(&u, bytes[0] & ((1 << genus) - 1)) {
                return self.wrap(divisor);
            }
        }
    }

    pub(super) fn engine(&self) -> &dyn Engine {
        &*self.curve.engine
    }

    pub(super) fn wrap(&self, packed: Packed) -> Divisor {
        Divisor { jacobian: self.clone(), packed }
    }
}

/// The coefficients modulo p, without leading zeros.
fn reduced(poly: impl IntoIterator<Item = BigUint>, p: &BigUint) -> Vec<BigUint> {
    let mut poly: Vec<_> = poly.into_iter().map(|c| c % p).collect();
    while poly.pop_if(|c| *c == BigUint::ZERO).is_some() {}
    poly
}

impl PartialEq for Jacobian {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.curve, &other.curve) || (self.p(), self.f()) == (other.p(), other.f())
    }
}

impl Eq for Jacobian {}

impl fmt::Debug for Jacobian {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Jacobian").field("p", self.p()).field("f", &self.f()).finish()
    }
}
