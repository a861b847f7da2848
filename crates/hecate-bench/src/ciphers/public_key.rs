//! RSA, ECIES and the suites' encryption. Keys are parsed beforehand.

#![allow(unsafe_code)]

use std::ptr::null_mut;
use std::rc::Rc;

use aws_lc_sys as lc;
use hecate_crypto::{OsRng, SecretKey, SharedSuite};
use rand_core::Rng;
use sha2::{Digest, Sha256};

use super::symmetric::gcm;
use super::{Cipher, Found, wrong};
use crate::case::random_strings;
use crate::foreign::{Owned, ok};
use crate::{Error, Subject};

/// A session key, and for the hybrid schemes two longer messages.
const MESSAGE_BYTES: [usize; 3] = [16, 256, 4096];
const INPUTS: usize = 4;

trait Scheme: 'static {
    fn encrypt(&self, text: &[u8]) -> Option<Vec<u8>>;
    fn decrypt(&self, text: &[u8]) -> Option<Vec<u8>>;
    /// The sizes of the encoded public and private keys.
    fn key_bytes(&self) -> Option<[usize; 2]>;
}

pub(super) fn add(found: &mut Found) -> Result<(), Error> {
    for bits in [1024, 2048, 3072, 4096] {
        add_one(found, &format!("RSA-{bits}"), "AWS-LC", Rsa::new(bits), &MESSAGE_BYTES[..1])?;
    }
    add_one(found, "RSA-2048 hybrid", "AWS-LC", Rsa::new(2048).map(Hybrid), &MESSAGE_BYTES)?;
    add_one(found, "ECIES-224", "AWS-LC", Ecies::new(), &MESSAGE_BYTES)?;
    for name in ["ecc", "hecc2", "hecc3"] {
        let suite = hecate_crypto::suite(name)?;
        let key = suite.generate_kem_key(&mut OsRng)?;
        add_one(
            found,
            &format!("{name} hybrid"),
            "Hecate",
            Some(Ours(suite, key)),
            &MESSAGE_BYTES,
        )?;
    }
    Ok(())
}

fn add_one(
    found: &mut Found,
    name: &str,
    library: &'static str,
    scheme: Option<impl Scheme>,
    sizes: &[usize],
) -> Result<(), Error> {
    let failed = || wrong(name, "set-up");
    let subject =
        Subject { peer: library != "Hecate", kind: "cipher", ..Subject::peer(name, "public-key") };
    let scheme = Rc::new(scheme.ok_or_else(failed)?);
    for &bytes in sizes {
        let plain = random_strings(INPUTS, bytes);
        let secret = plain.iter().map(|text| scheme.encrypt(text)).collect::<Option<Vec<_>>>();
        let inputs = (&Rc::new((Rc::clone(&scheme), plain, secret.ok_or_else(failed)?)), INPUTS);
        let encrypt = subject.case(
            "encrypt",
            inputs,
            |(scheme, plain, _), i| scheme.encrypt(&plain[i]),
            |(scheme, plain, _), i, text| {
                text.iter().any(|t| scheme.decrypt(t).as_ref() == Some(&plain[i]))
            },
        );
        let decrypt = subject.case(
            "decrypt",
            inputs,
            |(scheme, _, secret), i| scheme.decrypt(&secret[i]),
            |(_, plain, _), i, text| text.as_ref() == Some(&plain[i]),
        );
        found.cases.extend([encrypt.on(bytes), decrypt.on(bytes)]);
    }
    let [key_bytes, private] = scheme.key_bytes().ok_or_else(failed)?;
    found.ciphers.push(Cipher {
        name: name.into(),
        library,
        key_bytes,
        private_key_bytes: Some(private),
        block_bytes: None,
        ciphertext_bytes: scheme.encrypt(&[0; 16]).ok_or_else(failed)?.len(),
    });
    Ok(())
}

/// RSA-OAEP with the exponent 65537. Keys are measured in PKCS #1's DER.
struct Rsa(Owned<lc::RSA>, usize);

impl Rsa {
    fn new(bits: u16) -> Option<Self> {
        // SAFETY: the new objects are ours.
        unsafe {
            let key = Owned::new(lc::RSA_new(), lc::RSA_free)?;
            let exponent = Owned::new(lc::BN_new(), lc::BN_free)?;
            ok(lc::BN_set_word(exponent.get(), 65537))?;
            ok(lc::RSA_generate_key_ex(key.get(), bits.into(), exponent.get(), null_mut()))?;
            Some(Self(key, usize::from(bits / 8)))
        }
    }

    fn apply(&self, forward: bool, text: &[u8]) -> Option<Vec<u8>> {
        let apply = if forward { lc::RSA_encrypt } else { lc::RSA_decrypt };
        let (mut out, mut size, padding) = (vec![0; self.1], 0, lc::RSA_PKCS1_OAEP_PADDING);
        // SAFETY: the key is live, and each pointer goes with its length.
        ok(unsafe {
            apply(
                self.0.get(),
                &mut size,
                out.as_mut_ptr(),
                self.1,
                text.as_ptr(),
                text.len(),
                padding,
            )
        })?;
        out.truncate(size);
        Some(out)
    }
}

