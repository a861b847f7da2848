"""The two curves, and the little arithmetic that their tables need."""

from math import prod

P127 = 2**127 - 1
G2_ORDER = 0x3FFFFFFFFFFFFFFFCCB2967DF38AD6B2D3D8036065EAB00B88CF4B47BF3FA43
LAMBDA = 0x15555555555555555555555555555552
MU = 0x73E334FBB315130E05A505C31919A746
NU = 0x552AB1B63BF799716B5806482D2D21F3
ROOTS = (0, 1, LAMBDA, MU, NU)

Divisor = tuple[int, int, int, int]
"""u0, u1, v0, v1"""

G2_GENERATOR: Divisor = (
    28809586776273076571021284826381049483,
    9669617280622032590348567934359093105,
    570443020488095700031027341587866381,
    20201866027395557817412489705156651962,
)

P160 = 200 * 256**19 - 1
EDWARDS_ORDER = 0x31FFFFFFFFFFFFFFFFFFF2B53704494B52EF4695
EDWARDS_GENERATOR = (
    0x1898E48D78FF84B21E5E96205B4F6BC0B287CAEE,
    0x7CD368E5542AA7F0A6E3199926C006D0B47251B6,
)


def quintic() -> list[int]:
    """The coefficients of f, lowest first."""
    f = [1]
    for root in ROOTS:
        f = [(below - root * here) % P127 for below, here in zip([0, *f], [*f, 0], strict=True)]
    return f


F = quintic()


def to_kummer() -> list[list[int]]:
    """The matrix from (1, u1, u0, k) to squared theta coordinates, the first of them negated."""
    products = (MU, LAMBDA * NU, NU, LAMBDA * MU)
    sums = (LAMBDA + NU, 1 + MU, LAMBDA + MU, 1 + NU)
    return [
        [theta * entry % P127 for entry in (m * s, m, -s, -1)]
        for theta, m, s in zip((11, 22, 19, 3), products, sums, strict=True)
    ]


def adjugate(matrix: list[list[int]]) -> list[list[int]]:
    """The inverse of a 4 by 4 matrix up to a factor, which projective points do not notice."""

    def minor(row: int, column: int) -> int:
        m = [r[:column] + r[column + 1 :] for i, r in enumerate(matrix) if i != row]
        return sum(
            way * prod(m[i][(start + way * i) % 3] for i in range(3))
            for start in range(3)
            for way in (1, -1)
        )

    return [[(-1) ** (i + j) * minor(j, i) % P127 for j in range(4)] for i in range(4)]


def negate(d: Divisor) -> Divisor:
    return d[0], d[1], -d[2] % P127, -d[3] % P127


def add(first: Divisor, second: Divisor) -> Divisor:
    """The sum or double in the general case, by the affine formulas of Costello and Lauter."""
    (r, q, t, s), (r2, q2, t2, s2) = first, second
    if first == second:
        k1 = 3 * q * q - 2 * r + F[3] - 2 * F[4] * q
        k0 = s * s + q * (q * q - 4 * r + F[3]) - F[4] * (q * q - 2 * r) - F[2]
        m, n = q * s - t, r * s
        a, b, c = k0 * m + k1 * n, 2 * (m * t - n * s), k0 * s + k1 * t
    else:
        m, n = q2 * (q - q2) - (r - r2), r2 * (q - q2)
        a, b = (t - t2) * m - n * (s - s2), (r - r2) * m - n * (q - q2)
        c = (q - q2) * (t - t2) - (r - r2) * (s - s2)
    over_b, over_c = pow(b, -1, P127), pow(c, -1, P127)
    x, y = a * over_c % P127, b * over_c % P127
    q3 = (q - q2 + 2 * x - y * y) % P127
    r3 = ((q - q2) * x + x * x + (q + q2 - F[4]) * y * y - (s + s2) * y) % P127
    s3 = ((r - r3) * c + (q - q3) * (a - q3 * c)) * over_b - s
    t3 = ((r - r3) * a - r3 * (q - q3) * c) * over_b - t
    return r3, q3, t3 % P127, s3 % P127
