//! When a vehicle changes its pseudonym, and how long it is silent in between.

use crate::secure::common::around;
use crate::secure::geometry::{after, distance, speed};
use crate::secure::trust::Trust;
use crate::settings::{PseudonymSettings, Strategy, nanos};
use crate::station::{Context, Motion, Nanos, SECOND};

/// How recent a neighbour's beacon must be for it to count as present.
const PRESENT: Nanos = 3 * SECOND;

#[derive(Default)]
pub(crate) struct Schedule {
    /// No change comes before this time.
    due: Nanos,
    /// The way that is left until a change, in metres.
    way: f64,
    looked: Nanos,
}

/// The pause between two pseudonyms.
#[derive(Clone, Copy)]
pub(crate) struct Silence {
    until: Nanos,
    /// It ends early on leaving the circle of this centre and radius.
    zone: Option<(Motion, f64)>,
}

impl Silence {
    pub(crate) const NONE: Self = Self { until: 0, zone: None };

    pub(crate) fn is_over(&self, cx: &Context<'_>) -> bool {
        let left = |(centre, radius)| distance(centre, cx.motion) > radius;
        self.until <= cx.now || self.zone.is_some_and(left)
    }
}

impl Schedule {
    /// For a pseudonym that starts now. The first of a trip is already partly used up.
    pub(crate) fn new(cx: &mut Context<'_>, settings: &PseudonymSettings, first: bool) -> Self {
        // Exact periods would tell a listener which new pseudonym is whose.
        let (low, high) = if first { (0.0, 1.0) } else { (0.75, 1.25) };
        let period = nanos(settings.period_s);
        let due = match settings.strategy {
            Strategy::Cooperative => next_slot(cx.now, period),
            Strategy::MixZone if first => cx.now,
            _ => cx.now + around(cx, period, low, high),
        };
        let way = around(cx, nanos(settings.distance_m), low, high) as f64 / SECOND as f64;
        Self { due, way, looked: cx.now }
    }

    /// The silence to keep if it is time to change. `roadside` is the nearest known unit's place.
    pub(crate) fn poll(
        &mut self,
        cx: &mut Context<'_>,
        trust: &Trust,
        roadside: Option<Motion>,
    ) -> Option<Silence> {
        let settings = &trust.common.settings.pseudonyms;
        let elapsed = cx.now - std::mem::replace(&mut self.looked, cx.now);
        self.way -= speed(cx.motion) * elapsed as f64 / SECOND as f64;
        let (due, silence) = (self.due <= cx.now, nanos(settings.silence_s));
        match settings.strategy {
            Strategy::None => None,
            Strategy::Periodic => due.then_some(Silence::NONE),
            Strategy::Distance => (self.way <= 0.0).then_some(Silence::NONE),
            Strategy::Silent => {
                due.then(|| Silence { until: cx.now + around(cx, silence, 0.5, 1.5), zone: None })
            }
            Strategy::MixZone => {
                let inside =
                    |centre: &Motion| due && distance(*centre, cx.motion) <= settings.radius_m;
                let zone = Some((roadside.filter(inside)?, settings.radius_m));
                Some(Silence { until: cx.now + 2 * silence, zone })
            }
            Strategy::Cooperative if due => {
                // Clocks agree, so neighbours act together without a message that could link them.
                let slot =
                    std::mem::replace(&mut self.due, next_slot(cx.now, nanos(settings.period_s)));
                let present = trust.sightings().filter(|seen| seen.time + PRESENT > cx.now);
                let places =
                    present.map(|seen| after(seen.motion, cx.now.saturating_sub(seen.time)));
                let near = places.filter(|place| distance(*place, cx.motion) <= settings.radius_m);
                (near.count() >= settings.neighbours)
                    .then_some(Silence { until: slot + silence, zone: None })
            }
            Strategy::Cooperative => None,
        }
    }
}

fn next_slot(now: Nanos, period: Nanos) -> Nanos {
    (now / period + 1) * period
}
