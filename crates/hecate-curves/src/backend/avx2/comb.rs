//! Secret multiples of the generator, from a signed comb that the four lanes share.
//!
//! An odd k below 2²⁵² is Σ ±2^j, the signs being the bits of (k + 2²⁵² − 1)/2. Sum l takes the j
//! that are l modulo 4, so k·G = S₀ + 2S₁ + 4S₂ + 8S₃. Each takes its 63 signs seven at a time from
//! the same nine rows. A secret lookup must read a whole row, and here one reading serves four
//! lookups. The comb is Hamburg's, "Fast and compact elliptic-curve cryptography" (2012).

use alloc::boxed::Box;
use alloc::vec::Vec;

use once_cell::race::OnceBox;
use zeroize::Zeroizing;

use super::sums::{Entries, accumulate, split};
use super::vector::Words;
use crate::field::Fp127;
use crate::g2::Scalar;
use crate::g2::constants::{GENERATOR, SURFACE};
use crate::g2::jacobian::{Affine, Weighted};
use crate::g2::table::{Digit, Entry, NO_FAILURE, make_odd, normalise};

const ROWS: usize = 9;
const TEETH: usize = 7;
const COLUMNS: usize = 1 << (TEETH - 1);

#[target_feature(enable = "avx2,fma,bmi1,bmi2")]
pub(in crate::backend) fn mul_base(k: &Scalar) -> Weighted<Fp127> {
    static COMB: OnceBox<Comb> = OnceBox::new();
    let comb = COMB.get_or_init(|| Box::new(Comb::new_vartime(&GENERATOR).expect(NO_FAILURE)));
    let digits = Zeroizing::new(Comb::digits(k));
    let sums = accumulate(comb.0.iter().zip(&*digits).map(|(row, digits)| select(row, digits)));
    let [rest @ .., last] = split(&sums);
    rest.iter().rfold(last, |total, sum| total.double(&SURFACE.f).add(sum, SURFACE.f[4]))
}

/// For each row, a digit of each of the four sums.
type Digits = [[Digit; 4]; ROWS];

/// Nine rows of 64 entries, in 36 KiB.
///
/// Entry j of row i is 2^(28i)·(16⁶ + Σ ±16^t)·G, where bit t of j gives the sign for t below 6.
struct Comb(Box<[Row]>);

type Row = [Block; COLUMNS / 4];

/// Four entries, interleaved: `block[w][j]` is the w-th 32-bit word of entry j.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Block([[u32; 4]; 16]);

impl Comb {
    /// The comb of a divisor, unless a formula fails on the way.
    fn new_vartime(base: &Affine<Fp127>) -> Option<Self> {
        let double = |power: &Weighted<Fp127>| Some(power.double(&SURFACE.f));
        let powers = core::iter::successors(Some(Weighted::from_affine(*base)), double);
        let powers: Vec<_> = powers.take(4 * TEETH * ROWS).collect();
        let row = |powers: &[Weighted<Fp127>]| {
            let f4 = SURFACE.f[4];
            let minus = |sum: Weighted<Fp127>, t: usize| {
                let Weighted { top, bottom } = powers[4 * t];
                sum.add(&Weighted { top: top.negate(), bottom }, f4)
            };
            let mut entries = Vec::from([(0..TEETH - 1).fold(powers[4 * (TEETH - 1)], minus)]);
            for j in 1..COLUMNS {
                let t = j.ilog2() as usize;
                entries.push(entries[j - (1 << t)].add(&powers[4 * t + 1], f4));
            }
            let entries: Vec<_> = normalise(&entries)?.iter().map(Entry::new).collect();
            Some(core::array::from_fn(|i| Block::new(&entries[4 * i..])))
        };
        powers.chunks(4 * TEETH).map(row).collect::<Option<_>>().map(Self)
    }

    /// The digits of a scalar, for a divisor of order n.
    fn digits(k: &Scalar) -> Digits {
        let (k, negate) = make_odd(k);
        let mut digits = Digits::default();
        for (i, row) in digits.iter_mut().enumerate() {
            let start = 4 * TEETH * i + 1;
            let next = k.get(start / 64 + 1).copied().unwrap_or(0);
            let window = (u128::from(next) << 64 | u128::from(k[start / 64])) >> (start % 64);
            let signs = window as u32 | u32::from(i == ROWS - 1) << (4 * TEETH - 1);
            for (l, digit) in row.iter_mut().enumerate() {
                // Gathers every fourth bit.
                let bits = signs >> l & 0x0111_1111;
                let bits = (bits | bits >> 3) & 0x0303_0303;
                let bits = (bits | bits >> 6) & 0x000f_000f;
                *digit = Digit::new(bits | bits >> 12, TEETH, negate);
            }
        }
        digits
    }
}

impl Block {
    fn new(entries: &[Entry]) -> Self {
        let word = |w: usize, j: usize| (entries[j].0[w / 2] >> (w % 2 * 32)) as u32;
        Self(core::array::from_fn(|w| core::array::from_fn(|j| word(w, j))))
    }
}

/// Reads every entry of a row, and keeps one for each digit.
///
/// A byte shuffle picks one 32-bit word for each digit out of a block's four entries, or zero if
/// the digit is in another block.
#[target_feature(enable = "avx2")]
fn select(row: &Row, digits: &[Digit; 4]) -> Entries {
    // The byte's place in the row: its top four bits are the block.
    let place = |i: usize| u64::from(digits[i].index.wrapping_mul(0x0404_0404) | 0x0302_0100);
    let (low, high) = (place(0) | place(1) << 32, place(2) | place(3) << 32);
    let places = Words::new([low, high, low, high]).hidden();
    let mut words = [Words::splat(0); 8];
    let mut number = Words::splat(0);
    for block in row {
        let indices = (places ^ number).saturating_add_bytes(Words::splat(0x7070_7070_7070_7070));
        for (word, halves) in words.iter_mut().zip(block.0.as_chunks().0) {
            *word = *word | Words::from_halves(halves).pick_bytes(indices);
        }
        number = number.saturating_add_bytes(Words::splat(0x1010_1010_1010_1010));
    }
    let negative = Words::new([0, 1, 2, 3].map(|i| digits[i].mask())).hidden();
    for (i, word) in words.iter_mut().enumerate() {
        *word = word.interleave_halves();
        if i >= 4 {
            *word = *word ^ negative.shift_right(i as u64 % 2);
        }
    }
    words
}
