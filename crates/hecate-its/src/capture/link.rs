//! Finds the secured message in a frame.

const GEONETWORKING: u16 = 0x8947;
const WSMP: u16 = 0x88dc;
/// IEEE 802's EtherType for experiments, under which the simulator writes its captures.
const EXPERIMENT: u16 = 0x88b5;

/// The message and whatever follows it, given the frame's pcap link type.
pub(super) fn secured(link: u32, frame: &[u8]) -> Option<&[u8]> {
    let (kind, packet) = match link {
        1 => typed(frame.get(12..)?)?,
        105 => wifi(frame, false)?,
        113 => typed(frame.get(14..)?)?,
        127 => radiotap(frame)?,
        276 => (typed(frame)?.0, frame.get(20..)?),
        _ => return None,
    };
    match (kind, packet) {
        // The basic header's low four bits name what follows it.
        (GEONETWORKING, [first, _, _, _, rest @ ..]) if first & 0x0f == 2 => Some(rest),
        (WSMP, _) => wsmp(packet).filter(|data| data.first() == Some(&3)),
        (EXPERIMENT, [3, 0x81, ..]) => Some(packet),
        _ => None,
    }
}

/// An EtherType and its packet, past any VLAN tags.
fn typed(mut bytes: &[u8]) -> Option<(u16, &[u8])> {
    while let [0x81, 0x00, _, _, rest @ ..] | [0x88, 0xa8, _, _, rest @ ..] = bytes {
        bytes = rest;
    }
    bytes.split_first_chunk().map(|(kind, packet)| (u16::from_be_bytes(*kind), packet))
}

fn radiotap(frame: &[u8]) -> Option<(u16, &[u8])> {
    let length = u16::from_le_bytes(*frame.get(2..)?.first_chunk()?);
    let frame = frame.get(length.into()..)?;
    // Some drivers pad the 802.11 header to a multiple of four bytes.
    wifi(frame, false).or_else(|| wifi(frame, true))
}

fn wifi(frame: &[u8], padded: bool) -> Option<(u16, &[u8])> {
    let &[control, flags] = frame.first_chunk()?;
    let (is_data, is_protected) = (control & 0x0c == 0x08, flags & 0x40 != 0);
    (is_data && !is_protected).then_some(())?;
    let fourth_address = if flags & 3 == 3 { 6 } else { 0 };
    let quality = match (control & 0x80, flags & 0x80) {
        (0, _) => 0,
        (_, 0) => 2,
        _ => 6,
    };
    let header: usize = 24 + fourth_address + quality;
    let body = frame.get(if padded { header.next_multiple_of(4) } else { header }..)?;
    // Europe puts LLC/SNAP before the EtherType, and the US does not.
    let (kind, packet) = typed(body.strip_prefix(&[0xaa, 0xaa, 3, 0, 0, 0]).unwrap_or(body))?;
    [GEONETWORKING, WSMP, EXPERIMENT].contains(&kind).then_some((kind, packet))
}

/// The data of a WAVE short message, version 3 (IEEE 1609.3-2016).
fn wsmp(mut packet: &[u8]) -> Option<&[u8]> {
    let first = *packet.split_off_first()?;
    (first & 0xf7 == 3).then_some(())?;
    if first & 0x08 != 0 {
        skip_extensions(&mut packet)?;
    }
    let tpid = *packet.split_off_first().filter(|&&tpid| tpid <= 1)?;
    // The PSID's leading ones count its further bytes.
    let psid_bytes = packet.first()?.leading_ones() as usize + 1;
    packet.split_off(..psid_bytes)?;
    if tpid == 1 {
        skip_extensions(&mut packet)?;
    }
    count(&mut packet).map(|_| packet)
}

fn skip_extensions(packet: &mut &[u8]) -> Option<()> {
    for _ in 0..count(packet)? {
        packet.split_off_first()?;
        let length = count(packet)?;
        packet.split_off(..length)?;
    }
    Some(())
}

/// Seven bits in one byte, or fourteen in two.
fn count(packet: &mut &[u8]) -> Option<usize> {
    match usize::from(*packet.split_off_first()?) {
        short @ ..0x80 => Some(short),
        high => Some((high & 0x3f) << 8 | usize::from(*packet.split_off_first()?)),
    }
}
