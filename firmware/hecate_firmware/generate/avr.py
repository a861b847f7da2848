"""Field kernels for the ATmega2560, on bytes.

Arguments arrive in r25:24, r23:22, r21:20 and r18. r2 to r17 and Y are the caller's, and r1 must
end as zero. Products go to a stack frame at Z, from which a reduction reads them.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from .listing import Listing, column, cross_terms

# The frame: a product of up to 40 bytes from Z+1, three pointers, and the lanes still to do.
RESULT, FIRST, SECOND, LANES = 41, 43, 45, 47
FRAME = 47
VALUE = [f"r{i}" for i in range(2, 22)]
ZERO, TOP, SPARE = "r22", "r23", "r24"
CALLERS = [*VALUE[:16], "r28", "r29"]


def kernels() -> str:
    out = Listing("HC_AVR")
    _lanes(out, "hc_fe127_mul", 16, _product, _reduce127)
    _lanes(out, "hc_fe127_square", 16, _square, _reduce127)
    _lanes(out, "hc_fe160_mul", 20, _product, _reduce160)
    _lanes(out, "hc_fe160_square", 20, _square, _reduce160)
    _scale127(out)
    _hadamard127(out)
    for operation in ("add", "sub"):
        for field, size, finish in (("fe127", 16, _wrap127), ("fe160", 20, _wrap160)):
            with procedure(out, f"hc_{field}_{operation}"):
                out("movw r26, r24", "movw r28, r22", "movw r30, r20", f"clr {ZERO}")
                _combine(out, operation, size, ("Y", 0), ("Z", 0))
                finish(out, operation)
                out(*(f"st X+, {r}" for r in VALUE[:size]))
    return out.text()


@contextmanager
def procedure(out: Listing, name: str) -> Iterator[None]:
    """A function that may use every register."""
    with out.function(name), _saved(out):
        yield


@contextmanager
def _saved(out: Listing) -> Iterator[None]:
    out(*(f"push {r}" for r in CALLERS))
    yield
    out(*(f"pop {r}" for r in reversed(CALLERS)), "clr r1", "ret")


def _move_stack(out: Listing, instruction: str) -> None:
    # Restoring the status register takes effect one instruction late, which covers both halves.
    out(f"{instruction} r30, {FRAME}", "in r0, 0x3f", "cli")
    out("out 0x3e, r31", "out 0x3f, r0", "out 0x3d, r30")


def _load_pointer(out: Listing, register: int, slot: int) -> None:
    out(f"ldd r{register}, Z+{slot}", f"ldd r{register + 1}, Z+{slot + 1}")


def _store_pointer(out: Listing, register: int, slot: int) -> None:
    out(f"std Z+{slot}, r{register}", f"std Z+{slot + 1}, r{register + 1}")


def _lanes(
    out: Listing,
    name: str,
    size: int,
    multiply: Callable[[Listing, int], None],
    reduce: Callable[[Listing], None],
) -> None:
    """`name`, and `name_lanes`, which takes a count and saves the registers once for all."""
    count = "r18" if multiply is _product else "r20"
    with out.function(name):
        out(f"ldi {count}, 1")
        out.entry(f"{name}_lanes")
        with _saved(out):
            out("in r30, 0x3d", "in r31, 0x3e")
            _move_stack(out, "sbiw")
            for register, slot in ((24, RESULT), (22, FIRST), (20, SECOND)):
                _store_pointer(out, register, slot)
            out(f"mov {TOP}, {count}", "1:", f"std Z+{LANES}, {TOP}")
            multiply(out, size)
            reduce(out)
            _load_pointer(out, 26, RESULT)
            out(*(f"st X+, {r}" for r in VALUE[:size]))
            _store_pointer(out, 26, RESULT)
            out(f"ldd {TOP}, Z+{LANES}", f"dec {TOP}", "breq 2f", "jmp 1b", "2:")
            _move_stack(out, "adiw")


def _accumulate(out: Listing, a: str, b: str, total: Sequence[str], zero: str) -> None:
    out(f"mul {a}, {b}", f"add {total[0]}, r0", f"adc {total[1]}, r1", f"adc {total[2]}, {zero}")


def _product(out: Listing, size: int) -> None:
    """Product scanning in two strips: half of a stays in registers while b slides past it."""
    half = size // 2
    strip, window = VALUE[:half], VALUE[half:size]
    _load_pointer(out, 26, FIRST)
    _load_pointer(out, 28, SECOND)
    out(f"clr {ZERO}")
    for start in (0, half):
        total = ["r23", "r24", "r25"]
        out(*(f"ld {r}, X+" for r in strip), f"clr {total[0]}", f"clr {total[1]}")
        for k in range(size + half - 1):
            out(f"clr {total[2]}")
            if start and k < size:
                # total[1] counts the last column's carries, so this cannot overflow it.
                out(f"ldd r0, Z+{1 + start + k}", f"add {total[0]}, r0", f"adc {total[1]}, {ZERO}")
            if k < size:
                out(f"ldd {window[k % half]}, Y+{k}")
            for i, j in column(k, size):
                if i < half:
                    _accumulate(out, strip[i], window[j % half], total, ZERO)
            out(f"std Z+{1 + start + k}, {total[0]}")
            total = total[1:] + total[:1]
        out(f"std Z+{start + size + half}, {total[0]}")
    out(f"adiw r28, {size}")
    _store_pointer(out, 26, FIRST)
    _store_pointer(out, 28, SECOND)


def _square(out: Listing, size: int) -> None:
    """Each column sums its cross terms once, doubles them, and adds the square and the carry."""
    a, zero = VALUE[:size], "r23"
    _load_pointer(out, 26, FIRST)
    out(*(f"ld {r}, X+" for r in a))
    _store_pointer(out, 26, FIRST)
    total, last = ["r24", "r25", "r22"], ["r26", "r27", "r28"]
    out(f"clr {zero}", f"clr {last[1]}", f"clr {last[2]}")
    for k in range(2 * size - 1):
        cross = cross_terms(k, size)
        i, j = cross[0] if cross else (k // 2, k // 2)
        out(f"mul {a[i]}, {a[j]}", f"movw {total[0]}, r0", f"clr {total[2]}")
        for i, j in cross[1:]:
            _accumulate(out, a[i], a[j], total, zero)
        if cross:
            out.chain("lsl", "rol", total)
            if k % 2 == 0:
                _accumulate(out, a[k // 2], a[k // 2], total, zero)
        out.chain("add", "adc", map("{}, {}".format, total, [*last[1:], zero]))
        out(f"std Z+{1 + k}, {total[0]}")
        total, last = last, total
    out(f"std Z+{2 * size}, {last[1]}", f"clr {ZERO}")


def _combine(
    out: Listing, operation: str, size: int, a: tuple[str, int], b: tuple[str, int]
) -> None:
    """VALUE = a ± b, for operands at a pointer and an offset. The carry flag is the overflow."""
    out(*(f"ldd {r}, {a[0]}+{a[1] + i}" for i, r in enumerate(VALUE[:size])))
    _apply(out, operation, size, b)


def _apply(out: Listing, operation: str, size: int, b: tuple[str, int]) -> None:
    rest = {"add": "adc", "sub": "sbc"}[operation]
    for i, r in enumerate(VALUE[:size]):
        out(f"ldd r0, {b[0]}+{b[1] + i}", f"{rest if i else operation} {r}, r0")


def _fold127(out: Listing, top: Sequence[str]) -> None:
    """Moves everything from bit 127 up, of VALUE and the bytes `top` above it, to the bottom."""
    value = VALUE[:16]
    out.chain("lsl", "rol", [value[-1], *top])
    out(f"lsr {value[-1]}")
    out.chain("add", "adc", map("{}, {}".format, value, [*top, *[ZERO] * 16]))


def _wrap127(out: Listing, operation: str) -> None:
    if operation == "add":
        out(f"clr {TOP}", f"rol {TOP}")
        _fold127(out, [TOP])
        return
    # A borrow is worth 2. Paying it can borrow again, and then the low byte is at least 254.
    out(f"sbc {TOP}, {TOP}", f"andi {TOP}, 2")
    out.chain("sub", "sbc", map("{}, {}".format, VALUE[:16], [TOP, *[ZERO] * 15]))
    out(f"sbc {TOP}, {TOP}", f"andi {TOP}, 2", f"sub {VALUE[0]}, {TOP}")


def _reduce127(out: Listing) -> None:
    """low + 2 high, folded."""
    out(*(f"ldd {r}, Z+{17 + i}" for i, r in enumerate(VALUE[:16])), f"clr {TOP}")
    out.chain("lsl", "rol", [*VALUE[:16], TOP])
    _apply(out, "add", 16, ("Z", 1))
    out(f"adc {TOP}, {ZERO}")
    _fold127(out, [TOP])


def _scale127(out: Listing) -> None:
    low, high, lanes = "r20", "r21", "r25"
    product = [*VALUE[:16], "r18", "r19"]
    with procedure(out, "hc_fe127_scale_lanes"):
        out("movw r26, r24", "movw r28, r22", "movw r30, r20", f"mov {lanes}, r18", f"clr {ZERO}")
        out("1:", f"ld {low}, Z+", f"ld {high}, Z+")
        for i in range(16):
            out(f"ld {SPARE}, Y+", f"clr {product[i + 2]}")
            if i:
                _accumulate(out, SPARE, low, product[i : i + 3], ZERO)
            else:
                out(f"mul {SPARE}, {low}", f"movw {product[0]}, r0")
            out(f"mul {SPARE}, {high}", f"add {product[i + 1]}, r0", f"adc {product[i + 2]}, r1")
        _fold127(out, product[16:])
        out(*(f"st X+, {r}" for r in VALUE[:16]))
        out(f"dec {lanes}", "breq 2f", "rjmp 1b", "2:")


def _hadamard127(out: Listing) -> None:
    stages = (
        ("Y", "Z", [("sub", 1, 0), ("add", 2, 3), ("sub", 2, 3), ("add", 0, 1)]),
        ("Z", "Y", [("add", 0, 1), ("sub", 0, 1), ("sub", 2, 3), ("add", 2, 3)]),
    )
    with procedure(out, "hc_fe127_hadamard"):
        out("movw r28, r24", "movw r30, r22", f"clr {ZERO}")
        for source, target, steps in stages:
            for lane, (operation, a, b) in enumerate(steps):
                _combine(out, operation, 16, (source, 16 * a), (source, 16 * b))
                _wrap127(out, operation)
                out(*(f"std {target}+{16 * lane + i}, {r}" for i, r in enumerate(VALUE[:16])))


def _reduce160(out: Listing) -> None:
    """Montgomery's reduction. As p = -1 mod 256, each low byte q just adds 200 q, 19 bytes up."""
    factor, last_q, carry = "r25", "r26", "r27"
    out(f"ldi {factor}, 200", "ldd r0, Z+1", f"mul r0, {factor}", f"ldd {last_q}, Z+20")
    out(f"add {last_q}, r0", f"mov {carry}, r1", f"adc {carry}, {ZERO}")
    for i, r in enumerate(VALUE[:19], start=1):
        out(f"ldd r0, Z+{1 + i}" if i < 19 else f"mov r0, {last_q}", f"mul r0, {factor}")
        out(f"ldd {r}, Z+{20 + i}", f"add r0, {carry}", f"adc r1, {ZERO}")
        out(f"add {r}, r0", f"adc r1, {ZERO}", f"mov {carry}, r1")
    out(f"ldd {VALUE[19]}, Z+40", f"add {VALUE[19]}, {carry}")
    _wrap160(out, "add")


def _wrap160(out: Listing, operation: str) -> None:
    """Brings VALUE and the carry flag into [0, p), from [0, 2p) or from (-p, p)."""
    if operation == "add":
        out(f"clr {TOP}", f"rol {TOP}", f"ldi {SPARE}, 56", "sec")  # 2^160 - p = 56 * 256^19 + 1
        out.chain("adc", "adc", map("{}, {}".format, [*VALUE, TOP], [*[ZERO] * 19, SPARE, ZERO]))
        out(f"dec {TOP}")
    else:
        out(f"sbc {TOP}, {TOP}")
    out(f"ldi {SPARE}, 199", f"and {SPARE}, {TOP}")
    out.chain("add", "adc", map("{}, {}".format, VALUE, [*[TOP] * 19, SPARE]))
