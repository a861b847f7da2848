"""Kamaraj's processor: affine points, a division in every step, and time that depends on the data.

One program serves every curve and variant, because the core's parameters fill in its constants.
"""

from collections.abc import Sequence

from .isa import Constant, Error, Register, registers
from .program import Program
from .schedule import Timing
from .secp256k1 import COMMANDS, FIRST, SECOND, P

# After 0 and 1, in the order of `rtl/cores/hecate_kamaraj.sv`.
A, B, GX, GY, IS_LADDER = (Constant(number) for number in range(2, 7))

# Points, with (0, 0) for infinity. Only the ladder's pair is swapped by the scalar's bits.
SUM, TERM = registers(20, 2), registers(22, 2)
Q, R = registers(24, 2), registers(28, 2)
DX, DY = registers(18, 2)


def build() -> Program:
    """The program."""
    program = Program(P, Timing(interval=2, latency=2), registers(8, 10), COMMANDS)
    program.wipe(["Div", "Mul"])
    _field_commands(program)
    _point_commands(program)
    _checks(program)
    _scalar_multiplication(program)
    _add(program, "sum", SUM, TERM)
    _double(program, "sum", SUM)
    _add(program, "r", R, Q)
    _double(program, "r", R)
    _double(program, "q", Q)
    return program


def _field_commands(program: Program) -> None:
    x, y = FIRST
    for number, operation in enumerate(("Add", "Sub", "Mul"), 1):
        program.label(COMMANDS[number])
        program.check_range(FIRST)
        program.emit(operation, x, x, y)
        program.stop()
    program.label("field_invert")
    program.check_range([x])
    with program.block() as block:
        block[x] = block[1] / block[x]
    program.stop()


def _point_commands(program: Program) -> None:
    program.label("point_double")
    program.call("take_first")
    program.copy(SUM, TERM)
    program.call("double_sum")
    program.jump("give")

    program.label("point_add")
    program.call("take_both")
    program.copy(SUM, SECOND)
    program.jump("give_sum")

    program.label("encrypt")
    program.call("take_both")
    program.call("scale")
    program.copy(TERM, SECOND)
    program.call("add_sum")
    program.copy(SECOND, SUM)
    program.label("multiply_base")
    program.copy(FIRST, [GX, GY])
    program.label("multiply")
    program.call("take_first")
    program.call("scale")
    program.jump("give")

    program.label("decrypt")
    program.call("take_both")
    with program.block() as block:
        block[TERM[1]] = -block[TERM[1]]
    program.call("scale")
    program.copy(TERM, SECOND)
    program.label("give_sum")
    program.call("add_sum")
    program.label("give")
    program.copy(FIRST, SUM)
    program.stop()


def _checks(program: Program) -> None:
    # Both leave the first operand in TERM.
    program.label("take_both")
    program.check_range(SECOND)
    program.copy(TERM, SECOND)
    program.call("check")
    program.label("take_first")
    program.check_range(FIRST)
    program.copy(TERM, FIRST)
    program.label("check")
    _test_infinity(program, "check", TERM)
    program.back("Flag")
    with program.block() as block:
        x, y = block.read(TERM)
        block.require_zero(y * y - (x * x + block[A]) * x - block[B], Error.NOT_ON_CURVE)
    program.back()


def _scalar_multiplication(program: Program) -> None:
    # SUM = k TERM.
    program.label("scale")
    program.top_bit(255)
    with program.block() as block:
        block.test("Zero", block[IS_LADDER])
    program.jump("ladder", "NotFlag")
    program.copy(SUM, [0, 0])
    with program.each_bit():
        program.call("double_sum")
        program.call("add_sum", "Bit")
    program.back()

    program.label("ladder")
    program.copy([*Q, *R], [0, 0, *TERM])
    with program.each_bit():
        program.call("add_r")
        program.call("double_q")
    program.copy(SUM, Q)
    program.back()


def _test_infinity(program: Program, name: str, point: Sequence[Register]) -> None:
    program.test("Zero", point[1])
    program.jump(f"{name}_tested", "NotFlag")
    program.test("Zero", point[0])
    program.label(f"{name}_tested")


def _add(program: Program, name: str, total: Sequence[Register], term: Sequence[Register]) -> None:
    """total += term, by the paper's equations 3 to 5: a division, 1M + 1S."""
    program.label(f"add_{name}")
    _test_infinity(program, f"{name}_term", term)
    program.back("Flag")
    _test_infinity(program, f"{name}_total", total)
    program.jump(f"copy_{name}", "Flag")
    program.emit("Sub", DX, term[0], total[0])
    program.emit("Sub", DY, term[1], total[1])
    program.test("Zero", DX)
    program.jump(f"same_x_{name}", "Flag")
    with program.block() as block:
        (x1, y1), x2 = block.read(term), block[total[0]]
        slope = block[DY] / block[DX]
        x3 = slope * slope - x1 - x2
        block.write(total, [x3, slope * (x1 - x3) - y1])
    program.back()

    program.label(f"copy_{name}")
    program.copy(total, term)
    program.back()

    program.label(f"same_x_{name}")
    program.test("Zero", DY)
    program.jump(f"double_{name}", "Flag")
    program.jump(f"infinity_{name}")


def _double(program: Program, name: str, point: Sequence[Register]) -> None:
    """point *= 2: a division, 1M + 2S. y = 0 at infinity and at the points of order 2."""
    program.label(f"double_{name}")
    program.test("Zero", point[1])
    program.jump(f"infinity_{name}", "Flag")
    with program.block() as block:
        x, y = block.read(point)
        xx = x * x
        slope = (xx.doubled() + xx + block[A]) / y.doubled()
        x3 = slope * slope - x.doubled()
        block.write(point, [x3, slope * (x - x3) - y])
    program.back()

    program.label(f"infinity_{name}")
    program.copy(point, [0, 0])
    program.back()
