//! The nine messages as bytes. Nothing here checks a signature or decrypts.

use hecate_crypto::SuiteInfo;
use hecate_crypto::routis::{CLAIMS_BYTES, TIME_BYTES};

use crate::MESSAGES;
use crate::station::{Address, Context, Output};

/// What the hyperelliptic announcement adds: the encoding's non-square and w, and the text whose
/// encoding is the generator.
const CURVE: &[u8] = b"\x0a\x04BaseforGenerator\0";
/// What an appointment starts with, before the time.
pub(super) const LEADER: &[u8] = b"Leader ";

/// One message. `index` is its header's node index, which no signature covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Message<'a> {
    /// `RSU_CERT_BROADCAST`. It is not signed.
    Announcement { certificate: &'a [u8] },
    /// `VEHICLE_SEND_JOIN_RSU` or `VEHICLE_SEND_JOIN_GL`: one block of plain ElGamal.
    Join { leader: bool, index: u8, block: &'a [u8], certificate: &'a [u8], signature: &'a [u8] },
    /// `RSU_ACCEPT` or `GL_ACCEPT`: four blocks of plain ElGamal under one mask.
    Accept { leader: bool, index: u8, blocks: &'a [u8], signature: &'a [u8] },
    /// `RSU_INFORM_LEADER`.
    Appointment { index: u8, sealed: &'a [u8], signature: &'a [u8] },
    /// `GL_LEADERSHIP_PROOF`: the appointment's plaintext, with the roadside unit's signature.
    Proof { index: u8, text: &'a [u8], signature: &'a [u8] },
    /// `VEHICLE_INFORM`.
    Report { index: u8, sealed: &'a [u8], signature: &'a [u8] },
    /// `GL_AGGREGATED_INFORM_RSU`.
    Aggregate { index: u8, count: u8, sealed: &'a [u8], signature: &'a [u8] },
}

/// The lengths that a suite gives the fields.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(crate) element: usize,
    pub(crate) certificate: usize,
    pub(crate) signature: usize,
    curve: &'static [u8],
}

impl Layout {
    pub(crate) fn of(suite: &SuiteInfo) -> Self {
        Self {
            element: suite.public_key_bytes,
            certificate: CLAIMS_BYTES + suite.public_key_bytes,
            signature: suite.signature_bytes,
            curve: if suite.name.starts_with("routis-hecc") { CURVE } else { &[] },
        }
    }

    /// Messages that share a type byte differ in length. Sealed parts come in whole blocks of 16
    /// bytes in the paper's suites and not in the others, so the aggregate is told apart by who
    /// receives it: `roadside` says whether that is a roadside unit.
    pub(crate) fn parse<'a>(&self, payload: &'a [u8], roadside: bool) -> Option<Message<'a>> {
        let (&kind, rest) = payload.split_first()?;
        if kind == 0 && rest.len() == self.certificate + self.curve.len() {
            return Some(Message::Announcement { certificate: rest.strip_suffix(self.curve)? });
        }
        let (&index, rest) = rest.split_first()?;
        let (body, signature) = rest.split_at(rest.len().checked_sub(self.signature)?);
        Some(match kind {
            0 | 5 if body.len() == 2 * self.element + self.certificate => {
                let (block, certificate) = body.split_at(2 * self.element);
                Message::Join { leader: kind == 5, index, block, certificate, signature }
            }
            1 | 5 if body.len() == 8 * self.element => {
                Message::Accept { leader: kind == 5, index, blocks: body, signature }
            }
            3 => Message::Appointment { index, sealed: body, signature },
            4 if body.len() == LEADER.len() + TIME_BYTES + 1 + self.certificate => {
                Message::Proof { index, text: body, signature }
            }
            7 if roadside => {
                let (&count, sealed) = body.split_first()?;
                Message::Aggregate { index, count, sealed, signature }
            }
            7 => Message::Report { index, sealed: body, signature },
            _ => return None,
        })
    }

    /// The frame that carries a message.
    pub(crate) fn frame(&self, to: Address, message: Message<'_>) -> Output {
        let (number, payload) = match message {
            Message::Announcement { certificate } => (0, [&[0], certificate, self.curve].concat()),
            Message::Join { leader, index, block, certificate, signature } => {
                let (number, kind) = if leader { (5, 5) } else { (1, 0) };
                (number, [&[kind, index], block, certificate, signature].concat())
            }
            Message::Accept { leader, index, blocks, signature } => {
                let (number, kind) = if leader { (6, 5) } else { (2, 1) };
                (number, [&[kind, index], blocks, signature].concat())
            }
            Message::Appointment { index, sealed, signature } => {
                (3, [&[3, index], sealed, signature].concat())
            }
            Message::Proof { index, text, signature } => {
                (4, [&[4, index], text, signature].concat())
            }
            Message::Report { index, sealed, signature } => {
                (7, [&[7, index], sealed, signature].concat())
            }
            Message::Aggregate { index, count, sealed, signature } => {
                (8, [&[7, index, count], sealed, signature].concat())
            }
        };
        Output::Send { to, payload, message: MESSAGES[number], last: true }
    }

    pub(crate) fn send(&self, cx: &mut Context<'_>, to: Address, message: Message<'_>) {
        cx.outputs.push(self.frame(to, message));
    }
}
