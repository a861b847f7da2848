//! A station's processor: one job at a time, never interrupted.
//!
//! Received frames wait in a bounded queue. Timers go ahead of them, so that an overloaded station
//! keeps sending its own beacons and drops others'. A job's code runs when its turn comes; what it
//! does to others waits until the device would have finished. A frame that finds the processor free
//! and draws no answer, as most do, puts nothing on the agenda.

use std::rc::Rc;

use hecate_protocol::station::{Address, Context, Event, Kind, Nanos, Output};
use rand::RngExt;

use super::node::{Effect, Node};
use super::{Due, World};
use crate::map::NodeId;
use crate::meter::{Metered, Verdicts};
use crate::radio::{Usage, phy};
use crate::{EPOCH, Error, ProcessorSettings, Transmission};

/// More timers than this in one instant are taken for a loop.
const MAX_SPINS: u32 = 10_000;

/// A job other than a frame.
#[derive(Clone, Copy)]
pub(super) enum Chore {
    Start,
    Timer(u64),
    Undelivered(Address),
}

#[derive(Clone, Copy)]
enum Job<'f> {
    Chore(Chore),
    Frame(&'f Transmission),
}

/// A job whose code has run.
#[derive(Clone, Copy)]
struct Done<'f> {
    id: NodeId,
    frame: Option<&'f Transmission>,
    arrived: Nanos,
    work: Nanos,
    finish: Nanos,
}

