//! The attack on the published Accept: its session key, from the frame and a guess at the time.

use hecate_crypto::{SecretKey, SharedSecret, Suite};
use rand::SeedableRng;
use rand_chacha::ChaCha20Rng;

use super::node::{read_accept, time};
use super::wire::{Layout, Message};
use crate::station::{Nanos, SECOND};

/// `None` if the frame is no Accept, and otherwise the key and IV that a listener finds in it.
pub(crate) fn recover_session_key(
    crypto: &dyn Suite,
    now: Nanos,
    payload: &[u8],
) -> Option<Option<[u8; 32]>> {
    let Message::Accept { blocks, .. } = Layout::of(crypto.info()).parse(payload, false)? else {
        return None;
    };
    Some(recover_secret(crypto, blocks, now).map(|secret| *secret))
}

/// The secret in the four blocks of an Accept that was made at `now` or in the second before.
///
/// The blocks Cᵢ = Mᵢ + mask share their mask, and M₄ is the time, so Mᵢ = M₄ − (C₄ − Cᵢ). A suite
/// shows no group operations, but decrypting (A, B) under the secret key 1 gives B − A.
fn recover_secret(crypto: &dyn Suite, blocks: &[u8], now: Nanos) -> Option<SharedSecret> {
    let (plain, size) = (crypto.plain_elgamal()?, crypto.info().public_key_bytes);
    let masked: Vec<_> = blocks.chunks_exact(size).skip(1).step_by(2).collect();
    let (last, others) = masked.split_last()?;
    let once = ChaCha20Rng::seed_from_u64(0);
    let attempt = |one: &SecretKey, time: &[u8]| {
        let minus = |b: &[u8], a: &[u8]| plain.decrypt(one, &[a, b].concat()).ok();
        // An element's bytes, shifted by one fixed multiple of the generator.
        let shifted = |element| {
            Some(plain.encrypt(one.public_key(), &element, &mut once.clone()).ok()?.split_off(size))
        };
        let known = shifted(plain.encode(time).ok()?)?;
        let text =
            |block: &&[u8]| plain.decode(&minus(&known, &shifted(minus(last, block)?)?)?).ok();
        let texts = others.iter().map(text).collect::<Option<Vec<_>>>()?;
        read_accept(&[&texts.concat(), time].concat()).ok()
    };
    // Suites differ in which end of a scalar is low.
    let length = crypto.info().reply_bytes;
    [0, length.checked_sub(1)?].into_iter().find_map(|low| {
        let one = crypto
            .load_secret_key(&Vec::from_iter((0..length).map(|i| u8::from(i == low))))
            .ok()?;
        [now, now.saturating_sub(SECOND)].into_iter().find_map(|guess| attempt(&one, &time(guess)))
    })
}
