//! A prime field chosen at run time, in Montgomery's representation.

use alloc::vec::Vec;

use num_bigint::BigUint;

use crate::mumford::Arithmetic;

/// A residue times R = 2^(64·L), fully reduced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Limbs<const L: usize>(pub(super) [u64; L]);

/// The integers modulo an odd prime of at most `L` limbs.
#[derive(Clone, Debug)]
pub(super) struct Montgomery<const L: usize> {
    modulus: BigUint,
    p: [u64; L],
    /// −1/p modulo 2^64.
    neg_inverse: u64,
    one: Limbs<L>,
    /// R², which brings an integer into the representation.
    r2: Limbs<L>,
    /// p − 1 is 2^twos times an odd t. These are the digits of (t − 1)/2, high first, in base 16.
    twos: u64,
    root_digits: Vec<u8>,
    /// An element of order 2^twos.
    unit: Limbs<L>,
}

impl<const L: usize> Default for Limbs<L> {
    fn default() -> Self {
        Self([0; L])
    }
}

impl<const L: usize> Montgomery<L> {
    pub(super) fn new(modulus: &BigUint) -> Self {
        let p = limbs::<L>(modulus);
        let step = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(x.wrapping_mul(p[0])));
        let below = modulus - 1u8;
        let twos = below.trailing_zeros().unwrap_or(0);
        let power = |exponent: usize| Limbs(limbs(&((BigUint::from(1u8) << exponent) % modulus)));
        let mut field = Self {
            modulus: modulus.clone(),
            p,
            neg_inverse: (0..6).fold(1, step).wrapping_neg(),
            one: power(64 * L),
            r2: power(128 * L),
            twos,
            root_digits: (below >> (twos + 1)).to_radix_be(16),
            unit: Limbs::default(),
        };
        let mut units =
            (2..).map(|z| field.small(z)).map(|z| field.mul(field.square(field.root_power(z)), z));
        let minus_one = field.neg(field.one);
        let unit = units.find(|&unit| field.square_times(unit, twos - 1) == minus_one);
        field.unit = unit.unwrap_or(minus_one);
        field
    }

    /// a^((t − 1)/2).
    fn root_power(&self, a: Limbs<L>) -> Limbs<L> {
        let mut powers = [self.one; 16];
        for i in 1..16 {
            powers[i] = self.mul(powers[i - 1], a);
        }
        self.root_digits.iter().fold(self.one, |power, &digit| {
            self.mul(self.square_times(power, 4), powers[usize::from(digit)])
        })
    }

    fn square_times(&self, a: Limbs<L>, count: u64) -> Limbs<L> {
        (0..count).fold(a, |power, _| self.square(power))
    }

    #[inline(always)]
    fn sum_of(&self, a: &Limbs<L>, b: &Limbs<L>) -> Limbs<L> {
        let (sum, carry) = add(a.0, b.0);
        self.reduce(sum, carry)
    }

    #[inline(always)]
    fn difference_of(&self, a: &Limbs<L>, b: &Limbs<L>) -> Limbs<L> {
        let (difference, borrow) = subtract(a.0, b.0);
        let mask = u64::from(borrow).wrapping_neg();
        Limbs(add(difference, core::array::from_fn(|i| self.p[i] & mask)).0)
    }

    /// a·b/R, for any a and a reduced b.
    #[inline(always)]
    fn product_of(&self, a: &Limbs<L>, b: &Limbs<L>) -> Limbs<L> {
        // The running value stays below 2p, so one bit above the limbs is enough.
        let (mut sum, mut top) = ([0; L], false);
        for word in a.0 {
            let (low, mut carry) = b.0[0].carrying_mul_add(word, sum[0], 0);
            let multiple = low.wrapping_mul(self.neg_inverse);
            let (_, mut reduction) = multiple.carrying_mul_add(self.p[0], low, 0);
            for i in 1..L {
                let limb;
                (limb, carry) = b.0[i].carrying_mul_add(word, sum[i], carry);
                (sum[i - 1], reduction) = multiple.carrying_mul_add(self.p[i], limb, reduction);
            }
            (sum[L - 1], top) = carry.carrying_add(reduction, top);
        }
        self.reduce(sum, top)
    }

    /// a + top·R, less p if that is not negative.
    #[inline(always)]
    fn reduce(&self, a: [u64; L], top: bool) -> Limbs<L> {
        let (less, borrow) = subtract(a, self.p);
        let keep = borrow & !top;
        Limbs(core::array::from_fn(|i| core::hint::select_unpredictable(keep, a[i], less[i])))
    }

    /// a/2^shift modulo p, for a shift from 1 to 63.
    fn shift_down(&self, Limbs(mut a): Limbs<L>, shift: u32) -> Limbs<L> {
        let (multiple, mut top) = (a[0].wrapping_mul(self.neg_inverse) & ((1 << shift) - 1), 0);
        for (limb, p) in a.iter_mut().zip(self.p) {
            (*limb, top) = multiple.carrying_mul_add(p, *limb, top);
        }
        Limbs(shift_right(a, top, shift))
    }
}

impl<const L: usize> Arithmetic for Montgomery<L> {
    type Element = Limbs<L>;

    fn modulus(&self) -> BigUint {
        self.modulus.clone()
    }

    fn element(&self, value: &BigUint) -> Limbs<L> {
        self.mul(Limbs(limbs(value)), self.r2)
    }

    fn small(&self, value: u64) -> Limbs<L> {
        self.mul(Limbs(core::array::from_fn(|i| if i == 0 { value } else { 0 })), self.r2)
    }

    fn integer(&self, a: Limbs<L>) -> BigUint {
        let plain = self.mul(a, Limbs(core::array::from_fn(|i| u64::from(i == 0))));
        BigUint::from_bytes_le(plain.0.map(u64::to_le_bytes).as_flattened())
    }

