//! NIST P-256 as a group, over AWS-LC.
//!
//! `aws-lc-rs` has no point addition and takes no nonce, so ECQV and seeded simulations cannot be
//! built on it. This crate gives the same arithmetic and the same ECDSA with both. Integers are 32
//! big-endian bytes.
//!
//! ```
//! use hecate_p256::Point;
//!
//! let number = |n| core::array::from_fn(|i| if i == 31 { n } else { 0 });
//! let (two, three) = (Point::mul_base(&number(2)), Point::mul_base(&number(3)));
//! assert_eq!(two.add(&three).to_compressed(), Point::mul_base(&number(5)).to_compressed());
//! ```
//!
//! # Panics
//!
//! Every function panics if AWS-LC runs out of memory.

#![allow(unsafe_code)]

pub mod ecdsa;
mod ffi;
mod point;

pub use point::Point;

/// The group's order n.
pub const ORDER: [u8; 32] = [
    0xff, 0xff, 0xff, 0xff, 0x00, 0x00, 0x00, 0x00, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff,
    0xbc, 0xe6, 0xfa, 0xad, 0xa7, 0x17, 0x9e, 0x84, 0xf3, 0xb9, 0xca, 0xc2, 0xfc, 0x63, 0x25, 0x51,
];
