//! Plain ElGamal and its message encoding.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::any::Any;

use super::{Marked, random_scalar};
use crate::{CryptoRng, Error, Group, PublicKey, SecretKey};

/// Textbook ElGamal, as the papers time it: (k·G, M + k·A) for a message encoded as the element M.
///
/// **It is malleable, and its timing depends on the message.** Use it to reproduce and compare
/// figures; [`Suite::encrypt`](crate::Suite::encrypt) is the scheme for real messages.
pub trait PlainElGamal {
    /// The longest message, in bytes.
    fn capacity(&self) -> usize;

    /// The element that stands for a message.
    fn encode(&self, message: &[u8]) -> Result<EncodedMessage, Error>;

    /// The message for which an element stands.
    fn decode(&self, encoded: &EncodedMessage) -> Result<Vec<u8>, Error>;

    /// Encrypts to an encapsulation key.
    fn encrypt(
        &self,
        key: &PublicKey,
        encoded: &EncodedMessage,
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<u8>, Error>;

    /// Decrypts. An altered ciphertext may give another element and no error.
    fn decrypt(&self, key: &SecretKey, ciphertext: &[u8]) -> Result<EncodedMessage, Error>;
}

/// A message as an element of a suite's group.
pub struct EncodedMessage(Box<dyn Any + Send + Sync>);

impl EncodedMessage {
    /// For suites: wraps an element.
    pub fn new(element: impl Any + Send + Sync) -> Self {
        Self(Box::new(element))
    }

    /// For suites: the element, if it has this type.
    pub fn material<T: Any>(&self) -> Option<&T> {
        self.0.downcast_ref()
    }
}

impl<G: Group> Marked<G> {
    fn message<'a>(&self, encoded: &'a EncodedMessage) -> Result<&'a G::Element, Error> {
        match encoded.material::<(u64, G::Element)>() {
            Some((mark, element)) if *mark == self.mark => Ok(element),
            _ => Err(Error::WrongKey),
        }
    }
}

impl<G: Group> PlainElGamal for Marked<G> {
    fn capacity(&self) -> usize {
        self.group.embed_bytes().saturating_sub(1)
    }

    fn encode(&self, message: &[u8]) -> Result<EncodedMessage, Error> {
        let mut block = vec![0; self.group.embed_bytes()];
        block.get_mut(1..1 + message.len()).ok_or(Error::MessageTooLong)?.copy_from_slice(message);
        block[0] = message.len() as u8;
        let element = self.group.embed_vartime(&block).ok_or(Error::Unsupported)?;
        Ok(EncodedMessage::new((self.mark, element)))
    }

    fn decode(&self, encoded: &EncodedMessage) -> Result<Vec<u8>, Error> {
        let block = self.group.unembed_vartime(self.message(encoded)?);
        let message = block.and_then(|block| {
            let (length, rest) = block.split_first()?;
            let (message, padding) = rest.split_at_checked(usize::from(*length))?;
            padding.iter().all(|&byte| byte == 0).then(|| message.to_vec())
        });
        message.ok_or(Error::InvalidCiphertext)
    }

    fn encrypt(
        &self,
        key: &PublicKey,
        encoded: &EncodedMessage,
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<u8>, Error> {
        let group = &self.group;
        let k = random_scalar(group, rng);
        let masked = group.add(self.message(encoded)?, &group.mul(&k, self.public(key)?.element));
        Ok([group.encode(&group.mul_base(&k)).as_ref(), group.encode(&masked).as_ref()].concat())
    }

    fn decrypt(&self, key: &SecretKey, ciphertext: &[u8]) -> Result<EncodedMessage, Error> {
        let group = &self.group;
        let key = self.secret(key)?;
        let halves = ciphertext.split_at_checked(group.element_bytes());
        let elements = halves.and_then(|(a, b)| group.decode(a).zip(group.decode(b)));
        let (ephemeral, masked) = elements.ok_or(Error::InvalidCiphertext)?;
        let mask = group.mul(key.scalar, &group.negate(&ephemeral));
        Ok(EncodedMessage::new((self.mark, group.add(&masked, &mask))))
    }
}
