//! Keys that know their suite, for code that is generic over RustCrypto's `signature` traits.

use alloc::vec::Vec;
use core::fmt;

use rand_core::{TryCryptoRng, UnwrapErr};
use signature::{KeypairRef, RandomizedSigner, SignatureEncoding, Verifier};

use crate::{CryptoRng, Error, PublicKey, SecretKey, SharedSuite};

/// A secret key with its suite.
///
/// It is a [`RandomizedSigner`], and with the feature `std` also a [`signature::Signer`] that
/// draws from the operating system.
///
/// ```
/// use hecate_crypto::signature::{Keypair, Signer, Verifier};
/// use hecate_crypto::{OsRng, SigningKey, suite};
///
/// let key = SigningKey::generate(suite("hecc2")?, &mut OsRng)?;
/// let signature = key.sign(b"braking");
/// assert!(key.verifying_key().verify(b"braking", &signature).is_ok());
/// assert!(key.verifying_key().verify(b"parking", &signature).is_err());
/// # Ok::<(), hecate_crypto::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SigningKey {
    secret: SecretKey,
    public: VerifyingKey,
}

/// A public key with its suite: a [`Verifier`].
#[derive(Clone)]
pub struct VerifyingKey {
    suite: SharedSuite,
    key: PublicKey,
}

/// A signature's bytes. Only verification judges them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature(Vec<u8>);

impl SigningKey {
    /// A fresh key.
    pub fn generate(suite: SharedSuite, rng: &mut dyn CryptoRng) -> Result<Self, Error> {
        suite.generate_key(rng).map(|key| Self::new(suite, key))
    }

    /// Joins a key to the suite that made it. With any other, signing fails.
    pub fn new(suite: SharedSuite, key: SecretKey) -> Self {
        Self { public: VerifyingKey::new(suite, key.public_key().clone()), secret: key }
    }

    /// The key, for the suite's other operations.
    pub fn secret_key(&self) -> &SecretKey {
        &self.secret
    }
}

impl VerifyingKey {
    /// Joins a key to the suite that made it. With any other, nothing verifies.
    pub fn new(suite: SharedSuite, key: PublicKey) -> Self {
        Self { suite, key }
    }

    /// The key, for its bytes and the suite's other operations.
    pub fn public_key(&self) -> &PublicKey {
        &self.key
    }
}

impl RandomizedSigner<Signature> for SigningKey {
    /// Panics if the generator fails.
    fn try_sign_with_rng<R: TryCryptoRng + ?Sized>(
        &self,
        rng: &mut R,
        message: &[u8],
    ) -> signature::Result<Signature> {
        let signature = self.public.suite.sign(&self.secret, message, &mut UnwrapErr(rng));
        signature.map(Signature).map_err(signature::Error::from_source)
    }
}

#[cfg(feature = "std")]
impl signature::Signer<Signature> for SigningKey {
    fn try_sign(&self, message: &[u8]) -> signature::Result<Signature> {
        self.try_sign_with_rng(&mut crate::OsRng, message)
    }
}

impl KeypairRef for SigningKey {
    type VerifyingKey = VerifyingKey;
}

impl AsRef<VerifyingKey> for SigningKey {
    fn as_ref(&self) -> &VerifyingKey {
        &self.public
    }
}

impl Verifier<Signature> for VerifyingKey {
    fn verify(&self, message: &[u8], signature: &Signature) -> signature::Result<()> {
        self.suite.verify(&self.key, message, &signature.0).map_err(signature::Error::from_source)
    }
}

impl fmt::Debug for VerifyingKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("VerifyingKey").field(&self.suite.info().name).field(&self.key).finish()
    }
}

impl SignatureEncoding for Signature {
    type Repr = Vec<u8>;
}

impl From<&[u8]> for Signature {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.to_vec())
    }
}

impl From<Signature> for Vec<u8> {
    fn from(signature: Signature) -> Self {
        signature.0
    }
}

impl AsRef<[u8]> for Signature {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
