//! The crate as its users see it.

mod field;
mod made;

use hecate_its::{Reason, Verdict};

fn reasons(verdict: &Verdict) -> Vec<Reason> {
    verdict.problems.iter().map(|problem| problem.reason).collect()
}
