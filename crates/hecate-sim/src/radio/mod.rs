//! The seam between the engine and whatever carries its frames.

use std::ops::{AddAssign, Sub};
use std::path::Path;
use std::rc::Rc;

use hecate_protocol::station::{Address, Nanos};

use crate::map::{Map, NodeId};
use crate::simulation::Stream;
use crate::{Engine, Error, Settings};

mod builtin;
mod contention;
mod medium;
mod ns3;
pub(crate) mod phy;
#[cfg(test)]
mod tests;

use builtin::Builtin;
use ns3::Ns3;

/// The radio that the settings name, for this many stations. `ns3` is that engine's program.
pub(crate) fn open(
    settings: &Settings,
    nodes: usize,
    ns3: Option<&Path>,
) -> Result<Box<dyn Radio>, Error> {
    match settings.engine {
        Engine::Builtin => {
            Ok(Box::new(Builtin::new(&settings.radio, nodes, Stream::Radio.of(settings.seed))))
        }
        Engine::Ns3 => {
            let program =
                ns3.ok_or_else(|| Error::Input("the engine ns3 needs its adapter".into()))?;
            Ok(Box::new(Ns3::start(program, settings, nodes)?))
        }
    }
}

/// Carries one frame for each station at a time. Queues and address filters are the engine's.
///
/// Times count from the start of the run and never go back. Before any call with a later `now`,
/// [`Radio::advance`] has been called up to that time.
pub(crate) trait Radio {
    /// From `now` on, exactly these stations are on the air, at these places.
    fn relocate(&mut self, now: Nanos, map: &Rc<Map>) -> Result<(), Error>;

    /// Sets the address whose unicast frames the station acknowledges.
    fn set_address(&mut self, node: NodeId, address: Address);

    /// Hands over a frame. The station's last one must have met its fate.
    fn send(&mut self, now: Nanos, node: NodeId, to: Address, payload: &[u8]);

    /// Runs up to `until`, or to the first thing to report. If a frame was aired, `receivers` is
    /// set to all who decoded it, whoever it was meant for.
    fn advance(
        &mut self,
        until: Nanos,
        receivers: &mut Vec<NodeId>,
    ) -> Result<Option<Report>, Error>;

    /// The time that the station's radio has spent in each state so far.
    fn usage(&mut self, now: Nanos, node: NodeId) -> Result<Usage, Error>;
}

/// News of a station's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Report {
    pub(crate) time: Nanos,
    pub(crate) sender: NodeId,
    /// A transmission of the frame has just ended. A unicast frame may have several.
    pub(crate) aired: bool,
    /// Set once the radio is done with the frame.
    pub(crate) fate: Option<Fate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    /// Broadcast, or acknowledged.
    Sent,
    /// Given up.
    Failed,
}

/// Time by state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    pub(crate) sending: Nanos,
    /// Decoding what follows a frame's preamble.
    pub(crate) receiving: Nanos,
    /// Receiving, or sensing others.
    pub(crate) busy: Nanos,
}

impl Sub for Usage {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            sending: self.sending.saturating_sub(earlier.sending),
            receiving: self.receiving.saturating_sub(earlier.receiving),
            busy: self.busy.saturating_sub(earlier.busy),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.sending += other.sending;
        self.receiving += other.receiving;
        self.busy += other.busy;
    }
}
