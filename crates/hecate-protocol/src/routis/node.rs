//! What every node can do: hold a certificate, join and accept.

use hecate_crypto::routis::{
    CLAIMS_BYTES, TIME_BYTES, claims_text, parse_claims, parse_time, time_text,
};
use hecate_crypto::{
    Certificate, Claims, CryptoRng, Error, PlainElGamal, PublicKey, Role, SecretKey, SharedSecret,
    Suite,
};
use rand::SeedableRng;
use rand_chacha::ChaCha20Rng;

use super::wire::{LEADER, Layout, Message};
use super::{IssuedKeys, World};
use crate::station::{Address, Context, Nanos, SECOND};

/// 1 January 2019. Any later time passes for fresh, as published.
const EARLIEST: u32 = 1_546_300_800;
/// 1 January 2024. A certificate passes if it ends in this year or later, whatever the time is.
const EARLIEST_END: u32 = 1_704_067_200;
const DAY: u32 = 86_400;
const JOIN: &[u8] = b"Join ";
const ACCEPT: &[u8] = b"Accept ";

/// Why a frame was refused.
pub(crate) type Refusal = &'static str;

/// A node's certified key, which both signs and decrypts.
pub(crate) struct Node {
    pub(crate) layout: Layout,
    pub(crate) key: SecretKey,
    /// As it is sent.
    pub(crate) certificate: Vec<u8>,
    authority: PublicKey,
    issued: IssuedKeys,
}

/// A key that two nodes share: the AES key, then the IV.
#[derive(Clone)]
pub(crate) struct Session {
    pub(crate) secret: SharedSecret,
    pub(crate) peer: PublicKey,
    pub(crate) address: Address,
}

impl Node {
    /// Every node holds the authority's secret key and certifies itself, as published.
    pub(super) fn new(
        cx: &mut Context<'_>,
        world: &World,
        authority: &SecretKey,
        role: Role,
    ) -> Result<Self, Error> {
        let (today, root) = (seconds(cx.now) / DAY * DAY, authority.public_key());
        let claims = Claims {
            role,
            issuer: Claims::issuer_id(root),
            not_before: today,
            not_after: today.max(EARLIEST_END).saturating_add(3650 * DAY) / DAY * DAY,
            linkage: [0; 9],
        };
        let request = cx.crypto.generate_key(cx.rng)?;
        let issued =
            cx.crypto.issue_certificate(authority, request.public_key(), &claims, cx.rng)?;
        Ok(Self {
            layout: Layout::of(cx.crypto.info()),
            key: cx.crypto.accept_certificate(root, &request, &issued)?,
            certificate: [&claims_text(&claims), issued.certificate.credential()].concat(),
            authority: world.authority.public_key().clone(),
            issued: world.issued.clone(),
        })
    }

    /// The key in another node's certificate. Its role is not checked, as published.
    pub(crate) fn key_of(
        &self,
        crypto: &dyn Suite,
        certificate: &[u8],
    ) -> Result<PublicKey, Refusal> {
        let (text, credential) =
            certificate.split_first_chunk::<CLAIMS_BYTES>().ok_or("malformed")?;
        let claims = parse_claims(text, Claims::issuer_id(&self.authority));
        let claims =
            claims.filter(|claims| claims.not_after >= EARLIEST_END).ok_or("bad_certificate")?;
        let key = crypto.extract_key(&self.authority, &Certificate::new(&claims, credential));
        key.map_err(|_| "bad_certificate")
    }

    pub(crate) fn sign(&self, cx: &mut Context<'_>, text: &[u8]) -> Result<Vec<u8>, Refusal> {
        cx.crypto.sign(&self.key, text, cx.rng).map_err(|_| "suite_failed")
    }

    /// Sends a Join to a roadside unit or a leader.
    pub(crate) fn join(
        &self,
        cx: &mut Context<'_>,
        (to, key): (Address, &PublicKey),
        leader: bool,
        index: u8,
    ) -> Result<(), Refusal> {
        let text = [JOIN, &time(cx.now)].concat();
        let block = &encrypt(cx.crypto, key, &[&text], cx.rng).map_err(|_| "suite_failed")?;
        let (certificate, signature) = (&self.certificate, &self.sign(cx, &text)?);
        self.layout.send(cx, to, Message::Join { leader, index, block, certificate, signature });
        Ok(())
    }

    /// The key of a vehicle whose Join is in order.
    pub(crate) fn check_join(
        &self,
        crypto: &dyn Suite,
        [block, certificate, signature]: [&[u8]; 3],
    ) -> Result<PublicKey, Refusal> {
        let (key, text) = (self.key_of(crypto, certificate)?, self.decrypt(crypto, block)?);
        check_time(text.strip_prefix(JOIN).ok_or("malformed")?)?;
        verify(crypto, &key, &text, signature)?;
        Ok(key)
    }

