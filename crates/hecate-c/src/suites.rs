//! Suites.

use std::ffi::c_char;

use hecate_crypto::SharedSuite;

use super::boundary::{create, free, guard, invalid, object, put, text, HecateStatus};

/// Signatures, encryption and certificates that belong together.
pub struct HecateSuite(pub(crate) SharedSuite);

/// The suite of this name: "hecc2", "ecc", "hecc3" and the others of docs/library.md.
#[no_mangle]
pub unsafe extern "C" fn hecate_suite_new(
    name: *const c_char,
    suite: *mut *mut HecateSuite,
) -> HecateStatus {
    // SAFETY: the header's contract.
    unsafe { create(suite, || Ok(HecateSuite(hecate_crypto::suite(text(name, "name")?)?))) }
}

/// One of a suite's fixed numbers: "public_key_bytes", "signature_bytes", "encryption_key_bytes",
/// "ciphertext_overhead_bytes", "certificate_bytes", "reply_bytes", "security_bits", or "weak",
/// which is 1 for a suite that must not protect anything real.
#[no_mangle]
pub unsafe extern "C" fn hecate_suite_property(
    suite: *const HecateSuite,
    name: *const c_char,
    value: *mut usize,
) -> HecateStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let info = object(suite, "suite")?.0.info();
        let found = match text(name, "name")? {
            "public_key_bytes" => info.public_key_bytes,
            "signature_bytes" => info.signature_bytes,
            "encryption_key_bytes" => info.kem_key_bytes,
            "ciphertext_overhead_bytes" => info.encapsulation_bytes + info.tag_bytes,
            "certificate_bytes" => info.certificate_bytes,
            "reply_bytes" => info.reply_bytes,
            "security_bits" => info.security_bits as usize,
            "weak" => info.weak.into(),
            other => return Err(invalid(format!("a suite has no property {other:?}"))),
        };
        put(value, found, "value")
    })
}

/// Frees a suite.
#[no_mangle]
pub unsafe extern "C" fn hecate_suite_free(suite: *mut HecateSuite) {
    // SAFETY: the header's contract.
    unsafe { free(suite) }
}
