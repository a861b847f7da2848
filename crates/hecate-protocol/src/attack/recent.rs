//! What the judge remembers of frames, for as long as they can still come up.

use rustc_hash::FxHashMap;

use super::outsider::LONGEST_DELAY;
use crate::station::{Nanos, SECOND};

/// Longer than a replay's delay and then a wait in the queue of the slowest device that ships.
const MEMORY: Nanos = LONGEST_DELAY + 90 * SECOND;

/// A map that forgets an entry between one and two spans of [`MEMORY`] after its last use.
pub(super) struct Recent<V> {
    generations: [FxHashMap<u64, V>; 2],
    turned: Nanos,
}

impl<V> Default for Recent<V> {
    fn default() -> Self {
        Self { generations: Default::default(), turned: 0 }
    }
}

impl<V> Recent<V> {
    pub(super) fn age(&mut self, now: Nanos) {
        if self.turned + MEMORY < now {
            self.generations[1] = std::mem::take(&mut self.generations[0]);
            self.turned = now;
        }
    }

    pub(super) fn get(&mut self, key: u64) -> Option<&mut V> {
        self.generations.iter_mut().find_map(|generation| generation.get_mut(&key))
    }

    pub(super) fn get_or(&mut self, key: u64, new: impl FnOnce() -> V) -> &mut V {
        let [young, old] = &mut self.generations;
        young.entry(key).or_insert_with(|| old.remove(&key).unwrap_or_else(new))
    }
}
