//! The Kummer ladder with a point's four coordinates in four lanes.

use super::lanes::{Lanes, limbs};
use super::vector::{Doubles, Words};
use crate::field::Fp127;
use crate::g2::kummer::{INVERSE_DUAL, INVERSE_THETA, Point, THETA, reciprocal};

/// A step is that of `g2::kummer`, but it scales after the first products, where the scaling is
/// the carry that they need anyway. The sum is symmetric, so a bit only chooses what to double.
#[target_feature(enable = "avx2,fma,bmi1,bmi2")]
pub(in crate::backend) fn ladder(base: &Point<Fp127>, k: &[u64], bits: usize) -> [Point<Fp127>; 2] {
    let difference = Lanes::new(&reciprocal(base));
    let zero = Doubles::splat(0.0);
    let (mut q, mut r) = (Lanes([small(THETA), zero, zero]), Lanes::new(base));
    let mut last = 0;
    for i in (0..bits).rev() {
        let bit = k[i / 64] >> (i % 64) & 1;
        // Magnitudes: 4 after a transform, 43 after a product of those, and 111 after the last.
        let (hq, hr) = (hadamard(q), hadamard(r));
        let sum = hr.times(hq);
        let double = select(hq, hr, bit ^ last).square();
        let sum = hadamard(sum.scale(small(INVERSE_DUAL)));
        let double = hadamard(double.scale(small(INVERSE_DUAL)));
        let (sum, double) = (sum.square(), double.square());
        let sum = sum.times(difference);
        q = double.scale(small(INVERSE_THETA));
        r = sum.carry();
        last = bit;
    }
    [select(q, r, last).elements(), select(r, q, last).elements()]
}

#[inline(always)]
pub(super) const fn small([x, y, z, t]: [u32; 4]) -> Doubles {
    Doubles::new([x as f64, y as f64, z as f64, t as f64])
}

/// `b` if the secret bit is 1, or else `a`.
#[inline(always)]
fn select(a: Lanes, b: Lanes, bit: u64) -> Lanes {
    let mask = Words::splat(bit << 63).hidden();
    Lanes(limbs!(|i| a.0[i].select(b.0[i], mask)))
}

/// The sum of the coordinates less twice each.
#[inline(always)]
fn hadamard(point: Lanes) -> Lanes {
    let neighbours = Lanes(limbs!(|i| point.0[i].swap_neighbours()));
    let pairs = point + neighbours;
    (neighbours - point) + Lanes(limbs!(|i| pairs.0[i].swap_halves()))
}
