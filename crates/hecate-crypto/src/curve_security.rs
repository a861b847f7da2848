//! What the known attacks cost on a curve of known order. These are estimates, not proofs.

use std::f64::consts::{LN_2, PI};

use hecate_curves::any::{BigUint, Error, Jacobian};

/// Past this embedding degree the pairing's field is far too large to help, for any p.
const EMBEDDING_LIMIT: u32 = 1000;

/// The strength of the discrete logarithm in a Jacobian's subgroup.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurveSecurity {
    /// The work of the cheapest attack, as a rounded base-2 logarithm.
    pub bits: u32,
    /// That attack's name.
    pub limit: &'static str,
    /// Each attack that applies, and the logarithm of its work.
    pub attacks: Vec<(&'static str, f64)>,
    /// The least k for which the subgroup's order divides p^k − 1, if it is at most 1000.
    pub embedding_degree: Option<u32>,
}

impl CurveSecurity {
    /// The estimate that `docs/curves.md` explains. The order must be known.
    pub fn of(jacobian: &Jacobian) -> Result<Self, Error> {
        let Some(n) = jacobian.subgroup_order() else {
            return Err(Error::Order(
                "the curve's order is unknown, so its strength is too".into(),
            ));
        };
        let (p, genus) = (jacobian.p(), jacobian.genus());
        let rho = (log2(n) + (PI / (2.0 * f64::from(automorphisms(jacobian)))).log2()) / 2.0;
        let mut attacks = vec![("Pollard rho", rho.max(0.0))];
        if genus >= 3 {
            // Gaudry, Thomé, Thériault and Diem.
            attacks.push(("index calculus", (2.0 - 2.0 / genus as f64) * log2(p)));
        }
        if genus == 3 {
            // Smith's or Tian's isogeny may lead to a plane quartic, where Diem's method applies.
            attacks.push(("index calculus after an isogeny", log2(p)));
        }
        let powers = std::iter::successors(Some(p % n), |power| Some(power * p % n));
        let embedding_degree = (1..=EMBEDDING_LIMIT)
            .zip(powers)
            .find(|(_, power)| *power == 1u8.into())
            .map(|(k, _)| k);
        if let Some(degree) = embedding_degree {
            attacks.push(("the Frey-Rück pairing", field_sieve(f64::from(degree) * log2(p))));
        }
        if n == p {
            attacks.push(("Rück's attack on a subgroup of order p", 0.0));
        }
        let (limit, work) = attacks.iter().fold(attacks[0], |a, &b| if b.1 < a.1 { b } else { a });
        Ok(Self { bits: work.round() as u32, limit, attacks, embedding_degree })
    }
}

/// The automorphisms (x, y) → (ζx, ±√ζ·y or ±y) that show in the gaps between f's terms.
fn automorphisms(jacobian: &Jacobian) -> u32 {
    let f = jacobian.f();
    let fits = |d: &usize| f.iter().rev().enumerate().all(|(i, c)| i % d == 0 || c.bits() == 0);
    2 * (1..f.len()).rfind(fits).unwrap_or(1) as u32
}

/// The number field sieve in a field of this many bits, scaled so that 3072 bits give 128. The
/// constant is 32/9, that of its special and tower variants, which may apply.
fn field_sieve(bits: f64) -> f64 {
    let work = |constant: f64, bits: f64| {
        let size = (bits * LN_2).max(1.0);
        (constant * size * size.ln().powi(2)).cbrt() / LN_2
    };
    (work(32.0 / 9.0, bits) - work(64.0 / 9.0, 3072.0) + 128.0).max(0.0)
}

fn log2(value: &BigUint) -> f64 {
    let dropped = value.bits().saturating_sub(64);
    ((value >> dropped).iter_u64_digits().next().unwrap_or(0) as f64).log2() + dropped as f64
}
