//! The engine under scripted stations, whose figures can be worked out by hand.

use std::cell::RefCell;
use std::rc::Rc;

use hecate_protocol::station::{
    Address, Context, Event, MILLISECOND, Motion, Nanos, Output, Participant, SECOND,
};
use hecate_sim::mobility::{Sample, Trace, Vehicle};
use hecate_sim::results::Run;
use hecate_sim::{EPOCH, Error, Observer, Rsus, Simulation, Transmission};
use serde_json::{Value, json};

use crate::kit::{Call, device, parked, play, send, settings};

const SUITE: &str = "ristretto255";

fn run(
    trace: &Trace,
    changes: Value,
    us: f64,
    act: impl FnMut(u32, &mut Context<'_>, Call<'_>) + 'static,
) -> Result<Run, Error> {
    let (suite, settings) = (hecate_crypto::suite(SUITE).unwrap(), settings(changes));
    play(Simulation::new(trace, &settings, &*suite, &device(SUITE, us)), None, act)
}

fn close(found: f64, expected: f64) -> bool {
    (found / expected - 1.0).abs() < 0.01
}

/// Vehicle 0 sends a 300-byte beacon every 100 ms; the others do one operation on each.
fn one_sender(index: u32, cx: &mut Context<'_>, call: Call<'_>) {
    match call {
        Call::Start | Call::Timer if index == 0 => {
            send(cx, Address::BROADCAST, "BEACON", vec![0; 300]);
            cx.set_timer(cx.now + 100 * MILLISECOND, 0);
        }
        Call::Frame(_) => {
            cx.crypto.derive("test", &[]);
            cx.note(Event::Accepted);
            cx.note(Event::Stage { name: "CHECK", since_mark: false });
        }
        _ => {}
    }
}

#[test]
fn time_and_energy_add_up() {
    let run = run(&parked(&[0.0, 100.0, 900.0], 10.0), json!({}), 2_000.0, one_sender).unwrap();
    let beacons = &run.beacons;
    assert_eq!((beacons.sent, beacons.received, beacons.verified), (100, 100, 100));
    assert!(close(beacons.latency.p50_ms.unwrap(), 0.496 + 2.0), "{beacons:?}");
    assert_eq!((run.operations["hash"].count, run.messages["BEACON"].mean_bytes), (100, 300.0));
    assert_eq!(run.channel.delivery_ratio, Some(1.0));
    assert!(close(run.channel.busy_ratio, 100.0 * 492e-6 / 30.0));
    assert!(close(run.processor.peak_busy_ratio, 0.02));

    let (total, stage) = (&run.energy["TOTAL"], &run.energy["CHECK"]);
    assert!(close(total.radio_j, 100.0 * (496e-6 * 0.321 + 456e-6 * 0.12)));
    assert!(close(total.processor_j, 100.0 * 2e-3 * 2.0) && close(total.idle_j, 30.0 * 0.819));
    assert!(close(stage.radio_j, 456e-6 * 0.12) && close(stage.processor_j, 4e-3));
    assert!(close(stage.idle_j, 2.496e-3 * 0.819) && stage.count == 100);
}

#[test]
fn a_slow_processor_fills_its_queue_and_drops() {
    let changes = json!({"processor": {"queue": 4, "jitter": 0}});
    let beacons = run(&parked(&[0.0, 100.0], 100.0), changes, 249e3, one_sender).unwrap().beacons;
    // 401 are done within the run, one is cut off by its end, and up to four still wait.
    assert_eq!((beacons.received, beacons.verified), (1000, 401));
    assert!((594..=598).contains(&beacons.dropped), "{beacons:?}");
    assert!((1145.0..1250.0).contains(&beacons.latency.p50_ms.unwrap()), "{beacons:?}");
}

#[test]
fn an_overloaded_station_keeps_its_timers() {
    let run = run(&parked(&[0.0, 100.0], 100.0), json!({}), 249e3, |index, cx, call| match call {
        Call::Start | Call::Timer if index == 1 => {
            cx.note(Event::Count("timers", 1));
            cx.set_timer((cx.now / SECOND + 1) * SECOND, 0);
        }
        call => one_sender(index, cx, call),
    });
    assert_eq!(run.unwrap().counters["timers"], 100);
}

