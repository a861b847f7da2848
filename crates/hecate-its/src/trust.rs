//! Judges a signature, and apart from it the chain of certificates behind it.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::permissions::{self, Excess};
use crate::{Certificate, Error, HashedId8, PublicKey, SignedMessage, Time};

const LONGEST_CHAIN: usize = 16;

/// Knows certificates, of which it trusts some. It reads no clock: a message is judged at the time
/// that it carries, so freshness and replays are the caller's to check. It keeps every
/// certificate that it meets, so a receiver that runs for long should replace it now and then.
#[derive(Debug, Default)]
pub struct Verifier {
    known: HashMap<HashedId8, Certificate>,
    trusted: HashSet<HashedId8>,
    /// What is known of each signer whatever the message, until a certificate is added.
    chains: HashMap<HashedId8, Chain>,
}

/// What a [`Verifier`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The signature alone, whoever made it.
    pub signature: SignatureVerdict,
    /// Every reason not to trust it: faults first, then what is missing.
    pub problems: Vec<Problem>,
}

/// Whether a signature fits its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SignatureVerdict {
    /// It does.
    Valid,
    /// It does not.
    Invalid,
    /// The key is not known, or an implicit certificate has no signature to check.
    NoKey,
}

/// One reason not to trust a message or certificate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// Its kind.
    pub reason: Reason,
    /// The certificate that is at fault, or missing.
    pub certificate: Option<HashedId8>,
    /// A sentence for people.
    pub detail: String,
}

/// The kinds of [`Problem`], in the order in which they are reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// The message's signature does not verify.
    InvalidSignature,
    /// A certificate's signature does not verify, or its key cannot be reconstructed.
    InvalidCertificate,
    /// A certificate had expired when the message was made.
    Expired,
    /// A certificate was not yet valid when the message was made.
    NotYetValid,
    /// A certificate ends after its issuer.
    OutlivesIssuer,
    /// A certificate starts before its issuer.
    PredatesIssuer,
    /// The signer's certificate does not list the message's PSID.
    PsidNotPermitted,
    /// A certificate has a permission that an authority above it may not grant.
    ExceedsIssuer,
    /// The chain is shorter or longer than an authority allows.
    ChainLength,
    /// The message has no generation time, or expires before it.
    BadTime,
    /// The message names no certificate.
    SelfSigned,
    /// The signer's certificate is not known.
    UnknownSigner,
    /// An issuer's certificate, perhaps the root's, is not known.
    MissingIssuer,
    /// The chain ends at a root that is not trusted.
    UntrustedRoot,
}

#[derive(Debug)]
struct Chain {
    /// From the subject upwards.
    certificates: Vec<Certificate>,
    key: Option<PublicKey>,
    /// Of the subject's certificate.
    signature: SignatureVerdict,
    problems: Vec<Problem>,
}

impl Verdict {
    /// Whether there is no reason against it.
    pub fn is_trusted(&self) -> bool {
        self.problems.is_empty()
    }

    fn new(signature: SignatureVerdict, mut problems: Vec<Problem>) -> Self {
        problems.sort_by_key(|problem| problem.reason);
        Self { signature, problems }
    }
}

impl Verifier {
    /// Trusts a certificate, and so the chains that lead to it. It need not be a root.
    pub fn trust(&mut self, certificate: Certificate) {
        self.trusted.insert(certificate.id());
        self.known.insert(certificate.id(), certificate);
        self.chains.clear();
    }

    /// Keeps a certificate, to resolve digests and build chains. The first of each id stays.
    pub fn learn(&mut self, certificate: &Certificate) {
        if let Entry::Vacant(place) = self.known.entry(certificate.id()) {
            place.insert(certificate.clone());
            self.chains.retain(|_, chain| chain.problems.is_empty());
        }
    }

