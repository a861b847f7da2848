//! Adds up what happens in a run, in memory that does not grow with its length.

use hecate_protocol::station::{Address, Event, Kind, Nanos, SECOND};
use hecate_protocol::{MESSAGES, STAGES};
use rustc_hash::FxHashMap;

use crate::engine::{Account, seconds};
use crate::histogram::Histogram;
use crate::meter::Meter;
use crate::radio::Usage;
use crate::results::{
    Beacons, Channel, Energy, Joins, Message, Processor, Reports, RoadsideLoad, Run, Security,
};
use crate::{Device, RadioSettings, Settings, Transmission};

#[derive(Default)]
pub(crate) struct Tally {
    radio: RadioSettings,
    processor_w: f64,
    /// Each message's name, counts and bytes.
    messages: Vec<(&'static str, Message, u64)>,
    stages: FxHashMap<&'static str, Spent>,
    total: Spent,
    /// The vehicles' part of `total`.
    vehicles: Spent,
    joins: (Joins, Histogram),
    reports: (Reports, Histogram),
    beacons: (Beacons, Histogram),
    channel: Channel,
    /// Stations within range of a broadcast, and those of them that got it.
    reach: (u64, u64),
    processor: Processor,
    rsus: Vec<RoadsideLoad>,
    refused: FxHashMap<&'static str, u64>,
    counters: FxHashMap<&'static str, u64>,
}

/// Seconds by activity, summed over `count` stages or stations.
#[derive(Clone, Copy, Default)]
struct Spent {
    count: u64,
    duration: f64,
    computing: f64,
    sending: f64,
    receiving: f64,
    busy: f64,
}

impl Tally {
    pub(crate) fn new(settings: &Settings, device: &Device, rsus: &[[f64; 2]]) -> Self {
        let load = |&[x_m, y_m]: &[f64; 2]| RoadsideLoad { x_m, y_m, ..RoadsideLoad::default() };
        Self {
            radio: settings.radio,
            processor_w: device.power_w,
            rsus: rsus.iter().map(load).collect(),
            ..Self::default()
        }
    }

    /// A station handed a frame to its link layer. This gives the frame its `kind`.
    pub(crate) fn sent(&mut self, sender: &mut Account, frame: &mut Transmission) {
        sender.sent += 1;
        if sender.hostile {
            return;
        }
        let known = self.messages.iter().position(|(name, ..)| *name == frame.message);
        let kind = known.unwrap_or_else(|| {
            self.messages.push((frame.message, Message::default(), 0));
            self.messages.len() - 1
        });
        frame.kind = Some(kind);
        let (_, message, bytes) = &mut self.messages[kind];
        message.frames += 1;
        message.sent += u64::from(frame.last);
        *bytes += frame.payload.len() as u64;
        self.channel.frames += 1;
        self.channel.bytes += frame.payload.len() as u64;
        self.channel.unicasts += u64::from(frame.to != Address::BROADCAST);
    }

    pub(crate) fn discarded(&mut self, frame: &Transmission) {
        self.channel.discarded += u64::from(frame.kind.is_some());
    }

    pub(crate) fn unicast_failed(&mut self, frame: &Transmission) {
        self.channel.unicasts_failed += u64::from(frame.kind.is_some());
    }

    pub(crate) fn broadcast(&mut self, in_range: usize, reached: usize) {
        self.reach.0 += in_range as u64;
        self.reach.1 += reached as u64;
    }

    /// A frame reached the processor of a station that has `address`.
    #[inline]
    pub(crate) fn arrived(
        &mut self,
        receiver: &mut Account,
        frame: &Transmission,
        address: Address,
        dropped: bool,
    ) {
        receiver.received += 1;
        receiver.dropped += u64::from(dropped);
        if frame.beacon {
            receiver.beacon_frames += 1;
        } else {
            receiver.bytes_received += frame.payload.len() as u64;
        }
        let meant = frame.to == Address::BROADCAST || frame.to == address;
        if let Some(kind) = frame.kind.filter(|_| frame.last && meant && counts(receiver, frame)) {
            self.messages[kind].1.received += 1;
            self.beacons.0.dropped += u64::from(dropped && frame.beacon);
        }
    }

    /// A station noted an event. `time` is on its clock.
    #[inline]
    pub(crate) fn note(
        &mut self,
        station: &mut Account,
        time: Nanos,
        event: &Event,
        frame: Option<&Transmission>,
    ) {
        if station.hostile {
            return;
        }
        match *event {
            Event::Accepted => {
                let frame = frame.filter(|frame| counts(station, frame));
                if let Some((frame, kind)) = frame.and_then(|frame| Some((frame, frame.kind?))) {
                    self.messages[kind].1.accepted += 1;
                    if frame.beacon {
                        self.beacons.1.add(time - frame.due);
                    }
                }
            }
            Event::Refused(reason) => {
                station.refused += 1;
                *self.refused.entry(reason).or_default() += 1;
            }
            Event::InRange => station.in_range = true,
            Event::Joined { since, leader } => {
                (station.in_range, station.joined) = (true, true);
                self.joins.0.sessions += 1;
                self.joins.0.leader_sessions += u64::from(leader);
                self.joins.1.add(time.saturating_sub(since));
            }
            Event::ReportSent => self.reports.0.sent += 1,
            Event::ReportDelivered { created, aggregated } => {
                station.reports += 1;
                self.reports.0.delivered += 1;
                self.reports.0.aggregated += u64::from(aggregated);
                self.reports.1.add(time.saturating_sub(created));
            }
            Event::Count(name, by) => *self.counters.entry(name).or_default() += u64::from(by),
            _ => {}
        }
    }