    /// Draws a session's key and sends it in an Accept.
    pub(crate) fn accept(
        &self,
        cx: &mut Context<'_>,
        (address, peer): (Address, PublicKey),
        leader: bool,
        index: u8,
    ) -> Result<Session, Refusal> {
        let mut secret = SharedSecret::default();
        cx.rng.fill_bytes(&mut *secret);
        self.issued.borrow_mut().push(*secret);
        let digits: Vec<u8> = secret.iter().flat_map(|b| format!("{b:02X}").into_bytes()).collect();
        let capacity = cx.crypto.plain_elgamal().map_or(0, PlainElGamal::capacity);
        let cut = if capacity >= 28 { 44 } else { 42 };
        let first = [ACCEPT, &digits[..16]].concat();
        let texts = [&first, &digits[16..cut], &digits[cut..], &time(cx.now)];
        let blocks = &encrypt(cx.crypto, &peer, &texts, cx.rng).map_err(|_| "suite_failed")?;
        let signature = &self.sign(cx, &texts.concat())?;
        self.layout.send(cx, address, Message::Accept { leader, index, blocks, signature });
        Ok(Session { secret, peer, address })
    }

    /// The secret in an Accept that `sender` signed.
    pub(crate) fn check_accept(
        &self,
        crypto: &dyn Suite,
        sender: &PublicKey,
        blocks: &[u8],
        signature: &[u8],
    ) -> Result<SharedSecret, Refusal> {
        let texts = blocks.chunks(2 * self.layout.element).map(|block| self.decrypt(crypto, block));
        let text = texts.collect::<Result<Vec<_>, _>>()?.concat();
        let secret = read_accept(&text)?;
        verify(crypto, sender, &text, signature)?;
        Ok(secret)
    }

    fn decrypt(&self, crypto: &dyn Suite, block: &[u8]) -> Result<Vec<u8>, Refusal> {
        let plain = crypto.plain_elgamal().ok_or("suite_failed")?;
        plain
            .decrypt(&self.key, block)
            .and_then(|text| plain.decode(&text))
            .map_err(|_| "bad_ciphertext")
    }
}

impl Session {
    /// The paper's cipher takes no counter. With another suite, each sender passes its own, since
    /// each seals one message under a key.
    pub(crate) fn seal(
        &self,
        crypto: &dyn Suite,
        counter: u64,
        text: &[u8],
    ) -> Result<Vec<u8>, Refusal> {
        crypto.seal(&self.secret, counter, &[], text).map_err(|_| "suite_failed")
    }

    pub(crate) fn open(
        &self,
        crypto: &dyn Suite,
        counter: u64,
        sealed: &[u8],
    ) -> Result<Vec<u8>, Refusal> {
        crypto.open(&self.secret, counter, &[], sealed).map_err(|_| "bad_ciphertext")
    }
}

/// The counters for [`Session::seal`]: toward the vehicle, and away from it.
pub(crate) const DOWN: u64 = 0;
pub(crate) const UP: u64 = 1;

/// One block of plain ElGamal for each text, all with one random scalar, as published.
pub(super) fn encrypt(
    crypto: &dyn Suite,
    key: &PublicKey,
    texts: &[&[u8]],
    rng: &mut dyn CryptoRng,
) -> Result<Vec<u8>, Error> {
    let (plain, once) =
        (crypto.plain_elgamal().ok_or(Error::Unsupported)?, ChaCha20Rng::from_rng(rng));
    let block = |text: &&[u8]| plain.encrypt(key, &plain.encode(text)?, &mut once.clone());
    Ok(texts.iter().map(block).collect::<Result<Vec<_>, _>>()?.concat())
}

/// The secret in the four texts of an Accept, joined.
pub(super) fn read_accept(text: &[u8]) -> Result<SharedSecret, Refusal> {
    let parts = text.strip_prefix(ACCEPT).and_then(<[u8]>::split_first_chunk::<64>);
    let (digits, time) = parts.ok_or("malformed")?;
    check_time(time)?;
    let mut secret = SharedSecret::default();
    for (byte, pair) in secret.iter_mut().zip(digits.chunks(2)) {
        let digit = |i: usize| char::from(pair[i]).to_digit(16).ok_or("malformed");
        *byte = (digit(0)? << 4 | digit(1)?) as u8;
    }
    Ok(secret)
}

/// The text of an appointment, which is also the proof of leadership.
pub(crate) fn appointment(now: Nanos, certificate: &[u8]) -> Vec<u8> {
    [LEADER, &time(now), &[0], certificate].concat()
}

/// The certificate that an appointment names.
pub(crate) fn appointee(text: &[u8]) -> Result<&[u8], Refusal> {
    let parts = text.strip_prefix(LEADER).and_then(<[u8]>::split_first_chunk::<TIME_BYTES>);
    let (time, rest) = parts.ok_or("malformed")?;
    check_time(time)?;
    rest.strip_prefix(&[0]).ok_or("malformed")
}

pub(crate) fn verify(
    crypto: &dyn Suite,
    key: &PublicKey,
    text: &[u8],
    signature: &[u8],
) -> Result<(), Refusal> {
    crypto.verify(key, text, signature).map_err(|_| "bad_signature")
}

pub(crate) fn time(now: Nanos) -> [u8; TIME_BYTES] {
    time_text(seconds(now).max(EARLIEST))
}

pub(super) fn check_time(text: &[u8]) -> Result<(), Refusal> {
    (parse_time(text) >= Some(EARLIEST)).then_some(()).ok_or("stale")
}

fn seconds(now: Nanos) -> u32 {
    u32::try_from(now / SECOND).unwrap_or(u32::MAX)
}
