//! A run's settings: the keys of a scenario that the simulator and the protocol read.

use hecate_protocol::attack::Attack;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::adversary::{self, AttackerSettings, TrackerSettings};
use crate::mobility::{MAX_DURATION_S, Trace};
use crate::placement;

/// The most roadside units in one run.
pub(crate) const MAX_RSUS: usize = 2_000;

/// Everything that decides a run but the traffic, the suite and the device.
#[derive(Clone, Debug, Serialize)]
pub struct Settings {
    /// The seed of all randomness.
    pub seed: u64,
    /// Seconds to simulate; the whole trace if `None` or longer than it.
    pub duration: Option<f64>,
    /// What carries the frames.
    pub engine: Engine,
    /// Where the roadside units stand.
    pub rsus: Rsus,
    /// Whether to record a replay.
    pub replay: bool,
    /// The adversaries, by name.
    pub attacks: Vec<Attack>,
    /// The protocol's keys, which stand beside these.
    #[serde(flatten)]
    pub protocol: hecate_protocol::Settings,
    /// The radio of every station.
    pub radio: RadioSettings,
    /// The processor of every station.
    pub processor: ProcessorSettings,
    /// Who attacks, and when.
    pub attackers: AttackerSettings,
    /// The listeners of the attack `track`.
    pub tracker: TrackerSettings,
}

/// What carries the frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// This crate's model of 802.11p.
    #[default]
    Builtin,
    /// ns-3, in a child process.
    Ns3,
}

/// Where the roadside units stand.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged, expecting = "expected \"auto\", a count, or a list of [x, y] in metres")]
pub enum Rsus {
    /// This many, where they cover the most traffic.
    Count(u32),
    /// At these places, in the trace's metres.
    At(Vec<[f64; 2]>),
    /// As many as cover nearly all the traffic.
    Auto(Auto),
}

/// The word `auto`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Auto {
    /// The only value.
    Auto,
}

/// An 802.11p radio at 6 Mbit/s on a 10 MHz channel.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct RadioSettings {
    /// Transmit power.
    pub power_dbm: f64,
    /// The weakest frame that a receiver locks on to, and the level of carrier sense.
    pub sensitivity_dbm: f64,
    /// Path loss at 1 m.
    pub reference_loss_db: f64,
    /// The exponent of log-distance path loss.
    pub path_loss_exponent: f64,
    /// The shape of Nakagami fading: 1 is Rayleigh, more is milder, and 0 turns it off.
    pub fading_m: f64,
    /// Power drawn while listening.
    pub idle_w: f64,
    /// Power drawn while receiving.
    pub receive_w: f64,
    /// Power drawn while sending.
    pub transmit_w: f64,
}

/// A station's processor. Its speed comes from the device profile.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProcessorSettings {
    /// How many frames may wait for it; more are dropped.
    pub queue: u32,
    /// How many times faster than the device a roadside unit computes.
    pub rsu_speedup: f64,
    /// The share by which a job's time may differ from the profile's, either way. At 0, the
    /// receivers of a frame finish in the same nanosecond, and what they send next collides.
    pub jitter: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 1,
            duration: None,
            engine: Engine::default(),
            rsus: Rsus::Auto(Auto::Auto),
            replay: true,
            attacks: Vec::new(),
            attackers: AttackerSettings::default(),
            tracker: TrackerSettings::default(),
            protocol: hecate_protocol::Settings::default(),
            radio: RadioSettings::default(),
            processor: ProcessorSettings::default(),
        }
    }
}

impl Default for RadioSettings {
    /// The powers drawn are ns-3's default Wi-Fi currents at 3 V, which Routis et al. used.
    fn default() -> Self {
        Self {
            power_dbm: 23.0,
            sensitivity_dbm: -85.0,
            reference_loss_db: 47.86,
            path_loss_exponent: 2.5,
            fading_m: 3.0,
            idle_w: 0.819,
            receive_w: 0.939,
            transmit_w: 1.14,
        }
    }
}

impl Default for ProcessorSettings {
    fn default() -> Self {
        Self { queue: 64, rsu_speedup: 1.0, jitter: 0.1 }
    }
}

