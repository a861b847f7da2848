"""Two messengers on a desk: the sketch on emulated boards, joined by a model of two XBees."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Protocol

from .. import build
from .avr import CLOCK_HZ, RAM_END, SPI, Avr
from .display import Display

TICK_CYCLES = 18_400
"""One byte at 9600 baud, as simavr takes it."""
CONSOLE, RADIO, KEYBOARD = range(3)
_PAINT = b"\xa5"
_BOOT_TICKS = 20


class End(Protocol):
    """What an XBee is wired to."""

    def tick(self, heard: bytes) -> bytes:
        """Takes at most one byte, lets one byte's time pass, and returns what it sent."""


class Board:
    """A MEGA 2560 with the Messenger sketch and its display."""

    def __init__(self, eeprom: bytes = b"") -> None:
        self._elf = build.messenger()
        self._free = build.symbols(self._elf)["_end"] & 0xFFFF
        self._typing: deque[tuple[int, int]] = deque()
        self.console = ""
        self._switch_on(eeprom)

    def _switch_on(self, eeprom: bytes) -> None:
        self._avr, self.display, self._ticks = Avr(self._elf, eeprom), Display(), 0
        self._avr.write(self._free, _PAINT * (RAM_END - self._free))

    def cut_power(self) -> None:
        """Off, and on again. Only the EEPROM remains."""
        eeprom = self._avr.eeprom()
        self._avr.close()
        self._switch_on(eeprom)

    def type(self, text: str, port: int = CONSOLE) -> None:
        self._typing.extend((port, byte) for byte in text.encode())

    def tick(self, heard: bytes) -> bytes:
        for byte in heard:
            self._avr.receive(RADIO, byte)
        if self._typing and self._ticks > _BOOT_TICKS:
            self._avr.receive(*self._typing.popleft())
        self._ticks += 1
        self._avr.run(self._ticks * TICK_CYCLES)
        self.console += self._avr.take(CONSOLE).decode()
        self.display.feed(self._avr.take(SPI))
        return self._avr.take(RADIO)

    def peak_stack(self) -> int:
        """Bytes, since it was switched on."""
        return len(self._avr.read(self._free, RAM_END - self._free).lstrip(_PAINT))


class XBee:
    """One direction of a pair in transparent mode. It cuts the stream into packets where it pauses
    or a packet is full, with no regard for frames. `air` may drop, alter or add packets."""

    PACKET_BYTES, PAUSE_TICKS, FLIGHT_TICKS = 84, 3, 5

    def __init__(self) -> None:
        self.air: Callable[[bytes], Iterable[bytes]] = lambda packet: [packet]
        self.sent: list[bytes] = []
        self._gathered, self._silence, self._now = b"", 0, 0
        self._arriving: deque[tuple[int, int]] = deque()

    def inject(self, packet: bytes) -> None:
        self._arriving.extend((self._now + self.FLIGHT_TICKS, byte) for byte in packet)

    def tick(self, given: bytes) -> bytes:
        """Takes what the sender wrote, and returns at most one byte for the receiver."""
        self._now += 1
        self._gathered += given
        self._silence = 0 if given else self._silence + 1
        paused = self._gathered and self._silence >= self.PAUSE_TICKS
        if paused or len(self._gathered) >= self.PACKET_BYTES:
            self.sent.append(self._gathered[: self.PACKET_BYTES])
            self._gathered = self._gathered[self.PACKET_BYTES :]
            for packet in self.air(self.sent[-1]):
                self.inject(packet)
        due = self._arriving and self._arriving[0][0] <= self._now
        return bytes([self._arriving.popleft()[1]]) if due else b""


class Desk:
    """Two ends. `radios[i]` carries what end i sends."""

    def __init__(self, first: End, second: End) -> None:
        self._ends, self.radios = (first, second), (XBee(), XBee())
        self._heard = [b"", b""]

    def run(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Lets emulated time pass, and says whether the condition came true."""
        for _ in range(round(seconds * CLOCK_HZ / TICK_CYCLES)):
            sent = [end.tick(heard) for end, heard in zip(self._ends, self._heard, strict=True)]
            self._heard = [self.radios[i].tick(sent[i]) for i in (1, 0)]
            if until():
                return True
        return False


def paired(lines: Iterable[str]) -> tuple[Desk, Board, Board]:
    """Two new boards that were given these /pair lines, once they have connected."""
    boards = Board(), Board()
    desk = Desk(*boards)
    for board, line in zip(boards, lines, strict=True):
        board.type(line)
    if not desk.run(20, lambda: all("connected" in board.console for board in boards)):
        raise build.ToolError(f"the boards did not connect: {[b.console for b in boards]}")
    return desk, *boards
