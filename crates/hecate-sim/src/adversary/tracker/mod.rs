//! A passive tracker. [`tracklets`] and [`linking`] get only the bytes on the air and the time;
//! the truth stays here and in [`score`].

mod kalman;
mod linking;
mod listeners;
mod score;
mod tracklets;

use std::collections::BTreeMap;

use hecate_protocol::station::{Kind, Motion, Nanos, Participant};
use serde_json::json;

use crate::engine::seconds;
use crate::results::Run;
use crate::{EPOCH, Setup, Transmission};
use linking::Timing;
use listeners::Listeners;
use tracklets::Tracklets;

/// The most points of all tracks in a replay.
const MAX_REPLAY_POINTS: usize = 40_000;

pub(super) struct Tracker {
    listeners: Listeners,
    heard: Tracklets,
    timing: Timing,
    beacon_period_s: f64,
    /// The vehicle that each tracklet really began with.
    owners: Vec<u32>,
    /// Every honest vehicle that sent anything, heard or not.
    vehicles: BTreeMap<u32, Participant>,
}

impl Tracker {
    pub(super) fn new(setup: &Setup<'_, '_>) -> Self {
        let (settings, listeners) = (setup.settings, Listeners::place(setup));
        // One point of a path for each this many seconds keeps memory to that of the replay.
        let trips = setup.trace.vehicles().iter();
        let driven: f64 =
            trips.map(|one| (one.leaves().min(setup.duration_s) - one.enters()).max(0.0)).sum();
        let path_step_s = (driven / MAX_REPLAY_POINTS as f64).max(2.0);
        Self {
            heard: Tracklets::new(setup.suite.info().clone(), path_step_s),
            timing: Timing::new(settings, listeners.hear_everything()),
            listeners,
            beacon_period_s: settings.protocol.beacon_hz.recip(),
            owners: Vec::new(),
            vehicles: BTreeMap::new(),
        }
    }

    pub(super) fn transmitted(&mut self, time: Nanos, place: Motion, frame: &Transmission) {
        if frame.sender.kind == Kind::Vehicle {
            self.vehicles.entry(frame.sender.index).or_insert(frame.sender);
        }
        if self.listeners.hear(place) {
            self.heard.hear(time - EPOCH, &frame.frame());
            self.owners.resize(self.heard.all().len(), frame.sender.index);
        }
    }

    pub(super) fn conclude(&self, run: &mut Run) {
        let tracklets = self.heard.all();
        let links = linking::link(tracklets, &self.timing);
        let trips = self.vehicles.values().map(|who| (who.index, seconds(who.leaves - who.enters)));
        let mut privacy =
            score::score(tracklets, &links, &self.owners, trips, self.beacon_period_s);
        let counter = |name| run.counters.get(name).copied().unwrap_or(0);
        let withheld = counter("beacons_withheld");
        privacy.pseudonym_changes = counter("pseudonym_changes");
        privacy.withheld_share = withheld as f64 / (withheld + run.beacons.sent).max(1) as f64;
        run.findings.insert("privacy".into(), json!(privacy));

        if let Some(replay) = &mut run.replay {
            let path = |track: &Vec<usize>| -> Vec<_> {
                track.iter().flat_map(|&i| tracklets[i].path()).collect()
            };
            let mut room = 2 * MAX_REPLAY_POINTS as isize;
            let tracks = links.tracks.iter().map(path).take_while(|path| {
                room -= path.len() as isize;
                room >= 0
            });
            let tracks: Vec<_> = tracks.collect();
            replay.tracker =
                Some(json!({ "listeners": self.listeners.circles(), "tracks": tracks }));
        }
    }
}
