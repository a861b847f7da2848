//! The suites' groups by themselves, for `hecate-groups`. Not a stable interface.

use hecate_curves::{g2, g3};

use crate::Group;
use crate::groups::genus2::Genus2;
use crate::groups::genus3::Genus3;
use crate::groups::ristretto::Ristretto;

#[cfg(feature = "p256")]
pub fn p256() -> impl Group<Element = hecate_p256::Point> {
    crate::groups::p256::P256
}

pub fn ristretto255() -> impl Group<Element = curve25519_dalek::RistrettoPoint> {
    Ristretto
}

pub fn genus2() -> impl Group<Element = g2::Divisor> {
    Genus2 { short_challenges: true }
}

pub fn genus3() -> impl Group<Element = g3::Divisor> {
    Genus3
}
