"""The instruction set, as `rtl/common/hecate_pkg.sv` defines it, and the commands' numbers."""

import re
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

_PACKAGE = Path(__file__).parents[1] / "rtl/common/hecate_pkg.sv"
CODES = {
    name: int(value)
    for name, value in re.findall(r"\] (\w+) = \d+'d(\d+);", _PACKAGE.read_text(encoding="utf-8"))
}


class Error(IntEnum):
    """What a command may report. `driver/hecate_hw.h` has the same numbers."""

    UNKNOWN_COMMAND = 1
    OUT_OF_RANGE = 2
    NOT_ON_CURVE = 3
    NOT_IN_GROUP = 4
    EXCEPTIONAL = 5


@dataclass(frozen=True)
class Register:
    """One of the 32 field elements. The bus reaches 0 to 7; a set scalar bit swaps 24-27, 28-31."""

    number: int

    def __str__(self) -> str:
        return f"r{self.number}"


@dataclass(frozen=True)
class Constant:
    """An entry in the table of constants. It can only be an instruction's second operand."""

    number: int

    def __str__(self) -> str:
        return f"c{self.number}"


@dataclass(frozen=True)
class Arithmetic:
    """d = a `operation` b. An unused field repeats a used one, so that it causes no stall."""

    operation: str
    d: Register
    a: Register
    b: Register | Constant

    def encode(self, _labels: dict[str, int]) -> int:
        b = self.b.number | (64 if isinstance(self.b, Constant) else 0)
        return CODES[f"Op{self.operation}"] << 17 | self.d.number << 12 | self.a.number << 7 | b

    def __str__(self) -> str:
        return f"{self.operation} {self.d}, {self.a}, {self.b}"


@dataclass(frozen=True)
class Control:
    """A jump or the like. The target is a label or a number."""

    operation: str
    target: str | int = 0
    condition: str = "Always"

    def encode(self, labels: dict[str, int]) -> int:
        target = labels[self.target] if isinstance(self.target, str) else self.target
        return CODES[f"Op{self.operation}"] << 17 | CODES[f"If{self.condition}"] << 12 | target

    def __str__(self) -> str:
        condition = "" if self.condition == "Always" else f" if {self.condition}"
        return f"{self.operation} {self.target}{condition}"


Instruction = Arithmetic | Control


def registers(first: int, count: int) -> list[Register]:
    """Consecutive registers."""
    return [Register(number) for number in range(first, first + count)]
