//! A divisor as u(x) and g sign bits. `docs/curves.md` gives the format.
//!
//! Weight 2 in genus 2 follows Stahlke, "Point compression on Jacobians of hyperelliptic curves
//! over F_q" (2004), and needs no factoring. Everything else follows Hess, Seroussi and Smart,
//! "Two topics in hyperelliptic cryptography" (2001). Both directions take variable time.

use alloc::vec::Vec;

use num_bigint::BigUint;

use super::{Arithmetic, Curve, Mumford, Poly};

impl<K: Arithmetic<Element = E>, E: Copy + Default + Eq> Curve<K> {
    /// The length of a compressed divisor.
    pub(crate) fn compressed_len(&self) -> usize {
        (self.genus() * (self.field.modulus().bits() as usize + 1)).div_ceil(8)
    }

    pub(crate) fn compress(&self, divisor: &Mumford<E>) -> Vec<u8> {
        let (width, signs) = (self.field.modulus().bits(), self.signs(divisor));
        let packed = (0..self.genus()).rfold(BigUint::ZERO, |high, i| {
            let mut slot = if i < divisor.u.degree() {
                self.field.integer(divisor.u[i])
            } else {
                all_ones(width)
            };
            slot.set_bit(width, signs >> i & 1 == 1);
            high << (width + 1) | slot
        });
        let mut bytes = packed.to_bytes_le();
        bytes.resize(self.compressed_len(), 0);
        bytes
    }

    /// The divisor that compresses to exactly these bytes, if there is one.
    pub(crate) fn decompress(&self, bytes: &[u8]) -> Option<Mumford<E>> {
        if bytes.len() != self.compressed_len() {
            return None;
        }
        let (p, mut packed) = (self.field.modulus(), BigUint::from_bytes_le(bytes));
        let (absent, mut slots, mut signs) = (all_ones(p.bits()), Vec::new(), 0);
        for i in 0..self.genus() {
            slots.push(&packed & &absent);
            signs |= u8::from(packed.bit(p.bits())) << i;
            packed >>= p.bits() + 1;
        }
        while slots.pop_if(|slot| *slot == absent).is_some() {}
        if packed != BigUint::ZERO || slots.iter().any(|slot| *slot >= p) {
            return None;
        }
        let coefficient = |i| slots.get(i).map_or(self.field.one(), |c| self.field.element(c));
        self.lift(&Poly::from_fn(slots.len() + 1, coefficient), signs)
    }

    /// The bits that tell a divisor from the others with its u.
    pub(crate) fn signs(&self, Mumford { u, v }: &Mumford<E>) -> u8 {
        let (k, ring) = (&self.field, self.ring());
        if self.genus() == 2 && u.degree() == 2 {
            let (norm, trace) = ring.norm_and_trace(v, u);
            let second = if trace == k.zero() { v[1] } else { trace };
            return u8::from(k.is_odd(norm)) | u8::from(k.is_odd(second)) << 1;
        }
        let signs = ring.factors(u).into_iter().map(|(factor, _)| self.sign(&ring.rem(v, &factor)));
        signs.rfold(0, |high, sign| high << 1 | u8::from(sign))
    }

    /// The divisor with this monic u and exactly these sign bits, if there is one.
    pub(crate) fn lift(&self, u: &Poly<E>, signs: u8) -> Option<Mumford<E>> {
        let by_norm = self.genus() == 2 && u.degree() == 2;
        let v = if by_norm { self.lift_by_norm(u, signs) } else { self.lift_by_factors(u, signs) };
        let divisor = Mumford { u: *u, v: v? };
        (self.contains(&divisor) && (!by_norm || self.signs(&divisor) == signs)).then_some(divisor)
    }

    /// With r = f mod u, the norm N and trace T of v have N² = norm(r), T² = trace(r) + 2N and
    /// T·v = r + N.
    fn lift_by_norm(&self, u: &Poly<E>, signs: u8) -> Option<Poly<E>> {
        let (k, ring) = (&self.field, self.ring());
        let root = |square, bit: u8| {
            k.sqrt(square).map(|root| {
                if k.is_odd(root) == (signs >> bit & 1 == 1) { root } else { k.neg(root) }
            })
        };
        let r = ring.rem(&self.f, u);
        let (r_norm, r_trace) = ring.norm_and_trace(&r, u);
        let norm = root(r_norm, 0)?;
        let trace = root(k.add(r_trace, k.double(norm)), 1)?;
        if trace != k.zero() {
            return Some(ring.scale(&Poly::new(&[k.add(r[0], norm), r[1]]), k.invert(trace)));
        }
        let middle = k.half(u[1]);
        let slope = root(k.mul(r[0], k.invert(k.sub(k.square(middle), u[0]))), 1)?;
        Some(Poly::new(&[k.mul(middle, slope), slope]))
    }

    /// A square root of f modulo each factor, lifted by Newton's method where the factor repeats
    /// and joined by the Chinese remainder theorem.
    fn lift_by_factors(&self, u: &Poly<E>, mut signs: u8) -> Option<Poly<E>> {
        let (k, ring) = (&self.field, self.ring());
        let (mut done, mut v) = (ring.one(), Poly::zero());
        for (factor, count) in ring.factors(u) {
            let mut root = ring.sqrt_mod(&ring.rem(&self.f, &factor), &factor)?;
            let sign = signs & 1 == 1;
            signs >>= 1;
            if root.is_zero() && (sign || count > 1) {
                return None;
            }
            if self.sign(&root) != sign {
                root = ring.neg(&root);
            }
            let mut power = factor;
            for _ in 1..count {
                power = ring.mul(&power, &factor);
                let ratio = ring.mul_mod(&self.f, &ring.invert_mod(&root, &power), &power);
                root = ring.scale(&ring.add(&root, &ratio), k.half(k.one()));
            }
            let step = ring.mul_mod(&ring.sub(&root, &v), &ring.invert_mod(&done, &power), &power);
            v = ring.add(&v, &ring.mul(&done, &step));
            done = ring.mul(&done, &power);
        }
        (signs == 0).then_some(v)
    }

    /// The parity of the lowest coefficient that is not zero.
    fn sign(&self, a: &Poly<E>) -> bool {
        a.coefficients()
            .iter()
            .find(|&&c| c != self.field.zero())
            .is_some_and(|&c| self.field.is_odd(c))
    }
}

fn all_ones(width: u64) -> BigUint {
    (BigUint::from(1u8) << width) - 1u8
}
