//! A listener that plays both sides of each `secure` handshake with the public keys alone, and
//! tries the result on the session's reports.

use std::collections::VecDeque;

use hecate_crypto::SharedSecret;

use crate::secure::handshake;
use crate::secure::offer::Unchecked;
use crate::secure::session::{self, SessionId};
use crate::secure::wire::{Kind, Outcome, Reader, split_signature};
use crate::station::{Address, Context, Motion};

/// How many hosts, and how many sessions, it remembers.
const MEMORY: usize = 256;

#[derive(Default)]
pub(super) struct Eavesdropper {
    /// Each host's address, and the secret that encapsulating to its key gave.
    hosts: VecDeque<(Address, SharedSecret)>,
    sessions: VecDeque<(SessionId, Guess)>,
}

enum Guess {
    Joining { join: Vec<u8>, secrets: [SharedSecret; 2] },
    Key(SharedSecret),
}

impl Eavesdropper {
    /// For a report: where the listener reads that its sender is.
    pub(super) fn listen(
        &mut self,
        cx: &mut Context<'_>,
        to: Address,
        message: &[u8],
    ) -> Outcome<Option<Motion>> {
        let info = cx.crypto.info();
        match Kind::of(message)? {
            kind @ (Kind::Announcement | Kind::Proof) => {
                let terms = Unchecked::read(info, kind, message)?.terms;
                remember(&mut self.hosts, terms.address, encapsulate(cx, &terms.kem_key)?);
            }
            Kind::JoinRoadside | Kind::JoinLeader => {
                // Where it cannot get a secret, it goes on with zeros.
                let host = self.hosts.iter().find(|host| host.0 == to);
                let first = host.map(|host| host.1.clone()).unwrap_or_default();
                let second = second_secret(cx, &first, message).unwrap_or_default();
                let secrets = [first, second];
                let guess = Guess::Joining { join: message.to_vec(), secrets };
                remember(&mut self.sessions, handshake::session_id(cx, message), guess);
            }
            Kind::AcceptRoadside | Kind::AcceptLeader => {
                let id = session::id_of(message)?;
                if let Some((_, guess)) = self.sessions.iter_mut().find(|session| session.0 == id)
                    && let Guess::Joining { join, secrets: [first, second] } = guess
                {
                    let transcript =
                        [split_signature(message, info.signature_bytes)?.0, join].concat();
                    *guess = Guess::Key(handshake::session_key(cx, first, second, &transcript));
                }
            }
            Kind::Report => return self.read(cx, message).map(Some),
            _ => {}
        }
        Ok(None)
    }

    /// Decrypts with its guess of the key; failing that, takes the ciphertext for the plaintext.
    fn read(&self, cx: &Context<'_>, message: &[u8]) -> Outcome<Motion> {
        let mut reader = Reader::body(message);
        let (id, counter) = (reader.array()?, reader.word()?);
        let opened = self.sessions.iter().find_map(|session| match session {
            (other, Guess::Key(key)) if *other == id => {
                cx.crypto.open(key, counter.into(), &message[..10], reader.0).ok()
            }
            _ => None,
        });
        let mut plaintext = Reader(opened.as_deref().unwrap_or(reader.0));
        plaintext.take(16)?;
        plaintext.motion()
    }
}

/// Opens a Join, and encapsulates to the fresh key in it.
fn second_secret(cx: &mut Context<'_>, first: &SharedSecret, join: &[u8]) -> Outcome<SharedSecret> {
    let (info, mut reader) = (cx.crypto.info(), Reader(join));
    let head = reader.take(3 + info.encapsulation_bytes)?;
    let fields = cx.crypto.open(first, 0, head, reader.0)?;
    let mut fields = Reader(&fields);
    fields.take(14)?;
    encapsulate(cx, fields.take(info.kem_key_bytes)?)
}

fn encapsulate(cx: &mut Context<'_>, key: &[u8]) -> Outcome<SharedSecret> {
    Ok(cx.crypto.encapsulate(&cx.crypto.load_kem_key(key)?, cx.rng)?.0)
}

fn remember<K: PartialEq, V>(memory: &mut VecDeque<(K, V)>, key: K, value: V) {
    memory.retain(|entry| entry.0 != key);
    memory.push_front((key, value));
    memory.truncate(MEMORY);
}
