//! Keys, signatures, encryption and agreement.

use hecate_crypto::{OsRng, PublicKey, SecretKey, SharedSuite, Signed};
use zeroize::Zeroizing;

use super::boundary::{
    array, create, deliver, free, guard, invalid, object, put, HecateStatus, Outcome,
};
use super::suites::HecateSuite;

/// A key's purpose: to sign, and to request or issue certificates.
pub const HECATE_SIGNING: u32 = 0;
/// A key's purpose: to encrypt, and to agree on secrets.
pub const HECATE_ENCRYPTION: u32 = 1;

/// A secret key of one suite.
pub struct HecateSecretKey {
    pub(crate) suite: SharedSuite,
    pub(crate) key: SecretKey,
}

/// A validated public key of one suite.
pub struct HecatePublicKey {
    pub(crate) suite: SharedSuite,
    pub(crate) key: PublicKey,
}

/// One entry of a batch to verify.
#[repr(C)]
pub struct HecateSigned {
    /// The signer's key.
    pub key: *const HecatePublicKey,
    /// What was signed.
    pub message: *const u8,
    /// Its length.
    pub message_length: usize,
    /// The signature.
    pub signature: *const u8,
    /// Its length.
    pub signature_length: usize,
}

/// A fresh key, from the operating system's randomness.
#[no_mangle]
pub unsafe extern "C" fn hecate_secret_key_generate(
    suite: *const HecateSuite,
    purpose: u32,
    key: *mut *mut HecateSecretKey,
) -> HecateStatus {
    // SAFETY: the header's contract.
    unsafe {
        create(key, || {
            let suite = object(suite, "suite")?.0.clone();
            let key = if signs(purpose)? {
                suite.generate_key(&mut OsRng)?
            } else {
                suite.generate_kem_key(&mut OsRng)?
            };
            Ok(HecateSecretKey { suite, key })
        })
    }
}

/// Reads what hecate_secret_key_export wrote.
#[no_mangle]
pub unsafe extern "C" fn hecate_secret_key_load(
    suite: *const HecateSuite,
    bytes: *const u8,
    bytes_length: usize,
    key: *mut *mut HecateSecretKey,
) -> HecateStatus {
    // SAFETY: the header's contract.
    unsafe {
        create(key, || {
            let suite = object(suite, "suite")?.0.clone();
            let key = suite.load_secret_key(array(bytes, bytes_length, "bytes")?)?;
            Ok(HecateSecretKey { suite, key })
        })
    }
}

/// Writes a secret key, unprotected.
#[no_mangle]
pub unsafe extern "C" fn hecate_secret_key_export(
    key: *const HecateSecretKey,
    bytes: *mut u8,
    bytes_length: *mut usize,
) -> HecateStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let HecateSecretKey { suite, key } = object(key, "key")?;
        deliver(&suite.export_secret_key(key)?, bytes, bytes_length)
    })
}

/// The matching public key.
#[no_mangle]
pub unsafe extern "C" fn hecate_secret_key_public(
    key: *const HecateSecretKey,
    public_key: *mut *mut HecatePublicKey,
) -> HecateStatus {
    // SAFETY: the header's contract.
    unsafe {
        create(public_key, || {
            let HecateSecretKey { suite, key } = object(key, "key")?;
            Ok(HecatePublicKey { suite: suite.clone(), key: key.public_key().clone() })
        })
    }
}

/// Wipes and frees a secret key.
#[no_mangle]
pub unsafe extern "C" fn hecate_secret_key_free(key: *mut HecateSecretKey) {
    // SAFETY: the header's contract.
    unsafe { free(key) }
}

/// Reads and validates a public key.
#[no_mangle]
pub unsafe extern "C" fn hecate_public_key_load(
    suite: *const HecateSuite,
    purpose: u32,
    bytes: *const u8,
    bytes_length: usize,
    key: *mut *mut HecatePublicKey,
) -> HecateStatus {
    // SAFETY: the header's contract.
    unsafe {
        create(key, || {
            let suite = object(suite, "suite")?.0.clone();
            let bytes = array(bytes, bytes_length, "bytes")?;
            let key = if signs(purpose)? {
                suite.load_public_key(bytes)?
            } else {
                suite.load_kem_key(bytes)?
            };
            Ok(HecatePublicKey { suite, key })
        })
    }
}

