//! Puts attackers and a tracker into a run, and their scores into its results.

mod settings;
mod tracker;

use std::collections::BTreeMap;

use hecate_protocol::attack::{self, Attack, Judge, Plan, Seen};
use hecate_protocol::station::{Event, Motion, Nanos, Participant, SECOND};
use rand::seq::SliceRandom;
use serde_json::json;

pub(crate) use settings::validate;
pub use settings::{AttackerSettings, Schedule, TrackerSettings};

use crate::results::Run;
use crate::simulation::Stream;
use crate::{Cast, EPOCH, Error, Observer, Setup, Transmission};
use tracker::Tracker;

/// The protocol's stations, with the attackers and the tracker that the settings name.
pub(crate) fn cast<'a>(setup: &mut Setup<'a, '_>, protocol: &str) -> Result<Cast<'a>, Error> {
    let made = attack::deployment(&setup.settings.protocol, plans(setup)?, setup.crypto, setup.rng);
    let (deployment, judge) = made.map_err(|error| Error::Input(error.to_string()))?;
    let tracker = setup.settings.attacks.contains(&Attack::Track).then(|| Tracker::new(setup));
    let mut cast = Cast::new(protocol, deployment);
    cast.observer = Some(Box::new(Referee { judge, tracker }));
    Ok(cast)
}

/// Draws the attackers from the vehicles that are on the road during their attack.
fn plans(setup: &Setup<'_, '_>) -> Result<BTreeMap<u32, Plan>, Error> {
    let (settings, vehicles) = (setup.settings, setup.trace.vehicles());
    let mut rng = Stream::Adversary.of(settings.seed);
    let mut plans = BTreeMap::new();
    for &attack in settings.attacks.iter().filter(|&&attack| attack != Attack::Track) {
        let schedule = settings.attackers.resolve(attack);
        let (start_s, end_s) = (schedule.start_s, schedule.end_s.min(setup.duration_s));
        let present = |index: &u32| {
            let vehicle = &vehicles[*index as usize];
            vehicle.enters().max(start_s) < vehicle.leaves().min(end_s)
        };
        let mut free: Vec<u32> = (0..vehicles.len() as u32).filter(present).collect();
        let wanted = ((free.len() as f64 * schedule.share).round() as usize).max(1);
        free.retain(|index| !plans.contains_key(index));
        if free.is_empty() {
            let name = settings::name(attack);
            return Err(Error::Input(format!(
                "no vehicle is left for the attack {name:?} between {start_s} s and {end_s} s"
            )));
        }
        free.shuffle(&mut rng);
        let [start, end] = [start_s, end_s].map(|time| EPOCH + (time * SECOND as f64) as Nanos);
        let plan = Plan::new(attack, start..end, schedule.rate_hz);
        plans.extend(free.into_iter().take(wanted).map(|index| (index, plan.clone())));
    }
    Ok(plans)
}

struct Referee {
    judge: Judge,
    tracker: Option<Tracker>,
}

fn seen(frame: &Transmission) -> Seen<'_> {
    Seen { id: frame.id, sender: frame.sender, message: frame.message, frame: frame.frame() }
}

impl Observer for Referee {
    fn is_hostile(&self, station: &Participant) -> bool {
        self.judge.is_hostile(station)
    }

    fn transmitted(&mut self, time: Nanos, sender: Motion, frame: &Transmission) {
        self.judge.transmitted(time, sender, &seen(frame));
        if let Some(tracker) =
            self.tracker.as_mut().filter(|_| !self.judge.is_hostile(&frame.sender))
        {
            tracker.transmitted(time, sender, frame);
        }
    }

    fn delivered(&mut self, time: Nanos, _: &Participant, frame: &Transmission) {
        self.judge.delivered(time, &seen(frame));
    }

    fn event(
        &mut self,
        _: Nanos,
        station: &Participant,
        event: &Event,
        frame: Option<&Transmission>,
    ) {
        if let Some(frame) = frame {
            self.judge.event(station, event, &seen(frame));
        }
    }

    fn conclude(&mut self, run: &mut Run) {
        let scores = self.judge.scores();
        if !scores.is_empty() {
            run.findings.insert("attacks".into(), json!(scores));
        }
        if let Some(tracker) = &self.tracker {
            tracker.conclude(run);
        }
    }
}
