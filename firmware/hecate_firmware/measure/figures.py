"""Counts operations, over several secrets each."""

from typing import Any, NotRequired, TypedDict

from ..emulate import Device

Results = dict[str, Any]
UNITS = {"atmega2560": "cycles", "msp430f1611": "cycles"}


class Figure(TypedDict):
    """One operation on one target."""

    count: int
    """The largest of the runs."""
    runs: int
    spread: int
    """The largest count less the smallest."""
    stack_bytes: int
    modelled_cycles: NotRequired[int]


class Meter:
    """A device that keeps the figures of what it runs."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.figures: dict[str, Figure] = {}

    def __call__(self, name: str, *parts: bytes, key: str = "") -> bytes:
        reply = self.device.run(name, *parts)
        new: Figure = {"count": reply.count, "runs": 0, "spread": 0, "stack_bytes": 0}
        figure = self.figures.setdefault(key or name, new)
        least = min(figure["count"] - figure["spread"], reply.count)
        figure["count"] = max(figure["count"], reply.count)
        figure["spread"] = figure["count"] - least
        figure["runs"] += 1
        figure["stack_bytes"] = max(figure["stack_bytes"], reply.stack)
        if reply.modelled_cycles:
            figure["modelled_cycles"] = reply.modelled_cycles
        return reply.data


def unit(target: str) -> str:
    """What a target's counts are."""
    return UNITS.get(target, "instructions")


def is_traced(target: str) -> bool:
    """OpenRISC is counted from a trace, and the Cortex-M4's cycles are modelled from one."""
    return target in ("openrisc", "cortex-m4")
