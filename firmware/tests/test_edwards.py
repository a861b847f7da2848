"""The Edwards curve on every target, against the shared vectors and the affine formulas."""

import itertools

import pytest
import reference
from reference import HASHES, G, N, P, number, pack


@pytest.fixture
def device(devices, target):
    return devices(target, "edwards")


def test_field_kernels(device, target, rng):
    # The edges are placed after Montgomery's factor, where the kernels see them.
    over_r = pow(2, -160 if target in ("atmega2560", "msp430f1611") else -168, P)
    edges = [x * over_r % P for x in (0, 1, P - 1, P - 2, 2**159 - 1, 2**144, 56 * 256**19, P // 2)]
    pairs = [*itertools.product(edges, repeat=2)]
    for a, b in pairs + [(rng.randrange(P), rng.randrange(P)) for _ in range(20)]:
        assert device("field", pack(a, b)) == pack(*(x % P for x in (a + b, a - b, a * b, a * a)))
    assert device.attempt("field", pack(P, 1)).status == "bad_key"


def test_both_ladders_and_both_ways_to_x(device, target, rng, cases):
    point = reference.times(rng.randrange(N))
    device("set_point", pack(*point))
    for k in (rng.randrange(N), N - 1, 0, 1)[: cases(target, 1, 4)]:
        x, y = reference.times(k, point)
        assert device("scalar_mul", pack(k)) == device("published_ladder", pack(k)) == pack(y)
        assert device("recover", pack(k)) in (pack(x, x, y), pack(-x % P, x, y))


def test_shared_vectors(device, shared_vectors):
    for case in shared_vectors["edwards160"]:
        device("set_point", pack(case["a"]["x"], case["a"]["y"]))
        if case["op"] == "add":
            result = device("add", pack(case["b"]["x"], case["b"]["y"]))
        else:
            result = device("recover", pack(case["k"]))[20:]
        assert result == pack(case["result"]["x"], case["result"]["y"]), case["name"]


def test_only_points_of_order_n_are_keys(devices, rng):
    device, outcomes = devices("sanitized", "edwards"), set()
    for y in [rng.randrange(P) for _ in range(80)]:
        point = reference.lift(y)
        try:
            valid = point is not None and reference.times(N, point) == (0, 1)
        except ValueError:  # The law has exceptions, but only outside the subgroup.
            valid = False
        assert (device.attempt("load_key", pack(y)).status == "ok") == valid
        outcomes.add((point is None, valid))
    assert len(outcomes) == 3
    for y in (0, 1, P - 1, P, P + 1, G[1] + P if G[1] + P < 2**160 else 2**160 - 1):
        assert device.attempt("load_key", pack(y)).status == "bad_key"


def test_signatures_both_ways(device, target, rng, cases):
    keys = device("keygen", rng.randbytes(36))
    a, public = number(keys[:20]), keys[20:]
    assert reference.times(a) == reference.lift(number(public))
    b = rng.randrange(N)
    device("load_key", pack(reference.times(b)[1]))
    kinds = [(2, 1), (0, 0), (1, 1), (3, 0)][: cases(target, 1, 4)]
    for (which, keyed), message in zip(kinds, iter(lambda: rng.randbytes(20), None), strict=False):
        name, kind = HASHES[which], bytes([which, keyed])
        made = device("sign", kind, rng.randbytes(36), message)
        assert reference.verify(name, made[20:], public, message, b if keyed else 1) == made[:20]
        base = reference.times(a) if keyed else G
        signature, shared = reference.sign(name, b, rng.randrange(N), message, base)
        for verifier in ("verify", "verify_by_ladders"):
            assert device(verifier, kind, signature, message) == shared


@pytest.mark.parametrize("verifier", ["verify", "verify_by_ladders"])
def test_either_sign_verifies_and_nothing_else(devices, rng, verifier):
    device, b = devices("sanitized", "edwards"), rng.randrange(N)
    device("load_key", pack(reference.times(b)[1]))
    for secret in (b, N - b):
        signature, _ = reference.sign("sha256", secret, rng.randrange(N), b"text")
        device(verifier, b"\2\0", signature, b"text")
        unreduced = pack(number(signature[:20]) + N) + signature[20:]
        for wrong, message in ((signature, b"next"), (unreduced, b"text"), (bytes(52), b"text")):
            assert device.attempt(verifier, b"\2\0", wrong, message).status == "bad_signature"
