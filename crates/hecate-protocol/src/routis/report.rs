//! Reports and their aggregate: sentences of fixed length, then a time and a zero byte.

use hecate_crypto::Suite;
use hecate_crypto::routis::TIME_BYTES;

use super::node::{self, Node, Refusal, Session, UP};
use crate::station::{Context, Motion};

/// The length of one vehicle's sentence.
pub(crate) const SENTENCE_BYTES: usize = 46;

/// A vehicle's index and position, in words.
pub(crate) fn sentence(index: u8, Motion { x, y, .. }: Motion) -> Vec<u8> {
    let [x, y] = [x, y].map(|metres| metres.clamp(-9_999_999.0, 9_999_999.0));
    let text = format!("Vehicle {index:03} is at x {x:+010.1}, y {y:+010.1} m");
    debug_assert_eq!(text.len(), SENTENCE_BYTES);
    text.into_bytes()
}

/// The sealed part and the signature that carry these sentences up a session.
pub(crate) fn seal(
    cx: &mut Context<'_>,
    sender: &Node,
    session: &Session,
    sentences: &[u8],
) -> Result<(Vec<u8>, Vec<u8>), Refusal> {
    let text = [sentences, &node::time(cx.now)].concat();
    let sealed = session.seal(cx.crypto, UP, &[&text[..], &[0]].concat())?;
    Ok((sealed, sender.sign(cx, &text)?))
}

/// The `count` sentences in what [`seal`] made.
pub(crate) fn open(
    crypto: &dyn Suite,
    session: &Session,
    count: u8,
    sealed: &[u8],
    signature: &[u8],
) -> Result<Vec<u8>, Refusal> {
    let (mut text, length) =
        (session.open(crypto, UP, sealed)?, SENTENCE_BYTES * usize::from(count));
    if text.pop() != Some(0) || text.len() != length + TIME_BYTES {
        return Err("malformed");
    }
    node::check_time(&text[length..])?;
    node::verify(crypto, &session.peer, &text, signature)?;
    text.truncate(length);
    Ok(text)
}
