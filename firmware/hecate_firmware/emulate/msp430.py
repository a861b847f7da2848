"""The MSP430F1611 with its multiplier, in mspdebug's simulator.

That simulator charges one or two cycles too many for each operand from the constant generator, so
its counts are upper bounds.
"""

import re
from pathlib import Path

from .. import build
from .link import REPLY_BYTES, Child, Counts


class Msp430Probe:
    """A probe that is driven through breakpoints."""

    def __init__(self, elf: Path) -> None:
        self._child = Child(["mspdebug", "-n", "-q", "sim"], elf.parent)
        self._symbols = build.symbols(elf)
        self._answer()
        self._ask("simio add hwmult m", "simio add tracer t", f"prog {elf.name}")
        names = ("board_exchange", "board_start", "board_stop")
        self._ask(*(f"setbreak {self._symbols[name]:#x}" for name in names), "run")

    def _answer(self) -> str:
        return self._child.read(lambda data: data.endswith(b"(mspdebug) ")).decode()

    def _ask(self, *commands: str) -> str:
        for command in commands:
            self._child.write(f"{command}\n".encode())
            answer = self._answer()
        return answer

    def _clock_at_next_stop(self) -> int:
        clock = re.search(r"MCLK: +(\d+)", self._ask("step", "run", "simio info t"))
        assert clock, "mspdebug did not report its clock"
        return int(clock[1])

    def exchange(self, request: bytes) -> tuple[bytes, Counts]:
        for start in range(0, len(request), 64):
            piece = request[start : start + 64].hex(" ")
            self._ask(f"mw {self._symbols['request'] + start:#x} {piece}")
        started = self._clock_at_next_stop()
        cycles = self._clock_at_next_stop() - started
        dump = self._ask("step", "run", f"md {self._symbols['reply']:#x} {REPLY_BYTES}")
        rows = re.findall(r"^ +[0-9a-f]+:((?: [0-9a-f]{2})+)", dump, re.MULTILINE)
        return bytes.fromhex("".join(rows)), (cycles, 0)

    def close(self) -> None:
        self._child.close()
