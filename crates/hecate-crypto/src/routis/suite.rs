//! ECQV with SHA3-256, plain ElGamal and AES-128-CBC, over any of the paper's schemes.

use alloc::sync::Arc;
use alloc::vec::Vec;

use aes::Aes128;
use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockModeDecrypt, BlockModeEncrypt, KeyIvInit};
use hecate_curves::any::BigUint;
use sha3::{Digest, Sha3_256};
use zeroize::Zeroizing;

use super::{Scheme, byte_len, claims_text, padded, random_below};
use crate::{
    About, Certificate, Claims, CryptoRng, EncodedMessage, Error, Issued, PlainElGamal, PublicKey,
    SecretKey, SharedSecret, SharedSuite, Suite, SuiteInfo, symmetric,
};

const HASH_BYTES: usize = 32;
const BLOCK_BYTES: usize = 16;

pub(super) fn new<S: Scheme>(scheme: S, about: About<'static>) -> SharedSuite {
    // Unreduced, a key is a hash times the sum of two random scalars, plus a third.
    let secret_bytes = scheme.order().map_or(byte_len(scheme.bound()) + HASH_BYTES + 1, byte_len);
    let element_bytes = scheme.element_bytes();
    let info = SuiteInfo {
        name: about.name.into(),
        description: about.description.into(),
        security_bits: about.security_bits,
        weak: about.weak,
        note: about.note.into(),
        public_key_bytes: element_bytes,
        signature_bytes: scheme.signature_bytes(),
        kem_key_bytes: element_bytes,
        encapsulation_bytes: element_bytes,
        certificate_bytes: Claims::BYTES + element_bytes,
        reply_bytes: secret_bytes,
        // The most that padding adds. There is no tag.
        tag_bytes: BLOCK_BYTES,
    };
    Arc::new(Routis { scheme, name: about.name, info })
}

struct Routis<S> {
    scheme: S,
    name: &'static str,
    info: SuiteInfo,
}

/// A key's or message's content, with the name of the suite that made it.
struct Marked<T>(&'static str, T);

impl<S: Scheme> Routis<S> {
    fn own<'a, T>(&self, material: Option<&'a Marked<T>>) -> Result<&'a T, Error> {
        material
            .filter(|marked| marked.0 == self.name)
            .map(|marked| &marked.1)
            .ok_or(Error::WrongKey)
    }

    fn element<'a>(&self, key: &'a PublicKey) -> Result<&'a S::Element, Error> {
        self.own(key.material())
    }

    fn scalar<'a>(&self, key: &'a SecretKey) -> Result<&'a BigUint, Error> {
        self.own(key.material())
    }

    fn public_key(&self, element: S::Element) -> PublicKey {
        PublicKey::new(&self.scheme.to_bytes(&element), Marked(self.name, element))
    }

    fn secret_key(&self, scalar: BigUint) -> SecretKey {
        SecretKey::new(self.public_key(self.scheme.mul_base(&scalar)), Marked(self.name, scalar))
    }

    /// e·a + b, where e is the hash of the certificate as the paper writes it.
    fn combine(&self, certificate: &Certificate, a: &BigUint, b: &BigUint) -> BigUint {
        let sum = certificate_hash(certificate) * a + b;
        if let Some(order) = self.scheme.order() { sum % order } else { sum }
    }

    /// The hash of k·A, which costs what the mask of one block of plain ElGamal does.
    fn secret(&self, k: &BigUint, element: &S::Element) -> SharedSecret {
        Zeroizing::new(Sha3_256::digest(self.scheme.to_bytes(&self.scheme.mul(k, element))).into())
    }
}

fn certificate_hash(certificate: &Certificate) -> BigUint {
    let hash = Sha3_256::new_with_prefix(claims_text(certificate.claims()));
    BigUint::from_bytes_le(&hash.chain_update(certificate.credential()).finalize())
}