    /// Judges a message at its own time, and [learns](Self::learn) its certificates.
    pub fn verify(&mut self, message: &SignedMessage) -> Verdict {
        message.certificates().iter().for_each(|certificate| self.learn(certificate));
        let no_key = |reason, id, detail| {
            Verdict::new(SignatureVerdict::NoKey, vec![Problem { reason, certificate: id, detail }])
        };
        let Some(id) = message.signer() else {
            let detail = "the message is self-signed: no certificate gives its key".into();
            return no_key(Reason::SelfSigned, None, detail);
        };
        let Some(signer) = self.known.get(&id).cloned() else {
            let detail = format!("only the digest of certificate {id} is known");
            return no_key(Reason::UnknownSigner, Some(id), detail);
        };
        let chain = self.chain(&signer);
        let mut problems = chain.problems.clone();
        let mut blame = |reason, detail| problems.push(problem(reason, id, detail));
        let signature = match &chain.key {
            None => SignatureVerdict::NoKey,
            Some(key) if message.is_signed_by(key, Some(&signer)) => SignatureVerdict::Valid,
            Some(_) => {
                let detail = format!("the signature does not verify under certificate {signer}");
                blame(Reason::InvalidSignature, detail);
                SignatureVerdict::Invalid
            }
        };
        if !permissions::may_sign(&signer, message.psid()) {
            let detail = format!("certificate {signer} may not sign for PSID {}", message.psid());
            blame(Reason::PsidNotPermitted, detail);
        }
        problems.extend(signer_problems(&chain.certificates));
        problems.extend(time_problems(message, &chain.certificates));
        Verdict::new(signature, problems)
    }

    /// Judges a certificate and its chain, at no particular time.
    pub fn verify_certificate(&mut self, certificate: &Certificate) -> Verdict {
        self.learn(certificate);
        let built;
        let chain = if self.known[&certificate.id()] == *certificate {
            self.chain(certificate)
        } else {
            built = self.build(certificate);
            &built
        };
        let mut problems = chain.problems.clone();
        // An authority's own PSIDs matter only when it signs a message.
        if !permissions::is_authority(certificate) {
            problems.extend(signer_problems(&chain.certificates));
        }
        Verdict::new(chain.signature, problems)
    }

    fn chain(&mut self, subject: &Certificate) -> &Chain {
        if !self.chains.contains_key(&subject.id()) {
            self.chains.insert(subject.id(), self.build(subject));
        }
        &self.chains[&subject.id()]
    }

    fn build(&self, subject: &Certificate) -> Chain {
        let issuer = |it: &&Certificate| self.known.get(&it.issuer()?);
        let mut path: Vec<_> =
            std::iter::successors(Some(subject), issuer).take(LONGEST_CHAIN).collect();
        let keys = keys(&path);
        let signatures: Vec<_> = (0..path.len()).map(|i| signature(&path, &keys, i)).collect();

        // The highest trusted certificate ends the chain, so that all below it are checked.
        let is_trusted = |it: &&Certificate| {
            self.trusted.contains(&it.id()) && self.known.get(&it.id()) == Some(it)
        };
        let anchor = path.iter().rposition(is_trusted).filter(|&i| keys[i].is_some());
        let mut problems = Vec::new();
        match anchor {
            Some(i) => path.truncate(i + 1),
            None => problems.push(loose_end(&path, keys[0].is_none())),
        }
        for (i, certificate) in path.iter().enumerate() {
            let mut blame = |detail| {
                problems.push(problem(Reason::InvalidCertificate, certificate.id(), detail));
            };
            if let Some(Err(error)) = &keys[i] {
                blame(format!("certificate {certificate} gives no key: {error}"));
            } else if signatures[i] == SignatureVerdict::Invalid {
                blame(format!(
                    "the issuer's signature on certificate {certificate} does not verify"
                ));
            }
        }
        problems.extend(path.windows(2).flat_map(|pair| link_problems(pair[0], pair[1])));
        let key = keys.into_iter().next().flatten().and_then(Result::ok);
        let certificates = path.into_iter().cloned().collect();
        Chain { certificates, key, signature: signatures[0], problems }
    }
}

/// `None` where an implicit certificate's issuer has no key.
type Key = Option<Result<PublicKey, Error>>;

fn keys(path: &[&Certificate]) -> Vec<Key> {
    let mut keys = vec![None; path.len()];
    for (i, certificate) in path.iter().enumerate().rev() {
        keys[i] = match (certificate.verification_key(), keys.get(i + 1)) {
            (Some(key), _) => Some(Ok(key.clone())),
            (None, Some(Some(Ok(key)))) => Some(certificate.reconstruct(path[i + 1], key)),
            (None, _) => None,
        };
    }
    keys
}

fn signature(path: &[&Certificate], keys: &[Key], i: usize) -> SignatureVerdict {
    let is_root = path[i].issuer().is_none();
    match keys.get(if is_root { i } else { i + 1 }) {
        Some(Some(Ok(key))) if path[i].signature().is_some() => {
            match path[i].is_signed_by(key, path.get(i + 1).copied()) {
                true => SignatureVerdict::Valid,
                false => SignatureVerdict::Invalid,
            }
        }
        _ => SignatureVerdict::NoKey,
    }
}

