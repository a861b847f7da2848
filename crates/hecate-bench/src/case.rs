//! One thing to time, with the check of its results.

use std::hint::black_box;
use std::rc::Rc;
use std::time::Duration;

use cpu_time::ThreadTime;
use hecate_crypto::OsRng;
use hecate_curves::Backend;
use rand_core::Rng;
use serde::Serialize;

/// Whose code is timed.
#[derive(Clone, Debug, Serialize)]
pub struct Subject {
    /// A suite, group, cipher or peer.
    pub name: String,
    /// The kind of mathematics, such as `p256` or `genus2`.
    pub family: &'static str,
    /// Whether it is someone else's library, called directly.
    pub peer: bool,
    /// `suite`, `peer`, `group` or `cipher`. A suite and a group may share a name.
    pub kind: &'static str,
}

/// An operation of a subject.
pub struct Case {
    pub(crate) subject: Subject,
    pub(crate) operation: String,
    /// How many operations one call does.
    pub(crate) per_call: usize,
    pub(crate) bytes: Option<usize>,
    pub(crate) backend: Option<Backend>,
    batch: Box<dyn FnMut(usize) -> Option<Duration>>,
}

impl Subject {
    pub(crate) fn ours(name: &str, family: &'static str) -> Self {
        Self { name: name.into(), family, peer: false, kind: "suite" }
    }

    pub(crate) fn peer(name: &str, family: &'static str) -> Self {
        Self { name: name.into(), family, peer: true, kind: "peer" }
    }

    /// A case that times `call` on inputs 0 to `inputs` − 1 in turn. Every result goes to `check`,
    /// off the clock. Freeing the results is on the clock.
    pub(crate) fn case<S: 'static, T: 'static>(
        &self,
        operation: &str,
        (state, inputs): (&Rc<S>, usize),
        call: impl Fn(&S, usize) -> T + 'static,
        check: impl Fn(&S, usize, &T) -> bool + 'static,
    ) -> Case {
        let (state, mut next, mut results) = (Rc::clone(state), 0, Vec::new());
        let batch = move |calls: usize| {
            let turns = (next..next + calls).map(|turn| turn % inputs);
            next = (next + calls) % inputs;
            results.reserve(calls);
            let start = ThreadTime::now();
            results.extend(turns.clone().map(|i| black_box(call(&state, black_box(i)))));
            let working = start.elapsed();
            let right = turns.zip(&results).all(|(i, result)| check(&state, i, result));
            let start = ThreadTime::now();
            results.clear();
            right.then(|| working + start.elapsed())
        };
        let (subject, operation) = (self.clone(), operation.into());
        Case { subject, operation, per_call: 1, bytes: None, backend: None, batch: Box::new(batch) }
    }
}

impl Case {
    /// The operation's name.
    pub fn operation(&self) -> &str {
        &self.operation
    }

    /// Reports the time of each of the `count` operations that one call does.
    pub(crate) fn per(self, count: usize) -> Self {
        Self { per_call: count, ..self }
    }

    /// Notes the length of the message, where a subject is timed on several.
    pub(crate) fn on(self, bytes: usize) -> Self {
        Self { bytes: Some(bytes), ..self }
    }

    /// The thread's time for so many calls; `None` if a result was wrong.
    pub(crate) fn run(&mut self, calls: usize) -> Option<Duration> {
        match self.backend {
            Some(backend) => backend.run(|| (self.batch)(calls)).ok()?,
            None => (self.batch)(calls),
        }
    }
}

/// `count` random strings of one length.
pub(crate) fn random_strings(count: usize, bytes: usize) -> Vec<Vec<u8>> {
    let mut strings = vec![vec![0; bytes]; count];
    strings.iter_mut().for_each(|string| OsRng.fill_bytes(string));
    strings
}
