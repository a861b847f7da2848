//! What hosts broadcast so that vehicles can join them: a roadside unit's announcement, and a
//! leader's proof, which is the same with its appointment behind it.

use hecate_crypto::{Certificate, Claims, PublicKey, Role, SuiteInfo};

use super::common::Credential;
use super::geometry::distance;
use super::trust::{Expected, Lane, Trust};
use super::wire::{Digest, Kind, Outcome, Reader, Refusal, Who, Writer, split_signature};
use crate::station::{Address, Context, Motion, Nanos};

/// The fields that both kinds of offer start with.
#[derive(Clone)]
pub(crate) struct Terms {
    pub(crate) time: Nanos,
    pub(crate) motion: Motion,
    pub(crate) address: Address,
    /// Whether the host takes more vehicles.
    pub(crate) room: bool,
    pub(crate) key_id: u8,
    pub(crate) kem_key: Vec<u8>,
}

/// An offer that is parsed and not yet checked.
pub(crate) struct Unchecked<'a> {
    pub(crate) terms: Terms,
    pub(crate) digest: Digest,
    pub(crate) certificate: Certificate,
    pub(crate) appointment: Option<(Certificate, Appointment)>,
    signed: (&'a [u8], &'a [u8]),
}

/// An offer that passed every check.
#[derive(Clone)]
pub(crate) struct Offer {
    pub(crate) terms: Terms,
    pub(crate) host: Peer,
    /// For a leader: who appointed it, and how.
    pub(crate) appointed: Option<(Peer, Appointment)>,
    pub(crate) heard: Nanos,
}

/// A station whose certificate was checked.
#[derive(Clone)]
pub(crate) struct Peer {
    pub(crate) digest: Digest,
    pub(crate) key: PublicKey,
    pub(crate) claims: Claims,
}

/// A roadside unit's word that a vehicle may lead within a circle until a time.
#[derive(Clone, PartialEq)]
pub(crate) struct Appointment {
    pub(crate) centre: Motion,
    pub(crate) radius: f64,
    pub(crate) until: Nanos,
    pub(crate) signature: Vec<u8>,
}

impl Terms {
    pub(crate) fn write(&self, kind: Kind, certificate: &Certificate) -> Writer {
        let head = Writer::new(kind).time(self.time).motion(self.motion).bytes(&self.address.0);
        head.byte(self.room).byte(self.key_id).bytes(&self.kem_key).bytes(certificate.as_bytes())
    }
}

impl<'a> Unchecked<'a> {
    pub(crate) fn read(info: &SuiteInfo, kind: Kind, message: &'a [u8]) -> Outcome<Self> {
        let signed = split_signature(message, info.signature_bytes)?;
        let mut reader = Reader::body(signed.0);
        let terms = Terms {
            time: reader.time()?,
            motion: reader.motion()?,
            address: Address(reader.array()?),
            room: reader.flag()?,
            key_id: reader.byte()?,
            kem_key: reader.take(info.kem_key_bytes)?.to_vec(),
        };
        let certificate = reader.certificate(info.certificate_bytes)?;
        let mut appointment = None;
        if kind == Kind::Proof {
            let roadside = reader.certificate(info.certificate_bytes)?;
            appointment = Some((roadside, Appointment::read(info, &mut reader)?));
        }
        reader.end()?;
        Ok(Self { terms, digest: certificate.digest(), certificate, appointment, signed })
    }

    /// Checks the offer. An appointment that `earlier` already showed is not verified again.
    pub(crate) fn check(
        self,
        cx: &Context<'_>,
        trust: &mut Trust,
        earlier: Option<&Offer>,
    ) -> Outcome<Offer> {
        let Self { terms, digest, certificate, appointment, signed } = self;
        if appointment.as_ref().is_some_and(|(_, given)| !given.covers(cx.now, terms.motion)) {
            return Err(Refusal::NotAppointed);
        }
        let role = if appointment.is_some() { Role::Vehicle } else { Role::Roadside };
        let expected = Expected::fresh(role, Lane::Offer, terms.time);
        let host = Peer::verify(cx, trust, (digest, certificate), expected, signed)?;
        let check = |(roadside, appointment): (Certificate, Appointment)| {
            let by = roadside.digest();
            let earlier = earlier.filter(|earlier| earlier.host.digest == digest);
            let known = earlier.and_then(|earlier| earlier.appointed.as_ref());
            if let Some(known) =
                known.filter(|known| known.0.digest == by && known.1 == appointment)
            {
                return Ok(known.clone());
            }
            let signed = (&*appointment.text(&by, &digest).0, &*appointment.signature);
            let expected = Expected::any_time(Role::Roadside);
            Outcome::Ok((Peer::verify(cx, trust, (by, roadside), expected, signed)?, appointment))
        };
        Ok(Offer { terms, host, appointed: appointment.map(check).transpose()?, heard: cx.now })
    }
}

impl Peer {
    pub(crate) fn verify(
        cx: &Context<'_>,
        trust: &mut Trust,
        (digest, certificate): (Digest, Certificate),
        expected: Expected,
        signed: (&[u8], &[u8]),
    ) -> Outcome<Self> {
        let signer =
            trust.verify(cx, (digest, &Who::Certificate(certificate)), expected, signed)?;
        Ok(Self { digest, key: signer.key.clone(), claims: signer.claims })
    }
}

impl Offer {
    pub(crate) fn is_leader(&self) -> bool {
        self.appointed.is_some()
    }
}

impl Appointment {
    /// A roadside unit appoints a leader for the circle around itself.
    pub(crate) fn sign(
        cx: &mut Context<'_>,
        roadside: &Credential,
        leader: &Digest,
        radius: f64,
        until: Nanos,
    ) -> Outcome<Self> {
        let mut appointment = Self { centre: cx.motion, radius, until, signature: Vec::new() };
        let text = appointment.text(&roadside.digest, leader);
        appointment.signature = cx.crypto.sign(&roadside.key, &text.0, cx.rng)?;
        Ok(appointment)
    }

    pub(crate) fn read(info: &SuiteInfo, reader: &mut Reader<'_>) -> Outcome<Self> {
        Ok(Self {
            centre: Motion { x: reader.metres()?, y: reader.metres()?, ..Motion::default() },
            radius: reader.metres()?,
            until: reader.time()?,
            signature: reader.take(info.signature_bytes)?.to_vec(),
        })
    }

    pub(crate) fn write(&self, writer: Writer) -> Writer {
        self.fields(writer).bytes(&self.signature)
    }

    /// What the roadside unit signs.
    pub(crate) fn text(&self, roadside: &Digest, leader: &Digest) -> Writer {
        self.fields(Writer::new(Kind::Appointment).bytes(roadside).bytes(leader))
    }

    pub(crate) fn covers(&self, now: Nanos, leader: Motion) -> bool {
        now < self.until && distance(self.centre, leader) <= self.radius
    }

    fn fields(&self, writer: Writer) -> Writer {
        writer.metres(self.centre.x).metres(self.centre.y).metres(self.radius).time(self.until)
    }
}
