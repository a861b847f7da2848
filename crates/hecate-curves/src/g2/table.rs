//! Tables of multiples, so that a product is a sum with no doubling.
//!
//! An odd k below 2^(w·rows) is Σ (2bᵢ − 2^w + 1)·2^(w·i), where the bᵢ are the digits in base 2^w
//! of (k + 2^(w·rows) − 1)/2. No such term is zero, so every row adds an entry or its negative
//! (Joye and Tunstall, "Exponent recoding and regular exponentiation algorithms", 2009).

use alloc::boxed::Box;
use alloc::vec::Vec;

use once_cell::race::OnceBox;
use subtle::{Choice, ConditionallySelectable};

use super::Scalar;
use super::constants::{GENERATOR, Order, SURFACE};
use super::jacobian::{Affine, Weighted};
use crate::field::{Field, Fp127, invert_all_vartime};
use crate::scalar::Modulus;

pub(crate) const NO_FAILURE: &str = "no formula fails on the way to the generator's tables";

/// The low and high words of q, r, s and t, each at most p: one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Entry(pub(crate) [u64; 8]);

/// One term of a product.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Digit {
    /// The entry within the row.
    pub(crate) index: u32,
    /// All ones to negate it, or else zero.
    negative: u32,
}

impl zeroize::DefaultIsZeroes for Digit {}

/// Entry j of row i is (2j + 1)·2^(WIDTH·i) times a divisor.
pub(crate) struct Table<const WIDTH: usize, const ROWS: usize>(Box<[Entry]>);

impl Digit {
    /// The digit for `width` signs, the last of which is the sign of the whole. `negate` is all
    /// ones or zero.
    #[inline(always)]
    pub(crate) fn new(signs: u32, width: usize, negate: u32) -> Self {
        let negative = (signs >> (width - 1) & 1).wrapping_sub(1);
        Self { index: (signs ^ negative) & ((1 << (width - 1)) - 1), negative: negative ^ negate }
    }

    /// All ones if the digit is negative, or else zero.
    #[inline(always)]
    pub(crate) fn mask(self) -> u64 {
        i64::from(self.negative.cast_signed()).cast_unsigned()
    }
}

impl Entry {
    pub(crate) fn new(&Affine { q, r, s, t }: &Affine<Fp127>) -> Self {
        let words = [q, r, s, t].map(Fp127::to_u128);
        Self(core::array::from_fn(|i| (words[i / 2] >> (i % 2 * 64)) as u64))
    }

    /// The entry, negated if the digit says so.
    #[inline(always)]
    pub(crate) fn signed(mut self, digit: Digit) -> Self {
        // p − x is x with its 127 bits flipped.
        for i in 4..8 {
            self.0[i] ^= digit.mask() >> (i % 2);
        }
        self
    }

    #[inline(always)]
    pub(crate) fn to_affine(self) -> Affine<Fp127> {
        let element = |i: usize| Fp127::from_words(self.0[i], self.0[i + 1]);
        Affine { q: element(0), r: element(2), s: element(4), t: element(6) }
    }
}

impl<const WIDTH: usize, const ROWS: usize> Table<WIDTH, ROWS> {
    const COLUMNS: usize = 1 << (WIDTH - 1);

    /// The table of a divisor, unless a formula fails on the way.
    pub(crate) fn new_vartime(base: &Affine<Fp127>) -> Option<Self> {
        // Each row's first entry and twice that, which is the step from one entry to the next.
        let mut power = Weighted::from_affine(*base);
        let mut starts = Vec::with_capacity(2 * ROWS);
        for doublings in 0..WIDTH * (ROWS - 1) + 2 {
            if doublings % WIDTH < 2 {
                starts.push(power);
            }
            power = power.double(&SURFACE.f);
        }
        let starts = normalise(&starts)?;
        let mut entries = alloc::vec![Entry::default(); ROWS * Self::COLUMNS].into_boxed_slice();
        let mut column: Vec<_> = starts.iter().step_by(2).copied().collect();
        for j in 0..Self::COLUMNS {
            if j > 0 {
                let sums = column.iter().zip(starts[1..].iter().step_by(2));
                let sums: Vec<_> = sums.map(|(a, step)| a.add(step, SURFACE.f[4])).collect();
                column = normalise(&sums)?;
            }
            for (i, entry) in column.iter().enumerate() {
                entries[i * Self::COLUMNS + j] = Entry::new(entry);
            }
        }
        Some(Self(entries))
    }

    /// The generator's table, made on first use.
    pub(crate) fn of_generator(cell: &OnceBox<Self>) -> &Self {
        cell.get_or_init(|| Box::new(Self::new_vartime(&GENERATOR).expect(NO_FAILURE)))
    }

    #[inline(always)]
    pub(crate) fn row(&self, i: usize) -> &[Entry] {
        &self.0[i * Self::COLUMNS..][..Self::COLUMNS]
    }

    /// The negative of the divisor.
    pub(crate) fn minus_one(&self) -> Entry {
        self.0[0].signed(Digit { index: 0, negative: !0 })
    }

    /// The entries whose sum is the product.
    pub(crate) fn terms_vartime(&self, digits: [Digit; ROWS]) -> impl Iterator<Item = Entry> {
        (0..ROWS).map(move |i| self.row(i)[digits[i].index as usize].signed(digits[i]))
    }

    /// The digits of a scalar, for a divisor of order n.
    pub(crate) fn digits(k: &Scalar) -> [Digit; ROWS] {
        let (odd, negate) = make_odd(k);
        Self::odd_digits(&odd, negate)
    }

    /// The digits of k | 1, or of its negative if `negate` is all ones.
    pub(crate) fn odd_digits(k: &[u64; 4], negate: u32) -> [Digit; ROWS] {
        let limb = |i: usize| u128::from(k.get(i).copied().unwrap_or(0));
        core::array::from_fn(|i| {
            let start = WIDTH * i + 1;
            let window = (limb(start / 64 + 1) << 64 | limb(start / 64)) >> (start % 64);
            let bits = window as u32 | u32::from(i == ROWS - 1) << (WIDTH - 1);
            Digit::new(bits, WIDTH, negate)
        })
    }
}

/// k and zero if k is odd, or else n − k and all ones.
pub(crate) fn make_odd(k: &Scalar) -> ([u64; 4], u32) {
    let even = Choice::from(!k.limbs()[0] as u8 & 1);
    let mut borrow = false;
    let odd = core::array::from_fn(|i| {
        let other;
        (other, borrow) = Order::LIMBS[i].borrowing_sub(k.limbs()[i], borrow);
        u64::conditional_select(&k.limbs()[i], &other, even)
    });
    (odd, u32::from(even.unwrap_u8()).wrapping_neg())
}

/// The affine forms, at one inversion, unless one is a failure.
pub(crate) fn normalise(divisors: &[Weighted<Fp127>]) -> Option<Vec<Affine<Fp127>>> {
    let mut inverses: Vec<_> = divisors.iter().map(Weighted::denominator).collect();
    invert_all_vartime(&mut inverses);
    let affine = divisors.iter().zip(&inverses).map(|(d, &inverse)| d.to_affine(inverse));
    (!inverses.contains(&Fp127::ZERO)).then(|| affine.collect())
}
