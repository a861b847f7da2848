//! Fields small enough to test formulas on every input.

use core::ops::{Add, Mul, Neg, Sub};

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};

use super::Field;

/// The integers modulo a small odd prime `P`. For tests: it is neither fast nor constant-time.
#[derive(Clone, Copy, Debug, Default, Hash, PartialEq, Eq)]
pub struct Tiny<const P: u32>(u32);

impl<const P: u32> Tiny<P> {
    /// `value` modulo `P`.
    pub const fn new(value: u64) -> Self {
        Self((value % P as u64) as u32)
    }

    /// Every element, from zero up.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..P).map(Self)
    }
}

impl<const P: u32> Field for Tiny<P> {
    const MODULUS: u128 = P as u128;
    const ZERO: Self = Self(0);
    const ONE: Self = Self(1);

    fn from_u128(value: u128) -> Self {
        Self((value % Self::MODULUS) as u32)
    }

    fn to_u128(self) -> u128 {
        self.0.into()
    }
}

impl<const P: u32> Add for Tiny<P> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(u64::from(self.0) + u64::from(other.0))
    }
}

impl<const P: u32> Sub for Tiny<P> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(u64::from(self.0) + u64::from(P - other.0))
    }
}

impl<const P: u32> Mul for Tiny<P> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(u64::from(self.0) * u64::from(other.0))
    }
}

impl<const P: u32> Neg for Tiny<P> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl<const P: u32> ConditionallySelectable for Tiny<P> {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        Self(u32::conditional_select(&a.0, &b.0, choice))
    }
}

impl<const P: u32> ConstantTimeEq for Tiny<P> {
    fn ct_eq(&self, other: &Self) -> Choice {
        self.0.ct_eq(&other.0)
    }
}
