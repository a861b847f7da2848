//! Files of messages and certificates: pcap, pcapng, binary, or hex with one item a line.

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;

use crate::{Certificate, Error, HashedId8, Problem, Reason, SignatureVerdict, SignedMessage};
use crate::{Time, Verdict, Verifier};

mod file;
mod link;

/// The largest file, before and after it is unpacked.
pub const MAX_FILE_BYTES: u64 = 500_000_000;
/// The most messages and certificates in one file.
pub const MAX_ITEMS: usize = 1_000_000;

/// Why a file is of no use at all. The text names the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct FileError(String);

/// What a file holds, in order.
#[derive(Debug)]
pub struct Capture {
    items: Vec<(Place, Result<Item, Error>)>,
    other_frames: usize,
}

/// Where in a file something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Place {
    /// From 1, as Wireshark counts.
    Frame(usize),
    /// From 1.
    Line(usize),
    /// Bytes from the start.
    Offset(usize),
}

/// The verdicts on a file. It serialises to what `hecate verify --json` prints.
#[derive(Debug, Serialize)]
pub struct Report {
    format: u32,
    messages: Vec<MessageRow>,
    certificates: Vec<CertificateRow>,
    unchecked: Vec<UncheckedRow>,
    other_frames: usize,
}

#[derive(Debug)]
enum Item {
    Message(SignedMessage),
    Certificate(Certificate),
}

impl Capture {
    /// Reads a file, gzipped or not. What cannot be parsed is kept for the report, unless that is
    /// all there is.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let capture = file::read(path).map_err(|cause| in_file(path, None, cause))?;
        let parsed =
            |item: &Result<_, _>| matches!(item, Ok(_) | Err(Error::Unsigned | Error::Encrypted));
        match capture.items.first() {
            _ if capture.items.iter().any(|(_, item)| parsed(item)) => Ok(capture),
            Some((place, Err(error))) => Err(in_file(path, Some(*place), error)),
            _ if capture.other_frames == 0 => Err(in_file(path, None, "the file holds no message")),
            _ => {
                let count = capture.other_frames;
                let cause = format!("none of its {count} frames is secured GeoNetworking or WSMP");
                Err(in_file(path, None, cause))
            }
        }
    }

    /// Reads a file that holds certificates and nothing else.
    pub fn read_certificates(path: impl AsRef<Path>) -> Result<Vec<Certificate>, FileError> {
        let path = path.as_ref();
        let certificate = |(place, item)| match item {
            Ok(Item::Certificate(certificate)) => Ok(certificate),
            Ok(_) => Err(in_file(path, Some(place), "this is a message, not a certificate")),
            Err(error) => Err(in_file(path, Some(place), error)),
        };
        Self::read(path)?.items.into_iter().map(certificate).collect()
    }

    /// Judges everything. A certificate anywhere in the file serves every message in it.
    ///
    /// `None` if `keep_going`, asked now and then, says no.
    pub fn verify(
        &self,
        verifier: &mut Verifier,
        mut keep_going: impl FnMut() -> bool,
    ) -> Option<Report> {
        let mut seen = HashSet::new();
        let mut certificates = Vec::new();
        for (place, item) in &self.items {
            let carried = match item {
                Ok(Item::Message(message)) => message.certificates(),
                Ok(Item::Certificate(certificate)) => std::slice::from_ref(certificate),
                Err(_) => &[],
            };
            for certificate in carried.iter().filter(|it| seen.insert(it.as_bytes())) {
                verifier.learn(certificate);
                certificates.push((*place, certificate, matches!(item, Ok(Item::Certificate(_)))));
            }
        }
        let mut report = Report {
            format: 1,
            messages: vec![],
            certificates: vec![],
            unchecked: vec![],
            other_frames: self.other_frames,
        };
        for (place, certificate, standalone) in certificates {
            keep_going().then_some(())?;
            let verdict = verifier.verify_certificate(certificate);
            report.certificates.push(CertificateRow::new(place, certificate, standalone, verdict));
        }
        for (i, &(place, ref item)) in self.items.iter().enumerate() {
            (i % 256 != 0 || keep_going()).then_some(())?;
            match item {
                Ok(Item::Message(message)) => report.messages.push(MessageRow {
                    place,
                    psid: message.psid(),
                    signer_id: message.signer(),
                    generation_time: message.generation_time(),
                    verdict: verifier.verify(message).into(),
                }),
                Ok(Item::Certificate(_)) => {}
                Err(error) => report.unchecked.push(UncheckedRow::new(place, error)),
            }
        }
        Some(report)
    }
}

fn in_file(path: &Path, place: Option<Place>, cause: impl std::fmt::Display) -> FileError {
    let place = match place {
        Some(Place::Frame(frame)) => format!(", frame {frame}"),
        Some(Place::Line(line)) => format!(", line {line}"),
        Some(Place::Offset(offset @ 1..)) => format!(", offset {offset}"),
        _ => String::new(),
    };
    FileError(format!("{}{place}: {cause}", path.display()))
}

#[derive(Debug, Serialize)]
struct MessageRow {
    #[serde(flatten)]
    place: Place,
    psid: u64,
    signer_id: Option<HashedId8>,
    generation_time: Option<Time>,
    #[serde(flatten)]
    verdict: VerdictRow,
}

#[derive(Debug, Serialize)]
struct CertificateRow {
    #[serde(flatten)]
    place: Place,
    id: HashedId8,
    name: Option<String>,
    issuer_id: Option<HashedId8>,
    implicit: bool,
    /// Whether it is an item of the file, and not part of a message.
    standalone: bool,
    valid_from: Time,
    valid_until: Time,
    #[serde(flatten)]
    verdict: VerdictRow,
}

#[derive(Debug, Serialize)]
struct VerdictRow {
    signature: SignatureVerdict,
    trust: Trust,
    problems: Vec<Problem>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Trust {
    Trusted,
    #[serde(untagged)]
    Not(Reason),
}

#[derive(Debug, Serialize)]
struct UncheckedRow {
    #[serde(flatten)]
    place: Place,
    reason: &'static str,
    detail: String,
}

impl CertificateRow {
    fn new(place: Place, certificate: &Certificate, standalone: bool, verdict: Verdict) -> Self {
        Self {
            place,
            id: certificate.id(),
            name: certificate.name().map(Into::into),
            issuer_id: certificate.issuer(),
            implicit: certificate.verification_key().is_none(),
            standalone,
            valid_from: certificate.validity().start,
            valid_until: certificate.validity().end,
            verdict: verdict.into(),
        }
    }
}

impl From<Verdict> for VerdictRow {
    fn from(Verdict { signature, problems }: Verdict) -> Self {
        let trust = problems.first().map_or(Trust::Trusted, |problem| Trust::Not(problem.reason));
        Self { signature, trust, problems }
    }
}

impl UncheckedRow {
    fn new(place: Place, error: &Error) -> Self {
        let reason = match error {
            Error::OldFormat { .. } => "old-format",
            Error::Unsupported(_) => "unsupported",
            Error::Unsigned => "unsigned",
            Error::Encrypted => "encrypted",
            _ => "malformed",
        };
        Self { place, reason, detail: error.to_string() }
    }
}