/// Why a path that meets no trusted certificate ends where it does.
fn loose_end(path: &[&Certificate], lacks_key: bool) -> Problem {
    let top = path[path.len() - 1];
    let Some(issuer) = top.issuer() else {
        return problem(Reason::UntrustedRoot, top.id(), format!("root {top} is not trusted"));
    };
    if path.len() == LONGEST_CHAIN {
        let detail = format!("the chain of {} is longer than {LONGEST_CHAIN}", path[0]);
        return problem(Reason::ChainLength, path[0].id(), detail);
    }
    let detail = if lacks_key {
        format!(
            "certificate {top} is implicit and gives no key without its issuer, {issuer}, which is missing"
        )
    } else if permissions::is_authority(top) {
        format!("the root or authority {issuer}, which issued {top}, is missing")
    } else {
        format!("the issuer {issuer} of certificate {top} is missing")
    };
    problem(Reason::MissingIssuer, issuer, detail)
}

fn link_problems(certificate: &Certificate, issuer: &Certificate) -> Vec<Problem> {
    let (own, outer) = (certificate.validity(), issuer.validity());
    let mut problems = Vec::new();
    let mut blame = |reason, what: String| {
        let detail = format!("certificate {certificate} {what}");
        problems.push(problem(reason, certificate.id(), detail));
    };
    if own.end > outer.end {
        let what = format!("outlives its issuer {issuer}: {} against {}", own.end, outer.end);
        blame(Reason::OutlivesIssuer, what);
    }
    if own.start < outer.start {
        let what =
            format!("starts before its issuer {issuer}: {} against {}", own.start, outer.start);
        blame(Reason::PredatesIssuer, what);
    }
    let excess = permissions::check_issuer(certificate, issuer).err();
    problems.extend(excess.map(|excess| exceeded(excess, certificate, issuer)));
    problems
}

/// The signer's permissions, against each authority above it.
fn signer_problems(chain: &[Certificate]) -> Option<Problem> {
    let mut above =
        chain.iter().enumerate().skip(1).filter(|(_, it)| permissions::is_authority(it));
    above.find_map(|(distance, authority)| {
        let excess = permissions::check_signer(&chain[0], authority, distance).err()?;
        Some(exceeded(excess, &chain[0], authority))
    })
}

fn exceeded(excess: Excess, certificate: &Certificate, authority: &Certificate) -> Problem {
    let (reason, what) = match excess {
        Excess::NotAnAuthority => (Reason::ExceedsIssuer, "any certificate".into()),
        Excess::Psid(None) => (Reason::ExceedsIssuer, "every PSID".into()),
        Excess::Psid(Some(psid)) => (Reason::ExceedsIssuer, format!("PSID {}", psid.0)),
        Excess::Ssp(psid) => (Reason::ExceedsIssuer, format!("this SSP for PSID {}", psid.0)),
        Excess::ChainLength(psid) => {
            (Reason::ChainLength, format!("PSID {} in a chain of this length", psid.0))
        }
    };
    let detail =
        format!("certificate {certificate} descends from {authority}, which may not grant {what}");
    problem(reason, certificate.id(), detail)
}

fn time_problems(message: &SignedMessage, chain: &[Certificate]) -> Vec<Problem> {
    let bad = |detail: &str| {
        vec![Problem { reason: Reason::BadTime, certificate: None, detail: detail.into() }]
    };
    match (message.own_time(), message.expiry_time) {
        (None, _) => bad("the message has no generation time at which to judge its certificates"),
        (Some(made), Some(expiry)) if expiry < made => {
            bad("the message expires before it was made")
        }
        (Some(made), _) => chain.iter().filter_map(|it| lapse(it, made)).collect(),
    }
}

fn lapse(certificate: &Certificate, made: Time) -> Option<Problem> {
    let validity = certificate.validity();
    let (reason, what) = match made {
        _ if made >= validity.end => {
            (Reason::Expired, format!("expired at {}, before", validity.end))
        }
        _ if made < validity.start => {
            (Reason::NotYetValid, format!("is valid from {}, after", validity.start))
        }
        _ => return None,
    };
    let detail = format!("certificate {certificate} {what} the message was made");
    Some(problem(reason, certificate.id(), detail))
}

fn problem(reason: Reason, certificate: HashedId8, detail: String) -> Problem {
    Problem { reason, certificate: Some(certificate), detail }
}
