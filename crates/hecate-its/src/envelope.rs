//! The protocol's beacons as IEEE 1609.2 messages, byte for byte the size of deployed ones.
//!
//! What a station does per message goes through its suite, which must be `ecc`, so that a
//! simulator charges it. ECDSA over H(data) ‖ H(signer) is exactly the standard's signature.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use hecate_crypto::{Claims, CryptoRng, Error, PublicKey, Role, Suite};
use hecate_protocol::envelope::{Envelope, Incoming, Outgoing, Ticket};
use hecate_protocol::station::Deployment;
use hecate_protocol::{BeaconFormat, Settings, SetupError};

use crate::asn1::{self, CertificateId, Duration};
use crate::keys::Signature;
use crate::time::SECOND;
use crate::{Certificate, Curve, HashedId8, Header, Holder, SecretKey, SignedMessage};
use crate::{Template, Time, message};

const P256: Curve = Curve::NistP256;
const MOST_REMEMBERED: usize = 4096;

/// As [`hecate_protocol::deployment`], with `ecc`'s beacons in the standard that
/// `settings.envelope` names. The standards have no place for other suites, which keep their own.
pub fn deployment(
    settings: &Settings,
    crypto: &dyn Suite,
    rng: &mut dyn CryptoRng,
) -> Result<Box<dyn Deployment>, SetupError> {
    settings.validate().map_err(SetupError::Settings)?;
    if settings.envelope == BeaconFormat::Hecate || crypto.info().name != "ecc" {
        let mut settings = settings.clone();
        settings.envelope = BeaconFormat::Hecate;
        return hecate_protocol::deployment(&settings, crypto, rng);
    }
    let envelope = Standard::new(settings.envelope == BeaconFormat::Etsi, crypto, rng)?;
    hecate_protocol::deployment_with_envelope(settings, Some(Rc::new(envelope)), crypto, rng)
}

struct Standard {
    /// Whether beacons are European CAMs under explicit tickets, or US BSMs under implicit ones.
    european: bool,
    authority: Holder,
    authority_key: PublicKey,
    /// Parsing and reconstruction give every receiver the same, so each is done once.
    frames: Memo<Option<Incoming>>,
    keys: Memo<Result<PublicKey, Error>>,
}

impl Standard {
    fn new(european: bool, crypto: &dyn Suite, rng: &mut dyn CryptoRng) -> Result<Self, Error> {
        let mut template = Template::authority("Hecate simulation", Time(0), 0);
        template.duration = Duration::Years(200);
        let authority = Holder::root(&template, SecretKey::generate(P256, rng)?, rng)?;
        let authority_key = crypto.load_public_key(authority.key().public_key().as_bytes())?;
        Ok(Self { european, authority, authority_key, frames: Memo::new(), keys: Memo::new() })
    }

    /// The PSID, and the payload of a typical message. A CAM's includes GeoNetworking's headers.
    fn application(&self) -> (u64, usize) {
        if self.european { (36, 86) } else { (32, 56) }
    }

    /// The fields of the tickets of a production car in 2024, or of a US pilot's in 2018.
    fn template(&self, claims: &Claims) -> Template {
        let time = |unix: u32| Time::from_unix_micros(u64::from(unix) * SECOND);
        let (start, end) = (time(claims.not_before), time(claims.not_after));
        let mut template =
            Template::ticket(if self.european { &[] } else { &[32, 38, 132] }, start, 0);
        template.duration = duration(end.0.saturating_sub(start.0) / SECOND);
        if self.european {
            return template.with_permission(36, &[1, 0, 0]).with_permission(37, &[1, 0, 0, 0]);
        }
        template.id = CertificateId::LinkageData(asn1::LinkageData {
            i_cert: asn1::IValue(0),
            linkage_value: asn1::LinkageValue(claims.linkage.into()),
            group_linkage_value: Some(asn1::GroupLinkageValue {
                j_value: [0; 4].into(),
                value: [0; 9].into(),
            }),
        });
        let country = asn1::IdentifiedRegion::CountryOnly(asn1::UnCountryId(840));
        template.region = Some(asn1::GeographicRegion::IdentifiedRegion(vec![country].into()));
        template.with_opaque_permission(16_514, &[0; 5])
    }

