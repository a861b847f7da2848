//! IEEE 1609.2: messages, certificates and ciphertexts, and the captures that hold them.

use std::sync::LazyLock;

use hecate_its::capture::Capture;
use hecate_its::{
    Certificate, Curve, Header, Holder, Recipient, SecretKey, SignedMessage, Template, Time,
    Verifier,
};

use crate::{rng, with_file};

const PAYLOAD: &[u8] = b"a CAM";

struct Fixture {
    root: Certificate,
    recipient: (Recipient, SecretKey),
    /// A signed message for each curve, then a certificate, then a ciphertext.
    samples: Vec<Vec<u8>>,
}

static FIXTURE: LazyLock<Fixture> = LazyLock::new(|| {
    let (rng, now) = (&mut rng(), Time::from_unix_micros(1_800_000_000_000_000));
    let key = SecretKey::generate(Curve::NistP256, rng).unwrap();
    let root = Holder::root(&Template::authority("root", now, 8760), key, rng).unwrap();
    let mut samples = Vec::new();
    for curve in [Curve::NistP256, Curve::BrainpoolP256r1, Curve::BrainpoolP384r1] {
        let key = SecretKey::generate(curve, rng).unwrap();
        let template = Template::ticket(&[36], now, 168).with_permission(37, &[1, 2]);
        let car = Holder::new(root.issue(&template, key.public_key(), rng).unwrap(), key).unwrap();
        samples.push(car.sign(PAYLOAD, &Header::new(36, now), rng).unwrap());
    }
    let key = SecretKey::generate(Curve::NistP256, rng).unwrap();
    let recipient = Recipient::response_key(key.public_key()).unwrap();
    samples.push(root.certificate().as_bytes().to_vec());
    samples.push(recipient.encrypt(&samples[0], rng).unwrap());
    Fixture { root: root.certificate().clone(), recipient: (recipient, key), samples }
});

fn verifier() -> Verifier {
    let mut verifier = Verifier::default();
    verifier.trust(FIXTURE.root.clone());
    verifier
}

/// Nothing is trusted or decrypted but what was signed or encrypted.
pub(crate) fn message(bytes: &[u8]) -> bool {
    let mut accepted = false;
    if let Ok(message) = SignedMessage::from_bytes(bytes) {
        accepted = verifier().verify(&message).is_trusted();
        assert!(!accepted || (message.psid(), message.payload()) == (36, Some(PAYLOAD)));
    }
    if let Ok(certificate) = Certificate::from_bytes(bytes) {
        assert_eq!(Certificate::from_bytes(certificate.as_bytes()).unwrap().id(), certificate.id());
        accepted |= verifier().verify_certificate(&certificate).is_trusted();
    }
    let (recipient, key) = &FIXTURE.recipient;
    if let Ok(plaintext) = recipient.decrypt(key, bytes) {
        assert_eq!(plaintext, FIXTURE.samples[0]);
        accepted = true;
    }
    accepted
}

pub(crate) fn message_seeds() -> Vec<Vec<u8>> {
    FIXTURE.samples.clone()
}

pub(crate) fn capture(bytes: &[u8]) -> bool {
    let capture = with_file(bytes, |path| Capture::read(path));
    capture.is_ok_and(|capture| capture.verify(&mut verifier(), || true).is_some())
}

/// One message as itself, in hexadecimal, in pcap and in pcapng.
pub(crate) fn capture_seeds() -> Vec<Vec<u8>> {
    let message = &FIXTURE.samples[0];
    let hex: String = message.iter().map(|byte| format!("{byte:02x}")).collect();
    let mut frame = [&[0xff; 12][..], &[0x89, 0x47, 0x12, 0, 5, 1], message].concat();
    let size = frame.len() as u32;
    let words = |words: &[u32]| words.iter().flat_map(|w| w.to_le_bytes()).collect::<Vec<_>>();
    let pcap = [words(&[0xa1b2_c3d4, 0x4_0002, 0, 0, 65535, 1, 0, 0, size, size]), frame.clone()];
    frame.resize(frame.len().next_multiple_of(4), 0);
    let block = 32 + frame.len() as u32;
    let pcapng = [
        words(&[0x0a0d_0d0a, 28, 0x1a2b_3c4d, 1, !0, !0, 28]),
        words(&[1, 20, 1, 65535, 20]),
        words(&[6, block, 0, 0, 0, size, size]),
        frame,
        words(&[block]),
    ];
    vec![message.clone(), format!("{hex}\n{hex}\n").into(), pcap.concat(), pcapng.concat()]
}
