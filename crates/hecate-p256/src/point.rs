//! Points and the group law.

use std::fmt;
use std::ptr::{null, null_mut};

use aws_lc_sys::point_conversion_form_t::{
    self as Form, POINT_CONVERSION_COMPRESSED, POINT_CONVERSION_UNCOMPRESSED,
};
use aws_lc_sys::{self as lc, EC_POINT};

use crate::ffi::{Owned, curve, must, number, succeeded};

/// A point of P-256, possibly the identity.
///
/// Multiplication takes constant time for scalars below [`ORDER`](crate::ORDER). Larger ones are
/// reduced in variable time.
pub struct Point(pub(crate) Owned<EC_POINT>);

impl Point {
    /// The point at infinity.
    pub fn identity() -> Self {
        // SAFETY: the curve is live, and the new point is ours.
        Self(unsafe { Owned::new(lc::EC_POINT_new(curve())) })
    }

    /// Parses SEC 1's compressed or uncompressed form of a point on the curve, not the identity.
    pub fn from_sec1(bytes: &[u8]) -> Option<Self> {
        if !matches!((bytes.first(), bytes.len()), (Some(2 | 3), 33) | (Some(4), 65)) {
            return None;
        }
        // SAFETY: the pointer and the length are one slice's.
        Self::compute(|out| unsafe {
            lc::EC_POINT_oct2point(curve(), out, bytes.as_ptr(), bytes.len(), null_mut())
        })
    }

    /// RFC 9380's `P256_XMD:SHA-256_SSWU_RO_`; `None` for an empty domain.
    pub fn hash(domain: &[u8], message: &[u8]) -> Option<Self> {
        let (tag, text) = (domain.as_ptr(), message.as_ptr());
        // SAFETY: each pointer and its length are one slice's.
        Self::compute(|out| unsafe {
            lc::EC_hash_to_curve_p256_xmd_sha256_sswu(
                curve(),
                out,
                tag,
                domain.len(),
                text,
                message.len(),
            )
        })
    }

    /// The parity of y as 2 or 3, then x; `None` for the identity.
    pub fn to_compressed(&self) -> Option<[u8; 33]> {
        self.to_sec1(POINT_CONVERSION_COMPRESSED)
    }

    /// 4, then x, then y; `None` for the identity.
    pub fn to_uncompressed(&self) -> Option<[u8; 65]> {
        self.to_sec1(POINT_CONVERSION_UNCOMPRESSED)
    }

    /// Whether this is the point at infinity.
    pub fn is_identity(&self) -> bool {
        // SAFETY: the curve and the point are live.
        unsafe { lc::EC_POINT_is_at_infinity(curve(), self.0.get()) == 1 }
    }

    /// k·G.
    pub fn mul_base(k: &[u8; 32]) -> Self {
        let k = number(k);
        // SAFETY: the number is live; the null pair leaves out the second product.
        Self::total(|out| unsafe {
            lc::EC_POINT_mul(curve(), out, k.get(), null(), null(), null_mut())
        })
    }

    /// k times this point.
    pub fn mul(&self, k: &[u8; 32]) -> Self {
        let k = number(k);
        // SAFETY: the point and the number are live; the null scalar leaves out the generator.
        Self::total(|out| unsafe {
            lc::EC_POINT_mul(curve(), out, null(), self.0.get(), k.get(), null_mut())
        })
    }

    /// The sum of any two points.
    pub fn add(&self, other: &Self) -> Self {
        // SAFETY: both points are live.
        Self::total(|out| unsafe {
            lc::EC_POINT_add(curve(), out, self.0.get(), other.0.get(), null_mut())
        })
    }

    /// The opposite point.
    pub fn negate(&self) -> Self {
        let mut opposite = self.clone();
        // SAFETY: the copy is live and ours alone.
        must(unsafe { lc::EC_POINT_invert(curve(), opposite.0.get_mut(), null_mut()) });
        opposite
    }

    /// The point that `write` leaves in a new object, if it reports success.
    fn compute(write: impl FnOnce(*mut EC_POINT) -> i32) -> Option<Self> {
        let mut point = Self::identity();
        succeeded(write(point.0.get_mut())).then_some(point)
    }

    fn total(write: impl FnOnce(*mut EC_POINT) -> i32) -> Self {
        Self::compute(write).expect("AWS-LC is out of memory")
    }

    fn to_sec1<const N: usize>(&self, form: Form) -> Option<[u8; N]> {
        if self.is_identity() {
            return None;
        }
        let mut bytes = [0; N];
        // SAFETY: the point is live, and at most `N` bytes are written.
        let written = unsafe {
            lc::EC_POINT_point2oct(curve(), self.0.get(), form, bytes.as_mut_ptr(), N, null_mut())
        };
        must((written == N).into());
        Some(bytes)
    }
}

impl Clone for Point {
    fn clone(&self) -> Self {
        // SAFETY: the point is live, and the copy is ours.
        Self(unsafe { Owned::new(lc::EC_POINT_dup(self.0.get(), curve())) })
    }
}

impl fmt::Debug for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Point({:02x?})", self.to_compressed())
    }
}
