//! What the fields that keep an element in one `u128` have in common.

/// Constant-time comparison and selection, wiping and printing. `to_u128` gives the reduced value.
macro_rules! impl_word_traits {
    ($field:ty) => {
        impl subtle::ConstantTimeEq for $field {
            #[inline]
            fn ct_eq(&self, other: &Self) -> subtle::Choice {
                let difference = self.to_u128() ^ other.to_u128();
                subtle::ConstantTimeEq::ct_eq(&(difference as u64 | (difference >> 64) as u64), &0)
            }
        }

        impl subtle::ConditionallySelectable for $field {
            #[inline(always)]
            fn conditional_select(a: &Self, b: &Self, choice: subtle::Choice) -> Self {
                let mask = u128::from(choice.unwrap_u8()).wrapping_neg();
                Self(a.0 ^ (mask & (a.0 ^ b.0)))
            }
        }

        impl zeroize::DefaultIsZeroes for $field {}

        impl core::fmt::Debug for $field {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Debug::fmt(&self.to_u128(), f)
            }
        }
    };
}

pub(super) use impl_word_traits;
