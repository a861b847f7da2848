//! The known answers in the outside data, on each back end.

use num_bigint::BigUint;
use serde_json::Value;

use super::on_each_backend;
use crate::backend::genus2::ladder;
use crate::field::{Field, Fp127};
use crate::g2::{Divisor, Scalar};

fn elements(list: &Value) -> Vec<Fp127> {
    let element = |x: &Value| Fp127::new(x.as_str().unwrap().parse().unwrap());
    list.as_array().unwrap().iter().map(element).collect()
}

fn check(case: &Value) {
    let divisor = |name: &str| {
        let (u, v) = (elements(&case[name]["u"]), elements(&case[name]["v"]));
        Divisor::from_mumford_vartime(&u, &v).unwrap()
    };
    let bytes = |name: &str| hex::decode(case[name].as_str().unwrap()).unwrap();
    let k = || case["k"].as_str().unwrap().parse::<BigUint>().unwrap();
    let ours = match case["op"].as_str().unwrap() {
        "add" => divisor("a").add_vartime(&divisor("b")),
        "mul" if divisor("a") == Divisor::GENERATOR => {
            Divisor::mul_base(&Scalar::from_bytes_mod_order(&k().to_bytes_le()))
        }
        "mul" => divisor("a").mul_vartime(&k().to_u64_digits()),
        // This one need not lie in the subgroup, so it only has to carry the message.
        "embed" => {
            assert_eq!(divisor("result").unembed().unwrap()[..], bytes("message"));
            divisor("result")
        }
        "reject" => return assert_eq!(Divisor::from_bytes_vartime(&bytes("bytes")), None),
        "kummer" => {
            let usual = |[x, y, z, t]: [Fp127; 4]| [-x, y, z, t].map(|c| c * (-x).invert());
            let image = divisor("a").image().unwrap();
            let [product, _] = ladder(&image, &k().to_u64_digits(), k().bits() as usize);
            assert_eq!(usual(image)[..], elements(&case["image_a"]));
            return assert_eq!(usual(product)[..], elements(&case["image_result"]));
        }
        other => panic!("unknown operation {other}"),
    };
    assert_eq!(ours, divisor("result"), "{}", case["name"]);
    assert_eq!(ours.to_bytes_vartime()[..], bytes("bytes"));
    assert_eq!(Divisor::from_bytes_vartime(&bytes("bytes")), Some(ours));
}

#[test]
fn every_vector_passes() {
    let Some(path) = hecate_testkit::shared("curves/vectors.json") else { return };
    let file: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let cases = file["vectors"]["g2-gs127"].as_array().unwrap();
    assert!(cases.len() >= 20);
    on_each_backend(|| cases.iter().for_each(check));
}
