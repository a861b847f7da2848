//! Fast genus-2 and genus-3 Jacobians over 127-bit fields.

#![cfg_attr(not(feature = "std"), no_std)]
