//! What roadside units and leaders have in common: offers, Joins and a table of sessions.

use hecate_crypto::{Certificate, Role, SecretKey};
use rustc_hash::FxHashMap;

use super::common::{Common, Credential};
use super::handshake::{self, Admitted};
use super::offer::{Peer, Terms};
use super::session::{self, Session, SessionId};
use super::trust::Trust;
use super::wire::{Handled, Kind, Outcome, Reader, Refusal, Writer};
use crate::settings::nanos;
use crate::station::{Context, Nanos, SECOND};

/// How long an encapsulation key is offered, and how long it is kept after that.
const KEY_LIFE: Nanos = 30 * SECOND;
const KEY_GRACE: Nanos = 15 * SECOND;
/// How long a host keeps a session past the time at which the vehicle should replace it.
pub(crate) const SESSION_GRACE: Nanos = 20 * SECOND;
/// Joins of one vehicle that may wait for their Accept, or for their confirmation, at once.
pub(crate) const MAX_PENDING: usize = 3;

pub(crate) struct Host {
    /// The key on offer last, and the one before it.
    keys: Vec<OfferedKey>,
    guests: FxHashMap<SessionId, Guest>,
    capacity: usize,
}

struct OfferedKey {
    id: u8,
    key: SecretKey,
    since: Nanos,
}

/// A vehicle with a session.
pub(crate) struct Guest {
    pub(crate) session: Session,
    pub(crate) vehicle: Peer,
    pub(crate) certificate: Certificate,
    /// At a leader: when the roadside unit was last sent this certificate.
    pub(crate) introduced: Option<Nanos>,
    /// Whether the vehicle has used the key.
    confirmed: bool,
    since: Nanos,
    heard: Nanos,
}

impl Host {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { keys: Vec::new(), guests: FxHashMap::default(), capacity }
    }

    /// The start of an offer, with a new encapsulation key if the last one is old.
    pub(crate) fn offer(
        &mut self,
        cx: &mut Context<'_>,
        kind: Kind,
        own: &Credential,
    ) -> Outcome<Writer> {
        self.keys.retain(|key| key.since + KEY_LIFE + KEY_GRACE > cx.now);
        if self.keys.last().is_none_or(|key| key.since + KEY_LIFE <= cx.now) {
            let id = self.keys.last().map_or(0, |key| key.id.wrapping_add(1));
            let key = cx.crypto.generate_kem_key(cx.rng)?;
            self.keys.push(OfferedKey { id, key, since: cx.now });
        }
        let OfferedKey { id, key, .. } = &self.keys[self.keys.len() - 1];
        let terms = Terms {
            time: cx.now,
            motion: cx.motion,
            address: cx.address,
            room: self.guests.len() < self.capacity,
            key_id: *id,
            kem_key: key.public_key().as_bytes().to_vec(),
        };
        Ok(terms.write(kind, &own.certificate))
    }

    /// Answers a Join.
    pub(crate) fn join(
        &mut self,
        cx: &mut Context<'_>,
        trust: &mut Trust,
        own: &Credential,
        join: &[u8],
    ) -> Outcome {
        let key_id = Reader::body(join).byte()?;
        let key = self.keys.iter().find(|key| key.id == key_id).ok_or(Refusal::UnknownKey)?;
        let id = handshake::session_id(cx, join);
        if self.guests.contains_key(&id) {
            return Err(Refusal::Replayed);
        }
        let Admitted { session, vehicle, certificate, accept } =
            handshake::accept(cx, trust, (own, &key.key), (id, join))?;
        self.make_room(cx.now, &trust.common, &vehicle)?;
        trust.common.send(cx, session.peer, Kind::of(&accept)?, accept);
        let (since, heard, introduced) = (cx.now, cx.now, None);
        let guest =
            Guest { session, vehicle, certificate, introduced, confirmed: false, since, heard };
        self.guests.insert(id, guest);
        Ok(Handled::Accepted)
    }

    /// Keeps one certificate from filling the table, and frees the stalest place of a full one.
    fn make_room(&mut self, now: Nanos, common: &Common, vehicle: &Peer) -> Outcome<()> {
        let own = |guest: &&Guest| guest.vehicle.digest == vehicle.digest;
        let waiting = || self.guests.values().filter(own).filter(|guest| !guest.confirmed);
        let victim = if waiting().count() >= MAX_PENDING {
            waiting().min_by_key(|guest| guest.heard)
        } else if self.guests.len() < self.capacity || self.guests.values().any(|guest| own(&guest))
        {
            // A vehicle that renews its keys holds its place meanwhile.
            return Ok(());
        } else {
            let idle = self.guests.values().filter(|guest| guest.heard + patience(common) < now);
            idle.min_by_key(|guest| guest.heard)
        };
        let id = victim.ok_or(Refusal::TableFull)?.session.id;
        self.guests.remove(&id);
        Ok(())
    }

    /// The sender and body of a session's message. The first one ends the sender's other sessions.
    pub(crate) fn open(
        &mut self,
        cx: &Context<'_>,
        trust: &Trust,
        message: &[u8],
    ) -> Outcome<(&mut Guest, Vec<u8>)> {
        let id = session::id_of(message)?;
        let guest = self.guest(id)?;
        trust.check(&guest.vehicle.claims, Role::Vehicle, cx.now)?;
        let body = guest.session.open(cx, &trust.common, message)?;
        guest.heard = cx.now;
        if !std::mem::replace(&mut guest.confirmed, true) {
            let digest = guest.vehicle.digest;
            self.guests.retain(|other, guest| *other == id || guest.vehicle.digest != digest);
        }
        Ok((self.guest(id)?, body))
    }

    pub(crate) fn guest(&mut self, id: SessionId) -> Outcome<&mut Guest> {
        self.guests.get_mut(&id).ok_or(Refusal::UnknownSession)
    }

    pub(crate) fn guests(&mut self) -> impl Iterator<Item = &mut Guest> {
        self.guests.values_mut()
    }

    /// Ends old sessions, and idle ones unless `keep_idle`: a member's fallback is idle, even
    /// before its first message if that was lost.
    pub(crate) fn expire(&mut self, now: Nanos, common: &Common, keep_idle: bool) {
        let life = nanos(common.settings.session_s) + SESSION_GRACE;
        self.guests.retain(|_, guest| {
            let wanted = keep_idle || guest.heard + patience(common) > now;
            wanted && guest.since + life > now
        });
    }

    pub(crate) fn len(&self) -> usize {
        self.guests.len()
    }
}

/// The silence after which a vehicle is taken to have gone.
fn patience(common: &Common) -> Nanos {
    3 * common.report_period() + 2 * SECOND
}
