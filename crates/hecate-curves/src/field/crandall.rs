//! The field of 2^127 - 1485, on two 64-bit words.

use core::ops::{Add, Mul, Neg, Sub};

use super::Field;

const C: u64 = 1485;
const LOW_BITS: u128 = (1 << 127) - 1;
const P: u128 = (1 << 127) - C as u128;
const TWICE_P: u128 = 2 * P;
/// Every stored value is below this.
const BOUND: u128 = (1 << 127) + (1 << 26);

/// An integer modulo p = 2^127 - 1485.
///
/// The stored value is below 2^127 + 2^26, so its high word is at most 2^63. Arithmetic wraps
/// explicitly, so that no build branches on a carry.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fp1485(u128);

/// An unreduced sum of products, as its low and high halves.
#[derive(Clone, Copy)]
struct Wide(u128, u128);

impl Fp1485 {
    /// `value` modulo p.
    pub(crate) const fn new(value: u128) -> Self {
        Self::fold(value, 0)
    }

    /// The stored words, for scanning tables. Equal elements may have different words.
    #[inline(always)]
    pub(crate) const fn words(self) -> [u64; 2] {
        [self.0 as u64, (self.0 >> 64) as u64]
    }

    /// The inverse of [`Self::words`].
    #[inline(always)]
    pub(crate) fn from_words([low, high]: [u64; 2]) -> Self {
        Self((high as u128) << 64 | low as u128)
    }

    /// `low + top·2^128`, for `top` below 2^13. What is added is below 2^14·1485 < 2^26.
    #[inline(always)]
    const fn fold(low: u128, top: u64) -> Self {
        let excess = (top << 1 | (low >> 127) as u64).wrapping_mul(C);
        Self((low & LOW_BITS).wrapping_add(excess as u128))
    }

    #[inline(always)]
    fn square_times(self, count: u32) -> Self {
        (0..count).fold(self, |power, _| power.square())
    }

    /// The power whose binary digits are 116 ones and then the `width` bits of `tail`.
    fn pow_ones_then(self, tail: u32, width: u32) -> Self {
        let x2 = self.square() * self;
        let x4 = x2.square_times(2) * x2;
        let x8 = x4.square_times(4) * x4;
        let x16 = x8.square_times(8) * x8;
        let x32 = x16.square_times(16) * x16;
        let x48 = x32.square_times(16) * x16;
        let x96 = x48.square_times(48) * x48;
        let x116 = (x96.square_times(16) * x16).square_times(4) * x4;
        (0..width).rev().fold(x116, |power, bit| {
            if tail >> bit & 1 == 1 { power.square() * self } else { power.square() }
        })
    }
}

#[inline(always)]
fn product(a: u64, b: u64) -> u128 {
    u128::from(a).wrapping_mul(u128::from(b))
}

impl Wide {
    /// A multiple of p near 2^254 + 2^155. Every product is below 2^254 + 2^154 + 2^52.
    const OFFSET: Self = {
        let excess = 4 * (BOUND - (1 << 127));
        // p·(2^127 + excess) = 2^254 + (excess - C)·2^127 - C·excess, and excess - C is odd.
        Self((1 << 127) - C as u128 * excess, (1 << 126) + (excess - C as u128) / 2)
    };

    #[inline(always)]
    fn new(low: u128, middle: u128, high: u128) -> Self {
        let middle = middle.wrapping_add(low >> 64);
        Self(middle << 64 | low as u64 as u128, high.wrapping_add(middle >> 64))
    }

    #[inline(always)]
    fn product(a: Fp1485, b: Fp1485) -> Self {
        // A high word of 2^63 goes with a tiny low word, so the middle sum and its carry fit.
        let ([a0, a1], [b0, b1]) = (a.words(), b.words());
        Self::new(product(a0, b0), product(a0, b1).wrapping_add(product(a1, b0)), product(a1, b1))
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (low, carry) = self.0.overflowing_add(other.0);
        Self(low, self.1.wrapping_add(other.1).wrapping_add(carry.into()))
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let (low, borrow) = self.0.overflowing_sub(other.0);
        Self(low, self.1.wrapping_sub(other.1).wrapping_sub(borrow.into()))
    }

    /// 2^128 is 2970 modulo p, which is below 2^12.
    #[inline(always)]
    fn reduce(self) -> Fp1485 {
        let (w0, carry) = (self.1 as u64).carrying_mul_add(2 * C, self.0 as u64, 0);
        let (w1, top) =
            ((self.1 >> 64) as u64).carrying_mul_add(2 * C, (self.0 >> 64) as u64, carry);
        Fp1485::fold(u128::from(w1) << 64 | u128::from(w0), top)
    }
}

