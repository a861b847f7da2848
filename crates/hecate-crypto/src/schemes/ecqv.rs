//! ECQV implicit certificates (SEC 4). Set-up and request are key generation; here are the rest.
//!
//! The authority holds d with Q = d·G and the applicant holds u with U = u·G. The certificate
//! carries P = U + k·G, and e is its hash. The reply r = e·k + d gives the applicant the key
//! e·u + r, whose public half anyone can compute as e·P + Q.

use alloc::vec::Vec;

use hecate_curves::secret::declassify_in_place;
use zeroize::Zeroizing;

use super::keys::TRIES;
use super::{Marked, Public, Secret, hedged, public_element, scalar_to_bytes};
use crate::hash::label;
use crate::{Certificate, Claims, CryptoRng, Error, Group, Issued, PublicKey, SecretKey};

pub(crate) fn issue<G: Group>(
    group: &G,
    authority: &Secret<'_, G>,
    request: &Public<'_, G>,
    claims: &Claims,
    rng: &mut dyn CryptoRng,
) -> Result<Issued, Error> {
    let prefix = claims.to_bytes();
    let context = [request.bytes, &prefix].concat();
    let attempt = |_| {
        let k = hedged(group, label::ISSUE_NONCE, authority.scalar, &context, rng);
        issue_with_nonce(group, authority, request.element, &prefix, &k)
    };
    let (credential, reply) = (0..TRIES).find_map(attempt).ok_or(Error::Randomness)?;
    Ok(Issued { certificate: Certificate::new(claims, credential.as_ref()), reply })
}

/// The encoded P and r for a certificate that starts with `prefix`, unless P is the identity.
pub(crate) fn issue_with_nonce<G: Group>(
    group: &G,
    authority: &Secret<'_, G>,
    request: &G::Element,
    prefix: &[u8],
    k: &G::Scalar,
) -> Option<(G::Bytes, Vec<u8>)> {
    // k·G is P − U, which the applicant learns.
    let p = group.add(request, &public_element(group, k));
    let credential = (!group.is_identity(&p)).then(|| group.encode(&p))?;
    let e = group.certificate_hash(authority.public.bytes, &[prefix, credential.as_ref()].concat());
    let mut reply = scalar_to_bytes(group, &mul_add(group, &e, k, authority.scalar)).to_vec();
    declassify_in_place(reply.as_mut_slice(), "the authority's reply is sent");
    Some((credential, reply))
}

/// The key that a certificate names. The certificate ends with `credential`.
pub(crate) fn extract<G: Group>(
    keys: &Marked<G>,
    authority: &Public<'_, G>,
    certificate: &[u8],
    credential: &[u8],
) -> Option<PublicKey> {
    let group = &keys.group;
    let p = group.decode(credential).filter(|p| !group.is_identity(p))?;
    let e = group.certificate_hash(authority.bytes, certificate);
    keys.public_key(group.mul_add_vartime(&e, &p, authority.element))
}

/// The applicant's new key, if it is the one that the certificate names.
pub(crate) fn accept<G: Group>(
    keys: &Marked<G>,
    authority: &Public<'_, G>,
    request: &Secret<'_, G>,
    certificate: &[u8],
    credential: &[u8],
    reply: &[u8],
) -> Option<SecretKey> {
    let group = &keys.group;
    let named = extract(keys, authority, certificate, credential)?;
    let e = group.certificate_hash(authority.bytes, certificate);
    let key = keys.secret_key(mul_add(group, &e, request.scalar, &group.decode_scalar(reply)?))?;
    (*key.public_key() == named).then_some(key)
}

/// e·a + b.
fn mul_add<G: Group>(
    group: &G,
    e: &G::Scalar,
    a: &G::Scalar,
    b: &G::Scalar,
) -> Zeroizing<G::Scalar> {
    Zeroizing::new(group.scalar_add(&Zeroizing::new(group.scalar_mul(e, a)), b))
}
