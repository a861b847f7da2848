"""The curve g2-gs127, and the constants of its Kummer surface in squared theta coordinates.

The curve is Gaudry and Schost's (2012), in the form of Renes, Schwabe, Smith and Batina (2016).
"""

from collections.abc import Sequence

P = 2**127 - 1
LAMBDA = 0x15555555555555555555555555555552
MU = 0x73E334FBB315130E05A505C31919A746
NU = 0x552AB1B63BF799716B5806482D2D21F3
ROOTS = (0, 1, LAMBDA, MU, NU)

# (u0, u1, v0, v1).
G = (
    28809586776273076571021284826381049483,
    9669617280622032590348567934359093105,
    570443020488095700031027341587866381,
    20201866027395557817412489705156651962,
)

THETA = (11, -22, -19, -3)
INVERSE_THETA = (114, -57, -66, -418)  # proportional to 1 / THETA
INVERSE_DUAL = (-833, 2499, 1617, 561)  # proportional to 1 / hadamard(THETA)


def hadamard(point: Sequence[int]) -> list[int]:
    """The transform that the core applies to four products."""
    x, y, z, t = point
    return [x + y + z + t, x + y - z - t, x - y + z - t, x - y - z + t]


def _polynomial() -> list[int]:
    f = [1]
    for root in ROOTS:
        f = [(low - root * high) % P for low, high in zip([0, *f], [*f, 0], strict=True)]
    return f


def _inverse(matrix: Sequence[Sequence[int]]) -> list[list[int]]:
    rows = [[*row, *(int(i == j) for j in range(4))] for i, row in enumerate(matrix)]
    for i in range(4):
        scale = pow(rows[i][i], -1, P)
        pivot = [entry * scale % P for entry in rows[i]]
        rows = [[(a - row[i] * b) % P for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return [row[4:] for row in rows]


F = _polynomial()
"""The curve is y^2 = f(x); lowest degree first."""

_PAIRINGS = (
    (MU, LAMBDA + NU),
    (LAMBDA * NU, 1 + MU),
    (NU, LAMBDA + MU),
    (LAMBDA * MU, 1 + NU),
)
TO_SURFACE = [
    [theta * entry % P for entry in (product * total, product, -total, -1)]
    for theta, (product, total) in zip(THETA, _PAIRINGS, strict=True)
]
"""Takes (1, u1, u0, k) to a divisor's image; k - v1^2 is a polynomial in u0 and u1."""

FROM_TRANSFORM = [hadamard(row) for row in _inverse(TO_SURFACE)]
"""Takes the Hadamard transform of an image back, up to a factor."""
