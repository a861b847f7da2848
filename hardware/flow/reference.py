"""secp256k1 as libsecp256k1 computes it. A point is (x, y), and (0, 0) is infinity."""

import ctypes
from ctypes.util import find_library
from functools import cache

from .designs import ToolError
from .driver import Numbers

ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
INFINITY = (0, 0)
_CONTEXT_SIGN_AND_VERIFY = 0x301
_UNCOMPRESSED = 2


def multiply_base(scalar: int) -> Numbers:
    """scalar G."""
    key = ctypes.create_string_buffer(64)
    made = _call("ec_pubkey_create", key, (scalar % ORDER).to_bytes(32, "big"))
    return _point(key) if made else INFINITY


def multiply(scalar: int, point: Numbers) -> Numbers:
    """scalar point."""
    if point == INFINITY:
        return INFINITY
    key = _key(point)
    made = _call("ec_pubkey_tweak_mul", key, (scalar % ORDER).to_bytes(32, "big"))
    return _point(key) if made else INFINITY


def add(first: Numbers, second: Numbers) -> Numbers:
    """first + second."""
    keys = [_key(point) for point in (first, second) if point != INFINITY]
    if not keys:
        return INFINITY
    total = ctypes.create_string_buffer(64)
    terms = (ctypes.c_void_p * len(keys))(*map(ctypes.addressof, keys))
    made = _call("ec_pubkey_combine", total, terms, ctypes.c_size_t(len(keys)))
    return _point(total) if made else INFINITY


def _key(point: Numbers) -> "ctypes.Array[ctypes.c_char]":
    key = ctypes.create_string_buffer(64)
    data = b"\4" + b"".join(coordinate.to_bytes(32, "big") for coordinate in point)
    if not _call("ec_pubkey_parse", key, data, ctypes.c_size_t(65)):
        raise ValueError("the point is not on secp256k1")
    return key


def _point(key: "ctypes.Array[ctypes.c_char]") -> Numbers:
    data = ctypes.create_string_buffer(65)
    _call("ec_pubkey_serialize", data, ctypes.byref(ctypes.c_size_t(65)), key, _UNCOMPRESSED)
    return int.from_bytes(data.raw[1:33], "big"), int.from_bytes(data.raw[33:], "big")


def _call(name: str, *arguments: object) -> int:
    library, context = _library()
    return int(getattr(library, f"secp256k1_{name}")(context, *arguments))


@cache
def _library() -> tuple[ctypes.CDLL, ctypes.c_void_p]:
    path = find_library("secp256k1")
    if path is None:
        raise ToolError("libsecp256k1 is not installed; see docs/hardware.md")
    library = ctypes.CDLL(path)
    library.secp256k1_context_create.restype = ctypes.c_void_p
    return library, ctypes.c_void_p(library.secp256k1_context_create(_CONTEXT_SIGN_AND_VERIFY))
