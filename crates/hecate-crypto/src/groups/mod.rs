//! Each group behind the [`Group`](crate::Group) trait, with the suite that it makes.

#[cfg(feature = "std")]
pub(crate) mod any_curve;
pub(crate) mod genus2;
pub(crate) mod genus3;
#[cfg(feature = "p256")]
pub(crate) mod p256;
pub(crate) mod ristretto;
