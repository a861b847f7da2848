"""The FPGA cores' figures: those that ship, with fresh cycle counts where a checkout allows."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

_SHIPPED = Path(__file__).with_name("kamaraj2024.json")
_FRESH_SCALARS = 8
_WRONG_RESULT = 1


@dataclass(frozen=True)
class Core:
    """What one scalar multiplication costs. Without a stored synthesis, its figures are 0."""

    cycles: int
    least: int
    most: int
    scalars: int
    luts: int
    flip_flops: int
    dsps: int
    path_ns: float
    routed_mhz: float | None
    routed_on: str

    @property
    def area(self) -> int:
        """In LUTs, with 100 for each DSP."""
        return self.luts + 100 * self.dsps

    @property
    def us(self) -> float:
        """At the logic-only frequency."""
        return self.cycles * self.path_ns / 1000

    @property
    def time_area(self) -> float:
        """In ms × LUTs."""
        return self.us / 1000 * self.area


@dataclass
class Figures:
    """The cores, and a sentence on where their figures came from."""

    cores: dict[str, Core]
    origin: str
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def gather(say: Callable[[str], None]) -> Figures:
    """Synthesis takes too long to repeat here, so its figures are always the stored ones."""
    stored = json.loads(_SHIPPED.read_text(encoding="utf-8"))["cores"]
    figures = Figures(
        {name: _core(kinds) for name, kinds in stored.items() if "simulation" in kinds},
        "These are the measurements that ship with Hecate. In a checkout with Verilator, the cores "
        "are simulated afresh.",
    )
    checkout = _checkout()
    if checkout is None or not shutil.which("verilator"):
        return figures

    say("Simulating the cores; building them takes about a minute the first time")
    command = [sys.executable, "-m", "hardware", "verify", f"--scalars={_FRESH_SCALARS}"]
    done = subprocess.run([*command, *figures.cores], cwd=checkout, capture_output=True, text=True)
    if done.returncode:
        cause = " ".join(done.stderr.rpartition("error: ")[2].split())[:300]
        notes = figures.failures if done.returncode == _WRONG_RESULT else figures.warnings
        notes.append(f"simulating afresh failed, so the cycles are the stored ones: {cause}")
        return figures

    for name, fresh in json.loads(done.stdout).items():
        figures.cores[name] = _core(stored[name] | {"simulation": fresh})
        if any(kind["source"] != fresh["source"] for kind in stored[name].values()):
            figures.warnings.append(f"the {name} core has changed since its figures were stored")
    figures.origin = (
        "The cores were simulated and checked just now. The synthesis figures are the ones that "
        "ship with Hecate."
    )
    return figures


def _checkout() -> Path | None:
    """The repository, if this package or its virtual environment is inside it."""
    folders = Path(__file__).resolve().parents
    return next((root for root in folders if (root / "hardware/flow/exercise.py").exists()), None)


def _core(kinds: Mapping[str, Any]) -> Core:
    simulation, routed = kinds["simulation"], kinds.get("ecp5")
    area = kinds.get("series7", {"luts": 0, "flip_flops": 0, "dsps": 0, "path_ns": 0.0})
    cycles = simulation["commands"]["multiply"]
    return Core(
        cycles=cycles["mean"],
        least=cycles["min"],
        most=cycles["max"],
        scalars=simulation["scalars"],
        luts=area["luts"],
        flip_flops=area["flip_flops"],
        dsps=area["dsps"],
        path_ns=area["path_ns"],
        routed_mhz=routed["mhz"] if routed else None,
        routed_on=f"{routed['part']}, by {routed['tool']}" if routed else "",
    )
