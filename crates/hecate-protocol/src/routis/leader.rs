//! The leader: it shows its proof, accepts members, and sends one aggregate of their reports.

use std::collections::BTreeMap;

use super::LAST_INDEX;
use super::node::{Node, Refusal, Session};
use super::report::{self, SENTENCE_BYTES};
use super::vehicle::stage;
use super::wire::Message;
use crate::STAGES;
use crate::station::{Address, Context};

/// The most reports that fit one frame with any suite's signature. Nothing is fragmented.
const MOST_REPORTS: usize = 44;

pub(super) struct Leader {
    index: u8,
    roadside: Session,
    proof: (Vec<u8>, Vec<u8>),
    members: BTreeMap<u8, Session>,
    sentences: BTreeMap<u8, Vec<u8>>,
    aggregated: bool,
}

impl Leader {
    pub(super) fn new(index: u8, roadside: Session, text: Vec<u8>, signature: &[u8]) -> Self {
        let (members, sentences) = Default::default();
        Self {
            index,
            roadside,
            proof: (text, signature.to_vec()),
            members,
            sentences,
            aggregated: false,
        }
    }

    pub(super) fn roadside(&self) -> Address {
        self.roadside.address
    }

    /// Broadcasts the roadside unit's appointment. The leader signs nothing.
    pub(super) fn prove(&self, cx: &mut Context<'_>, node: &Node) {
        let (index, (text, signature)) = (self.index, &self.proof);
        node.layout.send(cx, Address::BROADCAST, Message::Proof { index, text, signature });
    }

    pub(super) fn handle(
        &mut self,
        cx: &mut Context<'_>,
        node: &Node,
        from: Address,
        message: Message<'_>,
    ) -> Result<bool, Refusal> {
        match message {
            Message::Join { leader: true, index, block, certificate, signature } => {
                if self.members.contains_key(&index) {
                    return Err("index_taken");
                }
                let key = node.check_join(cx.crypto, [block, certificate, signature])?;
                self.members.insert(index, node.accept(cx, (from, key), true, self.index)?);
                self.stage(cx, STAGES[3]);
            }
            Message::Report { index, sealed, signature } => {
                let session = self.members.get(&index).ok_or("unknown_session")?;
                let sentence = report::open(cx.crypto, session, 1, sealed, signature)?;
                self.sentences.insert(index, sentence);
                self.stage(cx, STAGES[4]);
                if index == LAST_INDEX || self.sentences.len() == MOST_REPORTS {
                    self.aggregate(cx, node)?;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The authors' measurement ends with the aggregate.
    fn stage(&self, cx: &mut Context<'_>, name: &'static str) {
        if !self.aggregated {
            stage(cx, name, true);
        }
    }

    /// Sends the reports so far, without their signatures, unless that was done or there are none.
    pub(super) fn aggregate(&mut self, cx: &mut Context<'_>, node: &Node) -> Result<(), Refusal> {
        if self.aggregated || self.sentences.is_empty() {
            return Ok(());
        }
        let sentences: Vec<u8> = self.sentences.values().flatten().copied().collect();
        let (index, count) = (self.index, (sentences.len() / SENTENCE_BYTES) as u8);
        let (sealed, signature) = &report::seal(cx, node, &self.roadside, &sentences)?;
        node.layout.send(
            cx,
            self.roadside(),
            Message::Aggregate { index, count, sealed, signature },
        );
        self.aggregated = true;
        Ok(())
    }
}
