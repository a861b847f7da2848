//! A lattice signature scheme with ML-KEM-512 and explicit certificates.
//!
//! All parameters are the smallest of their standards, which match the curves' 128 bits.

mod fn_dsa;
mod ml_dsa;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::marker::PhantomData;

use ml_kem::{Decapsulate, KeyExport, MlKem512};
use zeroize::Zeroizing;

use crate::{
    About, Certificate, Claims, CryptoRng, Error, Issued, PublicKey, SecretKey, SharedSecret,
    SharedSuite, Suite, SuiteInfo, symmetric,
};

type DecapsulationKey = ml_kem::DecapsulationKey<MlKem512>;
type EncapsulationKey = ml_kem::EncapsulationKey<MlKem512>;

const KEM_SEED_BYTES: usize = 64;

/// The schemes' own context string keeps a certificate's signature apart from a message's.
const CERTIFICATE_CONTEXT: &[u8] = b"hecate/v1/certificate";

pub(super) fn ml_dsa() -> SharedSuite {
    suite::<ml_dsa::MlDsa>()
}

pub(super) fn fn_dsa() -> SharedSuite {
    suite::<fn_dsa::FnDsa>()
}

trait Scheme: Send + Sync + 'static {
    /// Wipes itself on drop.
    type Secret: Send + Sync;
    type Public: Send + Sync;

    const ABOUT: About<'static>;
    const KEY_BYTES: usize;
    const SIGNATURE_BYTES: usize;

    /// A fresh secret key's encoding.
    fn generate(rng: &mut dyn CryptoRng) -> Zeroizing<Vec<u8>>;
    /// The secret key and the encoding of its public key.
    fn load_secret(bytes: &[u8]) -> Option<(Self::Secret, Vec<u8>)>;
    fn export(key: &Self::Secret) -> &[u8];
    fn load_public(bytes: &[u8]) -> Option<Self::Public>;
    fn sign(
        key: &Self::Secret,
        context: &[u8],
        text: &[u8],
        rng: &mut dyn CryptoRng,
    ) -> Option<Vec<u8>>;
    fn verify(key: &Self::Public, context: &[u8], text: &[u8], signature: &[u8]) -> bool;
}

struct Lattice<S>(SuiteInfo, PhantomData<S>);

fn suite<S: Scheme>() -> SharedSuite {
    let info = SuiteInfo {
        name: S::ABOUT.name.into(),
        description: S::ABOUT.description.into(),
        security_bits: S::ABOUT.security_bits,
        weak: S::ABOUT.weak,
        note: S::ABOUT.note.into(),
        public_key_bytes: S::KEY_BYTES,
        signature_bytes: S::SIGNATURE_BYTES,
        kem_key_bytes: 800,
        encapsulation_bytes: 768,
        certificate_bytes: Claims::BYTES + S::KEY_BYTES + S::SIGNATURE_BYTES,
        reply_bytes: 0,
        tag_bytes: symmetric::TAG_BYTES,
    };
    Arc::new(Lattice::<S>(info, PhantomData))
}

impl<S: Scheme> Lattice<S> {
    fn sign_in(
        context: &[u8],
        key: &SecretKey,
        text: &[u8],
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<u8>, Error> {
        S::sign(key.material().ok_or(Error::WrongKey)?, context, text, rng).ok_or(Error::InvalidKey)
    }

    fn public(key: &PublicKey) -> Result<&S::Public, Error> {
        key.material().ok_or(Error::WrongKey)
    }
}

/// An ML-KEM key of one of the suites.
struct Kem<K, S>(K, PhantomData<S>);

fn kem<K: 'static, S: Scheme>(material: Option<&Kem<K, S>>) -> Result<&K, Error> {
    material.map(|Kem(key, _)| key).ok_or(Error::WrongKey)
}

fn kem_public<S: Scheme>(key: EncapsulationKey) -> PublicKey {
    PublicKey::new(&key.to_bytes(), Kem::<_, S>(key, PhantomData))
}

fn kem_key<S: Scheme>(seed: &[u8; KEM_SEED_BYTES]) -> SecretKey {
    let secret = DecapsulationKey::from_seed((*seed).into());
    let public = kem_public::<S>(secret.encapsulation_key().clone());
    SecretKey::new(public, Kem::<_, S>(secret, PhantomData))
}

impl<S: Scheme> Suite for Lattice<S> {
    fn info(&self) -> &SuiteInfo {
        &self.0
    }

    fn generate_key(&self, rng: &mut dyn CryptoRng) -> Result<SecretKey, Error> {
        self.load_secret_key(&S::generate(rng))
    }

    fn load_public_key(&self, bytes: &[u8]) -> Result<PublicKey, Error> {
        S::load_public(bytes).map(|key| PublicKey::new(bytes, key)).ok_or(Error::InvalidKey)
    }

