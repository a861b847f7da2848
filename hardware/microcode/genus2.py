"""The genus-2 core: the Kummer ladder, and all else that `hecc2` asks of its group.

A divisor is (x^2 + q x + r, s x + t), kept as (r, q, t, s): the order u0, u1, v0, v1 of the bus.
Only a refusal branches, and no refusal that depends on the scalar comes before the last cycle.
"""

from collections.abc import Sequence

from . import kummer
from .block import Block, Value
from .isa import Error, registers
from .kummer import F, P
from .program import Program
from .schedule import Timing

COMMANDS = {
    1: "decode",
    2: "encode",
    3: "add",
    4: "multiply",
    5: "multiply_short",
    6: "multiply_base",
    7: "agree",
}
FIRST, SECOND = registers(0, 4), registers(4, 4)

D = registers(20, 4)  # the divisor in hand
Q, R = registers(24, 4), registers(28, 4)  # the ladder's pair, as Hadamard transforms
INVERSE_D = registers(16, 4)  # proportional to 1 / the image of D
LANES = registers(24, 5)  # five square roots are taken at once
BASE, POWER, SPARE = registers(29, 3)  # of the subroutines `power` and `invert`
ENDS = registers(14, 6)  # after the ladder: (1, q, r, k) of k D and (1, q) of (k + 1) D, unscaled
LOW = registers(8, 6)
WIDE = registers(8, 12)


def build() -> Program:
    """The program."""
    program = Program(P, Timing(interval=1, latency=6), WIDE, COMMANDS)
    program.wipe(["MulHadamard"] * 4)
    _commands(program)
    _decompress(program)
    _checks(program)
    _ladder(program)
    _recover(program)
    _add(program)
    _powers(program)
    return program


def _commands(program: Program) -> None:
    program.label("decode")
    program.call("decompress")
    program.copy([SPARE], [1])
    program.jump("give")

    program.label("encode")
    program.call("take_first")
    with program.block() as block:
        r, q, t, s = block.read(D)
        trace = t.doubled() - q * s
        block.refuse_if("Zero", trace, Error.EXCEPTIONAL)
        for target, value in zip(FIRST[2:], (_norm(q, r, s, t), trace), strict=True):
            block.test("Odd", value)
            block[target] = block.select(1, 0)
    program.stop()

    program.label("agree")
    program.call("decompress")
    program.top_bit(249)
    program.call("ladder")
    program.copy([BASE], ENDS[:1])
    program.call("invert")
    with program.block() as block:
        z, q, r = block.read(ENDS[:3])
        block.write([*D, SPARE], [r * block[POWER], q * block[POWER], 0, 0, z])
    program.jump("give")

    program.label("multiply_base")
    program.copy(D, kummer.G)
    program.top_bit(249)
    program.jump("scale")

    program.label("multiply_short")
    program.top_bit(127)
    program.jump("check_and_scale")

    program.label("multiply")
    program.top_bit(249)
    program.label("check_and_scale")
    program.call("take_first")
    with program.block() as block:
        r, q, t, s = block.read(D)
        block.refuse_if("Zero", _norm(q, r, s, t), Error.NOT_IN_GROUP)
    program.call("square_roots")
    program.call("check_roots")
    program.label("scale")
    program.call("embed")
    program.call("ladder")
    program.call("recover")

    # D goes to the bus. If SPARE is zero a formula failed, and the bus gets zeros.
    program.label("give")
    with program.block() as block:
        block.test("Zero", block[SPARE])
        block.write(FIRST, [block.normalized(block.select(0, c)) for c in block.read(D)])
    program.stop(Error.EXCEPTIONAL, "Flag")


def _decompress(program: Program) -> None:
    """From (u0, u1, parity of N, parity of T) to D, with every check of docs/formats.md."""
    r1, r0 = registers(18, 2)
    program.label("decompress")
    program.check_range(FIRST)
    with program.block() as block:
        r, q, *signs = block.read(FIRST)
        for sign in signs:
            block.require_zero(sign * (sign - 1), Error.OUT_OF_RANGE)
        high, low, _ = _divide_f(q, r)
        block.write(
            [*D[:2], r1, r0, LANES[4], SPARE], [r, q, high, low, *[_norm(q, r, high, low)] * 2]
        )
    program.call("square_roots")
    with program.block(registers(8, 10)) as block:
        q, norm = block[D[1]], block[LANES[4]]
        block.require_zero(norm * norm - block[SPARE], Error.NOT_ON_CURVE)
        block.refuse_if("Zero", norm, Error.NOT_IN_GROUP)
        t = block[r0] + _signed(block, norm, norm, block[FIRST[2]])
        block.write([D[2], BASE], [t, t.doubled() - q * block[r1]])
    program.call("power")
    with program.block() as block:
        trace = block[POWER] * block[BASE]
        block.require_zero(trace * block[POWER] - 1, Error.NOT_ON_CURVE)
        inverse = _signed(block, block[POWER], trace, block[FIRST[3]])
        block.write(D[2:], [block[D[2]] * inverse, block[r1] * inverse])
    program.call("check_roots")

    # R is the transform of D's image.
    program.label("embed")
    with program.block(WIDE + Q) as block:
        r, q, _, s = block.read(D)
        k = s * s + q * r - _divide_f(q, r)[2]
        x, y, z, t = (q * m[1] + r * m[2] + k * m[3] + m[0] for m in kummer.TO_SURFACE)
        xy, zt = x * y, z * t
        block.write([*R, *INVERSE_D], [x, y, z, t, y * zt, x * zt, t * xy, z * xy])
        block.refuse_if("Zero", xy * zt, Error.EXCEPTIONAL)
    for coordinate in R:
        program.emit("MulHadamard", coordinate, coordinate, 1)
    program.back()


