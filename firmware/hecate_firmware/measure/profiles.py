"""Turns the counts for `hecc2` into the device profiles that ship with Hecate."""

from dataclasses import dataclass

import tomli_w

from .curves import MESSAGE_BYTES
from .figures import Results

_OPERATIONS = (
    *("keygen", "sign", "verify", "agree", "encrypt", "decrypt", "load_key", "base_mul"),
    *("cert_generate", "cert_extract", "cert_receive", "hash", "aead"),
)
_SYMMETRIC = ("hash", "aead")


@dataclass(frozen=True)
class _Processor:
    description: str
    clock_mhz: int
    volts: float
    milliamperes: float
    ecc_source: str
    ecc_cycles: tuple[int, int, int, int]
    """Key generation, agreement, signing and verifying on P-256, without hashing."""


_EMILL = "Emill/P256-Cortex-M4, its author's cycles on a Cortex-M4"
_EMILL_CYCLES = (327_000, 906_000, 375_000, 976_000)
PROCESSORS = {
    "atmega2560": _Processor(
        "An ATmega2560 at 16 MHz, as on the Arduino MEGA 2560. Emulated cycle by cycle.",
        *(16, 5, 20),
        "micro-ecc 541b3a7 at its fastest setting, cycles in simavr",
        (37_210_488, 37_217_353, 41_387_268, 43_541_955),
    ),
    "cortex-m4": _Processor(
        "A Cortex-M4 at 64 MHz. Instructions are counted in an emulator and scaled to cycles.",
        *(64, 3, 4),
        _EMILL,
        _EMILL_CYCLES,
    ),
    "cortex-m7": _Processor(
        "A Cortex-M7 at 480 MHz, as on the Arduino GIGA R1. Every suite is charged a Cortex-M4's "
        "cycles per instruction; a real M7 can issue two at once, and is likely faster.",
        *(480, 3.3, 110),
        _EMILL,
        _EMILL_CYCLES,
    ),
}


def _cost(name: str, operation: str, hecc2: Results) -> dict[str, object]:
    count = hecc2[name]["operations"][operation]["count"]
    length = f", on {MESSAGE_BYTES} bytes" * (operation in ("sign", "verify", *_SYMMETRIC))
    if hecc2[name]["unit"] == "cycles":
        return {"cycles": count, "basis": "measured", "source": f"cycles in simavr{length}"}
    m4 = hecc2["cortex-m4"]["operations"][operation]
    scale = m4["modelled_cycles"] / m4["count"]
    source = f"scaled instructions: {count:,} in QEMU{length}, at {scale:.2f} cycles each"
    return {"cycles": round(count * scale), "basis": "modelled", "source": source}


def profile(name: str, hecc2: Results) -> str:
    """The TOML text, from the results of every target."""
    processor = PROCESSORS[name]
    ours = {operation: _cost(name, operation, hecc2) for operation in _OPERATIONS}
    keygen, agree, sign, verify = processor.ecc_cycles
    quoted = {"base_mul": keygen, "scalar_mul": agree, "keygen": keygen, "agree": agree}
    ecc = {
        operation: {"cycles": cycles, "basis": "quoted", "source": processor.ecc_source}
        for operation, cycles in (quoted | {"sign": sign, "verify": verify}).items()
    }
    table = {
        "format": 1,
        "name": name,
        "description": f"{processor.description} The figures for ecc leave out hashing the message "
        "and decompressing keys; those for hecc2 include both.",
        "clock_mhz": processor.clock_mhz,
        "power_w": round(processor.volts * processor.milliamperes / 1000, 4),
        "power_basis": "modelled",
        "power_source": f"assumed: {processor.milliamperes} mA at {processor.volts} V",
        "suites": {"ecc": ecc | {key: ours[key] for key in _SYMMETRIC}, "hecc2": ours},
    }
    return f"# Written by `python firmware measure`.\n{tomli_w.dumps(table)}"
