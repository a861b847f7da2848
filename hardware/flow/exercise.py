"""Runs random scalars through a core, checks each result and counts the cycles."""

import random
from collections.abc import Iterator
from statistics import mean
from typing import Any

import hecate

from . import reference
from .designs import CORES, version
from .driver import Core, Numbers

G2_ORDER = 0x3FFFFFFFFFFFFFFFCCB2967DF38AD6B2D3D8036065EAB00B88CF4B47BF3FA43


class WrongResult(Exception):
    """A core and its reference disagree."""


def exercise(name: str, scalars: int, seed: int) -> dict[str, Any]:
    """Each command's least, mean and greatest count, with a fresh point for every scalar.

    `with_bus` is the mean of a whole driver call: the transfers, the command and any wipe.
    """
    core, rng = Core(CORES[name]), random.Random(seed)
    trial = _genus2_trial if name.startswith("genus2") else _elliptic_trial
    counts: dict[str, list[int]] = {}
    with_bus: dict[str, int] = {}
    began = core.model.time()
    for index in range(scalars):
        for command, got, expected in trial(core, rng):
            if got != expected:
                raise WrongResult(f"{name}: {command} is wrong at scalar {index} of seed {seed}")
            counts.setdefault(command, []).append(core.cycles)
            with_bus[command] = with_bus.get(command, 0) + core.model.time() - began
            began = core.model.time()
    return {
        "commands": {
            command: {
                "min": min(seen),
                "mean": round(mean(seen)),
                "max": max(seen),
                "with_bus": round(with_bus[command] / scalars),
            }
            for command, seen in counts.items()
        },
        "scalars": scalars,
        "tool": version("verilator"),
        "source": CORES[name].digest(),
    }


def coefficients(divisor: hecate.Divisor) -> Numbers:
    """(u0, u1, v0, v1)."""
    return (*divisor.u[:2], *[*divisor.v, 0, 0][:2])


def _elliptic_trial(core: Core, rng: random.Random) -> Iterator[tuple[str, object, object]]:
    scalar, point = rng.getrandbits(256), reference.multiply_base(rng.getrandbits(256))
    product = reference.multiply(scalar, point)
    yield "multiply", core.call("multiply", scalar, point), product
    yield "point_add", core.call("point_add", point, product), reference.add(point, product)


def _genus2_trial(core: Core, rng: random.Random) -> Iterator[tuple[str, object, object]]:
    generator = hecate.Jacobian.named("g2-gs127").generator
    logarithm, scalar, short = rng.randrange(G2_ORDER), rng.getrandbits(250), rng.getrandbits(128)
    base = logarithm * generator
    plain, product = coefficients(base), coefficients(scalar * base)
    yield "multiply_base", core.call("g2_multiply_base", logarithm), plain
    yield "encode", core.call_for_bytes("g2_encode", plain)[:32], bytes(base)
    yield "decode", core.call("g2_decode", bytes(base)), plain
    yield "multiply", core.call("g2_multiply", scalar, plain), product
    yield "multiply_short", core.call("g2_multiply_short", short, plain), coefficients(short * base)
    yield "agree", core.call("g2_agree", scalar, bytes(base))[:2], product[:2]
    yield "add", core.call("g2_add", plain, product), coefficients((scalar + 1) * base)
