"""What attackers achieved, and what a tracker learned."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from hecate import _metrics as metrics
from hecate._metrics import Metric, Run, flatten, keys_in, label, ratio
from hecate._output import plots
from hecate._output.page import Block
from hecate._output.tables import Cell, Shown, Table, share_cell
from hecate._statistics import Estimate, estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

Group = tuple[str, Sequence[Run]]
"""A strategy's name, and one suite's runs with it: one for each seed."""

_PRICES = {
    metrics.WITHHELD: "Beacons withheld, %",
    metrics.AIR_BYTES: "Traffic on the air, bytes/s",
    metrics.VEHICLE_LOAD: "Vehicle processor load, %",
}
_PRIVACY = (
    metrics.TRACKED,
    Metric("privacy.time_to_confusion_s", "Time to confusion", "s"),
    Metric("privacy.anonymity_set", "Anonymity set", "", "higher"),
    Metric("privacy.pseudonym_changes", "Pseudonym changes", ""),
    *_PRICES,
)
_MARKERS = "osD^vPX*<>ph"


def attacks(runs: Sequence[Run]) -> list[Block]:
    """Each attack against each suite."""
    rows: list[list[Cell]] = []
    for name in keys_in(runs, "attacks"):
        for run in runs:
            if name != "track" and (outcome := run.get("attacks", {}).get(name)):
                tried, won = outcome["attempts"], outcome["succeeded"]
                rest = (
                    outcome.get(key) for key in ("detected", "false_accusations", "revocation_s")
                )
                rows.append([name, label(run), tried, won, share_cell(ratio(won, tried)), *rest])
    columns = ["Attack", "Suite", "Attempts", "Succeeded", "Share", "Detected"]
    columns += ["False accusations", "Time to revocation (s)"]
    note = (
        "An attempt succeeds if an honest station accepts it, or if the attacker really learns "
        "what it was after. No signature stops an insider's lies or a leader that drops reports: "
        "checks, receipts and revocation only limit them. A dash: nobody was revoked."
    )
    return [
        Table("attacks", "What the attackers achieved", columns, rows, note, ["modelled"])
    ] * bool(rows)


def privacy(stored: Mapping[str, Any]) -> list[Block]:
    """A comparison's own strategy for each suite, beside the other strategies that it ran."""
    strategy = stored["settings"]["pseudonyms"]["strategy"]
    groups = [(name, [run]) for name, run in stored.get("other_strategies", {}).items()]
    groups += [(strategy, [run]) for run in stored["runs"] if "privacy" in run]
    blocks = privacy_against_cost(groups)
    if blocks and len(dict(groups)) < len(metrics.STRATEGIES):
        blocks.append("To plot every strategy, add `--set other_strategies=all`.")
    return blocks


def privacy_against_cost(groups: Sequence[Group]) -> list[Block]:
    """The share of vehicles tracked against each price, and the figures behind it."""
    if not groups:
        return []
    points = [(name, label(runs[0]), _estimates(runs)) for name, runs in groups]
    seeds = max(len(runs) for _, runs in groups)
    rows = [
        [name or "–", suite, *(_cell(metric, found.get(metric)) for metric in _PRIVACY)]
        for name, suite, found in points
    ]
    names = list(dict.fromkeys(name for name, _, _ in points))
    markers = dict(zip(names, itertools.cycle(_MARKERS)))
    colours = plots.colours(dict.fromkeys(suite for _, suite, _ in points))

    def draw(canvas: Canvas) -> None:
        panels = canvas.subplots(1, len(_PRICES), sharey=True)
        for axes, (price, title) in zip(panels, _PRICES.items(), strict=True):
            for name, suite, found in points:
                _mark(axes, found, price, markers[name], colours[suite])
            axes.set_xlabel(title)
            right = axes.get_xlim()[1] if any(_mean(found, price) for *_, found in points) else 10
            axes.set_xlim(-0.04 * right, 1.06 * right)
            axes.xaxis.set_major_formatter(lambda value, _: f"{value:,.10g}")
            axes.locator_params(axis="x", nbins=4)
            axes.grid()
        panels[0].set(ylim=(-4, 104), ylabel="Vehicles tracked, %")
        for suite, colour in colours.items():
            panels[0].plot([], [], color=colour, linewidth=5, label=plots.plain(suite))
        for name in filter(None, names[: len(_MARKERS)]):
            panels[0].plot([], [], markers[name], color=plots.MUTED, label=plots.plain(name))
        plots.legend(canvas, panels[0])

    spread = f"Means over {seeds} seeds, with 95% intervals." if seeds > 1 else "One seed."
    caption = (
        "Lower left is better. A vehicle is tracked if one of the tracker's tracks follows it for "
        f"90% of its trip. The tracker sees only the bytes on the air. {spread}"
    )
    columns = ["Strategy", "Suite", *(metric.heading for metric in _PRIVACY)]
    return [
        plots.Figure("privacy", "Privacy against its cost", draw, caption, ["modelled"], 3.4),
        Table("privacy", "What the tracker learned", columns, rows, basis=["modelled"]),
    ]


def _estimates(runs: Sequence[Run]) -> dict[Metric, Estimate]:
    rows = [flatten(run) for run in runs]
    known = {m: [row[m.key] for row in rows if row.get(m.key) is not None] for m in _PRIVACY}
    return {metric: estimate(values) for metric, values in known.items() if values}


def _mean(found: Mapping[Metric, Estimate], metric: Metric) -> float:
    return found[metric].mean if metric in found else 0


def _cell(metric: Metric, found: Estimate | None) -> Cell:
    if found is None:
        return None
    mean = int(found.mean) if found.mean.is_integer() and not metric.unit else found.mean
    margin = "" if found.margin is None else f" ± {metric.show(found.margin)}"
    return Shown(found.mean, metric.show(mean) + margin)


def _mark(
    axes: Axes, found: Mapping[Metric, Estimate], price: Metric, marker: str, colour: str
) -> None:
    if price in found and metrics.TRACKED in found:
        x, y, scale = found[price], found[metrics.TRACKED], 100 if price.unit == "%" else 1
        axes.errorbar(
            scale * x.mean,
            100 * y.mean,
            100 * (y.margin or 0),
            scale * (x.margin or 0),
            marker=marker,
            color=colour,
            markersize=7,
            markeredgecolor="white",
            markeredgewidth=0.6,
            elinewidth=1,
        )
