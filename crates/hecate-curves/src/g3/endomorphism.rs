//! The automorphism ζ: (x, y) → (ωx, y) of order 7, and scalars written in Z[ζ].
//!
//! A scalar becomes k₀ + k₁ζ + … + k₆ζ⁶ with parts of 66 bits. One bit of each part makes a
//! column, whose value is a sum of distinct powers of ζ. Rotating a column multiplies it by ζ, and
//! since 1 + ζ + … + ζ⁶ = 0, inverting its bits negates it. So the 126 columns that are not zero
//! are 9 values times the 14 automorphisms, and a table of 9 divisors serves for 6 bits of the
//! scalar at each doubling.

use zeroize::Zeroize;

use super::table::Entry;
use super::{F, Scalar};
use crate::mumford::Weighted;

/// How many columns a scalar has.
pub(super) const COLUMNS: usize = 66;

/// One column of each class. Every entry but the first is an earlier one with one more bit.
pub(super) const CLASSES: [u8; 9] =
    [0b1, 0b11, 0b101, 0b1001, 0b111, 0b1011, 0b1101, 0b10011, 0b10101];

/// ω^i.
const ROOTS: [F; 7] = [
    F::new(1),
    F::new(9057042171759907739368176833533431980),
    F::new(10798637918826321071731134430245099131),
    F::new(119382380698424421722364390019749032630),
    F::new(105668375508384499054113648811996504222),
    F::new(37327458842029814454462837952269670178),
    F::new(58048471781513499421334419383974470344),
];

/// π, of norm n, which acts as zero. `scripts/genus3_constants.gp` prints it and the next.
pub(super) const KERNEL: [u64; 7] = [
    0xbf9d1cbcb90cd768,
    0x373281de899a4a41,
    0x67266bf7ace2621e,
    0x7e937c80631be45e,
    0,
    0xa58406489371df17,
    0xa5e667c22a39d9a8,
];

/// 2^384/π, rounded.
#[rustfmt::skip]
const RECIPROCAL: [[u64; 6]; 7] = [
    [0xb8abd796bf6aa663, 0x886e41d5f49dec1b, 0x1b6e262438f65488, 0x0453f3c2d144c674, 0x7f3a39797219aece, 1],
    [0x77b12491d4888429, 0xbe9fef0302c724c3, 0xf2a29cd6fb54dd86, 0x4ecd0e5b413e29b8, 0x4bcccf845473b350, 1],
    [0xecf36a7f0724f1e9, 0x21b215d03227c157, 0xf90eca4b168c2dcb, 0xd59227b490a32c3b, 0x4b080c9126e3be2b, 1],
    [0; 6],
    [0x4359279d0e4e42b0, 0xdcf2599ad0bb3e92, 0x59d1ce687a083189, 0x397e9a07e951bb71, 0xfd26f900c637c8bb, 0],
    [0x98638f4f59fea6b4, 0x12f8d67034237efc, 0xd16f2cb1c6af425e, 0xb819c4c68ec1718d, 0xce4cd7ef59c4c43b, 0],
    [0xc27ae1ac28cc838e, 0x53ece204902b3d29, 0xbd53bdfc470c6335, 0x303e9b6fc8c13a21, 0x6e6503bd13349481, 0],
];

/// A scalar's seven parts.
pub(super) struct Parts([u128; 7]);

/// A column's value: ±ζ^turns times one of [`CLASSES`], or zero if `class` is past their end.
pub(super) struct Digit {
    pub(super) class: u8,
    pub(super) turns: u8,
    pub(super) negative: u8,
}

impl Parts {
    /// k − π·round(k/π), by Babai's rounding.
    ///
    /// Each quotient is off by less than 0.57, so two parts differ by less than 2^65; a test works
    /// that bound out. Hence arithmetic modulo 2^128 is enough. Adding one number to all seven
    /// parts changes nothing, and makes them positive.
    pub(super) fn new(k: &Scalar) -> Self {
        let mut parts = Self([0; 7]);
        parts.0[0] = u128::from(k.limbs()[1]) << 64 | u128::from(k.limbs()[0]);
        for (i, reciprocal) in RECIPROCAL.iter().enumerate() {
            let quotient = rounded_product(k.limbs(), reciprocal);
            for (j, &coefficient) in KERNEL.iter().enumerate() {
                let part = &mut parts.0[(i + j) % 7];
                *part = part.wrapping_sub(quotient.wrapping_mul(coefficient.into()));
            }
        }
        let offset = (1u128 << (COLUMNS - 1)).wrapping_sub(parts.0[6]);
        for part in &mut parts.0 {
            *part = part.wrapping_add(offset);
        }
        parts
    }

    /// The column of weight 2^place.
    pub(super) fn digit(&self, place: usize) -> Digit {
        let column = self.0.iter().rfold(0, |high, part| high << 1 | (part >> place) as u8 & 1);
        let mut code = 0;
        for (i, candidate) in (0u8..).zip(CODES) {
            code |= candidate & u8::from(i == column).wrapping_neg();
        }
        Digit { class: code >> 4, turns: code >> 1 & 7, negative: code & 1 }
    }
}

impl Drop for Parts {
    fn drop(&mut self) {
        self.0.zeroize();
    }
}

/// Each column's [`Digit`], in one byte.
const CODES: [u8; 128] = {
    let (mut codes, mut i) = ([(CLASSES.len() as u8) << 4; 128], 0);
    while i < 7 * CLASSES.len() {
        let (class, turns) = (i / 7, i % 7);
        let column = ((CLASSES[class] as usize * 129) << turns >> 7) & 127;
        codes[column] = (class << 4 | turns << 1) as u8;
        codes[column ^ 127] = codes[column] | 1;
        i += 1;
    }
    codes
};

/// ζ^turns applied to a divisor, for a public count below 7.
pub(super) fn turn_vartime(a: &Weighted<F>, turns: usize) -> Weighted<F> {
    scale(a, |power| ROOTS[power * turns % 7])
}

/// ζ^turns applied to a divisor, for a secret count below 7.
pub(super) fn turn(a: &Weighted<F>, turns: u8) -> Weighted<F> {
    let powers = Entry::scan(&POWERS, turns.into());
    scale(a, |power| powers.element(power - 1))
}

/// Entry t holds ω^t, ω^2t and so on to ω^6t.
const POWERS: [Entry; 7] = {
    let (mut powers, mut i) = ([Entry([[0; 2]; 6]); 7], 0);
    while i < 42 {
        powers[i / 6].0[i % 6] = ROOTS[i / 6 * (i % 6 + 1) % 7].words();
        i += 1;
    }
    powers
};

/// The image under x → wx, given the powers of w, whose seventh is 1.
#[inline(always)]
fn scale(Weighted { u, v, z }: &Weighted<F>, w: impl Fn(usize) -> F) -> Weighted<F> {
    Weighted {
        u: [u[0] * w(3), u[1] * w(2), u[2] * w(1)],
        v: [v[0], v[1] * w(6), v[2] * w(5)],
        z: *z,
    }
}

/// a·b/2^384, rounded, modulo 2^128.
fn rounded_product(a: &[u64; 6], b: &[u64; 6]) -> u128 {
    let mut sum = [0, 0, 0, 0, 0, 1 << 63, 0, 0, 0, 0, 0, 0];
    for (i, &a) in a.iter().enumerate() {
        let mut carry = 0;
        for (j, &b) in b.iter().enumerate() {
            (sum[i + j], carry) = a.carrying_mul_add(b, sum[i + j], carry);
        }
        sum[i + 6] = carry;
    }
    u128::from(sum[7]) << 64 | u128::from(sum[6])
}
