//! The event loop, which joins stations, their processors and the radio.
//!
//! Times here count from the start of the run; stations and observers see [`EPOCH`](crate::EPOCH) added.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use hecate_protocol::station::{Nanos, Output, SECOND};
use rand_chacha::ChaCha8Rng;

use crate::map::{Map, NodeId, Place};
use crate::meter::Meter;
use crate::pcap::Capture;
use crate::radio::{self, Radio};
use crate::replay::Recorder;
use crate::results::Run;
use crate::simulation::Stream;
use crate::tally::Tally;
use crate::{Cast, Error, Settings, Simulation};

mod link;
mod node;
mod presence;
mod processor;
mod roster;

use link::InFlight;
pub(crate) use node::Account;
use node::Node;
use processor::Chore;
pub(crate) use roster::Roster;

/// How often the radio learns where everyone is. Stations come and go at these instants too.
pub(crate) const TICK: Nanos = SECOND / 10;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);
/// Events between two looks at the wall clock.
const PROGRESS_STRIDE: u32 = 8;

pub(crate) struct World<'a> {
    settings: &'a Settings,
    roster: Roster<'a>,
    cast: Cast<'a>,
    meter: Meter<'a>,
    radio: Box<dyn Radio>,
    progress: Option<&'a mut dyn FnMut(f64) -> bool>,

    now: Nanos,
    agenda: BinaryHeap<Reverse<(Nanos, u64, Due)>>,
    /// Keeps events of one instant in the order in which they were made.
    scheduled: u64,
    /// Stays that have not begun, the next one last.
    arrivals: Vec<(Nanos, NodeId, Nanos)>,
    /// From a station's first appearance to its last.
    nodes: Vec<Option<Box<Node>>>,
    /// The frame that each station's radio holds. It may outlast the station.
    in_flight: Vec<Option<InFlight>>,
    map: Rc<Map>,
    places: Vec<Place>,
    range_m: f32,
    frames: u64,
    jitter: ChaCha8Rng,
    /// Empty buffers, kept for their capacity.
    takers: Vec<NodeId>,
    outputs: Vec<Output>,

    tally: Tally,
    recorder: Recorder,
    capture: Option<Capture>,
}

/// `stay` is the end of the stay that an event belongs to, so that later stays ignore it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    Tick,
    Timer {
        node: NodeId,
        stay: Nanos,
        token: u64,
    },
    /// A processor finishes a job.
    Wake {
        node: NodeId,
        stay: Nanos,
    },
}

impl<'a> World<'a> {
    pub(crate) fn new(
        simulation: Simulation<'a>,
        meter: Meter<'a>,
        rsus: Vec<[f64; 2]>,
        cast: Cast<'a>,
    ) -> Result<Self, Error> {
        let Simulation { trace, settings, device, pcap, ns3, progress, .. } = simulation;
        let roster = Roster::new(trace, settings.duration_s(trace), rsus, &cast.fixtures);
        let stations = roster.len();
        Ok(Self {
            settings,
            cast,
            meter,
            radio: radio::open(settings, stations, ns3)?,
            progress,
            now: 0,
            agenda: BinaryHeap::new(),
            scheduled: 0,
            arrivals: roster.arrivals(),
            nodes: (0..stations).map(|_| None).collect(),
            in_flight: (0..stations).map(|_| None).collect(),
            map: Rc::default(),
            places: vec![[0.0; 2]; stations],
            range_m: settings.radio.range_m() as f32,
            frames: 0,
            jitter: Stream::Processors.of(settings.seed),
            takers: Vec::new(),
            outputs: Vec::new(),
            tally: Tally::new(settings, device, roster.rsus()),
            recorder: Recorder::new(&roster, settings.replay),
            capture: pcap.map(Capture::create).transpose()?,
            roster,
        })
    }

    pub(crate) fn run(mut self) -> Result<Run, Error> {
        let end = self.roster.end;
        let mut receivers = Vec::new();
        let (mut events, mut reported) = (0u32, Instant::now());
        self.schedule(0, Due::Tick);
        loop {
            events = events.wrapping_add(1);
            if let Some(progress) = &mut self.progress
                && events.is_multiple_of(PROGRESS_STRIDE)
                && reported.elapsed() >= PROGRESS_INTERVAL
            {
                if !progress(self.now as f64 / end as f64) {
                    return Err(Error::Cancelled);
                }
                reported = Instant::now();
            }
            let next = self.agenda.peek().map_or(end, |Reverse((time, ..))| end.min(*time));
            if let Some(report) = self.radio.advance(next, &mut receivers)? {
                self.now = report.time;
                self.hear(report, &receivers)?;
                continue;
            }
            self.now = next;
            match self.agenda.pop().filter(|_| next < end) {
                Some(Reverse((_, _, due))) => self.dispatch(due)?,
                None => return self.finish(),
            }
        }
    }

    fn dispatch(&mut self, due: Due) -> Result<(), Error> {
        let during = |node: NodeId, stay: Nanos| {
            let node = self.nodes[node as usize].as_ref();
            node.is_some_and(|node| node.stay_end == stay && self.now < stay)
        };
        match due {
            Due::Tick => self.tick(),
            Due::Timer { node, stay, token } if during(node, stay) => {
                self.assign(node, Chore::Timer(token))
            }
            Due::Wake { node, stay } if during(node, stay) => self.wake(node),
            _ => Ok(()),
        }
    }

    fn schedule(&mut self, time: Nanos, due: Due) {
        self.scheduled += 1;
        self.agenda.push(Reverse((time, self.scheduled, due)));
    }

    /// An error that names the station and the simulated time.
    fn blame(&self, id: NodeId, cause: &str) -> Error {
        Error::Failed(format!("{} at {:.6} s: {cause}", self.roster.title(id), seconds(self.now)))
    }

    fn finish(mut self) -> Result<Run, Error> {
        for id in 0..self.nodes.len() as NodeId {
            self.retire(id)?;
        }
        self.capture.map(Capture::finish).transpose()?;
        let duration_s = seconds(self.roster.end);
        let mut run =
            self.tally.into_run(self.settings, &self.meter, self.cast.protocol, duration_s);
        run.replay = self.recorder.finish(&self.roster);
        if let Some(observer) = &mut self.cast.observer {
            observer.conclude(&mut run);
        }
        Ok(run)
    }
}

pub(crate) fn seconds(time: Nanos) -> f64 {
    time as f64 / SECOND as f64
}