#[test]
fn jitter_parts_the_answers_to_one_frame_and_keeps_the_mean_cost() {
    let with = |jitter: f64| {
        let changes = json!({"processor": {"jitter": jitter}});
        run(&parked(&[0.0, 9.0, -9.0], 50.0), changes, 2_000.0, |index, cx, call| match call {
            Call::Frame(_) if index == 0 => cx.note(Event::Count("answers", 1)),
            Call::Frame(frame) if frame.payload.len() == 300 => {
                cx.crypto.derive("test", &[]);
                send(cx, Address::BROADCAST, "ANSWER", vec![0; 50]);
            }
            Call::Frame(_) => {}
            call => one_sender(index, cx, call),
        })
        .unwrap()
    };
    let (exact, varied) = (with(0.0), with(0.1));
    assert!(exact.counters.is_empty() && varied.counters["answers"] > 900, "{:?}", varied.counters);
    assert!(close(varied.energy["TOTAL"].processor_j, exact.energy["TOTAL"].processor_j));
}

#[test]
fn a_shared_verdict_is_charged_to_all_and_holds_for_one_key_only() {
    let mut keys = Vec::new();
    let trace = parked(&[0.0, 10.0, 20.0, 30.0, 40.0], 1.0);
    let run = run(&trace, json!({}), 100.0, move |index, cx, call| match call {
        Call::Start => {
            keys.push(cx.crypto.generate_key(cx.rng).unwrap());
            if index == 0 {
                let signature = cx.crypto.sign(&keys[0], b"here", cx.rng).unwrap();
                send(cx, Address::BROADCAST, "BEACON", signature);
            }
        }
        Call::Frame(frame) => {
            let key = keys[usize::from(index == 2)].public_key();
            let message = if index == 3 { b"away" } else { b"here" };
            let verdict = cx.crypto.verify(key, message, frame.payload);
            cx.note(if verdict.is_ok() { Event::Accepted } else { Event::Refused("signature") });
        }
        _ => {}
    })
    .unwrap();
    assert_eq!((run.operations["verify"].count, run.beacons.verified), (4, 2));
    assert_eq!(run.refused["signature"], 2);
}

#[test]
fn a_unicast_reaches_its_address_and_listeners_or_is_reported_undelivered() {
    const NEW: Address = Address([2, 0, 0, 0, 0, 1]);
    let log = Rc::new(RefCell::new(Vec::new()));
    let seen = Rc::clone(&log);
    let trace = parked(&[0.0, 10.0, 20.0, 30.0], 2.0);
    let run = run(&trace, json!({}), 0.0, move |index, cx, call| match (index, call) {
        (0, Call::Start) => cx.set_timer(cx.now + SECOND, 0),
        (0, Call::Timer) => {
            send(cx, NEW, "HELLO", vec![1]);
            send(cx, Address([2; 6]), "HELLO", vec![2]);
        }
        (1, Call::Start) => cx.outputs.push(Output::ChangeAddress(NEW)),
        (2, Call::Start) => cx.outputs.push(Output::Promiscuous(true)),
        (_, Call::Frame(frame)) => seen.borrow_mut().push((index, frame.payload[0])),
        (_, Call::Undelivered) => seen.borrow_mut().push((index, 0)),
        _ => {}
    })
    .unwrap();
    assert_eq!(*log.borrow(), [(1, 1), (2, 1), (2, 2), (0, 0)]);
    assert_eq!((run.channel.unicasts_failed, run.messages["HELLO"].received), (1, 1));
}

#[test]
fn an_absent_vehicle_hears_nothing_and_starts_afresh() {
    let stay = |from, to| vec![Sample::new(from, 50.0, 0.0), Sample::new(to, 50.0, 0.0)];
    let visitor = Vehicle::with_absences("visitor", vec![stay(2.0, 3.0), stay(6.0, 8.0)]).unwrap();
    let trace = Trace::new(vec![parked(&[0.0], 10.0).vehicles()[0].clone(), visitor]).unwrap();
    let run = run(&trace, json!({}), 0.0, |index, cx, call| match call {
        Call::Start if index == 1 => {
            cx.note(Event::Count("starts", 1));
            cx.set_timer(cx.now + 9 * SECOND / 2, 0);
        }
        Call::Timer if index == 1 => cx.note(Event::Count("timers", 1)),
        call => one_sender(index, cx, call),
    })
    .unwrap();
    assert_eq!((run.beacons.received, run.energy["TOTAL"].duration_s), (30, 13.0));
    assert_eq!(run.counters, [("starts".to_owned(), 2)].into());
    let tracks = &run.replay.unwrap().stations[1].tracks;
    assert_eq!((tracks.len(), tracks[1][0]), (2, [6.0, 50.0, 0.0]));
}

