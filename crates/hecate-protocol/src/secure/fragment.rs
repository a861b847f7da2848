//! Messages that outgrow a frame. Nothing here is authenticated: the whole message is.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::wire::{Kind, Outcome, Reader, Refusal, Writer};
use crate::station::{Address, Context, Frame, Nanos, Output, SECOND};

const HEADER_BYTES: usize = 6;
const MAX_FRAGMENTS: usize = 255;
/// Unfinished messages that a station keeps. A new one pushes out the oldest.
pub(crate) const MAX_UNFINISHED: usize = 64;
const PATIENCE: Nanos = 3 * SECOND;

/// The longest message that frames of this size can carry.
pub(crate) fn capacity(frame_bytes: usize) -> usize {
    MAX_FRAGMENTS * (frame_bytes - HEADER_BYTES)
}

/// Sends a message of at most [`capacity`] bytes, in fragments if it must.
pub(crate) fn send(
    cx: &mut Context<'_>,
    to: Address,
    message: &'static str,
    bytes: Vec<u8>,
    frame_bytes: usize,
) {
    if bytes.len() <= frame_bytes {
        return cx.outputs.push(Output::Send { to, payload: bytes, message, last: true });
    }
    debug_assert!(bytes.len() <= capacity(frame_bytes));
    // Random, since a counter would link a sender's pseudonyms.
    let id = (cx.rng.next_u32() as u16).to_be_bytes();
    let pieces = bytes.chunks(frame_bytes - HEADER_BYTES);
    let count = pieces.len();
    for (index, piece) in pieces.enumerate() {
        let header = Writer::new(Kind::Fragment).bytes(&id).bytes(&[index as u8, count as u8]);
        let (payload, last) = (header.bytes(piece).0, index + 1 == count);
        cx.outputs.push(Output::Send { to, payload, message, last });
    }
}

#[derive(Default)]
pub(crate) struct Reassembly(VecDeque<Unfinished>);

struct Unfinished {
    key: (Address, [u8; 2], u8),
    began: Nanos,
    pieces: Vec<(u8, Vec<u8>)>,
}

impl Reassembly {
    /// The message that this frame is or completes.
    #[inline]
    pub(crate) fn push<'a>(
        &mut self,
        now: Nanos,
        frame: &Frame<'a>,
    ) -> Outcome<Option<Cow<'a, [u8]>>> {
        if Kind::of(frame.payload) == Ok(Kind::Fragment) {
            Ok(self.add(now, frame)?.map(Cow::Owned))
        } else {
            Ok(Some(Cow::Borrowed(frame.payload)))
        }
    }

    fn add(&mut self, now: Nanos, frame: &Frame<'_>) -> Outcome<Option<Vec<u8>>> {
        let mut reader = Reader::body(frame.payload);
        let (id, index, count) = (reader.array()?, reader.byte()?, reader.byte()?);
        if count < 2 || index >= count || reader.0.is_empty() {
            return Err(Refusal::Malformed);
        }
        self.0.retain(|message| message.began + PATIENCE > now);
        let key = (frame.from, id, count);
        let at = self.0.iter().position(|message| message.key == key).unwrap_or_else(|| {
            if self.0.len() == MAX_UNFINISHED {
                self.0.pop_front();
            }
            self.0.push_back(Unfinished { key, began: now, pieces: Vec::new() });
            self.0.len() - 1
        });
        let pieces = &mut self.0[at].pieces;
        let place = pieces.binary_search_by_key(&index, |piece| piece.0).err();
        pieces.insert(place.ok_or(Refusal::Replayed)?, (index, reader.0.to_vec()));
        if pieces.len() < usize::from(count) {
            return Ok(None);
        }
        let whole = pieces.drain(..).flat_map(|piece| piece.1).collect();
        self.0.remove(at);
        Ok(Some(whole))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }
}
