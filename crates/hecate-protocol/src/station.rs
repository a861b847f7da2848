//! The seam between a protocol and whatever drives it: a simulator, ns-3 or a real radio.
//!
//! A [`Station`] takes frames and timer events and answers with [`Output`]s. It reads the time,
//! its position, its randomness and its cryptography from a [`Context`].

use hecate_crypto::{CryptoRng, Error, Suite};

/// An instant or a span, in nanoseconds. Instants count from the epoch of the certificates.
pub type Nanos = u64;

/// One millisecond.
pub const MILLISECOND: Nanos = 1_000_000;
/// One second.
pub const SECOND: Nanos = 1_000_000_000;

/// One participant on the radio.
pub trait Station {
    /// The station was switched on, or is back after an absence. Earlier timers are void.
    fn start(&mut self, cx: &mut Context<'_>);

    /// A frame arrived.
    fn receive(&mut self, cx: &mut Context<'_>, frame: &Frame<'_>);

    /// A timer set with [`Output::Timer`] is due.
    fn timer(&mut self, cx: &mut Context<'_>, token: u64);

    /// The link layer gave up on a unicast frame to `to`.
    fn undelivered(&mut self, _cx: &mut Context<'_>, _to: Address) {}

    /// This frame is about to arrive: a chance to pull into the cache what handling it will read.
    #[doc(hidden)]
    fn prefetch(&self, _frame: &Frame<'_>) {}
}

/// Makes the stations of one protocol and hands them their credentials, before they go on the air.
pub trait Deployment {
    /// The station for one participant, asked for once, when it first appears.
    fn station(
        &mut self,
        participant: &Participant,
        crypto: &dyn Suite,
        rng: &mut dyn CryptoRng,
    ) -> Result<Box<dyn Station>, Error>;
}

/// Who a station is to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Participant {
    /// What it is.
    pub kind: Kind,
    /// Its number among those of its kind, from 0.
    pub index: u32,
    /// When it first appears.
    pub enters: Nanos,
    /// When it last disappears, or the run ends.
    pub leaves: Nanos,
}

/// The kinds of participant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A vehicle.
    Vehicle,
    /// A roadside unit.
    Roadside,
}

/// What a station may see and use while it handles one event.
pub struct Context<'a> {
    /// The time at which handling began.
    pub now: Nanos,
    /// Where the station is and how it moves.
    pub motion: Motion,
    /// The station's link address.
    pub address: Address,
    /// Its randomness.
    pub rng: &'a mut dyn CryptoRng,
    /// Its cryptography. A simulator meters each call.
    pub crypto: &'a dyn Suite,
    /// Its answers. They take effect in order, once the work of this event is done.
    pub outputs: &'a mut Vec<Output>,
}

impl Context<'_> {
    /// Asks for [`Station::timer`] at time `at`. Timers cannot be cancelled: ignore stale tokens.
    pub fn set_timer(&mut self, at: Nanos, token: u64) {
        self.outputs.push(Output::Timer { at, token });
    }

    /// Tells whoever measures what happened.
    pub fn note(&mut self, event: Event) {
        self.outputs.push(Output::Note(event));
    }
}

/// A position in metres and a velocity in metres a second, on a flat map.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// East.
    pub x: f64,
    /// North.
    pub y: f64,
    /// Speed eastward.
    pub vx: f64,
    /// Speed northward.
    pub vy: f64,
}

/// A 48-bit link address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub [u8; 6]);

impl Address {
    /// Everyone in range.
    pub const BROADCAST: Self = Self([0xff; 6]);

    /// A random, locally administered unicast address.
    pub fn random(rng: &mut dyn CryptoRng) -> Self {
        let mut bytes = [0; 6];
        rng.fill_bytes(&mut bytes);
        bytes[0] = bytes[0] & 0xfc | 0x02;
        Self(bytes)
    }
}

/// A received frame: exactly what was on the air.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// The sender's link address, which nothing authenticates.
    pub from: Address,
    /// The receiver's link address.
    pub to: Address,
    /// The bytes above the link layer.
    pub payload: &'a [u8],
}

/// One thing that a station wants done.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Output {
    /// Send one frame.
    Send {
        /// The receiver, or [`Address::BROADCAST`].
        to: Address,
        /// The bytes above the link layer.
        payload: Vec<u8>,
        /// The message's name, for measurement; it is not sent.
        message: &'static str,
        /// False for every fragment of a message but the last.
        last: bool,
    },
    /// Call [`Station::timer`] with `token` at time `at`.
    Timer {
        /// When.
        at: Nanos,
        /// The station's own label.
        token: u64,
    },
    /// Use this link address from now on. Frames still queued under the old one are discarded.
    ChangeAddress(Address),
    /// Whether to receive frames addressed to others too.
    Promiscuous(bool),
    /// Something to measure.
    Note(Event),
}

/// What a station reports of itself. Nothing here goes on the air.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The frame in hand completed a message that passed every check.
    Accepted,
    /// The frame in hand was refused, for this reason.
    Refused(&'static str),
    /// The station entered a named state: `searching`, `joining`, `joined`, `member`, `leader`...
    State {
        /// The state's name.
        name: &'static str,
        /// The roadside unit or leader that it now depends on.
        parent: Option<Address>,
    },
    /// A vehicle without a session heard a roadside unit or leader that it could join.
    InRange,
    /// A vehicle got a session key.
    Joined {
        /// When it began to try, so retries count.
        since: Nanos,
        /// Whether the key is shared with a leader rather than a roadside unit.
        leader: bool,
    },
    /// A vehicle made a report.
    ReportSent,
    /// A roadside unit got a report for the first time.
    ReportDelivered {
        /// When the vehicle made it.
        created: Nanos,
        /// Whether it came in an aggregate.
        aggregated: bool,
    },
    /// Adds to a named counter of the run.
    Count(&'static str, u32),
    /// Reads the station's energy meter, for a later [`Event::Stage`].
    Mark,
    /// A named stage ends with this event's work.
    Stage {
        /// The stage's name.
        name: &'static str,
        /// True if it began at the last [`Event::Mark`]; false if with the frame in hand.
        since_mark: bool,
    },
}
