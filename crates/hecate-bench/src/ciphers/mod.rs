//! The ciphers that Alimohammadi and Pouyan (2014) compare, and those that one would use today.

mod public_key;
mod symmetric;

use serde::Serialize;

use crate::{Case, Error};

/// A cipher's origin and sizes, in bytes.
#[derive(Clone, Debug, Serialize)]
pub struct Cipher {
    /// The name of its cases.
    pub name: String,
    /// Whose code it is.
    pub library: &'static str,
    /// The secret key of a symmetric cipher, or else the encoded public key.
    pub key_bytes: usize,
    /// The encoded private key.
    pub private_key_bytes: Option<usize>,
    /// The block of a cipher in CBC mode.
    pub block_bytes: Option<usize>,
    /// The ciphertext of a 16-byte message, without the IV or nonce.
    pub ciphertext_bytes: usize,
}

/// Every cipher's cases and facts. Each symmetric one has given a known answer.
pub fn cipher_cases() -> Result<(Vec<Case>, Vec<Cipher>), Error> {
    let mut found = Found::default();
    aws_lc_sys::init();
    symmetric::add(&mut found)?;
    public_key::add(&mut found)?;
    Ok((found.cases, found.ciphers))
}

#[derive(Default)]
struct Found {
    cases: Vec<Case>,
    ciphers: Vec<Cipher>,
}

fn wrong(name: &str, operation: &str) -> Error {
    Error::WrongResult { name: name.into(), operation: operation.into() }
}
