//! What lies behind all roadside units: the authority, and the one place that reports go to.

use rustc_hash::FxHashSet;

use crate::secure::authority::Authority;
use crate::secure::common::Common;
use crate::secure::report::{REPORT_LIFE, ReportId};
use crate::station::Nanos;

pub(crate) struct Backhaul {
    pub(crate) authority: Authority,
    /// The reports since `turned`, and those of the span before.
    delivered: [FxHashSet<ReportId>; 2],
    turned: Nanos,
}

impl Backhaul {
    pub(crate) fn new(authority: Authority) -> Self {
        Self { authority, delivered: Default::default(), turned: 0 }
    }

    /// Whether this is the first time that a report arrives. Each is remembered until it is stale.
    pub(super) fn deliver(&mut self, now: Nanos, common: &Common, id: ReportId) -> bool {
        let [young, old] = &mut self.delivered;
        if self.turned + REPORT_LIFE + 2 * common.tolerance() < now {
            *old = std::mem::take(young);
            self.turned = now;
        }
        !old.contains(&id) && young.insert(id)
    }
}
