//! Code that knows only RustCrypto's traits.

use hecate_crypto::signature::{Keypair, RandomizedSigner, SignatureEncoding, Signer, Verifier};
use hecate_crypto::{Signature, SigningKey, VerifyingKey, suite};

use crate::{rng, secure};

fn round_trip<S: SignatureEncoding>(key: &(impl Signer<S> + Keypair<VerifyingKey: Verifier<S>>)) {
    let sent = key.sign(b"brake").to_vec();
    let received = S::try_from(&sent).ok().unwrap();
    assert!(key.verifying_key().verify(b"brake", &received).is_ok());
    assert!(key.verifying_key().verify(b"drive", &received).is_err());
}

#[test]
fn every_suite_signs_through_the_traits() {
    for suite in secure() {
        let key = SigningKey::generate(suite.clone(), &mut rng(1)).unwrap();
        round_trip(&key);
        let direct = suite.sign(key.secret_key(), b"brake", &mut rng(2)).unwrap();
        assert_eq!(key.sign_with_rng(&mut rng(2), b"brake"), Signature::from(&direct[..]));
    }
}

#[test]
fn a_key_joined_to_another_suite_does_nothing() {
    let key = SigningKey::generate(suite("hecc2").unwrap(), &mut rng(3)).unwrap();
    let other = suite("ristretto255").unwrap();
    assert!(SigningKey::new(other.clone(), key.secret_key().clone()).try_sign(b"x").is_err());
    let public = VerifyingKey::new(other, key.secret_key().public_key().clone());
    assert!(public.verify(b"x", &key.sign(b"x")).is_err());
}
