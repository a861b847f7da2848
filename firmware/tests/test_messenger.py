"""The messenger's protocol, storage and keyboard, without the sketch."""

import hashlib
import string

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESCCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from hecate_firmware.emulate import Device
from hecate_firmware.emulate.ends import MODES, Messenger, pairings

every_mode = pytest.mark.parametrize("mode", MODES)


class Link:
    """Two ends, with a clock that is about to wrap round."""

    def __init__(self, ends):
        self.ends, self.now, self.frames = ends, 2**32 - 5000, []
        self.air = lambda frame: [frame]

    def run(self, seconds):
        for _ in range(10 * seconds):
            self.now += 100
            sent = [end.poll(self.now) for end in self.ends]
            for side, frame in enumerate(sent):
                if frame:
                    self.frames.append((side, frame))
                    for heard in self.air(frame):
                        self.ends[1 - side].receive(heard)


@pytest.fixture
def link(rng):
    with Device("sanitized", "messenger") as a, Device("sanitized", "messenger") as b:

        def make(mode="aes", both=None):
            both = zip((a, b), both or pairings(mode, rng), strict=True)
            return Link([Messenger(device, pairing, rng) for device, pairing in both])

        yield make


@every_mode
def test_every_length_arrives_once_and_in_order_on_a_bad_link(link, rng, mode):
    link, late = link(mode), []

    def air(frame):
        damaged = bytearray(frame)
        damaged[rng.randrange(len(frame))] ^= 1 << rng.randrange(8)
        late.append(frame)
        bad = [[], [damaged], [frame[:-1]], [frame, frame], [rng.choice(late), frame]]
        return rng.choice(bad + [[frame]] * 7)

    link.air = air
    texts = [[rng.randbytes(n) for n in (0, 1, 31, 32, 33, 64, 239, 240)] for _ in range(2)]
    for count, both in enumerate(zip(*texts, strict=True), 1):
        for end, text in zip(link.ends, both, strict=True):
            assert end.send(text) == "ok"
        for _ in range(120):
            if any(len(end.texts("delivered")) < count for end in link.ends):
                link.run(1)
    assert [end.texts("delivered") for end in link.ends] == texts
    assert [end.texts("received") for end in link.ends] == texts[::-1]


@every_mode
@pytest.mark.parametrize("restarted", [(), (0,), (1,), (0, 1)])
def test_replays_deliver_nothing_even_after_a_restart(link, mode, restarted):
    link = link(mode)
    link.ends[0].send(b"open the gate")
    link.run(2)
    recorded = list(link.frames)
    for side in restarted:
        link.ends[side].restart()
    for _ in range(2):
        for _, frame in recorded:
            statuses = [end.receive(frame) for end in link.ends]
            assert frame[0] == 1 or "ok" not in statuses
        link.run(8)
    link.ends[0].send(b"still there?")
    link.run(10)
    assert link.ends[1].texts("received") == [b"open the gate", b"still there?"]
    assert link.ends[0].texts("received") == []


def test_a_message_survives_the_receivers_restart(link):
    link, text = link(), bytes(range(200))
    link.run(2)
    link.ends[0].send(text)
    link.air = lambda frame: [] if frame[0] == 5 else [frame]
    link.run(2)
    link.ends[1].restart()
    link.air = lambda frame: [frame]
    link.run(10)
    assert link.ends[1].texts("received") == link.ends[0].texts("delivered") == [text]


def test_lost_acknowledgements_do_not_repeat_a_message_in_the_next_session(link):
    link = link()
    link.run(2)
    link.ends[0].send(b"once")
    link.air = lambda frame: [] if frame[0] == 6 and frame[9] != 0xFF else [frame]
    link.run(12)
    link.air = lambda frame: [frame]
    link.run(5)
    assert len(link.ends[1].texts("connected")) > 1
    assert link.ends[1].texts("received") == link.ends[0].texts("delivered") == [b"once"]


@every_mode
def test_a_stranger_never_connects_and_the_sender_is_told(link, rng, mode):
    link = link(both=(pairings(mode, rng)[0], pairings(mode, rng)[1]))
    sender = link.ends[0]
    assert [sender.send(bytes(n)) for n in (241, 240, 240, 0)] == ["too_long", "ok", "ok", "full"]
    link.run(61)
    assert sender.events == [("unconfirmed", bytes(240))] and link.ends[1].events == []


