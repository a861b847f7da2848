//! Everything that the engine keeps about one station.

use std::collections::VecDeque;
use std::rc::Rc;

use hecate_protocol::station::{Address, Motion, Nanos, Participant, Station};
use rand_chacha::ChaCha8Rng;

use super::processor::Chore;
use crate::Transmission;
use crate::mobility::Cursor;
use crate::radio::Usage;

/// The fields that every reception touches come first, and stay together.
#[repr(C, align(64))]
pub(super) struct Node {
    /// When the present or latest stay ends.
    pub(super) stay_end: Nanos,
    /// When the processor finishes its latest job.
    pub(super) free_at: Nanos,
    pub(super) station: Box<dyn Station>,
    /// Chores in a row during which no time passed.
    pub(super) spins: u32,
    /// Whether the agenda holds the end of that job.
    pub(super) waking: bool,
    pub(super) promiscuous: bool,
    pub(super) address: Address,
    /// A time within the present tick, and the motion then.
    pub(super) fix: (Nanos, Motion),
    pub(super) account: Account,

    pub(super) cursor: Cursor,
    /// The first and the last tick of its latest spell within range of a roadside unit.
    pub(super) covered: Option<(Nanos, Nanos)>,
    /// What waits for the processor, and since when.
    pub(super) chores: VecDeque<(Nanos, Chore)>,
    pub(super) inbox: VecDeque<(Nanos, Rc<Transmission>)>,
    /// The outputs of the job in hand.
    pub(super) effects: VecDeque<Effect>,
    /// What waits for the radio, and since when.
    pub(super) outbox: VecDeque<(Nanos, Transmission)>,
    pub(super) mark: Option<Reading>,
    pub(super) rng: ChaCha8Rng,
}

/// An output that must wait until the processor has done the work before it.
pub(super) enum Effect {
    Send(Transmission),
    ChangeAddress(Address),
    Promiscuous(bool),
    Mark,
    Stage(&'static str),
}

/// A station's meters at one moment.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub(super) time: Nanos,
    pub(super) computing: Nanos,
    pub(super) radio: Usage,
}

/// What one station did over the whole run.
pub(crate) struct Account {
    pub(crate) participant: Participant,
    pub(crate) hostile: bool,
    pub(crate) present: Nanos,
    pub(crate) computing: Nanos,
    pub(crate) computing_on_beacons: Nanos,
    pub(crate) sent: u64,
    pub(crate) received: u64,
    pub(crate) beacon_frames: u64,
    /// The bytes of the frames that were not beacons.
    pub(crate) bytes_received: u64,
    pub(crate) refused: u64,
    pub(crate) dropped: u64,
    pub(crate) reports: u64,
    pub(crate) in_range: bool,
    pub(crate) stayed: bool,
    pub(crate) joined: bool,
}

impl Node {
    pub(super) fn new(
        station: Box<dyn Station>,
        participant: Participant,
        hostile: bool,
        mut rng: ChaCha8Rng,
    ) -> Self {
        let address = Address::random(&mut rng);
        Self {
            station,
            rng,
            cursor: Cursor::default(),
            stay_end: 0,
            free_at: 0,
            waking: false,
            fix: (0, Motion::default()),
            chores: VecDeque::new(),
            inbox: VecDeque::new(),
            spins: 0,
            effects: VecDeque::new(),
            address,
            promiscuous: false,
            outbox: VecDeque::new(),
            mark: None,
            covered: None,
            account: Account {
                participant,
                hostile,
                present: 0,
                computing: 0,
                computing_on_beacons: 0,
                sent: 0,
                received: 0,
                beacon_frames: 0,
                bytes_received: 0,
                refused: 0,
                dropped: 0,
                reports: 0,
                in_range: false,
                stayed: false,
                joined: false,
            },
        }
    }

    #[inline]
    pub(super) fn is_free(&self, now: Nanos) -> bool {
        self.free_at <= now && !self.waking
    }

    /// Within a tick a station keeps its course, so the trace need not be read.
    #[inline]
    pub(super) fn motion(&self, now: Nanos) -> Motion {
        let (time, at) = self.fix;
        let seconds = (now as i64 - time as i64) as f64 * 1e-9;
        Motion { x: at.x + at.vx * seconds, y: at.y + at.vy * seconds, ..at }
    }

    /// Begins a stay with nothing left over from the last one but the station's own memory.
    pub(super) fn begin_stay(&mut self, now: Nanos, end: Nanos) {
        self.account.present += end - now;
        (self.stay_end, self.free_at, self.mark) = (end, now, None);
        self.waking = false;
        self.chores.clear();
        self.inbox.clear();
        self.effects.clear();
        self.outbox.clear();
    }
}
