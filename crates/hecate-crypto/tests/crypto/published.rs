//! The `ecc` suite against published vectors.

use serde_json::Value;

fn file(name: &str) -> Option<Value> {
    let path = hecate_testkit::shared(&format!("standards/{name}.json"))?;
    Some(serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap())
}

fn bytes(field: &Value) -> Vec<u8> {
    hex::decode(field.as_str().unwrap()).unwrap()
}

#[test]
fn ecc_gives_cavps_verdicts() {
    let Some(file) = file("ecdsa/cavp_p256_sha256_sigver") else { return };
    let (ecc, cases) = (hecate_crypto::suite("ecc").unwrap(), file["cases"].as_array().unwrap());
    assert_eq!(cases.len(), 10);
    for case in cases {
        let compressed = [vec![2 + bytes(&case["Qy"])[31] % 2], bytes(&case["Qx"])].concat();
        let key = ecc.load_public_key(&compressed).unwrap();
        let signature = [bytes(&case["R"]), bytes(&case["S"])].concat();
        assert_eq!(ecc.verify(&key, &bytes(&case["Msg"]), &signature).is_ok(), case["valid"]);
    }
}

#[test]
fn ecc_accepts_rfc_6979s_signatures_with_sha256_only() {
    let Some(file) = file("ecdsa/rfc6979_p256") else { return };
    let (ecc, cases) = (hecate_crypto::suite("ecc").unwrap(), file["cases"].as_array().unwrap());
    let key = ecc.load_secret_key(&bytes(&file["private_key"])).unwrap();
    assert_eq!(cases.len(), 10);
    for case in cases {
        let message = case["message"].as_str().unwrap().as_bytes();
        let signature = [bytes(&case["r"]), bytes(&case["s"])].concat();
        let verdict = ecc.verify(key.public_key(), message, &signature);
        assert_eq!(verdict.is_ok(), case["hash"] == "SHA256");
    }
}
