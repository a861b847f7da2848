"""Users' curves as suites, and the published system of Routis et al."""

import json
from pathlib import Path

import hecate
import pytest
from hecate import Jacobian
from hecate.reproduce import _routis_logs as logs

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "my-curve.toml"
CURVE = Jacobian.named("paper-g2-sign")


def write(tmp_path, name="mine", **changes):
    keys = {"p": '"5*10^24 + 8503491"', "f": json.dumps([*map(str, CURVE.f)])}
    keys |= {"order": f'"{CURVE.order:#x}"'} | changes
    lines = [f"{key} = {value}" for key, value in keys.items() if value is not None]
    path = tmp_path / f"{name}.toml"
    path.write_text("\n".join(["[curve]", *lines]) + "\n")
    return str(path)


@pytest.mark.parametrize(
    ("source", "bits", "weak"),
    [(str(EXAMPLE), 126, False), ("g2-fkt128", 126, False), ("paper-g3-sign", 56, True)],
)
def test_a_curve_signs_encrypts_and_states_its_strength(source, bits, weak):
    suite = hecate.Suite(source)
    assert (suite.security_bits, suite.weak) == (bits, weak)
    assert "variable time" in suite.note
    key, other = suite.generate_key(), suite.generate_key()
    public = suite.load_public_key(bytes(key.public_key))
    public.verify(key.sign(b"brake"), b"brake")
    with pytest.raises(hecate.InvalidSignature):
        other.public_key.verify(key.sign(b"brake"), b"brake")
    assert key.decrypt(public.encrypt(b"ice")) == b"ice"
    assert key.exchange(other.public_key) == other.exchange(public)


def test_a_key_outside_the_subgroup_is_refused():
    J = Jacobian.named("g2-fkt128")
    with pytest.raises(ValueError, match="not a valid key"):
        hecate.Suite(J.name).load_public_key(bytes(J.generator + J.from_points([(0, 0)])))


def test_the_checks_find_a_pairing_and_an_anomalous_curve():
    # y^2 = x^3 + x is supersingular, with p + 1 points, when p is 3 modulo 4.
    n = 2**127 - 1
    p = next(4 * h * n - 1 for h in range(1, 999) if pow(3, 4 * h * n - 2, 4 * h * n - 1) == 1)
    J = Jacobian(p, [0, 1, 0, 1], order=p + 1)
    security = J.security()
    assert (J.subgroup_order, security["embedding_degree"]) == (n, 2)
    assert (
        "pairing" in security["limit"]
        and security["bits"] < 40 < security["attacks"]["Pollard rho"]
    )
    # PARI/GP: ellcard(ellinit([1, 79], 1009)) is 1009.
    assert Jacobian(1009, [79, 1, 0, 1], order=1009).security()["bits"] == 0


def test_a_file_saved_on_windows_gives_the_same_suite(tmp_path):
    clean = hecate.Suite(write(tmp_path))
    path = Path(write(tmp_path))
    path.write_bytes(path.read_text().replace("\n", " \r\n").encode("utf-16"))
    assert hecate.Suite(str(path)) == clean
    assert (clean.name, clean.security_bits) == ("mine", 82)


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"p": '"2^127 + 1"'}, r":2: p must be prime.* 3 divides"),
        ({"p": "1.5e38"}, r":2: p must be an integer"),
        ({"p": '"9^999999999999"'}, r":2: p has more than"),
        ({"p": None}, r":1: \[curve\] lacks p"),
        ({"f": "[0, 0, 0, 1]"}, r":3: the curve is singular"),
        ({"f": '"x^5 + 3"'}, r":3: f must be a list"),
        ({"order": f'"{CURVE.order + 2}"'}, r":4: the order is wrong"),
        ({"cofactor": "2"}, "does not divide"),
        ({"ordre": "1"}, r":5: unknown key 'ordre'. Did you mean 'order'"),
        ({"generator": "{u = [1], v = []}"}, r":5: the generator must not be the identity"),
        ({"name": "hecc2"}, "is taken"),
        ({"f": "[3, 1, 0, 0, 0, 1]", "order": None}, "needs a curve of known order"),
        ({"p": "1009", "f": "[79, 1, 0, 1]", "order": "1009"}, "at least 32 bits"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, changes, why):
    with pytest.raises(hecate.InputError, match=why):
        hecate.Suite(write(tmp_path, **changes))


def test_bench_takes_a_file_and_times_each_method(hecate_cli, tmp_path):
    path = write(tmp_path)
    done = hecate_cli("bench", "--suites", path, "--curves", path, "--rounds", 1, "--json")
    document = json.loads(done.stdout)
    assert document["suites"]["mine"]["weak"]
    assert {"sign", "cert_extract"} <= {r["operation"] for r in document["results"]}
    assert len({(row["method"], row["law"]) for row in document["curves"]}) == 8


def test_compare_takes_a_file_and_a_name_and_repeats_from_its_folder(hecate_cli, tmp_path):
    first, path = tmp_path / "first", write(tmp_path)
    options = ["--suites", f"{path},g2-bk127", "--duration", 4, "--set", "vehicles=4"]
    assert hecate_cli("compare", "grid", *options, "--out", first).returncode == 0
    Path(path).unlink()
    runs, again = hecate.load(first).runs, hecate.compare(first / "scenario.toml").runs
    assert [(run["suite"], run["security"]["bits"]) for run in runs] == [
        ("mine", 82),
        ("g2-bk127", 126),
    ]
    assert all(run["beacons"]["verified"] for run in runs) and runs == again


def test_the_papers_suites_need_its_protocol(hecate_cli, tmp_path):
    done = hecate_cli("compare", "grid", "--suites", "routis-ecc", "--out", tmp_path / "out")
    assert done.returncode == 2 and "protocol=routis" in done.stderr


def test_the_quoted_figures_are_the_authors_logs(shared):
    published = json.loads(shared("papers/routis-figures.json").read_text())
    for at, scheme in enumerate(logs.SCHEMES):
        assert {m: sizes[at] for m, sizes in logs.SIZE_BYTES.items()} == published["sizes_bytes"][
            scheme
        ]
        times = [time["mean"] for time in published["times_ms"][scheme].values()]
        assert [ms[at] for ms in logs.TIME_MS.values()] == times


def test_reproducing_without_the_trace_says_where_it_is_and_matches_every_size(
    hecate_cli, tmp_path
):
    done = hecate_cli("reproduce", "routis2024", "--json", "--out", tmp_path / "out")
    assert done.returncode == 0 and "ns2mobility.tcl" in done.stderr
    rows = json.loads(done.stdout)["rows"]
    sizes = [r for r in rows if r["group"].startswith("Size") and "AGGREGATED" not in r["quantity"]]
    assert len(sizes) == 24
    assert all((row["ours"], row["basis"]) == (row["published"], "measured") for row in sizes)
    assert all(float(row["ours"]) > 99 for row in rows if row["quantity"].startswith("idle in"))
    for number in range(4, 8):
        assert (tmp_path / "out" / "figures" / f"figure-{number}.pdf").stat().st_size > 1000