def _checks(program: Program) -> None:
    program.label("take_first")
    program.check_range(FIRST)
    program.copy(D, FIRST)
    program.label("check_curve")
    with program.block() as block:
        r, q, t, s = block.read(D)
        high, low, _ = _divide_f(q, r)
        ss = s * s
        block.require_zero(s * t.doubled() - q * ss - high, Error.NOT_ON_CURVE)
        block.require_zero(t * t - r * ss - low, Error.NOT_ON_CURVE)
    program.back()

    # D is in the subgroup if u is a non-zero square at each root of f. The five values multiply to
    # N^2, so if N is not zero four of them decide. A square's root is its power 2^125.
    program.label("square_roots")
    with program.block(LOW) as block:
        block.write(LANES[:4], _at_roots(block))
    with program.loop(125):
        for lane in LANES:
            program.emit("Mul", lane, lane, lane)
    program.back()

    program.label("check_roots")
    with program.block() as block:
        for root, square in zip(block.read(LANES[:4]), _at_roots(block), strict=True):
            block.require_zero(root * root - square, Error.NOT_IN_GROUP)
    program.back()


def _ladder(program: Program) -> None:
    """Gaudry's step (2007), in 28 products. It fails only on the images that `embed` refuses."""
    program.label("ladder")
    program.copy(Q, kummer.hadamard(kummer.THETA))
    weighted = LOW[:4]
    with program.each_bit():
        for w, q, dual in zip(weighted, Q, kummer.INVERSE_DUAL, strict=True):
            program.emit("Mul", w, q, dual)
        for coordinate, w in zip(Q + R, weighted * 2, strict=True):
            program.emit("MulHadamard", coordinate, coordinate, w)
        for coordinate in Q + R:
            program.emit("Mul", coordinate, coordinate, coordinate)
        for coordinate, theta in zip(Q, kummer.INVERSE_THETA, strict=True):
            program.emit("MulHadamard", coordinate, coordinate, theta)
        for coordinate, inverse in zip(R, INVERSE_D, strict=True):
            program.emit("MulHadamard", coordinate, coordinate, inverse)
    with program.block() as block:
        ends = [_dot(block.read(Q), row) for row in kummer.FROM_TRANSFORM]
        ends += [_dot(block.read(R), row) for row in kummer.FROM_TRANSFORM[:2]]
        block.write(ENDS, ends)
    program.back()


