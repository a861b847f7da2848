//! Any curve y² = f(x) of genus 1 to 4 and odd degree, over any odd prime of up to 521 bits.
//!
//! **Everything here takes variable time.** It is for research; keys that matter belong on the
//! tuned Jacobians in [`g2`](crate::g2) and [`g3`](crate::g3).
//!
//! ```
//! use hecate_curves::any::{BigUint, Jacobian};
//!
//! let jacobian = Jacobian::new(1009u32.into(), [3u32, 1, 0, 0, 0, 1].map(BigUint::from))?;
//! let point = jacobian.point(0u32.into(), 149u32.into())?;
//! let divisor = point.mul(&12345u32.into());
//! assert_eq!(jacobian.decompress(&divisor.compress())?, divisor);
//! assert_eq!(&(&divisor + &point) - &point, divisor);
//! # Ok::<(), hecate_curves::any::Error>(())
//! ```

mod divisor;
mod embedding;
mod engine;
mod error;
mod jacobian;
mod montgomery;
mod multiply;
mod named;
mod order;
mod primes;
mod seck_diarra;

pub use divisor::Divisor;
pub use error::Error;
pub use jacobian::Jacobian;
pub use multiply::{Law, Method};
pub use num_bigint::BigUint;
