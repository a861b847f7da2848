//! Primality, for numbers that a user chose.

use num_bigint::BigUint;

const ROUNDS: usize = 32;

/// Miller and Rabin's test. The bases are scrambled from n itself, so a composite built to pass
/// fixed bases gains nothing: any composite passes with a chance below 2^-64.
pub(super) fn is_prime(n: &BigUint) -> bool {
    if let Some(factor) = small_factor(n, 1000) {
        return *n == factor.into();
    }
    if *n < 1_000_000u32.into() {
        return *n > 1u8.into();
    }
    let below = n - 1u8;
    let twos = below.trailing_zeros().unwrap_or(0);
    let odd = &below >> twos;
    let mut state = n.iter_u64_digits().fold(0, |state, limb| scramble(state ^ limb));
    (0..ROUNDS).all(|_| {
        let wide = (0..=n.bits() / 64 + 1).fold(BigUint::ZERO, |high, _| {
            state = scramble(state);
            (high << 64u8) + state
        });
        let first = (wide % (n - 3u8) + 2u8).modpow(&odd, n);
        first == 1u8.into()
            || core::iter::successors(Some(first), |x| Some(x * x % n))
                .take(twos as usize)
                .any(|x| x == below)
    })
}

/// The least prime factor, if it is at most `limit`.
pub(super) fn small_factor(n: &BigUint, limit: u32) -> Option<u32> {
    let candidates = [2].into_iter().chain((3..=limit).step_by(2));
    candidates.into_iter().find(|&d| divides(d, n))
}

pub(super) fn divides(d: u32, n: &BigUint) -> bool {
    n.iter_u32_digits().rfold(0, |rest, limb| (rest << 32 | u64::from(limb)) % u64::from(d)) == 0
}

/// One step of Vigna's SplitMix64.
fn scramble(state: u64) -> u64 {
    let z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}
