"""Both EAP exchanges: on the emulated nodes, and under a hostile channel on the sanitized build."""

import subprocess
from contextlib import ExitStack
from datetime import UTC, datetime

import hecate
import pytest
import reference
from hecate_firmware.emulate import Device, star
from hecate_firmware.emulate.star import CERTIFIED, METHODS, NOW, Star

PUBLISHED = "weak-schnorr-sha256"
both_methods = pytest.mark.parametrize("method", [CERTIFIED, PUBLISHED])


@pytest.fixture
def nodes():
    with ExitStack() as stack:
        yield lambda *targets: [stack.enter_context(Device(name, "eap")) for name in targets]


@pytest.fixture
def network(nodes, rng):
    def make(method, peers=1):
        made = nodes(*["sanitized"] * (1 + peers))
        star.set_up(made, method, rng)
        return Star(made)

    return make


def with_fcs(body):
    crc = 0
    for byte in body:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x8408 * (crc & 1)
    return bytes(body) + crc.to_bytes(2, "little")


def agreed(network, peer=1):
    ours, theirs = network.keys(peer)
    return ours if ours == theirs else None


def certify(node, address, rng, authority, role, trusted=None, now=NOW):
    """Gives a node a certificate from the Rust library, valid for an hour from NOW."""
    request = authority.suite.generate_key()
    period = {"not_before": NOW, "not_after": NOW + 3600}
    period = {name: datetime.fromtimestamp(time, UTC) for name, time in period.items()}
    certificate, reply = authority.issue_certificate(request.public_key, role=role, **period)
    key = request.accept_certificate(certificate, reply, authority.public_key).private_bytes()
    start = bytes([address]) + rng.randbytes(32) + now.to_bytes(4, "little")
    node("setup", start, key, bytes((trusted or authority).public_key), bytes(certificate))
    return bytes(certificate)


def test_emulated_nodes_with_certificates_from_rust_and_tshark_reads_it(nodes, rng, tmp_path):
    network = Star(nodes("openrisc", "msp430f1611", "cortex-m4"))
    authority = hecate.Suite("hecc2").generate_key()
    certificates = [
        certify(node, address, rng, authority, "vehicle" if address else "roadside")
        for address, node in enumerate(network.nodes)
    ]
    network.run()
    assert len({agreed(network, 1), agreed(network, 2)} - {None, b""}) == 2
    assert network.nodes[1]("result")[64:] == certificates[0]
    assert network.nodes[0]("result", b"\2")[64:] == certificates[2]
    rows = dissect(network, tmp_path)
    assert sorted(row[1] for row in rows) == sorted(["", "1", "2", "1", "2", "3"] * 2)


