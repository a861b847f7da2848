//! A Jacobian's order and generator, checked as far as that can be done without counting points.

use alloc::sync::Arc;
use alloc::vec::Vec;

use num_bigint::BigUint;

use super::engine::Packed;
use super::error::refuse;
use super::{Divisor, Error, Jacobian, primes};

/// How many divisors a claimed order must send to the identity.
const WITNESSES: usize = 8;
/// Without a cofactor, the primes up to this are taken to make it up.
const TRIAL_LIMIT: u32 = 1 << 20;

/// What is known of the group.
pub(super) struct Subgroup {
    /// The prime order n and the cofactor.
    pub(super) orders: Option<(BigUint, BigUint)>,
    pub(super) generator: Packed,
}

impl Jacobian {
    /// The same curve with its group's order, which must be a prime n times a cofactor that n
    /// does not divide. Without a cofactor, it is found by trial division up to 2^20.
    ///
    /// The order must lie in the Hasse-Weil interval and annihilate several divisors. That proves
    /// it whenever n exceeds the interval's width. The generator is the cofactor times the first
    /// divisor, in the order that `docs/curves.md` gives, for which that is not the identity.
    pub fn with_order(&self, order: &BigUint, cofactor: Option<&BigUint>) -> Result<Self, Error> {
        let (genus, root) = (self.genus() as u32, (self.p() * 4u8).sqrt());
        // Serre's form of the bounds.
        let [low, high] = [self.p() + 1u8 - &root, self.p() + 1u8 + &root].map(|x| x.pow(genus));
        if *order < low || *order > high {
            refuse!(
                Order,
                "the order must be that of the whole Jacobian, which lies between {low} and {high} \
                 (the Hasse-Weil bounds)"
            );
        }
        if self.candidates().take(WITNESSES).any(|divisor| !divisor.mul(order).is_identity()) {
            refuse!(Order, "the order is wrong: a divisor times it is not the identity");
        }
        let cofactor = cofactor.cloned().unwrap_or_else(|| smooth_part(order));
        if cofactor == BigUint::ZERO || order % &cofactor != BigUint::ZERO {
            refuse!(Order, "the cofactor does not divide the order");
        }
        let n = order / &cofactor;
        if !primes::is_prime(&n) {
            refuse!(
                Order,
                "the order divided by the cofactor {cofactor} is not prime; \
                 give the cofactor that leaves its largest prime factor"
            );
        }
        if &cofactor % &n == BigUint::ZERO {
            refuse!(Order, "the prime {n} divides the order twice, so it names no one subgroup");
        }
        if self.subgroup_order() == Some(&n) && self.cofactor() == Some(&cofactor) {
            return Ok(self.clone());
        }
        let mut multiples = self.candidates().take(256).map(|divisor| divisor.mul(&cofactor));
        let Some(generator) = multiples.find(|divisor| !divisor.is_identity()) else {
            refuse!(Order, "the order is wrong: no divisor of order {n} was found");
        };
        Ok(self.with_subgroup(Some((n, cofactor)), generator.packed))
    }

    /// The same curve with another generator, which must have the prime order if that is known.
    pub fn with_generator(&self, generator: &Divisor) -> Result<Self, Error> {
        if generator.jacobian != *self {
            refuse!(Order, "the generator is on another curve");
        }
        if generator.is_identity() {
            refuse!(Order, "the generator must not be the identity");
        }
        if self.subgroup_order().is_some_and(|n| !generator.mul(n).is_identity()) {
            refuse!(
                Order,
                "the generator does not have the prime order; multiply it by the cofactor"
            );
        }
        Ok(self.with_subgroup(self.orders().cloned(), generator.packed.clone()))
    }

    /// The number of divisors, if it is known.
    pub fn order(&self) -> Option<BigUint> {
        self.orders().map(|(n, cofactor)| n * cofactor)
    }

    /// The generator's prime order, if it is known.
    pub fn subgroup_order(&self) -> Option<&BigUint> {
        self.orders().map(|(n, _)| n)
    }

    /// The order divided by the subgroup's, if they are known.
    pub fn cofactor(&self) -> Option<&BigUint> {
        self.orders().map(|(_, cofactor)| cofactor)
    }

    /// The generator of a named curve, or of one whose order or generator was given.
    pub fn generator(&self) -> Option<Divisor> {
        self.subgroup.as_ref().map(|subgroup| self.wrap(subgroup.generator.clone()))
    }

    pub(super) fn with_subgroup(
        &self,
        orders: Option<(BigUint, BigUint)>,
        generator: Packed,
    ) -> Self {
        Self { curve: self.curve.clone(), subgroup: Some(Arc::new(Subgroup { orders, generator })) }
    }

    fn orders(&self) -> Option<&(BigUint, BigUint)> {
        self.subgroup.as_ref()?.orders.as_ref()
    }

    /// For each u from degree g down to 1, counting up in base b = min(p, 256), the divisor with
    /// the least sign bits.
    fn candidates(&self) -> impl Iterator<Item = Divisor> {
        let base = u64::try_from(self.p()).map_or(256, |p| p.min(256));
        let weights = (1..=self.genus() as u32).rev();
        let counts =
            weights.flat_map(move |weight| (0..base.pow(weight)).map(move |i| (weight, i)));
        counts.filter_map(move |(weight, count)| {
            let u: Vec<BigUint> =
                (0..weight).map(|i| (count / base.pow(i) % base).into()).collect();
            let signs = 0..if self.genus() == 2 { 4 } else { 1 };
            signs.into_iter().find_map(|signs| self.engine().lift(&u, signs)).map(|d| self.wrap(d))
        })
    }
}

impl Divisor {
    /// Whether it is a multiple of the generator; `None` if the order is unknown.
    pub fn in_subgroup(&self) -> Option<bool> {
        let (n, cofactor) = self.jacobian.orders()?;
        Some(*cofactor == 1u8.into() || self.mul(n).is_identity())
    }
}

/// The product of the small prime factors, but for the last if nothing else is left.
fn smooth_part(order: &BigUint) -> BigUint {
    let mut rest = order.clone();
    for d in 2..=TRIAL_LIMIT {
        while primes::divides(d, &rest) && rest != d.into() {
            rest /= d;
        }
        if d.is_power_of_two() && d.ilog2() % 5 == 0 && primes::is_prime(&rest) {
            break;
        }
    }
    order / rest
}
