//! The floor of every comparison: no security at all.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::{
    Certificate, Claims, CryptoRng, Error, Issued, PublicKey, SecretKey, SharedSecret, SharedSuite,
    Suite, SuiteInfo, symmetric,
};

/// A key is a random name, so that stations can still tell each other apart.
const NAME_BYTES: usize = 8;

pub(super) fn suite() -> SharedSuite {
    Arc::new(Unprotected(SuiteInfo {
        name: "none".into(),
        description: "no cryptography".into(),
        security_bits: 0,
        weak: true,
        note: String::from("Protects nothing: it shows what the protocol costs by itself."),
        public_key_bytes: NAME_BYTES,
        signature_bytes: 0,
        kem_key_bytes: NAME_BYTES,
        encapsulation_bytes: 0,
        certificate_bytes: Claims::BYTES + NAME_BYTES,
        reply_bytes: 0,
        tag_bytes: 0,
    }))
}

struct Unprotected(SuiteInfo);

/// The material of this suite's keys.
struct Name;

fn name(key: &PublicKey) -> Result<&[u8], Error> {
    key.material::<Name>().map(|_| key.as_bytes()).ok_or(Error::WrongKey)
}

fn secret(key: &PublicKey) -> Result<SharedSecret, Error> {
    let mut secret = SharedSecret::default();
    secret[..NAME_BYTES].copy_from_slice(name(key)?);
    Ok(secret)
}

impl Suite for Unprotected {
    fn info(&self) -> &SuiteInfo {
        &self.0
    }

    fn generate_key(&self, rng: &mut dyn CryptoRng) -> Result<SecretKey, Error> {
        let name: [u8; NAME_BYTES] = rng.next_u64().to_le_bytes();
        Ok(SecretKey::new(PublicKey::new(&name, Name), Name))
    }

    fn load_public_key(&self, bytes: &[u8]) -> Result<PublicKey, Error> {
        (bytes.len() == NAME_BYTES).then(|| PublicKey::new(bytes, Name)).ok_or(Error::InvalidKey)
    }

    fn sign(&self, key: &SecretKey, _: &[u8], _: &mut dyn CryptoRng) -> Result<Vec<u8>, Error> {
        name(key.public_key()).map(|_| Vec::new())
    }

    fn verify(&self, key: &PublicKey, _: &[u8], signature: &[u8]) -> Result<(), Error> {
        name(key)?;
        signature.is_empty().then_some(()).ok_or(Error::InvalidSignature)
    }

    fn generate_kem_key(&self, rng: &mut dyn CryptoRng) -> Result<SecretKey, Error> {
        self.generate_key(rng)
    }

    fn load_kem_key(&self, bytes: &[u8]) -> Result<PublicKey, Error> {
        self.load_public_key(bytes)
    }

    fn encapsulate(
        &self,
        key: &PublicKey,
        _: &mut dyn CryptoRng,
    ) -> Result<(SharedSecret, Vec<u8>), Error> {
        Ok((secret(key)?, Vec::new()))
    }

    fn decapsulate(&self, key: &SecretKey, encapsulation: &[u8]) -> Result<SharedSecret, Error> {
        let secret = secret(key.public_key())?;
        encapsulation.is_empty().then_some(secret).ok_or(Error::InvalidCiphertext)
    }

    fn issue_certificate(
        &self,
        _: &SecretKey,
        request: &PublicKey,
        claims: &Claims,
        _: &mut dyn CryptoRng,
    ) -> Result<Issued, Error> {
        Ok(Issued { certificate: Certificate::new(claims, name(request)?), reply: Vec::new() })
    }

    fn accept_certificate(
        &self,
        _: &PublicKey,
        request: &SecretKey,
        issued: &Issued,
    ) -> Result<SecretKey, Error> {
        let ours = issued.certificate.credential() == name(request.public_key())?;
        ours.then(|| request.clone()).ok_or(Error::InvalidCertificate)
    }

    fn extract_key(&self, _: &PublicKey, certificate: &Certificate) -> Result<PublicKey, Error> {
        self.load_public_key(certificate.credential()).map_err(|_| Error::InvalidCertificate)
    }

    /// Real derivation, since protocols also derive identifiers that must not collide.
    fn derive(&self, label: &str, inputs: &[&[u8]]) -> SharedSecret {
        symmetric::derive(label, inputs)
    }

    fn seal(&self, _: &SharedSecret, _: u64, _: &[u8], text: &[u8]) -> Result<Vec<u8>, Error> {
        Ok(text.to_vec())
    }

    fn open(&self, _: &SharedSecret, _: u64, _: &[u8], text: &[u8]) -> Result<Vec<u8>, Error> {
        Ok(text.to_vec())
    }
}
