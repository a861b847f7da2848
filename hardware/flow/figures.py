"""The measurements that ship with the Python package."""

import json
import os
from typing import Any

from .designs import CORES, HOME

PATH = HOME.parent / "python/hecate/reproduce/kamaraj2024.json"
FORMAT = 1


def load() -> dict[str, dict[str, Any]]:
    """For each core, what is known of `simulation`, `series7` and `ecp5`."""
    return dict(json.loads(PATH.read_text(encoding="utf-8"))["cores"]) if PATH.exists() else {}


def save(core: str, kind: str, result: dict[str, Any]) -> None:
    """Replaces one measurement and keeps the rest."""
    known = load()
    known.setdefault(core, {})[kind] = result
    cores = {name: dict(sorted(known[name].items())) for name in CORES if name in known}
    partial = PATH.with_suffix(f".{os.getpid()}")
    partial.write_text(json.dumps({"format": FORMAT, "cores": cores}, indent=1) + "\n")
    partial.replace(PATH)
