"""Montgomery multiplication and squaring modulo 200 * 256^19 - 1 for OpenRISC.

The processor multiplies only to 32 bits. With twelve limbs of 14 bits a whole column fits in one
register, so a term costs two instructions and no carry. p + 1 is 50 in the top limb, and
R = 2^168 is so far above p that operands below 2p give a result below 2p with no subtraction.
"""

from .listing import Listing, column

LIMBS, BITS, TOP_LIMB = 12, 14, 50
TOTAL, TERM = "r4", "r5"
SCRATCH = [f"r{i}" for i in (6, 7, 8, 11, 12, *range(13, 32, 2))]
CALLERS = [f"r{i}" for i in range(14, 31, 2)]
FRAME = 4 * (len(CALLERS) + LIMBS)


def kernels() -> str:
    out = Listing("HC_OPENRISC")
    _kernel(out, "hc_fe160_mul", square=False)
    _kernel(out, "hc_fe160_square", square=True)
    return out.text()


def _kernel(out: Listing, name: str, square: bool) -> None:
    saved = [] if square else CALLERS
    free = SCRATCH + saved
    with out.function(name):
        out(f"l.addi r1, r1, -{FRAME}", *(f"l.sw {4 * i}(r1), {r}" for i, r in enumerate(saved)))
        a = _load(out, "r4", free)
        b = a if square else _load(out, "r5", free)
        quotients: dict[int, str | None] = {}
        for k in range(2 * LIMBS - 1):
            terms = [(i, j) for i, j in column(k, LIMBS) if i <= j or not square]
            for i, j in terms:
                out(f"l.mul {TERM if k else TOTAL}, {a[i]}, {b[j]}")
                if k:
                    out(f"l.add {TOTAL}, {TOTAL}, {TERM}")
            if square and k % 2 == 0 and k // 2 < LIMBS - 1:
                # From here on this limb meets only higher ones, in terms that count twice.
                out(f"l.add {a[k // 2]}, {a[k // 2]}, {a[k // 2]}")
            if (done := k - LIMBS + 1) >= 0:
                free += sorted({a[done], b[done]})
                if quotients[done] is None:
                    out(f"l.lwz {TERM}, {_slot(done)}")
                out(f"l.muli {TERM}, {quotients[done] or TERM}, {TOP_LIMB}")
                out(f"l.add {TOTAL}, {TOTAL}, {TERM}")
            register = free.pop() if k < LIMBS and free else None
            out(f"l.andi {register or TERM}, {TOTAL}, {2**BITS - 1}")
            quotients[k] = register
            if register is None:
                out(f"l.sw {_slot(k)}, {TERM}" if k < LIMBS else f"l.sh {_limb(k)}, {TERM}")
            out(f"l.srli {TOTAL}, {TOTAL}, {BITS}")
        out(f"l.sh {_limb(2 * LIMBS - 1)}, {TOTAL}")
        out(*(f"l.lwz {r}, {4 * i}(r1)" for i, r in enumerate(saved)))
        out("l.jr r9", f"l.addi r1, r1, {FRAME}")


def _load(out: Listing, pointer: str, free: list[str]) -> list[str]:
    registers = [free.pop() for _ in range(LIMBS)]
    out(*(f"l.lhz {r}, {2 * i}({pointer})" for i, r in enumerate(registers)))
    return registers


def _slot(k: int) -> str:
    return f"{4 * (len(CALLERS) + k)}(r1)"


def _limb(k: int) -> str:
    return f"{2 * (k - LIMBS)}(r3)"
