//! The ratios of `hecate bench --peers` without Python, for whoever tunes the arithmetic:
//!
//! ```text
//! cargo run --release -p hecate-bench --example peers -- hecc2 hecc3
//! ```

use hecate_bench::{Error, peer_cases, portable_cases, ratios, suite_cases, time};

fn main() -> Result<(), Error> {
    let (mut cases, _) = peer_cases()?;
    let rivals = ["ecc", "ristretto255"].map(String::from);
    for name in rivals.into_iter().chain(std::env::args().skip(1)) {
        let suite = hecate_crypto::suite(&name)?;
        cases.extend(suite_cases(&suite)?);
        cases.extend(portable_cases(&suite)?);
    }
    let timings = time(cases, 51, |_| true)?;
    for t in &timings {
        let (name, operation) = (&t.subject.name, &t.operation);
        println!("{name:16} {operation:14} {:8.2} us (least {:.2})", t.us, t.min_us);
    }
    for r in ratios(&timings) {
        let (name, operation, against) = (r.name, r.operation, r.against);
        println!(
            "{name:16} {operation:14} {:5.2} ({:.2} to {:.2}) over {against}",
            r.ratio, r.q1, r.q3
        );
    }
    Ok(())
}
