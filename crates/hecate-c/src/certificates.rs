//! Certificates.

use hecate_crypto::{Certificate, Claims, Issued, OsRng, Role};

use super::boundary::{
    array, create, deliver, guard, invalid, object, Failure, HecateStatus, Outcome,
};
use super::keys::{HecatePublicKey, HecateSecretKey};

/// The role of a certificate or a station.
pub const HECATE_VEHICLE: u32 = 1;
/// The role of a certificate or a station.
pub const HECATE_ROADSIDE: u32 = 2;

/// The authority's step: certifies `request`, the public half of a fresh signing key, from the Unix
/// time `not_before` until just before `not_after`. The applicant needs both results.
#[no_mangle]
pub unsafe extern "C" fn hecate_certificate_issue(
    authority: *const HecateSecretKey,
    request: *const HecatePublicKey,
    role: u32,
    not_before: u32,
    not_after: u32,
    certificate: *mut u8,
    certificate_length: *mut usize,
    reply: *mut u8,
    reply_length: *mut usize,
) -> HecateStatus {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let HecateSecretKey { suite, key } = object(authority, "authority")?;
        if not_before >= not_after {
            return Err(invalid("not_after must be later than not_before"));
        }
        let issuer = Claims::issuer_id(key.public_key());
        let claims =
            Claims { role: checked_role(role)?, issuer, not_before, not_after, linkage: [0; 9] };
        let request = &object(request, "request")?.key;
        let issued = suite.issue_certificate(key, request, &claims, &mut OsRng)?;
        // Both are tried, so that one call tells both lengths.
        let first = deliver(issued.certificate.as_bytes(), certificate, certificate_length);
        first.and(deliver(&issued.reply, reply, reply_length))
    })
}

/// The applicant's step: the certified signing key, checked against the certificate.
#[no_mangle]
pub unsafe extern "C" fn hecate_certificate_accept(
    authority: *const HecatePublicKey,
    request: *const HecateSecretKey,
    certificate: *const u8,
    certificate_length: usize,
    reply: *const u8,
    reply_length: usize,
    key: *mut *mut HecateSecretKey,
) -> HecateStatus {
    // SAFETY: the header's contract.
    unsafe {
        create(key, || {
            let HecatePublicKey { suite, key: authority } = object(authority, "authority")?;
            let certificate = array(certificate, certificate_length, "certificate")?;
            let issued = Issued {
                certificate: Certificate::from_bytes(certificate)?,
                reply: array(reply, reply_length, "reply")?.to_vec(),
            };
            let key =
                suite.accept_certificate(authority, &object(request, "request")?.key, &issued)?;
            Ok(HecateSecretKey { suite: suite.clone(), key })
        })
    }
}

/// Anyone's step: the key of a certificate that has this role and is valid at the Unix time `now`.
/// An implicit certificate proves nothing until a signature verifies under that key.
#[no_mangle]
pub unsafe extern "C" fn hecate_certificate_key(
    authority: *const HecatePublicKey,
    certificate: *const u8,
    certificate_length: usize,
    role: u32,
    now: u64,
    key: *mut *mut HecatePublicKey,
) -> HecateStatus {
    // SAFETY: the header's contract.
    unsafe {
        create(key, || {
            let HecatePublicKey { suite, key: authority } = object(authority, "authority")?;
            let certificate = array(certificate, certificate_length, "certificate")?;
            let certificate = Certificate::from_bytes(certificate)?;
            check(certificate.claims(), checked_role(role)?, now)?;
            let key = suite.extract_key(authority, &certificate)?;
            Ok(HecatePublicKey { suite: suite.clone(), key })
        })
    }
}

pub(crate) fn checked_role(role: u32) -> Outcome<Role> {
    match role {
        HECATE_VEHICLE => Ok(Role::Vehicle),
        HECATE_ROADSIDE => Ok(Role::Roadside),
        _ => Err(invalid("role must be HECATE_VEHICLE or HECATE_ROADSIDE")),
    }
}

fn check(claims: &Claims, role: Role, now: u64) -> Outcome {
    let cause = if claims.role != role {
        "the certificate is for another role".into()
    } else if !claims.valid_at(now) {
        let Claims { not_before, not_after, .. } = claims;
        format!("the certificate is valid from {not_before} until {not_after}, and not at {now}")
    } else {
        return Ok(());
    };
    Err(Failure(HecateStatus::HecateInvalidCertificate, cause))
}
