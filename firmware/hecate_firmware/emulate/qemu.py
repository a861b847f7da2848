"""Probes that talk through pipes: Cortex-M and OpenRISC in QEMU, and this computer's own."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .. import build
from .link import REPLY_BYTES, REQUEST_BYTES, Child, Counts

_MACHINES = {"cortex-m4": "mps2-an386", "cortex-m7": "mps2-an500"}
_BARE = "-display none -serial none -monitor none -nic none"
_REFILL_CYCLES = 2


class ProcessProbe:
    """A probe in a child process. If `traced`, QEMU logs every block of instructions it runs."""

    def __init__(self, target: str, elf: Path, traced: bool) -> None:
        self._trace = _Trace(elf, thumb=target in _MACHINES) if traced else None
        options = self._trace.options if self._trace else []
        command: list[str | Path] = [elf]
        if target in _MACHINES:
            command = ["qemu-system-arm", "-M", _MACHINES[target], *_BARE.split(), "-kernel", elf]
            command += ["-semihosting-config", "enable=on,target=native"]
            command += options or ["-icount", "shift=7,align=off,sleep=off"]
        elif target == "openrisc":
            command = ["qemu-or1k", *options, elf]
        self._child = Child(command)
        self._reply()

    def _reply(self) -> bytes:
        return self._child.read(lambda data: len(data) >= REPLY_BYTES)

    def exchange(self, request: bytes) -> tuple[bytes, Counts]:
        self._child.write(request.ljust(REQUEST_BYTES, b"\0"))
        reply = self._reply()
        return reply, self._trace.counts() if self._trace else None

    def close(self) -> None:
        self._child.close()
        if self._trace:
            self._trace.log.close()


@dataclass
class _Block:
    end: int = 0
    instructions: int = 0
    cycles: int = 0


class _Trace:
    """Counts what runs between board_start and board_stop."""

    def __init__(self, elf: Path, thumb: bool) -> None:
        self.log = tempfile.NamedTemporaryFile("r")  # noqa: SIM115
        symbols = build.symbols(elf)
        self._start, self._stop = (symbols[f"board_{name}"] & ~1 for name in ("start", "stop"))
        self.options = ["-d", "in_asm,exec,nochain", "-D", self.log.name]
        # Painting the stack would be most of the log of a short operation.
        paint = symbols["repaint"] & ~1
        after = min(address & ~1 for address in symbols.values() if address > paint + 1)
        self.options += ["-dfilter", f"0..{paint - 1:#x},{after:#x}..0xffffffff"]
        self._thumb = thumb
        self._blocks: dict[int, _Block] = {}

    def counts(self) -> tuple[int, int]:
        instructions = cycles = 0
        counting, translated, last, previous = False, None, _Block(), ""
        for line in self.log.file:
            if line.startswith("Trace"):
                address, translated = int(line.split("/", 2)[1], 16), None
                counting = address == self._start or (counting and address != self._stop)
                block = self._blocks[address]
                if counting:
                    instructions += block.instructions
                    cycles += block.cycles + _REFILL_CYCLES * (address != last.end)
                last = block
            elif line.startswith("0x"):
                address = int(line[: line.index(":")], 16)
                if translated is None:
                    translated = self._blocks[address] = _Block()
                translated.instructions += 1
                if self._thumb:
                    parts = re.match(r"\w+: +((?:[0-9a-f]{4} )+) *(\S+) *(.*)", line)
                    assert parts, f"cannot read QEMU's line {line!r}"
                    translated.end = address + 2 * len(parts[1].split())
                    translated.cycles += _cortex_m4_cycles(parts[2], parts[3], previous)
                    previous = parts[2]
        return instructions, cycles if self._thumb else 0


def _cortex_m4_cycles(name: str, operands: str, previous: str) -> int:
    """Our model of the core, on memory with no wait states. A taken branch costs more besides."""
    if name.startswith(("ldm", "stm", "push", "pop")):
        return 2 + operands[operands.index("{") :].count(",")
    if name.startswith(("ldrd", "strd")):
        return 3
    if name.startswith("ldr"):
        return 1 if previous.startswith("ldr") and not previous.startswith("ldrd") else 2
    return 2 if name.startswith(("mla", "mls")) else 1