def _recover(program: Program) -> None:
    """D becomes k D, from the images of k D and (k + 1) D: two inversions and no square root.

    The formula fails if k D = D or -D, so those two are chosen apart.
    """
    z, q_end, r_end, k_end, z_next, q_next = ENDS
    divisor, even_at, odd_at, st_at, differs = LANES
    program.label("recover")
    with program.block(LOW) as block:
        block.test("Zero", block[z_next])
        safe = block.select(1, block[z_next])
        block.write([divisor, BASE], [safe, safe * block[z]])
    program.call("invert")
    with program.block(LOW) as block:
        scale = block[POWER] * block[divisor]
        for register in (q_end, r_end, k_end):
            block[register] = block[register] * scale
        block[q_next] = block[q_next] * (block[POWER] * block[z])

    with program.block([*LOW, k_end, q_next, divisor, POWER, SPARE]) as block:
        (a0, a1, b0, b1), (q, r, k) = block.read(D), block.read(ENDS[1:4])
        high, _, constant = _divide_f(q, r)
        ss = k - q * r + constant
        st = (high + q * ss) * pow(2, -1, P)
        d1, d0 = a1 - q, a0 - r
        m = d1 - block[q_next]
        # -1 is not a square, so this is zero only if both differences are.
        block[differs] = d1 * d1 + d0 * d0
        # alpha and beta are s v and D's v, times the resultant over D's u, modulo u.
        c0, c1 = d0 - q * d1, r * d1
        resultant = d0 * c0 + c1 * d1
        beta1, beta0 = b1 * d0 - b0 * d1, b0 * c0 + b1 * c1
        alpha1, alpha0 = ss * d0 - st * d1, st * c0 + ss * c1
        beta = ss * (beta1 * (beta0.doubled() + m * beta1) - resultant * resultant)
        alpha = alpha0 + m * alpha1
        even = alpha1 * (alpha0 + alpha) + beta
        odd = (alpha1 * beta0 + alpha * beta1).doubled()
        block.write([even_at, odd_at, st_at], [even, odd, st])
        block[BASE] = even * odd
    program.call("invert")
    with program.block(LOW) as block:
        even, odd, inverse = block.read([even_at, odd_at, POWER])
        block.test("Zero", block[z_next])
        same = [block.select(-c, c) for c in block.read(D[2:])]
        general = [block[st_at] * odd * odd * inverse, even * even * inverse]
        block.test("Zero", block[differs])
        chosen = [block.select(a, b) for a, b in zip(same, general, strict=True)]
        block.write(D, [block[r_end], block[q_end], *chosen])
        block[SPARE] = block.select(1, inverse * block[z] * block[z_next])
    program.back()


def _add(program: Program) -> None:
    """Costello and Lauter's law (2011), with an x^4 term. Equal or opposite operands fail."""
    program.label("add")
    program.check_range(SECOND)
    program.copy(D, SECOND)
    program.call("check_curve")
    program.call("take_first")
    with program.block() as block:
        (r1, q1, t1, s1), (r2, q2, t2, s2) = block.read(FIRST), block.read(SECOND)
        dq, dr, ds, dt = q1 - q2, r1 - r2, s1 - s2, t1 - t2
        m, n = q2 * dq - dr, r2 * dq
        a, b, c = m * dt - n * ds, m * dr - n * dq, dq * dt - dr * ds
        block.write([*Q, BASE], [a, b, c, dq, b * c])
    program.call("invert")
    with program.block() as block:
        (r1, q1, t1, s1), (_, q2, _, s2) = block.read(FIRST), block.read(SECOND)
        a, b, c, dq = block.read(Q)
        over_b, over_c = block[POWER] * c, block[POWER] * b
        ac, bc = a * over_c, b * over_c
        bc2 = bc * bc
        q3 = dq + ac.doubled() - bc2
        r3 = (dq + ac) * ac + (q1 + q2 - F[4]) * bc2 - (s1 + s2) * bc
        e, h = q1 - q3, r1 - r3
        s3 = (h * c + e * (a - q3 * c)) * over_b - s1
        t3 = (h * a - r3 * e * c) * over_b - t1
        block.write([*D, SPARE], [r3, q3, t3, s3, block[BASE]])
    program.jump("give")


def _powers(program: Program) -> None:
    # POWER = BASE^(2^125 - 1), the inverse of a square's root: 124S + 11M.
    program.label("power")
    current, ones = BASE, 1
    for digit in f"{125:b}"[1:]:
        target = POWER if current != POWER else SPARE
        program.shift_in(target, current, ones, current)
        current, ones = target, 2 * ones
        if digit == "1":
            program.shift_in(current, current, 1, BASE)
            ones += 1
    program.copy([POWER], [current])
    program.back()

    # POWER = BASE^(p - 2).
    program.label("invert")
    program.call("power")
    program.shift_in(POWER, POWER, 2, BASE)
    program.back()


def _divide_f(q: Value, r: Value) -> tuple[Value, Value, Value]:
    """The remainder of f by u, high coefficient first, and the quotient's constant term."""
    c2 = F[4] - q
    c1 = F[3] - r - q * c2
    c0 = F[2] - r * c2 - q * c1
    return F[1] - r * c1 - q * c0, -r * c0, c0


def _norm(q: Value, r: Value, high: Value, low: Value) -> Value:
    """The product of high x + low over the two roots of u."""
    return low * (low - q * high) + r * high * high


def _at_roots(block: Block) -> list[Value]:
    r, q = block.read(D[:2])
    return [r, q + r + 1, *((q + root) * root + r for root in kummer.ROOTS[2:4])]


def _signed(block: Block, value: Value, witness: Value, parity: Value) -> Value:
    """The value, negated unless the witness has the parity."""
    block.test("Odd", witness)
    even = block.select(-value, value)
    block.test("Zero", parity)
    return block.select(even, -even)


def _dot(values: Sequence[Value], row: Sequence[int]) -> Value:
    a, b, c, d = (value * entry for value, entry in zip(values, row, strict=True))
    return (a + b) + (c + d)
