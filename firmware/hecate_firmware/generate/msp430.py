"""Field kernels for an MSP430 with the 16-bit multiplier, on 16-bit words.

Arguments arrive in r12, r13 and r14; r4 to r10 are the caller's. Products go to the stack, from
which a reduction reads them. Interrupt handlers must leave the multiplier alone.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from .listing import Listing, column, cross_terms

MPY, MAC, OP2, RESLO, RESHI, SUMEXT = (f"&{0x130 + offset:#x}" for offset in (0, 4, 8, 10, 12, 14))
VALUE = [f"r{i}" for i in range(4, 14)]
TOP = "r15"


def kernels() -> str:
    out = Listing("HC_MSP430")
    for field, size, reduce, wrap in (
        ("fe127", 8, _reduce127, _wrap127),
        ("fe160", 10, _reduce160, _wrap160),
    ):
        for operation, multiply in (("mul", _product), ("square", _square)):
            with _kernel(out, f"hc_{field}_{operation}", size, frame=4 * size):
                multiply(out, size)
                reduce(out)
        for operation in ("add", "sub"):
            with _kernel(out, f"hc_{field}_{operation}", size):
                out.chain(operation, f"{operation}c", (f"@r14+, {r}" for r in VALUE[:size]))
                wrap(out, operation)
    with _kernel(out, "hc_fe127_scale", 8):
        out(f"mov r14, {MPY}", f"clr {TOP}", "clrc")
        for r in VALUE[:8]:
            out(f"mov {r}, {OP2}", f"mov {RESLO}, {r}", f"addc {TOP}, {r}", f"mov {RESHI}, {TOP}")
        out(f"adc {TOP}")
        _fold127(out)
    return out.text()


@contextmanager
def _kernel(out: Listing, name: str, size: int, frame: int = 0) -> Iterator[None]:
    """Loads the first operand into VALUE, and at the end stores VALUE as the result."""
    with out.function(name):
        out(*(f"push {r}" for r in [*VALUE[:7], "r12"]))
        if frame:
            out(f"sub #{frame}, r1")
        out(*(f"mov @r13{'' if r == 'r13' else '+'}, {r}" for r in VALUE[:size]))
        yield
        if frame:
            out(f"add #{frame}, r1")
        out("pop r14", *(f"mov {r}, {2 * i}(r14)" for i, r in enumerate(VALUE[:size])))
        out(*(f"pop {r}" for r in reversed(VALUE[:7])), "ret")


def _word(k: int) -> str:
    return f"{2 * k}(r1)"


def _next_column(out: Listing, k: int, carried: bool) -> None:
    out(f"mov {RESLO}, {_word(k)}", f"mov {RESHI}, {RESLO}")
    out(f"mov {TOP}, {RESHI}" if carried else f"clr {RESHI}")


def _product(out: Listing, size: int) -> None:
    """Product scanning on the multiplier's accumulator, with its carries counted in TOP."""
    position, last = 0, 2 * size - 2
    for k in range(last + 1):
        terms = column(k, size)
        if rewind := position - terms[0][1]:
            out(f"sub #{2 * rewind}, r14")
        for n, (i, j) in enumerate(terms):
            out(f"mov {VALUE[i]}, {MAC if k else MPY}")
            out(".word 0x4eb2, 0x138")  # mov @r14+, OP2, which LLVM's assembler does not know
            if 0 < k < last:
                out(f"{'add' if n else 'mov'} {SUMEXT}, {TOP}")
            position = j + 1
        if k < last:
            _next_column(out, k, carried=k > 0)
    out(f"mov {RESLO}, {_word(last)}", f"mov {RESHI}, {_word(last + 1)}")