impl Scheme for Rsa {
    fn encrypt(&self, text: &[u8]) -> Option<Vec<u8>> {
        self.apply(true, text)
    }

    fn decrypt(&self, text: &[u8]) -> Option<Vec<u8>> {
        self.apply(false, text)
    }

    fn key_bytes(&self) -> Option<[usize; 2]> {
        let [public, private] = [lc::i2d_RSAPublicKey, lc::i2d_RSAPrivateKey].map(|encode| {
            // SAFETY: the key is live, and a null output asks only for the length.
            usize::try_from(unsafe { encode(self.0.get(), null_mut()) }).ok()
        });
        Some([public?, private?])
    }
}

/// A fresh AES-GCM key under RSA, then the message under that key.
struct Hybrid(Rsa);

impl Scheme for Hybrid {
    fn encrypt(&self, text: &[u8]) -> Option<Vec<u8>> {
        let mut key = [0; 16];
        OsRng.fill_bytes(&mut key);
        Some([self.0.encrypt(&key)?, gcm(&key, true)?(text)?].concat())
    }

    fn decrypt(&self, text: &[u8]) -> Option<Vec<u8>> {
        let (wrapped, sealed) = text.split_at_checked(self.0.1)?;
        gcm(&self.0.decrypt(wrapped)?, false)?(sealed)
    }

    fn key_bytes(&self) -> Option<[usize; 2]> {
        self.0.key_bytes()
    }
}

/// ECDH on P-224, SHA-256 and AES-GCM. The fresh point is sent whole: square roots are slow in
/// this field, where 2⁹⁶ divides p − 1.
struct Ecies(Owned<lc::EC_KEY>);

impl Ecies {
    const SCALAR_BYTES: usize = 28;
    const POINT_BYTES: usize = 57;

    fn new() -> Option<Self> {
        // SAFETY: the new key is ours.
        unsafe {
            let key = Owned::new(lc::EC_KEY_new_by_curve_name(lc::NID_secp224r1), lc::EC_KEY_free)?;
            ok(lc::EC_KEY_generate_key(key.get())).map(|()| Self(key))
        }
    }

    /// The message's key, from this secret and a live point.
    unsafe fn derive(&self, other: *const lc::EC_POINT, sent: &[u8]) -> Option<[u8; 16]> {
        let mut x = [0; Self::SCALAR_BYTES];
        // SAFETY: the key and the point are live, and the pointer goes with its length.
        let size = unsafe {
            lc::ECDH_compute_key(x.as_mut_ptr().cast(), x.len(), other, self.0.get(), None)
        };
        (size > 0).then_some(())?;
        Sha256::new_with_prefix(x).chain_update(sent).finalize().first_chunk().copied()
    }
}

impl Scheme for Ecies {
    fn encrypt(&self, text: &[u8]) -> Option<Vec<u8>> {
        let (fresh, mut sent) = (Self::new()?, [0; Self::POINT_BYTES]);
        let form = lc::point_conversion_form_t::POINT_CONVERSION_UNCOMPRESSED;
        // SAFETY: both keys are live, the curve is static, and the pointer goes with its length.
        let key = unsafe {
            let point = lc::EC_KEY_get0_public_key(fresh.0.get());
            lc::EC_POINT_point2oct(
                lc::EC_group_p224(),
                point,
                form,
                sent.as_mut_ptr(),
                sent.len(),
                null_mut(),
            );
            fresh.derive(lc::EC_KEY_get0_public_key(self.0.get()), &sent)?
        };
        Some([&sent[..], &gcm(&key, true)?(text)?].concat())
    }

    fn decrypt(&self, text: &[u8]) -> Option<Vec<u8>> {
        let (sent, sealed) = text.split_at_checked(Self::POINT_BYTES)?;
        // SAFETY: the new point is ours, the curve is static, and the pointer goes with its length.
        let key = unsafe {
            let curve = lc::EC_group_p224();
            let point = Owned::new(lc::EC_POINT_new(curve), lc::EC_POINT_free)?;
            ok(lc::EC_POINT_oct2point(curve, point.get(), sent.as_ptr(), sent.len(), null_mut()))?;
            self.derive(point.get(), sent)?
        };
        gcm(&key, false)?(sealed)
    }

    fn key_bytes(&self) -> Option<[usize; 2]> {
        Some([Self::POINT_BYTES, Self::SCALAR_BYTES])
    }
}

struct Ours(SharedSuite, SecretKey);

impl Scheme for Ours {
    fn encrypt(&self, text: &[u8]) -> Option<Vec<u8>> {
        self.0.encrypt(self.1.public_key(), text, &mut OsRng).ok()
    }

    fn decrypt(&self, text: &[u8]) -> Option<Vec<u8>> {
        self.0.decrypt(&self.1, text).ok()
    }

    fn key_bytes(&self) -> Option<[usize; 2]> {
        Some([self.1.public_key().as_bytes().len(), self.0.export_secret_key(&self.1).ok()?.len()])
    }
}