impl Field for Fp1485 {
    const MODULUS: u128 = P;
    const ZERO: Self = Self(0);
    const ONE: Self = Self(1);

    #[inline(always)]
    fn from_u128(value: u128) -> Self {
        Self::new(value)
    }

    #[inline(always)]
    fn to_u128(self) -> u128 {
        // The value is at least p exactly when adding 1485 reaches bit 127.
        let reaches = (self.0.wrapping_add(C.into()) >> 127) as u64;
        self.0.wrapping_add(core::hint::black_box(reaches).wrapping_mul(C).into()) & LOW_BITS
    }

    #[inline(always)]
    fn square(self) -> Self {
        let [a0, a1] = self.words();
        Wide::new(product(a0, a0), product(a0, a1) << 1, product(a1, a1)).reduce()
    }

    /// Three products or offsets come to little more than 3·2^254, so 256 bits hold the sum.
    #[inline(always)]
    fn sum_of_products<const PLUS: usize, const MINUS: usize>(
        self,
        plus: [(Self, Self); PLUS],
        minus: [(Self, Self); MINUS],
    ) -> Self {
        const { assert!(PLUS + MINUS <= 3) };
        let mut sum = Wide(0, 0);
        for _ in 0..MINUS {
            sum = sum.add(Wide::OFFSET);
        }
        sum = sum.add(Wide(self.0, 0));
        for (a, b) in plus {
            sum = sum.add(Wide::product(a, b));
        }
        for (a, b) in minus {
            sum = sum.sub(Wide::product(a, b));
        }
        sum.reduce()
    }

    fn invert(self) -> Self {
        self.pow_ones_then(((P - 2) % (1 << 11)) as u32, 11)
    }

    fn is_square_vartime(self) -> bool {
        self.sqrt_vartime().is_some()
    }

    fn sqrt_vartime(self) -> Option<Self> {
        let root = self.pow_ones_then(((P + 1) / 4 % (1 << 9)) as u32, 9);
        (root.square() == self).then_some(root)
    }
}

impl Add for Fp1485 {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (sum, carry) = self.0.overflowing_add(other.0);
        Self::fold(sum, carry.into())
    }
}

impl Sub for Fp1485 {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let (sum, carry) = self.0.overflowing_add(TWICE_P.wrapping_sub(other.0));
        Self::fold(sum, carry.into())
    }
}

impl Mul for Fp1485 {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Wide::product(self, other).reduce()
    }
}

impl Neg for Fp1485 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(TWICE_P.wrapping_sub(self.0))
    }
}

impl PartialEq for Fp1485 {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        // A value is below 2p, so equal elements differ by 0 or p.
        let difference = self.0.abs_diff(other.0);
        difference == 0 || difference == P
    }
}

impl Eq for Fp1485 {}

super::word::impl_word_traits!(Fp1485);

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;

    use super::*;

    #[test]
    fn extreme_words_agree_with_big_integers() {
        let word = u128::from(u64::MAX);
        let edges = [0, 1, word, word + 1, P / 2, P - 1, P, P + 1, LOW_BITS, 1 << 127, BOUND - 1];
        let values = edges.into_iter().chain([LOW_BITS - word, 0x5bd9a451 << 95 | 0x2cf8e500]);
        let (big, p) = (BigUint::from, BigUint::from(P));
        let check = |got: Fp1485, want: BigUint| {
            assert!(got.0 < BOUND);
            assert_eq!(big(got.to_u128()), want % &p);
        };
        for (a, b) in values.clone().flat_map(|a| values.clone().map(move |b| (a, b))) {
            let (x, y, ab) = (Fp1485(a), Fp1485(b), big(a) * big(b));
            check(x + y, big(a) + b);
            check(x - y, big(a) + 2 * P - b);
            check(-x, big(2 * P - a));
            check(x * y, ab.clone());
            check(x.square(), big(a) * a);
            check(x.sum_of_products([(x, y); 3], []), &ab * 3u8 + a);
            check(x.sum_of_products([], [(x, y); 3]), &ab * (&p - 3u8) + a);
            check(
                x.sum_of_products([(x, x); 2], [(y, y)]),
                big(a) * a * 2u8 + big(b) * b * (P - 1) + a,
            );
            check(x.invert(), big(a).modpow(&big(P - 2), &p));
            assert_eq!(x == y, a % P == b % P);
            assert!(x.square().sqrt_vartime().is_some_and(|root| root == x || root == -x));
        }
        assert_eq!((-Fp1485::ONE).sqrt_vartime(), None);
    }
}
