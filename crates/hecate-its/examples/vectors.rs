//! Makes a small PKI and signed messages from a fixed seed, for other tools to check.
//!
//! ```sh
//! cargo run -p hecate-its --example vectors > docs/vectors/ieee1609dot2.json
//! ```

use hecate_its::{Curve, Error, Header, Holder, Recipient, SecretKey, Template, Time};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use serde_json::{Map, Value};

/// The PSID for testing.
const PSID: u64 = 127;
/// The start of 2026.
const NOW_UNIX_S: u64 = 1_767_225_600;

fn main() -> Result<(), Error> {
    println!("{:#}", vectors()?);
    Ok(())
}

pub(crate) fn vectors() -> Result<Value, Error> {
    let mut made = Map::new();
    let mut write = |name: &str, bytes: &[u8]| made.insert(name.into(), hex::encode(bytes).into());
    let rng = &mut ChaCha8Rng::seed_from_u64(1609);
    let hours_ago = |hours: u64| Time::from_unix_micros((NOW_UNIX_S - hours * 3600) * 1_000_000);
    let header = Header::new(PSID, hours_ago(0));

    let key = SecretKey::generate(Curve::BrainpoolP384r1, rng)?;
    let root =
        Holder::root(&Template::authority("Example root", hours_ago(900), 43_800), key, rng)?;
    write("root", root.certificate().as_bytes());

    let key = SecretKey::generate(Curve::NistP256, rng)?;
    let template = Template::authority("Example authority", hours_ago(800), 8760);
    let authority = Holder::new(root.issue(&template, key.public_key(), rng)?, key)?;
    write("authority", authority.certificate().as_bytes());

    let week = Template::ticket(&[PSID], hours_ago(1), 168);
    for (name, curve, template) in [
        ("p256", Curve::NistP256, week.clone()),
        ("brainpool256", Curve::BrainpoolP256r1, week.clone()),
        ("brainpool384", Curve::BrainpoolP384r1, week.clone()),
        ("expired", Curve::NistP256, Template::ticket(&[PSID], hours_ago(200), 168)),
        ("outlives", Curve::NistP256, Template::ticket(&[PSID], hours_ago(1), 9000)),
    ] {
        let key = SecretKey::generate(curve, rng)?;
        let car = Holder::new(authority.issue(&template, key.public_key(), rng)?, key)?;
        write(name, &car.sign(b"hello", &header, rng)?);
    }

    let request = SecretKey::generate(Curve::NistP256, rng)?;
    let reply = authority.issue_implicit(&week, request.public_key(), rng)?;
    let car = Holder::accept(&reply, &request, authority.certificate())?;
    let signed = car.sign(b"hello", &header, rng)?;
    write("implicit", &signed);
    write("recipient_key", request.as_bytes());
    write("encrypted", &Recipient::response_key(request.public_key())?.encrypt(&signed, rng)?);
    Ok(made.into())
}
