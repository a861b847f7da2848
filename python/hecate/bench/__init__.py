"""Timings of this machine. Not part of the public interface: use `hecate bench`."""

import json
import platform
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hecate import _native
from hecate._crypto.suite import native_suite
from hecate._errors import RunError
from hecate._version import version
from hecate.devices._format import CHARGED

FORMAT = 1
ROUNDS = 101
DEFAULT_SUITES = ("ecc", "hecc2", "hecc3")
PEER_SUITES = ("ecc", "ristretto255", "hecc2", "hecc2-full", "hecc3")

Document = dict[str, Any]
Progress = Callable[[float], object]

_HOST_ROUNDS = 15
_HOST_OPERATIONS = (*CHARGED, "kem_keygen", "load_kem_key", "encode", "decode")
_HOST_POWER_W = 5.0


def measure(
    suites: Sequence[str],
    *,
    peers: bool = False,
    rounds: int = ROUNDS,
    operations: Sequence[str] | None = None,
    progress: Progress | None = None,
) -> Document:
    """What `hecate bench --json` prints."""
    native = [native_suite(name) for name in dict.fromkeys(suites)]
    try:
        text = _native.time_cases(
            native, rounds, peers=peers, operations=operations, progress=progress
        )
    except RuntimeError as error:
        raise RunError(str(error)) from None
    facts = ("description", "security_bits", "weak", "note")
    infos = [suite.info() for suite in native]
    return {
        "format": FORMAT,
        "version": version(),
        "processor": processor(),
        "basis": "measured",
        "rounds": rounds,
        "suites": {info["name"]: {fact: info[fact] for fact in facts} for info in infos},
        **json.loads(text),
    }


def host_profile(suites: Sequence[str], groups: Sequence[str] = ()) -> dict[str, Any]:
    """The device profile `host`, measured now."""
    timed = [name for name in suites if name != "none"]
    return device_profile(measure(timed, rounds=_HOST_ROUNDS, operations=_HOST_OPERATIONS), "host")


def device_profile(document: Document, name: str) -> dict[str, Any]:
    """A run of `measure` as a device profile."""
    machine = f"{document['processor']}, {document['backend']} back end"
    machine += "" if document["optimised"] else ", debug build"
    source = f"hecate bench: median of {document['rounds']} rounds on {machine}"
    suites = {suite: {"basis": "measured", "source": source} for suite in document["suites"]}
    for row in document["results"]:
        if row["name"] in suites:
            suites[row["name"]][row["operation"]] = round(row["us"], 4)
    return {
        "format": 1,
        "name": name,
        "description": f"One core of {machine}",
        "power_w": _HOST_POWER_W,
        "power_basis": "modelled",
        "power_source": "assumed for one busy core of a desktop or server processor",
        "suites": suites | {"none": {}},
    }


def processor() -> str:
    """The processor's name, as well as the system knows it."""
    with suppress(OSError):
        text = Path("/proc/cpuinfo").read_text(errors="replace")
        if found := re.search(r"^model name\s*:(.+)", text, re.MULTILINE):
            return " ".join(found[1].split())
    return platform.processor() or platform.machine()
