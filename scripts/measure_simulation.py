"""Measures the figures in docs/simulation.md.

    python scripts/measure_simulation.py [agreement] [speed] [scaling]

Each run has a process of its own. Times are CPU seconds, ns-3's included, for the run alone:
making the traffic and drawing a report are left out.
"""

import multiprocessing
import resource
import sys
from statistics import mean
from typing import Any

from hecate import devices, engine, traffic

SUITE = "hecc2"
SEEDS = (1, 2, 3)


def measure(device: devices.Profile, source: str, vehicles: int | None, **keys: Any) -> Any:
    """One run, with its `cpu_s` and `peak_mb`."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_run, (device, source, vehicles, {"seed": 1} | keys))


def agreement(device: devices.Profile) -> None:
    """Both engines on the same moving traffic."""
    for source, vehicles, hz, duration in [
        ("town", None, 1, 20),
        ("grid", 100, 10, 2),
        ("highway", 100, 10, 2),
    ]:
        for name in ("builtin", "ns3"):
            keys = {"engine": name, "beacon_hz": hz, "duration": duration}
            runs = [measure(device, source, vehicles, seed=seed, **keys) for seed in SEEDS]
            figures = [
                f"{part}.{key} {mean(run[part][key] for run in runs):.4f}"
                for part, key in [
                    ("channel", "delivery_ratio"),
                    ("channel", "busy_ratio"),
                    ("joins", "p50_ms"),
                    ("reports", "delivered"),
                ]
            ]
            print(f"{source}, {hz} Hz, {name}:", *figures, flush=True)


def speed(device: devices.Profile) -> None:
    """The built-in engine against ns-3, and against the clock."""
    keys = {"beacon_hz": 10, "duration": 5}
    ours, theirs = (measure(device, "grid", 250, engine=e, **keys) for e in ("builtin", "ns3"))
    _compare("250 vehicles, built-in and ns-3", ours, theirs)
    for run in (ours, theirs):
        print(" ", {key: round(run["channel"][key], 4) for key in ("delivery_ratio", "busy_ratio")})
    city = measure(device, "grid", 1000, beacon_hz=10, duration=30)
    print(f"1,000 vehicles for 30 s: {city['cpu_s']:.1f} s, {city['peak_mb']:.0f} MB", flush=True)


def scaling(device: devices.Profile) -> None:
    """Ten times the vehicles at the same density, and ten times the duration."""
    for source, few, duration in [("grid", 100, 3), ("grid", 1000, 3), ("highway", 300, 2)]:
        keys = {"beacon_hz": 10, "duration": duration}
        runs = [measure(device, source, count, **keys) for count in (few, 10 * few)]
        _compare(f"{source}, {few} and {10 * few} vehicles", *runs)
    runs = [measure(device, "grid", 100, beacon_hz=10, duration=s) for s in (20, 200)]
    _compare("grid, 20 and 200 s", *runs)


def _compare(title: str, first: Any, second: Any) -> None:
    receptions = second["beacons"]["received"] / first["beacons"]["received"]
    print(
        f"{title}: {first['cpu_s']:.2f} and {second['cpu_s']:.2f} s "
        f"({second['cpu_s'] / first['cpu_s']:.1f} times, for {receptions:.1f} times the "
        f"receptions), {first['peak_mb']:.0f} and {second['peak_mb']:.0f} MB",
        flush=True,
    )


def _run(device: devices.Profile, source: str, vehicles: int | None, keys: dict[str, Any]) -> Any:
    demand = traffic.TrafficSettings(vehicles)
    trace = traffic.load(source, demand, duration=keys["duration"], seed=keys["seed"]).trace
    engine.prepare(keys, [SUITE], device)
    before = _cpu_seconds()
    run = engine.simulate(trace, engine.resolve_settings(trace, keys), SUITE, device)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_mb = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return run | {"replay": None, "cpu_s": _cpu_seconds() - before, "peak_mb": peak_mb}


def _cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (agreement, speed, scaling)}
    if not set(sys.argv[1:]) <= parts.keys():
        sys.exit(__doc__)
    host = devices.load("host", [SUITE])
    for part in sys.argv[1:] or parts:
        parts[part](host)
