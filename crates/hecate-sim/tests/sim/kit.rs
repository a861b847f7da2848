//! Small scenarios, and stations that are one closure.

use std::cell::RefCell;
use std::rc::Rc;

use hecate_crypto::{CryptoRng, Suite};
use hecate_protocol::station::{Address, Context, Deployment, Frame, Output, Participant, Station};
use hecate_sim::mobility::{Sample, Trace, Vehicle};
use hecate_sim::results::Run;
use hecate_sim::{Cast, Device, Error, Observer, Settings, Simulation};
use serde_json::{Value, json};

pub enum Call<'a> {
    Start,
    Frame(&'a Frame<'a>),
    Timer,
    Undelivered,
}

/// A device of 2 W on which every operation of the suite takes `us`.
pub fn device(suite: &str, us: f64) -> Device {
    let names = "keygen load_key sign verify encrypt decrypt cert_generate cert_receive \
                 cert_extract hash aead";
    let costs = names.split(' ').map(|name| (name, json!({"us": us, "basis": "modelled"})));
    let costs: Value = costs.collect();
    serde_json::from_value(json!({"name": "test", "power_w": 2.0, "suites": {suite: costs}}))
        .unwrap()
}

/// Vehicles that stand at these distances east for `duration_s`.
pub fn parked(xs: &[f64], duration_s: f64) -> Trace {
    let at = |x| vec![Sample::new(0.0, x, 0.0), Sample::new(duration_s, x, 0.0)];
    let vehicles = xs.iter().enumerate().map(|(i, &x)| Vehicle::new(i.to_string(), at(x)));
    Trace::new(vehicles.collect::<Result<_, _>>().unwrap()).unwrap()
}

/// No roadside units, fading or jitter, then `changes`.
pub fn settings(changes: Value) -> Settings {
    let mut keys = json!({"rsus": 0, "radio": {"fading_m": 0}, "processor": {"jitter": 0}});
    keys.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    Settings::from_json(&keys.to_string()).unwrap()
}

pub fn send(cx: &mut Context<'_>, to: Address, message: &'static str, payload: Vec<u8>) {
    cx.outputs.push(Output::Send { to, payload, message, last: true });
}

/// Runs stations that all call `act` with their number.
pub fn play<'a>(
    simulation: Simulation<'a>,
    observer: Option<Box<dyn Observer + 'a>>,
    act: impl FnMut(u32, &mut Context<'_>, Call<'_>) + 'static,
) -> Result<Run, Error> {
    simulation.run_with(|_| {
        let mut cast = Cast::new("test", Box::new(Script(0, Rc::new(RefCell::new(act)))));
        cast.observer = observer;
        Ok(cast)
    })
}

type Act = dyn FnMut(u32, &mut Context<'_>, Call<'_>);

struct Script(u32, Rc<RefCell<Act>>);

impl Deployment for Script {
    fn station(
        &mut self,
        participant: &Participant,
        _: &dyn Suite,
        _: &mut dyn CryptoRng,
    ) -> Result<Box<dyn Station>, hecate_crypto::Error> {
        Ok(Box::new(Self(participant.index, Rc::clone(&self.1))))
    }
}

impl Station for Script {
    fn start(&mut self, cx: &mut Context<'_>) {
        self.1.borrow_mut()(self.0, cx, Call::Start);
    }

    fn receive(&mut self, cx: &mut Context<'_>, frame: &Frame<'_>) {
        self.1.borrow_mut()(self.0, cx, Call::Frame(frame));
    }

    fn timer(&mut self, cx: &mut Context<'_>, _: u64) {
        self.1.borrow_mut()(self.0, cx, Call::Timer);
    }

    fn undelivered(&mut self, cx: &mut Context<'_>, _: Address) {
        self.1.borrow_mut()(self.0, cx, Call::Undelivered);
    }
}
