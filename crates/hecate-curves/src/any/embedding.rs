//! Messages in divisors, by try and increment.

use alloc::vec::Vec;

use num_bigint::BigUint;

use super::error::refuse;
use super::{Divisor, Error, Jacobian};

/// Each try costs a multiplication, and as many are needed as the cofactor is large.
const LARGEST_COFACTOR: u8 = 64;

impl Jacobian {
    /// How many bytes [`Self::embed`] takes: none if the field is tiny or the cofactor above 64.
    pub fn embed_len(&self) -> usize {
        let too_rare = self.cofactor().is_some_and(|cofactor| *cofactor > LARGEST_COFACTOR.into());
        if too_rare { 0 } else { self.genus() * self.piece_len() }
    }

    /// A divisor that holds the message, padded with zeros, in the low bytes of u's coefficients.
    ///
    /// A counter in the bits above runs until a v exists and, if the order is known, the divisor
    /// is in the subgroup. So the time depends on the message.
    pub fn embed(&self, message: &[u8]) -> Result<Divisor, Error> {
        let (most, piece) = (self.embed_len(), self.piece_len());
        if most == 0 {
            refuse!(Message, "embedding needs a p of 14 bits or more and a cofactor of 64 or less");
        }
        if message.len() > most {
            refuse!(Message, "a divisor on this curve holds {most} bytes, not {}", message.len());
        }
        let base = u64::try_from(self.p() >> (8 * piece)).unwrap_or(u64::MAX);
        let mut pieces: Vec<_> = message.chunks(piece).map(BigUint::from_bytes_le).collect();
        pieces.resize(self.genus(), BigUint::ZERO);
        for count in 0..base.pow(self.genus() as u32) {
            let above = |i| BigUint::from(count / base.pow(i) % base) << (8 * piece);
            let u: Vec<_> = pieces.iter().zip(0..).map(|(low, i)| low + above(i)).collect();
            let mut signs = 0..if self.genus() == 2 { 2 } else { 1 };
            let divisor =
                signs.find_map(|signs| self.engine().lift(&u, signs)).map(|d| self.wrap(d));
            if let Some(divisor) = divisor.filter(|divisor| divisor.in_subgroup() != Some(false)) {
                return Ok(divisor);
            }
        }
        refuse!(Message, "no value of the counter makes this message a divisor")
    }

    /// At least 5 bits of each coefficient stay free for the counter.
    fn piece_len(&self) -> usize {
        (self.p().bits() as usize).saturating_sub(6) / 8
    }
}

impl Divisor {
    /// The [`Jacobian::embed_len`] bytes that [`Jacobian::embed`] put in.
    pub fn extract(&self) -> Result<Vec<u8>, Error> {
        let (u, _) = self.jacobian.engine().coefficients(&self.packed);
        if u.len() != self.jacobian.genus() || self.jacobian.embed_len() == 0 {
            refuse!(Message, "the divisor holds no message");
        }
        let piece = |c: &BigUint| c.to_bytes_le().into_iter().chain(core::iter::repeat(0));
        Ok(u.iter().flat_map(|c| piece(c).take(self.jacobian.piece_len())).collect())
    }
}
