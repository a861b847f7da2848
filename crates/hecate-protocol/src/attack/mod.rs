//! Adversaries for a simulation: stations that misbehave, and a judge of what they achieve.
//!
//! Outsiders have no credentials and know only public keys and what they overhear. Insiders are
//! enrolled vehicles. `docs/security.md` describes each attack and what counts as its success.

mod eavesdrop;
mod forgery;
mod insider;
mod judge;
mod listener;
mod outsider;
mod watched;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use hecate_crypto::{CryptoRng, Error, Suite};
use serde::{Deserialize, Serialize};

use crate::secure::Secure;
use crate::settings::nanos;
use crate::station::{Deployment, Kind, Nanos, Participant, Station};
use crate::{BeaconFormat, Protocol, Settings, SetupError};
use forgery::Forger;
use insider::Insider;
use judge::Ledger;
pub use judge::{Judge, Score, Seen};
pub use listener::Listener;
use outsider::{Outsider, Tools};
use watched::Watched;

/// What an adversary does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Attack {
    /// An outsider tries to read what is encrypted.
    Eavesdrop,
    /// An outsider sends altered copies of messages.
    Tamper,
    /// An outsider poses as a vehicle.
    Inject,
    /// An outsider sends recorded messages again.
    Replay,
    /// An outsider poses as a roadside unit.
    RogueRsu,
    /// An outsider sends as much as it can that costs work or memory.
    Flood,
    /// An insider beacons for vehicles that do not exist.
    Sybil,
    /// An insider beacons false positions.
    Lie,
    /// An insider that leads throws its members' reports away.
    Drop,
    /// An insider that leads invents reports of its members.
    ForgeAggregate,
    /// Listeners link pseudonyms. They are no stations: see [`Listener`].
    Track,
}

/// One vehicle's part in an attack.
#[derive(Clone, Debug)]
pub struct Plan {
    attack: Attack,
    during: Range<Nanos>,
    /// The time between two of its acts.
    period: Nanos,
}

impl Plan {
    /// A vehicle that attacks `during` that time, `rate_hz` times a second where it has a choice.
    pub fn new(attack: Attack, during: Range<Nanos>, rate_hz: f64) -> Self {
        Self { attack, during, period: nanos(rate_hz.recip()).clamp(100_000, nanos(1e6)) }
    }
}

impl Attack {
    /// Whether the attacker holds real credentials.
    fn is_inside(self) -> bool {
        matches!(self, Self::Sybil | Self::Lie | Self::Drop | Self::ForgeAggregate)
    }

    /// Says why the attack cannot run with these settings, if it cannot.
    pub fn check(self, settings: &Settings) -> Result<(), &'static str> {
        let secure_only = self.is_inside() || matches!(self, Self::Flood | Self::Track);
        if secure_only && settings.protocol != Protocol::Secure {
            Err("needs protocol = \"secure\"")
        } else if settings.envelope != BeaconFormat::Hecate {
            Err("needs envelope = \"hecate\"")
        } else if matches!(self, Self::Sybil | Self::Lie | Self::Track) && settings.beacon_hz == 0.0
        {
            Err("needs beacons: raise beacon_hz")
        } else if matches!(self, Self::Drop | Self::ForgeAggregate) && !settings.leaders {
            Err("needs leaders = true")
        } else {
            Ok(())
        }
    }
}

/// As [`deployment`](crate::deployment), with the vehicles of these indices as attackers.
pub fn deployment(
    settings: &Settings,
    plans: BTreeMap<u32, Plan>,
    crypto: &dyn Suite,
    rng: &mut dyn CryptoRng,
) -> Result<(Box<dyn Deployment>, Judge), SetupError> {
    settings.validate().map_err(SetupError::Settings)?;
    for plan in plans.values() {
        let refuse = |why| SetupError::Settings(format!("the attack {:?} {why}", plan.attack));
        plan.attack.check(settings).map_err(refuse)?;
    }
    let (plans, ledger) = (Rc::new(plans), Rc::<RefCell<Ledger>>::default());
    let secure = Secure::new(settings, None, crypto, rng)?;
    let judge = Judge::new(settings, plans.clone(), ledger.clone(), Some(secure.backhaul.clone()));
    Ok((Box::new(UnderAttack { secure, plans, ledger }), judge))
}

struct UnderAttack {
    secure: Secure,
    plans: Rc<BTreeMap<u32, Plan>>,
    ledger: Rc<RefCell<Ledger>>,
}

impl Deployment for UnderAttack {
    fn station(
        &mut self,
        who: &Participant,
        crypto: &dyn Suite,
        rng: &mut dyn CryptoRng,
    ) -> Result<Box<dyn Station>, Error> {
        let (secure, ledger) = (&self.secure, self.ledger.clone());
        if who.kind == Kind::Roadside {
            return Ok(Box::new(Watched::roadside(secure.roadside(who, crypto, rng)?, ledger)));
        }
        let plan = self.plans.get(&who.index).cloned();
        if let Some(plan) = plan.clone().filter(|plan| !plan.attack.is_inside()) {
            let forger = Forger::new(secure.common.clone(), crypto, rng)?;
            let impostor = forger.impostor(plan.attack, who, crypto, rng)?;
            return Ok(Box::new(Outsider::new(
                plan,
                Tools::Secure(forger.into()),
                impostor,
                ledger,
            )));
        }
        let vehicle = secure.vehicle(who, crypto, rng)?;
        ledger.borrow_mut().enrolled.push(who.index);
        Ok(match plan {
            Some(plan) => {
                let forger = Forger::new(secure.common.clone(), crypto, rng)?;
                Box::new(Insider::new((who.index, plan), vehicle, forger, ledger))
            }
            None => Box::new(Watched::vehicle(vehicle, ledger)),
        })
    }
}
