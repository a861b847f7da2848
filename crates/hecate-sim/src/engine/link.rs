//! The link layer above the radio: send queues, address filters and duplicates.

use std::hint::black_box;
use std::rc::Rc;

use hecate_protocol::station::{Address, MILLISECOND, Nanos};

use super::node::{Effect, Reading};
use super::{Chore, World};
use crate::map::{NodeId, distance_squared};
use crate::radio::{Fate, Report};
use crate::{EPOCH, Error, Transmission};

/// The most frames that wait for one radio, and for how long. Both are ns-3's defaults.
const MAX_QUEUED: usize = 500;
const MAX_WAIT: Nanos = 500 * MILLISECOND;

/// The frame that a station's radio holds.
pub(super) struct InFlight {
    frame: Rc<Transmission>,
    aired: bool,
    /// Who has a unicast frame already, and so ignores its retries.
    heard_by: Vec<NodeId>,
}

impl World<'_> {
    pub(super) fn take_effect(&mut self, id: NodeId, effect: Effect) -> Result<(), Error> {
        let time = self.now;
        let Some(node) = self.nodes[id as usize].as_deref_mut() else { return Ok(()) };
        let computing = node.account.computing;
        match effect {
            Effect::Send(mut frame) => {
                (frame.id, frame.from) = (self.frames, node.address);
                self.frames += 1;
                self.tally.sent(&mut node.account, &mut frame);
                if node.outbox.len() >= MAX_QUEUED {
                    self.tally.discarded(&frame);
                } else {
                    node.outbox.push_back((time, frame));
                }
                return self.feed_radio(id);
            }
            Effect::ChangeAddress(address) => {
                self.recorder.address(id, Some((time, node.address)), address);
                node.address = address;
                node.outbox.clear();
                self.radio.set_address(id, address);
            }
            Effect::Promiscuous(on) => node.promiscuous = on,
            Effect::Mark => {
                node.mark = Some(Reading { time, computing, radio: self.radio.usage(time, id)? });
            }
            Effect::Stage(name) => {
                if let Some(mark) = node.mark {
                    let radio = self.radio.usage(time, id)? - mark.radio;
                    self.tally.stage(name, time - mark.time, computing - mark.computing, radio);
                }
            }
        }
        Ok(())
    }

    /// Acts on the radio's news of a frame.
    pub(super) fn hear(&mut self, report: Report, receivers: &[NodeId]) -> Result<(), Error> {
        let Report { sender, aired, fate, .. } = report;
        let Some(mut flight) = self.in_flight[sender as usize].take() else { return Ok(()) };
        let present = self.is_present(sender);
        if aired && (present || !receivers.is_empty()) {
            self.witness(sender, &flight, receivers)?;
            flight.aired = true;
            self.deliver(&mut flight, receivers)?;
        }
        match fate {
            None => self.in_flight[sender as usize] = Some(flight),
            Some(Fate::Failed) if present => self.give_up(sender, &flight.frame)?,
            Some(_) => {}
        }
        self.feed_radio(sender)
    }

    fn is_present(&self, id: NodeId) -> bool {
        self.nodes[id as usize].as_ref().is_some_and(|node| self.now < node.stay_end)
    }

    /// Hands the radio the station's next frame, if it has none.
    fn feed_radio(&mut self, id: NodeId) -> Result<(), Error> {
        while self.in_flight[id as usize].is_none() && self.is_present(id) {
            let node = self.nodes[id as usize].as_mut();
            let Some((since, frame)) = node.and_then(|node| node.outbox.pop_front()) else { break };
            if self.now - since > MAX_WAIT {
                self.tally.discarded(&frame);
                self.give_up(id, &frame)?;
                continue;
            }
            self.radio.send(self.now, id, frame.to, &frame.payload);
            let flight = InFlight { frame: Rc::new(frame), aired: false, heard_by: Vec::new() };
            self.in_flight[id as usize] = Some(flight);
        }
        Ok(())
    }

    fn give_up(&mut self, id: NodeId, frame: &Transmission) -> Result<(), Error> {
        if frame.to == Address::BROADCAST {
            return Ok(());
        }
        self.tally.unicast_failed(frame);
        // A station under a new address must not learn of the old one's business.
        match &self.nodes[id as usize] {
            Some(node) if node.address == frame.from => {
                self.assign(id, Chore::Undelivered(frame.to))
            }
            _ => Ok(()),
        }
    }

    /// Shows a transmission to all who measure.
    fn witness(
        &mut self,
        id: NodeId,
        flight: &InFlight,
        receivers: &[NodeId],
    ) -> Result<(), Error> {
        let frame = &flight.frame;
        if let Some(capture) = &mut self.capture {
            capture.add(EPOCH + self.now, frame, flight.aired)?;
        }
        if flight.aired {
            return Ok(());
        }
        self.recorder.frame(id, self.now, frame);
        if let Some(observer) = &mut self.cast.observer {
            let mut cursor = self.nodes[id as usize].as_ref().map(|n| n.cursor).unwrap_or_default();
            let motion = self.roster.motion(id, self.now, &mut cursor);
            observer.transmitted(EPOCH + self.now, motion, frame);
        }
        if frame.to == Address::BROADCAST && frame.kind.is_some() {
            let (centre, range) = (self.places[id as usize], self.range_m);
            let near = |&&to: &&NodeId| {
                distance_squared(centre, self.places[to as usize]) <= range * range
            };
            let reached = receivers.iter().filter(near).count();
            let others = self.map.count_within(centre, range) - usize::from(self.is_present(id));
            self.tally.broadcast(others, reached.min(others));
        }
        Ok(())
    }

    fn deliver(&mut self, flight: &mut InFlight, receivers: &[NodeId]) -> Result<(), Error> {
        let InFlight { frame, heard_by, .. } = flight;
        let mut takers = std::mem::take(&mut self.takers);
        takers.extend(receivers.iter().filter(|&id| {
            let node = self.nodes[*id as usize].as_ref().filter(|node| self.now < node.stay_end);
            node.is_some_and(|node| {
                let addressed = node.promiscuous || node.address == frame.to;
                frame.to == Address::BROADCAST || (addressed && !heard_by.contains(id))
            })
        }));
        if frame.to != Address::BROADCAST {
            heard_by.extend(&takers);
        }
        // In a large run every receiver is a chain of cache misses. A short loop overlaps them.
        for node in takers.iter().filter_map(|&id| self.nodes[id as usize].as_ref()) {
            black_box((node.fix.1.vy, node.account.received, node.account.participant.kind));
            node.station.prefetch(&frame.frame());
        }
        takers.drain(..).try_for_each(|id| self.offer(id, frame))?;
        self.takers = takers;
        Ok(())
    }
}
