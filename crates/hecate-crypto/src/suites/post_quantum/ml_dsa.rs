//! ML-DSA-44 (FIPS 204), hedged. A secret key is its 32-byte seed.

use alloc::vec;
use alloc::vec::Vec;

use ml_dsa::{MlDsa44, Signature, SigningKey, VerifyingKey};
use zeroize::Zeroizing;

use super::Scheme;
use crate::{About, CryptoRng};

pub(super) struct MlDsa;

impl Scheme for MlDsa {
    type Secret = SigningKey<MlDsa44>;
    type Public = VerifyingKey<MlDsa44>;

    const ABOUT: About<'static> = About {
        name: "ml-dsa",
        description: "ML-DSA-44, ML-KEM-512 (RustCrypto), explicit certificates",
        security_bits: 128,
        weak: false,
        note: "Post-quantum, NIST category 1. Portable code: vector code for it is faster.",
    };
    const KEY_BYTES: usize = 1312;
    const SIGNATURE_BYTES: usize = 2420;

    fn generate(rng: &mut dyn CryptoRng) -> Zeroizing<Vec<u8>> {
        let mut seed = Zeroizing::new(vec![0; 32]);
        rng.fill_bytes(&mut seed);
        seed
    }

    fn load_secret(bytes: &[u8]) -> Option<(Self::Secret, Vec<u8>)> {
        let key = SigningKey::from_seed(bytes.try_into().ok()?);
        let public: &Self::Public = key.as_ref();
        let public = public.encode().to_vec();
        Some((key, public))
    }

    fn export(key: &Self::Secret) -> &[u8] {
        key.as_seed()
    }

    fn load_public(bytes: &[u8]) -> Option<Self::Public> {
        Some(VerifyingKey::decode(bytes.try_into().ok()?))
    }

    fn sign(
        key: &Self::Secret,
        context: &[u8],
        text: &[u8],
        rng: &mut dyn CryptoRng,
    ) -> Option<Vec<u8>> {
        Some(key.expanded_key().sign_randomized(text, context, rng).ok()?.encode().to_vec())
    }

    fn verify(key: &Self::Public, context: &[u8], text: &[u8], signature: &[u8]) -> bool {
        Signature::try_from(signature)
            .is_ok_and(|parsed| key.verify_with_context(text, context, &parsed))
    }
}
