"""The papers' figures for microcontrollers. firmware/tests checks the shipped measurements."""

import json

import pytest
from click.testing import CliRunner
from hecate.cli.reproduce import command
from hecate.reproduce import Request, _firmware, _routis_boards, marin2015


def fake_checkout(monkeypatch, folder, program):
    (folder / "__main__.py").write_text(program)
    monkeypatch.setattr(_firmware, "_checkout", lambda: folder)


def test_marin2015_without_a_checkout(monkeypatch, tmp_path):
    monkeypatch.setattr(_firmware, "_checkout", lambda: None)
    arguments = ["marin2015", "--json", "--out", str(tmp_path / "out")]
    done = CliRunner().invoke(command, arguments)
    assert done.exit_code == 0, done.output
    result = json.loads((tmp_path / "out/reproduction.json").read_text())
    rows = {row["quantity"]: row for row in result["rows"]}
    assert len(rows) == len(result["rows"])
    for name, size in (("MD5", 244), ("SHA1", 260), ("SHA256", 308), ("SHA512", 436)):
        assert (
            rows[f"EAP-SCHNORR-{name}"]["published"] == rows[f"EAP-SCHNORR-{name}"]["ours"] == size
        )
    assert (rows["EAP-PSK"]["published"], rows["EAP-PSK"]["basis"]) == (341, "unchecked")
    assert "ship with Hecate" in result["answer"][-1] and "79 bits" in result["warnings"][0]


def test_a_fresh_figure_that_differs_is_a_failure(monkeypatch, tmp_path):
    figures = _firmware.shipped()
    figures["eap"]["weak-schnorr-md5"]["eap_bytes"] += 1
    fake_checkout(monkeypatch, tmp_path, f"print({json.dumps(figures)!r})")
    result = marin2015.reproduce(Request(print))
    assert "just now" in result.answer[-1] and "245" in result.failures[0]


def test_a_missing_tool_is_named(monkeypatch, tmp_path):
    fake_checkout(monkeypatch, tmp_path, "raise SystemExit('Error: mspdebug is missing')")
    answer = marin2015.reproduce(Request(print)).answer[-1]
    assert "mspdebug is missing" in answer and "ship with Hecate" in answer


@pytest.mark.parametrize(
    ("quantity", "published", "basis"),
    [("MEGA 2560, AES: decrypt", 1292, "measured"), ("GIGA R1, AES: encrypt", 34, "modelled")],
)
def test_the_boards_of_routis2024(quantity, published, basis):
    row = next(row for row in _routis_boards.rows() if row.quantity == quantity)
    assert (row.published, row.basis) == (published, basis) and 0 < row.ours < published