def _square(out: Listing, size: int) -> None:
    """The cross terms once; then a pass that doubles them and one that adds the squares."""
    last, held = 2 * size - 3, -1
    for k in range(1, last + 1):
        terms = sorted(cross_terms(k, size), key=lambda term: held not in term)
        for n, term in enumerate(terms):
            # The multiplier keeps its first operand, so pick one that the next column can use.
            if held not in term:
                held = term[k >= size]
                out(f"mov {VALUE[held]}, {MAC if k > 1 else MPY}")
            out(f"mov {VALUE[k - held]}, {OP2}")
            if k == 1:
                held = -1
            elif k < last:
                out(f"{'add' if n else 'mov'} {SUMEXT}, {TOP}")
        if k < last:
            _next_column(out, k, carried=k > 1)
    out(f"mov {RESLO}, {_word(last)}", f"mov {RESHI}, {_word(last + 1)}")
    out(f"clr {_word(0)}", f"clr {_word(last + 2)}")
    out.chain("add", "addc", (f"{_word(k)}, {_word(k)}" for k in range(1, 2 * size)))
    for i, r in enumerate(VALUE[:size]):
        out(f"mov {r}, {MPY}", f"mov {r}, {OP2}")
        out(f"addc {RESLO}, {_word(2 * i)}", f"addc {RESHI}, {_word(2 * i + 1)}")


def _fold127(out: Listing) -> None:
    """Moves everything from bit 127 up, of VALUE and TOP above it, to the bottom."""
    out(f"mov {VALUE[7]}, r14", "rla r14", f"rlc {TOP}", f"and #0x7fff, {VALUE[7]}")
    out(f"add {TOP}, {VALUE[0]}", *(f"adc {r}" for r in VALUE[1:8]))


def _wrap127(out: Listing, operation: str) -> None:
    if operation == "add":
        out(f"clr {TOP}", f"adc {TOP}")
        _fold127(out)
        return
    # A borrow is worth 2. Paying it can borrow again, and then the low word absorbs it.
    pay = (f"subc {TOP}, {TOP}", f"and #2, {TOP}", f"sub {TOP}, {VALUE[0]}")
    out(*pay, *(f"sbc {r}" for r in VALUE[1:8]), *pay)


def _reduce127(out: Listing) -> None:
    """low + 2 high, folded."""
    out(*(f"mov {_word(8 + i)}, {r}" for i, r in enumerate(VALUE[:8])), f"clr {TOP}")
    out.chain("rla", "rlc", [*VALUE[:8], TOP])
    out.chain("add", "addc", (f"{_word(i)}, {r}" for i, r in enumerate(VALUE[:8])))
    out(f"adc {TOP}")
    _fold127(out)


def _reduce160(out: Listing) -> None:
    """Montgomery's reduction. As p = -1 mod 2^16, each low word q adds 0xc800 q, nine words up."""
    out(f"mov #0xc800, {MPY}")
    for i, r in enumerate(VALUE):
        out(f"mov {_word(i)}, {OP2}")
        out(f"addc {RESLO}, {VALUE[i - 1]}" if i else f"add {RESLO}, {_word(9)}")
        out(f"mov {RESHI}, {r}")
    out(f"adc {VALUE[9]}")
    out.chain("add", "addc", (f"{_word(10 + i)}, {r}" for i, r in enumerate(VALUE)))
    _wrap160(out, "add")


def _wrap160(out: Listing, operation: str) -> None:
    """Brings VALUE and the carry flag into [0, p), from [0, 2p) or from (-p, p)."""
    if operation == "add":
        out(f"mov #-1, {TOP}", f"adc {TOP}")
        # 2^160 - p = 0x3800 * 2^144 + 1
        out(f"inc {VALUE[0]}", *(f"adc {r}" for r in VALUE[1:9]), f"addc #0x3800, {VALUE[9]}")
        out(f"adc {TOP}")
    else:
        out(f"subc {TOP}, {TOP}")
    out("mov #0xc7ff, r14", f"and {TOP}, r14")
    out.chain("add", "addc", map("{}, {}".format, [*[TOP] * 9, "r14"], VALUE))
