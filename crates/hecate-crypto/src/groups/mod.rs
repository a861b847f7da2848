//! Each group behind the [`Group`](crate::Group) trait, with the suite that it makes.

pub(crate) mod ristretto;