    fn is_odd(&self, a: Limbs<L>) -> bool {
        self.mul(a, Limbs(core::array::from_fn(|i| u64::from(i == 0)))).0[0] & 1 == 1
    }

    #[inline(always)]
    fn one(&self) -> Limbs<L> {
        self.one
    }

    #[inline(always)]
    fn add(&self, a: Limbs<L>, b: Limbs<L>) -> Limbs<L> {
        if L == 2 { self.sum_of(&a, &b) } else { apart(|| self.sum_of(&a, &b)) }
    }

    #[inline(always)]
    fn sub(&self, a: Limbs<L>, b: Limbs<L>) -> Limbs<L> {
        if L == 2 { self.difference_of(&a, &b) } else { apart(|| self.difference_of(&a, &b)) }
    }

    #[inline(always)]
    fn mul(&self, a: Limbs<L>, b: Limbs<L>) -> Limbs<L> {
        if L == 2 { self.product_of(&a, &b) } else { apart(|| self.product_of(&a, &b)) }
    }

    fn half(&self, a: Limbs<L>) -> Limbs<L> {
        self.shift_down(a, 1)
    }

    /// The binary algorithm. It keeps x·a = u·R² and y·a = v·R², with v odd, until u is zero.
    fn invert(&self, a: Limbs<L>) -> Limbs<L> {
        let (mut u, mut x, mut v, mut y) = (a.0, self.r2, self.p, Limbs::default());
        while u != [0; L] {
            while u[0] & 1 == 0 {
                let shift = u[0].trailing_zeros().min(63);
                (u, x) = (shift_right(u, 0, shift), self.shift_down(x, shift));
            }
            let smaller = subtract(u, v).1;
            (u, x, v, y) = core::hint::select_unpredictable(smaller, (v, y, u, x), (u, x, v, y));
            (u, x) = (subtract(u, v).0, self.sub(x, y));
        }
        y
    }

    /// Tonelli and Shanks, which is one power when p is 3 modulo 4.
    fn sqrt(&self, a: Limbs<L>) -> Option<Limbs<L>> {
        if a == self.zero() {
            return Some(a);
        }
        let power = self.root_power(a);
        let mut root = self.mul(power, a);
        let (mut error, mut unit, mut twos) = (self.mul(power, root), self.unit, self.twos);
        while error != self.one {
            let mut powers = core::iter::successors(Some(error), |&e| Some(self.square(e)));
            let order = (0..twos).find(|_| powers.next() == Some(self.one))?;
            let step = self.square_times(unit, twos - order - 1);
            (twos, unit) = (order, self.square(step));
            (root, error) = (self.mul(root, step), self.mul(error, unit));
        }
        Some(root)
    }
}

/// Keeps an operation out of line. Inlining triples the speed of two limbs, the usual size in
/// genus 2 and 3. For the other sizes it is not worth the time that it takes to build.
#[inline(never)]
fn apart<T>(operation: impl FnOnce() -> T) -> T {
    operation()
}

fn limbs<const L: usize>(value: &BigUint) -> [u64; L] {
    let mut digits = value.iter_u64_digits();
    core::array::from_fn(|_| digits.next().unwrap_or(0))
}

#[inline(always)]
fn add<const L: usize>(mut a: [u64; L], b: [u64; L]) -> ([u64; L], bool) {
    let mut carry = false;
    for i in 0..L {
        (a[i], carry) = a[i].carrying_add(b[i], carry);
    }
    (a, carry)
}

#[inline(always)]
fn subtract<const L: usize>(mut a: [u64; L], b: [u64; L]) -> ([u64; L], bool) {
    let mut borrow = false;
    for i in 0..L {
        (a[i], borrow) = a[i].borrowing_sub(b[i], borrow);
    }
    (a, borrow)
}

#[inline(always)]
fn shift_right<const L: usize>(a: [u64; L], top: u64, shift: u32) -> [u64; L] {
    core::array::from_fn(|i| a[i] >> shift | a.get(i + 1).unwrap_or(&top) << (64 - shift))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<const L: usize>(bits: usize, less: u32) {
        let p = (BigUint::from(1u8) << bits) - less;
        let k = Montgomery::<L>::new(&p);
        let edges = [BigUint::ZERO, 1u8.into(), &p - 1u8, &p - 2u8, &p >> 1u8, &p / 3u8];
        let values = edges.into_iter().chain([(BigUint::from(1u8) << (bits - 1)) % &p]);
        for (a, b) in values.clone().flat_map(|a| values.clone().map(move |b| (a.clone(), b))) {
            let (x, y) = (k.element(&a), k.element(&b));
            assert_eq!(k.integer(k.add(x, y)), (&a + &b) % &p);
            assert_eq!(k.integer(k.sub(x, y)), (&a + &p - &b) % &p);
            assert_eq!(k.integer(k.mul(x, y)), &a * &b % &p);
            assert_eq!(k.double(k.half(x)), x);
            assert_eq!(k.integer(k.invert(x)), a.modinv(&p).unwrap_or_default());
            let is_square = a.modpow(&(&p >> 1u8), &p) != &p - 1u8;
            assert_eq!(k.sqrt(x).map(|root| k.square(root)), is_square.then_some(x));
        }
        assert_eq!(k.integer(k.small(u64::MAX)), BigUint::from(u64::MAX) % p);
    }

    #[test]
    fn primes_that_fill_their_limbs_or_barely_start_them_agree_with_big_integers() {
        check::<1>(2, 1);
        check::<1>(64, 59);
        check::<1>(64, u32::MAX);
        check::<2>(65, 49);
        check::<2>(128, 159);
        check::<4>(256, 189);
        check::<9>(521, 1);
    }
}
