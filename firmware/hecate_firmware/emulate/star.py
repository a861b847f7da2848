"""An EAP authenticator and its peers, as probes on one shared channel."""

import hashlib
import random
import struct
from collections.abc import Callable, Iterable, Sequence

from . import Device

HASHES = ("md5", "sha1", "sha256", "sha512")
CERTIFIED = "certified"
METHODS = (CERTIFIED, *(f"weak-schnorr-{name}" for name in HASHES))
NOW = 1_800_000_000
VEHICLE, ROADSIDE_UNIT = 1, 2

_IEEE_802_15_4_WITH_FCS = 195
_EAP_OFFSET, _FCS_BYTES = 16, 2


def set_up(nodes: Sequence[Device], method: str, rng: random.Random) -> None:
    """Gives the first node an authenticator's keys, and the others a peer's."""
    if method != CERTIFIED:
        which = bytes([METHODS.index(method) - 1])
        for address, node in enumerate(nodes):
            node("setup_published", bytes([address]), rng.randbytes(32), which, rng.randbytes(36))
        return
    with Device("host", "genus2") as host:
        authority = host("keygen", rng.randbytes(48))
        issuer = _issuer_id(authority[32:])
        for address, node in enumerate(nodes):
            request = host("keygen", rng.randbytes(48))
            role = VEHICLE if address else ROADSIDE_UNIT
            claims = struct.pack(">BB8sII9x", 1, role, issuer, NOW - 3600, NOW + 3600)
            host("load_secret", authority[:32])
            host("load_key", request[32:])
            issued = host("cert_generate", rng.randbytes(16), claims)
            host("load_secret", request[:32])
            host("load_key", authority[32:])
            key = host("cert_receive", issued)[:32]
            start = bytes([address]) + rng.randbytes(32) + NOW.to_bytes(4, "little")
            node("setup", start, key, authority[32:], issued[:59])


def _issuer_id(public_key: bytes) -> bytes:
    return hashlib.sha256(b"hecate/v1/issuer-id" + public_key).digest()[:8]


class Star:
    """A node's place in the list is its address. `air` may drop, alter or add frames."""

    def __init__(self, nodes: Sequence[Device]) -> None:
        self.nodes = nodes
        self.air: Callable[[bytes], Iterable[bytes]] = lambda frame: [frame]
        self.frames: list[tuple[int, bytes]] = []
        self.refusals: set[tuple[int, str]] = set()
        self.counts, self.stacks = [0] * len(nodes), [0] * len(nodes)
        self._now_ms = 0

    def _run(self, address: int, name: str, data: bytes) -> bytes:
        reply = self.nodes[address].attempt(name, data)
        self.counts[address] += reply.count
        self.stacks[address] = max(self.stacks[address], reply.stack)
        if reply.status != "ok":
            self.refusals.add((address, reply.status))
        return reply.data

    def run(self, seconds: int = 1) -> None:
        """Carries frames until every peer has a key. Computing takes no time here."""
        end_ms, peers = self._now_ms + 1000 * seconds, range(1, len(self.nodes))
        while self._now_ms < end_ms and not all(self.nodes[peer]("result") for peer in peers):
            before = len(self.frames)
            for sender in (*peers, 0):
                while frame := self._run(sender, "poll", self._now_ms.to_bytes(4, "little")):
                    self._now_ms += 5
                    self.frames.append((self._now_ms, frame))
                    for heard in self.air(frame):
                        for receiver in [0] if sender else peers:
                            self._run(receiver, "receive", heard)
            self._now_ms += 500 * (len(self.frames) == before)

    def keys(self, peer: int) -> tuple[bytes, bytes]:
        """The key that a peer holds and the one that the authenticator holds for it, or empty."""
        results = self.nodes[peer]("result"), self.nodes[0]("result", bytes([peer]))
        ours, theirs = (result[: 64 if len(result) > 64 else 20] for result in results)
        return ours, theirs

    def method_packets(self) -> list[bytes]:
        """The EAP requests and responses."""
        packets = (frame[_EAP_OFFSET:-_FCS_BYTES] for _, frame in self.frames)
        return [packet for packet in packets if packet[:1] in (b"\1", b"\2")]

    def pcap(self) -> bytes:
        header = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 127, _IEEE_802_15_4_WITH_FCS)
        return header + b"".join(
            struct.pack("<4I", NOW + ms // 1000, ms % 1000 * 1000, len(frame), len(frame)) + frame
            for ms, frame in self.frames
        )
