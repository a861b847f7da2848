//! The tuned paths against Cantor's algorithm.

use alloc::vec::Vec;

use rand_chacha::ChaCha20Rng;
use rand_core::SeedableRng;

use super::endomorphism::{COLUMNS, KERNEL};
use super::*;

fn slowly(divisor: &Divisor, k: &Scalar) -> Divisor {
    Divisor::from_mumford(&curve().mul(&divisor.mumford(), k.limbs()))
}

fn scalars(random: usize) -> Vec<Scalar> {
    let mut rng = ChaCha20Rng::seed_from_u64(3);
    let small = [0, 1, 2, 63, 64, 1 << 66, u128::MAX].map(Scalar::from_u128);
    let edges = small.into_iter().flat_map(|k| [k, -k]);
    edges.chain((0..random).map(|_| Scalar::random(&mut rng))).collect()
}

/// A divisor of weight 1, and one of weight 2.
fn light() -> [Divisor; 2] {
    let mut points = (1..).filter_map(|u0| curve().lift(&Poly::new(&[F::new(u0), F::ONE]), 0));
    let [first, second] = [(); 2].map(|()| points.next().unwrap());
    [first, curve().add(&first, &second)].map(|divisor| Divisor::from_mumford(&divisor))
}

#[test]
fn every_way_to_multiply_agrees_with_cantor() {
    let [one, two] = light();
    for k in scalars(6) {
        assert_eq!(Divisor::mul_base(&k), slowly(&Divisor::GENERATOR, &k));
        for base in [Divisor::GENERATOR, one, two, Divisor::IDENTITY] {
            let product = slowly(&base, &k);
            assert_eq!(base.mul(&k), product);
            assert_eq!(base.mul_vartime(&k), product);
            assert_eq!(Divisor::decompress_vartime(&product.compress_vartime()), Some(product));
        }
    }
}

#[test]
fn verification_is_the_same_with_a_table_and_where_its_terms_cancel() {
    let all = scalars(4);
    let secret = all[all.len() - 1];
    let key = Divisor::mul_base(&secret);
    let table = KeyTable::new_vartime(&key);
    assert!(table.is_some() && KeyTable::new_vartime(&light()[0]).is_none());
    for (e, s) in all.iter().zip(all.iter().rev()) {
        for s in [*s, -(*e * secret), *e * secret] {
            let sum = Divisor::mul_base(&(s + *e * secret));
            assert_eq!(key.mul_add_base_vartime(e, &s, None), sum);
            assert_eq!(key.mul_add_base_vartime(e, &s, table.as_ref()), sum);
        }
    }
}

/// The fallback takes variable time, so no base may lead a random secret into it.
#[test]
fn bases_of_low_weight_and_their_fractions_stay_on_the_constant_time_path() {
    let n = num_bigint::BigUint::from_bytes_le(&(-Scalar::ONE).to_bytes::<48>()) + 1u8;
    let mut rng = ChaCha20Rng::seed_from_u64(7);
    for (light, part) in light().into_iter().flat_map(|light| (1..9u8).map(move |i| (light, i))) {
        let inverse = num_bigint::BigUint::from(part).modinv(&n).unwrap();
        let base = light.mul_vartime(&Scalar::from_bytes_mod_order(&inverse.to_bytes_le()));
        for _ in 0..8 {
            let k = Scalar::random(&mut rng);
            assert_ne!(variable_base::mul(&base, &k).z, F::ZERO);
            assert_eq!(base.mul(&k), base.mul_vartime(&k));
        }
    }
}

#[test]
fn the_parts_of_any_scalar_fit_their_columns() {
    // Rounding is off by 1/2, and the rounded reciprocal adds n/2^385, which is about 1/16.
    for shift in 1..7 {
        let spread = (0..7).map(|i| u128::from(KERNEL[i].abs_diff(KERNEL[(i + shift) % 7])));
        assert!(spread.sum::<u128>() * 57 / 100 < 1 << (COLUMNS - 1));
    }
}