def test_noise_is_refused(link, rng):
    link = link()
    link.run(2)
    for length in range(80):
        for kind in range(8):
            assert link.ends[0].receive((bytes([kind]) + rng.randbytes(80))[:length]) != "ok"


def derive(purpose, *inputs):
    material = b"".join(len(each).to_bytes(8, "big") + each for each in inputs)
    return HKDF(SHA256(), 32, b"hecate/v1/derive", purpose.encode()).derive(material)


def test_the_frames_are_as_documented(link, rng):
    both = pairings("aes", rng)
    link = link(both=both)
    link.ends[0].send(b"Hello George!")
    link.run(2)
    first = {(side, frame[0]): frame for side, frame in reversed(link.frames)}
    hello, welcome, part = first[0, 1], first[1, 2], first[0, 5]
    root = derive("messenger-root", b"\1", both[0][3:35])
    assert hello[33:] == derive("messenger-tag", root, b"\0", hello[:33], hello[1:33])[:16]
    assert welcome[33:] == derive("messenger-tag", root, b"\1", welcome[:33], hello[1:33])[:16]
    keys = derive("messenger-session", root, bytes(32), hello[1:33], welcome[1:33])
    assert AESCCM(keys[:16]).decrypt(part[:10] + bytes(2), part[10:], b"") == b"Hello George!"


def test_a_pairing_of_version_1_opens(devices):
    body = bytes([1, 1, 0]) + bytes(range(32)) + bytes(32) + bytes(range(32, 64))
    check = hashlib.sha256(b"hecate/v1/messenger-pairing" + body).digest()[:4]
    device = devices("sanitized", "messenger")
    device("start", bytes(32), body, check)
    assert device.attempt("start", bytes(32), body, bytes(4)).status == "not_paired"


def test_no_seed_repeats_wherever_the_power_fails(rng):
    pairing, whole, seeds = pairings("aes", rng)[0], b"\xff\0", []
    with Device("sanitized", "messenger") as device:
        assert device.attempt("store_start", whole).status == "not_paired"
        device("store_pair", whole, pairing)
        for writes in range(73):
            for _ in range(3):
                cut = bytes([rng.choice([writes, rng.randrange(73)]), rng.choice([0, 0xFF])])
                reply = device.attempt("store_start", cut)
                assert reply.status in ("ok", "storage_failed")
                seeds += [reply.data] * (reply.status == "ok")
            seeds.append(device("store_start", whole))
        for writes in range(0, 180, 5):
            device.attempt("store_pair", bytes([writes, 0xFF]), pairing)
            device("store_pair", whole, pairing)
            seeds.append(device("store_start", whole))
    assert len(set(seeds)) == len(seeds) > 100


def test_serial_framing_finds_the_next_frame_after_noise(devices):
    device, frame = devices("sanitized", "messenger"), b"\xc0a\xdb\xdcb\xdb\xdd\xc0"
    assert device("serial", frame, b"x" * 59, frame, b"\xdb", frame) == frame * 3
    assert device("serial", b"x" * 58, b"\xc0") == b"\xc0" + b"x" * 58 + b"\xc0"


def test_the_keyboard_on_the_cortex_m7(devices):
    def press(*reports):
        padded = (bytes([report[0], 0, *report[1:]]).ljust(8, b"\0") for report in reports)
        return devices("cortex-m7", "messenger")("press", *padded, bytes(8)).decode()

    def each(modifiers, keys):
        return press(*([modifiers, key] for key in keys))

    assert each(0, range(0x04, 0x1E)) == string.ascii_lowercase
    assert each(0x20, range(0x04, 0x1E)) == string.ascii_uppercase
    assert each(0, range(0x1E, 0x39)) == "1234567890\n\b -=[]\\;'`,./"
    assert each(0x02, range(0x1E, 0x39)) == '!@#$%^&*()\n\b _+{}|:"~<>?'
    assert each(0, range(0x4F, 0x68)) == "/*-+\n1234567890."
    assert each(0, range(0xE0, 0x100)) == each(0x01, [0x06]) == ""
    # Overlapping keys, a key that is held through a report of too many, and a double letter.
    assert press([0, 4], [0, 4, 5], [0, 5], [0, *[1] * 6], [0, 5, 6, 6], [0], [0, 6]) == "abcc"
    assert press([0, 0x39], [0, 4], [2, 5], [0, 0x1E], [0, 0x39], [0, 4]) == "Ab1a"
