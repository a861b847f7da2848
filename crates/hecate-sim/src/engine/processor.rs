//! A station's processor: one job at a time, in order of arrival, from a bounded queue.
//!
//! Nothing but its own jobs changes a station, and their order is known as soon as they arrive.
//! So each job is run on arrival, with the clock set to when its turn will come, and only what it
//! does to others waits on the agenda. Most received frames cost no event at all.

use hecate_protocol::station::{Address, Context, Event, Kind, Nanos, Output};

use super::node::Effect;
use super::{Due, World};
use crate::map::NodeId;
use crate::meter::{Metered, Verdicts};
use crate::radio::{Usage, phy};
use crate::{EPOCH, Error, Transmission};

/// More timers than this in one instant are taken for a loop.
const MAX_SPINS: u32 = 10_000;

#[derive(Clone, Copy)]
pub(super) enum Job<'f> {
    Start,
    Timer(u64),
    Frame(&'f Transmission),
    Undelivered(Address),
}

/// A job that has been run.
#[derive(Clone, Copy)]
struct Done<'f> {
    id: NodeId,
    frame: Option<&'f Transmission>,
    work: Nanos,
    finish: Nanos,
}

impl World<'_> {
    /// Gives a job to a station's processor.
    pub(super) fn work(&mut self, id: NodeId, job: Job<'_>) -> Result<(), Error> {
        let now = self.now;
        let Some(node) = self.nodes[id as usize].as_deref_mut() else { return Ok(()) };
        let start = node.free_at.max(now);
        let frame = if let Job::Frame(frame) = job { Some(frame) } else { None };
        if let Some(frame) = frame {
            while node.waiting.pop_front_if(|turn| *turn <= now).is_some() {}
            let full = start > now && node.waiting.len() >= self.settings.processor.queue as usize;
            self.tally.arrived(&mut node.account, frame, node.address, full);
            if full {
                return Ok(());
            }
            if start > now {
                node.waiting.push_back(start);
            }
        }
        if start >= node.stay_end {
            return Ok(());
        }

        let mut outputs = std::mem::take(&mut self.outputs);
        self.meter.count(!node.account.hostile);
        let mut cx = Context {
            now: EPOCH + start,
            motion: self.roster.motion(id, start, &mut node.cursor),
            address: node.next_address,
            rng: &mut node.rng,
            crypto: &Metered { meter: &self.meter, verdicts: frame.map(|frame| &frame.verdicts) },
            outputs: &mut outputs,
        };
        match job {
            Job::Start => node.station.start(&mut cx),
            Job::Timer(token) => node.station.timer(&mut cx, token),
            Job::Undelivered(to) => node.station.undelivered(&mut cx, to),
            Job::Frame(frame) => {
                if let Some(observer) = &mut self.cast.observer {
                    observer.delivered(EPOCH + start, &node.account.participant, frame);
                }
                node.station.receive(&mut cx, &frame.frame());
            }
        }
        let work = self.settle(id, start)?;

        let Some(node) = self.nodes[id as usize].as_deref_mut() else { return Ok(()) };
        let work = match node.account.participant.kind {
            Kind::Roadside => (work as f64 / self.settings.processor.rsu_speedup).round() as Nanos,
            _ => work,
        };
        let work = work.min(node.stay_end - start);
        let finish = start + work;
        if finish > node.free_at {
            node.spins = 0;
        } else if let Job::Timer(_) = job {
            node.spins += 1;
            if node.spins > MAX_SPINS {
                return Err(self.blame(id, start, "its timers keep firing while no time passes"));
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
            self.output(Done { id, frame, work, finish }, output)?;
        }
        self.outputs = outputs;
        Ok(())
    }

    /// The device's time for the call to a station that has just returned.
    #[inline]
    pub(super) fn settle(&mut self, id: NodeId, time: Nanos) -> Result<Nanos, Error> {
        let checked = match &mut self.cast.observer {
            Some(observer) => observer.audit(&mut |name, times| self.meter.charge_for(name, times)),
            None => Ok(()),
        };
        checked.and_then(|()| self.meter.settle()).map_err(|cause| self.blame(id, time, &cause))
    }

    #[inline]
    fn output(&mut self, done: Done<'_>, output: Output) -> Result<(), Error> {
        let Done { id, finish, .. } = done;
        let Some(node) = self.nodes[id as usize].as_deref_mut() else { return Ok(()) };
        let (stay, computing) = (node.stay_end, node.account.computing);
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
                    Event::Mark => Effect::Mark { computing },
                    Event::Stage { name, since_mark: true } => Effect::Stage { name, computing },
                    Event::Stage { name, since_mark: false } => {
                        self.stage_of_one_job(name, done);
                        return Ok(());
                    }
                    _ => return Ok(()),
                }
            }
            Output::Timer { at, token } => {
                let time = at.saturating_sub(EPOCH).max(finish);
                if time < stay {
                    self.schedule(time, Due::Timer { node: id, stay, token });
                }
                return Ok(());
            }
            Output::Send { payload, message, .. } if payload.len() > phy::MAX_PAYLOAD => {
                let (bytes, most) = (payload.len(), phy::MAX_PAYLOAD);
                let cause = format!("a frame of {message} has {bytes} bytes; the limit is {most}");
                return Err(self.blame(id, finish, &cause));
            }
            Output::Send { to, payload, message, last } => Effect::Send(Transmission {
                id: 0,
                sender: node.account.participant,
                message,
                last,
                due: EPOCH + self.now,
                from: node.next_address,
                to,
                payload,
                beacon: message == "BEACON",
                kind: None,
                verdicts: Verdicts::default(),
            }),
            Output::ChangeAddress(address) => {
                self.recorder.address(id, Some((finish, node.next_address)), address);
                node.next_address = address;
                Effect::ChangeAddress(address)
            }
            Output::Promiscuous(on) => Effect::Promiscuous(on),
            _ => return Ok(()),
        };
        node.effects.push_back(effect);
        self.schedule(finish, Due::Effect { node: id, stay });
        Ok(())
    }

    /// A stage that began when the frame in hand went on the air.
    fn stage_of_one_job(&mut self, name: &'static str, done: Done<'_>) {
        let airtime = done.frame.map_or(0, |frame| phy::airtime(frame.payload.len()));
        let radio = Usage { receiving: airtime.saturating_sub(phy::PREAMBLE), ..Usage::default() };
        self.tally.stage(name, airtime + done.finish - self.now, done.work, radio);
    }
}
