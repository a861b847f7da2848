"""What `hecc2` and the Edwards curve cost."""

import random

from .. import build
from ..emulate import Device
from .figures import Meter, Results, is_traced, unit

MESSAGE_BYTES = 100

_CLAIMS = bytes([1, 1]).ljust(27, b"\0")
_SHA256 = b"\2"


def _secrets(rng: random.Random, bits: int, length: int, count: int) -> list[bytes]:
    """A scalar with almost no bit set, one with all of them set, and random ones."""
    extremes = [number.to_bytes(length, "little") for number in (2, 2**bits - 1)]
    return [*extremes, *(rng.randbytes(length) for _ in range(count - 2))]


def hecc2(target: str, secrets: int) -> Results:
    """Every operation of the suite. Those that take a secret run once for each."""
    rng = random.Random(1)
    message = rng.randbytes(MESSAGE_BYTES)
    with Device(target, "genus2", is_traced(target)) as device:
        meter = Meter(device)
        authority = device("keygen", rng.randbytes(48))
        meter("load_key", authority[32:])
        for secret in _secrets(rng, 249, 48, secrets):
            key = meter("keygen", secret)
            meter("base_mul", key[:32])
            meter("ladder", key[:32])
            meter("agree")
            signature = meter("sign", rng.randbytes(16), message)
        device("load_key", key[32:])
        meter("verify", signature, message)
        meter("decrypt", meter("encrypt", rng.randbytes(48))[32:])
        device("load_secret", authority[:32])
        issued = meter("cert_generate", rng.randbytes(16), _CLAIMS)
        device("load_secret", key[:32])
        device("load_key", authority[32:])
        meter("cert_extract", issued[:59])
        meter("cert_receive", issued)
    with Device(target, "symmetric", is_traced(target)) as meter.device:
        for secret in _secrets(rng, 128, 16, secrets):
            meter("hash", _SHA256, b"\0", secret.ljust(MESSAGE_BYTES, b"\0"))
            meter.device("set_key", secret)
            meter("seal", bytes(13), message, key="aead")
    names = ("generate", "load_public", "agree", "sign", "verify", "extract")
    return _results(target, meter, [f"hc_hecc2_{name}" for name in names])


def edwards(target: str, secrets: int) -> Results:
    """The field, both ladders, and signatures with SHA-256 on 20 bytes."""
    rng = random.Random(2)
    with Device(target, "edwards", target == "openrisc") as device:
        meter = Meter(device)
        for secret in _secrets(rng, 157, 36, secrets):
            key, message = meter("keygen", secret), rng.randbytes(20)
            meter("load_key", key[20:])
            meter("field_mul")
            meter("field_square")
            scalar = secret[:19] + bytes([secret[19] % 32])
            meter("scalar_mul", scalar)
            meter("published_ladder", scalar)
            signature = meter("sign", _SHA256, b"\0", rng.randbytes(36), message)[20:]
        meter("verify", _SHA256, b"\0", signature, message)
        meter("verify_by_ladders", _SHA256, b"\0", signature, message)
    names = ("generate", "load_public", "multiply", "sign", "verify")
    return _results(target, meter, [f"hc_edwards_{name}" for name in names])


def _results(target: str, meter: Meter, functions: list[str]) -> Results:
    flash, ram = build.size_of(target, functions)
    sizes = {"flash_bytes": flash, "static_ram_bytes": ram}
    return {"unit": unit(target), **sizes, "operations": meter.figures}
