//! The tuned code against Cantor's algorithm, which shares only the field with it.

mod exceptions;
mod field;
mod tiny;
mod vectors;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::constants::{ROOTS, SURFACE};
use super::divisor::curve;
use super::kummer::{Surface, THETA};
use super::{Divisor, Scalar};
use crate::Backend;
use crate::field::{Field, Fp127};
use crate::mumford::{Fixed, Ring};

pub(crate) fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub(crate) fn element(rng: &mut ChaCha8Rng) -> Fp127 {
    Fp127::new(u128::from(rng.next_u64()) << 64 | u128::from(rng.next_u64()))
}

/// Values at the edges of every back end's limbs, and both forms of zero.
pub(crate) fn extremes() -> Vec<Fp127> {
    let halves = 1 << 126 | 1 << 84 | 1 << 42;
    let powers = [0, 1, 42, 43, 63, 64, 84, 85, 126].map(|bit| 1u128 << bit);
    let values = powers.into_iter().chain([halves, halves - (1 << 85 | 1 << 43), !0 / 3]);
    values.flat_map(|x| [x - 1, x]).map(Fp127::new).flat_map(|x| [x, -x]).collect()
}

/// Runs the test on each back end that the processor has.
fn on_each_backend(test: impl Fn()) {
    for backend in Backend::ALL {
        if backend.run(&test).is_err() {
            hecate_testkit::skipped(&format!("this processor has no {backend}"));
        }
    }
}

fn slow_mul(divisor: &Divisor, k: &[u64]) -> Divisor {
    Divisor::from_general(&curve().mul(&divisor.to_general(), k))
}

fn slow_add(a: &Divisor, b: &Divisor) -> Divisor {
    Divisor::from_general(&curve().add(&a.to_general(), &b.to_general()))
}

/// The curve with these roots and its maps to the surface, by the formulas of Chung, Costello and
/// Smith, "Fast, uniform scalar multiplication for genus 2 Jacobians with fast Kummers" (2016).
fn surface<F: Field>(roots: [F; 5]) -> Surface<F> {
    let ring = Ring(&Fixed::<F>::NEW);
    let f = roots.iter().fold(ring.one(), |f, &root| ring.mul(&f, &ring.linear(root)));
    let [_, one, l, m, n] = roots;
    let pairs = [(m, l + n), (l * n, one + m), (n, l + m), (l * m, one + n)];
    let matrix: [[F; 4]; 4] = core::array::from_fn(|i| {
        let ((m, s), theta) = (pairs[i], F::from_u128(THETA[i].into()));
        [m * s, m, -s, -one].map(|entry| entry * theta)
    });
    // Gauss-Jordan elimination.
    let unit = |i: usize| core::array::from_fn(|j| F::from_u128((i == j).into()));
    let mut rows: [[[F; 4]; 2]; 4] = core::array::from_fn(|i| [matrix[i], unit(i)]);
    for i in 0..4 {
        let pivot = (i..4).find(|&j| rows[j][0][i] != F::ZERO).unwrap();
        rows.swap(i, pivot);
        let scale = rows[i][0][i].invert();
        let pivot = rows[i].map(|half| half.map(|entry| entry * scale));
        for row in &mut rows {
            let factor = row[0][i];
            for (entry, &p) in row.as_flattened_mut().iter_mut().zip(pivot.as_flattened()) {
                *entry = *entry - factor * p;
            }
        }
        rows[i] = pivot;
    }
    Surface {
        f: core::array::from_fn(|i| f.coefficients()[i]),
        matrix,
        inverse: rows.map(|r| r[1]),
    }
}

#[test]
fn the_constants_follow_from_the_roots_and_the_generator_has_order_n() {
    let derived = surface(ROOTS);
    assert_eq!(derived.f, SURFACE.f);
    assert_eq!(derived.matrix, SURFACE.matrix);
    assert_eq!(derived.inverse, SURFACE.inverse);
    assert!(curve().contains(&Divisor::GENERATOR.to_general()));
    assert_eq!(slow_mul(&Divisor::GENERATOR, (-Scalar::ONE).limbs()), -Divisor::GENERATOR);
}
