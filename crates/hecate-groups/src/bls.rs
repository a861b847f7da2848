//! BLS12-381 over blst: the two curve groups in their usual compressed forms, and the pairing's
//! target. Hashing to the curves is RFC 9380's `XMD:SHA-256_SSWU_RO_`.

#![allow(unsafe_code)]

use std::ptr::null;
use std::sync::LazyLock;

use blst::*;

use crate::{Element, Primitives};

const LAST_SCALAR: [u64; 4] =
    [0xffff_ffff_0000_0000, 0x53bd_a402_fffe_5bfe, 0x3339_d808_09a1_d805, 0x73ed_a753_299d_7d48];

const FIELD_BYTES: usize = 48;

/// e(P, Q), for P in `bls12-381` and Q in `bls12-381-g2`.
///
/// # Panics
///
/// If either belongs to another group.
pub fn pairing(p: &Element, q: &Element) -> Element {
    let (p, q): (&blst_p1, &blst_p2) = (p.get(), q.get());
    // SAFETY: every pointer comes from a reference to a value of the right type.
    unsafe {
        if blst_p1_is_inf(p) || blst_p2_is_inf(q) {
            return Element::new(*blst_fp12_one());
        }
        let p = made(|out| blst_p1_to_affine(out, p));
        let q = made(|out| blst_p2_to_affine(out, q));
        Element::new(blst_fp12::miller_loop(&q, &p).final_exp())
    }
}

/// What a function leaves in its output.
fn made<T: Default>(write: impl FnOnce(&mut T)) -> T {
    let mut value = T::default();
    write(&mut value);
    value
}

fn last_scalar() -> Vec<u8> {
    LAST_SCALAR.into_iter().flat_map(u64::to_le_bytes).collect()
}

/// blst takes its fastest path for a scalar of the full width.
fn padded(k: &[u8]) -> [u8; 32] {
    made(|wide: &mut [u8; 32]| wide[..k.len()].copy_from_slice(k))
}

macro_rules! curve {
    ($name:ident, $point:ty, $bytes:expr, $generator:ident, $mul:ident, $add:ident, $negate:ident,
     $compress:ident, $uncompress:ident, $from_affine:ident, $in_group:ident, $hash:ident) => {
        pub(crate) struct $name;

        impl Primitives for $name {
            fn last_scalar(&self) -> Vec<u8> {
                last_scalar()
            }

            fn mul_base(&self, k: &[u8]) -> Element {
                // SAFETY: the generator is static.
                self.mul(k, &Element::new(unsafe { *$generator() }))
            }

            fn mul(&self, k: &[u8], element: &Element) -> Element {
                let (point, k) = (element.get::<$point>(), padded(k));
                // SAFETY: the points are references, and the scalar has 256 bits.
                Element::new(made(|out: &mut $point| unsafe { $mul(out, point, k.as_ptr(), 256) }))
            }

            fn add(&self, a: &Element, b: &Element) -> Element {
                let (a, b) = (a.get::<$point>(), b.get::<$point>());
                // SAFETY: the points are references.
                Element::new(made(|out: &mut $point| unsafe { $add(out, a, b) }))
            }

            fn negate(&self, element: &Element) -> Element {
                let mut point: $point = *element.get();
                // SAFETY: the point is a reference.
                unsafe { $negate(&mut point, true) };
                Element::new(point)
            }

            fn encode(&self, element: &Element) -> Vec<u8> {
                let mut bytes = vec![0; $bytes];
                // SAFETY: the point is a reference, and the buffer has the encoding's size.
                unsafe { $compress(bytes.as_mut_ptr(), element.get::<$point>()) };
                bytes
            }

            fn decode(&self, bytes: &[u8]) -> Option<Element> {
                let (bytes, mut affine) =
                    (<&[u8; $bytes]>::try_from(bytes).ok()?, Default::default());
                // SAFETY: the points are references, and the array has the encoding's size.
                unsafe {
                    let status = $uncompress(&mut affine, bytes.as_ptr());
                    (status == BLST_ERROR::BLST_SUCCESS && $in_group(&affine))
                        .then(|| Element::new(made(|out: &mut $point| $from_affine(out, &affine))))
                }
            }

            fn hash(&self, domain: &[u8], text: &[u8]) -> Element {
                // SAFETY: the point is a reference, and each pointer goes with its length.
                Element::new(made(|out: &mut $point| unsafe {
                    $hash(out, text.as_ptr(), text.len(), domain.as_ptr(), domain.len(), null(), 0)
                }))
            }
        }
    };
}

