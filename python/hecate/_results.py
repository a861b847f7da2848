"""A comparison's results: in memory, and as a folder."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from hecate._errors import InputError
from hecate._metrics import flatten
from hecate._output.files import output_folder, to_json
from hecate._output.tables import to_csv
from hecate._version import version

if TYPE_CHECKING:
    import pandas

    from hecate._plan import Plan

FORMAT = 1
FILE_NAME = "results.json"
_REPLAY_NAME = "replay.json"
_MAX_BYTES = 1_000_000_000


class Results:
    """What `hecate.compare` and `hecate.sweep` return, and `hecate.load` reads back."""

    def __init__(
        self, document: Mapping[str, Any], replay: Mapping[str, Any] | None = None
    ) -> None:
        self._document = document
        self._replay = replay

    @property
    def runs(self) -> list[dict[str, Any]]:
        """One entry for each run, as in results.json."""
        return list(self._document["runs"])

    @property
    def traffic(self) -> dict[str, Any]:
        """The facts of the traffic, as `hecate inspect` gives them. Empty for a sweep."""
        return dict(self._document.get("traffic", {}))

    @property
    def warnings(self) -> list[str]:
        """What may make the figures mislead, such as a traffic jam."""
        return list(self._document["warnings"])

    @property
    def failures(self) -> list[dict[str, Any]]:
        """The runs of a sweep that failed, each with its `error`."""
        return list(self._document.get("failures", []))

    def to_dataframe(self) -> pandas.DataFrame:
        """One row for each run, and a column such as `joins.p50_ms` for each single value."""
        import pandas

        return pandas.DataFrame(self._rows())

    def write_report(self, folder: str | os.PathLike[str], *, force: bool = False) -> Path:
        """Draws the report with its figures and tables in a new folder, and gives its path."""
        if (Path(folder) / FILE_NAME).exists():
            raise InputError(f"{folder} holds results. Draw the report in a folder of its own.")
        with output_folder(Path(folder), force=force) as partial:
            self._draw(partial)
        return Path(folder) / "report.html"

    def __repr__(self) -> str:
        suites = ", ".join(dict.fromkeys(run["suite"] for run in self.runs))
        return f"<hecate.Results: {len(self.runs)} runs of {suites} on {self._document['name']}>"

    @classmethod
    def _of(cls, plan: Plan, timed: Sequence[tuple[dict[str, Any], float]]) -> Self:
        from hecate._report.replay import bounded_roads

        timed, others = timed[: len(plan.suites)], timed[len(plan.suites) :]
        runs = [run for run, _ in timed]
        if len({run["suite"] for run in runs}) < len(runs):
            raise InputError(f"two of these suites have the same name: {', '.join(plan.suites)}")
        replays = [run.pop("replay", None) for run in runs]
        document = {
            "format": FORMAT,
            "hecate": version(),
            "name": plan.traffic.name,
            "traffic": plan.traffic.facts,
            "warnings": list(plan.traffic.warnings),
            "settings": plan.settings,
            "device": plan.device,
            "wall_s": {run["suite"]: round(seconds, 3) for run, seconds in timed},
            "runs": runs,
        }
        if others:
            document["other_strategies"] = {
                name: run for name, (run, _) in zip(plan.other_strategies, others, strict=True)
            }
        if not all(replays):
            return cls(document)
        by_suite = {run["suite"]: replay for run, replay in zip(runs, replays, strict=True)}
        roads = bounded_roads(plan.traffic.roads)
        return cls(document, {"format": FORMAT, "roads": roads, "runs": by_suite})

    def _rows(self) -> list[dict[str, Any]]:
        # In a sweep, the varied keys come first, under their own names.
        return [
            {**run.get("varied", {}), **flatten({k: v for k, v in run.items() if k != "varied"})}
            | run.get("varied", {})
            for run in self.runs
        ]

    def _draw(self, folder: Path) -> None:
        if "sweep" in self._document:
            from hecate._sweep.report import page
        else:
            from hecate._report import page
        page(self).write(folder)

    def _write(self, folder: Path) -> None:
        (folder / FILE_NAME).write_text(to_json(self._document), encoding="utf-8")
        if self._replay:
            text = json.dumps(self._replay, separators=(",", ":"))
            (folder / _REPLAY_NAME).write_text(text, encoding="utf-8")
        rows = self._rows()
        columns = list(dict.fromkeys(key for row in rows for key in row))
        table = to_csv([columns, *([row.get(key) for key in columns] for row in rows)])
        (folder / "runs.csv").write_bytes(table.encode(errors="replace"))
        if "sweep" in self._document:
            self.to_dataframe().to_parquet(folder / "runs.parquet", index=False)
        self._draw(folder)


def load(folder: str | os.PathLike[str]) -> Results:
    """Reads the results of a comparison or a sweep, from their folder or its results.json."""
    path = Path(folder)
    if path.is_dir():
        path /= FILE_NAME
        if not path.exists():
            raise InputError(f"{folder} holds no finished results: it has no {FILE_NAME}")
    document = read_json(path)
    replay = path.with_name(_REPLAY_NAME)
    has_replay = path.name == FILE_NAME and replay.exists()
    results = Results(document, read_json(replay) if has_replay else None)
    try:
        results._rows(), results.warnings, document["runs"][0]
        for key in ("name", "hecate", "settings", "devices" if "sweep" in document else "device"):
            document[key]
    except (LookupError, TypeError, AttributeError) as error:
        lacking = f": it lacks {error}" if isinstance(error, KeyError) else ""
        raise InputError(f"{path}: not the results of a comparison or sweep{lacking}") from None
    return results


def read_json(path: Path) -> dict[str, Any]:
    """One of our JSON files, in a format that this version reads."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {_MAX_BYTES:,} bytes")
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: damaged or cut off: {error.msg}") from None
    except (UnicodeDecodeError, RecursionError):
        raise InputError(f"{path}: not JSON text") from None
    if not isinstance(document, dict) or "format" not in document:
        raise InputError(f"{path}: not one of Hecate's results: it has no `format`")
    if document["format"] != FORMAT:
        found = document["format"]
        raise InputError(f"{path}: format {found!r} is unknown; this Hecate reads {FORMAT}")
    return document
