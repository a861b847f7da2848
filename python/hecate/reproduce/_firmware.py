"""The firmware's figures: those that ship with Hecate, or fresh ones from a checkout."""

import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Figures = dict[str, Any]

SHIPPED = (
    "The figures ship with Hecate; `python firmware measure` in a checkout measures them anew."
)


def shipped() -> Figures:
    """Everything that `python firmware measure` last found."""
    figures: Figures = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))
    return figures


def freshest(arguments: Sequence[str], say: Callable[[str], None]) -> tuple[Figures, str]:
    """The figures that `python firmware measure ARGUMENTS` gives, and where they came from."""
    folder = _checkout()
    if folder is None:
        return shipped(), SHIPPED
    say("Building the firmware and running it in emulators, which takes up to a minute")
    command = [sys.executable, str(folder), "measure", "--json", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2].removeprefix("Error: ").rstrip(".")
        return shipped(), f"Nothing was measured now ({cause}). {SHIPPED}"
    return json.loads(done.stdout), "The firmware was built and measured just now."


def _checkout() -> Path | None:
    """The firmware's folder, if this package or its virtual environment is in the repository."""
    folders = (root / "firmware" for root in Path(__file__).resolve().parents)
    return next((folder for folder in folders if (folder / "hecate_firmware").is_dir()), None)
