//! Reading a leader's aggregate, and checking a share of its members' signatures.

use hecate_crypto::Role;
use rand::RngExt;

use super::election::Leader;
use crate::secure::report::{REPORT_LIFE, Report};
use crate::secure::trust::{Expected, Sighting, Trust};
use crate::secure::wire::{Outcome, Reader, Refusal, Who};
use crate::station::{Context, Event};

/// The certificates kept for one leader. Leaders send each again from time to time.
const MAX_CERTIFICATES: usize = 512;

/// The reports to believe. One bad signature refuses them all, since a leader checks each itself.
pub(super) fn check(
    cx: &mut Context<'_>,
    trust: &mut Trust,
    leader: &mut Leader,
    body: &[u8],
) -> Outcome<Vec<Report>> {
    let info = cx.crypto.info();
    let mut reader = Reader(body);
    leader.sighting = Sighting { time: cx.now, motion: reader.motion()? };
    leader.members = reader.byte()?.into();
    leader.reported = cx.now;
    let share = if leader.caught { 1.0 } else { trust.common.settings.groups.check_share };
    let mut reports = Vec::new();
    while !reader.0.is_empty() {
        let who = reader.who(info.certificate_bytes)?;
        let report = Report::read(info, who.digest(), &mut reader)?;
        if let Who::Certificate(certificate) = who {
            if leader.certificates.len() == MAX_CERTIFICATES {
                leader.certificates.clear();
            }
            leader.certificates.insert(report.signer, certificate);
        }
        let checked = cx.rng.random_bool(share);
        match check_one(cx, trust, leader, &report, checked) {
            Ok(()) => reports.push(report),
            Err(Refusal::BadSignature | Refusal::BadCertificate) => {
                leader.caught = true;
                return Err(Refusal::ForgedReport);
            }
            Err(_) => {
                leader.excused = cx.now;
                cx.note(Event::Count("aggregated_reports_skipped", 1));
            }
        }
    }
    Ok(reports)
}

fn check_one(
    cx: &Context<'_>,
    trust: &mut Trust,
    leader: &Leader,
    report: &Report,
    with_signature: bool,
) -> Outcome<()> {
    // A report that could not be checked is never believed, or a forger would only send those.
    let certificate = leader.certificates.get(&report.signer).ok_or(Refusal::UnknownSigner)?;
    trust.common.check_age(cx.now, report.time, REPORT_LIFE)?;
    trust.check(certificate.claims(), Role::Vehicle, cx.now)?;
    if with_signature {
        let who = (report.signer, &Who::Certificate(certificate.clone()));
        let signed = (&*report.text(), &*report.signature);
        trust.verify(cx, who, Expected::any_time(Role::Vehicle), signed)?;
    }
    Ok(())
}
