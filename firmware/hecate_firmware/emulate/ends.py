"""The messenger's library as a probe, with no sketch around it."""

import random

from . import Device, Reply

MODES = ("aes", "weak-elliptic", "genus2")
EVENTS = ("connected", "received", "delivered", "unconfirmed")


def pairings(mode: str, rng: random.Random) -> tuple[bytes, bytes]:
    """Two ends' pairings from a seeded generator: for emulation only."""
    with Device("host", "messenger") as host:
        both = host("make_pairing", bytes([1 + MODES.index(mode)]), rng.randbytes(32))
    return both[: len(both) // 2], both[len(both) // 2 :]


class Messenger:
    """One end. It keeps its events, and the reply to every call."""

    def __init__(self, device: Device, pairing: bytes, rng: random.Random) -> None:
        self._device, self._pairing, self._rng = device, pairing, rng
        self.events: list[tuple[str, bytes]] = []
        self.replies: list[Reply] = []
        self.restart()

    def restart(self) -> None:
        self._call("start", self._rng.randbytes(32) + self._pairing)

    def _call(self, name: str, data: bytes) -> Reply:
        self.replies.append(self._device.attempt(name, data))
        return self.replies[-1]

    def _note(self, events: bytes) -> None:
        while events:
            self.events.append((EVENTS[events[0]], events[2 : 2 + events[1]]))
            events = events[2 + events[1] :]

    def send(self, text: bytes) -> str:
        return self._call("send", text).status

    def receive(self, frame: bytes) -> str:
        reply = self._call("receive", frame)
        self._note(reply.data)
        return reply.status

    def poll(self, now_ms: int) -> bytes:
        """A frame, or nothing."""
        data = self._call("poll", (now_ms % 2**32).to_bytes(4, "little")).data
        start = len(data) - 1 - data[-1]
        self._note(data[:start])
        return data[start:-1]

    def texts(self, kind: str) -> list[bytes]:
        return [text for event, text in self.events if event == kind]
