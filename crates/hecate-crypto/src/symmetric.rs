//! Key derivation and authenticated encryption, the same in every secure suite.

use alloc::vec::Vec;

use aes::Aes128;
use ccm::aead::{AeadInOut, KeyInit};
use ccm::consts::{U12, U16};
use hecate_curves::secret::{declassify, declassify_in_place};
use hkdf::HkdfExtract;
use sha2::Sha256;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::hash::label;
use crate::{Error, SharedSecret};

pub(crate) const TAG_BYTES: usize = 16;

/// HKDF-SHA-256 over the inputs, each behind its length.
pub(crate) fn derive(purpose: &str, inputs: &[&[u8]]) -> SharedSecret {
    let mut extract = HkdfExtract::<Sha256>::new(Some(label::DERIVE));
    for input in inputs {
        extract.input_ikm(&(input.len() as u64).to_be_bytes());
        extract.input_ikm(input);
    }
    let mut secret = SharedSecret::default();
    let expanded = extract.finalize().1.expand(purpose.as_bytes(), &mut *secret);
    expanded.expect("HKDF can always give one block");
    secret
}

/// AES-128-CCM: the ciphertext, then the tag.
pub(crate) fn seal(
    key: &SharedSecret,
    counter: u64,
    associated: &[u8],
    plaintext: &[u8],
) -> Result<Vec<u8>, Error> {
    let mut sealed = Vec::with_capacity(plaintext.len() + TAG_BYTES);
    sealed.extend_from_slice(plaintext);
    let tag = Cipher::new(key, counter).apply(associated, &mut sealed);
    sealed.extend_from_slice(&tag.ok_or(Error::MessageTooLong)?);
    declassify_in_place(sealed.as_mut_slice(), "a ciphertext is sent");
    Ok(sealed)
}

/// Checks and decrypts what [`seal`] made.
pub(crate) fn open(
    key: &SharedSecret,
    counter: u64,
    associated: &[u8],
    sealed: &[u8],
) -> Result<Vec<u8>, Error> {
    let (body, tag) = sealed.split_last_chunk::<TAG_BYTES>().ok_or(Error::InvalidCiphertext)?;
    // The library's own decryption branches on the verdict before it can be declassified, which
    // the constant-time check would report. Counter mode undoes itself, so encrypting once gives
    // the plaintext and encrypting that gives the expected tag.
    let cipher = Cipher::new(key, counter);
    let mut plaintext = Zeroizing::new(body.to_vec());
    cipher.apply(&[], &mut plaintext).ok_or(Error::InvalidCiphertext)?;
    let expected = cipher.apply(associated, &mut plaintext.to_vec());
    let verdict = Zeroizing::new(expected.ok_or(Error::InvalidCiphertext)?).ct_eq(tag);
    if declassify(verdict, "whether a ciphertext is authentic is the result").into() {
        Ok(core::mem::take(&mut plaintext))
    } else {
        Err(Error::InvalidCiphertext)
    }
}

/// AES-128-CCM under one key and nonce.
struct Cipher {
    ccm: ccm::Ccm<Aes128, U16, U12>,
    nonce: [u8; 12],
}

impl Cipher {
    fn new(secret: &SharedSecret, counter: u64) -> Self {
        let key = Zeroizing::new(core::array::from_fn::<_, 16, _>(|i| secret[i]));
        let mut nonce = [0; 12];
        nonce[..4].copy_from_slice(&secret[16..20]);
        nonce[4..].copy_from_slice(&counter.to_be_bytes());
        Self { ccm: KeyInit::new((&*key).into()), nonce }
    }

    /// Encrypts in place and gives the tag, unless the buffer has 2^24 bytes or more.
    fn apply(&self, associated: &[u8], buffer: &mut [u8]) -> Option<[u8; TAG_BYTES]> {
        let tag = self.ccm.encrypt_inout_detached(&self.nonce.into(), associated, buffer.into());
        tag.ok().map(Into::into)
    }
}
