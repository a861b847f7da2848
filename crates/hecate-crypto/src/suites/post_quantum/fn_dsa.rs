//! FN-DSA-512 (Falcon), as the crate `fn-dsa` 0.4 has it ahead of FIPS 206.

use alloc::vec;
use alloc::vec::Vec;

use fn_dsa::{
    DomainContext, FN_DSA_LOGN_512 as DEGREE, HASH_ID_RAW, KeyPairGenerator, KeyPairGenerator512,
    SigningKey, SigningKey512, VerifyingKey, VerifyingKey512,
};
use zeroize::Zeroizing;

use super::Scheme;
use crate::{About, CryptoRng};

pub(super) struct FnDsa;

/// The encoded key. The decoded one is some 60 KiB of mostly scratch space, too much to keep for
/// each pseudonym of each vehicle, so every signature decodes it.
pub(super) struct Secret(Zeroizing<Vec<u8>>);

impl Scheme for FnDsa {
    type Secret = Secret;
    type Public = VerifyingKey512;

    const ABOUT: About<'static> = About {
        name: "fn-dsa",
        description: "FN-DSA-512 (fn-dsa), ML-KEM-512 (RustCrypto), explicit certificates",
        security_bits: 128,
        weak: false,
        note: "Post-quantum, NIST category 1. A draft: the final FN-DSA may differ.",
    };
    const KEY_BYTES: usize = fn_dsa::vrfy_key_size(DEGREE);
    const SIGNATURE_BYTES: usize = fn_dsa::signature_size(DEGREE);

    fn generate(rng: &mut dyn CryptoRng) -> Zeroizing<Vec<u8>> {
        let mut secret = Zeroizing::new(vec![0; fn_dsa::sign_key_size(DEGREE)]);
        let mut generator = KeyPairGenerator512::default();
        generator.keygen(DEGREE, &mut Older(rng), &mut secret, &mut [0; Self::KEY_BYTES]);
        secret
    }

    fn load_secret(bytes: &[u8]) -> Option<(Secret, Vec<u8>)> {
        let mut public = vec![0; Self::KEY_BYTES];
        SigningKey512::decode(bytes)?.to_verifying_key(&mut public);
        Some((Secret(bytes.to_vec().into()), public))
    }

    fn export(key: &Secret) -> &[u8] {
        &key.0
    }

    fn load_public(bytes: &[u8]) -> Option<VerifyingKey512> {
        VerifyingKey512::decode(bytes)
    }

    fn sign(key: &Secret, context: &[u8], text: &[u8], rng: &mut dyn CryptoRng) -> Option<Vec<u8>> {
        let (mut key, mut signature) =
            (SigningKey512::decode(&key.0)?, vec![0; Self::SIGNATURE_BYTES]);
        key.sign(&mut Older(rng), &DomainContext(context), &HASH_ID_RAW, text, &mut signature)?;
        Some(signature)
    }

    fn verify(key: &VerifyingKey512, context: &[u8], text: &[u8], signature: &[u8]) -> bool {
        key.verify(signature, &DomainContext(context), &HASH_ID_RAW, text)
    }
}

/// A generator as `rand_core` 0.6 has it.
struct Older<'a>(&'a mut dyn CryptoRng);

impl fn_dsa::CryptoRng for Older<'_> {}

impl fn_dsa::RngCore for Older<'_> {
    fn next_u32(&mut self) -> u32 {
        self.0.next_u32()
    }

    fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), fn_dsa::RngError> {
        self.0.fill_bytes(bytes);
        Ok(())
    }
}
