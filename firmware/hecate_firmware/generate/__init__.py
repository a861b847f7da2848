"""Writes the library's unrolled assembly kernels and its tables."""

from . import avr, avr_aes, cortex_m, msp430, openrisc, tables

_NOTICE = "/* Written by hecate_firmware.generate: change that, not this. */\n"


def sources() -> dict[str, str]:
    """The generated files by name. Each is empty on the processors that it is not for."""
    texts = {
        "avr.S": avr.kernels(),
        "avr_aes.S": avr_aes.kernels(),
        "cortex_m.S": cortex_m.kernels(),
        "msp430.S": msp430.kernels(),
        "openrisc.S": openrisc.kernels(),
        "tables.c": tables.source(),
    }
    return {name: _NOTICE + text for name, text in texts.items()}
