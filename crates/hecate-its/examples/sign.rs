//! Writes a small PKI and signed messages into a folder, for `hecate verify` and other tools.
//!
//! ```sh
//! cargo run -p hecate-its --example sign -- demo
//! hecate verify demo/p256.oer --trust demo/root.oer --certificate demo/authority.oer
//! ```

use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use hecate_crypto::OsRng;
use hecate_its::{Curve, Header, Holder, Recipient, SecretKey, Template, Time};

const PSID: u64 = 127;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: sign FOLDER")?);
    std::fs::create_dir(&folder)?;
    let write =
        |name: &str, bytes: &[u8]| std::fs::write(folder.join(format!("{name}.oer")), bytes);
    let rng = &mut OsRng;
    let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_micros() as u64;
    let hours_ago = |hours: u64| Time::from_unix_micros(now - hours * 3_600_000_000);
    let header = Header::new(PSID, hours_ago(0));

    let key = SecretKey::generate(Curve::BrainpoolP384r1, rng)?;
    let root =
        Holder::root(&Template::authority("Example root", hours_ago(900), 43_800), key, rng)?;
    write("root", root.certificate().as_bytes())?;

    let key = SecretKey::generate(Curve::NistP256, rng)?;
    let template = Template::authority("Example authority", hours_ago(800), 8760);
    let authority = Holder::new(root.issue(&template, key.public_key(), rng)?, key)?;
    write("authority", authority.certificate().as_bytes())?;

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
        write(name, &car.sign(b"hello", &header, rng)?)?;
    }

    let request = SecretKey::generate(Curve::NistP256, rng)?;
    let reply = authority.issue_implicit(&week, request.public_key(), rng)?;
    let car = Holder::accept(&reply, &request, authority.certificate())?;
    let signed = car.sign(b"hello", &header, rng)?;
    write("implicit", &signed)?;
    write("encrypted", &Recipient::response_key(request.public_key())?.encrypt(&signed, rng)?)?;
    Ok(())
}
