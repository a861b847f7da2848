"""The Messenger sketch on emulated boards, and the host program at the other end."""

import hashlib
import os
import subprocess
import time
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner
from hecate_firmware import build, cli
from hecate_firmware.emulate import desk, ends
from matplotlib.image import imread

LONG = " ".join(f"word{n:03}" for n in range(30)) + "!"


def lines(mode, rng):
    return [f"/pair {end.hex()}\r\n" for end in ends.pairings(mode, rng)]


def chat(*arguments, **options):
    command = [build.chat(), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def test_the_picture_in_the_docs_is_what_the_boards_show(tmp_path):
    done = CliRunner().invoke(cli.main, ["messenger", "--picture", str(tmp_path / "new.png")])
    assert done.exit_code == 0, done.output
    assert f"|{'> Hello George!':40}|  |{'< Hello George!':40}|" in done.output
    assert np.array_equal(
        imread(tmp_path / "new.png"), imread(build.ROOT / "../docs/messenger.png")
    )


def test_a_long_message_on_a_bad_link_and_a_power_cut(rng):
    room, first, second = desk.paired(lines("aes", rng))
    fates = iter(["kept", "lost", "kept", "damaged", "kept", "kept", "lost"])
    for radio in room.radios:
        radio.air = lambda packet: {
            "kept": [packet],
            "lost": [],
            "damaged": [packet[:9] + bytes([packet[9] ^ 4]) + packet[10:]],
        }[next(fates, "kept")]
    first.type(f"{LONG}\n")
    assert room.run(8, lambda: f"> {LONG}" in first.console)
    assert next(fates, None) is None

    recorded = list(room.radios[0].sent)
    first.cut_power()
    second.cut_power()
    assert room.run(5, lambda: second.console.count("connected") == 2)
    assert not set(room.radios[0].sent[len(recorded) :]) & set(recorded)
    for packet in recorded:
        room.radios[0].inject(packet)
    room.run(1)
    first.type("backk\b again \x1b[2J\r\n", desk.KEYBOARD)
    first.type(f"{LONG}.\n/pair 00\n", desk.KEYBOARD)
    room.run(2)
    assert second.console.count(LONG) == 1
    assert second.display.text()[13] == "< back again ?[2J"
    assert "over 240 characters" in first.console and "damaged" in first.console


def test_a_pairing_is_never_shown_or_sent(rng):
    board, other, (line, _) = desk.Board(), desk.Board(), lines("weak-elliptic", rng)
    room = desk.Desk(board, other)
    board.type(f"stray {line.strip()}")
    room.run(1.5)
    assert board.display.text()[14:] == ["stray /pair _", ""]
    board.type("\n")
    room.run(1.5)
    assert board.display.text()[0] == " Hecate | elliptic, WEAK 79 bits"
    assert line[20:30] not in board.console


def test_an_eeprom_of_version_1_opens_with_one_copy_of_the_seed():
    def checked(label, data):
        return data + hashlib.sha256(b"hecate/v1/messenger-" + label + data).digest()[:4]

    pairing = checked(b"pairing", bytes([1, 1, 0, *range(32)]) + bytes(64))
    whole, lost = (
        desk.Board(bytes(36) + slot + pairing) for slot in (checked(b"slot", b"s" * 32), bytes(36))
    )
    desk.Desk(whole, lost).run(1)
    assert whole.console == "- AES-128\r\n" and "paste a /pair line" in lost.console


class Port:
    """The far side of a pseudo-terminal, as an end. It holds emulated time to real time."""

    def __init__(self):
        self._master, self._slave = os.openpty()
        os.set_blocking(self._master, False)
        self.name, self._due = os.ttyname(self._slave), time.monotonic()

    def tick(self, heard):
        self._due += desk.TICK_CYCLES / 16e6
        time.sleep(max(0, self._due - time.monotonic()))
        os.write(self._master, heard)
        try:
            return os.read(self._master, 256)
        except BlockingIOError:
            return b""


def test_the_host_program_is_the_other_end(tmp_path):
    files = tmp_path / "board.pair", tmp_path / "host.pair"
    assert chat("pair", "genus2", *files).returncode == 0
    assert files[0].stat().st_mode & 0o077 == 0
    files[1].write_text(files[1].read_text().replace("\n", "\r\n"), encoding="utf-16")
    board, port = desk.Board(), Port()
    board.type(files[0].read_text() + "from the board\n")
    command = [build.chat(), "talk", port.name, files[1]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        try:
            room = desk.Desk(board, port)
            assert room.run(20, lambda: "> from the board" in board.console)
            host.stdin.write("from the höst".encode())
            host.stdin.close()
            assert room.run(20, lambda: host.poll() is not None)
        finally:
            host.kill()
        assert host.stdout.read().decode() == "< from the board\n> from the höst\n"
    assert host.returncode == 0 and "< from the h??st" in board.console


def test_the_host_program_refuses_bad_input(tmp_path):
    good, kept, bad = (tmp_path / name for name in ("good", "kept", "bad"))
    chat("pair", "aes", good, kept)
    before = kept.read_text()
    bad.write_text(before[:-9])
    for arguments, reason in [
        (("pair", "aes", tmp_path / "new", kept), "kept: File exists"),
        (("pair", "rsa", "a", "b"), "unknown mode"),
        (("talk", good, bad), "bad:1: the pairing is damaged"),
        (("talk", good, tmp_path / "none"), "none: No such file"),
        (("talk", good, good), "good: not a serial port"),
        ((), "usage"),
    ]:
        done = chat(*arguments, cwd=tmp_path)
        assert done.returncode == 2 and reason in done.stderr
    assert kept.read_text() == before and not (tmp_path / "new").exists()


@pytest.mark.parametrize("arguments", [["eap", "--pcap", __file__], ["measure", "--only", "z80"]])
def test_the_tool_refuses_bad_input(arguments):
    assert CliRunner().invoke(cli.main, arguments).exit_code == 2


def test_the_files_to_hand_out():
    archive, _, image = CliRunner().invoke(cli.main, ["build"]).output.splitlines()
    names = set(zipfile.ZipFile(archive).namelist())
    assert {"Hecate/library.properties", "Hecate/src/hecate/generated/avr.S"} <= names
    assert image.endswith("messenger.hex")
