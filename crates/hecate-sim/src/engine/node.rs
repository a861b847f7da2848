//! Everything that the engine keeps about one station.

use std::collections::VecDeque;

use hecate_protocol::station::{Address, Nanos, Participant, Station};
use rand_chacha::ChaCha8Rng;

use crate::Transmission;
use crate::mobility::Cursor;
use crate::radio::Usage;

pub(super) struct Node {
    pub(super) station: Box<dyn Station>,
    pub(super) rng: ChaCha8Rng,
    pub(super) cursor: Cursor,
    /// When the present or latest stay ends.
    pub(super) stay_end: Nanos,

    /// When the processor will have done all that it has been given.
    pub(super) free_at: Nanos,
    /// When it will turn to each frame that waits for it.
    pub(super) waiting: VecDeque<Nanos>,
    /// Timers in a row during which no time passed.
    pub(super) spins: u32,
    /// Outputs of work that is not done yet.
    pub(super) effects: VecDeque<Effect>,
    /// The link address, once those effects have taken place.
    pub(super) next_address: Address,

    pub(super) address: Address,
    pub(super) promiscuous: bool,
    /// Frames that wait for the radio, and since when.
    pub(super) outbox: VecDeque<(Nanos, Transmission)>,

    pub(super) mark: Option<Reading>,
    /// The first and the last tick of its latest spell within range of a roadside unit.
    pub(super) covered: Option<(Nanos, Nanos)>,
    pub(super) account: Account,
}

/// An output that must wait until the processor has done the work before it.
pub(super) enum Effect {
    Send(Transmission),
    ChangeAddress(Address),
    Promiscuous(bool),
    Mark { computing: Nanos },
    Stage { name: &'static str, computing: Nanos },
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
            waiting: VecDeque::new(),
            spins: 0,
            effects: VecDeque::new(),
            next_address: address,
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

    /// Begins a stay with nothing left over from the last one but the station's own memory.
    pub(super) fn begin_stay(&mut self, now: Nanos, end: Nanos) {
        self.account.present += end - now;
        (self.stay_end, self.free_at, self.mark) = (end, now, None);
        self.address = self.next_address;
        self.waiting.clear();
        self.effects.clear();
        self.outbox.clear();
    }
}
