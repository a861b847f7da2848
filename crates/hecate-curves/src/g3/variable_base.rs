//! Multiples of any divisor: one doubling and one addition for each column of the scalar.

use alloc::vec::Vec;

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};

use super::endomorphism::{CLASSES, COLUMNS, Digit, Parts, turn, turn_vartime};
use super::table::{self, Entry, WINDOW};
use super::{Divisor, F, Order, Scalar, curve};
use crate::mumford::{Running, Weighted};
use crate::scalar::Modulus;

/// The rows of the generator's table that the doublings move a divisor along.
const SHIFT: usize = COLUMNS / WINDOW;
const _: () = assert!(SHIFT * WINDOW == COLUMNS);

/// k times a divisor that is not the identity. The result's z is zero if a formula did not apply.
///
/// Whoever chooses the divisor could make a formula fail exactly when k starts with certain
/// columns, and read k off the timing. So the sum starts from a multiple of the generator by 66
/// secret bits, which is taken off at the end: a guess at those bits costs one query.
pub(super) fn mul(divisor: &Divisor, k: &Scalar) -> Weighted<F> {
    let (curve, mut k) = (curve(), zeroize::Zeroizing::new(*k));
    let mut divisor = divisor.running();
    // A divisor with a multiple of low weight in its table is replaced by its double.
    let entries: [Entry; CLASSES.len()] = loop {
        if let Some(entries) = Entry::all(&classes(&divisor)) {
            break entries;
        }
        (divisor, *k) = (curve.twice(&divisor), *k * half());
    };
    let blind = |row: usize| k.limbs()[row % 2] >> (row / 2 * WINDOW) & ((1 << WINDOW) - 1);
    let (base, parts) = (table::base(), Parts::new(&k));

    let mut sum = base.select(0, blind(0));
    for row in 1..SHIFT {
        sum = curve.add_mixed(&sum, &base.select(row, blind(row)));
    }
    for place in (0..COLUMNS).rev() {
        let Digit { class, turns, negative } = parts.digit(place);
        let term = turn(&Entry::scan(&entries, class.into()).unpack(negative.into()), turns);
        let double = curve.double_weighted(&sum);
        let zero = class.ct_eq(&(CLASSES.len() as u8));
        sum = select(&curve.add_mixed(&double, &term), &double, zero);
    }
    for row in 0..SHIFT {
        sum = curve.add_mixed(&sum, &base.select(SHIFT + row, blind(row) ^ ((1 << WINDOW) - 1)));
    }
    sum
}

pub(super) fn mul_vartime(divisor: &Divisor, k: &Scalar) -> Running<F> {
    let (curve, parts, classes) = (curve(), Parts::new(k), classes(&divisor.running()));
    (0..COLUMNS).rev().fold(Divisor::IDENTITY.running(), |sum, place| {
        let (Digit { class, turns, negative }, double) = (parts.digit(place), curve.twice(&sum));
        let Some(term) = classes.get(usize::from(class)) else { return double };
        let term = turned(term, turns.into());
        curve.plus(&double, &if negative == 1 { curve.negative(&term) } else { term })
    })
}

/// A public divisor times each of [`CLASSES`], normalised.
fn classes(divisor: &Running<F>) -> Vec<Running<F>> {
    let (curve, mut table) = (curve(), Vec::with_capacity(CLASSES.len()));
    table.push(divisor.clone());
    for column in &CLASSES[1..] {
        let top = column.ilog2();
        let earlier = CLASSES.iter().take_while(|&&class| class != column ^ 1 << top).count();
        table.push(curve.plus(&table[earlier], &turned(divisor, top as usize)));
    }
    curve.normalize(&mut table);
    table
}

/// ζ^turns applied to a public divisor.
fn turned(divisor: &Running<F>, turns: usize) -> Running<F> {
    match divisor {
        Running::Usual(usual) => Running::Usual(turn_vartime(usual, turns)),
        Running::Special(special) => {
            // Padding u with roots at x = 0, which ζ fixes, lets the same map serve.
            let low = Divisor::from_mumford(special);
            let (mut u, pad) = ([F::new(0); 3], 3 - low.weight);
            u[pad..].copy_from_slice(&low.u[..low.weight]);
            let Weighted { mut u, v, .. } =
                turn_vartime(&Weighted { u, v: low.v, z: F::new(1) }, turns);
            u.rotate_left(pad);
            Divisor { u, v, ..low }.running()
        }
    }
}

/// `b` if chosen, and otherwise `a`.
fn select(a: &Weighted<F>, b: &Weighted<F>, choice: Choice) -> Weighted<F> {
    let pick = |a: &[F; 3], b: &[F; 3]| {
        core::array::from_fn(|i| F::conditional_select(&a[i], &b[i], choice))
    };
    Weighted {
        u: pick(&a.u, &b.u),
        v: pick(&a.v, &b.v),
        z: F::conditional_select(&a.z, &b.z, choice),
    }
}

/// (n + 1)/2.
fn half() -> Scalar {
    let n = Order::LIMBS;
    let floor = core::array::from_fn(|i| n[i] >> 1 | n.get(i + 1).map_or(0, |next| next << 63));
    Scalar::from_limbs(floor) + Scalar::ONE
}
