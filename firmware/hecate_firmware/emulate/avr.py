"""The ATmega2560, cycle by cycle, through boards/avr/simulator.c."""

import ctypes
from ctypes import c_char_p, c_int, c_size_t, c_uint8, c_uint64, c_void_p
from functools import cache
from pathlib import Path

from .. import build
from .link import REPLY_BYTES, Counts

CLOCK_HZ = 16_000_000
EEPROM_BYTES = 4096
RAM_END = 0x2200
SPI = 4
_LONGEST_OPERATION = 20 * CLOCK_HZ


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(build.simulator()))
    signatures: dict[str, tuple[type | None, list[type]]] = {
        "new": (c_void_p, [c_char_p]),
        "free": (None, [c_void_p]),
        "run": (c_int, [c_void_p, c_uint64]),
        "cycle": (c_uint64, [c_void_p]),
        "counted": (c_uint64, [c_void_p]),
        "memory": (c_void_p, [c_void_p]),
        "eeprom": (c_void_p, [c_void_p]),
        "receive": (None, [c_void_p, c_int, c_uint8]),
        "take": (c_void_p, [c_void_p, c_int, c_void_p]),
    }
    for name, (result, arguments) in signatures.items():
        function = getattr(library, f"board_{name}")
        function.restype, function.argtypes = result, arguments
    return library


class Avr:
    """One board, from the moment that it is switched on."""

    def __init__(self, elf: Path, eeprom: bytes = b"") -> None:
        self._c = _library()
        self._board = self._c.board_new(bytes(elf))
        if not self._board:
            raise build.ToolError(f"simavr cannot load {elf}")
        ctypes.memmove(self._c.board_eeprom(self._board), eeprom, len(eeprom))

    @property
    def cycle(self) -> int:
        return int(self._c.board_cycle(self._board))

    def run(self, until: int) -> bool:
        """Runs up to a cycle, or until a probe waits for a request; says whether one does."""
        outcome = self._c.board_run(self._board, until)
        if outcome < 0:
            raise build.ToolError(f"the emulated AVR crashed at cycle {self.cycle}")
        return bool(outcome)

    def read(self, address: int, length: int) -> bytes:
        return ctypes.string_at(self._c.board_memory(self._board) + address, length)

    def write(self, address: int, data: bytes) -> None:
        ctypes.memmove(self._c.board_memory(self._board) + address, data, len(data))

    def eeprom(self) -> bytes:
        return ctypes.string_at(self._c.board_eeprom(self._board), EEPROM_BYTES)

    def receive(self, uart: int, byte: int) -> None:
        self._c.board_receive(self._board, uart, byte)

    def take(self, stream: int) -> bytes:
        """What a UART, or SPI, has sent since the last call."""
        length = c_size_t()
        start = self._c.board_take(self._board, stream, ctypes.byref(length))
        return ctypes.string_at(start, length.value) if length.value else b""

    def close(self) -> None:
        self._c.board_free(self._board)


class AvrProbe(Avr):
    """A board that runs a probe."""

    def __init__(self, elf: Path) -> None:
        super().__init__(elf)
        self._symbols = build.symbols(elf)
        self._resume()

    def _resume(self) -> None:
        if not self.run(self.cycle + _LONGEST_OPERATION):
            raise build.ToolError("the emulated AVR does not answer")

    def exchange(self, request: bytes) -> tuple[bytes, Counts]:
        self.write(self._symbols["request"] & 0xFFFF, request)
        self._resume()
        reply = self.read(self._symbols["reply"] & 0xFFFF, REPLY_BYTES)
        return reply, (self._c.board_counted(self._board), 0)
