//! Why a curve, an order or a divisor is refused.

use alloc::string::String;

/// A refusal. Its text says why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// p or f does not give a curve that this module takes.
    #[error("{0}")]
    Curve(String),
    /// The order, cofactor or generator is wrong, or is needed and unknown.
    #[error("{0}")]
    Order(String),
    /// The polynomials, point or bytes are not a divisor on this curve.
    #[error("{0}")]
    Divisor(String),
    /// The message does not fit a divisor, or the divisor holds no message.
    #[error("{0}")]
    Message(String),
}

/// Returns early with an error of the given kind and a formatted text.
macro_rules! refuse {
    ($kind:ident, $($text:tt)*) => {
        return Err(super::Error::$kind(alloc::format!($($text)*)))
    };
}
pub(super) use refuse;
