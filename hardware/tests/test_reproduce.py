"""`hecate reproduce kamaraj2024`, with the cores at hand and without."""

import json
import subprocess
import sys

import pytest
from hecate import InputError
from hecate.reproduce import Request, _cores, kamaraj2024

from hardware.flow import figures
from hardware.flow.designs import HOME

QUIET = Request(say=lambda _: None)


@pytest.fixture
def shipped(monkeypatch, tmp_path):
    """Reproduces as an installed wheel would, after a change to the stored figures."""

    def reproduce(core=None, kind=None, **changes):
        cores = figures.load()
        if core:
            cores[core][kind] |= changes
        path = tmp_path / "figures.json"
        path.write_text(json.dumps({"format": 1, "cores": cores}))
        monkeypatch.setattr(_cores, "_SHIPPED", path)
        return kamaraj2024.reproduce(QUIET)

    monkeypatch.setattr(_cores, "_checkout", lambda: None)
    return reproduce


def test_the_command_writes_a_report_and_meets_every_budget(tmp_path):
    command = ["-m", "hecate", "reproduce", "kamaraj2024", "--json", "--out", tmp_path / "out"]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    result = json.loads(done.stdout)
    assert (result["paper"], result["failures"]) == ("kamaraj2024", [])
    assert len([row for row in result["rows"] if row["published"] and row["unit"] == "cycles"]) == 6
    assert "Karatsuba, pipelined" in (tmp_path / "out/report.html").read_text()


def test_the_derived_columns_follow_the_papers_own_arithmetic(shipped):
    result = shipped()
    assert "ship with Hecate" in result.answer[-1]
    for side in ("published", "ours"):
        row = {
            row.quantity.split(": ")[1]: getattr(row, side)
            for row in result.rows
            if row.group == "Karatsuba, pipelined"
        }
        ms = row["cycles"] / row["frequency, logic only"] / 1000
        derived = ("time", "area-delay", "area-delay a bit", "throughput", "efficiency")
        area = row["slices"]
        expected = [ms, ms * area, ms * area / 256, 256 / ms, 256 / ms / area]
        assert [row[name] for name in derived] == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [({"luts": 15_001}, "15,001 LUTs"), ({"path_ns": 8.0}, "path"), ({"dsps": 400}, "time × area")],
)
def test_a_missed_budget_is_a_failure(shipped, change, complaint):
    assert any(complaint in text for text in shipped("genus2", "series7", **change).failures)


def test_figures_of_other_sources_get_a_warning(shipped, monkeypatch):
    monkeypatch.setattr(_cores, "_checkout", lambda: HOME.parent)
    monkeypatch.setattr(_cores, "_FRESH_SCALARS", 1)
    result = shipped("genus2", "series7", source="older")
    assert "simulated and checked just now" in result.answer[-1]
    assert "the genus2 core has changed since its figures were stored" in result.warnings


def test_an_input_is_refused():
    with pytest.raises(InputError, match="takes no input"):
        kamaraj2024.reproduce(Request(QUIET.say, HOME))
