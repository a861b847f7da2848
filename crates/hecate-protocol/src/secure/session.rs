//! Authenticated encryption between two stations, with counters against replay.

use hecate_crypto::SharedSecret;

use super::common::Common;
use super::wire::{Kind, Outcome, Reader, Refusal, Writer};
use crate::station::{Address, Context, Nanos};

/// Names a session on the air.
pub(crate) type SessionId = [u8; 4];

const HEADER_BYTES: usize = 10;
/// What a session adds to a body, beside the suite's tag: the header and the time.
pub(crate) const OVERHEAD_BYTES: usize = HEADER_BYTES + 8;

/// The two ends share one key, and keep their nonces apart by this number above the counter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    Vehicle = 0,
    Host = 1,
}

pub(crate) struct Session {
    pub(crate) id: SessionId,
    /// The other end's link address, as it signed it.
    pub(crate) peer: Address,
    key: SharedSecret,
    end: End,
    pub(crate) sent: u32,
    window: Window,
    /// When a counter last showed that a message from the other end was lost.
    pub(crate) last_gap: Nanos,
}

/// The session that a message claims to belong to.
pub(crate) fn id_of(message: &[u8]) -> Outcome<SessionId> {
    Reader::body(message).array()
}

impl Session {
    pub(crate) fn new(id: SessionId, peer: Address, key: SharedSecret, end: End) -> Self {
        Self { id, peer, key, end, sent: 0, window: Window::default(), last_gap: 0 }
    }

    pub(crate) fn send(
        &mut self,
        cx: &mut Context<'_>,
        common: &Common,
        kind: Kind,
        body: &[u8],
    ) -> Outcome<()> {
        self.sent = self.sent.checked_add(1).ok_or(Refusal::TableFull)?;
        let header = Writer::new(kind).bytes(&self.id).word(self.sent);
        let plaintext = Writer::default().time(cx.now).bytes(body).0;
        let nonce = (self.end as u64) << 32 | u64::from(self.sent);
        let sealed = cx.crypto.seal(&self.key, nonce, &header.0, &plaintext)?;
        common.send(cx, self.peer, kind, header.bytes(&sealed).0);
        Ok(())
    }

    /// The body of a fresh message from the other end.
    pub(crate) fn open(
        &mut self,
        cx: &Context<'_>,
        common: &Common,
        message: &[u8],
    ) -> Outcome<Vec<u8>> {
        let mut reader = Reader::body(message);
        if reader.array()? != self.id {
            return Err(Refusal::UnknownSession);
        }
        let counter = reader.word()?;
        if self.window.has(counter) {
            return Err(Refusal::Replayed);
        }
        let nonce = (self.end as u64 ^ 1) << 32 | u64::from(counter);
        let mut plaintext = cx.crypto.open(&self.key, nonce, &message[..HEADER_BYTES], reader.0)?;
        common.check_age(cx.now, Reader(&plaintext).time()?, 0)?;
        if counter.saturating_sub(self.window.highest) > 1 {
            self.last_gap = cx.now;
        }
        self.window.add(counter);
        Ok(plaintext.split_off(OVERHEAD_BYTES - HEADER_BYTES))
    }
}

/// The highest counter seen, and which of the 64 up to it were seen. Older ones count as seen.
#[derive(Default)]
struct Window {
    highest: u32,
    seen: u64,
}

impl Window {
    fn has(&self, counter: u32) -> bool {
        self.highest.checked_sub(counter).is_some_and(|age| age >= 64 || self.seen >> age & 1 == 1)
    }

    fn add(&mut self, counter: u32) {
        if counter > self.highest {
            self.seen = self.seen.checked_shl(counter - self.highest).unwrap_or(0);
            self.highest = counter;
        }
        self.seen |= 1 << (self.highest - counter);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng};

    use super::Window;

    #[test]
    fn the_window_agrees_with_a_set() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let (mut window, mut set) = (Window::default(), BTreeSet::from([100]));
        window.add(100);
        for _ in 0..20_000 {
            let highest = *set.last().unwrap();
            let ahead = if rng.random_bool(0.02) { 200 } else { 4 };
            let counter = rng.random_range(highest - 80..highest + ahead);
            assert_eq!(window.has(counter), set.contains(&counter) || counter + 64 <= highest);
            if !window.has(counter) {
                window.add(counter);
                set.insert(counter);
            }
        }
    }
}