/// A secret is the AES key and then the IV.
fn cipher<C: KeyIvInit>(secret: &SharedSecret) -> Result<C, Error> {
    C::new_from_slices(&secret[..BLOCK_BYTES], &secret[BLOCK_BYTES..]).map_err(|_| Error::WrongKey)
}

impl<S: Scheme> Suite for Routis<S> {
    fn info(&self) -> &SuiteInfo {
        &self.info
    }

    fn generate_key(&self, rng: &mut dyn CryptoRng) -> Result<SecretKey, Error> {
        Ok(self.secret_key(random_below(self.scheme.bound(), rng)))
    }

    fn load_public_key(&self, bytes: &[u8]) -> Result<PublicKey, Error> {
        let element = self.scheme.parse(bytes).ok_or(Error::InvalidKey)?;
        Ok(PublicKey::new(bytes, Marked(self.name, element)))
    }

    fn sign(
        &self,
        key: &SecretKey,
        message: &[u8],
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<u8>, Error> {
        self.scheme.sign(self.scalar(key)?, message, rng)
    }

    fn verify(&self, key: &PublicKey, message: &[u8], signature: &[u8]) -> Result<(), Error> {
        let valid = self.scheme.verify(self.element(key)?, message, signature);
        valid.then_some(()).ok_or(Error::InvalidSignature)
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
        rng: &mut dyn CryptoRng,
    ) -> Result<(SharedSecret, Vec<u8>), Error> {
        let k = random_below(self.scheme.bound(), rng);
        Ok((self.secret(&k, self.element(key)?), self.scheme.to_bytes(&self.scheme.mul_base(&k))))
    }

    fn decapsulate(&self, key: &SecretKey, encapsulation: &[u8]) -> Result<SharedSecret, Error> {
        let k = self.scalar(key)?;
        Ok(self.secret(k, &self.scheme.parse(encapsulation).ok_or(Error::InvalidCiphertext)?))
    }

    fn issue_certificate(
        &self,
        authority: &SecretKey,
        request: &PublicKey,
        claims: &Claims,
        rng: &mut dyn CryptoRng,
    ) -> Result<Issued, Error> {
        let k = random_below(self.scheme.bound(), rng);
        let point = self.scheme.add(self.element(request)?, &self.scheme.mul_base(&k));
        let certificate = Certificate::new(claims, &self.scheme.to_bytes(&point));
        let reply = self.combine(&certificate, &k, self.scalar(authority)?);
        if byte_len(&reply) > self.info.reply_bytes {
            return Err(Error::WrongKey);
        }
        Ok(Issued { certificate, reply: padded(&reply, self.info.reply_bytes) })
    }

    fn accept_certificate(
        &self,
        authority: &PublicKey,
        request: &SecretKey,
        Issued { certificate, reply }: &Issued,
    ) -> Result<SecretKey, Error> {
        if reply.len() != self.info.reply_bytes {
            return Err(Error::InvalidCertificate);
        }
        let scalar =
            self.combine(certificate, self.scalar(request)?, &BigUint::from_bytes_le(reply));
        let (key, named) = (self.secret_key(scalar), self.extract_key(authority, certificate)?);
        (*key.public_key() == named).then_some(key).ok_or(Error::InvalidCertificate)
    }

    fn extract_key(
        &self,
        authority: &PublicKey,
        certificate: &Certificate,
    ) -> Result<PublicKey, Error> {
        let authority = self.element(authority)?;
        let point = self.scheme.parse(certificate.credential()).ok_or(Error::InvalidCertificate)?;
        let product = self.scheme.mul(&certificate_hash(certificate), &point);
        Ok(self.public_key(self.scheme.add(&product, authority)))
    }

    fn derive(&self, label: &str, inputs: &[&[u8]]) -> SharedSecret {
        symmetric::derive(label, inputs)
    }

    /// CBC with a fixed IV and no MAC, so the counter and the associated data count for nothing.
    fn seal(
        &self,
        key: &SharedSecret,
        _: u64,
        _: &[u8],
        plaintext: &[u8],
    ) -> Result<Vec<u8>, Error> {
        Ok(cipher::<cbc::Encryptor<Aes128>>(key)?.encrypt_padded_vec::<Pkcs7>(plaintext))
    }

    fn open(
        &self,
        key: &SharedSecret,
        _: u64,
        _: &[u8],
        ciphertext: &[u8],
    ) -> Result<Vec<u8>, Error> {
        let plaintext =
            cipher::<cbc::Decryptor<Aes128>>(key)?.decrypt_padded_vec::<Pkcs7>(ciphertext);
        plaintext.map_err(|_| Error::InvalidCiphertext)
    }

    fn export_secret_key(&self, key: &SecretKey) -> Result<Zeroizing<Vec<u8>>, Error> {
        let scalar = Some(self.scalar(key)?).filter(|k| byte_len(k) <= self.info.reply_bytes);
        Ok(Zeroizing::new(padded(scalar.ok_or(Error::Unsupported)?, self.info.reply_bytes)))
    }

    fn load_secret_key(&self, bytes: &[u8]) -> Result<SecretKey, Error> {
        let scalar = (bytes.len() == self.info.reply_bytes).then(|| BigUint::from_bytes_le(bytes));
        let valid = |k: &BigUint| k.bits() > 0 && self.scheme.order().is_none_or(|order| k < order);
        Ok(self.secret_key(scalar.filter(valid).ok_or(Error::InvalidKey)?))
    }

    fn agree(&self, key: &SecretKey, peer: &PublicKey) -> Result<SharedSecret, Error> {
        Ok(self.secret(self.scalar(key)?, self.element(peer)?))
    }

    fn plain_elgamal(&self) -> Option<&dyn PlainElGamal> {
        Some(self)
    }
}

impl<S: Scheme> PlainElGamal for Routis<S> {
    fn capacity(&self) -> usize {
        self.scheme.capacity()
    }

