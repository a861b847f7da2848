"""The cores' programs, and the read-only memories in `rtl/generated` that hold them."""

from collections.abc import Iterator
from pathlib import Path

from . import genus2, paper, secp256k1
from .program import Program

BUILDERS = {"kamaraj": paper.build, "secp256k1": secp256k1.build, "genus2": genus2.build}
_FOLDER = Path(__file__).parents[1] / "rtl/generated"
_CONSTANT_BITS = {"secp256k1": 256, "genus2": 128}
_PER_LINE = 3


def memories() -> dict[Path, str]:
    """What each generated file should hold."""
    return {
        _FOLDER / f"hecate_{name}_rom.sv": "\n".join(_module(name, build())) + "\n"
        for name, build in BUILDERS.items()
    }


def _module(name: str, program: Program) -> Iterator[str]:
    bits = _CONSTANT_BITS.get(name)
    yield "// Written by `python -m hardware microcode`: edit hardware/microcode instead."
    yield "`default_nettype none\n"
    yield f"module hecate_{name}_rom ("
    if bits:
        yield "    input  wire logic [  5:0] index_i,"
        yield f"    output logic      [{bits - 1}:0] value_o,"
    yield "    input  wire logic [  9:0] address_i,"
    yield "    output logic      [ 20:0] word_o"
    yield ");"
    if bits:
        yield "  always_comb begin\n    case (index_i)"
        for index, value in enumerate(program.constants):
            yield f"      6'd{index}: value_o = {bits}'h{value:x};"
        yield "      default: value_o = '0;\n    endcase\n  end\n"
    yield "  always_comb begin\n    case (address_i)"
    entries = [f"10'h{at:03x}: word_o = 21'h{word:06x};" for at, word in enumerate(program.words())]
    for start in range(0, len(entries), _PER_LINE):
        yield "      " + " ".join(entries[start : start + _PER_LINE])
    yield "      default: word_o = '0;\n    endcase\n  end"
    yield "endmodule\n\n`default_nettype wire"
