//! The best elliptic-curve libraries, doing the same work as the suites.
//!
//! | Operation | On the clock |
//! |---|---|
//! | `keygen` | drawing the secret, computing the public key and encoding it |
//! | `sign`, `verify` | hashing the message, the signature and its encoding |
//! | `agree` | the shared value and its SHA-256 |
//!
//! Whatever a library can prepare for a key, it prepares off the clock. AWS-LC and dalek are part
//! of every build. OpenSSL and libsecp256k1 are the system's own, found at run time.

mod aws_lc;
mod dalek;
mod openssl;
mod secp256k1;

use std::rc::Rc;

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::case::random_strings;
use crate::{Case, Error, INPUTS, MESSAGE_BYTES, Subject};

/// A peer library.
#[derive(Clone, Debug, Serialize)]
pub struct Library {
    /// The first word of its cases' names.
    pub name: &'static str,
    /// Which build was timed; `None` if the system lacks it.
    pub version: Option<String>,
}

/// The cases of every peer that is at hand, and what was found of each library.
pub fn peer_cases() -> Result<(Vec<Case>, Vec<Library>), Error> {
    let mut cases = Vec::new();
    let libraries = vec![
        Library { name: "aws-lc", version: Some(aws_lc::add(&mut cases)?) },
        Library { name: "OpenSSL", version: openssl::add(&mut cases)? },
        Library { name: "dalek", version: Some(dalek::add(&mut cases)?) },
        Library { name: "libsecp256k1", version: secp256k1::add(&mut cases)? },
    ];
    Ok((cases, libraries))
}

trait Keys: Copy + 'static {
    type Key;

    fn generate(self) -> Option<Self::Key>;
}

trait Signs: Keys {
    type Prepared;
    type Signature;

    fn prepare(self, key: &Self::Key) -> Option<Self::Prepared>;
    fn sign(self, key: &Self::Prepared, message: &[u8]) -> Option<Self::Signature>;
    fn verify(self, key: &Self::Prepared, message: &[u8], signature: &Self::Signature) -> bool;
}

trait Agrees: Keys {
    type Pair;

    fn pair(self, own: &Self::Key, other: &Self::Key) -> Option<Self::Pair>;
    fn agree(self, pair: &Self::Pair) -> Option<[u8; 32]>;
}

struct Signed<P: Signs> {
    key: P::Prepared,
    message: Vec<u8>,
    signature: P::Signature,
}

fn sha256(data: &[u8]) -> [u8; 32] {
    Sha256::digest(data).into()
}

fn broken(subject: &Subject) -> Error {
    Error::WrongResult { name: subject.name.clone(), operation: "set-up".into() }
}

/// A message signed by a key of its own, for each input. Each also fails under the wrong message.
fn signed<P: Signs>(subject: &Subject, peer: P) -> Result<Rc<Vec<Signed<P>>>, Error> {
    let one = |message: Vec<u8>| {
        let key = peer.prepare(&peer.generate()?)?;
        let signature = peer.sign(&key, &message)?;
        let forged = peer.verify(&key, b"another message", &signature);
        (!forged).then_some(Signed { key, message, signature })
    };
    let all: Option<_> = random_strings(INPUTS, MESSAGE_BYTES).into_iter().map(one).collect();
    all.map(Rc::new).ok_or_else(|| broken(subject))
}

/// `keygen`, `sign` and `verify`.
fn signing<P: Signs>(subject: &Subject, peer: P) -> Result<[Case; 3], Error> {
    let inputs = (&signed(subject, peer)?, INPUTS);
    let works = move |key: &P::Key| {
        let key = peer.prepare(key)?;
        Some(peer.verify(&key, b"check", &peer.sign(&key, b"check")?))
    };
    Ok([
        subject.case(
            "keygen",
            inputs,
            move |_, _| peer.generate(),
            move |_, _, key| key.as_ref().and_then(works) == Some(true),
        ),
        subject.case(
            "sign",
            inputs,
            move |all, i| peer.sign(&all[i].key, &all[i].message),
            move |all, i, made| made.iter().any(|s| peer.verify(&all[i].key, &all[i].message, s)),
        ),
        subject.case(
            "verify",
            inputs,
            move |all, i| peer.verify(&all[i].key, &all[i].message, &all[i].signature),
            |_, _, valid| *valid,
        ),
    ])
}

/// `agree`, checked against what the other party computes.
fn agreement<P: Agrees>(subject: &Subject, peer: P) -> Result<Case, Error> {
    let one = |_| {
        let (own, other) = (peer.generate()?, peer.generate()?);
        Some((peer.pair(&own, &other)?, peer.agree(&peer.pair(&other, &own)?)?))
    };
    let pairs = (0..INPUTS).map(one).collect::<Option<Vec<_>>>().ok_or_else(|| broken(subject))?;
    Ok(subject.case(
        "agree",
        (&Rc::new(pairs), INPUTS),
        move |pairs, i| peer.agree(&pairs[i].0),
        |pairs, i, secret| *secret == Some(pairs[i].1),
    ))
}

/// `keygen` and `agree`, for a peer that does not sign.
fn agreement_only<P: Agrees>(subject: &Subject, peer: P) -> Result<[Case; 2], Error> {
    let other = Rc::new(peer.generate().ok_or_else(|| broken(subject))?);
    let works = move |own: &P::Key, other: &P::Key| {
        Some(peer.agree(&peer.pair(own, other)?)? == peer.agree(&peer.pair(other, own)?)?)
    };
    let keygen = subject.case(
        "keygen",
        (&other, 1),
        move |_, _| peer.generate(),
        move |other, _, key| key.as_ref().and_then(|key| works(key, other)) == Some(true),
    );
    Ok([keygen, agreement(subject, peer)?])
}
