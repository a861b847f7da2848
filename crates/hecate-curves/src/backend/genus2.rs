//! The inner loops of genus 2, each handed to the active back end.

pub(crate) use super::portable::{ladder, root_and_squares_vartime, select_and_sum, sum};
