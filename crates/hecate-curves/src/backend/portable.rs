//! The inner loops of genus 2 on 64-bit integers.

use subtle::Choice;

use crate::field::{Field, Fp127};
use crate::g2::constants::SURFACE;
use crate::g2::jacobian::Weighted;
use crate::g2::kummer::{Point, THETA, reciprocal, step};
use crate::g2::table::{Digit, Entry, SECRET_ROWS, SecretTable};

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

pub(crate) fn select_and_sum(
    table: &SecretTable,
    digits: &[Digit; SECRET_ROWS],
) -> Weighted<Fp127> {
    sum_of(SECRET_ROWS, |i| select(table.row(i), digits[i].index).signed(digits[i]))
}

pub(crate) fn sum(terms: &[Entry]) -> Weighted<Fp127> {
    sum_of(terms.len(), |i| terms[i])
}

pub(crate) fn root_and_squares_vartime(square: Fp127, values: [Fp127; 4]) -> (Fp127, bool) {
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
    let mut sum = term(0).to_affine().add(&term(1).to_affine(), SURFACE.f[4]);
    for i in 2..count {
        sum = sum.add_affine(&term(i).to_affine(), &SURFACE.f[4]);
    }
    sum
}

/// Reads every entry and keeps one.
#[inline(always)]
fn select(row: &[Entry], index: u32) -> Entry {
    // Hidden from the optimiser, which would otherwise see one set bit and branch on it.
    let chosen = core::hint::black_box(1u64 << index);
    let mut selected = Entry::default();
    for (j, entry) in row.iter().enumerate() {
        let mask = core::hint::black_box((chosen >> j & 1).wrapping_neg());
        for (word, candidate) in selected.0.iter_mut().zip(entry.0) {
            *word |= candidate & mask;
        }
    }
    selected
}