/// Writes a public key's one valid encoding.
#[no_mangle]
pub unsafe extern "C" fn hecate_public_key_export(
    key: *const HecatePublicKey,
    bytes: *mut u8,
    bytes_length: *mut usize,
) -> HecateStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe { deliver(object(key, "key")?.key.as_bytes(), bytes, bytes_length) })
}

/// Frees a public key.
#[no_mangle]
pub unsafe extern "C" fn hecate_public_key_free(key: *mut HecatePublicKey) {
    // SAFETY: the header's contract.
    unsafe { free(key) }
}

/// Signs a message.
#[no_mangle]
pub unsafe extern "C" fn hecate_sign(
    key: *const HecateSecretKey,
    message: *const u8,
    message_length: usize,
    signature: *mut u8,
    signature_length: *mut usize,
) -> HecateStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let HecateSecretKey { suite, key } = object(key, "key")?;
        let signed = suite.sign(key, array(message, message_length, "message")?, &mut OsRng)?;
        deliver(&signed, signature, signature_length)
    })
}

/// Gives HECATE_OK only for a valid signature.
#[no_mangle]
pub unsafe extern "C" fn hecate_verify(
    key: *const HecatePublicKey,
    message: *const u8,
    message_length: usize,
    signature: *const u8,
    signature_length: usize,
) -> HecateStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let HecatePublicKey { suite, key } = object(key, "key")?;
        let message = array(message, message_length, "message")?;
        Ok(suite.verify(key, message, array(signature, signature_length, "signature")?)?)
    })
}

/// Verifies `count` signatures of one suite, often sooner than one by one. Gives HECATE_OK only if
/// all are valid. `valid` is NULL, or gets each one's verdict.
#[no_mangle]
pub unsafe extern "C" fn hecate_verify_batch(
    suite: *const HecateSuite,
    batch: *const HecateSigned,
    count: usize,
    valid: *mut bool,
) -> HecateStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let entry = |it: &HecateSigned| {
            Ok(Signed {
                key: &object(it.key, "a key")?.key,
                message: array(it.message, it.message_length, "a message")?,
                signature: array(it.signature, it.signature_length, "a signature")?,
            })
        };
        let batch = array(batch, count, "batch")?.iter().map(entry).collect::<Outcome<Vec<_>>>()?;
        let verdicts = object(suite, "suite")?.0.verify_batch(&batch);
        for (i, verdict) in verdicts.iter().enumerate().filter(|_| !valid.is_null()) {
            put(valid.add(i), verdict.is_ok(), "valid")?;
        }
        Ok(verdicts.into_iter().collect::<Result<(), _>>()?)
    })
}

/// Encrypts a message of less than 16 MiB to an encryption key.
#[no_mangle]
pub unsafe extern "C" fn hecate_encrypt(
    key: *const HecatePublicKey,
    message: *const u8,
    message_length: usize,
    ciphertext: *mut u8,
    ciphertext_length: *mut usize,
) -> HecateStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let HecatePublicKey { suite, key } = object(key, "key")?;
        let sealed = suite.encrypt(key, array(message, message_length, "message")?, &mut OsRng)?;
        deliver(&sealed, ciphertext, ciphertext_length)
    })
}

/// Checks and decrypts what hecate_encrypt wrote.
#[no_mangle]
pub unsafe extern "C" fn hecate_decrypt(
    key: *const HecateSecretKey,
    ciphertext: *const u8,
    ciphertext_length: usize,
    message: *mut u8,
    message_length: *mut usize,
) -> HecateStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let HecateSecretKey { suite, key } = object(key, "key")?;
        let opened = suite.decrypt(key, array(ciphertext, ciphertext_length, "ciphertext")?)?;
        deliver(&Zeroizing::new(opened), message, message_length)
    })
}

/// Diffie-Hellman between two encryption keys, hashed to 32 bytes.
#[no_mangle]
pub unsafe extern "C" fn hecate_agree(
    key: *const HecateSecretKey,
    peer: *const HecatePublicKey,
    secret: *mut u8,
    secret_length: *mut usize,
) -> HecateStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let HecateSecretKey { suite, key } = object(key, "key")?;
        deliver(&*suite.agree(key, &object(peer, "peer")?.key)?, secret, secret_length)
    })
}

fn signs(purpose: u32) -> Outcome<bool> {
    match purpose {
        HECATE_SIGNING => Ok(true),
        HECATE_ENCRYPTION => Ok(false),
        _ => Err(invalid("purpose must be HECATE_SIGNING or HECATE_ENCRYPTION")),
    }
}