    /// The length tells an encapsulation key from a signing key.
    fn load_secret_key(&self, bytes: &[u8]) -> Result<SecretKey, Error> {
        if let Ok(seed) = bytes.try_into() {
            return Ok(kem_key::<S>(seed));
        }
        let (secret, public) = S::load_secret(bytes).ok_or(Error::InvalidKey)?;
        Ok(SecretKey::new(self.load_public_key(&public)?, secret))
    }

    fn export_secret_key(&self, key: &SecretKey) -> Result<Zeroizing<Vec<u8>>, Error> {
        let seed = kem::<_, S>(key.material())
            .ok()
            .and_then(DecapsulationKey::to_seed)
            .map(Zeroizing::new);
        let bytes = seed.as_ref().map(|seed| &seed[..]).or_else(|| key.material().map(S::export));
        bytes.map(|bytes| bytes.to_vec().into()).ok_or(Error::WrongKey)
    }

    fn sign(
        &self,
        key: &SecretKey,
        message: &[u8],
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<u8>, Error> {
        Self::sign_in(&[], key, message, rng)
    }

    fn verify(&self, key: &PublicKey, message: &[u8], signature: &[u8]) -> Result<(), Error> {
        let valid = S::verify(Self::public(key)?, &[], message, signature);
        valid.then_some(()).ok_or(Error::InvalidSignature)
    }

    fn generate_kem_key(&self, rng: &mut dyn CryptoRng) -> Result<SecretKey, Error> {
        let mut seed = Zeroizing::new([0; KEM_SEED_BYTES]);
        rng.fill_bytes(&mut *seed);
        Ok(kem_key::<S>(&seed))
    }

    fn load_kem_key(&self, bytes: &[u8]) -> Result<PublicKey, Error> {
        let key = bytes.try_into().ok().and_then(|bytes| EncapsulationKey::new(bytes).ok());
        key.map(kem_public::<S>).ok_or(Error::InvalidKey)
    }

    fn encapsulate(
        &self,
        key: &PublicKey,
        rng: &mut dyn CryptoRng,
    ) -> Result<(SharedSecret, Vec<u8>), Error> {
        let key = kem::<EncapsulationKey, S>(key.material())?;
        let (encapsulation, secret) = ml_kem::Encapsulate::encapsulate_with_rng(key, rng);
        Ok((SharedSecret::new(secret.into()), encapsulation.to_vec()))
    }

    fn decapsulate(&self, key: &SecretKey, encapsulation: &[u8]) -> Result<SharedSecret, Error> {
        let key = kem::<DecapsulationKey, S>(key.material())?;
        let encapsulation = encapsulation.try_into().map_err(|_| Error::InvalidCiphertext)?;
        Ok(SharedSecret::new(key.decapsulate(encapsulation).into()))
    }

    fn issue_certificate(
        &self,
        authority: &SecretKey,
        request: &PublicKey,
        claims: &Claims,
        rng: &mut dyn CryptoRng,
    ) -> Result<Issued, Error> {
        Self::public(request)?;
        let unsigned = Certificate::new(claims, request.as_bytes());
        let signature = Self::sign_in(CERTIFICATE_CONTEXT, authority, unsigned.as_bytes(), rng)?;
        let certificate = Certificate::new(claims, &[request.as_bytes(), &signature].concat());
        Ok(Issued { certificate, reply: Vec::new() })
    }

    fn accept_certificate(
        &self,
        authority: &PublicKey,
        request: &SecretKey,
        issued: &Issued,
    ) -> Result<SecretKey, Error> {
        Self::public(request.public_key())?;
        let ours = self.extract_key(authority, &issued.certificate)? == *request.public_key();
        (ours && issued.reply.is_empty()).then(|| request.clone()).ok_or(Error::InvalidCertificate)
    }

    fn extract_key(
        &self,
        authority: &PublicKey,
        certificate: &Certificate,
    ) -> Result<PublicKey, Error> {
        let authority = Self::public(authority)?;
        let parts = certificate.as_bytes().split_at_checked(Claims::BYTES + S::KEY_BYTES);
        let parts = parts
            .filter(|(text, signature)| S::verify(authority, CERTIFICATE_CONTEXT, text, signature));
        let key = parts.and_then(|(text, _)| self.load_public_key(&text[Claims::BYTES..]).ok());
        key.ok_or(Error::InvalidCertificate)
    }

    fn derive(&self, label: &str, inputs: &[&[u8]]) -> SharedSecret {
        symmetric::derive(label, inputs)
    }

    fn seal(
        &self,
        key: &SharedSecret,
        counter: u64,
        associated: &[u8],
        plaintext: &[u8],
    ) -> Result<Vec<u8>, Error> {
        symmetric::seal(key, counter, associated, plaintext)
    }

    fn open(
        &self,
        key: &SharedSecret,
        counter: u64,
        associated: &[u8],
        ciphertext: &[u8],
    ) -> Result<Vec<u8>, Error> {
        symmetric::open(key, counter, associated, ciphertext)
    }
}
