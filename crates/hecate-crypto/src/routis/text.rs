//! The paper's times and certificate fields, which are text.

use alloc::format;

use crate::{Claims, Role};

/// The length of `DD-MM-YYYY hh:mm:ss`.
pub const TIME_BYTES: usize = 19;
/// A name of 7 characters, an issuer of 4 and two dates of 10.
pub const CLAIMS_BYTES: usize = 31;

const DAY: u32 = 86_400;
const ISSUER: &[u8] = b"DMV1";
const NAMES: [(Role, &[u8]); 2] = [(Role::Vehicle, b"VEH0001"), (Role::Roadside, b"RSU0001")];

/// A Unix time as `DD-MM-YYYY hh:mm:ss`, in UTC.
pub fn time_text(seconds: u32) -> [u8; TIME_BYTES] {
    let (mut days, time) = (seconds / DAY, seconds % DAY);
    let mut date = (1970, 1);
    for (year, month, length) in months() {
        date = (year, month);
        let Some(rest) = days.checked_sub(length) else { break };
        days = rest;
    }
    let (hour, minute, second) = (time / 3600, time / 60 % 60, time % 60);
    let text =
        format!("{:02}-{:02}-{} {hour:02}:{minute:02}:{second:02}", days + 1, date.1, date.0);
    core::array::from_fn(|i| text.as_bytes()[i])
}

/// The time that [`time_text`] writes in exactly this way.
pub fn parse_time(text: &[u8]) -> Option<u32> {
    let field = |at: usize, len: usize| str::from_utf8(text.get(at..at + len)?).ok()?.parse().ok();
    let [day, month, hour, minute, second]: [u32; 5] =
        [field(0, 2)?, field(3, 2)?, field(11, 2)?, field(14, 2)?, field(17, 2)?];
    let date = (field(6, 4)?, month);
    let before: u32 = months().take_while(|&(y, m, _)| (y, m) < date).map(|(.., days)| days).sum();
    let midnight = (before + day).checked_sub(1)?.checked_mul(DAY)?;
    let seconds = midnight.checked_add(3600 * hour + 60 * minute + second)?;
    (time_text(seconds) == text).then_some(seconds)
}

/// What the paper's certificate says: a name for the role, the issuer, and two days.
pub fn claims_text(claims: &Claims) -> [u8; CLAIMS_BYTES] {
    let name = NAMES[usize::from(claims.role == Role::Roadside)].1;
    let [from, to] = [claims.not_before, claims.not_after].map(time_text);
    let text = [name, ISSUER, &from[..10], &to[..10]].concat();
    core::array::from_fn(|i| text[i])
}

/// The claims, with times at midnight and no linkage value, that [`claims_text`] writes so.
pub fn parse_claims(text: &[u8; CLAIMS_BYTES], issuer: [u8; 8]) -> Option<Claims> {
    let (role, _) = NAMES.into_iter().find(|(_, name)| text.starts_with(name))?;
    let date = |at: usize| parse_time(&[&text[at..at + 10], b" 00:00:00"].concat());
    let (not_before, not_after) = (date(11)?, date(21)?);
    (text[7..11] == *ISSUER).then_some(Claims {
        role,
        issuer,
        not_before,
        not_after,
        linkage: [0; 9],
    })
}

/// Each year and month that a 32-bit Unix time reaches, with its days.
fn months() -> impl Iterator<Item = (u32, u32, u32)> {
    (1970..=2106).flat_map(|year| {
        let february = 28 + u32::from(year % 4 == 0 && year != 2100);
        let lengths = [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        (1..).zip(lengths).map(move |(month, days)| (year, month, days))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The texts are from `date -u -d @SECONDS '+%d-%m-%Y %T'`.
    #[test]
    fn times_match_the_calendar_and_have_one_spelling() {
        for (seconds, text) in [
            (0, b"01-01-1970 00:00:00"),
            (1_709_251_199, b"29-02-2024 23:59:59"),
            (4_107_542_400, b"01-03-2100 00:00:00"),
            (u32::MAX, b"07-02-2106 06:28:15"),
        ] {
            assert_eq!((&time_text(seconds), parse_time(text)), (text, Some(seconds)));
        }
        for text in [
            "29-02-2023 00:00:00",
            "00-01-1970 00:00:00",
            "01-01-9999 00:00:00",
            "+1-01-2024 00:00:00",
            "",
        ] {
            assert_eq!(parse_time(text.as_bytes()), None, "{text}");
        }
    }
}
