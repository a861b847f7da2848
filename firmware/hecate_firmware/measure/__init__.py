"""Measures the emulated devices, and writes the figures that ship with Hecate."""

import json
from collections.abc import Callable, Collection
from pathlib import Path

from .. import build
from . import curves, profiles, protocols, report
from .figures import Results

PACKAGE = build.ROOT.parent / "python/hecate"
SHIPPED = PACKAGE / "reproduce/_firmware.json"
PAGE = build.ROOT.parent / "docs/firmware.md"

_BOARDS = ("atmega2560", "cortex-m4", "cortex-m7")
_NODES = ("msp430f1611", "openrisc")
PARTS: dict[str, tuple[Callable[[str, int], Results], tuple[str, ...]]] = {
    "hecc2": (curves.hecc2, (*_BOARDS, *_NODES)),
    "edwards": (curves.edwards, (*_BOARDS, *_NODES)),
    "eap": (protocols.eap, protocols.METHODS),
    "messenger": (protocols.messenger, ("atmega2560", "cortex-m7")),
}


def measure(parts: Collection[str], targets: Collection[str] = (), secrets: int = 3) -> Results:
    """The figures by part and target; without `targets`, for all."""
    results: Results = {"format": 1}
    for part in parts:
        function, names = PARTS[part]
        results[part] = {n: function(n, secrets) for n in names if not targets or n in targets}
    return results


def shipped_files(results: Results) -> dict[Path, str]:
    """The text of each file that the full results go into."""
    files = {SHIPPED: json.dumps(results, indent=1) + "\n"}
    files[PAGE] = report.refresh(PAGE.read_text(encoding="utf-8"), results)
    for name in profiles.PROCESSORS:
        files[PACKAGE / f"devices/{name}.toml"] = profiles.profile(name, results["hecc2"])
    return files
