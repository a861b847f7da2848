//! Roots, factors and square roots for polynomials of small degree.

use alloc::vec;
use alloc::vec::Vec;

use super::{Arithmetic, Poly, Ring};

impl<K: Arithmetic<Element = E>, E: Copy + Default + Eq> Ring<'_, K> {
    /// The distinct roots of a monic polynomial of degree at most 7, in increasing order.
    pub(crate) fn roots(&self, a: &Poly<E>) -> Vec<E> {
        let k = self.0;
        let mut roots = match a.degree() {
            0 => vec![],
            1 => vec![k.neg(a[0])],
            2 => {
                let middle = k.neg(k.half(a[1]));
                let offset = k.sqrt(k.sub(k.square(middle), a[0]));
                offset.map_or(vec![], |offset| vec![k.add(middle, offset), k.sub(middle, offset)])
            }
            3 => self.cardano(a).unwrap_or_else(|| self.roots_by_character(a)),
            _ => self.roots_by_character(a),
        };
        roots.sort_by_cached_key(|&root| k.integer(root));
        roots.dedup();
        roots
    }

    /// The distinct irreducible factors of a monic polynomial of degree at most 4, with their
    /// multiplicities: linear ones by increasing root, then quadratics by increasing (c₁, c₀).
    pub(crate) fn factors(&self, a: &Poly<E>) -> Vec<(Poly<E>, usize)> {
        let (mut factors, mut rest) = (Vec::new(), *a);
        for root in self.roots(a) {
            let (factor, mut count) = (self.linear(root), 0);
            while self.evaluate(&rest, root) == self.0.zero() {
                (rest, count) = (self.quotient(&rest, &factor), count + 1);
            }
            factors.push((factor, count));
        }
        match self.quadratic_pair(&rest) {
            Some([first, second]) if first == second => factors.push((first, 2)),
            Some(pair) => factors.extend(pair.map(|factor| (factor, 1))),
            None if rest.degree() > 0 => factors.push((rest, 1)),
            None => {}
        }
        factors
    }

    /// A square root of `a` in the field that an irreducible polynomial defines. The general
    /// method is that of Tonelli and Shanks.
    pub(crate) fn sqrt_mod(&self, a: &Poly<E>, irreducible: &Poly<E>) -> Option<Poly<E>> {
        if a.is_zero() || irreducible.degree() == 1 {
            return self.0.sqrt(a[0]).map(|root| Poly::new(&[root]));
        }
        if irreducible.degree() == 3 {
            return self.sqrt_mod_cubic(a, irreducible);
        }
        if irreducible.degree() == 2 && a.degree() == 1 {
            // As in compression: the root's norm N and trace T give T·root = a + N.
            let (k, (norm, trace)) = (self.0, self.norm_and_trace(a, irreducible));
            let norm = k.sqrt(norm)?;
            return [norm, k.neg(norm)].into_iter().find_map(|norm| {
                let trace = k.sqrt(k.add(trace, k.double(norm)))?;
                Some(self.scale(&Poly::new(&[k.add(a[0], norm), a[1]]), k.invert(trace)))
            });
        }
        let (one, m) = (self.one(), irreducible);
        let units = self.0.modulus().pow(m.degree() as u32) - 1u8;
        let mut twos = units.trailing_zeros()?;
        let odd = units >> twos;
        let square = |a: Poly<E>, times: u64| (0..times).fold(a, |a, _| self.mul_mod(&a, &a, m));

        let power = self.pow_mod(a, &(&odd >> 1u8), m);
        let mut root = self.mul_mod(&power, a, m);
        let mut error = self.mul_mod(&power, &root, m);
        if error == one {
            return Some(root);
        }
        if square(error, twos - 1) != one {
            return None;
        }
        let mut unit = self
            .residues(m.degree())
            .map(|candidate| self.pow_mod(&candidate, &odd, m))
            .find(|&unit| square(unit, twos - 1) == self.neg(&one))?;
        while error != one {
            let (mut order, mut power) = (0, error);
            while power != one {
                (order, power) = (order + 1, square(power, 1));
            }
            let step = square(unit, twos - order - 1);
            (twos, unit) = (order, square(step, 1));
            (root, error) = (self.mul_mod(&root, &step, m), self.mul_mod(&error, &unit, m));
        }
        Some(root)
    }

    /// The norm and trace of a linear polynomial modulo a quadratic one.
    pub(super) fn norm_and_trace(&self, a: &Poly<E>, u: &Poly<E>) -> (E, E) {
        let k = self.0;
        let conjugate = k.sub(a[0], k.mul(u[1], a[1]));
        (k.add(k.mul(a[0], conjugate), k.mul(u[0], k.square(a[1]))), k.add(a[0], conjugate))
    }

    /// Cantor and Zassenhaus: each root r ≠ −c of `a` has (r + c)^((p − 1)/2) = 1 or −1.
    fn roots_by_character(&self, a: &Poly<E>) -> Vec<E> {
        let (k, half) = (self.0, self.0.modulus() >> 1u8);
        let mut shift = k.zero();
        loop {
            let (base, root) = (Poly::new(&[shift, k.one()]), k.neg(shift));
            if self.evaluate(a, root) == k.zero() {
                return [vec![root], self.roots(&self.quotient(a, &base))].concat();
            }
            let character = self.pow_mod(&base, &half, a);
            let parts = [self.sub(&character, &self.one()), self.add(&character, &self.one())];
            if parts.iter().all(|part| !part.is_zero()) {
                return parts.iter().flat_map(|part| self.roots(&self.gcd(a, part).0)).collect();
            }
            shift = k.add(shift, k.one());
        }
    }

    /// The two factors of a quartic with no root, if it has them.
    fn quadratic_pair(&self, a: &Poly<E>) -> Option<[Poly<E>; 2]> {
        if a.degree() != 4 {
            return None;
        }
        let (x, order) = (self.linear(self.0.zero()), self.0.modulus().pow(2));
        let mut factor = self.gcd(a, &self.sub(&self.pow_mod(&x, &order, a), &x)).0;
        if factor.degree() == 0 {
            return None;
        }
        let (half, mut candidates) = (order >> 1u8, self.residues(4));
        while factor.degree() != 2 {
            let character = self.pow_mod(&candidates.next()?, &half, a);
            factor = self.gcd(a, &self.sub(&character, &self.one())).0;
        }
        let mut pair = [factor, self.quotient(a, &factor)];
        pair.sort_by_key(|factor| (self.0.integer(factor[1]), self.0.integer(factor[0])));
        Some(pair)
    }

    /// x, x + 1, x + 2 and so on: counting in base p from p, in at most `len` coefficients.
    fn residues(&self, len: usize) -> impl Iterator<Item = Poly<E>> {
        let p = u64::try_from(self.0.modulus()).map_or(1 << 16, |p| p.min(1 << 16));
        (p..).map(move |count| Poly::from_fn(len, |i| self.0.small(count / p.pow(i as u32) % p)))
    }
}