    fn parse_afresh(&self, frame: &[u8]) -> Option<Incoming> {
        let parsed = SignedMessage::from_bytes(frame).ok()?;
        let (signer, time) = (parsed.signer()?, parsed.generation_time()?);
        let certificate = parsed.certificates().first().map(|it| it.as_bytes().to_vec());
        let mut header = Header::new(self.application().0, time);
        header.with_certificate = certificate.is_some();
        // The standard lets several encodings of one message verify. Stations take only ours.
        let ours = certificate.as_deref().unwrap_or_default();
        let again =
            message::assemble(&parsed.tbs, &header, ours, signer, &parsed.signature).ok()?;
        (again == frame && parsed.psid() == header.psid && parsed.signature.curve == P256)
            .then_some(())?;
        Some(Incoming {
            signer: signer.0,
            certificate,
            time: time.to_unix_micros().checked_mul(1000)?,
            payload: parsed.payload()?.to_vec(),
            signed: parsed.tbs,
            signature: parsed.signature.bytes,
        })
    }

    fn claims(&self, certificate: &Certificate) -> Result<Claims, Error> {
        let issuer = self.authority.certificate().id();
        (certificate.issuer() == Some(issuer)).then_some(()).ok_or(Error::InvalidCertificate)?;
        let unix = |time: Time| u32::try_from(time.to_unix_micros() / SECOND).unwrap_or(u32::MAX);
        Ok(Claims {
            role: Role::Vehicle,
            issuer: issuer.0,
            not_before: unix(certificate.validity().start),
            not_after: unix(certificate.validity().end),
            linkage: match &certificate.tbs().id {
                CertificateId::LinkageData(data) => *data.linkage_value.0,
                _ => [0; 9],
            },
        })
    }
}

impl Envelope for Standard {
    fn issue(
        &self,
        claims: &Claims,
        crypto: &dyn Suite,
        rng: &mut dyn CryptoRng,
    ) -> Result<Ticket, Error> {
        let (template, request) = (self.template(claims), SecretKey::generate(P256, rng)?);
        let holder = if self.european {
            Holder::new(self.authority.issue(&template, request.public_key(), rng)?, request)?
        } else {
            let reply = self.authority.issue_implicit(&template, request.public_key(), rng)?;
            Holder::accept(&reply, &request, self.authority.certificate())?
        };
        let key = crypto.load_secret_key(holder.key().as_bytes())?;
        Ok(Ticket { key, certificate: holder.certificate().as_bytes().to_vec() })
    }

    fn wrap(
        &self,
        beacon: &Outgoing<'_>,
        crypto: &dyn Suite,
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<u8>, Error> {
        let (psid, payload_bytes) = self.application();
        let mut header = Header::new(psid, Time::from_unix_micros(beacon.time / 1000));
        header.with_certificate = beacon.with_certificate;
        let mut payload = beacon.payload.to_vec();
        payload.resize(payload.len().max(payload_bytes), 0);
        let tbs = message::to_be_signed(&payload, &header)?;
        let Ticket { key, certificate } = beacon.ticket;
        let pair = P256.hash().pair(&tbs, certificate);
        let signature = Signature { curve: P256, bytes: crypto.sign(key, &pair, rng)? };
        Ok(message::assemble(&tbs, &header, certificate, HashedId8::of_hash(&pair), &signature)?)
    }

    fn parse(&self, frame: &[u8]) -> Option<Incoming> {
        self.frames.get(frame, || self.parse_afresh(frame))
    }

    fn load(&self, certificate: &[u8], crypto: &dyn Suite) -> Result<(PublicKey, Claims), Error> {
        let parsed = Certificate::from_bytes(certificate).map_err(|_| Error::InvalidCertificate)?;
        let claims = self.claims(&parsed)?;
        let authority = self.authority.certificate();
        if let Some((key, signature)) = parsed.verification_key().zip(parsed.signature()) {
            let pair = P256.hash().pair(parsed.tbs_bytes(), authority.as_bytes());
            let checked = crypto.verify(&self.authority_key, &pair, &signature.bytes);
            checked.map_err(|_| Error::InvalidCertificate)?;
            return Ok((crypto.load_public_key(key.as_bytes())?, claims));
        }
        // The suite's ECQV takes e as SEC 4 does, so its key is of no use here. It is the same
        // arithmetic, though, and asking for it is how the receiver is charged.
        let value = parsed.reconstruction_value(P256).map_err(|_| Error::InvalidCertificate)?;
        let alike = Claims { issuer: Claims::issuer_id(&self.authority_key), ..claims };
        let alike = hecate_crypto::Certificate::new(&alike, value.as_bytes());
        crypto.extract_key(&self.authority_key, &alike)?;
        let key = self.keys.get(certificate, || {
            let key = parsed.reconstruct(authority, self.authority.key().public_key());
            crypto.load_public_key(key.map_err(|_| Error::InvalidCertificate)?.as_bytes())
        });
        Ok((key?, claims))
    }

    fn verify(
        &self,
        beacon: &Incoming,
        key: &PublicKey,
        certificate: &[u8],
        crypto: &dyn Suite,
    ) -> Result<(), Error> {
        crypto.verify(key, &P256.hash().pair(&beacon.signed, certificate), &beacon.signature)
    }
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::External(error.to_string())
    }
}

