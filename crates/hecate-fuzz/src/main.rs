//! libFuzzer's entry. `scripts/fuzz` names the target and its corpus in the environment.

#![no_main]
#![allow(missing_docs)]

use std::env::var;
use std::sync::LazyLock;

use hecate_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = var("HECATE_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        TARGETS.iter().for_each(|target| println!("{}", target.name));
        std::process::exit(if name.is_empty() { 0 } else { 2 })
    })
});

libfuzzer_sys::fuzz_target!(
    init: {
        for (i, seed) in (TARGET.seeds)().iter().enumerate() {
            if let Ok(corpus) = var("HECATE_FUZZ_CORPUS") {
                std::fs::write(format!("{corpus}/seed-{i}"), seed).unwrap();
            }
        }
    },
    |bytes: &[u8]| {
        (TARGET.run)(bytes);
    }
);
