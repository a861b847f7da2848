//! Tells a file's format from its content, and splits it into items.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use pcap_file::pcap::PcapParser;
use pcap_file::pcapng::{Block, PcapNgParser};

use super::{Capture, Item, MAX_FILE_BYTES, MAX_ITEMS, Place, link};
use crate::{Certificate, Error, SignedMessage, asn1, malformed};

pub(super) fn read(path: &Path) -> Result<Capture, String> {
    let bytes = contents(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => "no such file".into(),
        io::ErrorKind::IsADirectory => "this is a folder, not a file".into(),
        io::ErrorKind::UnexpectedEof => "the gzip data is cut off".into(),
        _ => error.to_string(),
    })?;
    let mut capture = Capture { items: vec![], other_frames: 0 };
    match bytes[..] {
        [0x0a, 0x0d, 0x0d, 0x0a, ..] => capture.pcapng(&bytes),
        [0xa1, 0xb2, ..] | [_, _, 0xb2, 0xa1, ..] => capture.pcap(&bytes),
        [0..=3 | 0x80, ..] | [0x30, 0x81 | 0x82, ..] => capture.binary(&bytes),
        _ => capture.hex(&encoding_rs::UTF_8.decode(&bytes).0),
    }?;
    Ok(capture)
}

fn contents(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || {
        io::Error::other(format!(
            "the file is larger than the limit of {} MB",
            MAX_FILE_BYTES / 1_000_000
        ))
    };
    let limited = |source: &mut dyn Read| {
        let mut bytes = Vec::new();
        source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
    };
    let mut file = File::open(path)?;
    if file.metadata()?.len() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    match limited(&mut file)? {
        packed if packed.starts_with(&[0x1f, 0x8b]) => {
            limited(&mut MultiGzDecoder::new(&packed[..]))
        }
        plain => Ok(plain),
    }
}

impl Capture {
    fn pcap(&mut self, bytes: &[u8]) -> Result<(), String> {
        let (mut rest, parser) = PcapParser::new(bytes).map_err(|_| BAD_HEADER)?;
        for frame in 1.. {
            match parser.next_raw_packet(rest) {
                _ if rest.is_empty() => break,
                Ok((after, packet)) => {
                    self.frame(frame, parser.header().datalink.into(), &packet.data)?;
                    rest = after;
                }
                Err(_) => return self.push(Place::Frame(frame), Err(malformed(BAD_FRAME))),
            }
        }
        Ok(())
    }

    fn pcapng(&mut self, bytes: &[u8]) -> Result<(), String> {
        let (mut rest, mut parser) = PcapNgParser::new(bytes).map_err(|_| BAD_HEADER)?;
        let mut frame = 1;
        while !rest.is_empty() {
            let Ok((after, block)) = parser.next_block(rest) else {
                return self.push(Place::Frame(frame), Err(malformed(BAD_FRAME)));
            };
            rest = after;
            let (interface, data) = match block {
                Block::EnhancedPacket(packet) => (packet.interface_id as usize, packet.data),
                Block::Packet(packet) => (packet.interface_id.into(), packet.data),
                Block::SimplePacket(packet) => (0, packet.data),
                _ => continue,
            };
            let link = parser.interfaces().get(interface).map_or(0, |it| it.linktype.into());
            self.frame(frame, link, &data)?;
            frame += 1;
        }
        Ok(())
    }

    /// Padding and a checksum may follow the message.
    fn frame(&mut self, frame: usize, link: u32, data: &[u8]) -> Result<(), String> {
        let Some(mut secured) = link::secured(link, data) else {
            self.other_frames += 1;
            return Ok(());
        };
        self.push(Place::Frame(frame), SignedMessage::take(&mut secured).map(Item::Message))
    }

    /// Items one after another. Nothing marks where the next starts after a broken one.
    fn binary(&mut self, bytes: &[u8]) -> Result<(), String> {
        let mut rest = bytes;
        while !rest.trim_ascii().is_empty() {
            let place = Place::Offset(bytes.len() - rest.len());
            let item = take_item(&mut rest);
            let whole = matches!(item, Ok(_) | Err(Error::Unsigned | Error::Encrypted));
            self.push(place, item)?;
            if !whole {
                break;
            }
        }
        Ok(())
    }

    fn hex(&mut self, text: &str) -> Result<(), String> {
        if text.trim_start().starts_with("-----BEGIN") {
            return Err(format!("this is PEM; {EXPECTED}"));
        }
        let ending = if text.contains('\n') { '\n' } else { '\r' };
        let mut has_hex = false;
        for (line, number) in text.split(ending).zip(1..) {
            let line = line.split('#').next().unwrap_or("").to_ascii_lowercase().replace("0x", "");
            let is_separator = |c: char| c.is_whitespace() || ":,;-\"'\u{feff}\u{1a}".contains(c);
            let digits = line.replace(is_separator, "");
            if digits.is_empty() {
                continue;
            }
            has_hex |= digits.bytes().all(|digit| digit.is_ascii_hexdigit());
            let item = match digits.chars().find(|c| !c.is_ascii_hexdigit()) {
                Some(other) => Err(malformed(format!("{other:?} is not a hex digit"))),
                None => hex::decode(digits)
                    .map_err(|_| malformed("the number of hex digits is odd"))
                    .and_then(|bytes| whole_item(&bytes)),
            };
            self.push(Place::Line(number), item)?;
        }
        if has_hex || self.items.is_empty() {
            Ok(())
        } else {
            Err(format!("no message found; {EXPECTED}"))
        }
    }

    fn push(&mut self, place: Place, item: Result<Item, Error>) -> Result<(), String> {
        if self.items.len() == MAX_ITEMS {
            return Err(format!("more messages than the limit of {MAX_ITEMS}; split the file"));
        }
        self.items.push((place, item));
        Ok(())
    }
}

const BAD_HEADER: &str = "the capture's header is cut off or damaged";
const BAD_FRAME: &str = "the capture is cut off or damaged from here on";
const EXPECTED: &str = "expected pcap, pcapng, or IEEE 1609.2 messages or certificates in binary \
                        or in hex, one a line";

fn whole_item(bytes: &[u8]) -> Result<Item, Error> {
    // Logs often keep GeoNetworking's basic header.
    let mut rest = if bytes.first() == Some(&0x12) { bytes.get(4..).unwrap_or(&[]) } else { bytes };
    let item = take_item(&mut rest)?;
    asn1::nothing_follows(rest).map(|()| item)
}

fn take_item(input: &mut &[u8]) -> Result<Item, Error> {
    match **input {
        // After an old version, a certificate has a small type and a message a larger length.
        [0x00 | 0x80 | 0x30, ..] | [1 | 2, 0..=4, ..] => {
            Certificate::take(input).map(Item::Certificate)
        }
        _ => SignedMessage::take(input).map(Item::Message),
    }
}
