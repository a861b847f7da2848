//! The ways to multiply a divisor by an integer.

use alloc::vec::Vec;

use num_bigint::BigUint;

use crate::mumford::{Arithmetic, Curve, Mumford, Running};

/// How a multiple is built from doublings and additions. All take variable time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// One doubling for each bit, and one addition for each one.
    SquareMultiply,
    /// The non-adjacent form: an addition or subtraction for a third of the bits.
    Naf,
    /// The non-adjacent form of width 5: a table of 8, and an addition for a sixth of the bits.
    Window,
    /// Montgomery's ladder: one doubling and one addition for every bit.
    Ladder,
}

/// How two divisors are added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Law {
    /// Inversion-free formulas in genus 2 and 3, and Cantor's algorithm where they do not apply.
    Explicit,
    /// Cantor's algorithm throughout.
    Cantor,
}

impl<K: Arithmetic<Element = E>, E: Copy + Default + Eq> Curve<K> {
    /// k·a, on a curve whose f is monic.
    pub(super) fn multiply(
        &self,
        a: &Mumford<E>,
        k: &BigUint,
        method: Method,
        law: Law,
    ) -> Mumford<E> {
        let twice = |a: &Running<E>| match law {
            Law::Explicit => self.twice(a),
            Law::Cantor => self.by_cantor(a, a),
        };
        let plus = |a: &Running<E>, b: &Running<E>| match law {
            Law::Explicit => self.plus(a, b),
            Law::Cantor => self.by_cantor(a, b),
        };
        let (mut sum, base) = (self.start(&self.identity()), self.start(a));
        let bits = (0..k.bits()).map(|i| k.bit(i));
        let (digits, odd_multiples) = match method {
            Method::SquareMultiply => (bits.map(i8::from).collect(), 1),
            Method::Naf => (non_adjacent_form(k, 2), 1),
            Method::Window => (non_adjacent_form(k, 5), 8),
            Method::Ladder => {
                let mut next = base;
                for bit in bits.rev() {
                    let middle = plus(&sum, &next);
                    (sum, next) = if bit { (middle, twice(&next)) } else { (twice(&sum), middle) };
                }
                return self.finish(&sum);
            }
        };
        let mut table = alloc::vec![base];
        if odd_multiples > 1 {
            let step = twice(&table[0]);
            for i in 1..odd_multiples {
                table.push(plus(&step, &table[i - 1]));
            }
            self.normalize(&mut table);
        }
        for digit in digits.into_iter().rev() {
            sum = twice(&sum);
            let term = &table[usize::from(digit.unsigned_abs() / 2)];
            match digit {
                0 => {}
                1.. => sum = plus(&sum, term),
                _ => sum = plus(&sum, &self.negative(term)),
            }
        }
        self.finish(&sum)
    }
}

/// Digits from the lowest up. Each is zero, or odd and below 2^(width − 1) in size.
fn non_adjacent_form(k: &BigUint, width: u64) -> Vec<i8> {
    let (mut digits, mut place, mut carry) = (Vec::new(), 0, false);
    while place < k.bits() || carry {
        if k.bit(place) == carry {
            place += 1;
            continue;
        }
        let window = (0..width).rfold(0, |high, i| high << 1 | i8::from(k.bit(place + i))) | 1;
        carry = window >> (width - 1) == 1;
        digits.resize(place as usize, 0);
        digits.push(window - (i8::from(carry) << width));
        place += width;
    }
    digits
}
