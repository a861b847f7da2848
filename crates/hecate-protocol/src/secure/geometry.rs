//! Who is near whom, and for how long.

use crate::station::{Motion, Nanos, SECOND};

/// How far ahead a choice of leader looks.
pub(crate) const HORIZON: Nanos = 5 * SECOND;

pub(crate) fn distance(a: Motion, b: Motion) -> f64 {
    ((a.x - b.x).powi(2) + (a.y - b.y).powi(2)).sqrt()
}

pub(crate) fn speed(motion: Motion) -> f64 {
    (motion.vx.powi(2) + motion.vy.powi(2)).sqrt()
}

/// Where a station will be if it keeps its velocity.
pub(crate) fn after(motion: Motion, span: Nanos) -> Motion {
    let seconds = span as f64 / SECOND as f64;
    Motion { x: motion.x + motion.vx * seconds, y: motion.y + motion.vy * seconds, ..motion }
}

/// Whether two stations are within `radius` of each other, now and at the horizon.
pub(crate) fn stay_together(a: Motion, b: Motion, radius: f64) -> bool {
    distance(a, b) <= radius && distance(after(a, HORIZON), after(b, HORIZON)) <= radius
}
