//! The real formulas on every pair of a tiny group, where their exceptions are common.

use super::surface;
use crate::backend::portable;
use crate::field::{Field, Tiny};
use crate::g2::jacobian::{Affine, Denominators, Weighted};
use crate::g2::kummer::{Point, Surface};
use crate::mumford::tests::{curve, elements};
use crate::mumford::{Curve, Fixed, Mumford, Poly};

fn affine<F: Field>(Mumford { u, v }: &Mumford<F>) -> Option<Affine<F>> {
    let v = |i: usize| v.coefficients().get(i).copied().unwrap_or_default();
    let &[r, q, _] = u.coefficients() else { return None };
    Some(Affine { q, r, s: v(1), t: v(0) })
}

/// The divisor over some non-zero Z and W.
fn weighted<F: Field>(Affine { q, r, s, t }: Affine<F>, seed: usize) -> Weighted<F> {
    let unit = |i: usize| F::from_u128(1 + i as u128 % (F::MODULUS - 1));
    let (z, w) = (unit(seed), unit(seed / 5));
    let top = Affine { q: q * z.pow(2), r: r * z.pow(4), s: s * z.pow(3) * w, t: t * z.pow(5) * w };
    Weighted { top, bottom: Denominators { zz: z.pow(2), z3w: z.pow(3) * w, ww: w.pow(2) } }
}

fn result<F: Field>(sum: Weighted<F>) -> Option<Affine<F>> {
    let Denominators { zz, z3w, ww } = sum.bottom;
    assert_eq!(z3w.square(), zz.pow(3) * ww);
    (!bool::from(sum.failed())).then(|| sum.to_affine(sum.denominator().invert()))
}

/// Whether the polynomial a₁x + a₀ shares a root with the divisor's u.
fn meets<F: Field>(d: &Affine<F>, a1: F, a0: F) -> bool {
    a0 * a0 - d.q * a0 * a1 + d.r * a1 * a1 == F::ZERO
}

fn check_law<const P: u32>(f: [u64; 6]) {
    let curve = curve::<P>(&f);
    let f = core::array::from_fn(|i| Tiny::<P>::new(f[i]));
    let all: Vec<_> = elements(&curve).into_iter().filter_map(|d| Some((d, affine(&d)?))).collect();
    let mut failures = 0;
    for (i, (first, a)) in all.iter().enumerate() {
        let double = affine(&curve.add(first, first)).filter(|_| !meets(a, a.s, a.t));
        assert_eq!(result(weighted(*a, i).double(&f)), double);
        for (j, (second, b)) in all.iter().enumerate() {
            let sum = affine(&curve.add(first, second)).filter(|_| !meets(a, a.q - b.q, a.r - b.r));
            let (wa, wb) = (weighted(*a, i + j), weighted(*b, 3 * j + 1));
            for ours in [a.add(b, f[4]), wa.add_affine(b, &f[4]), wa.add(&wb, f[4])] {
                assert_eq!(result(ours), sum);
                if sum.is_none() {
                    let later = [ours.double(&f), ours.add_affine(a, &f[4]), wb.add(&ours, f[4])];
                    assert_eq!(later.map(result), [None; 3]);
                    failures += 1;
                }
            }
        }
    }
    assert!(failures > all.len() && failures < 2 * all.len().pow(2));
}

#[test]
fn addition_and_doubling_are_right_or_fail_exactly_where_stated_and_failure_lasts() {
    check_law::<7>([0, 1, 2, 0, 3, 1]);
    check_law::<13>([2, 1, 0, 5, 0, 1]);
    // x(x − 1)(x − 2)(x − 3)(x − 4): all the 2-torsion is rational, as on the real curve.
    check_law::<17>([0, 7, 1, 1, 7, 1]);
}

type F29 = Tiny<29>;

/// The image of any divisor.
fn image(surface: &Surface<F29>, divisor: &Mumford<F29>) -> Point<F29> {
    let flynn = match *divisor.u.coefficients() {
        [_] => [F29::ZERO, F29::ZERO, F29::ZERO, F29::ONE],
        [u, _] => [F29::ZERO, F29::ONE, u, (surface.f[4] - u) * u],
        _ => return surface.project(&affine(divisor).unwrap()),
    };
    surface.matrix.map(|row| row.iter().zip(flynn).fold(F29::ZERO, |sum, (&a, b)| sum + a * b))
}

fn normal(point: Point<F29>) -> Point<F29> {
    let scale = point.iter().find(|&&x| x != F29::ZERO).unwrap().invert();
    point.map(|x| x * scale)
}

/// 29 is the least prime at which the real curve's theta constants still give a curve.
fn theta_curve() -> (Surface<F29>, Curve<Fixed<F29>>) {
    let surface = surface([0, 1, 21, 12, 25].map(F29::new));
    let f = Poly::from_fn(6, |i| surface.f.get(i).copied().unwrap_or(F29::ONE));
    (surface, Curve::new(Fixed::NEW, f.coefficients()))
}

#[test]
fn the_ladder_is_right_from_every_base_with_no_zero_coordinate() {
    let (surface, curve) = theta_curve();
    let mut bases = elements(&curve);
    bases.retain(|base| !image(&surface, base).contains(&F29::ZERO));
    assert!(bases.len() > 500);
    for base in &bases {
        let mut multiple = curve.identity();
        for k in 0..64 {
            let next = curve.add(&multiple, base);
            let ours = portable::ladder(&image(&surface, base), &[k], 7);
            assert_eq!(ours.map(normal), [multiple, next].map(|d| normal(image(&surface, &d))));
            multiple = next;
        }
    }
}

#[test]
fn recovery_is_right_or_fails_for_every_pair() {
    let (surface, curve) = theta_curve();
    let all = elements(&curve);
    let (mut recovered, mut pairs) = (0, 0);
    for (base, d) in all.iter().filter_map(|base| Some((base, affine(base)?))) {
        for (i, wanted) in all.iter().enumerate() {
            let scaled = |divisor: &Mumford<F29>, by: usize| {
                image(&surface, divisor).map(|x| x.scale(1 + by as u32 % 28))
            };
            let images = [scaled(wanted, i), scaled(&curve.add(wanted, base), i / 28)];
            let ours = result(surface.recover(&d, &images));
            assert!(ours.is_none() || ours == affine(wanted));
            (recovered, pairs) = (recovered + usize::from(ours.is_some()), pairs + 1);
        }
    }
    assert!(recovered > pairs * 3 / 4 && recovered < pairs, "{recovered} of {pairs}");
}
