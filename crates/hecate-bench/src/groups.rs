//! The primitives by which papers count a scheme's cost.

use std::rc::Rc;
use std::sync::Arc;

use hecate_groups::{Element, Primitives, group, pairing};
use sha2::{Digest, Sha512};

use crate::case::random_strings;
use crate::{Case, MESSAGE_BYTES, Subject};

const INPUTS: usize = 16;
const DOMAIN: &[u8] = b"bench";

struct Bench {
    group: Arc<dyn Primitives>,
    messages: Vec<Vec<u8>>,
    scalars: Vec<Vec<u8>>,
    /// Each scalar's multiple of the generator, and its encoding.
    elements: Vec<(Element, Vec<u8>)>,
}

impl Bench {
    fn new(name: &str) -> Option<Rc<Self>> {
        let group = group(name)?;
        let last = group.last_scalar();
        let mut scalars = random_strings(INPUTS, last.len());
        scalars.iter_mut().for_each(|k| k[last.len() - 1] %= last[last.len() - 1]);
        let with_bytes = |element| {
            let bytes = group.encode(&element);
            (element, bytes)
        };
        let elements = scalars.iter().map(|k| with_bytes(group.mul_base(k))).collect();
        let messages = random_strings(INPUTS, MESSAGE_BYTES);
        Some(Rc::new(Self { group, messages, scalars, elements }))
    }

    fn element(&self, i: usize) -> &Element {
        &self.elements[i % INPUTS].0
    }

    fn scalar(&self, i: usize) -> &[u8] {
        &self.scalars[i % INPUTS]
    }
}

/// The cases of a group, if there is one of this name. Each is checked by another way to its result.
pub fn group_cases(name: &str) -> Option<Vec<Case>> {
    let subject = Subject { kind: "group", ..Subject::ours(name, family(name)) };
    let bench = Bench::new(name)?;
    let inputs = (&bench, INPUTS);
    let case = |operation, call: fn(&Bench, usize) -> Element, other: &dyn Fn(usize) -> Element| {
        let expected: Vec<_> = (0..INPUTS).map(|i| bench.group.encode(&other(i))).collect();
        subject.case(operation, inputs, call, move |b, i, ours| b.group.encode(ours) == expected[i])
    };
    let (b, g) = (&*bench, &bench.group);
    let minus = |i| g.negate(b.element(i));
    let hashes: Vec<_> = b.messages.iter().map(Sha512::digest).collect();
    let mut cases = vec![
        case("base_mul", |b, i| b.group.mul_base(b.scalar(i)), &|i| {
            g.mul(b.scalar(i), &g.mul_base(&[1]))
        }),
        case("scalar_mul", |b, i| b.group.mul(b.scalar(i), b.element(i + 1)), &|i| {
            g.mul(b.scalar(i + 1), b.element(i))
        }),
        case("point_add", |b, i| b.group.add(b.element(i), b.element(i + 1)), &|i| {
            g.negate(&g.add(&minus(i + 1), &minus(i)))
        }),
        // Some hashes try until they succeed, so one call takes in all the messages.
        subject
            .case(
                "hash_to_group",
                (&bench, 1),
                |b, _| b.messages.iter().map(|text| b.group.hash(DOMAIN, text)).collect::<Vec<_>>(),
                |b, _, all| all.iter().all(|one| b.group.decode(&b.group.encode(one)).is_some()),
            )
            .per(INPUTS),
        subject.case(
            "load_element",
            inputs,
            |b, i| b.group.decode(&b.elements[i].1),
            |b, i, element| element.iter().any(|ours| b.group.encode(ours) == b.elements[i].1),
        ),
        subject.case(
            "hash_to_scalar",
            inputs,
            |b, i| Sha512::digest(&b.messages[i]),
            move |_, i, hash| *hash == hashes[i],
        ),
    ];
    if name == "bls12-381" {
        cases.push(pairing_case(&subject, &bench)?);
    }
    Some(cases)
}

/// Checked against e(G₁, G₂) raised to both scalars.
fn pairing_case(subject: &Subject, first: &Rc<Bench>) -> Option<Case> {
    let (second, target) = (Bench::new("bls12-381-g2")?, group("bls12-381-gt")?);
    let power = |i| target.encode(&target.mul(first.scalar(i), &target.mul_base(second.scalar(i))));
    let expected: Vec<_> = (0..INPUTS).map(power).collect();
    Some(subject.case(
        "pairing",
        (first, INPUTS),
        move |first, i| pairing(first.element(i), second.element(i)),
        move |_, i, value| target.encode(value) == expected[i],
    ))
}

fn family(group: &str) -> &'static str {
    match group {
        "p256" => "p256",
        "ristretto255" => "25519",
        "g2-gs127" => "genus2",
        "g3-p127" => "genus3",
        _ => "pairing",
    }
}
