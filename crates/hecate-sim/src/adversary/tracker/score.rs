//! The tracker's tracks against the truth.

use std::collections::BTreeMap;

use serde::Serialize;

use super::linking::Links;
use super::tracklets::Tracklet;

/// A vehicle is tracked if one track follows it for this share of its trip.
const TRACKED: f64 = 0.9;

#[derive(Default, Serialize)]
pub(super) struct Privacy {
    tracked_share: f64,
    /// The mean time for which a track stays on one vehicle, up to a mistake or the trip's end.
    time_to_confusion_s: f64,
    /// The mean, over changes, of the effective number of pseudonyms that could be the next.
    anonymity_set: f64,
    /// The share of the changes within earshot that it linked rightly.
    linked_share: Option<f64>,
    pub(super) withheld_share: f64,
    pub(super) pseudonym_changes: u64,
}

/// `trips` gives each vehicle's index and its time on the road.
pub(super) fn score(
    tracklets: &[Tracklet],
    links: &Links,
    owners: &[u32],
    trips: impl Iterator<Item = (u32, f64)>,
    beacon_period_s: f64,
) -> Privacy {
    let mut followed = BTreeMap::<u32, f64>::new();
    let (mut spells, mut right) = (Vec::new(), 0);
    for track in &links.tracks {
        let mut by_vehicle = BTreeMap::<u32, f64>::new();
        for spell in track.chunk_by(|&a, &b| owners[a] == owners[b]) {
            let span = tracklets[spell[spell.len() - 1]].last().0 - tracklets[spell[0]].first.0;
            // A beacon gives the vehicle away from the one before it to the one after.
            *by_vehicle.entry(owners[spell[0]]).or_default() += span + 2.0 * beacon_period_s;
            spells.push(span);
            right += spell.len() - 1;
        }
        for (vehicle, time) in by_vehicle {
            let longest = followed.entry(vehicle).or_default();
            *longest = longest.max(time);
        }
    }
    let last_of: BTreeMap<u32, usize> = owners.iter().copied().zip(0..).collect();
    let changes: Vec<_> = (0..owners.len()).filter(|&i| last_of[&owners[i]] != i).collect();
    let tracked = trips
        .map(|(vehicle, trip)| followed.get(&vehicle).is_some_and(|&time| time >= TRACKED * trip));
    Privacy {
        tracked_share: mean(tracked.map(f64::from)).unwrap_or(0.0),
        time_to_confusion_s: mean(spells.into_iter()).unwrap_or(0.0),
        anonymity_set: mean(changes.iter().map(|&i| links.anonymity[i])).unwrap_or(1.0),
        linked_share: (!changes.is_empty()).then(|| right as f64 / changes.len() as f64),
        ..Privacy::default()
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
