"""A core's whole program: labels, blocks, loops and the table of constants."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from .block import Block
from .isa import Arithmetic, Constant, Control, Error, Instruction, Register, registers
from .schedule import Timing, schedule

_WORDS = 1024
_CONSTANTS = 64
_COMMANDS = 16


class Program:
    """Starts with a jump to each command's label, and with a label for each error's name."""

    def __init__(
        self, prime: int, timing: Timing, scratch: Sequence[Register], commands: Mapping[int, str]
    ) -> None:
        self.code: list[Instruction] = []
        self.labels: dict[str, int] = {}
        self.constants = [0, 1]
        self._prime = prime
        self._timing = timing
        self._scratch = scratch
        for number in range(_COMMANDS):
            self.jump(commands.get(number, Error.UNKNOWN_COMMAND.name) if number else "wipe")
        for error in Error:
            self.label(error.name)
            self.stop(error)

    def words(self) -> list[int]:
        """The contents of the program memory."""
        if len(self.code) > _WORDS or len(self.constants) > _CONSTANTS:
            raise ValueError(
                f"{len(self.code)} words and {len(self.constants)} constants: too many"
            )
        return [instruction.encode(self.labels) for instruction in self.code]

    def listing(self) -> str:
        """The program as text."""
        lines = [f"{address:4}    {step}" for address, step in enumerate(self.code)]
        for name, address in reversed(self.labels.items()):
            lines.insert(address, f"{name}:")
        return "\n".join(lines)

    def constant(self, value: int) -> Constant:
        """The value's place in the table, to which it is added if it is new."""
        if value % self._prime not in self.constants:
            self.constants.append(value % self._prime)
        return Constant(self.constants.index(value % self._prime))

    @contextmanager
    def block(self, scratch: Sequence[Register] | None = None) -> Iterator[Block]:
        """Straight-line code. It may spoil the scratch registers, those that it reads included."""
        block = Block(self.constant)
        yield block
        self.code += schedule(block, scratch or self._scratch, self._timing)

    @contextmanager
    def loop(self, times: int) -> Iterator[None]:
        """Repeats its body 1 to 128 times. Loops do not nest."""
        self.code.append(Control("Count", times - 1))
        start = len(self.code)
        yield
        self.code.append(Control("Jump", start, "Count"))

    @contextmanager
    def each_bit(self) -> Iterator[None]:
        """Repeats its body for each bit of the scalar, from the one that `top_bit` named down."""
        entry = len(self.code)
        self.jump("")
        yield
        self.code[entry] = Control("Jump", len(self.code))
        self.code.append(Control("NextBit", entry + 1))

    def top_bit(self, index: int) -> None:
        self.code.append(Control("TopBit", index))

    def label(self, name: str) -> None:
        if name in self.labels:
            raise ValueError(f"the label {name} is taken")
        self.labels[name] = len(self.code)

    def jump(self, label: str, condition: str = "Always") -> None:
        self.code.append(Control("Jump", label, condition))

    def call(self, label: str, condition: str = "Always") -> None:
        """Calls nest four deep."""
        self.code.append(Control("Call", label, condition))

    def back(self, condition: str = "Always") -> None:
        """Returns from a call."""
        self.code.append(Control("Return", 0, condition))

    def stop(self, error: int = 0, condition: str = "Always") -> None:
        """Ends the command, with the error if the condition holds."""
        self.code.append(Control("Stop", int(error), condition))

    def emit(self, operation: str, d: Register, a: Register, b: Register | Constant | int) -> None:
        """One instruction, just here."""
        operand = self.constant(b) if isinstance(b, int) else b
        self.code.append(Arithmetic(operation, d, a, operand))

    def copy(
        self, targets: Sequence[Register], sources: Sequence[Register | Constant | int]
    ) -> None:
        for target, source in zip(targets, sources, strict=True):
            self.emit("Load", target, target, source)

    def test(self, kind: str, register: Register) -> None:
        """Sets the flag."""
        with self.block() as block:
            block.test(kind, block[register])

    def check_range(self, operands: Sequence[Register]) -> None:
        """Ends the command unless each operand is below p."""
        with self.block() as block:
            for value in block.read(operands):
                block.refuse_if("TooLarge", value, Error.OUT_OF_RANGE)

    def shift_in(self, d: Register, high: Register, places: int, low: Register) -> None:
        """d = high^(2^places) low: a link in an addition chain. `d` is not `low`."""
        self.emit("Mul", d, high, high)
        if places > 1:
            with self.loop(places - 1):
                self.emit("Mul", d, d, d)
        self.emit("Mul", d, d, low)

    def wipe(self, flush: Sequence[str]) -> None:
        """Clears the registers, then runs operations on zeros, which clears the unit's own."""
        self.label("wipe")
        self.copy(registers(0, 32), [0] * 32)
        for operation, register in zip(flush, registers(0, len(flush)), strict=True):
            self.emit(operation, register, register, register)
        self.test("Zero", Register(0))
        self.stop()
