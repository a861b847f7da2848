"""Builds the example program."""

from pathlib import Path

from .designs import BUILD, CORES, HOME, run
from .simulate import C_FLAGS, build


def build_example() -> Path:
    """The program, linked with the driver and the simulated constant-time secp256k1 core."""
    model, program = build(CORES["secp256k1"]) / "libmodel.so", BUILD / "v2x"
    sources = [HOME / "example/v2x.c", HOME / "driver/hecate_hw.c"]
    includes = [f"-I{HOME / folder}" for folder in ("driver", "bench")]
    run(["gcc", *C_FLAGS, *includes, *sources, model, "-lcrypto", "-o", program])
    return program
