//! Tables of multiples of one divisor, so that a product takes additions alone.

use alloc::boxed::Box;
use alloc::vec::Vec;

use once_cell::race::OnceBox;
use subtle::{Choice, ConditionallySelectable};
use zeroize::Zeroizing;

use super::tree::total;
use super::{Divisor, F, Order, Scalar, curve};
use crate::field::Field;
use crate::mumford::{Running, Weighted};
use crate::scalar::Modulus;

/// The bits of a scalar that one row takes.
pub(super) const WINDOW: usize = 6;
const ENTRIES: usize = 1 << (WINDOW - 1);
const ROWS: usize = 384 / WINDOW;
/// Enough rows for a challenge of 128 bits.
const KEY_ROWS: usize = 128usize.div_ceil(WINDOW);

/// An affine divisor of weight 3, as plain words that a scan can combine in vector registers.
#[derive(Clone, Copy)]
pub(super) struct Entry(pub(super) [[u64; 2]; 6]);

/// Row i holds the odd multiples of 64^i times a divisor, from 1 to 63.
pub(super) struct Table(Vec<[Entry; ENTRIES]>);

/// Multiples of a public key, which about halve the time to verify a short challenge. It takes
/// 66 KiB, and as long to make as four verifications.
pub struct KeyTable(Table);

/// The generator's table of 192 KiB, made at its first use.
pub(super) fn base() -> &'static Table {
    static TABLE: OnceBox<Table> = OnceBox::new();
    TABLE.get_or_init(|| {
        Box::new(Table::new(&Divisor::GENERATOR, ROWS).expect("these multiples have weight 3"))
    })
}

impl KeyTable {
    /// The table, unless one of its multiples has a weight below 3.
    pub fn new_vartime(key: &Divisor) -> Option<Self> {
        Table::new(key, KEY_ROWS).map(Self)
    }

    /// Entries that add up to e times the key, if e is short enough.
    pub(super) fn terms_vartime(&self, e: &Scalar) -> Option<impl Iterator<Item = Weighted<F>>> {
        e.limbs()[2..].iter().all(|&limb| limb == 0).then(|| self.0.terms_vartime(e.limbs()))
    }
}

impl Table {
    fn new(divisor: &Divisor, count: usize) -> Option<Self> {
        let (curve, mut unit, mut rows) = (curve(), divisor.running(), Vec::with_capacity(count));
        for _ in 0..count {
            let mut step = [curve.twice(&unit)];
            curve.normalize(&mut step);
            let mut row = alloc::vec![unit];
            for i in 1..ENTRIES {
                row.push(curve.plus(&row[i - 1], &step[0]));
            }
            unit = curve.plus(&row[ENTRIES - 1], &row[0]);
            curve.normalize(&mut row);
            rows.push(Entry::all(&row)?);
        }
        Some(Self(rows))
    }

    /// The multiple by a secret k. Its z is zero if a formula did not apply.
    pub(super) fn mul(&self, k: &Scalar) -> Weighted<F> {
        // One of k and k + n is odd.
        let even = u64::conditional_select(&u64::MAX, &0, Choice::from(k.limbs()[0] as u8 & 1));
        let (mut odd, mut carry) = (Zeroizing::new(*k.limbs()), false);
        for (limb, n) in odd.iter_mut().zip(Order::LIMBS) {
            (*limb, carry) = limb.carrying_add(n & even, carry);
        }
        let terms: [_; ROWS] = core::array::from_fn(|row| self.select(row, digit(&odd, row, ROWS)));
        total(&mut *Zeroizing::new(terms))
    }

    /// Entries that add up to the multiple by a public k, which must fit the rows.
    pub(super) fn terms_vartime(&self, k: &[u64; 6]) -> impl Iterator<Item = Weighted<F>> {
        let odd = self.0.iter().enumerate().map(|(i, row)| {
            let (index, negative) = locate(digit(k, i, self.0.len()));
            row[index as usize].unpack(Choice::from(negative as u8))
        });
        // The digits are those of k | 1, which is one too many if k is even.
        odd.chain((k[0] & 1 == 0).then(|| self.0[0][0].unpack(Choice::from(1))))
    }

    /// (2·digit − 63)·64^row times the divisor, for a secret digit below 64.
    pub(super) fn select(&self, row: usize, digit: u64) -> Weighted<F> {
        let (index, negative) = locate(digit);
        Entry::scan(&self.0[row], index).unpack(Choice::from(negative as u8))
    }
}

/// The digit bᵢ in k | 1 = Σ (2bᵢ − 63)·64^i, which is a digit of (k + 64^rows − 1)/2.
fn digit(k: &[u64; 6], row: usize, rows: usize) -> u64 {
    let (limb, shift) = ((WINDOW * row + 1) / 64, (WINDOW * row + 1) % 64);
    let pair = u128::from(k[limb]) | u128::from(k.get(limb + 1).copied().unwrap_or(0)) << 64;
    (pair >> shift) as u64 & ((1 << WINDOW) - 1) | u64::from(row == rows - 1) << (WINDOW - 1)
}

/// The place of |2·digit − 63| in a row, and 1 if it is negative.
fn locate(digit: u64) -> (u64, u64) {
    let negative = (digit >> (WINDOW - 1)) ^ 1;
    ((digit ^ negative.wrapping_neg()) & (ENTRIES as u64 - 1), negative)
}

impl Entry {
    /// Normalised divisors as entries, if all have weight 3.
    pub(super) fn all<const N: usize>(divisors: &[Running<F>]) -> Option<[Self; N]> {
        let mut entries = [Self([[0; 2]; 6]); N];
        for (entry, divisor) in entries.iter_mut().zip(divisors) {
            let Running::Usual(Weighted { u, v, .. }) = divisor else { return None };
            entry.0 = [u[0], u[1], u[2], v[0], v[1], v[2]].map(F::words);
        }
        Some(entries)
    }

    /// The entry at a secret index, found by reading them all. Past the end it is all zeros.
    #[inline]
    pub(super) fn scan<const N: usize>(entries: &[Self; N], index: u64) -> Self {
        let mask = |i: usize| [((i as u64 ^ index).wrapping_sub(1) as i64 >> 63) as u64; 2];
        // Hidden from the optimiser, which would otherwise see that one mask alone is set.
        let masks: [[u64; 2]; N] = core::hint::black_box(core::array::from_fn(mask));
        let mut found = [[0; 2]; 6];
        for (entry, mask) in entries.iter().zip(&masks) {
            for (found, words) in found.iter_mut().zip(&entry.0) {
                *found = [found[0] | words[0] & mask[0], found[1] | words[1] & mask[1]];
            }
        }
        Self(found)
    }

    #[inline]
    pub(super) fn element(&self, i: usize) -> F {
        F::from_words(self.0[i])
    }

    #[inline]
    pub(super) fn unpack(&self, negative: Choice) -> Weighted<F> {
        let word = |i| self.element(i);
        let signed = |i| F::conditional_select(&word(i), &-word(i), negative);
        Weighted { u: [word(0), word(1), word(2)], v: [signed(3), signed(4), signed(5)], z: F::ONE }
    }
}
