//! How many times faster each suite is than the best of an elliptic family.

use serde::Serialize;

use crate::Timing;
use crate::timer::quartiles;

/// The families to beat, each with our suite that stands in where no peer has the operation.
const FAMILIES: [(&str, &str); 2] = [("p256", "ecc"), ("25519", "ristretto255")];

const OPERATIONS: [&str; 7] =
    ["verify", "agree", "sign", "keygen", "cert_extract", "decrypt", "verify_batch"];

/// A rival's time over ours.
#[derive(Clone, Debug, Serialize)]
pub struct Ratio {
    /// Our suite.
    pub name: String,
    /// Its operation.
    pub operation: String,
    /// The rival's family.
    pub family: &'static str,
    /// The fastest of that family.
    pub against: String,
    /// The ratio of their times; above 1, ours is faster.
    pub ratio: f64,
    /// The lower quartile of the ratios within each round.
    pub q1: f64,
    /// The upper quartile.
    pub q3: f64,
}

/// The ratios of every suite in a run that had peers.
pub fn ratios(timings: &[Timing]) -> Vec<Ratio> {
    let mut found = Vec::new();
    for operation in OPERATIONS {
        for ours in timings.iter().filter(|t| t.subject.kind == "suite" && t.operation == operation)
        {
            for (family, stand_in) in FAMILIES {
                let rival = rival(timings, operation, family, stand_in);
                let rival = rival.filter(|rival| !std::ptr::eq(*rival, ours));
                found.extend(rival.map(|rival| ratio(ours, rival)));
            }
        }
    }
    found
}

/// The fastest peer. A batch may also be verified one signature at a time.
fn rival<'a>(all: &'a [Timing], operation: &str, family: &str, suite: &str) -> Option<&'a Timing> {
    let does =
        |t: &&Timing| t.operation == operation || t.operation.clone() + "_batch" == operation;
    let peers = all.iter().filter(|t| t.subject.peer && t.subject.family == family).filter(does);
    let stand_in = || all.iter().filter(|t| t.subject.name == suite).find(does);
    peers.min_by(|a, b| a.us.total_cmp(&b.us)).or_else(stand_in)
}

fn ratio(ours: &Timing, rival: &Timing) -> Ratio {
    let paired = rival.rounds_us.iter().zip(&ours.rounds_us).map(|(theirs, ours)| theirs / ours);
    let [_, q1, _, q3] = quartiles(paired.collect());
    Ratio {
        name: ours.subject.name.clone(),
        operation: ours.operation.clone(),
        family: rival.subject.family,
        against: rival.subject.name.clone(),
        ratio: rival.us / ours.us,
        q1,
        q3,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Subject;

    #[test]
    fn the_rival_is_the_fastest_third_party_or_else_our_suite() {
        let timing = |subject: &Subject, operation: &str, us: f64| Timing {
            subject: subject.clone(),
            operation: operation.into(),
            bytes: None,
            us,
            min_us: us,
            q1_us: us,
            q3_us: us,
            count: 1,
            rounds_us: vec![us],
        };
        let (hecc2, ecc) = (Subject::ours("hecc2", "genus2"), Subject::ours("ecc", "p256"));
        let (slow, fast) = (Subject::peer("slow", "p256"), Subject::peer("fast", "p256"));
        let timings = [
            timing(&slow, "verify", 90.0),
            timing(&fast, "verify", 60.0),
            timing(&ecc, "verify", 30.0),
            timing(&ecc, "decrypt", 80.0),
            timing(&hecc2, "verify", 20.0),
            timing(&hecc2, "decrypt", 20.0),
            timing(&hecc2, "verify_batch", 10.0),
        ];
        let shown = |r: &Ratio| format!("{} {} {} {}", r.name, r.operation, r.against, r.ratio);
        let expected = [
            "ecc verify fast 2",
            "hecc2 verify fast 3",
            "hecc2 decrypt ecc 4",
            "hecc2 verify_batch fast 6",
        ];
        assert_eq!(ratios(&timings).iter().map(shown).collect::<Vec<_>>(), expected);
    }
}
