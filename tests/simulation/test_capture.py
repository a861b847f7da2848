"""Captures, as Wireshark reads them."""

import subprocess
from collections import Counter

import pytest
from hecate import InputError


@pytest.fixture
def dissect(tool):
    def read(capture, *fields):
        command = [tool("tshark"), "-r", capture, "-X", f"lua_script:{capture.with_suffix('.lua')}"]
        command += ["-Y", "wlan.fc.retry == 0", "-T", "fields", *(f"-e{name}" for name in fields)]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert "Lua" not in done.stderr
        return [line.split("\t") for line in done.stdout.splitlines()]

    return read


@pytest.mark.parametrize(("engine", "suite"), [("builtin", "hecc2"), ("ns3", "ecc")])
def test_wireshark_finds_the_messages_that_were_sent(
    request, simulate, dissect, tmp_path, engine, suite
):
    if engine == "ns3":
        request.getfixturevalue("ns3")
    run = simulate(suite, engine=engine, vehicles=30, duration=12, pcap=tmp_path / "air.pcap")
    fields = ("hecate.message", "_ws.expert.message", "hecate.signature", "hecate.x", "hecate.y")
    rows = dissect(tmp_path / "air.pcap", *fields)
    assert [row for row in rows if row[1]] == []
    found = Counter(row[0] for row in rows)
    sent = {name: message["sent"] for name, message in run["messages"].items() if message["sent"]}
    assert len(sent) >= 10
    # A frame or two may still be queued when the run ends.
    assert found == pytest.approx(sent, abs=2)
    assert {len(row[2]) // 2 for row in rows if row[2]} == {run["security"]["signature_bytes"]}
    places = {(float(row[3]), float(row[4])) for row in rows if row[0] == "RSU_CERT_BROADCAST"}
    assert places == {(rsu["x_m"], rsu["y_m"]) for rsu in run["rsus"]}


def test_a_user_s_message_names_stay_text(simulate, dissect, tmp_path):
    name = '"}; os.exit(1) -- é'
    (tmp_path / "odd.py").write_text(
        "from hecate import own\n"
        "class Car(own.Station):\n"
        f"    def start(self): self.after(self.random.random(), self.send, {name!r}, b'')\n"
        "class Odd(own.Protocol):\n"
        "    security_bits = 1\n"
        "    def vehicle(self, index): return Car()\n",
        encoding="utf-8",
    )
    simulate(tmp_path / "odd.py", vehicles=3, pcap=tmp_path / "odd.pcap")
    assert dissect(tmp_path / "odd.pcap", "_ws.col.Info") == [[name]] * 3


def test_a_capture_never_replaces_a_file(simulate, tmp_path):
    (tmp_path / "air.pcap").write_text("mine")
    with pytest.raises(InputError, match=r"cannot write .*air\.pcap"):
        simulate(pcap=tmp_path / "air.pcap")
    assert (tmp_path / "air.pcap").read_text() == "mine"
