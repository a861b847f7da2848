//! Linkage values, as in IEEE 1609.2 and the US credential management system.
//!
//! Each of two linkage authorities holds a chain of seeds for a vehicle, one seed per period. A
//! certificate carries a value that takes both seeds of its period to compute. Publishing them
//! names the vehicle's certificates of that period and all later ones, and none before.

use aes::Aes128;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use sha2::{Digest, Sha256};
use zeroize::Zeroize;

/// What a certificate carries.
pub(crate) type LinkageValue = [u8; 9];

/// The identifiers of our two linkage authorities.
const AUTHORITIES: [[u8; 2]; 2] = [[0, 1], [0, 2]];

/// A vehicle's two seeds for one period.
#[derive(Clone)]
pub(crate) struct Seeds {
    pub(crate) period: u32,
    pub(crate) seeds: [[u8; 16]; 2],
}

impl Seeds {
    /// The seeds of a later period, or of this one. Earlier seeds cannot be computed.
    pub(crate) fn at(&self, period: u32) -> Option<Self> {
        let steps = period.checked_sub(self.period)?;
        let mut later = Self { period, seeds: self.seeds };
        for (seed, authority) in later.seeds.iter_mut().zip(AUTHORITIES) {
            (0..steps).for_each(|_| *seed = next_seed(authority, seed));
        }
        Some(later)
    }

    /// The value in the period's certificate number `index`.
    pub(crate) fn value(&self, index: u32) -> LinkageValue {
        let [a, b] = [0, 1].map(|i| pre_linkage(AUTHORITIES[i], &self.seeds[i], index));
        std::array::from_fn(|i| a[i] ^ b[i])
    }
}

impl Drop for Seeds {
    fn drop(&mut self) {
        self.seeds.zeroize();
    }
}

fn next_seed(authority: [u8; 2], seed: &[u8; 16]) -> [u8; 16] {
    let hash = Sha256::new_with_prefix(authority).chain_update(seed).chain_update([0; 14]);
    let hash = hash.finalize();
    std::array::from_fn(|i| hash[i])
}

/// AES in the Davies-Meyer mode, over the authority and the index.
fn pre_linkage(authority: [u8; 2], seed: &[u8; 16], index: u32) -> LinkageValue {
    let mut input = [0; 16];
    input[..2].copy_from_slice(&authority);
    input[2..6].copy_from_slice(&index.to_be_bytes());
    let mut block = input.into();
    Aes128::new(seed.into()).encrypt_block(&mut block);
    std::array::from_fn(|i| block[i] ^ input[i])
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn bytes<const N: usize>(text: &Value) -> [u8; N] {
        hex::decode(text.as_str().unwrap()).unwrap().try_into().unwrap()
    }

    #[test]
    fn published_vectors_pass() {
        let Some(path) = hecate_testkit::shared("standards/scms/linkage_values.json") else {
            return;
        };
        let file: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let cases = file["cases"].as_array().unwrap();
        let mut stepped = 0;
        for case in cases {
            let index = case["j"].as_u64().unwrap() as u32;
            let mut value = [0; 9];
            for side in 0..2 {
                let (authority, seed) = (bytes(&file["la_ids"][side]), bytes(&case["seeds"][side]));
                let part = pre_linkage(authority, &seed, index);
                assert_eq!(part, bytes(&case["pre_linkage"][side]));
                value = std::array::from_fn(|i| value[i] ^ part[i]);
                let next = case["i"].as_u64().unwrap() + 1;
                if let Some(later) = cases.iter().find(|other| other["i"] == next) {
                    assert_eq!(next_seed(authority, &seed), bytes(&later["seeds"][side]));
                    stepped += 1;
                }
            }
            assert_eq!(value, bytes(&case["linkage_value"]));
        }
        assert!(stepped > 0);
    }

    #[test]
    fn seeds_go_forward_only() {
        let first = Seeds { period: 7, seeds: [[1; 16], [2; 16]] };
        let later = first.at(9).unwrap();
        assert_eq!(later.at(12).unwrap().value(3), first.at(12).unwrap().value(3));
        assert_ne!(later.value(0), first.value(0));
        assert_ne!(later.value(0), later.value(1));
        assert!(later.at(8).is_none());
    }
}