def dissect(network, folder):
    (folder / "eap.pcap").write_bytes(network.pcap())
    fields = ("eapol.type", "eap.code", "eap.type", "eap.len", "wpan.fcs_ok", "_ws.expert")
    command = ["tshark", "-r", folder / "eap.pcap", "-Tfields", *(f"-e{name}" for name in fields)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    rows = [line.split("\t") for line in lines]
    assert all(row[4] in ("1", "True") and not row[5] for row in rows)
    return rows


def test_the_published_sizes_as_tshark_sees_them(network, tmp_path):
    networks = [network(method) for method in METHODS[1:]]
    for each in networks:
        each.run()
        assert agreed(each)
    networks[0].frames = [frame for each in networks for frame in each.frames]
    lengths = [int(row[3]) for row in dissect(networks[0], tmp_path) if row[2] == "255"]
    assert [sum(lengths[i : i + 4]) for i in range(0, 16, 4)] == [244, 260, 308, 436]


def test_the_published_exchange_is_the_papers(nodes, devices, rng):
    """The reference checks all four signatures, and finds the same key."""
    network, secrets = Star(nodes("sanitized", "sanitized")), []
    for address, node in enumerate(network.nodes):
        random = rng.randbytes(36)
        secrets.append(reference.number(devices("sanitized", "edwards")("keygen", random)[:20]))
        node("setup_published", bytes([address]), rng.randbytes(32), b"\2", random)
    network.run()
    messages, points = [packet[5:] for packet in network.method_packets()], []
    for step, message in enumerate(messages):
        signer, receiver = messages[step % 2][:20], secrets[1 - step % 2] if step >= 2 else 1
        points.append(reference.verify("sha256", message[20:], signer, message[:20], receiver))
    assert len(points) == 4 and all(points)
    assert agreed(network) == reference.pack(
        reference.number(points[2]) ^ reference.number(points[3])
    )


@both_methods
def test_a_star_under_loss_damage_and_repeats(network, rng, method):
    network = network(method, peers=4)

    def air(frame):
        damaged = bytearray(frame)
        damaged[rng.randrange(len(frame))] ^= 0x10
        return rng.choice([[], [damaged], [frame, frame], [frame], [frame], [frame], [frame]])

    network.air = air
    network.run(600)
    assert len({agreed(network, peer) for peer in range(1, 5)} - {None, b""}) == 4
    assert (0, "malformed") in network.refusals


@both_methods
@pytest.mark.parametrize("step", range(4))
def test_an_altered_message_gives_the_authenticator_no_key(network, rng, method, step):
    network = network(method)

    def failed():
        return any(frame[13:17] == b"\0\0\4\4" for _, frame in network.frames)

    def air(frame):
        if failed():
            return []
        packets = list(dict.fromkeys(network.method_packets()))
        if len(packets) <= step or frame[16:-2] != packets[step]:
            return [frame]
        body = bytearray(frame[:-2])
        body[rng.randrange(21, len(body))] ^= 1
        return [with_fcs(body)]

    network.air = air
    network.run(30)
    assert network.keys(1) == (b"", b"") and failed()
    network.air = lambda frame: [frame]
    network.run(60)
    assert agreed(network)


@both_methods
def test_an_early_success_and_broken_frames_change_nothing(network, rng, method):
    network = network(method)

    def air(frame):
        cut = [frame[:n] for n in range(len(frame))] + [with_fcs(frame[:n]) for n in range(8, 24)]
        header = bytes.fromhex("012b34120100003f0a98090102000004")
        success = [with_fcs(header + bytes([3, n, 0, 4])) for n in range(3)]
        early = success if len(network.method_packets()) < 4 else []
        assert not network.keys(1)[0]
        return [*(piece for piece in cut if piece != frame), rng.randbytes(200), *early, frame]

    network.air = air
    network.run()
    assert agreed(network) and len(network.method_packets()) == 4


@pytest.mark.parametrize(
    ("role", "foreign", "now", "refusal"),
    [
        ("vehicle", False, NOW, "wrong_role"),
        ("roadside", True, NOW, "wrong_issuer"),
        ("roadside", False, NOW + 3600, "expired"),
        ("roadside", False, NOW - 1, "expired"),
        ("roadside", False, 0, None),
    ],
)
def test_a_peer_checks_the_certificate(nodes, rng, role, foreign, now, refusal):
    network = Star(nodes("sanitized", "sanitized"))
    authority, other = (hecate.Suite("hecc2").generate_key() for _ in range(2))
    certify(network.nodes[0], 0, rng, other if foreign else authority, role, trusted=authority)
    certify(network.nodes[1], 1, rng, authority, "vehicle", now=now)
    network.run()
    assert network.refusals == ({(1, refusal)} if refusal else set())
    assert bool(agreed(network)) == (refusal is None)


def test_a_copied_certificate_is_of_no_use(nodes, rng):
    network, suite = Star(nodes("sanitized", "sanitized")), hecate.Suite("hecc2")
    authority = suite.generate_key()
    copied = certify(network.nodes[0], 0, rng, authority, "roadside")
    certify(network.nodes[1], 1, rng, authority, "vehicle")
    own = suite.generate_key().private_bytes()
    network.nodes[0]("setup", bytes(37), own, bytes(authority.public_key), copied)
    network.run()
    assert network.refusals == {(1, "bad_signature")} and network.keys(1) == (b"", b"")


def test_a_recorded_exchange_is_of_no_use(nodes, rng):
    network, authority = Star(nodes("sanitized", "sanitized")), hecate.Suite("hecc2").generate_key()
    certify(network.nodes[0], 0, rng, authority, "roadside")
    certify(network.nodes[1], 1, rng, authority, "vehicle")
    network.run()
    key, recorded = agreed(network), [frame for _, frame in network.frames]
    certify(network.nodes[1], 1, rng, authority, "vehicle")
    statuses = [network.nodes[1].attempt("receive", frame).status for frame in recorded[1::2]]
    assert statuses == ["ok", "bad_tag", "unexpected"]
    for frame in recorded[::2]:
        network.nodes[0].attempt("receive", frame)
    assert key and network.keys(1) == (b"", key)


@pytest.mark.parametrize("changed", [0, 1])
def test_as_published_any_first_key_is_taken_and_no_later_one(nodes, rng, changed):
    network, keys = Star(nodes("sanitized", "sanitized")), [rng.randbytes(36) for _ in range(2)]

    def exchange():
        for address, node in enumerate(network.nodes):
            node("setup_published", bytes([address]), rng.randbytes(32), b"\0", keys[address])
        network.run()
        return agreed(network)

    first = exchange()
    assert first and exchange() not in (first, None, b"")
    keys[changed] = rng.randbytes(36)
    assert not exchange() and network.refusals == {(1 - changed, "key_changed")}


def test_a_full_authenticator_keeps_its_peers(network):
    network = network(CERTIFIED, peers=5)
    network.run(10)
    assert [bool(agreed(network, peer)) for peer in range(1, 6)] == [True] * 4 + [False]
    assert (0, "full") in network.refusals
