//! What must hold in every suite.

use std::convert::Infallible;

use hecate_crypto::{Certificate, Error, Issued, SUITE_NAMES, Signed, suite};
use rand_chacha::rand_core::{TryCryptoRng, TryRng};

use crate::{claims, rng, secure};

/// The bytes with one bit flipped, for every bit; of long strings, for a spread of 512.
fn flips(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let step = if bytes.len() <= 100 { 1 } else { (bytes.len() / 64) | 1 };
    (0..8 * bytes.len()).step_by(step).map(|bit| {
        let mut flipped = bytes.to_vec();
        flipped[bit / 8] ^= 1 << (bit % 8);
        flipped
    })
}

fn resized(bytes: &[u8]) -> [Vec<u8>; 3] {
    [vec![], bytes[..bytes.len() - 1].to_vec(), [bytes, &[0]].concat()]
}

/// A broken generator.
struct Stuck(u8);

impl TryRng for Stuck {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(u32::from_le_bytes([self.0; 4]))
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(u64::from_le_bytes([self.0; 8]))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.fill(self.0);
        Ok(())
    }
}

impl TryCryptoRng for Stuck {}

#[test]
fn a_whole_exchange_works_at_the_stated_sizes() {
    for suite in secure().chain([suite("none").unwrap()]) {
        let (info, rng) = (suite.info(), &mut rng(1));
        let (authority, request) = (suite.generate_key(rng), suite.generate_key(rng));
        let (authority, request) = (authority.unwrap(), request.unwrap());
        let root = suite.load_public_key(authority.public_key().as_bytes()).unwrap();
        let issued = suite.issue_certificate(&authority, request.public_key(), &claims(&root), rng);
        let issued = issued.unwrap();
        let key = suite.accept_certificate(&root, &request, &issued).unwrap();
        let certificate = Certificate::from_bytes(issued.certificate.as_bytes()).unwrap();
        let named = suite.extract_key(&root, &certificate).unwrap();
        let signature = suite.sign(&key, b"ice ahead", rng).unwrap();
        suite.verify(&named, b"ice ahead", &signature).unwrap();
        suite.verify(&suite.precompute(&named).unwrap(), b"ice ahead", &signature).unwrap();

        let receiver = suite.generate_kem_key(rng).unwrap();
        let address = suite.load_kem_key(receiver.public_key().as_bytes()).unwrap();
        let (secret, encapsulation) = suite.encapsulate(&address, rng).unwrap();
        assert_eq!(suite.decapsulate(&receiver, &encapsulation).unwrap(), secret);
        let sealed = suite.seal(&secret, 7, b"header", b"body").unwrap();
        assert_eq!(suite.open(&secret, 7, b"header", &sealed).unwrap(), b"body");
        for message in [&[][..], &[9; 1000]] {
            let ciphertext = suite.encrypt(&address, message, rng).unwrap();
            assert_eq!(suite.decrypt(&receiver, &ciphertext).unwrap(), message);
        }

        assert_eq!(named.as_bytes().len(), info.public_key_bytes);
        assert_eq!(signature.len(), info.signature_bytes);
        assert_eq!(address.as_bytes().len(), info.kem_key_bytes);
        assert_eq!(encapsulation.len(), info.encapsulation_bytes);
        assert_eq!(certificate.as_bytes().len(), info.certificate_bytes);
        assert_eq!(issued.reply.len(), info.reply_bytes);
        assert_eq!(sealed.len(), 4 + info.tag_bytes);
    }
}

