//! The encoding of Seck and Diarra, "Unified formulas for some deterministic almost-injective
//! encodings into hyperelliptic curves" (Africacrypt 2018), as Routis et al. (2024) use it.
//!
//! With t = w(Kr² − 1), one of f(t) and f(w(w − t)/(w + t)) is a square. The half of the field in
//! which y lies tells the decoder which it was.

use alloc::vec::Vec;

use num_bigint::BigUint;

use super::error::refuse;
use super::{Divisor, Error, Jacobian};

const W: u8 = 4;
const NON_SQUARE: u8 = 10;

struct Encoding<'a> {
    jacobian: &'a Jacobian,
    p: &'a BigUint,
    k: BigUint,
    /// The bytes of the message that one point holds.
    piece: usize,
}

impl Jacobian {
    /// The sum of g points, each of which encodes its number as an ASCII digit and then a piece
    /// of the message. Only `paper-g2-enc` (26 bytes) and `paper-g3-enc` (27) have this encoding.
    pub fn embed_seck_diarra(&self, message: &[u8]) -> Result<Divisor, Error> {
        let encoding = Encoding::new(self)?;
        let most = encoding.piece * self.genus();
        if message.len() > most {
            refuse!(Message, "a divisor on this curve holds {most} bytes, not {}", message.len());
        }
        let pieces = message.chunks(encoding.piece).chain(core::iter::repeat(&[][..]));
        pieces.zip(b'1'..).take(self.genus()).try_fold(self.identity(), |sum, (piece, digit)| {
            Ok(&sum + &encoding.point(&((BigUint::from_bytes_le(piece) << 8u8) + digit))?)
        })
    }
}

impl Divisor {
    /// The message of [`Jacobian::embed_seck_diarra`], padded with zeros.
    pub fn extract_seck_diarra(&self) -> Result<Vec<u8>, Error> {
        let (encoding, points) = (Encoding::new(&self.jacobian)?, self.points());
        let preimages = points.iter().flatten().filter_map(|(x, y)| encoding.preimage(x, y));
        let mut pieces: Vec<_> = preimages.map(|r| r.to_bytes_le()).collect();
        pieces.sort();
        let mut message = Vec::new();
        for (i, digit) in (0..self.jacobian.genus()).zip(b'1'..) {
            match pieces.get(i).and_then(|piece| piece.strip_prefix(&[digit])) {
                Some(piece) if piece.len() <= encoding.piece => message.extend(piece),
                _ => refuse!(Message, "the divisor holds no message"),
            }
            message.resize((i + 1) * encoding.piece, 0);
        }
        Ok(message)
    }
}

impl<'a> Encoding<'a> {
    fn new(jacobian: &'a Jacobian) -> Result<Self, Error> {
        let (slope, offset, piece) = match jacobian.name() {
            Some("paper-g2-enc") => (35u32, 50u32, 13),
            Some("paper-g3-enc") => (651, 441, 9),
            _ => {
                refuse!(Message, "only paper-g2-enc and paper-g3-enc have the Seck-Diarra encoding")
            }
        };
        // The coefficient below the leading two is s·w², and w² = 2⁴.
        let (p, mut s) = (jacobian.p(), jacobian.f()[2 * jacobian.genus() - 1].clone());
        for _ in 0..4 {
            s = if s.bit(0) { s + p } else { s } >> 1u8;
        }
        Ok(Self { jacobian, p, k: p - (s * slope + offset) * NON_SQUARE % p, piece })
    }

    fn point(&self, r: &BigUint) -> Result<Divisor, Error> {
        let (p, f) = (self.p, self.jacobian.f());
        let height =
            |x: &BigUint| self.root(&f.iter().rfold(BigUint::ZERO, |y, c| (y * x + c) % p));
        let t = (&self.k * r * r + p - 1u8) * W % p;
        let point = height(&t).map(|y| (t.clone(), p - y)).or_else(|| {
            let x = (p + W - &t) * W * self.jacobian.engine().invert(&((&t + W) % p)) % p;
            height(&x).map(|y| (x, y))
        });
        match point.filter(|(_, y)| y % p != BigUint::ZERO) {
            Some((x, y)) => self.jacobian.point(x, y),
            None => refuse!(Message, "the message is outside the encoding's domain"),
        }
    }

    fn preimage(&self, x: &BigUint, y: &BigUint) -> Option<BigUint> {
        let (p, w) = (self.p, BigUint::from(W));
        let (above, below) = if y * 2u8 > *p { (x + W, w) } else { (w * 2u8, x + W) };
        self.root(&(above * self.jacobian.engine().invert(&(below * &self.k % p)) % p))
    }

    /// The square root in the lower half of the field.
    fn root(&self, a: &BigUint) -> Option<BigUint> {
        self.jacobian.engine().sqrt(a).map(|root| (self.p - &root).min(root))
    }
}
