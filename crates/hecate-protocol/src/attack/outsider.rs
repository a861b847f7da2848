//! An attacker without credentials. It hears every frame in range, whoever it is for.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rand::RngExt;

use super::eavesdrop::Eavesdropper;
use super::forgery::{self, Forger};
use super::judge::{self, Learned, Ledger};
use super::{Attack, Plan};
use crate::routis;
use crate::secure::common::around;
use crate::secure::fragment::{self, Reassembly};
use crate::station::{Address, Context, Event, Frame, Nanos, Output, SECOND, Station};

/// The attacker's own timers lie above all of its impostor's.
const ACT: u64 = u64::MAX;
const REPLAYS: u64 = 1 << 63;
/// The longest that a recording is kept before it is played.
pub(super) const LONGEST_DELAY: Nanos = 30 * SECOND;

/// What it knows of the protocol.
pub(super) enum Tools {
    Secure(Box<Forger>),
    Routis,
}

pub(super) struct Outsider {
    plan: Plan,
    tools: Tools,
    /// An ordinary station with a made-up certificate.
    impostor: Option<Box<dyn Station>>,
    impostor_runs: bool,
    ledger: Rc<RefCell<Ledger>>,
    fragments: Reassembly,
    eavesdropper: Eavesdropper,
    /// When it may next tamper or record.
    ready: Nanos,
    recordings: BTreeMap<u64, (Address, Vec<u8>)>,
    recorded: u64,
}

impl Outsider {
    pub(super) fn new(
        plan: Plan,
        tools: Tools,
        impostor: Option<Box<dyn Station>>,
        ledger: Rc<RefCell<Ledger>>,
    ) -> Self {
        let (fragments, eavesdropper, recordings) = Default::default();
        Self {
            plan,
            tools,
            impostor,
            impostor_runs: false,
            ledger,
            fragments,
            eavesdropper,
            ready: 0,
            recordings,
            recorded: 0,
        }
    }

    fn hear(&mut self, cx: &mut Context<'_>, to: Address, message: &[u8]) {
        match (self.plan.attack, &mut self.tools) {
            (Attack::Eavesdrop, Tools::Secure(_)) => {
                let place = self.eavesdropper.listen(cx, to, message).ok().flatten();
                self.claim(cx, place.map(Learned::Place));
            }
            (Attack::Eavesdrop, Tools::Routis) => {
                self.claim(
                    cx,
                    routis::recover_session_key(cx.crypto, cx.now, message).map(Learned::Key),
                );
            }
            (Attack::Tamper | Attack::Replay, _) => self.copy(cx, to, message),
            (_, Tools::Secure(forger)) => drop(forger.overhear(cx, to, message)),
            (_, Tools::Routis) => {}
        }
    }

    /// Tells the judge what it believes that the frame in hand gave away.
    fn claim(&self, cx: &mut Context<'_>, learned: Option<Learned>) {
        if learned.is_some() {
            self.ledger.borrow_mut().claim = learned;
            cx.note(Event::Count(judge::CLAIM, 1));
        }
    }

    /// Alters a message and sends it at once, or keeps it for later.
    fn copy(&mut self, cx: &mut Context<'_>, to: Address, message: &[u8]) {
        // Broadcasts are the most of what it hears, so it lets some of its turns wait for the rest.
        let waits = to == Address::BROADCAST && cx.now < self.ready + self.plan.period / 2;
        if cx.now < self.ready || waits || message.is_empty() {
            return;
        }
        self.ready = (self.ready + self.plan.period).max(cx.now);
        let mut message = message.to_vec();
        if self.plan.attack == Attack::Replay {
            self.recorded += 1;
            let longest = if cx.rng.random() { SECOND } else { LONGEST_DELAY };
            let at = cx.now + around(cx, longest, 0.0, 1.0);
            cx.set_timer(at, REPLAYS + self.recorded);
            self.recordings.insert(self.recorded, (to, message));
            return;
        }
        // The original has arrived too, so a copy that does not look new is refused for that alone.
        let original = message.clone();
        self.freshen(cx, &mut message);
        // The published protocol signs no header, so half of the time the aim is its index byte.
        let at_header = matches!(self.tools, Tools::Routis) && message.len() > 1 && cx.rng.random();
        let bit = cx.rng.random_range(if at_header { 8..16 } else { 0..8 * message.len() });
        message[bit / 8] ^= 1 << (bit % 8);
        if message != original {
            self.send(cx, to, judge::TAMPERED, message);
        }
    }

    fn replay(&mut self, cx: &mut Context<'_>, number: u64) {
        let Some((to, mut message)) = self.recordings.remove(&number) else { return };
        let freshened = cx.rng.random() && self.freshen(cx, &mut message);
        self.send(cx, to, if freshened { judge::REDATED } else { judge::REPLAYED }, message);
    }

    fn freshen(&self, cx: &mut Context<'_>, message: &mut [u8]) -> bool {
        matches!(self.tools, Tools::Secure(_)) && forgery::freshen(cx, message)
    }

    fn send(&self, cx: &mut Context<'_>, to: Address, name: &'static str, message: Vec<u8>) {
        let frame_bytes = match &self.tools {
            Tools::Secure(forger) => forger.common.settings.frame_bytes,
            Tools::Routis => usize::MAX,
        };
        fragment::send(cx, to, name, message, frame_bytes);
    }

    /// Keeps what its impostor notes from passing for an honest station's.
    fn disown(&self, cx: &mut Context<'_>) {
        self.ledger.borrow_mut().own_report(cx);
        cx.outputs.retain(|output| !matches!(output, Output::Note(Event::State { .. })));
    }

    fn act(&mut self, cx: &mut Context<'_>) {
        if let Some(impostor) = self.impostor.as_mut().filter(|_| !self.impostor_runs) {
            self.impostor_runs = true;
            impostor.start(cx);
        }
        if let (Attack::Inject | Attack::RogueRsu | Attack::Flood, Tools::Secure(forger)) =
            (self.plan.attack, &mut self.tools)
        {
            let next = cx.now + around(cx, self.plan.period, 0.5, 1.5);
            cx.set_timer(next, ACT);
            let _ = forger.act(cx, self.plan.attack);
        }
    }
}

impl Station for Outsider {
    fn start(&mut self, cx: &mut Context<'_>) {
        self.impostor_runs = false;
        self.recordings.clear();
        cx.outputs.push(Output::Promiscuous(true));
        cx.set_timer(cx.now.max(self.plan.during.start), ACT);
        cx.note(Event::State { name: "attacker", parent: None });
    }

    fn receive(&mut self, cx: &mut Context<'_>, frame: &Frame<'_>) {
        if !self.plan.during.contains(&cx.now) {
            return;
        }
        let addressed = frame.to == Address::BROADCAST || frame.to == cx.address;
        if let Some(impostor) = self.impostor.as_mut().filter(|_| addressed && self.impostor_runs) {
            impostor.receive(cx, frame);
            self.disown(cx);
        }
        // Attackers know each other, and do not waste their turns on each other's frames.
        if !self.ledger.borrow().from_attacker
            && let Ok(Some(message)) = self.fragments.push(cx.now, frame)
        {
            self.hear(cx, frame.to, &message);
        }
    }

    fn timer(&mut self, cx: &mut Context<'_>, token: u64) {
        match (token, &mut self.impostor) {
            _ if !self.plan.during.contains(&cx.now) => {}
            (ACT, _) => self.act(cx),
            (REPLAYS.., _) => self.replay(cx, token - REPLAYS),
            (_, Some(impostor)) => impostor.timer(cx, token),
            (_, None) => {}
        }
        self.disown(cx);
    }
}
