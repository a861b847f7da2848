//! What genus 2 would cost if it did nothing but its field multiplications, beside what it costs:
//!
//! ```text
//! cargo run --release -p hecate-bench --example floor
//! ```

use std::hint::black_box;
use std::time::Instant;

use hecate_crypto::OsRng;
use hecate_curves::Backend;
use hecate_curves::field::{Field, Fp127};
use hecate_curves::g2::{Combination, Divisor, Scalar};

/// Products and squares in one step of the ladder, and in one addition from a table.
const STEP: [f64; 2] = [11.0, 8.0];
const ADDITION: [f64; 2] = [33.0, 5.0];

/// Cycles for a product and a square in lanes, at best: 41 and 30 instructions before any carry,
/// on four floating-point pipes, for four elements.
const IN_LANES: [f64; 2] = [41.0 / 16.0, 30.0 / 16.0];

/// The least time of a call, in nanoseconds.
fn least<T>(call: impl Fn() -> T) -> f64 {
    let batch = |_| {
        let start = Instant::now();
        (0..8).for_each(|_| drop(black_box(call())));
        start.elapsed().as_secs_f64() * 1e9 / 8.0
    };
    (0..2000).map(batch).fold(f64::INFINITY, f64::min)
}

/// The time of an operation when four independent ones are always in flight.
fn throughput(operation: impl Fn(Fp127, Fp127) -> Fp127) -> f64 {
    let chains = || {
        let (mut values, factor) = black_box(([3, 5, 7, 11].map(Fp127::new), Fp127::new(!0 / 3)));
        for _ in 0..500 {
            values.iter_mut().for_each(|value| *value = operation(*value, factor));
        }
        values
    };
    least(chains) / 2000.0
}

fn main() {
    // A 64-bit multiplication waits three cycles for the last.
    let cycle = least(|| (0..3000).fold(black_box(3u64), |x, _| x.wrapping_mul(x))) / 9000.0;
    let scalar = [throughput(|a, b| a * b), throughput(|a, _| a.square())];
    println!("{:.2} GHz; product {:.2} ns, square {:.2} ns", 1.0 / cycle, scalar[0], scalar[1]);

    let (k, s) = (Scalar::random(&mut OsRng), Scalar::random(&mut OsRng));
    let (e, key) = (Scalar::from_u128(!0 / 3 * 2), Divisor::mul_base(&s));
    let sum = Combination { s: &s, e: &e, key: &key, table: None };
    for &backend in Backend::ALL.iter().filter(|backend| backend.is_available()) {
        let portable = backend == Backend::Portable;
        let rates = if portable { scalar } else { IN_LANES.map(|cycles| cycles * cycle) };
        let report = |name: &str, steps: f64, additions: f64, ns: f64| {
            let counts = [0, 1].map(|i| steps * STEP[i] + additions * ADDITION[i]);
            let floor = counts[0] * rates[0] + counts[1] * rates[1];
            println!(
                "{backend:8} {name:13} {:4}M + {:4}S: floor {:5.2} us, measured {:5.2} us, {:.2}x",
                counts[0],
                counts[1],
                floor / 1e3,
                ns / 1e3,
                ns / floor
            );
        };
        let measure = || {
            report("variable base", 250.0, 0.0, least(|| key.mul_u_bytes(black_box(&k))));
            report("s·G + e·A", 128.0, 24.0, least(|| black_box(&sum).evaluate_vartime()));
            let additions = if portable { 43.0 } else { 35.0 };
            report("fixed base", 0.0, additions, least(|| Divisor::mul_base(black_box(&k))));
        };
        backend.run(measure).expect("the back end is available");
    }
}
