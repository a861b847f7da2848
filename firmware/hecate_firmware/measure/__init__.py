"""Measures the emulated devices, and writes the figures that ship with Hecate."""

import json
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .. import build
from . import curves, profiles
from .figures import Results

PACKAGE = build.ROOT.parent / "python/hecate"
SHIPPED = PACKAGE / "reproduce/_firmware.json"

_BOARDS = ("atmega2560", "cortex-m4", "cortex-m7")
_NODES = ("msp430f1611", "openrisc")
PARTS: dict[str, tuple[Callable[[str, int], Results], tuple[str, ...]]] = {
    "hecc2": (curves.hecc2, (*_BOARDS, *_NODES)),
    "edwards": (curves.edwards, (*_BOARDS, *_NODES)),
}


def measure(parts: Collection[str], targets: Collection[str] = (), secrets: int = 3) -> Results:
    """The figures by part and target; without `targets`, for all."""
    jobs = [(p, t) for p in parts for t in PARTS[p][1] if not targets or t in targets]
    for target in sorted({target for _, target in jobs} & build.TARGETS.keys()):
        build.library(target)
    results: Results = {"format": 1}
    for part in parts:
        names = [target for each, target in jobs if each == part]
        with ThreadPoolExecutor(2) as pool:
            figures = pool.map(PARTS[part][0], names, [secrets] * len(names))
            results[part] = dict(zip(names, figures, strict=True))
    return results


def shipped_files(results: Results) -> dict[Path, str]:
    """The text of each file that the full results go into."""
    files = {SHIPPED: json.dumps(results, indent=1) + "\n"}
    for name in profiles.PROCESSORS:
        files[PACKAGE / f"devices/{name}.toml"] = profiles.profile(name, results["hecc2"])
    return files
