//! The field and the scalars against big integers.

use num_bigint::BigUint;
use rand_chacha::rand_core::Rng;

use super::{element, extremes, rng};
use crate::field::{Field, Fp127};
use crate::g2::jacobian::Operand;
use crate::g2::{Order, Scalar};
use crate::scalar::Modulus;

#[test]
fn the_field_agrees_with_big_integers() {
    let mut rng = rng(1);
    let values: Vec<_> = extremes().into_iter().chain((0..30).map(|_| element(&mut rng))).collect();
    let p = BigUint::from(Fp127::MODULUS);
    let big = |x: Fp127| BigUint::from(x.to_u128());
    for &a in &values {
        assert!(a.to_u128() < Fp127::MODULUS);
        assert_eq!(big(a.square()), big(a).pow(2) % &p);
        assert_eq!(big(a.scale(u32::MAX)), big(a) * u32::MAX % &p);
        assert_eq!(a.half().double(), a);
        assert!([a, -a].contains(&a.square().sqrt_vartime().unwrap()));
        for &b in &values {
            assert_eq!(big(a + b), (big(a) + big(b)) % &p);
            assert_eq!(big(a - b), (big(a) + &p - big(b)) % &p);
            assert_eq!(big(a * b), big(a) * big(b) % &p);
            assert_eq!(Fp127::dot([(&a, &b), (&a, &a)], [(&b, &b)]), a * b + a * a - b * b);
            assert_eq!(Fp127::dot([(&a, &b)], [(&a, &a), (&b, &b)]), a * b - a * a - b * b);
        }
    }
}

#[test]
fn both_inversions_invert() {
    let mut rng = rng(2);
    let powers = (0..127).flat_map(|bit| [Fp127::new(1 << bit), Fp127::new((1 << bit) + 1)]);
    let values = extremes().into_iter().chain(powers).chain((0..20_000).map(|_| element(&mut rng)));
    for a in values.flat_map(|a| [a, -a]) {
        let inverse = a.invert();
        assert_eq!(a.invert_vartime(), inverse);
        assert!(if a == Fp127::ZERO { inverse == a } else { a * inverse == Fp127::ONE });
    }
}

#[test]
fn scalars_agree_with_big_integers() {
    let n = BigUint::from_bytes_le(Order::LIMBS.map(u64::to_le_bytes).as_flattened());
    let big = |k: Scalar| BigUint::from_bytes_le(&k.to_bytes::<32>());
    let mut rng = rng(3);
    let mut scalars = vec![Scalar::ZERO, Scalar::ONE, -Scalar::ONE];
    for length in 0..=72 {
        let mut bytes = vec![0xff; length];
        for _ in 0..2 {
            let k = Scalar::from_bytes_mod_order(&bytes);
            assert_eq!(big(k), BigUint::from_bytes_le(&bytes) % &n);
            scalars.extend((length % 8 == 0).then_some(k));
            rng.fill_bytes(&mut bytes);
        }
    }
    for (&a, &b) in scalars.iter().flat_map(|a| scalars.iter().map(move |b| (a, b))) {
        assert_eq!(big(a + b), (big(a) + big(b)) % &n);
        assert_eq!(big(a - b), (big(a) + &n - big(b)) % &n);
        assert_eq!(big(a * b), big(a) * big(b) % &n);
    }
    let decodes = |k: BigUint| bool::from(Scalar::from_canonical_bytes(&k.to_bytes_le()).is_some());
    assert!(decodes(&n - 1u8) && !decodes(n.clone()) && !decodes(n << 6));
}