    fn encode(&self, message: &[u8]) -> Result<EncodedMessage, Error> {
        if message.len() > self.capacity() {
            return Err(Error::MessageTooLong);
        }
        let element = self.scheme.embed(message).ok_or(Error::Unsupported)?;
        Ok(EncodedMessage::new(Marked(self.name, element)))
    }

    /// The length is not kept, so zeros at a message's end are lost.
    fn decode(&self, encoded: &EncodedMessage) -> Result<Vec<u8>, Error> {
        let text = self.scheme.extract(self.own(encoded.material())?);
        let mut text = text.ok_or(Error::InvalidCiphertext)?;
        while text.pop_if(|byte| *byte == 0).is_some() {}
        Ok(text)
    }

    fn encrypt(
        &self,
        key: &PublicKey,
        encoded: &EncodedMessage,
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<u8>, Error> {
        let (scheme, k) = (&self.scheme, random_below(self.scheme.bound(), rng));
        let masked = scheme.add(self.own(encoded.material())?, &scheme.mul(&k, self.element(key)?));
        Ok([scheme.to_bytes(&scheme.mul_base(&k)), scheme.to_bytes(&masked)].concat())
    }

    fn decrypt(&self, key: &SecretKey, ciphertext: &[u8]) -> Result<EncodedMessage, Error> {
        let (scheme, k) = (&self.scheme, self.scalar(key)?);
        let halves = ciphertext.split_at_checked(scheme.element_bytes());
        let elements = halves.and_then(|(a, b)| scheme.parse(a).zip(scheme.parse(b)));
        let (ephemeral, masked) = elements.ok_or(Error::InvalidCiphertext)?;
        let message = scheme.add(&masked, &scheme.mul(k, &scheme.neg(&ephemeral)));
        Ok(EncodedMessage::new(Marked(self.name, message)))
    }
}