impl World<'_> {
    /// Gives a station's processor a job that cannot be dropped.
    pub(super) fn assign(&mut self, id: NodeId, chore: Chore) -> Result<(), Error> {
        let Some(node) = self.nodes[id as usize].as_deref_mut() else { return Ok(()) };
        if node.is_free(self.now) {
            return self.work(id, Job::Chore(chore), self.now);
        }
        node.chores.push_back((self.now, chore));
        self.wake_when_free(id);
        Ok(())
    }

    /// Gives a station's processor a received frame.
    #[inline]
    pub(super) fn offer(&mut self, id: NodeId, frame: &Rc<Transmission>) -> Result<(), Error> {
        let Some(node) = self.nodes[id as usize].as_deref_mut() else { return Ok(()) };
        let free = node.is_free(self.now);
        let full = !free && node.inbox.len() >= self.settings.processor.queue as usize;
        self.tally.arrived(&mut node.account, frame, node.address, full);
        if free {
            return self.work(id, Job::Frame(frame), self.now);
        }
        if !full {
            node.inbox.push_back((self.now, Rc::clone(frame)));
            self.wake_when_free(id);
        }
        Ok(())
    }

    /// A processor has finished a job: its effects take place, and the next job begins.
    pub(super) fn wake(&mut self, id: NodeId) -> Result<(), Error> {
        while let Some(effect) = self.node(id).and_then(|node| node.effects.pop_front()) {
            self.take_effect(id, effect)?;
        }
        let Some(node) = self.node(id) else { return Ok(()) };
        node.waking = false;
        if let Some((arrived, chore)) = node.chores.pop_front() {
            self.work(id, Job::Chore(chore), arrived)?;
        } else if let Some((arrived, frame)) = node.inbox.pop_front() {
            self.work(id, Job::Frame(&frame), arrived)?;
        }
        if self.node(id).is_some_and(|node| !node.chores.is_empty() || !node.inbox.is_empty()) {
            self.wake_when_free(id);
        }
        Ok(())
    }

    /// The device's time for the call to a station that has just returned.
    #[inline]
    pub(super) fn settle(&mut self, id: NodeId) -> Result<Nanos, Error> {
        let checked = match &mut self.cast.observer {
            Some(observer) => observer.audit(&mut |name, times| self.meter.charge_for(name, times)),
            None => Ok(()),
        };
        checked.and_then(|()| self.meter.settle()).map_err(|cause| self.blame(id, &cause))
    }

    fn node(&mut self, id: NodeId) -> Option<&mut Node> {
        self.nodes[id as usize].as_deref_mut()
    }

    fn wake_when_free(&mut self, id: NodeId) {
        if let Some(node) = self.node(id).filter(|node| !node.waking) {
            node.waking = true;
            let (time, stay) = (node.free_at, node.stay_end);
            self.schedule(time, Due::Wake { node: id, stay });
        }
    }

    fn work(&mut self, id: NodeId, job: Job<'_>, arrived: Nanos) -> Result<(), Error> {
        let now = self.now;
        let Some(node) = self.nodes[id as usize].as_deref_mut() else { return Ok(()) };
        let frame = if let Job::Frame(frame) = job { Some(frame) } else { None };
        let mut outputs = std::mem::take(&mut self.outputs);
        self.meter.count(!node.account.hostile);
        let mut cx = Context {
            now: EPOCH + now,
            motion: node.motion(now),
            address: node.address,
            rng: &mut node.rng,
            crypto: &Metered { meter: &self.meter, verdicts: frame.map(|frame| &frame.verdicts) },
            outputs: &mut outputs,
        };
        match job {
            Job::Chore(Chore::Start) => node.station.start(&mut cx),
            Job::Chore(Chore::Timer(token)) => node.station.timer(&mut cx, token),
            Job::Chore(Chore::Undelivered(to)) => node.station.undelivered(&mut cx, to),
            Job::Frame(frame) => {
                if let Some(observer) = &mut self.cast.observer {
                    observer.delivered(EPOCH + now, &node.account.participant, frame);
                }
                node.station.receive(&mut cx, &frame.frame());
            }
        }
        let work = self.settle(id)?;

        let Some(node) = self.nodes[id as usize].as_deref_mut() else { return Ok(()) };
        let ProcessorSettings { rsu_speedup, jitter, .. } = self.settings.processor;
        let mut scale = 1.0 + jitter * f64::from(2.0 * self.jitter.random::<f32>() - 1.0);
        if node.account.participant.kind == Kind::Roadside {
            scale /= rsu_speedup;
        }
        let work = ((work as f64 * scale + 0.5) as Nanos).min(node.stay_end - now);
        let finish = now + work;
        if finish > node.free_at {
            node.spins = 0;
        } else if frame.is_none() {
            node.spins += 1;
            if node.spins > MAX_SPINS {
                return Err(self.blame(id, "its timers keep firing while no time passes"));
            }
        }
        node.free_at = finish;
        node.account.computing += work;
        if frame.is_some_and(|frame| frame.beacon) {
            node.account.computing_on_beacons += work;
        }
        if finish == node.stay_end {
            outputs.clear();
        }
        for output in outputs.drain(..) {
            self.output(Done { id, frame, arrived, work, finish }, output)?;
        }
        self.outputs = outputs;
        Ok(())
    }

    #[inline]
    fn output(&mut self, done: Done<'_>, output: Output) -> Result<(), Error> {
        let Done { id, finish, .. } = done;
        let Some(node) = self.nodes[id as usize].as_deref_mut() else { return Ok(()) };
        let effect = match output {
            Output::Note(event) => {
                if let Some(observer) = &mut self.cast.observer {
                    observer.event(EPOCH + finish, &node.account.participant, &event, done.frame);
                }
                self.tally.note(&mut node.account, EPOCH + finish, &event, done.frame);
                match event {
                    Event::State { name, parent } => {
                        self.recorder.state(id, finish, name, parent);
                        return Ok(());
                    }
                    _ if node.account.hostile => return Ok(()),
                    Event::Mark => Effect::Mark,
                    Event::Stage { name, since_mark: true } => Effect::Stage(name),
                    Event::Stage { name, since_mark: false } => {
                        self.stage_of_one_job(name, done);
                        return Ok(());
                    }
                    _ => return Ok(()),
                }
            }
            Output::Timer { at, token } => {
                let (time, stay) = (at.saturating_sub(EPOCH).max(finish), node.stay_end);
                if time < stay {
                    self.schedule(time, Due::Timer { node: id, stay, token });
                }
                return Ok(());
            }
            Output::Send { payload, message, .. } if payload.len() > phy::MAX_PAYLOAD => {
                let (bytes, most) = (payload.len(), phy::MAX_PAYLOAD);
                let cause = format!("a frame of {message} has {bytes} bytes; the limit is {most}");
                return Err(self.blame(id, &cause));
            }
            Output::Send { to, payload, message, last } => Effect::Send(Transmission {
                id: 0,
                sender: node.account.participant,
                message,
                last,
                due: EPOCH + done.arrived,
                from: node.address,
                to,
                payload,
                beacon: message == "BEACON",
                kind: None,
                verdicts: Verdicts::default(),
            }),
            Output::ChangeAddress(address) => Effect::ChangeAddress(address),
            Output::Promiscuous(on) => Effect::Promiscuous(on),
            _ => return Ok(()),
        };
        node.effects.push_back(effect);
        self.wake_when_free(id);
        Ok(())
    }

    /// A stage that began when the frame in hand went on the air.
    fn stage_of_one_job(&mut self, name: &'static str, done: Done<'_>) {
        let airtime = done.frame.map_or(0, |frame| phy::airtime(frame.payload.len()));
        let radio = Usage { receiving: airtime.saturating_sub(phy::PREAMBLE), ..Usage::default() };
        self.tally.stage(name, airtime + done.finish - done.arrived, done.work, radio);
    }
}
