"""Counts in an emulator repeat exactly, so the targets are tests."""

import copy
import json

import pytest
from hecate_firmware import measure
from hecate_firmware.measure import report

SHIPPED = json.loads(measure.SHIPPED.read_text())
JOBS = [(part, name) for part, (_, names) in measure.PARTS.items() for name in names]


def numbers(tree, path=""):
    if not isinstance(tree, dict):
        return {path: tree} if type(tree) is int else {}
    return {k: v for key in tree for k, v in numbers(tree[key], f"{path}/{key}").items()}


@pytest.mark.parametrize(("part", "name"), JOBS)
def test_targets_are_met_at_one_count_for_every_secret(part, name):
    """The shipped figures must also be current, to within what another compiler may change."""
    results = copy.deepcopy(SHIPPED)
    results[part] |= measure.measure([part], [name])[part]
    assert report.faults(results) == []
    assert numbers(results) == pytest.approx(numbers(SHIPPED), rel=0.05, abs=16)


def test_the_profiles_and_the_docs_hold_the_shipped_figures():
    for path, text in measure.shipped_files(SHIPPED).items():
        assert path.read_text(encoding="utf-8") == text, "run `python firmware measure`"


def test_a_miss_and_a_leak_are_faults():
    results = copy.deepcopy(SHIPPED)
    results["hecc2"]["cortex-m4"]["operations"]["agree"] |= {"count": 450_001, "spread": 1}
    assert len(report.faults(results)) == 2
