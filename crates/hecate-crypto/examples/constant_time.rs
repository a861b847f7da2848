//! Runs every operation on secrets that Valgrind takes for undefined memory, so that it reports
//! each branch and each address that depends on one. `scripts/checks/constant-time.sh` drives it.
//!
//! ```text
//! constant_time backends               the back ends that can run here
//! constant_time BACKEND SUITE          the operations, which must give no report
//! constant_time BACKEND SUITE CONTROL  a deliberate leak, which must give one
//! ```

use std::convert::Infallible;
use std::error::Error;
use std::hint::black_box;

use hecate_crypto::{Claims, OsRng, Role, Suite};
use hecate_curves::Backend;
use hecate_curves::secret::{classify, declassify, declassify_in_place};
use rand_core::{TryCryptoRng, TryRng};

type Outcome = Result<(), Box<dyn Error>>;

const CHECKED: &str = "this program checks the result";

fn main() -> Outcome {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [command] if command == "backends" => {
            let available = Backend::ALL.iter().filter(|backend| backend.is_available());
            available.for_each(|backend| println!("{backend}"));
            Ok(())
        }
        [backend, suite, control @ ..] => {
            let suite = hecate_crypto::suite(suite)?;
            backend.parse::<Backend>()?.run(|| match control.first() {
                None => (0..3).try_for_each(|_| operations(&*suite)),
                Some(control) => leak(&*suite, control),
            })?
        }
        _ => Err("usage: constant_time backends | BACKEND SUITE [CONTROL]".into()),
    }
}

fn operations(suite: &dyn Suite) -> Outcome {
    let rng = &mut SecretRng;
    let authority = suite.generate_key(rng)?;
    let request = suite.generate_key(rng)?;
    let root = authority.public_key();

    let claims = Claims {
        role: Role::Vehicle,
        issuer: Claims::issuer_id(root),
        not_before: 0,
        not_after: 1,
        linkage: [0; 9],
    };
    let issued = suite.issue_certificate(&authority, request.public_key(), &claims, rng)?;
    let key = suite.accept_certificate(root, &request, &issued)?;
    let key = suite.load_secret_key(&suite.export_secret_key(&key)?)?;
    let public = suite.extract_key(root, &issued.certificate)?;

    suite.verify(&public, b"message", &suite.sign(&key, b"message", rng)?)?;

    let shared = [*suite.agree(&key, root)?, *suite.agree(&authority, &public)?];
    black_box(suite.derive("session", &[&shared[0]]));
    let [ours, theirs] = declassify(shared, CHECKED);
    assert_eq!(ours, theirs);

    const MESSAGE: [u8; 40] = [7; 40];
    let mut message = MESSAGE;
    classify(&mut message);
    let mut ciphertext = suite.encrypt(&public, &message, rng)?;
    let mut plaintext = suite.decrypt(&key, &ciphertext)?;
    declassify_in_place(plaintext.as_mut_slice(), CHECKED);
    assert_eq!(plaintext, MESSAGE);
    *ciphertext.last_mut().ok_or("no ciphertext")? ^= 1;
    assert!(suite.decrypt(&key, &ciphertext).is_err());
    Ok(())
}

/// Both controls leak an agreed secret. So they also show that the marks survive the arithmetic.
fn leak(suite: &dyn Suite, control: &str) -> Outcome {
    let (key, peer) = (suite.generate_key(&mut SecretRng)?, suite.generate_key(&mut OsRng)?);
    let secret = suite.agree(&key, peer.public_key())?[0];
    match control {
        "branch" => (0..secret).for_each(|round| _ = black_box(round)),
        "address" => _ = black_box(black_box(&[0u8; 256])[usize::from(secret)]),
        _ => return Err("the controls are branch and address".into()),
    }
    Ok(())
}

/// The operating system's randomness, marked as secret. Every key and nonce comes from it.
struct SecretRng;

impl TryRng for SecretRng {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        rand_core::utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        rand_core::utils::next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        OsRng.try_fill_bytes(bytes)?;
        classify(bytes);
        Ok(())
    }
}

impl TryCryptoRng for SecretRng {}