/// The finest unit that can hold it, rounded up.
fn duration(seconds: u64) -> Duration {
    let count = |unit: u64| u16::try_from(seconds.div_ceil(unit)).ok();
    (count(1).map(Duration::Seconds))
        .or(count(60).map(Duration::Minutes))
        .or(count(3600).map(Duration::Hours))
        .unwrap_or(Duration::SixtyHours(count(216_000).unwrap_or(u16::MAX)))
}

/// Remembers a bounded number of answers.
struct Memo<T>(RefCell<HashMap<Vec<u8>, T>>);

impl<T: Clone> Memo<T> {
    fn new() -> Self {
        Self(RefCell::default())
    }

    fn get(&self, question: &[u8], answer: impl FnOnce() -> T) -> T {
        let mut known = self.0.borrow_mut();
        if let Some(answer) = known.get(question) {
            return answer.clone();
        }
        if known.len() == MOST_REMEMBERED {
            known.clear();
        }
        known.entry(question.to_vec()).or_insert(answer()).clone()
    }
}

#[cfg(test)]
mod tests {
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::SeedableRng;

    use super::*;
    use crate::Verifier;

    #[test]
    fn beacons_have_deployed_sizes_and_no_bit_to_spare() {
        let (suite, rng) =
            (hecate_crypto::suite("ecc").unwrap(), &mut ChaCha8Rng::seed_from_u64(1));
        let (not_before, not_after) = (1_767_225_600, 1_767_225_600 + 604_800);
        let claims =
            Claims { role: Role::Vehicle, issuer: [0; 8], not_before, not_after, linkage: [7; 9] };
        for (european, sizes) in [(false, [113, 149, 256]), (true, [148, 179, 321])] {
            let envelope = Standard::new(european, &*suite, rng).unwrap();
            let ticket = &envelope.issue(&claims, &*suite, rng).unwrap();
            let time = 1_767_225_601_000_001_000;
            let [short, long] = [false, true].map(|with_certificate| {
                let beacon = Outgoing { ticket, with_certificate, time, payload: b"here" };
                envelope.wrap(&beacon, &*suite, rng).unwrap()
            });
            assert_eq!([ticket.certificate.len(), short.len(), long.len()], sizes);

            let mut verifier = Verifier::default();
            verifier.trust(envelope.authority.certificate().clone());
            for frame in [&long, &short] {
                assert_eq!(
                    verifier.verify(&SignedMessage::from_bytes(frame).unwrap()).problems,
                    []
                );
            }

            let accepted = |frame: &[u8]| {
                let beacon = envelope.parse(frame)?;
                let certificate = beacon.certificate.as_deref()?;
                let (key, said) = envelope.load(certificate, &*suite).ok()?;
                envelope.verify(&beacon, &key, certificate, &*suite).ok()?;
                Some((beacon.time, said.not_before, said.not_after, said.linkage))
            };
            let linkage = if european { [0; 9] } else { [7; 9] };
            assert_eq!(accepted(&long), Some((time, not_before, not_after, linkage)));
            for bit in (0..8 * long.len()).filter(|bit| bit % 8 == 1 || bit % 5 == 0) {
                let mut altered = long.clone();
                altered[bit / 8] ^= 1 << (bit % 8);
                assert_eq!(accepted(&altered), None, "bit {bit}");
            }
        }
    }
}
