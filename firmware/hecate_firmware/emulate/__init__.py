"""Runs the probes in emulators."""

import re
import struct
from dataclasses import dataclass
from typing import Self

from .. import build
from .avr import AvrProbe
from .link import DATA_BYTES, Link
from .msp430 import Msp430Probe
from .qemu import ProcessProbe

_HEADER = (build.ROOT / "src/hecate/status.h").read_text()
STATUSES = [name.lower() for name in re.findall(r"^ +HC_(\w+)", _HEADER, re.MULTILINE)]


class Refused(Exception):
    """The library returned this status."""


@dataclass(frozen=True)
class Reply:
    """The outcome of one operation."""

    status: str
    data: bytes
    count: int
    """Cycles on the AVR and MSP430, instructions elsewhere, less those of an empty operation."""
    stack: int
    modelled_cycles: int
    """Only from a traced Cortex-M."""


class Device:
    """A probe on one target. OpenRISC counts only if `traced`, which is slow."""

    def __init__(self, target: str, operations: str, traced: bool = False) -> None:
        self.target = target
        elf = build.probe(target, operations)
        self._link: Link
        if target == "atmega2560":
            self._link = AvrProbe(elf)
        elif target == "msp430f1611":
            self._link = Msp430Probe(elf)
        else:
            self._link = ProcessProbe(target, elf, traced)
        self._empty = Reply("ok", b"", 0, 0, 0)
        self._empty = self.run("nothing")

    def attempt(self, name: str, *parts: bytes) -> Reply:
        """Runs an operation on the joined parts."""
        data = b"".join(parts)
        assert len(data) <= DATA_BYTES, "the request does not fit in the probe"
        raw, counts = self._link.exchange(struct.pack("<20sH", name.encode(), len(data)) + data)
        count, stack, status, length = struct.unpack_from("<IHBH", raw)
        assert status < len(STATUSES), f"the probe has no operation {name!r}"
        count, cycles = counts or (count, 0)
        count, cycles = count - self._empty.count, cycles - self._empty.modelled_cycles
        return Reply(STATUSES[status], raw[9 : 9 + length], count, stack, cycles)

    def run(self, name: str, *parts: bytes) -> Reply:
        """The same, but a refusal is an exception."""
        reply = self.attempt(name, *parts)
        if reply.status != "ok":
            raise Refused(reply.status)
        return reply

    def __call__(self, name: str, *parts: bytes) -> bytes:
        return self.run(name, *parts).data

    def close(self) -> None:
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
