//! The general machinery on whole tiny groups.

use alloc::vec::Vec;

use super::{Curve, Fixed, Mumford, Poly, Ring, Running};
use crate::field::{Field, Tiny};

pub(crate) type TinyCurve<const P: u32> = Curve<Fixed<Tiny<P>>>;

pub(crate) fn curve<const P: u32>(f: &[u64]) -> TinyCurve<P> {
    Curve::new(Fixed::NEW, &f.iter().map(|&c| Tiny::new(c)).collect::<Vec<_>>())
}

/// Every divisor, found by trying every pair of polynomials.
pub(crate) fn elements<const P: u32>(curve: &TinyCurve<P>) -> Vec<Mumford<Tiny<P>>> {
    let p = u64::from(P);
    let candidates = (0..=curve.genus()).flat_map(|weight| {
        (0..p.pow(2 * weight as u32)).map(move |count| {
            let digit = |i: usize| Tiny::new(count / p.pow(i as u32));
            let u = Poly::from_fn(weight + 1, |i| if i < weight { digit(i) } else { Tiny::ONE });
            Mumford { u, v: Poly::from_fn(weight, |i| digit(weight + i)) }
        })
    });
    candidates.filter(|divisor| curve.contains(divisor)).collect()
}

/// `order` is from PARI/GP: `subst(hyperellcharpoly(Mod(1, p) * f), x, 1)`.
fn check<const P: u32>(f: &[u64], order: usize) {
    let curve = curve::<P>(f);
    let all = elements(&curve);
    assert_eq!(all.len(), order);
    for (i, a) in all.iter().enumerate() {
        assert_eq!(curve.mul(a, &[order as u64]), curve.identity());
        assert_eq!(curve.add(a, &curve.neg(a)), curve.identity());
        assert_eq!(curve.decompress(&curve.compress(a)), Some(*a));
        for (j, b) in all.iter().enumerate().skip(i % 7).step_by(7) {
            let (sum, c) = (curve.add(a, b), &all[(i * 31 + j) % order]);
            assert!(curve.contains(&sum));
            assert_eq!(curve.add(&sum, c), curve.add(&curve.add(c, b), a));
        }
    }
    let len = curve.compressed_len();
    let strings = (0..1u32 << (8 * len)).map(u32::to_le_bytes);
    assert_eq!(strings.filter(|bytes| curve.decompress(&bytes[..len]).is_some()).count(), order);
}

#[test]
fn tiny_groups_obey_the_group_laws_and_each_divisor_has_one_encoding() {
    check::<17>(&[0, 3, 1, 1], 14);
    check::<7>(&[0, 1, 2, 0, 3, 1], 48);
    check::<13>(&[2, 1, 0, 5, 0, 1], 92);
    check::<5>(&[0, 1, 0, 2, 0, 1, 3, 1], 116);
    check::<7>(&[3, 1, 0, 0, 2, 0, 1, 1], 467);
    check::<3>(&[0, 1, 2, 0, 1, 0, 1, 1, 0, 1], 152);
    check::<5>(&[1, 1, 0, 3, 0, 0, 2, 0, 1, 1], 916);
}

/// Every formula on every pair, under changing z: a result is right or is marked as failed.
fn check_formulas<const P: u32>(f: &[u64]) {
    let curve = curve::<P>(f);
    let all = elements(&curve);
    let disguised = |a, salt: usize| match curve.start(a) {
        Running::Usual(a) => {
            let z = Tiny::new(1 + salt as u64 % u64::from(P - 1));
            Running::Usual(super::Weighted { z, ..curve.rescale(&a, z) })
        }
        special => special,
    };
    let (mut applied, mut failed) = (0, 0);
    for (i, a) in all.iter().enumerate() {
        assert_eq!(curve.finish(&curve.twice(&disguised(a, i))), curve.add(a, a));
        for (j, b) in all.iter().enumerate() {
            let (left, right) = (disguised(a, i + j), disguised(b, i / 3 + j / 2));
            assert_eq!(curve.finish(&curve.plus(&left, &right)), curve.add(a, b));
            if let (Running::Usual(left), Running::Usual(right)) = (left, right) {
                let sum = curve.add_weighted(&left, &right);
                if sum.z == Tiny::ZERO {
                    assert_eq!(curve.double_weighted(&sum).z, Tiny::ZERO);
                    assert_eq!(curve.add_mixed(&sum, &right).z, Tiny::ZERO);
                    failed += 1;
                } else {
                    applied += 1;
                }
                if curve.genus() == 3 && sum.z != Tiny::ZERO {
                    let [left, right] = [left, right].map(|d| super::Weighted {
                        z: Tiny::ONE,
                        ..curve.rescale(&d, d.z.invert())
                    });
                    let chord = curve.chord(&left, &right);
                    let affine =
                        curve.add_by_inverse(&left, &right, &chord, chord.determinant.invert());
                    assert_eq!(curve.finish(&Running::Usual(affine)), curve.add(a, b));
                }
            }
        }
    }
    assert!(applied > failed && failed > 0, "{applied} applied, {failed} failed");
}

#[test]
fn the_formulas_agree_with_cantor_on_all_pairs() {
    check_formulas::<7>(&[0, 1, 2, 0, 3, 1]);
    check_formulas::<13>(&[2, 1, 0, 5, 0, 1]);
    check_formulas::<5>(&[0, 1, 0, 2, 0, 1, 3, 1]);
    check_formulas::<5>(&[2, 0, 0, 0, 0, 0, 0, 1]);
    check_formulas::<7>(&[3, 1, 0, 0, 2, 0, 1, 1]);
}

#[test]
fn every_cubic_has_the_roots_that_a_search_finds() {
    fn check<const P: u32>() {
        let (ring, p) = (Ring(&Fixed::<Tiny<P>>::NEW), u64::from(P));
        for count in p.pow(3)..2 * p.pow(3) {
            let cubic = Poly::from_fn(4, |i| Tiny::new(count / p.pow(i as u32)));
            let found = Tiny::all().filter(|&x| ring.evaluate(&cubic, x) == Tiny::ZERO);
            assert_eq!(ring.roots(&cubic), found.collect::<Vec<_>>());
        }
    }
    // The three residues modulo 9 of primes with unique cube roots, and one prime without.
    check::<11>();
    check::<23>();
    check::<17>();
    check::<13>();
}