#[test]
fn an_altered_signature_message_or_key_is_refused() {
    for suite in secure() {
        let (name, rng) = (&suite.info().name, &mut rng(2));
        let key = suite.generate_key(rng).unwrap();
        let (public, signature) = (key.public_key(), suite.sign(&key, b"stop", rng).unwrap());
        for altered in flips(&signature).chain(resized(&signature)) {
            let verdict = suite.verify(public, b"stop", &altered);
            assert_eq!(verdict, Err(Error::InvalidSignature), "{name}");
        }
        assert!(flips(b"stop").all(|message| suite.verify(public, &message, &signature).is_err()));
        for other in flips(public.as_bytes()).filter_map(|key| suite.load_public_key(&key).ok()) {
            assert!(suite.verify(&other, b"stop", &signature).is_err(), "{name}");
        }
        assert!(resized(public.as_bytes()).iter().all(|key| suite.load_public_key(key).is_err()));
    }
}

#[test]
fn an_altered_ciphertext_is_refused() {
    for suite in secure() {
        let (name, rng) = (&suite.info().name, &mut rng(3));
        let key = suite.generate_kem_key(rng).unwrap();
        let ciphertext = suite.encrypt(key.public_key(), b"join", rng).unwrap();
        for altered in flips(&ciphertext).chain(resized(&ciphertext)) {
            assert_eq!(suite.decrypt(&key, &altered), Err(Error::InvalidCiphertext), "{name}");
        }
        let secret = suite.derive("test", &[b"input"]);
        let sealed = suite.seal(&secret, 1, b"to A", b"go").unwrap();
        assert!(suite.open(&secret, 2, b"to A", &sealed).is_err());
        assert!(suite.open(&secret, 1, b"to B", &sealed).is_err());
    }
}

#[test]
fn an_altered_certificate_or_reply_gives_no_working_key() {
    for suite in secure() {
        let (name, rng) = (&suite.info().name, &mut rng(4));
        let [authority, request, other] = [(); 3].map(|()| suite.generate_key(rng).unwrap());
        let root = authority.public_key();
        let issued = suite.issue_certificate(&authority, request.public_key(), &claims(root), rng);
        let issued = issued.unwrap();
        let key = suite.accept_certificate(root, &request, &issued).unwrap();
        for altered in flips(issued.certificate.as_bytes()) {
            let named = Certificate::from_bytes(&altered).and_then(|c| suite.extract_key(root, &c));
            assert_ne!(named.as_ref(), Ok(key.public_key()), "{name}");
        }
        for reply in flips(&issued.reply).step_by(5).chain([[&issued.reply[..], &[0]].concat()]) {
            let altered = Issued { reply, ..issued.clone() };
            assert!(suite.accept_certificate(root, &request, &altered).is_err(), "{name}");
        }
        assert!(suite.accept_certificate(root, &other, &issued).is_err(), "{name}");
        assert!(suite.accept_certificate(other.public_key(), &request, &issued).is_err(), "{name}");
    }
}

#[test]
fn a_batch_names_each_bad_signature() {
    let foreign = suite("none").unwrap().generate_key(&mut rng(0)).unwrap();
    for suite in secure() {
        let rng = &mut rng(5);
        let mut entries: Vec<_> = (0..21u8)
            .map(|i| {
                let key = suite.generate_key(rng).unwrap();
                (key.public_key().clone(), [i], suite.sign(&key, &[i], rng).unwrap())
            })
            .collect();
        entries[0].2[0] ^= 1;
        entries[3].0 = foreign.public_key().clone();
        entries[4].2.pop();
        entries[9].0 = suite.precompute(&entries[9].0).unwrap();
        entries[11].2.fill(0xff);
        entries[12].2.fill(0);
        entries[20].1 = [0];
        let batch: Vec<_> = entries
            .iter()
            .map(|(key, message, signature)| Signed { key, message, signature })
            .collect();
        let expected = (0..21).map(|i| match i {
            3 => Err(Error::WrongKey),
            0 | 4 | 11 | 12 | 20 => Err(Error::InvalidSignature),
            _ => Ok(()),
        });
        let expected: Vec<_> = expected.collect();
        for length in [0, 1, 2, 8, 9, 21] {
            let verdicts = suite.verify_batch(&batch[..length]);
            assert_eq!(verdicts, expected[..length], "{}", suite.info().name);
        }
    }
}

