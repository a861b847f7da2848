//! An honest station, with the judge looking over its shoulder.

use std::cell::RefCell;
use std::rc::Rc;

use super::judge::Ledger;
use crate::secure::roadside::Roadside;
use crate::secure::vehicle::Vehicle;
use crate::station::{Address, Context, Event, Frame, Output, Station};

pub(super) struct Watched<S> {
    station: S,
    fullest_table: fn(&S) -> usize,
    ledger: Rc<RefCell<Ledger>>,
}

impl Watched<Roadside> {
    pub(super) fn roadside(station: Roadside, ledger: Rc<RefCell<Ledger>>) -> Self {
        Self { station, fullest_table: Roadside::fullest_table, ledger }
    }
}

impl Watched<Vehicle> {
    pub(super) fn vehicle(station: Vehicle, ledger: Rc<RefCell<Ledger>>) -> Self {
        Self { station, fullest_table: Vehicle::fullest_table, ledger }
    }
}

impl<S: Station> Station for Watched<S> {
    fn start(&mut self, cx: &mut Context<'_>) {
        self.station.start(cx);
    }

    fn receive(&mut self, cx: &mut Context<'_>, frame: &Frame<'_>) {
        self.station.receive(cx, frame);
        let ledger = &mut *self.ledger.borrow_mut();
        ledger.fullest_table = ledger.fullest_table.max((self.fullest_table)(&self.station));
        // The run's figures are of honest vehicles' reports alone.
        cx.outputs.retain(|output| match output {
            Output::Note(Event::ReportDelivered { created, .. }) => ledger.is_genuine(*created),
            _ => true,
        });
    }

    fn timer(&mut self, cx: &mut Context<'_>, token: u64) {
        self.station.timer(cx, token);
    }

    fn undelivered(&mut self, cx: &mut Context<'_>, to: Address) {
        self.station.undelivered(cx, to);
    }
}
