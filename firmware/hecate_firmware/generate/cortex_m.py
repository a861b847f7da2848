"""Kernels modulo 2^127 - 1 for the Cortex-M4 and M7, on four 32-bit words.

`umaal lo, hi, a, b` computes a b + lo + hi, which never overflows two words.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .listing import Listing, column


def kernels() -> str:
    out = Listing("HC_CORTEX_M")
    out(".syntax unified", ".thumb")
    _multiply(out)
    _square(out)
    _scale(out)
    _hadamard(out)
    a, b = _span(3, 4), _span(7, 4)
    for operation in ("add", "sub"):
        with out.function(f"hc_fe127_{operation}"), _saved(out):
            out(f"ldm r1, {_set(a)}", f"ldm r2, {_set(b)}")
            if operation == "add":
                _add(out, a, b, "r1", "r2")
            else:
                _subtract(out, a, a, b, "r1")
            out(f"stm r0, {_set(a)}")
    return out.text()


@contextmanager
def _saved(out: Listing) -> Iterator[None]:
    out("push {r4-r11, lr}")
    yield
    out("pop {r4-r11, pc}")


def _span(first: int, count: int) -> list[str]:
    return [f"r{first + i}" for i in range(count)]


def _number(register: str) -> int:
    return int(register[1:])


def _set(registers: Sequence[str]) -> str:
    assert list(registers) == sorted(registers, key=_number), "a register list must ascend"
    return "{" + ", ".join(registers) + "}"


def _product(out: Listing, a: Sequence[str], b: Sequence[str], free: list[str]) -> list[str]:
    """The eight words of a b in 16 instructions. Short of registers, it pushes the lowest three."""
    spill = len(free) < 8
    words: list[str] = []
    pending: list[str] = []
    for k in range(7):
        carried = []
        for i, j in column(k, 4):
            instruction, source = ("umaal", pending) if len(pending) > 1 else ("umull", free)
            source.sort(key=_number)
            low, high = source.pop(0), source.pop(0)
            out(f"{instruction} {low}, {high}, {a[i]}, {b[j]}")
            pending.append(low)
            carried.append(high)
        words += pending
        pending = carried
        if spill and k == 2:
            out(f"push {_set(words)}")
            free += words
    return words + pending


def _fold(
    out: Listing, value: Sequence[str], terms: Sequence[str], factor: str, carry: str, last: str
) -> None:
    """value += factor terms, given that the top word of that sum is already in carry:value[3].

    Doing the top word first lets what lies above bit 127 enter as the lowest word's carry. The
    result's top word, at most 2^31 + factor, goes to `last`.
    """
    out(f"lsls {value[3]}, {value[3]}, #1", f"adc {carry}, {carry}, {carry}")
    out(*(f"umaal {value[i]}, {carry}, {terms[i]}, {factor}" for i in range(3)))
    out(f"add {last}, {carry}, {value[3]}, lsr #1")


def _reduce(out: Listing, words: Sequence[str], two: str, carry: str, last: str) -> None:
    out(f"movs {two}, #2", f"movs {carry}, #0", f"umaal {words[3]}, {carry}, {words[7]}, {two}")
    _fold(out, words[:4], words[4:], two, carry, last)


def _multiply(out: Listing) -> None:
    a, b = _span(0, 4), _span(4, 4)
    with out.function("hc_fe127_mul"):
        out("movs r3, #1")
        out.entry("hc_fe127_mul_lanes")
        with _saved(out):
            out("push {r0, r3}", "push {r1, r2}", "1:", "ldrd r8, r9, [sp]")
            out(f"ldm r8!, {_set(a)}", f"ldm r9!, {_set(b)}", "strd r8, r9, [sp]")
            words = _product(out, a, b, [*_span(8, 5), "r14"])
            out(f"pop {_set(a[:3])}")
            _reduce(out, [*a[:3], *words[3:]], "r4", "r5", a[3])
            out("ldrd r4, r5, [sp, #8]", f"stm r4!, {_set(a)}", "subs r5, #1")
            out("strd r4, r5, [sp, #8]", "bne 1b", "add sp, #16")


def _square(out: Listing) -> None:
    """All 16 products: doubling the cross terms would cost more than the six that it saves."""
    a = _span(0, 4)
    with out.function("hc_fe127_square"):
        out("movs r2, #1")
        out.entry("hc_fe127_square_lanes")
        with _saved(out):
            out("add r2, r0, r2, lsl #4", "push {r2}", "mov r14, r0", "mov r12, r1")
            out("1:", f"ldm r12!, {_set(a)}")
            words = _product(out, a, a, _span(4, 8))
            _reduce(out, words, "r0", "r1", "r11")
            out(f"stm r14!, {_set([*words[:3], 'r11'])}", "ldr r0, [sp]", "cmp r0, r14")
            out("bne 1b", "add sp, #4")


def _scale(out: Listing) -> None:
    a = _span(4, 4)
    with out.function("hc_fe127_scale_lanes"), _saved(out):
        out("1:", f"ldm r1!, {_set(a)}", "ldrh r8, [r2], #2", f"umull {a[3]}, r9, {a[3]}, r8")
        out("sub r8, #1")  # a k = a + a (k - 1)
        _fold(out, a, a, "r8", "r9", a[3])
        out(f"stm r0!, {_set(a)}", "subs r3, #1", "bne 1b")


def _add(out: Listing, a: Sequence[str], b: Sequence[str], one: str, carry: str) -> None:
    out(f"mov {one}, #1", f"mov {carry}, #0", f"umaal {a[3]}, {carry}, {b[3]}, {one}")
    _fold(out, a, b, one, carry, a[3])


def _subtract(
    out: Listing, result: Sequence[str], a: Sequence[str], b: Sequence[str], mask: str
) -> None:
    """A borrow is worth 2. Paying it can borrow again, and then the low word absorbs it."""
    out.chain("subs", "sbcs", map("{}, {}, {}".format, result, a, b))
    out(f"sbc {mask}, {mask}, {mask}", f"adds {result[0]}, {result[0]}, {mask}, lsl #1")
    out(*(f"adcs {r}, {r}, {mask}" for r in result[1:]))
    out(f"adc {mask}, {mask}, #0", f"add {result[0]}, {result[0]}, {mask}, lsl #1")


def _hadamard(out: Listing) -> None:
    """Four butterflies in place, through the scratch vector."""
    a, b, difference = _span(2, 4), _span(6, 4), ["r10", "r11", "r12", "r14"]

    def store(base: str, lane: int, value: Sequence[str]) -> None:
        for half in (0, 2):
            out(f"strd {value[half]}, {value[half + 1]}, [{base}, #{16 * lane + 4 * half}]")

    def butterfly(source: str, target: str, plus: int, minus: int, flip: bool = False) -> None:
        out(f"ldm {source}, {_set(a + b)}")
        left, right = (b, a) if flip else (a, b)
        # Every register is taken, so the difference borrows one of the pointers for its mask.
        other = "r1" if target == "r0" else "r0"
        _subtract(out, difference, left, right, other)
        store(target, minus, difference)
        _add(out, a, b, "r10", "r11")
        store(target, plus, a)

    with out.function("hc_fe127_hadamard"), _saved(out):
        out("add r2, r0, #32", "add r3, r1, #32", "push {r0-r3}")
        butterfly("r0", "r1", plus=3, minus=0, flip=True)
        out("ldr r0, [sp, #8]")
        butterfly("r0", "r1", plus=1, minus=2)
        out("ldr r0, [sp]")
        butterfly("r1", "r0", plus=0, minus=1)
        out("ldr r1, [sp, #12]")
        butterfly("r1", "r0", plus=3, minus=2)
        out("add sp, #16")