#[test]
fn stored_keys_load_and_foreign_keys_do_not_work() {
    for ours in secure() {
        let rng = &mut rng(6);
        for key in [ours.generate_key(rng).unwrap(), ours.generate_kem_key(rng).unwrap()] {
            let stored = ours.export_secret_key(&key).unwrap();
            let again = suite(&ours.info().name).unwrap();
            assert_eq!(again.load_secret_key(&stored).unwrap().public_key(), key.public_key());
            assert_eq!(again.export_secret_key(&key).unwrap(), stored);
            assert!(resized(&stored).iter().all(|bytes| ours.load_secret_key(bytes).is_err()));
            // Any bytes are a lattice scheme's seed, but not any are a group's scalar.
            for fill in [0, 0xff].into_iter().filter(|_| ours.plain_elgamal().is_some()) {
                assert!(ours.load_secret_key(&vec![fill; stored.len()]).is_err());
            }
            for theirs in secure().filter(|theirs| theirs.info() != ours.info()) {
                assert_eq!(theirs.sign(&key, b"", rng), Err(Error::WrongKey));
                assert_eq!(theirs.encrypt(key.public_key(), b"", rng), Err(Error::WrongKey));
            }
        }
    }
}

#[test]
fn groups_agree_and_carry_plain_elgamal() {
    let mut groups = 0;
    for suite in secure() {
        let Some(elgamal) = suite.plain_elgamal() else { continue };
        groups += 1;
        let rng = &mut rng(7);
        let [a, b, c] = [(); 3].map(|()| suite.generate_kem_key(rng).unwrap());
        let shared = suite.agree(&a, b.public_key()).unwrap();
        assert_eq!(shared, suite.agree(&b, a.public_key()).unwrap());
        assert_ne!(shared, suite.agree(&a, c.public_key()).unwrap());
        let longest = elgamal.capacity();
        for message in [vec![], vec![0; 3], vec![0xff; longest], b"hazard\0".to_vec()] {
            let encoded = elgamal.encode(&message).unwrap();
            let ciphertext = elgamal.encrypt(a.public_key(), &encoded, rng).unwrap();
            let read = |key| elgamal.decode(&elgamal.decrypt(key, &ciphertext)?);
            assert_eq!(read(&a).as_ref(), Ok(&message));
            assert_ne!(read(&b), Ok(message));
        }
        assert_eq!(elgamal.encode(&vec![1; longest + 1]).err(), Some(Error::MessageTooLong));
    }
    assert!(groups >= 2);
}

#[test]
fn a_stuck_generator_neither_repeats_a_nonce_nor_hangs() {
    // ECDSA's r shows its nonce; the other suites take theirs from the same code.
    let ecc = suite("ecc").unwrap();
    let key = ecc.generate_key(&mut rng(8)).unwrap();
    let r = |message, byte| ecc.sign(&key, message, &mut Stuck(byte)).unwrap()[..32].to_vec();
    assert_ne!(r(b"left", 0), r(b"right", 0));
    assert_ne!(r(b"left", 0), r(b"left", 1));
    assert_eq!(ecc.generate_key(&mut Stuck(0)).err(), Some(Error::Randomness));
}

#[test]
fn derivation_keeps_labels_and_inputs_apart() {
    let suite = suite("ristretto255").unwrap();
    let secret = suite.derive("a", &[b"bc", b"d"]);
    assert_ne!(secret, suite.derive("a", &[b"b", b"cd"]));
    assert_ne!(secret, suite.derive("b", &[b"bc", b"d"]));
    assert_eq!(suite.seal(&secret, 0, b"", &vec![0; 1 << 24]), Err(Error::MessageTooLong));
}

#[test]
fn names_select_their_suites() {
    for name in SUITE_NAMES {
        assert_eq!(suite(name).unwrap().info().name, *name);
    }
    let message = suite("rsa").err().unwrap().to_string();
    assert!(message.contains("\"rsa\"") && message.contains("ristretto255"), "{message}");
}
