"""One run of the simulator: one suite on one trace."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _native, _ns3, devices
from ._native import InputError, SimulationError, Trace

__all__ = ["SimulationError", "default_settings", "prepare", "resolve_settings", "simulate"]

Settings = dict[str, Any]


def default_settings() -> Settings:
    """Every key of the simulator and the protocol. `None` stands for unset."""
    return dict(json.loads(_native.default_settings()))


def resolve_settings(trace: Trace, settings: Mapping[str, Any]) -> Settings:
    """Checks the settings, fills in the defaults and places the roadside units."""
    return dict(json.loads(_native.resolve_settings(trace, _to_json(settings))))


def prepare(
    settings: Mapping[str, Any], suites: Sequence[str], device: str | Path | Mapping[str, Any]
) -> devices.Profile:
    """Does what the runs of one comparison share, and gives the device costs for all of them."""
    _adapter(settings)
    profile = devices.load(device, suites)
    for suite in suites:
        devices.require(profile, suite)
    return profile


def simulate(
    trace: Trace,
    settings: Mapping[str, Any],
    suite: str,
    device: devices.Profile,
    *,
    progress: Callable[[float], object] | None = None,
    pcap: Path | None = None,
) -> dict[str, Any]:
    """One of a result's `runs`. Other threads go on meanwhile.

    `progress` gets the share that is done, some 20 times a second. To cancel, raise in it.
    """
    text = _native.simulate(
        trace,
        _to_json(settings),
        suite,
        json.dumps(device),
        progress=progress,
        pcap=pcap,
        ns3=_adapter(settings),
    )
    return dict(json.loads(text))


def is_own(name: object) -> bool:
    """Whether a suite's or protocol's name is a user's file."""
    return isinstance(name, str) and _file_of(name).suffix in (".py", ".toml")


def own_files(settings: Mapping[str, Any], suites: Sequence[str]) -> list[Path]:
    """The user's files that a run with these settings and suites reads."""
    names = [settings.get("protocol", ""), *suites]
    return list(dict.fromkeys(_file_of(name) for name in names if is_own(name)))


def _adapter(settings: Mapping[str, Any]) -> Path | None:
    return _ns3.program() if settings.get("engine") == "ns3" else None


def _file_of(name: str) -> Path:
    file, colon, attribute = name.rpartition(":")
    return Path(file if colon and attribute.isidentifier() else name)


def _to_json(settings: Mapping[str, Any]) -> str:
    for key, value in settings.items():
        try:
            json.dumps(value, allow_nan=False)
        except (TypeError, ValueError):
            raise InputError(f"{key} cannot be {value!r}") from None
    return json.dumps(dict(settings))
