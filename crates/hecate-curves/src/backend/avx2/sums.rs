//! Sums of table entries, as four partial sums in four lanes.

use super::lanes::Lanes;
use super::vector::Words;
use crate::field::{Field, Fp127};
use crate::g2::constants::SURFACE;
use crate::g2::jacobian::{Affine, Denominators, Weighted};
use crate::g2::table::{Digit, Entry, SECRET_ROWS, SecretTable};

/// An entry's u and v.
type Halves = [Words; 2];

#[target_feature(enable = "avx2,fma,bmi1,bmi2")]
pub(in crate::backend) fn select_and_sum(
    table: &SecretTable,
    digits: &[Digit; SECRET_ROWS],
) -> Weighted<Fp127> {
    let (groups, _) = digits.as_chunks();
    let mut sums = start(&select_group(table, 0, &groups[0]));
    for (i, digits) in groups.iter().enumerate().skip(1) {
        add(&mut sums, &select_group(table, 4 * i, digits));
    }
    total(&sums)
}

#[target_feature(enable = "avx2,fma,bmi1,bmi2")]
pub(in crate::backend) fn sum(terms: &[Entry]) -> Weighted<Fp127> {
    let (groups, rest) = terms.as_chunks();
    let mut sums = start(&groups[0].each_ref().map(halves));
    for group in &groups[1..] {
        add(&mut sums, &group.each_ref().map(halves));
    }
    let rest = rest.iter().map(|term| Weighted::from_affine(term.to_affine()));
    rest.fold(total(&sums), |total, term| total.add(&term, SURFACE.f[4]))
}

/// Reads every entry of four rows, and keeps one from each.
#[target_feature(enable = "avx2")]
fn select_group(table: &SecretTable, first_row: usize, digits: &[Digit; 4]) -> [Halves; 4] {
    let mut selected = [[Words::splat(0); 2]; 4];
    // Hidden so that the loop stays one: unrolled, it would crowd the instruction cache.
    let rows = core::hint::black_box(4);
    for (i, ([u, v], digit)) in selected.iter_mut().zip(digits).enumerate().take(rows) {
        let index = Words::splat(digit.index.into()).hidden();
        for (j, entry) in table.row(first_row + i).iter().enumerate() {
            let mask = index.equals(Words::splat(j as u64)).hidden();
            let [entry_u, entry_v] = halves(entry);
            (*u, *v) = (*u | (entry_u & mask), *v | (entry_v & mask));
        }
        let negative = Words::splat(i64::from(digit.negative.cast_signed()).cast_unsigned());
        *v = *v ^ (negative.hidden() & Words::new([!0, !0 >> 1, !0, !0 >> 1]));
    }
    selected
}

#[inline(always)]
fn halves(&Entry([a, b, c, d, e, f, g, h]): &Entry) -> Halves {
    [Words::new([a, b, c, d]), Words::new([e, f, g, h])]
}

#[target_feature(enable = "avx2,fma")]
fn start(terms: &[Halves; 4]) -> Weighted<Lanes> {
    let one = Lanes::new(&[Fp127::ONE; 4]);
    Weighted { top: load(terms), bottom: Denominators { zz: one, z3w: one, ww: one } }
}

#[target_feature(enable = "avx2,fma")]
fn add(sums: &mut Weighted<Lanes>, terms: &[Halves; 4]) {
    *sums = sums.add_affine(&load(terms), &Lanes::new(&[SURFACE.f[4]; 4]));
}

#[inline(always)]
fn load([a, b, c, d]: &[Halves; 4]) -> Affine<Lanes> {
    let u = Words::transpose([a[0], b[0], c[0], d[0]]);
    let v = Words::transpose([a[1], b[1], c[1], d[1]]);
    Affine {
        q: Lanes::from_words(u[0], u[1]),
        r: Lanes::from_words(u[2], u[3]),
        s: Lanes::from_words(v[0], v[1]),
        t: Lanes::from_words(v[2], v[3]),
    }
}

#[target_feature(enable = "avx2,fma,bmi1,bmi2")]
fn total(Weighted { top, bottom }: &Weighted<Lanes>) -> Weighted<Fp127> {
    let (q, r, s, t) = (top.q.elements(), top.r.elements(), top.s.elements(), top.t.elements());
    let (zz, z3w, ww) = (bottom.zz.elements(), bottom.z3w.elements(), bottom.ww.elements());
    let [a, b, c, d] = core::array::from_fn(|i| Weighted {
        top: Affine { q: q[i], r: r[i], s: s[i], t: t[i] },
        bottom: Denominators { zz: zz[i], z3w: z3w[i], ww: ww[i] },
    });
    let f4 = SURFACE.f[4];
    a.add(&b, f4).add(&c.add(&d, f4), f4)
}
