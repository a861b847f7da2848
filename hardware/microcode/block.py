"""Straight-line field arithmetic, written as Python expressions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from .isa import CODES, Constant, Error, Register


@dataclass(eq=False, repr=False)
class Value:
    """A field element: a constant, a register as the block found it, or an operation's result."""

    block: Block
    operation: str = ""
    operands: tuple[Value, ...] = ()
    home: Register | Constant | None = None
    after: list[Value] = field(default_factory=list)
    """What must issue first, beside the operands."""
    detail: int = 0
    """A test's kind, or the error that a refusal reports."""

    def __add__(self, other: Value | int) -> Value:
        return self.block.apply("Add", self, other)

    def __sub__(self, other: Value | int) -> Value:
        return self.block.apply("Sub", self, other)

    def __mul__(self, other: Value | int) -> Value:
        return self.block.apply("Mul", self, other)

    def __truediv__(self, other: Value | int) -> Value:
        return self.block.apply("Div", self, other)

    def __rsub__(self, other: int) -> Value:
        return self.block.apply("Sub", other, self)

    def __neg__(self) -> Value:
        return 0 - self

    def doubled(self) -> Value:
        """Twice the value, by an addition."""
        return self + self


class Block:
    """Collects operations. `block[r]` is r at the start, and `block[r] = x` is r at the end."""

    def __init__(self, constant: Callable[[int], Constant]) -> None:
        self.steps: list[Value] = []
        self.inputs: dict[Register | Constant, Value] = {}
        self._constant = constant
        self._flag_users: list[Value] = []

    def __getitem__(self, source: Register | Constant | int) -> Value:
        home = self._constant(source) if isinstance(source, int) else source
        return self.inputs.setdefault(home, Value(self, home=home))

    def __setitem__(self, register: Register, value: Value | int) -> None:
        result = self._value(value)
        if result.home is not None or self._outlived(register, result):
            result = self._step("Load", result)
        result.home = register

    def read(self, sources: Iterable[Register]) -> list[Value]:
        """Several registers, as the block found them."""
        return [self[source] for source in sources]

    def write(self, targets: Sequence[Register], values: Iterable[Value | int]) -> None:
        """Sets several registers."""
        for target, value in zip(targets, values, strict=True):
            self[target] = value

    def apply(self, operation: str, left: Value | int, right: Value | int) -> Value:
        """One instruction, after a load if the left operand is a constant."""
        return self._step(operation, self._in_register(left), self._value(right))

    def normalized(self, value: Value) -> Value:
        """The value in the form that the bus can read."""
        return self._step("Normalize", self._in_register(value))

    def test(self, kind: str, value: Value) -> None:
        """Sets the flag: the kind is Zero, TooLarge or Odd. It outlives the block."""
        step = self._step("Test", self._in_register(value))
        step.detail = CODES[f"Test{kind}"]
        step.after += self._flag_users
        self._flag_users = [step]

    def select(self, if_flag: Value | int, otherwise: Value | int) -> Value:
        """A choice by the latest test, in constant time."""
        return self._use_flag(self.apply("Select", if_flag, otherwise))

    def refuse_if(self, kind: str, value: Value, error: Error) -> None:
        """Ends the command if the test holds."""
        self.test(kind, value)
        self._use_flag(self._step("Flag")).detail = error

    def require_zero(self, value: Value, error: Error) -> None:
        """Ends the command unless the value is zero."""
        self.test("Zero", value)
        self._use_flag(self._step("NotFlag")).detail = error

    def _outlived(self, register: Register, result: Value) -> bool:
        """Whether something made from the result also needs the register's old value."""
        made = {result}
        for step in self.steps:
            if made.intersection((*step.operands, *step.after)):
                made.add(step)
        return any(self.inputs.get(register) in step.operands for step in made - {result})

    def _use_flag(self, step: Value) -> Value:
        step.after += [user for user in self._flag_users if user.operation == "Test"]
        self._flag_users.append(step)
        return step

    def _value(self, value: Value | int) -> Value:
        return self[value] if isinstance(value, int) else value

    def _in_register(self, value: Value | int) -> Value:
        result = self._value(value)
        return self._step("Load", result) if isinstance(result.home, Constant) else result

    def _step(self, operation: str, *operands: Value) -> Value:
        self.steps.append(Value(self, operation, operands))
        return self.steps[-1]
