//! Block ciphers in CBC mode without padding, and authenticated ciphers. IVs and nonces are zero.

#![allow(unsafe_code)]

use std::ptr::{null, null_mut};
use std::rc::Rc;

use aws_lc_sys as lc;

use super::{Cipher, Found, wrong};
use crate::case::random_strings;
use crate::foreign::{Owned, ok};
use crate::{Error, Subject};

/// The fourth is the length that the paper names, 2,000 bits, in whole blocks.
const MESSAGE_BYTES: [usize; 6] = [16, 64, 128, 256, 1024, 4096];
const INPUTS: usize = 8;

/// A cipher with its key set up, in one direction.
pub(super) type Keyed = Box<dyn Fn(&[u8]) -> Option<Vec<u8>>>;

struct Entry {
    name: &'static str,
    library: &'static str,
    block_bytes: Option<usize>,
    /// Takes the key, and whether to encrypt.
    set_up: fn(&[u8], bool) -> Option<Keyed>,
    /// A key, a plaintext and its ciphertext.
    known: [&'static str; 3],
}

const ZEROS: &str = "00000000000000000000000000000000";

const ENTRIES: [Entry; 9] = [
    Entry {
        name: "SEED",
        library: "kisaseed",
        block_bytes: Some(16),
        set_up: seed,
        // RFC 4269.
        known: [ZEROS, "000102030405060708090a0b0c0d0e0f", "5ebac6e0054e166819aff1cc6d346cdb"],
    },
    Entry {
        name: "Camellia",
        library: "RustCrypto",
        block_bytes: Some(16),
        set_up: camellia,
        // RFC 3713.
        known: [
            "0123456789abcdeffedcba9876543210",
            "0123456789abcdeffedcba9876543210",
            "67673138549669730857065648eabe43",
        ],
    },
    Entry {
        name: "CAST-128",
        library: "AWS-LC",
        block_bytes: Some(8),
        set_up: |key, forward| evp(lc::EVP_cast5_cbc, key, forward),
        // RFC 2144.
        known: ["0123456712345678234567893456789a", "0123456789abcdef", "238b4fe5847e44b2"],
    },
    Entry {
        name: "Blowfish",
        library: "AWS-LC",
        block_bytes: Some(8),
        set_up: |key, forward| evp(lc::EVP_bf_cbc, key, forward),
        // Eric Young's vectors.
        known: ["f0e1d2c3b4a5968778695a4b3c2d1e0f", "fedcba9876543210", "93142887ee3be15c"],
    },
    Entry {
        name: "AES",
        library: "AWS-LC",
        block_bytes: Some(16),
        set_up: |key, forward| evp(lc::EVP_aes_128_cbc, key, forward),
        // FIPS 197.
        known: [
            "000102030405060708090a0b0c0d0e0f",
            "00112233445566778899aabbccddeeff",
            "69c4e0d86a7b0430d8cdb78070b4c55a",
        ],
    },
    // The remaining answers are OpenSSL's.
    Entry {
        name: "DES",
        library: "AWS-LC",
        block_bytes: Some(8),
        set_up: |key, forward| evp(lc::EVP_des_cbc, key, forward),
        known: ["133457799bbcdff1", "0123456789abcdef", "85e813540f0ab405"],
    },
    Entry {
        name: "AES-GCM",
        library: "AWS-LC",
        block_bytes: None,
        set_up: gcm,
        known: [ZEROS, ZEROS, "0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf"],
    },
    Entry {
        name: "AES-CCM",
        library: "AWS-LC",
        block_bytes: None,
        set_up: |key, forward| aead(lc::EVP_aead_aes_128_ccm_matter, key, forward),
        known: [ZEROS, ZEROS, "d578f20d00958c6c506e36769eadce6eb64ab32742f111043eab589a8007b90f"],
    },
    Entry {
        name: "ChaCha20-Poly1305",
        library: "AWS-LC",
        block_bytes: None,
        set_up: |key, forward| aead(lc::EVP_aead_chacha20_poly1305, key, forward),
        known: [
            "0000000000000000000000000000000000000000000000000000000000000000",
            ZEROS,
            "9f07e7be5551387a98ba977c732d080dc34a88047320f52aa2c6683ef8084d2f",
        ],
    },
];

struct Input {
    key: Vec<u8>,
    /// The plaintext and the ciphertext.
    texts: [Vec<u8>; 2],
}

pub(super) fn add(found: &mut Found) -> Result<(), Error> {
    for Entry { name, library, block_bytes, set_up, known } in ENTRIES {
        let once = move |key: &[u8], forward, text: &[u8]| set_up(key, forward)?(text);
        let [key, plain, secret] = known.map(|text| hex::decode(text).unwrap_or_default());
        if once(&key, true, &plain).as_ref() != Some(&secret)
            || once(&key, false, &secret) != Some(plain)
        {
            return Err(wrong(name, "its known answer"));
        }
        let (subject, failed) =
            (Subject { kind: "cipher", ..Subject::peer(name, "symmetric") }, || {
                wrong(name, "set-up")
            });
        for bytes in MESSAGE_BYTES {
            let input = |plain: Vec<u8>| {
                Some(Input { texts: [plain.clone(), once(&key, true, &plain)?], key: key.clone() })
            };
            let all =
                random_strings(INPUTS, bytes).into_iter().map(input).collect::<Option<Vec<_>>>();
            let inputs = (&Rc::new(all.ok_or_else(failed)?), INPUTS);
            for (from, operation) in ["encrypt", "decrypt"].into_iter().enumerate() {
                let keyed = set_up(&key, from == 0).ok_or_else(failed)?;
                let check = move |all: &Vec<Input>, i: usize, text: &Option<Vec<u8>>| {
                    text.as_ref() == Some(&all[i].texts[1 - from])
                };
                let ready = move |all: &Vec<Input>, i: usize| keyed(&all[i].texts[from]);
                let fresh = move |all: &Vec<Input>, i: usize| {
                    once(&all[i].key, from == 0, &all[i].texts[from])
                };
                found.cases.push(subject.case(operation, inputs, ready, check).on(bytes));
                let operation = format!("{operation}_with_setup");
                found.cases.push(subject.case(&operation, inputs, fresh, check).on(bytes));
            }
        }
        found.ciphers.push(Cipher {
            name: name.into(),
            library,
            key_bytes: key.len(),
            private_key_bytes: None,
            block_bytes,
            ciphertext_bytes: once(&key, true, &[0; 16]).ok_or_else(failed)?.len(),
        });
    }
    Ok(())
}

fn evp(
    cipher: unsafe extern "C" fn() -> *const lc::EVP_CIPHER,
    key: &[u8],
    forward: bool,
) -> Option<Keyed> {
    // SAFETY: the cipher is static, the new context is ours, and the key's length is checked.
    let context = unsafe {
        (lc::EVP_CIPHER_key_length(cipher()) as usize == key.len()).then_some(())?;
        let context = Owned::new(lc::EVP_CIPHER_CTX_new(), lc::EVP_CIPHER_CTX_free)?;
        ok(lc::EVP_CipherInit_ex(
            context.get(),
            cipher(),
            null_mut(),
            key.as_ptr(),
            null(),
            forward.into(),
        ))?;
        context
    };
    Some(Box::new(move |text| {
        let (mut out, iv) = (vec![0; text.len()], [0; 16]);
        text.len().is_multiple_of(8).then_some(())?;
        // SAFETY: the context is live, the IV fills any block, and the buffers have one length.
        unsafe {
            ok(lc::EVP_CipherInit_ex(context.get(), null(), null_mut(), null(), iv.as_ptr(), -1))?;
            (lc::EVP_Cipher(context.get(), out.as_mut_ptr(), text.as_ptr(), text.len()) > 0)
                .then_some(out)
        }
    }))
}

pub(super) fn gcm(key: &[u8], forward: bool) -> Option<Keyed> {
    aead(lc::EVP_aead_aes_128_gcm, key, forward)
}

fn aead(
    cipher: unsafe extern "C" fn() -> *const lc::EVP_AEAD,
    key: &[u8],
    forward: bool,
) -> Option<Keyed> {
    // SAFETY: the cipher is static, the new context is ours, and the key goes with its length.
    let (context, nonce) = unsafe {
        let context = lc::EVP_AEAD_CTX_new(cipher(), key.as_ptr(), key.len(), 16);
        (
            Owned::new(context, lc::EVP_AEAD_CTX_free)?,
            &[0; 16][..lc::EVP_AEAD_nonce_length(cipher())],
        )
    };
    let apply = if forward { lc::EVP_AEAD_CTX_seal } else { lc::EVP_AEAD_CTX_open };
    Some(Box::new(move |text| {
        let (mut out, mut size) = (vec![0; text.len() + 16], 0);
        let (to, room, from) = (out.as_mut_ptr(), out.len(), text.as_ptr());
        // SAFETY: the context is live, and each pointer goes with its length.
        ok(unsafe {
            apply(
                context.get(),
                to,
                &mut size,
                room,
                nonce.as_ptr(),
                nonce.len(),
                from,
                text.len(),
                null(),
                0,
            )
        })?;
        out.truncate(size);
        Some(out)
    }))
}

fn seed(key: &[u8], forward: bool) -> Option<Keyed> {
    use cipher::{BlockDecrypt, BlockEncrypt, KeyInit};
    let cipher = kisaseed::SEED::new_from_slice(key).ok()?;
    Some(cbc(forward, move |block| match forward {
        true => cipher.encrypt_block(block.into()),
        false => cipher.decrypt_block(block.into()),
    }))
}

fn camellia(key: &[u8], forward: bool) -> Option<Keyed> {
    use camellia::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};
    let cipher = camellia::Camellia128::new_from_slice(key).ok()?;
    Some(cbc(forward, move |block| match forward {
        true => cipher.encrypt_block(block.into()),
        false => cipher.decrypt_block(block.into()),
    }))
}

/// The two crates' traits are of different versions, so no one crate can chain both.
fn cbc(forward: bool, apply: impl Fn(&mut [u8; 16]) + 'static) -> Keyed {
    let xor = |a: [u8; 16], b| (u128::from_ne_bytes(a) ^ u128::from_ne_bytes(b)).to_ne_bytes();
    Box::new(move |text| {
        let (mut out, mut last) = (text.to_vec(), [0; 16]);
        for block in out.as_chunks_mut().0 {
            if forward {
                *block = xor(*block, last);
                apply(block);
                last = *block;
            } else {
                let before = std::mem::replace(&mut last, *block);
                apply(block);
                *block = xor(*block, before);
            }
        }
        Some(out)
    })
}
