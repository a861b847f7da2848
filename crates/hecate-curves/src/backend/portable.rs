//! The inner loops of genus 2 on 64-bit integers.

use alloc::vec::Vec;

use once_cell::race::OnceBox;
use subtle::Choice;
use zeroize::Zeroizing;

use crate::field::{Field, Fp127};
use crate::g2::constants::SURFACE;
use crate::g2::jacobian::Weighted;
use crate::g2::kummer::{Point, THETA, reciprocal, step};
use crate::g2::table::{Entry, Table};
use crate::g2::{Scalar, bit_length};

pub(crate) fn ladder<F: Field>(base: &Point<F>, k: &[u64], bits: usize) -> [Point<F>; 2] {
    let [x, y, z, t] = reciprocal(base);
    let scale = x.invert_vartime();
    let difference = [y * scale, z * scale, t * scale];
    let (mut q, mut r) = (THETA.map(|theta| F::from_u128(theta.into())), *base);
    let mut last = 0;
    for i in (0..bits).rev() {
        let bit = (k[i / 64] >> (i % 64)) as u8 & 1;
        swap(&mut q, &mut r, bit ^ last);
        [q, r] = step(&q, &r, &difference);
        last = bit;
    }
    swap(&mut q, &mut r, last);
    [q, r]
}

pub(super) fn ladders(jobs: &[(Point<Fp127>, &Scalar)]) -> Vec<[Point<Fp127>; 2]> {
    jobs.iter().map(|(base, k)| ladder(base, k.limbs(), bit_length(k.limbs()))).collect()
}

pub(super) fn mul_base(k: &Scalar) -> Weighted<Fp127> {
    // Each row is read whole, so rows are short: 50 KiB in all.
    type SecretTable = Table<5, 50>;
    static TABLE: OnceBox<SecretTable> = OnceBox::new();
    let (table, digits) = (Table::of_generator(&TABLE), Zeroizing::new(SecretTable::digits(k)));
    sum_of(digits.len(), |i| select(table.row(i), digits[i].index).signed(digits[i]))
}

pub(super) fn sum(terms: &[Entry]) -> Weighted<Fp127> {
    sum_of(terms.len(), |i| terms[i])
}

pub(super) fn root_and_squares_vartime(square: Fp127, values: [Fp127; 4]) -> (Fp127, bool) {
    let (mut root, mut roots) = (square, values);
    for _ in 0..125 {
        (root, roots) = (root.square(), roots.map(Fp127::square));
    }
    (root, roots.map(Fp127::square) == values)
}

#[inline(always)]
fn swap<F: Field>(q: &mut Point<F>, r: &mut Point<F>, bit: u8) {
    let choice = Choice::from(bit);
    for (a, b) in q.iter_mut().zip(r) {
        F::conditional_swap(a, b, choice);
    }
}

#[inline(always)]
fn sum_of(count: usize, term: impl Fn(usize) -> Entry) -> Weighted<Fp127> {
    let mut total = term(0).to_affine().add(&term(1).to_affine(), SURFACE.f[4]);
    for i in 2..count {
        add(&mut total, &term(i));
    }
    total
}

#[inline(never)]
fn add(total: &mut Weighted<Fp127>, term: &Entry) {
    *total = total.add_affine(&term.to_affine(), &SURFACE.f[4]);
}

/// Reads every entry of a row, and keeps one.
#[inline(always)]
fn select(row: &[Entry], index: u32) -> Entry {
    // The masks are hidden from the optimiser, which would see that one is set and branch on it.
    let masks: [u64; 16] = core::array::from_fn(|j| u64::from(j as u32 == index).wrapping_neg());
    let mut selected = Entry::default();
    for (entry, mask) in row.iter().zip(core::hint::black_box(&masks)) {
        for (word, candidate) in selected.0.iter_mut().zip(entry.0) {
            *word |= candidate & mask;
        }
    }
    selected
}
