"""Packs the recorded replay for the page, within a fixed size."""

import base64
import gzip
import json
import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from hecate._metrics import Run, label
from hecate._output.page import Block, Widget

# The simulator bounds what it records of each run; these bound the map and the sum.
MAX_BYTES = 4_000_000
_MAX_ROAD_POINTS = 60_000

_Polyline = Sequence[Sequence[float]]


def blocks(runs: Sequence[Run], recorded: Mapping[str, Any] | None, credit: str) -> list[Block]:
    """The player, with as many of the suites as fit."""
    if not recorded:
        return []
    roads = _pack(recorded["roads"])
    size, packed = len(roads), []
    for run in runs:
        data = _pack(_rounded(recorded["runs"][run["suite"]]))
        size += len(data)
        if size > MAX_BYTES:
            break
        packed.append({"label": label(run), "data": data})
    if not packed:
        return ["This run's replay is too large for the page. It is in replay.json."]
    data_for_page = {
        "duration_s": runs[0]["duration_s"],
        "range_m": runs[0]["channel"]["range_m"],
        "credit": credit,
        "roads": roads,
        "runs": packed,
    }
    found: list[Block] = [Widget("replay.html", data_for_page)]
    if len(packed) < len(runs):
        found.append("To keep the page small, the other suites' replays are only in replay.json.")
    return found


def bounded_roads(roads: Sequence[_Polyline]) -> list[list[list[int]]]:
    """Roads to the metre. A map with too many points keeps its longest roads."""
    kept, points = [], 0
    for road in sorted(roads, key=_length, reverse=True):
        points += len(road)
        if points > _MAX_ROAD_POINTS:
            break
        kept.append([[round(x), round(y)] for x, y in road])
    return kept


def _length(road: _Polyline) -> float:
    return sum(math.dist(start, end) for start, end in pairwise(road))


def _rounded(value: Any) -> Any:
    """Numbers to two decimals, which is 10 ms or 1 cm."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else round(value, 2)
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    return value


def _pack(value: object) -> str:
    text = json.dumps(value, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
