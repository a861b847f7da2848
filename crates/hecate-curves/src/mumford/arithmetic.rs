//! One interface to fields that are fixed at build time and fields that are chosen at run time.

use core::fmt::Debug;
use core::marker::PhantomData;

use num_bigint::BigUint;

use crate::field::Field;

/// The operations of a prime field, on a value that holds whatever they need to know about it.
pub(crate) trait Arithmetic {
    /// An element. The default is zero.
    type Element: Copy + Debug + Default + Eq;

    fn modulus(&self) -> BigUint;
    /// An integer below the modulus, as an element.
    fn element(&self, value: &BigUint) -> Self::Element;
    /// Any small integer, reduced.
    fn small(&self, value: u64) -> Self::Element;
    /// The representative in `0..p`.
    fn integer(&self, a: Self::Element) -> BigUint;
    /// Whether that representative is odd.
    fn is_odd(&self, a: Self::Element) -> bool;

    fn one(&self) -> Self::Element;
    fn add(&self, a: Self::Element, b: Self::Element) -> Self::Element;
    fn sub(&self, a: Self::Element, b: Self::Element) -> Self::Element;
    fn mul(&self, a: Self::Element, b: Self::Element) -> Self::Element;
    fn half(&self, a: Self::Element) -> Self::Element;
    /// The inverse, or zero for zero, in variable time.
    fn invert(&self, a: Self::Element) -> Self::Element;
    /// One of the square roots, in variable time.
    fn sqrt(&self, a: Self::Element) -> Option<Self::Element>;

    #[inline(always)]
    fn zero(&self) -> Self::Element {
        Self::Element::default()
    }

    #[inline(always)]
    fn neg(&self, a: Self::Element) -> Self::Element {
        self.sub(self.zero(), a)
    }

    #[inline(always)]
    fn double(&self, a: Self::Element) -> Self::Element {
        self.add(a, a)
    }

    #[inline(always)]
    fn square(&self, a: Self::Element) -> Self::Element {
        self.mul(a, a)
    }

    /// As [`Field::sum_of_products`]: `start + Σ plus − Σ minus`, for at most three products.
    #[inline(always)]
    fn sum<const P: usize, const M: usize>(
        &self,
        start: Self::Element,
        plus: [(Self::Element, Self::Element); P],
        minus: [(Self::Element, Self::Element); M],
    ) -> Self::Element {
        let mut sum = start;
        for (a, b) in plus {
            sum = self.add(sum, self.mul(a, b));
        }
        for (a, b) in minus {
            sum = self.sub(sum, self.mul(a, b));
        }
        sum
    }
}

/// The arithmetic of a [`Field`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fixed<F>(PhantomData<F>);

impl<F> Fixed<F> {
    pub(crate) const NEW: Self = Self(PhantomData);
}

impl<F: Field> Arithmetic for Fixed<F> {
    type Element = F;

    fn modulus(&self) -> BigUint {
        F::MODULUS.into()
    }

    fn element(&self, value: &BigUint) -> F {
        F::from_u128(value.iter_u64_digits().rfold(0, |high, limb| high << 64 | u128::from(limb)))
    }

    #[inline(always)]
    fn small(&self, value: u64) -> F {
        F::from_u128(value.into())
    }

    fn integer(&self, a: F) -> BigUint {
        a.to_u128().into()
    }

    fn is_odd(&self, a: F) -> bool {
        a.to_u128() & 1 == 1
    }

    #[inline(always)]
    fn one(&self) -> F {
        F::ONE
    }

    #[inline(always)]
    fn add(&self, a: F, b: F) -> F {
        a + b
    }

    #[inline(always)]
    fn sub(&self, a: F, b: F) -> F {
        a - b
    }

    #[inline(always)]
    fn mul(&self, a: F, b: F) -> F {
        a * b
    }

    #[inline(always)]
    fn half(&self, a: F) -> F {
        a.half()
    }

    fn invert(&self, a: F) -> F {
        a.invert_vartime()
    }

    fn sqrt(&self, a: F) -> Option<F> {
        a.sqrt_vartime()
    }

    #[inline(always)]
    fn neg(&self, a: F) -> F {
        -a
    }

    #[inline(always)]
    fn square(&self, a: F) -> F {
        a.square()
    }

    #[inline(always)]
    fn sum<const P: usize, const M: usize>(
        &self,
        start: F,
        plus: [(F, F); P],
        minus: [(F, F); M],
    ) -> F {
        start.sum_of_products(plus, minus)
    }
}
