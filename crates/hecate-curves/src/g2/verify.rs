//! s·G + e·A for public values, which is the work of verifying a signature.

use alloc::boxed::Box;
use alloc::vec::Vec;

use once_cell::race::OnceBox;

use super::Scalar;
use super::comb::{Comb, Entry};
use super::constants::SURFACE;
use super::divisor::Divisor;
use super::jacobian::Weighted;
use super::kummer::Point;
use super::multiply::bit_length;
use crate::backend::genus2 as backend;
use crate::field::{Fp127, invert_all_vartime};

/// The generator's comb for public scalars, of 384 KiB.
type PublicComb = Comb<11, BASE_ROWS>;
const BASE_ROWS: usize = 6;

/// A key's comb, for multipliers below 2^128.
type ShortComb = Comb<7, KEY_ROWS>;
const KEY_ROWS: usize = 5;

/// Multiples of a key that is seen often, in 20 KiB. They replace the ladder when e < 2^128.
pub struct KeyTable(ShortComb);

/// The sum s·G + e·A.
#[derive(Clone, Copy)]
pub struct Combination<'a> {
    /// The multiplier of the generator.
    pub s: &'a Scalar,
    /// The multiplier of the key. The time grows with its length.
    pub e: &'a Scalar,
    /// The key A.
    pub key: &'a Divisor,
    /// The table of that same key, if it has one.
    pub table: Option<&'a KeyTable>,
}

impl KeyTable {
    /// The table of a key, unless one of its multiples is an exception to the formulas.
    pub fn new_vartime(key: &Divisor) -> Option<Self> {
        Comb::new_vartime(key.affine()?).map(Self)
    }
}

impl Combination<'_> {
    /// The sum.
    pub fn evaluate_vartime(&self) -> Divisor {
        Divisor::from_weighted_vartime(self.weighted()).unwrap_or_else(|| self.in_parts())
    }

    /// Each sum, in order. Together they take less time than one by one.
    pub fn evaluate_all_vartime(batch: &[Self]) -> Vec<Divisor> {
        let sums = Self::weighted_all(batch);
        let mut inverses: Vec<_> = sums.iter().map(Weighted::denominator).collect();
        invert_all_vartime(&mut inverses);
        let finish = |(combination, (sum, inverse)): (&Self, _)| {
            Divisor::from_inverse(sum, inverse).unwrap_or_else(|| combination.in_parts())
        };
        batch.iter().zip(sums.into_iter().zip(inverses)).map(finish).collect()
    }

    /// Each sum, or a failure. The ladders run side by side.
    pub(super) fn weighted_all(batch: &[Self]) -> Vec<Weighted<Fp127>> {
        let bases: Vec<_> = batch.iter().map(Self::ladder_base).collect();
        let jobs: Vec<_> =
            batch.iter().zip(&bases).filter_map(|(c, b)| Some(((*b)?, c.e))).collect();
        let mut ends = backend::ladders_vartime(&jobs).into_iter();
        let finish = |(c, base): (&Self, Option<_>)| c.finish(base.and_then(|_| ends.next()));
        batch.iter().zip(bases).map(finish).collect()
    }

    /// The sum, or a failure.
    pub(super) fn weighted(&self) -> Weighted<Fp127> {
        let e = self.e.limbs();
        self.finish(self.ladder_base().map(|base| backend::ladder(&base, e, bit_length(e))))
    }

    fn usable_table(&self) -> Option<&ShortComb> {
        self.table.filter(|_| bit_length(self.e.limbs()) <= 128).map(|table| &table.0)
    }

    /// Where the ladder starts, if it is needed and takes the key.
    fn ladder_base(&self) -> Option<Point<Fp127>> {
        if self.usable_table().is_some() { None } else { self.key.image() }
    }

    /// The sum or a failure, given where the ladder ended if it ran.
    fn finish(&self, ladder: Option<[Point<Fp127>; 2]>) -> Weighted<Fp127> {
        static COMB: OnceBox<PublicComb> = OnceBox::new();
        let Some(key) = self.key.affine() else { return Weighted::default() };
        let mut terms = [[Entry::default(); 4]; BASE_ROWS + KEY_ROWS];
        let comb = COMB.get_or_init(|| Box::new(PublicComb::of_generator()));
        comb.terms_vartime(&PublicComb::digits(self.s), &mut terms);
        let (e, f4) = (self.e.limbs(), SURFACE.f[4]);
        if let Some(comb) = self.usable_table() {
            comb.terms_vartime(&ShortComb::odd_digits(e, 0), &mut terms[BASE_ROWS..]);
            let sum = backend::sum(&terms);
            let odd = e[0] & 1 == 1;
            return if odd { sum } else { sum.add(&Weighted::from_affine(key.negate()), f4) };
        }
        let product = ladder.map(|ends| SURFACE.recover(key, &ends)).unwrap_or_default();
        backend::sum(&terms[..BASE_ROWS]).add(&product, f4)
    }

    /// The sum in every case. A signer can choose values that lead here, so it must not be slow.
    #[cold]
    fn in_parts(&self) -> Divisor {
        Divisor::mul_base(self.s).add_vartime(&self.key.mul_vartime(self.e.limbs()))
    }
}
