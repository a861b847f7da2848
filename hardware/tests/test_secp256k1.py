"""The seven elliptic processors, through the C driver, against libsecp256k1."""

import pytest

from hardware.flow import reference
from hardware.flow.designs import PAPER_VARIANTS
from hardware.flow.driver import Refused
from hardware.flow.reference import INFINITY, ORDER
from hardware.microcode.isa import Error
from hardware.microcode.secp256k1 import G, P

FAST = ["secp256k1", "secp256k1-small"]
EDGE_SCALARS = [0, 1, 2, 3, ORDER - 1, ORDER, ORDER + 1, 2**256 - 1]


@pytest.fixture(params=[*PAPER_VARIANTS, *FAST])
def any_core(request, core):
    return core(request.param)


def random_point(rng):
    return reference.multiply_base(rng.getrandbits(256))


def negated(point):
    return point[0], -point[1] % P


def refusal(core, *call):
    with pytest.raises(Refused) as caught:
        core.call(*call)
    return caught.value.status


def test_field_arithmetic(any_core, rng):
    values = [0, 1, 2, P - 1, P - 2, 2**128 - 1, 2**255, 2**256 - 2**128, rng.randrange(P)]
    for a in values:
        assert any_core.call("field_invert", a) == (pow(a, P - 2, P),)
        for b in values:
            assert any_core.call("field_add", a, b) == ((a + b) % P,)
            assert any_core.call("field_subtract", a, b) == ((a - b) % P,)
            assert any_core.call("field_multiply", a, b) == (a * b % P,)


def test_sums_of_equal_opposite_and_infinite_points(any_core, rng):
    point = random_point(rng)
    same_y = (point[0] * pow(2, (P - 1) // 3, P) % P, point[1])
    points = [INFINITY, point, negated(point), same_y, negated(same_y), G]
    for first in points:
        assert any_core.call("point_double", first) == reference.add(first, first)
        for second in points:
            assert any_core.call("point_add", first, second) == reference.add(first, second)


def test_scalar_multiplication(any_core, rng):
    point = random_point(rng)
    for scalar in EDGE_SCALARS:
        assert any_core.call("multiply", scalar, point) == reference.multiply(scalar, point)
    scalar = rng.getrandbits(256)
    assert any_core.call("multiply", scalar, INFINITY) == INFINITY
    assert any_core.call("multiply_base", scalar) == reference.multiply_base(scalar)


def test_elgamal(any_core, rng):
    secret, nonce = rng.getrandbits(40), rng.getrandbits(40)
    key = reference.multiply_base(secret)
    mask = reference.multiply(nonce, key)
    for message in (random_point(rng), INFINITY, mask, negated(mask)):
        ciphertext = any_core.call("encrypt", nonce, key, message)
        assert ciphertext == reference.multiply_base(nonce) + reference.add(message, mask)
        assert any_core.call("decrypt", secret, ciphertext) == message


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        ((G[0], G[1] + 1), Error.NOT_ON_CURVE),
        ((0, 1), Error.NOT_ON_CURVE),
        ((1, 0), Error.NOT_ON_CURVE),
        ((P, 0), Error.OUT_OF_RANGE),
        ((0, P), Error.OUT_OF_RANGE),
        ((P + 1, pow(8, (P + 1) // 4, P)), Error.OUT_OF_RANGE),  # on the curve, modulo p
        ((2**256 - 1, 2**256 - 1), Error.OUT_OF_RANGE),
    ],
)
def test_a_bad_point_is_refused_in_every_place(any_core, bad, error):
    calls = [("point_double", bad), ("multiply", 5, bad)]
    for pair in ((bad, G), (G, bad)):
        calls += [("point_add", *pair), ("encrypt", 5, *pair), ("decrypt", 5, pair[0] + pair[1])]
    assert [refusal(any_core, *call) for call in calls] == [error] * len(calls)
    assert any_core.call("point_double", G) == reference.multiply_base(2)


def test_a_field_element_must_be_below_p(any_core):
    for call in (("field_add", P, 1), ("field_multiply", 1, P), ("field_invert", 2**256 - 1)):
        assert refusal(any_core, *call) == Error.OUT_OF_RANGE


@pytest.mark.parametrize("name", FAST)
def test_the_fast_core_takes_one_time_whatever_the_data(core, name, rng):
    fast = core(name)
    scalars = [*EDGE_SCALARS, 2**256 // 3, *(rng.getrandbits(256) for _ in range(3))]
    for command, count in (("multiply", 1), ("encrypt", 2), ("decrypt", 2)):
        times = set()
        for scalar in scalars:
            points = [rng.choice([INFINITY, G, random_point(rng)]) for _ in range(count)]
            fast.call(command, scalar, *([sum(points, ())] if command == "decrypt" else points))
            times.add(fast.cycles)
        assert len(times) == 1, command


def test_cycle_budgets_hold_for_the_slowest_scalar(core):
    for name, budget in (("karatsuba-pipelined", 223_379), ("secp256k1", 32_000)):
        core(name).call("multiply", 2**256 - 1, G)
        assert 0 < core(name).cycles <= budget