#[test]
fn a_stage_runs_from_its_mark() {
    let run = run(&parked(&[0.0, 50.0], 5.0), json!({}), 1_000.0, |index, cx, call| match call {
        Call::Start if index == 1 => {
            cx.note(Event::Mark);
            cx.set_timer(cx.now + 950 * MILLISECOND, 0);
        }
        Call::Timer if index == 1 => cx.note(Event::Stage { name: "WAIT", since_mark: true }),
        call => one_sender(index, cx, call),
    });
    let stage = &run.unwrap().energy["WAIT"];
    assert!(close(stage.duration_s, 0.95) && close(stage.processor_j, 10.0 * 1e-3 * 2.0));
    assert!(close(stage.radio_j, 10.0 * 456e-6 * 0.12), "{stage:?}");
}

#[test]
fn an_observer_sees_the_truth_and_its_attackers_stay_out_of_the_figures() {
    #[derive(Default)]
    struct Watch([u32; 3]);
    impl Observer for Watch {
        fn is_hostile(&self, station: &Participant) -> bool {
            station.index == 0
        }
        fn transmitted(&mut self, time: Nanos, at: Motion, frame: &Transmission) {
            assert!(time > EPOCH && at.x == 7.0 && frame.sender.index == 0);
            self.0[0] += 1;
        }
        fn delivered(&mut self, _: Nanos, _: &Participant, _: &Transmission) {
            self.0[1] += 1;
        }
        fn event(&mut self, _: Nanos, _: &Participant, event: &Event, _: Option<&Transmission>) {
            self.0[2] += u32::from(*event == Event::Accepted);
        }
        fn conclude(&mut self, run: &mut Run) {
            run.findings.insert("seen".into(), json!(self.0));
        }
    }
    let (trace, suite) = (parked(&[7.0, 50.0, 90.0], 1.0), hecate_crypto::suite(SUITE).unwrap());
    let (settings, device) = (settings(json!({})), device(SUITE, 1.0));
    let simulation = Simulation::new(&trace, &settings, &*suite, &device);
    let run = play(simulation, Some(Box::new(Watch::default())), one_sender).unwrap();
    assert_eq!(json!(run)["seen"], json!([10, 20, 20]));
    assert_eq!((run.vehicles, run.beacons.sent, run.operations["hash"].count), (2, 0, 20));
    assert_eq!(run.replay.unwrap().stations[0].kind, "attacker");
}

#[test]
fn a_seed_decides_the_run() {
    let trace = parked(&[0.0, 200.0, 240.0, 280.0], 20.0);
    let with = |seed| run(&trace, json!({"seed": seed, "radio": {}}), 1.0, one_sender).unwrap();
    assert_eq!(with(1), with(1));
    assert_ne!(with(1).beacons.received, with(2).beacons.received);
}

#[test]
fn a_broken_station_is_named_with_the_time() {
    let trace = parked(&[0.0], 5.0);
    let failure = |act: fn(&mut Context<'_>)| {
        let run = run(&trace, json!({}), 0.0, move |_, cx, call| match call {
            Call::Start => cx.set_timer(cx.now + 2 * SECOND, 0),
            _ => act(cx),
        });
        run.unwrap_err().to_string()
    };
    assert_eq!(
        failure(|cx| send(cx, Address::BROADCAST, "BIG", vec![0; 3000])),
        "vehicle \"0\" at 2.000000 s: a frame of BIG has 3000 bytes; the limit is 2296"
    );
    assert!(failure(|cx| cx.set_timer(cx.now, 0)).ends_with("while no time passes"));
}

#[test]
fn roadside_units_go_where_the_traffic_is() {
    let trace = parked(&[0.0, 10.0, 20.0, 5_000.0, 5_010.0, 9_000.0], 10.0);
    let placed = |rsus| match settings(json!({"rsus": rsus})).placed(&trace).rsus {
        Rsus::At(places) => places.iter().map(|place| (place[0] / 100.0).round()).collect(),
        _ => Vec::new(),
    };
    assert_eq!(placed(json!(2)), [0.0, 50.0]);
    assert_eq!(placed(json!("auto")), [0.0, 50.0, 90.0]);
}
