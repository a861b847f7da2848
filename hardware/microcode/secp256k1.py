"""The constant-time secp256k1 core: a Montgomery ladder on complete projective formulas.

The formulas are those of Renes, Costello and Batina, "Complete addition formulas for prime order
elliptic curves" (2016), for a = 0. They hold for every pair of points, so only a refusal branches.
"""

from collections.abc import Sequence

from .block import Value
from .isa import Error, Register, registers
from .program import Program
from .schedule import Timing

P = 2**256 - 2**32 - 977
B = 7
G = (
    0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798,
    0x483ADA7726A3C4655DA4FBFC0E1108A8FD17B448A68554199C47D08FFB10D4B8,
)
COMMANDS = {
    1: "field_add",
    2: "field_subtract",
    3: "field_multiply",
    4: "field_invert",
    5: "point_add",
    6: "point_double",
    7: "multiply",
    8: "multiply_base",
    9: "encrypt",
    10: "decrypt",
}
FIRST, SECOND = registers(0, 2), registers(2, 2)

# Projective points: the ladder's pair, and one that waits while it runs.
Q, R, KEPT = registers(24, 3), registers(28, 3), registers(21, 3)
AFFINE = registers(8, 2)


def build() -> Program:
    """The program."""
    program = Program(P, Timing(interval=2, latency=8), registers(8, 13), COMMANDS)
    program.wipe(["Mul", "Mul"])
    _field_commands(program)
    _point_commands(program)
    _conversions(program)
    _ladder(program)
    _invert(program)
    return program


def _field_commands(program: Program) -> None:
    x, y = FIRST
    for number, operation in enumerate(("Add", "Sub", "Mul"), 1):
        program.label(COMMANDS[number])
        program.check_range(FIRST)
        program.emit(operation, x, x, y)
        program.jump("give_element")
    program.label("field_invert")
    program.check_range([x])
    program.copy([Q[2]], [x])
    program.call("invert")
    program.copy([x], [R[2]])
    program.label("give_element")
    program.emit("Normalize", x, x, x)
    program.stop()


def _point_commands(program: Program) -> None:
    program.label("point_double")
    program.call("take_first")
    program.copy(Q, R)
    program.jump("give_sum")

    program.label("point_add")
    program.call("take_both")
    program.copy(Q, KEPT)
    program.jump("give_sum")

    program.label("multiply_base")
    program.copy(FIRST, G)
    program.label("multiply")
    program.call("take_first")
    program.call("ladder")
    program.jump("give")

    # (public key, message) becomes (k G, message + k public key).
    program.label("encrypt")
    program.call("take_both")
    program.call("ladder")
    program.copy(R, KEPT)
    program.call("add")
    program.call("to_first")
    program.copy(SECOND, FIRST)
    program.jump("multiply_base")

    # (C1, C2) gives C2 - k C1.
    program.label("decrypt")
    program.call("take_both")
    with program.block() as block:
        block[R[1]] = -block[R[1]]
    program.call("ladder")
    program.copy(R, KEPT)
    program.label("give_sum")
    program.call("add")
    program.label("give")
    program.call("to_first")
    program.stop()


def _conversions(program: Program) -> None:
    # The first operand goes to R, and the second to KEPT.
    program.label("take_both")
    program.check_range(SECOND)
    program.copy(AFFINE, SECOND)
    program.call("take")
    program.copy(KEPT, R)
    program.label("take_first")
    program.check_range(FIRST)
    program.copy(AFFINE, FIRST)
    program.label("take")
    with program.block() as block:
        x, y = block.read(AFFINE)
        # -1 is not a square, so this sum is zero only at (0, 0), which stands for infinity.
        xx, yy = x * x, y * y
        block.test("Zero", xx + yy)
        block.write(R, [x, block.select(1, y), block.select(0, 1)])
        block.require_zero(block.select(0, yy - xx * x - B), Error.NOT_ON_CURVE)
    program.back()

    # The inverse of 0 comes out as 0, which turns infinity into (0, 0).
    program.label("to_first")
    program.call("invert")
    with program.block() as block:
        block.write(FIRST, [block.normalized(c * block[R[2]]) for c in block.read(Q[:2])])
    program.back()


def _ladder(program: Program) -> None:
    # Q = k R.
    program.label("ladder")
    program.copy(Q, [0, 1, 0])
    program.top_bit(255)
    with program.each_bit(), program.block() as block:
        q, r = block.read(Q), block.read(R)
        block.write(R, _sum(q, r))
        block.write(Q, _double(q))
    program.back()

    # Q += R.
    program.label("add")
    with program.block() as block:
        block.write(Q, _sum(block.read(Q), block.read(R)))
    program.back()


def _sum(first: Sequence[Value], second: Sequence[Value]) -> list[Value]:
    """Algorithm 7: 12M, and 2 products by 3b."""
    (x1, y1, z1), (x2, y2, z2) = first, second
    zz, xx, yy = z1 * z2, x1 * x2, y1 * y2
    xz = ((x1 + z1) * (x2 + z2) - (xx + zz)) * (3 * B)
    xy = (x1 + y1) * (x2 + y2) - (xx + yy)
    yz = (y1 + z1) * (y2 + z2) - (yy + zz)
    bzz, xx3 = zz * (3 * B), xx.doubled() + xx
    minus, plus = yy - bzz, yy + bzz
    return [xy * minus - yz * xz, plus * minus + xx3 * xz, yz * plus + xx3 * xy]


def _double(point: Sequence[Value]) -> list[Value]:
    """Algorithm 9: 6M + 2S, and a product by 3b."""
    x, y, z = point
    bzz, yy = z * z * (3 * B), y * y
    minus = yy - (bzz.doubled() + bzz)
    yy8 = yy.doubled().doubled().doubled()
    return [x.doubled() * y * minus, minus * (yy + bzz) + yy8 * bzz, yy8 * (y * z)]


def _invert(program: Program) -> None:
    """R's z = Q's z to the power p - 2: 255S + 15M. `ones[n]` is the power 2^n - 1."""
    program.label("invert")
    links = {2: 1, 3: 2, 6: 3, 9: 6, 11: 9, 22: 11, 44: 22, 88: 44, 176: 88, 220: 176, 223: 220}
    ones: dict[int, Register] = {1: Q[2], **dict(zip(links, registers(8, 11), strict=True))}
    for length, high in links.items():
        program.shift_in(ones[length], ones[high], length - high, ones[length - high])
    program.shift_in(R[2], ones[223], 23, ones[22])
    for places, low in ((5, 1), (3, 2), (2, 1)):
        program.shift_in(R[2], R[2], places, ones[low])
    program.back()
