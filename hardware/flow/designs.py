"""The modules that are built, their parameters and their source files."""

import hashlib
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

HOME = Path(__file__).parents[1]
BUILD = HOME.parent / "build/hardware"


class ToolError(Exception):
    """A tool is missing, or it failed."""


@dataclass(frozen=True)
class Design:
    """A module with values, in Verilog's notation, for some of its parameters."""

    top: str
    parameters: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, top: str, **parameters: int | str) -> "Design":
        """Takes the name without its `hecate_`."""
        values = {
            name: f"1'b{value:d}" if isinstance(value, bool) else str(value)
            for name, value in parameters.items()
        }
        return cls(f"hecate_{top}", tuple(values.items()))

    def sources(self) -> list[Path]:
        """The package, the module and every module that it may use."""
        files = {path.stem: path for path in HOME.glob("rtl/*/*.sv")}
        names = ["hecate_pkg", self.top]
        for name in names:
            used = re.findall(r"^ +(hecate_\w+) ", _code(files[name]), re.MULTILINE)
            names += [module for module in dict.fromkeys(used) if module not in names]
        return [files[name] for name in names]

    def digest(self) -> str:
        """Changes with the design's code and parameters, but not with its comments or layout."""
        words = [repr(self), *("".join(_code(path).split()) for path in self.sources())]
        return hashlib.sha256("\n".join(words).encode()).hexdigest()[:16]


PAPER_VARIANTS = {
    f"{name}{'-pipelined' if pipelined else ''}": Design.of(
        "kamaraj", Ladder=name == "montgomery", Karatsuba=name == "karatsuba", Pipelined=pipelined
    )
    for pipelined in (False, True)
    for name in ("montgomery", "binary", "karatsuba")
}
CORES = {
    **PAPER_VARIANTS,
    "secp256k1": Design.of("secp256k1"),
    "secp256k1-small": Design.of("secp256k1", Rows=2),
    "genus2": Design.of("genus2"),
    "genus2-small": Design.of("genus2", Rows=2),
}


def run(command: Sequence[str | Path], folder: Path | None = None) -> str:
    """Runs a tool and gives all that it printed."""
    try:
        done = subprocess.run(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
    except FileNotFoundError:
        raise ToolError(f"{command[0]} is not installed; see docs/hardware.md") from None
    if done.returncode:
        raise ToolError(f"{command[0]} failed:\n{done.stdout[-4000:]}")
    return done.stdout


@cache
def version(tool: str) -> str:
    """The tool's name and version number."""
    return " ".join(run([tool, "--version"]).split()[:2])


def _code(path: Path) -> str:
    return re.sub(r"//.*", "", path.read_text(encoding="utf-8"))
