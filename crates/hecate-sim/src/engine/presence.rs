//! Stations come, move and go.

use std::rc::Rc;

use hecate_protocol::station::{Kind, Nanos, SECOND};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{Chore, Due, Node, TICK, World};
use crate::map::{Map, NodeId};
use crate::meter::Metered;
use crate::simulation::Stream;
use crate::{EPOCH, Error};

/// A vehicle that is near a roadside unit for this long is expected to join.
const LONG_ENOUGH: Nanos = 5 * SECOND;
/// A key that no station asked for in this time, or at most twice it, is computed afresh.
const KEY_MEMORY: Nanos = 20 * SECOND;

impl World<'_> {
    pub(super) fn tick(&mut self) -> Result<(), Error> {
        let now = self.now;
        self.schedule(now + TICK, Due::Tick);
        if now.is_multiple_of(KEY_MEMORY) {
            self.meter.forget_old_keys();
        }

        let mut present = Vec::with_capacity(self.map.nodes.len());
        for &id in &Rc::clone(&self.map).nodes {
            match &self.nodes[id as usize] {
                Some(node) if now < node.stay_end => present.push(id),
                Some(node) if EPOCH + now >= node.account.participant.leaves => self.retire(id)?,
                _ => {}
            }
        }
        let staying = present.len();
        while let Some((_, id, end)) = self.arrivals.pop_if(|(start, ..)| *start <= now) {
            self.admit(id, end)?;
            present.push(id);
        }

        // The places at the middle of the tick halve the error of holding them still.
        let middle = now + TICK / 2;
        for &id in &present {
            if let Some(node) = &mut self.nodes[id as usize] {
                node.fix = (middle, self.roster.motion(id, middle, &mut node.cursor));
                self.places[id as usize] = self.roster.place(node.fix.1);
            }
        }
        let places = present.iter().map(|&id| (id, self.places[id as usize]));
        self.map = Rc::new(Map::new(places, 2.0 * self.range_m));
        self.radio.relocate(now, &self.map)?;
        self.note_coverage();
        present[staying..].iter().try_for_each(|&id| self.assign(id, Chore::Start))
    }

    /// Closes a station's account and frees its memory.
    pub(super) fn retire(&mut self, id: NodeId) -> Result<(), Error> {
        if let Some(node) = self.nodes[id as usize].take() {
            self.tally.close(&node.account, self.radio.usage(self.now, id)?);
            self.recorder.close(id, &node.account, node.address);
        }
        Ok(())
    }

    fn admit(&mut self, id: NodeId, end: Nanos) -> Result<(), Error> {
        let mut node = match self.nodes[id as usize].take() {
            Some(node) => node,
            None => Box::new(self.enrol(id)?),
        };
        node.begin_stay(self.now, end);
        self.radio.set_address(id, node.address);
        self.recorder.address(id, None, node.address);
        self.nodes[id as usize] = Some(node);
        Ok(())
    }

    /// Enrolment happens before the trip: its operations are counted, but take no time.
    fn enrol(&mut self, id: NodeId) -> Result<Node, Error> {
        let participant = self.roster.participant(id);
        let stream = match participant.kind {
            Kind::Vehicle => Stream::Vehicle(participant.index),
            _ => Stream::Roadside(participant.index),
        };
        let mut rng = stream.of(self.settings.seed);
        let crypto = Metered { meter: &self.meter, verdicts: None };
        self.meter.count(true);
        let station = self.cast.deployment.station(
            &participant,
            &crypto,
            &mut ChaCha8Rng::from_rng(&mut rng),
        );
        self.settle(id)?;
        let station = station.map_err(|error| self.blame(id, &format!("enrolment: {error}")))?;
        let hostile = self.cast.observer.as_ref().is_some_and(|o| o.is_hostile(&participant));
        Ok(Node::new(station, participant, hostile, rng))
    }

    fn note_coverage(&mut self) {
        for &rsu in &self.places[..self.roster.rsus().len()] {
            for slot in self.map.within(rsu, self.range_m) {
                let Some(node) = &mut self.nodes[self.map.nodes[slot] as usize] else { continue };
                let unbroken = node.covered.filter(|&(_, last)| last + TICK >= self.now);
                let since = unbroken.map_or(self.now, |(first, _)| first);
                node.covered = Some((since, self.now));
                node.account.stayed |= self.now - since >= LONG_ENOUGH;
            }
        }
    }
}
