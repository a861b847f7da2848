//! Keys, signatures, ciphertexts and certificates of every suite. A secure suite accepts nothing
//! that its keys did not make.

use std::sync::LazyLock;

use hecate_crypto::{
    Certificate, Claims, Issued, PublicKey, Role, SUITE_NAMES, SecretKey, SharedSuite, Signed,
};

use crate::{choose, rng};

const MESSAGE: &[u8] = b"ice ahead";

type Decoder = fn(&Fixture, &[u8]) -> bool;

/// Each decoder, in the order of [`Fixture::genuine`].
const DECODERS: [Decoder; 7] =
    [public_key, kem_key, secret_key, signature, ciphertext, certificate, reply];

static FIXTURES: LazyLock<Vec<Fixture>> =
    LazyLock::new(|| SUITE_NAMES.iter().map(|name| Fixture::new(name)).collect());

struct Fixture {
    suite: SharedSuite,
    root: PublicKey,
    request: SecretKey,
    issued: Issued,
    key: SecretKey,
    known: PublicKey,
    kem: SecretKey,
    signature: Vec<u8>,
    ciphertext: Vec<u8>,
}

impl Fixture {
    fn new(name: &str) -> Self {
        let (suite, rng) = (hecate_crypto::suite(name).unwrap(), &mut rng());
        let [authority, request] = [(); 2].map(|()| suite.generate_key(rng).unwrap());
        let root = authority.public_key().clone();
        let issuer = Claims::issuer_id(&root);
        let claims =
            Claims { role: Role::Vehicle, issuer, not_before: 1, not_after: 2, linkage: [3; 9] };
        let issued =
            suite.issue_certificate(&authority, request.public_key(), &claims, rng).unwrap();
        let key = suite.accept_certificate(&root, &request, &issued).unwrap();
        let known = suite.precompute(key.public_key()).unwrap();
        let kem = suite.generate_kem_key(rng).unwrap();
        let signature = suite.sign(&key, MESSAGE, rng).unwrap();
        let ciphertext = suite.encrypt(kem.public_key(), MESSAGE, rng).unwrap();
        Self { suite, root, request, issued, key, known, kem, signature, ciphertext }
    }

    fn genuine(&self) -> [Option<Vec<u8>>; 7] {
        [
            Some(self.key.public_key().as_bytes().to_vec()),
            Some(self.kem.public_key().as_bytes().to_vec()),
            self.suite.export_secret_key(&self.key).ok().map(|bytes| bytes.to_vec()),
            Some(self.signature.clone()),
            Some(self.ciphertext.clone()),
            Some(self.issued.certificate.as_bytes().to_vec()),
            Some(self.issued.reply.clone()),
        ]
    }

    /// Passes on a verdict, after checking that a secure suite accepted only the genuine bytes.
    fn only(&self, accepted: bool, bytes: &[u8], genuine: &[u8]) -> bool {
        assert!(
            !accepted || self.suite.info().weak || bytes == genuine,
            "{}",
            self.suite.info().name
        );
        accepted
    }

    fn verifies_under(&self, key: &PublicKey) -> bool {
        self.suite.verify(key, MESSAGE, &self.signature).is_ok()
    }
}

/// The first two bytes choose the suite and the decoder.
pub(crate) fn run(input: &[u8]) -> bool {
    let [suite, decoder, bytes @ ..] = input else { return false };
    choose(&DECODERS, *decoder)(choose(&FIXTURES, *suite), bytes)
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let seeds = FIXTURES.iter().zip(0..).flat_map(|(fixture, i)| {
        let genuine = fixture.genuine().into_iter().zip(0..);
        genuine.filter_map(move |(bytes, j)| Some([vec![i, j], bytes?].concat()))
    });
    seeds.collect()
}

fn public_key(f: &Fixture, bytes: &[u8]) -> bool {
    let Ok(key) = f.suite.load_public_key(bytes) else { return false };
    let accepted = f.verifies_under(&key);
    assert_eq!(f.verifies_under(&f.suite.precompute(&key).unwrap()), accepted);
    f.only(accepted, bytes, f.known.as_bytes())
}

fn kem_key(f: &Fixture, bytes: &[u8]) -> bool {
    let Ok(key) = f.suite.load_kem_key(bytes) else { return false };
    let _ = f.suite.agree(&f.kem, &key);
    f.suite.encapsulate(&key, &mut rng()).is_ok()
}

fn secret_key(f: &Fixture, bytes: &[u8]) -> bool {
    let Ok(key) = f.suite.load_secret_key(bytes) else { return false };
    assert!(f.suite.info().weak || *f.suite.export_secret_key(&key).unwrap() == bytes);
    if let Ok(signature) = f.suite.sign(&key, MESSAGE, &mut rng()) {
        // A damaged lattice key may still decode, so only groups promise this.
        let valid = f.suite.verify(key.public_key(), MESSAGE, &signature).is_ok();
        assert!(valid || f.suite.info().weak || f.suite.info().reply_bytes == 0);
    }
    true
}

/// Alone, under a key with a table, and in a batch: all must give one verdict.
fn signature(f: &Fixture, bytes: &[u8]) -> bool {
    let verdict = f.suite.verify(f.key.public_key(), MESSAGE, bytes);
    assert_eq!(f.suite.verify(&f.known, MESSAGE, bytes), verdict);
    let good = Signed { key: f.key.public_key(), message: MESSAGE, signature: &f.signature };
    let tried = Signed { signature: bytes, ..good };
    let batch = [good, tried, good, Signed { key: &f.known, ..tried }, good];
    assert_eq!(
        f.suite.verify_batch(&batch),
        [Ok(()), verdict.clone(), Ok(()), verdict.clone(), Ok(())]
    );
    f.only(verdict.is_ok(), bytes, &f.signature)
}

fn ciphertext(f: &Fixture, bytes: &[u8]) -> bool {
    if let Some(plain) = f.suite.plain_elgamal() {
        let pair = &bytes[..bytes.len().min(2 * f.suite.info().kem_key_bytes)];
        let _ = plain.decrypt(&f.kem, pair).and_then(|encoded| plain.decode(&encoded));
    }
    f.only(f.suite.decrypt(&f.kem, bytes).is_ok(), bytes, &f.ciphertext)
}

fn certificate(f: &Fixture, bytes: &[u8]) -> bool {
    let Ok(certificate) = Certificate::from_bytes(bytes) else { return false };
    assert_eq!(Certificate::new(certificate.claims(), certificate.credential()), certificate);
    let accepted =
        f.suite.extract_key(&f.root, &certificate).is_ok_and(|key| f.verifies_under(&key));
    f.only(accepted, bytes, f.issued.certificate.as_bytes())
}

fn reply(f: &Fixture, bytes: &[u8]) -> bool {
    let issued = Issued { reply: bytes.to_vec(), ..f.issued.clone() };
    f.only(f.suite.accept_certificate(&f.root, &f.request, &issued).is_ok(), bytes, &f.issued.reply)
}
