//! A vehicle's signed report, and the roadside unit's signed receipt for those in an aggregate.

use hecate_crypto::SuiteInfo;
use sha2::{Digest as _, Sha256};

use super::common::Credential;
use super::wire::{Digest, Kind, Outcome, Reader, Refusal, Writer, split_signature};
use crate::station::{Context, Motion, Nanos, SECOND};

/// How long a report may be on its way, through a leader and then once more without it.
pub(crate) const REPORT_LIFE: Nanos = 10 * SECOND;
/// Reports without a receipt after which a member gives up on its leader.
pub(crate) const MAX_MISSES: u8 = 3;

/// Names a report in a receipt.
pub(crate) type ReportId = [u8; 8];

#[derive(Clone)]
pub(crate) struct Report {
    pub(crate) signer: Digest,
    pub(crate) time: Nanos,
    pub(crate) motion: Motion,
    pub(crate) signature: Vec<u8>,
}

impl Report {
    pub(crate) fn sign(cx: &mut Context<'_>, own: &Credential) -> Outcome<Self> {
        let (signer, time, motion) = (own.digest, cx.now, cx.motion);
        let mut report = Self { signer, time, motion, signature: Vec::new() };
        report.signature = cx.crypto.sign(&own.key, &report.text(), cx.rng)?;
        Ok(report)
    }

    /// Reads a report whose signer the session or the aggregate names.
    pub(crate) fn read(info: &SuiteInfo, signer: Digest, reader: &mut Reader<'_>) -> Outcome<Self> {
        let (time, motion) = (reader.time()?, reader.motion()?);
        Ok(Self { signer, time, motion, signature: reader.take(info.signature_bytes)?.to_vec() })
    }

    pub(crate) fn write(&self, writer: Writer) -> Writer {
        writer.time(self.time).motion(self.motion).bytes(&self.signature)
    }

    /// What the vehicle signs.
    pub(crate) fn text(&self) -> Vec<u8> {
        Writer::new(Kind::Report).bytes(&self.signer).time(self.time).motion(self.motion).0
    }

    /// It leaves out the signature, which some schemes let anyone change.
    pub(crate) fn id(&self) -> ReportId {
        let hash = Sha256::digest(self.text());
        std::array::from_fn(|i| hash[i])
    }
}

/// The body of `VEHICLE_INFORM`: a report, and the leader to blame if it is sent a second time.
pub(crate) struct Inform {
    pub(crate) report: Report,
    pub(crate) blamed: Option<Digest>,
}

impl Inform {
    pub(crate) fn read(info: &SuiteInfo, signer: Digest, body: &[u8]) -> Outcome<Self> {
        let mut reader = Reader(body);
        let report = Report::read(info, signer, &mut reader)?;
        let blamed = if reader.0.is_empty() { None } else { Some(reader.array()?) };
        reader.end().map(|()| Self { report, blamed })
    }

    pub(crate) fn write(&self) -> Vec<u8> {
        self.report.write(Writer::default()).bytes(self.blamed.as_ref().map_or(&[], |by| by)).0
    }
}

/// A receipt that is parsed and not yet checked. It needs no time: each report has its own.
pub(crate) struct Receipt<'a> {
    pub(crate) ids: &'a [ReportId],
    pub(crate) signed: &'a [u8],
    pub(crate) signature: &'a [u8],
}

impl<'a> Receipt<'a> {
    pub(crate) fn sign(
        cx: &mut Context<'_>,
        own: &Credential,
        ids: &[ReportId],
    ) -> Outcome<Vec<u8>> {
        own.sign(cx, Writer::new(Kind::Receipt).bytes(ids.as_flattened()))
    }

    pub(crate) fn read(info: &SuiteInfo, message: &'a [u8]) -> Outcome<Self> {
        let (signed, signature) = split_signature(message, info.signature_bytes)?;
        let (ids, []) = Reader::body(signed).0.as_chunks() else { return Err(Refusal::Malformed) };
        Ok(Self { ids, signed, signature })
    }
}
