"""The AES-128 block for the ATmega2560, with the state in registers.

The processor has no cache, so reading the S-box takes the same time at every index.
"""

from .avr import VALUE, procedure
from .listing import Listing

STATE = VALUE[:16]
PARITY, FIRST, TERM, MASK, ROUNDS = "r18", "r19", "r20", "r21", "r22"


def kernels() -> str:
    out = Listing("HC_AVR")
    with procedure(out, "hc_aes_encrypt"):
        out("movw r26, r24", "movw r28, r22", "ldi r31, hi8(hc_aes_sbox)", f"ldi {ROUNDS}, 10")
        out(*(f"ldd {r}, Y+{i}" for i, r in enumerate(STATE)), "1:")
        _add_round_key(out)
        _substitute_and_shift(out)
        out(f"dec {ROUNDS}", "brne 2f", "rjmp 3f", "2:")
        _mix_columns(out)
        out("rjmp 1b", "3:")
        _add_round_key(out)
        out(*(f"std Y+{i}, {r}" for i, r in enumerate(STATE)))
    return out.text()


def _add_round_key(out: Listing) -> None:
    for r in STATE:
        out("ld r0, X+", f"eor {r}, r0")


def _substitute_and_shift(out: Listing) -> None:
    for cycle in ([0], [4], [8], [12], [1, 5, 9, 13], [2, 10], [6, 14], [3, 15, 11, 7]):
        targets = [STATE[i] for i in cycle]
        sources = [*targets[1:], FIRST] if len(cycle) > 1 else targets
        if len(cycle) > 1:
            out(f"mov {FIRST}, {targets[0]}")
        for target, source in zip(targets, sources, strict=True):
            out(f"mov r30, {source}", f"lpm {target}, Z")


def _mix_columns(out: Listing) -> None:
    """Each byte gains the column's parity and twice its sum with the next byte."""
    for start in range(0, 16, 4):
        column = STATE[start : start + 4]
        out(f"mov {FIRST}, {column[0]}")
        out.chain("mov", "eor", (f"{PARITY}, {r}" for r in column))
        for r, following in zip(column, [*column[1:], FIRST], strict=True):
            out(f"mov {TERM}, {r}", f"eor {TERM}, {following}", f"lsl {TERM}")
            out(f"sbc {MASK}, {MASK}", f"andi {MASK}, 0x1b")
            out(*(f"eor {r}, {term}" for term in (TERM, MASK, PARITY)))
