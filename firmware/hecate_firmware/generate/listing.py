"""An assembly file under construction."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class Listing:
    """Collects instructions; the preprocessor drops them unless `condition` holds."""

    def __init__(self, condition: str) -> None:
        self._lines = ['#include "hecate/base/target.h"', f"#if {condition}"]

    def __call__(self, *instructions: str) -> None:
        self._lines += [line if line.endswith(":") else f"\t{line}" for line in instructions]

    def chain(self, first: str, rest: str, operands: Iterable[str]) -> None:
        """A carry chain: the instruction `first` on the first operands, `rest` on the others."""
        self(*(f"{rest if i else first} {each}" for i, each in enumerate(operands)))

    def entry(self, name: str) -> None:
        """A further way into the current function."""
        self(f".global {name}", f".type {name}, %function", f"{name}:")

    @contextmanager
    def function(self, name: str) -> Iterator[None]:
        """A function in a section of its own, so that the linker can drop it."""
        self(f'.section .text.{name}, "ax", %progbits', ".balign 4")
        self.entry(name)
        yield
        self(f".size {name}, . - {name}")

    def text(self) -> str:
        # Without this note, even an empty file makes a Linux program's stack executable.
        note = ["#ifdef __linux__", '.section .note.GNU-stack, "", %progbits', "#endif"]
        return "\n".join([*self._lines, "#endif", *note, ""])


def column(k: int, limbs: int) -> list[tuple[int, int]]:
    """The pairs (i, j) with i + j = k in a product of two numbers of `limbs` limbs; j ascends."""
    return [(k - j, j) for j in range(limbs) if 0 <= k - j < limbs]


def cross_terms(k: int, limbs: int) -> list[tuple[int, int]]:
    """The pairs of a column that count twice in a square."""
    return [(i, j) for i, j in column(k, limbs) if i < j]
