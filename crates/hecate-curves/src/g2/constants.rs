//! The curve of Gaudry and Schost, "Genus 2 point counting over prime fields" (2012), in the
//! Rosenhain form of Renes, Schwabe, Smith and Batina (2016).
//!
//! The tests derive the curve's coefficients and both matrices from the five roots.

use super::jacobian::Affine;
use super::kummer::Surface;
use crate::field::{Field, Fp127};
use crate::scalar::Modulus;

/// The prime n, a sixteenth of the Jacobian's order.
#[derive(Clone, Copy, Debug)]
pub struct Order;

impl Modulus<4> for Order {
    const LIMBS: [u64; 4] = [
        0xb88c_f4b4_7bf3_fa43,
        0x2d3d_8036_065e_ab00,
        0xfccb_2967_df38_ad6b,
        0x03ff_ffff_ffff_ffff,
    ];
}

/// The length of n.
pub(crate) const ORDER_BITS: usize = 250;

/// The roots of f: 0, 1, λ, μ and ν.
pub(crate) const ROOTS: [Fp127; 5] = [
    Fp127::ZERO,
    Fp127::ONE,
    Fp127::new(0x15555555555555555555555555555552),
    Fp127::new(0x73e334fbb315130e05a505c31919a746),
    Fp127::new(0x552ab1b63bf799716b5806482d2d21f3),
];

pub(crate) const SURFACE: Surface<Fp127> = Surface {
    f: [
        Fp127::new(0x0),
        Fp127::new(0x1edd6ee48e0c2f16f537cd791e4a8d6e),
        Fp127::new(0x73e799e36d9fcc210c9cd1b164c39a35),
        Fp127::new(0x4b9e333f48b6069cc47dc236188df6e8),
        Fp127::new(0x219cc3f8bb9dfe2b39ad9e9f6463e172),
    ],
    matrix: [
        [
            Fp127::new(0x32d7cdb4032240315c575953d95dbfef),
            Fp127::new(0x7ac346d0b1e7d19a3e173f62141a300b),
            Fp127::new(0x6c7fb280c1b1bd75b88d103b6464dfff),
            Fp127::new(0x7ffffffffffffffffffffffffffffff4),
        ],
        [
            Fp127::new(0x24692b0c8dfff4c631d74819a4753f7f),
            Fp127::new(0x7d61a36858f3e8cd1f0b9fb10a0d1805),
            Fp127::new(0xa79725e9c305ccb83d1813bd7cb9fd2),
            Fp127::new(0x7fffffffffffffffffffffffffffffe9),
        ],
        [
            Fp127::new(0x2d46a2503e5afff8db810a88017a89fb),
            Fp127::new(0x522b30867360636af788775b5a598515),
            Fp127::new(0x50cdbbfc601a40a03f6b3d2fcdc340a3),
            Fp127::new(0x7fffffffffffffffffffffffffffffec),
        ],
        [
            Fp127::new(0xfa9d55684dc583faa07b1adec6bf329),
            Fp127::new(0x331188a8dab7cafaca604942918c4ade),
            Fp127::new(0x7feadd4c1933abbdf7ed2778789a22),
            Fp127::new(0x7ffffffffffffffffffffffffffffffc),
        ],
    ],
    inverse: [
        [
            Fp127::new(0x69f75e666361f8f554226980c31c183e),
            Fp127::new(0x6f7ec8a6240a7982a6fed158ca7254fe),
            Fp127::new(0x2e5c4d2b242e09d0f04ea159a42f9028),
            Fp127::new(0x4edffdb4fb7db5e866432aba58255177),
        ],
        [
            Fp127::new(0x41df1460e5d82f76307fc375f5dd09b3),
            Fp127::new(0x60ef8a3072ec17bb183fe1bafaee84d9),
            Fp127::new(0x5320886995e127e3fede73e420d0df6f),
            Fp127::new(0x63ce0a9cb53ca74ea380ddfa252adc6d),
        ],
        [
            Fp127::new(0x357c6b77128d7fff24018e629f14eb7f),
            Fp127::new(0x21f132ff3513b7f891b533862632f8),
            Fp127::new(0x5a0b4f01a28572bcf5641898efd6b6b6),
            Fp127::new(0xa1ee206726c366a053d3fe9ca0a58d),
        ],
        [
            Fp127::new(0x1342efdae287c852fbbc73a47ad0dff8),
            Fp127::new(0x4a2253d57b26194fbb710bdee9764f1e),
            Fp127::new(0x5bc92d909082ec8560433443594a52ec),
            Fp127::new(0x546a092c51b98de4fa110b42581d240b),
        ],
    ],
};

pub(crate) const GENERATOR: Affine<Fp127> = Affine {
    q: Fp127::new(0x7464cf0a87a464d85383db94e08bf71),
    r: Fp127::new(0x15ac864b41052b5a42e6ac7cb8185e8b),
    s: Fp127::new(0xf32bce524f741dd040913ac88a22bba),
    t: Fp127::new(0x6ddd032909f13bb2165d3d047b630d),
};