impl Settings {
    /// Reads and validates a JSON object. Missing keys keep their defaults.
    pub fn from_json(text: &str) -> Result<Self, String> {
        let mut keys: Map<String, Value> =
            serde_json::from_str(text).map_err(|error| error.to_string())?;
        let default = Self::default();
        let settings = Self {
            seed: take(&mut keys, "seed", default.seed)?,
            duration: take(&mut keys, "duration", default.duration)?,
            engine: take(&mut keys, "engine", default.engine)?,
            rsus: take(&mut keys, "rsus", default.rsus)?,
            replay: take(&mut keys, "replay", default.replay)?,
            attacks: take(&mut keys, "attacks", default.attacks)?,
            attackers: take(&mut keys, "attackers", default.attackers)?,
            tracker: take(&mut keys, "tracker", default.tracker)?,
            radio: take(&mut keys, "radio", default.radio)?,
            processor: take(&mut keys, "processor", default.processor)?,
            protocol: parse(keys)?,
        };
        settings.validate()?;
        Ok(settings)
    }

    /// The same settings with the roadside units placed, as a run on this trace places them.
    #[must_use]
    pub fn placed(self, trace: &Trace) -> Self {
        Self { rsus: Rsus::At(placement::place(trace, &self)), ..self }
    }

    /// How long a run on this trace lasts.
    pub fn duration_s(&self, trace: &Trace) -> f64 {
        self.duration.unwrap_or(f64::INFINITY).min(trace.duration_s())
    }

    /// Names the first value that is out of range.
    pub fn validate(&self) -> Result<(), String> {
        if let Some(duration) = self.duration {
            within("duration", duration, 0.001, MAX_DURATION_S)?;
        }
        match &self.rsus {
            Rsus::Count(count) => within("rsus", f64::from(*count), 0.0, MAX_RSUS as f64)?,
            Rsus::At(places) => {
                within("the number of rsus", places.len() as f64, 0.0, MAX_RSUS as f64)?;
                for &value in places.as_flattened() {
                    within("a coordinate in rsus", value, -1e9, 1e9)?;
                }
            }
            Rsus::Auto(_) => {}
        }
        within("processor.queue", f64::from(self.processor.queue), 0.0, 10_000.0)?;
        within("processor.rsu_speedup", self.processor.rsu_speedup, 0.001, 1e6)?;
        adversary::validate(self)?;
        within("processor.jitter", self.processor.jitter, 0.0, 1.0)?;
        self.radio.validate()?;
        self.protocol.validate()
    }
}

impl RadioSettings {
    /// The distance at which the mean signal falls to the sensitivity.
    pub fn range_m(&self) -> f64 {
        let budget_db = self.power_dbm - self.reference_loss_db - self.sensitivity_dbm;
        10f64.powf(budget_db / (10.0 * self.path_loss_exponent))
    }

    fn validate(&self) -> Result<(), String> {
        within("radio.power_dbm", self.power_dbm, -10.0, 45.0)?;
        within("radio.sensitivity_dbm", self.sensitivity_dbm, -95.0, -65.0)?;
        within("radio.reference_loss_db", self.reference_loss_db, 20.0, 70.0)?;
        within("radio.path_loss_exponent", self.path_loss_exponent, 1.5, 6.0)?;
        if self.fading_m != 0.0 {
            within("radio.fading_m, unless 0,", self.fading_m, 0.5, 100.0)?;
        }
        within("radio.idle_w", self.idle_w, 0.0, 100.0)?;
        within("radio.receive_w", self.receive_w, self.idle_w, 100.0)?;
        within("radio.transmit_w", self.transmit_w, self.idle_w, 100.0)
    }
}

pub(crate) fn within(key: &str, value: f64, low: f64, high: f64) -> Result<(), String> {
    if (low..=high).contains(&value) {
        return Ok(());
    }
    Err(format!("{key} must be between {low} and {high}, not {value}"))
}

fn take<T: DeserializeOwned>(
    keys: &mut Map<String, Value>,
    key: &str,
    default: T,
) -> Result<T, String> {
    let Some(value) = keys.shift_remove(key) else { return Ok(default) };
    serde_path_to_error::deserialize(value).map_err(|error| match error.path().iter().count() {
        0 => format!("{key}: {}", error.inner()),
        _ if error.path().to_string().starts_with('[') => format!("{key}{error}"),
        _ => format!("{key}.{error}"),
    })
}

fn parse<T: DeserializeOwned>(keys: Map<String, Value>) -> Result<T, String> {
    serde_path_to_error::deserialize(Value::Object(keys)).map_err(|error| error.to_string())
}
