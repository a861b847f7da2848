//! The wrapper against published vectors, and at its edges.

use hecate_p256::{ORDER, Point, ecdsa};
use serde_json::Value;
use sha2::{Digest, Sha256};

fn file(name: &str) -> Option<Value> {
    let path = hecate_testkit::shared(&format!("standards/{name}.json"))?;
    Some(serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap())
}

fn cases(file: &Value) -> &[Value] {
    let cases = file["cases"].as_array().unwrap();
    assert!(!cases.is_empty());
    cases
}

fn join<const N: usize>(case: &Value, fields: &[&str]) -> [u8; N] {
    let text: String = fields.iter().map(|&field| case[field].as_str().unwrap()).collect();
    hex::decode(text).unwrap().try_into().unwrap()
}

fn point(case: &Value, fields: &[&str]) -> Point {
    Point::from_sec1(&[&[4], &join::<64>(case, fields)[..]].concat()).unwrap()
}

fn digest(case: &Value) -> [u8; 32] {
    Sha256::digest(join::<128>(case, &["Msg"])).into()
}

#[test]
fn signs_as_cavp_does() {
    let Some(file) = file("ecdsa/cavp_p256_sha256_siggen") else { return };
    for case in cases(&file) {
        let (secret, nonce) = (join(case, &["d"]), join(case, &["k"]));
        let signature = ecdsa::danger_sign_with_nonce(&secret, &digest(case), &nonce);
        assert_eq!(signature, Some(join(case, &["R", "S"])));
        let public = point(case, &["Qx", "Qy"]);
        assert_eq!(Point::mul_base(&secret).to_uncompressed(), public.to_uncompressed());
    }
}

#[test]
fn agrees_as_nist_does() {
    let Some(file) = file("ecies/ecdh_p256") else { return };
    for case in cases(&file) {
        let shared = point(case, &["Bx", "By"]).mul(&join(case, &["a"]));
        assert_eq!(shared.to_compressed().unwrap()[1..], join::<32>(case, &["Z"]));
    }
}

#[test]
fn the_identity_and_doubling_are_ordinary() {
    let p = Point::mul_base(&[7; 32]);
    assert!(p.add(&p.negate()).is_identity());
    assert!(p.mul(&ORDER).is_identity() && Point::mul_base(&[0; 32]).is_identity());
    assert!(Point::identity().mul(&[7; 32]).is_identity());
    assert_eq!(Point::identity().to_compressed(), None);
    assert_eq!(p.add(&p).to_compressed(), Point::mul_base(&[14; 32]).to_compressed());
    assert_eq!(p.add(&Point::identity()).to_compressed(), p.to_compressed());
}

#[test]
fn refuses_what_is_out_of_range() {
    let mut off_curve = Point::mul_base(&[7; 32]).to_uncompressed().unwrap();
    off_curve[64] ^= 1;
    let above_p = [&[2][..], &[0xff; 32]].concat();
    for bytes in [&[][..], &[0], &[2; 32], &off_curve, &above_p] {
        assert!(Point::from_sec1(bytes).is_none());
    }
    for bad in [[0; 32], ORDER] {
        assert_eq!(ecdsa::danger_sign_with_nonce(&bad, &[1; 32], &[1; 32]), None);
        assert_eq!(ecdsa::danger_sign_with_nonce(&[1; 32], &[1; 32], &bad), None);
    }
    assert!(!ecdsa::verify(&Point::mul_base(&[7; 32]), &[0; 32], &[0; 64]));
    assert!(!ecdsa::verify(&Point::identity(), &[1; 32], &[1; 64]));
}