#[rustfmt::skip]
curve!(
    G1, blst_p1, FIELD_BYTES, blst_p1_generator, blst_p1_mult, blst_p1_add_or_double, blst_p1_cneg,
    blst_p1_compress, blst_p1_uncompress, blst_p1_from_affine, blst_p1_affine_in_g1, blst_hash_to_g1
);

#[rustfmt::skip]
curve!(
    G2, blst_p2, 2 * FIELD_BYTES, blst_p2_generator, blst_p2_mult, blst_p2_add_or_double,
    blst_p2_cneg, blst_p2_compress, blst_p2_uncompress, blst_p2_from_affine, blst_p2_affine_in_g2,
    blst_hash_to_g2
);

/// The target group. An element is its twelve coefficients in the order of the tower, big-endian.
pub(crate) struct Gt;

fn coefficients(value: &mut blst_fp12) -> impl Iterator<Item = &mut blst_fp> {
    value.fp6.iter_mut().flat_map(|fp6| &mut fp6.fp2).flat_map(|fp2| &mut fp2.fp)
}

impl Primitives for Gt {
    fn last_scalar(&self) -> Vec<u8> {
        last_scalar()
    }

    fn mul_base(&self, k: &[u8]) -> Element {
        static GENERATOR: LazyLock<Element> =
            LazyLock::new(|| pairing(&G1.mul_base(&[1]), &G2.mul_base(&[1])));
        self.mul(k, &GENERATOR)
    }

    /// blst has no exponentiation, so this is four-bit windows over its cyclotomic squaring.
    fn mul(&self, k: &[u8], element: &Element) -> Element {
        let mut powers = [blst_fp12::default(); 16]; // The default is 1.
        for i in 1..16 {
            powers[i] = powers[i - 1] * *element.get();
        }
        let mut result = powers[0];
        for digit in padded(k).into_iter().rev().flat_map(|byte| [byte >> 4, byte & 15]) {
            for _ in 0..4 {
                // SAFETY: both values are references.
                result = made(|out| unsafe { blst_fp12_cyclotomic_sqr(out, &result) });
            }
            result *= powers[usize::from(digit)];
        }
        Element::new(result)
    }

    fn add(&self, a: &Element, b: &Element) -> Element {
        Element::new(*a.get::<blst_fp12>() * *b.get())
    }

    fn negate(&self, element: &Element) -> Element {
        let mut value: blst_fp12 = *element.get();
        // SAFETY: the value is a reference.
        unsafe { blst_fp12_conjugate(&mut value) };
        Element::new(value)
    }

    fn encode(&self, element: &Element) -> Vec<u8> {
        let (mut value, mut bytes) = (*element.get(), vec![0; 12 * FIELD_BYTES]);
        for (coefficient, out) in coefficients(&mut value).zip(bytes.chunks_mut(FIELD_BYTES)) {
            // SAFETY: the chunk has a coefficient's size.
            unsafe { blst_bendian_from_fp(out.as_mut_ptr(), coefficient) };
        }
        bytes
    }

    fn decode(&self, bytes: &[u8]) -> Option<Element> {
        let mut value = blst_fp12::default();
        for (coefficient, piece) in coefficients(&mut value).zip(bytes.chunks_exact(FIELD_BYTES)) {
            // SAFETY: the chunk has a coefficient's size.
            unsafe { blst_fp_from_bendian(coefficient, piece.as_ptr()) };
        }
        let element = Element::new(value);
        (self.encode(&element) == bytes && value.in_group()).then_some(element)
    }

    fn hash(&self, domain: &[u8], message: &[u8]) -> Element {
        static Q: LazyLock<Element> = LazyLock::new(|| G2.mul_base(&[1]));
        pairing(&G1.hash(domain, message), &Q)
    }
}
