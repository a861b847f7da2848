"""The Edwards curve and its signatures, slowly, from the paper's affine formulas."""

import hashlib

from hecate_firmware.generate.curves import EDWARDS_GENERATOR as G
from hecate_firmware.generate.curves import EDWARDS_ORDER as N
from hecate_firmware.generate.curves import P160 as P

HASHES = ("md5", "sha1", "sha256", "sha512")


def pack(*numbers):
    return b"".join(int(number).to_bytes(20, "little") for number in numbers)


def number(data):
    return int.from_bytes(data, "little")


def plus(p, q):
    xx, yy = p[0] * q[0], p[1] * q[1]
    x = (p[0] * q[1] + p[1] * q[0]) * pow(1 + 88 * xx * yy, -1, P)
    return x % P, (yy - 92 * xx) * pow(1 - 88 * xx * yy, -1, P) % P


def times(k, p=G):
    total = (0, 1)
    for bit in bin(k)[2:]:
        total = plus(total, total)
        if bit == "1":
            total = plus(total, p)
    return total


def lift(y):
    """The point with this y and an even x, or None."""
    square = (1 - y * y) * pow(92 - 88 * y * y, -1, P) % P
    x = pow(square, (P + 1) // 4, P)
    return (P - x if x % 2 else x, y) if x * x % P == square else None


def sign(name, a, r, message, base=G):
    """The signature, and y(R)."""
    y = pack(times(r, base)[1])
    h = hashlib.new(name, y + message).digest()
    return pack((r + a * number(h)) % N) + h, y


def verify(name, signature, public, message, b=1):
    """y(R) for R = s B - h b A, if the signature is valid."""
    s, h = number(signature[:20]), signature[20:]
    y = pack(plus(times(s * b % N), times(-number(h) * b % N, lift(number(public))))[1])
    return y if hashlib.new(name, y + message).digest() == h else None