    pub(crate) fn stage(&mut self, name: &'static str, span: Nanos, work: Nanos, radio: Usage) {
        self.stages.entry(name).or_default().add(span, work, radio);
    }

    /// A station is gone for good.
    pub(crate) fn close(&mut self, account: &Account, radio: Usage) {
        if account.hostile {
            return;
        }
        self.total.add(account.present, account.computing, radio);
        let share = |work: Nanos| work as f64 / account.present as f64;
        if account.participant.kind == Kind::Vehicle {
            self.vehicles.add(account.present, account.computing, radio);
            let joins = &mut self.joins.0;
            joins.in_range += u64::from(account.in_range);
            joins.joined += u64::from(account.joined);
            joins.stayed += u64::from(account.stayed);
            joins.stayed_joined += u64::from(account.stayed && account.joined);
            self.processor.dropped += account.dropped;
            if account.present >= SECOND {
                let peak = &mut self.processor.peak_busy_ratio;
                *peak = peak.max(share(account.computing));
            }
        } else if let Some(load) = self.rsus.get_mut(account.participant.index as usize) {
            *load = RoadsideLoad {
                busy_ratio: share(account.computing),
                protocol_busy_ratio: share(account.computing - account.computing_on_beacons),
                frames_received: account.received - account.beacon_frames,
                bytes_received: account.bytes_received,
                frames_sent: account.sent,
                dropped: account.dropped,
                reports: account.reports,
                ..*load
            };
        }
    }

    pub(crate) fn into_run(
        mut self,
        settings: &Settings,
        meter: &Meter<'_>,
        protocol: String,
        duration_s: f64,
    ) -> Run {
        // The paper's names stand even where they did not occur, unless none of them did.
        let ours = self.messages.iter().any(|(name, ..)| MESSAGES[..9].contains(name));
        let unused = MESSAGES.iter().filter(|_| ours).map(|&name| (name, Message::default(), 0));
        let messages = unused.chain(self.messages.drain(..)).map(|(name, message, bytes)| {
            let mean_bytes = ratio(bytes as f64, message.sent as f64);
            (name.to_owned(), Message { mean_bytes, ..message })
        });
        let messages: std::collections::BTreeMap<_, _> = messages.collect();
        for name in STAGES.into_iter().filter(|_| ours) {
            self.stages.entry(name).or_default();
        }
        let stages = self.stages.iter().map(|(&name, spent)| (name, spent, spent.count));
        let energy = stages.chain([("TOTAL", &self.total, 1)]);
        let energy = energy.map(|(name, spent, per)| (name.to_owned(), self.energy(spent, per)));
        let beacon = messages.get("BEACON").cloned().unwrap_or_default();
        let owned = |counts: &FxHashMap<&str, u64>| {
            counts.iter().map(|(&name, &count)| (name.to_owned(), count)).collect()
        };
        let (info, (in_range, reached)) = (meter.info(), self.reach);
        Run {
            suite: info.name.clone(),
            engine: settings.engine,
            seed: settings.seed,
            protocol,
            duration_s,
            vehicles: self.vehicles.count,
            security: Security {
                description: info.description.clone(),
                bits: info.security_bits,
                weak: info.weak,
                note: info.note.clone(),
                public_key_bytes: info.public_key_bytes,
                signature_bytes: info.signature_bytes,
                certificate_bytes: info.certificate_bytes,
            },
            operations: meter.operations(),
            messages,
            energy: energy.collect(),
            joins: Joins { latency: self.joins.1.latency(), ..self.joins.0 },
            reports: Reports { latency: self.reports.1.latency(), ..self.reports.0 },
            beacons: Beacons {
                sent: beacon.sent,
                received: beacon.received,
                verified: beacon.accepted,
                latency: self.beacons.1.latency(),
                ..self.beacons.0
            },
            channel: Channel {
                delivery_ratio: (in_range > 0).then(|| reached as f64 / in_range as f64),
                busy_ratio: ratio(self.total.busy, self.total.duration),
                range_m: self.radio.range_m(),
                ..self.channel
            },
            processor: Processor {
                busy_ratio: ratio(self.vehicles.computing, self.vehicles.duration),
                ..self.processor
            },
            rsus: self.rsus,
            refused: owned(&self.refused),
            counters: owned(&self.counters),
            replay: None,
            findings: serde_json::Map::new(),
        }
    }

    fn energy(&self, spent: &Spent, per: u64) -> Energy {
        let RadioSettings { idle_w, receive_w, transmit_w, .. } = self.radio;
        let radio_j =
            spent.sending * (transmit_w - idle_w) + spent.receiving * (receive_w - idle_w);
        let mean = |sum: f64| ratio(sum, per as f64);
        Energy {
            radio_j: mean(radio_j),
            processor_j: mean(spent.computing * self.processor_w),
            idle_j: mean(spent.duration * idle_w),
            count: spent.count,
            duration_s: mean(spent.duration),
        }
    }
}

impl Spent {
    fn add(&mut self, duration: Nanos, computing: Nanos, radio: Usage) {
        self.count += 1;
        self.duration += seconds(duration);
        self.computing += seconds(computing);
        self.sending += seconds(radio.sending);
        self.receiving += seconds(radio.receiving);
        self.busy += seconds(radio.busy);
    }
}

/// Whether an arrival belongs in the figures. Beacons are meant for vehicles.
fn counts(receiver: &Account, frame: &Transmission) -> bool {
    !receiver.hostile && (!frame.beacon || receiver.participant.kind == Kind::Vehicle)
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
