//! The simulator's truth, for those who judge a run: attacks, trackers and tests.

use hecate_protocol::station::{Address, Event, Frame, Motion, Nanos, Participant};

use crate::meter::Verdicts;
use crate::results::Run;

/// Watches a run without taking part. Times are those of the stations: see [`EPOCH`].
///
/// [`EPOCH`]: crate::EPOCH
pub trait Observer {
    /// Whether to leave this station out of the run's figures. Asked once, just after the
    /// deployment made it.
    fn is_hostile(&self, _station: &Participant) -> bool {
        false
    }

    /// A frame's first transmission ended at `time`. Its receivers get it next.
    fn transmitted(&mut self, _time: Nanos, _sender: Motion, _frame: &Transmission) {}

    /// A station is about to handle a frame, which did not find its queue full.
    fn delivered(&mut self, _time: Nanos, _receiver: &Participant, _frame: &Transmission) {}

    /// A station noted an event, with `frame` in hand if it was handling one.
    ///
    /// The call comes right after the station's own. `time` is when its processor will have done
    /// that work, so the times of different stations may be slightly out of order.
    fn event(
        &mut self,
        _time: Nanos,
        _station: &Participant,
        _event: &Event,
        _frame: Option<&Transmission>,
    ) {
    }

    /// Asked after every call to a station. An error ends the run.
    ///
    /// Work that the station did outside its suite goes to `charge`, as a name such as
    /// `p256.scalar_mul` from the device's groups, and a count.
    fn audit(&mut self, _charge: &mut dyn FnMut(&str, u64)) -> Result<(), String> {
        Ok(())
    }

    /// The run is over. What the observer found goes into [`Run::findings`].
    fn conclude(&mut self, _run: &mut Run) {}
}

/// A frame, with what only the simulator knows about it.
#[derive(Debug)]
pub struct Transmission {
    /// Counts the frames of a run in the order in which they were handed to the radios.
    pub id: u64,
    /// Who really sent it.
    pub sender: Participant,
    /// The name that the sender gave its message.
    pub message: &'static str,
    /// False for every fragment of a message but the last.
    pub last: bool,
    /// When the event that led to it reached the sender.
    pub due: Nanos,
    pub(crate) from: Address,
    pub(crate) to: Address,
    pub(crate) payload: Vec<u8>,
    pub(crate) beacon: bool,
    /// The message's place in the tally; `None` if the sender is hostile.
    pub(crate) kind: Option<usize>,
    pub(crate) verdicts: Verdicts,
}

impl Transmission {
    /// What was on the air.
    pub fn frame(&self) -> Frame<'_> {
        Frame { from: self.from, to: self.to, payload: &self.payload }
    }
}
