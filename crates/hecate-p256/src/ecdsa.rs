//! AWS-LC's ECDSA on a digest. A signature is r, then s.

use aws_lc_sys as lc;

use crate::Point;
use crate::ffi::{Owned, curve, must, number, succeeded};

/// Signs with the caller's nonce; `None` if the key or the nonce is out of range or unlucky.
///
/// **The nonce must be uniform, secret and used once.** Any other reveals the key.
pub fn danger_sign_with_nonce(
    secret: &[u8; 32],
    digest: &[u8; 32],
    nonce: &[u8; 32],
) -> Option<[u8; 64]> {
    let mut key = new_key();
    // SAFETY: the key and the number are live; the number is copied.
    succeeded(unsafe { lc::EC_KEY_set_private_key(key.get_mut(), number(secret).get()) })
        .then_some(())?;
    // AWS-LC's only entry that takes a nonce runs the code behind `ECDSA_do_sign`. Its name warns
    // of bad nonces, as ours does.
    // SAFETY: each pointer and its length are one array's, and the key is live.
    let signature = unsafe {
        lc::ECDSA_sign_with_nonce_and_leak_private_key_for_testing(
            digest.as_ptr(),
            digest.len(),
            key.get(),
            nonce.as_ptr(),
            nonce.len(),
        )
    };
    succeeded((!signature.is_null()).into()).then_some(())?;
    let mut bytes = [0; 64];
    let (r, s) = bytes.split_at_mut(32);
    // SAFETY: the new signature is ours and outlives its two numbers; each half holds 32 bytes.
    unsafe {
        let signature = Owned::new(signature);
        must(lc::BN_bn2bin_padded(r.as_mut_ptr(), 32, lc::ECDSA_SIG_get0_r(signature.get())));
        must(lc::BN_bn2bin_padded(s.as_mut_ptr(), 32, lc::ECDSA_SIG_get0_s(signature.get())));
    }
    Some(bytes)
}

/// Whether the signature is valid. As in the standard, so is its twin (r, n − s).
pub fn verify(public: &Point, digest: &[u8; 32], signature: &[u8; 64]) -> bool {
    let halves = signature.as_chunks().0;
    let (r, s) = (number(&halves[0]), number(&halves[1]));
    let mut key = new_key();
    // SAFETY: every object is live. The signature takes over the two numbers, the point is copied,
    // and the digest's pointer and length are one array's.
    unsafe {
        let mut parsed = Owned::new(lc::ECDSA_SIG_new());
        must(lc::ECDSA_SIG_set0(parsed.get_mut(), r.release(), s.release()));
        succeeded(lc::EC_KEY_set_public_key(key.get_mut(), public.0.get()))
            && succeeded(lc::ECDSA_do_verify(digest.as_ptr(), 32, parsed.get(), key.get()))
    }
}

fn new_key() -> Owned<lc::EC_KEY> {
    // SAFETY: the new key is ours, and the curve is static.
    unsafe {
        let mut key = Owned::new(lc::EC_KEY_new());
        must(lc::EC_KEY_set_group(key.get_mut(), curve()));
        key
    }
}
