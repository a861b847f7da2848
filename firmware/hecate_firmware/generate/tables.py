"""Every constant of the C library, computed from its definition."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce

from . import curves, font
from .curves import P127, P160, Divisor

TEETH, BITS = 5, 250


def source() -> str:
    """The text of tables.c."""
    headers = ("edwards/curve.h", "field/scalar.h", "genus2/formulas.h")
    lines = [f'#include "hecate/{header}"' for header in headers]
    glyphs = _braces(map(_braces, font.glyphs().values()))
    lines.append(f"const uint8_t hc_font[95][9] HC_ROM = {glyphs};")
    return "\n".join([*lines, *_hashes(), *_sbox(), *_orders(), *_genus2(), *_edwards(), ""])


def _braces(items: Iterable[object], between: str = ", ") -> str:
    return "{" + between.join(map(str, items)) + "}"


def _integer_root(number: int, degree: int) -> int:
    root = 0
    for bit in reversed(range(number.bit_length() // degree + 1)):
        if (root | 1 << bit) ** degree <= number:
            root |= 1 << bit
    return root


def _hashes() -> list[str]:
    primes = [n for n in range(2, 410) if all(n % d for d in range(2, n))]

    def fractions(degree: int, count: int) -> list[int]:
        roots = (_integer_root(prime << 64 * degree, degree) for prime in primes[:count])
        return [half for root in roots for half in divmod(root % 2**64, 2**32)]

    tables = {
        "sha256_initial": fractions(2, 8)[::2],
        "sha256_rounds": fractions(3, 64)[::2],
        "sha512_initial": fractions(2, 8),
        "sha512_rounds": fractions(3, 80),
        "md5_rounds": [int(abs(math.sin(i + 1)) * 2**32) for i in range(64)],
    }
    return [
        f"const uint32_t hc_{name}[] HC_ROM = {_braces(map(hex, words))};"
        for name, words in tables.items()
    ]


def _sbox() -> list[str]:
    powers = [1]
    for _ in range(254):
        powers.append(powers[-1] ^ powers[-1] << 1 ^ (powers[-1] >> 7) * 0x11B)
    inverse = {0: 0} | {power: powers[-i] for i, power in enumerate(powers)}
    box = [
        reduce(int.__xor__, (inverse[x] * 0x101 >> turn for turn in range(4, 9)), 0x63) & 0xFF
        for x in range(256)
    ]
    declaration = "const uint8_t hc_aes_sbox[] HC_ROM __attribute__((aligned(256), used))"
    return ["#if HC_AVR", f"{declaration} = {_braces(box)};", "#endif"]


def _orders() -> list[str]:
    lines = []
    for name, n, size in (("g2", curves.G2_ORDER, 32), ("edwards", curves.EDWARDS_ORDER, 20)):
        numbers = (_braces(x.to_bytes(size, "little")) for x in (n, *_powers_of_r(8 * size, n)))
        fields = _braces([*numbers, hex(-pow(n, -1, 2**32) % 2**32), size])
        lines.append(f"const hc_order hc_{name}_order = {fields};")
    return lines


def _powers_of_r(bits: int, modulus: int) -> tuple[int, int]:
    return 2**bits % modulus, 4**bits % modulus


def _words(number: int, count: int = 4) -> str:
    words = (number >> 32 * i & 0xFFFFFFFF for i in range(count))
    return _braces([_braces(f"HC_WORDS({word:#x}ul)" for word in words)])


def _elements(numbers: Sequence[int]) -> str:
    return _braces(map(_words, numbers))


def _comb(combs: int) -> str:
    multiples = [curves.G2_GENERATOR]
    while len(multiples) < BITS:
        multiples.append(curves.add(multiples[-1], multiples[-1]))
    teeth = multiples[:: BITS // (TEETH * combs)]
    tables = []
    for start in range(0, len(teeth), TEETH):
        entries: list[Divisor] = [teeth[start + TEETH - 1]]
        for tooth in teeth[start : start + TEETH - 1]:
            entries = [curves.add(e, t) for t in (curves.negate(tooth), tooth) for e in entries]
        tables.append(_braces(map(_elements, entries), ",\n"))
    return f"const hc_divisor hc_g2_comb[HC_COMBS][16] HC_ROM = {_braces(tables)};"


def _genus2() -> list[str]:
    there = curves.to_kummer()
    back = curves.adjugate(there)
    return [
        f"const hc_fe127 hc_g2_f[5] = {_elements(curves.F[:5])};",
        f"const hc_fe127 hc_g2_roots[4] = {_elements(curves.ROOTS[:4])};",
        f"const hc_fe127 hc_g2_half = {_words(pow(2, -1, P127))};",
        f"const hc_fe127 hc_g2_to_kummer[4][4] HC_ROM = {_braces(map(_elements, there))};",
        f"const hc_fe127 hc_g2_from_kummer[4][4] HC_ROM = {_braces(map(_elements, back))};",
        *("#if HC_COMBS == 2", _comb(2), "#elif HC_COMBS == 10", _comb(10), "#endif"),
    ]


def _edwards() -> list[str]:
    def constants(bits: int) -> list[str]:
        r, r_squared = _powers_of_r(bits, P160)

        def spell(number: int) -> str:
            limbs = _braces([_braces(number >> 14 * i & 0x3FFF for i in range(12))])
            return _words(number, 5) if bits == 160 else limbs

        generator = _braces(spell(c * r % P160) for c in curves.EDWARDS_GENERATOR)
        return [
            f"const hc_fe160 hc_fe160_one = {spell(r)};",
            f"const hc_fe160 hc_fe160_r_squared = {spell(r_squared)};",
            f"const hc_edwards_affine hc_edwards_generator = {generator};",
        ]

    return ["#if HC_FE160_PACKED", *constants(160), "#else", *constants(168), "#endif"]
