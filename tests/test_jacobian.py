"""`hecate.Jacobian` against the shared vectors and PARI/GP."""

import copy
import itertools
import json
import pickle
import random
import subprocess

import hecate
import pytest
from hecate import Jacobian

METHODS = ("square-multiply", "naf", "window", "ladder")
SMALL = (1009, [3, 1, 0, 0, 0, 1])


def gp(tool, script):
    command = [tool("gp"), "-q", "-f"]
    done = subprocess.run(command, input=script, capture_output=True, text=True, check=True)
    assert not done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def mumford(pair):
    return [int(c) for c in pair["u"]], [int(c) for c in pair["v"]]


def random_curve(rng, p, genus, leading=1):
    while True:
        try:
            return Jacobian(p, [*(rng.randrange(p) for _ in range(2 * genus + 1)), leading])
        except ValueError:
            continue


def test_the_names_are_the_shared_curves(shared):
    curves = json.loads(shared("curves/curves.json").read_text())["curves"]
    curves = [curve for curve in curves if curve["model"] == "hyperelliptic"]
    assert Jacobian.names() == [curve["name"] for curve in curves]
    for curve in curves:
        J = Jacobian.named(curve["name"])
        assert (J.p, J.f) == (int(curve["p"]), [int(c) for c in curve["f"]])
        assert J.order == (curve["order"] and int(curve["order"]))
        assert (J.generator.u, J.generator.v) == mumford(curve["generator"])
        if J.order:
            attacks = J.security()["attacks"]
            assert attacks["Pollard rho"] == pytest.approx(curve["security"]["rho_log2"], abs=0.11)
            assert attacks.get("index calculus") == curve["security"].get("index_calculus_log2")


@pytest.mark.parametrize("name", Jacobian.names())
def test_every_shared_vector(shared, name):
    J = Jacobian.named(name)
    vectors = json.loads(shared("curves/vectors.json").read_text())["vectors"][name]
    assert len(vectors) > 10
    for vector in vectors:
        data = bytes.fromhex(vector["bytes"])
        if vector["op"] == "reject":
            with pytest.raises(ValueError, match="do not encode"):
                J.from_bytes(data)
            continue
        if vector["op"] == "add":
            results = [J.divisor(*mumford(vector["a"])) + J.divisor(*mumford(vector["b"]))]
        elif vector["op"] in ("mul", "kummer"):
            a, k = J.divisor(*mumford(vector["a"])), int(vector["k"])
            results = [k * a, a.multiply(k, law="cantor"), *(a.multiply(k, m) for m in METHODS)]
        else:
            encoding = {"embed": "increment", "encode": "seck-diarra"}[vector["op"]]
            message = bytes.fromhex(vector["message"])
            results = [J.embed(message, encoding)]
            assert results[0].extract(encoding) == message
        for result in (*results, J.from_bytes(data)):
            assert (result.u, result.v) == mumford(vector["result"]), vector["name"]
            assert bytes(result) == data


@pytest.mark.parametrize("name", Jacobian.names())
def test_a_named_curve_is_recognised_and_its_generator_has_its_order(name):
    J = Jacobian.named(name)
    same = Jacobian(J.p, J.f, order=J.order, cofactor=J.cofactor)
    assert (same.name, same.generator) == (name, J.generator)
    if J.order:
        assert J.generator and not J.subgroup_order * J.generator
        assert not J.random(1).multiply(J.order)
    else:
        assert J.embed(b"BaseforGenerator", "seck-diarra") == J.generator


def test_counting_every_divisor_gives_the_order_that_pari_finds(tool):
    rng = random.Random(1)
    sizes = [(3, 1), (101, 1), (3, 2), (11, 2), (31, 2), (5, 3), (7, 3), (3, 4), (5, 4)]
    curves = [random_curve(rng, p, g, leading) for p, g in sizes for leading in (1, 2)]
    script = (f"subst(hyperellcharpoly(Mod(1,{J.p})*Polrev({J.f})),x,1)\n" for J in curves)
    for J, order in zip(curves, gp(tool, "".join(script)), strict=True):
        count, size = 0, len(bytes(J.identity))
        for number in range(1 << J.genus * (J.p.bit_length() + 1)):
            try:
                divisor = J.from_bytes(number.to_bytes(size, "little"))
            except ValueError:
                continue
            count += 1
            assert not order * divisor
        assert count == order, J


def test_orders_from_pari_annihilate_and_orders_nearby_do_not(tool):
    rng = random.Random(2)
    sizes = [(257, 1), (101, 2), (257, 2), (41, 3), (101, 3), (23, 4)]
    curves = [random_curve(rng, p, g, leading) for p, g in sizes for leading in (1, 3)]
    script = (f"subst(hyperellcharpoly(Mod(1,{J.p})*Polrev({J.f})),x,1)\n" for J in curves)
    for J, order in zip(curves, gp(tool, "".join(script)), strict=True):
        for seed, method, law in itertools.product(range(3), METHODS, ("explicit", "cantor")):
            D = J.random(seed)
            assert D.multiply(order + 1, method, law) == D
        with pytest.raises(ValueError, match="order is wrong"):
            Jacobian(J.p, J.f, order=order + 1)


@pytest.mark.parametrize("p", [2**64 - 59, 2**130 - 5, 2**255 - 19, 2**384 - 317, 2**521 - 1])
def test_genus_1_agrees_with_pari_on_large_fields(tool, p):
    J, k = Jacobian(p, [7, -3, 0, 1]), 3**200
    [point] = J.random(p).points()
    [product] = gp(tool, f"lift(ellmul(ellinit([-3,7],{p}),{list(point)},{k}))\n")
    assert (k * J.from_points([point])).points() == [tuple(product)]


@pytest.mark.parametrize("genus", [2, 3, 4])
@pytest.mark.parametrize("p", [2**64 - 2**32 + 1, 2**224 - 2**96 + 1, 2**521 - 1])
def test_the_group_laws_and_compression_on_large_fields(p, genus):
    J = random_curve(random.Random(genus), p, genus, leading=genus - 1)
    a, b = J.random(1), J.random(2)
    assert J.from_bytes(bytes(a + b)) == b + a
    assert 1001 * (a - b) == a.multiply(1001, "ladder", "cantor") + -1001 * b


def test_points_go_to_divisors_and_back():
    J = Jacobian(*SMALL)
    points = [(x, y) for x in range(9) for y in range(505) if (y * y - x**5 - x - 3) % 1009 == 0]
    first, second = points[:2]
    assert J.from_points([second, first]).points() == [first, second]
    assert J.from_points([first, first]).points() == [first, first]
    assert J.from_points([first, (first[0], -first[1])]) == J.identity
    assert J.identity.points() == []
    with pytest.raises(ValueError, match="extension field"):
        [J.random(seed).points() for seed in range(30)]


def test_random_divisors_reach_the_whole_group_evenly():
    J = Jacobian(7, [0, 1, 2, 0, 3, 1])
    drawn = [J.random(seed) for seed in range(4800)]
    counts = [drawn.count(divisor) for divisor in set(drawn)]
    assert len(counts) == 48 and min(counts) > 60 and max(counts) < 140
    large = Jacobian.named("g3-c96")
    assert large.random() != large.random()


def test_values_survive_pickling_and_copying():
    for J in (Jacobian.named("paper-g2-enc"), Jacobian.named("g2-gs127"), Jacobian(*SMALL)):
        D = J.random(5)
        for again in (pickle.loads(pickle.dumps(D)), copy.deepcopy(D)):
            assert (again, hash(again), again.jacobian.order) == (D, hash(D), J.order)


@pytest.mark.parametrize(
    ("p", "f", "why"),
    [
        (1001, SMALL[1], "composite: 7 divides"),
        # A strong pseudoprime to the first twelve prime bases.
        (318665857834031151167461, SMALL[1], "composite"),
        (2, SMALL[1], "must be odd"),
        (1, SMALL[1], "not prime"),
        (-7, SMALL[1], "positive"),
        (2**607 - 1, SMALL[1], "607 bits"),
        (1009, [0, 0, 1, 0, 0, 1], "singular"),
        (5, [1, 0, 0, 0, 0, 1], "singular"),
        (1009, [3, 1, 0, 0, 0, 0, 1], "even degree 6"),
        (1009, [3, 1, 0, 0, 1, 1009], "even degree 4"),
        (1009, [1] * 12, "degree 11"),
        (1009, [], "degree 0"),
    ],
)
def test_a_bad_curve_is_refused_with_the_reason(p, f, why):
    with pytest.raises(hecate.InputError, match=why):
        Jacobian(p, f)


@pytest.mark.parametrize(
    ("call", "why"),
    [
        (lambda J: J.divisor([1, 2], [5]), "monic"),
        (lambda J: J.divisor([1, 0, 0, 1], []), "above the genus"),
        (lambda J: J.divisor([0, 1], [149, 1]), "lower degree"),
        (lambda J: J.divisor([0, 1], [150]), "does not divide"),
        (lambda J: J.from_points([(0, 150)]), "not on the curve"),
        (lambda J: J.from_bytes(b"1234"), "3 bytes, not 4"),
        (lambda J: J.identity + Jacobian(1013, J.f).identity, "different curves"),
        (lambda J: J.identity.multiply(2, "ladders"), "Did you mean 'ladder'"),
        (lambda J: J.generator, "no generator"),
        (lambda J: J.security(), "order is unknown"),
        (lambda J: J.embed(b"x"), "14 bits"),
        (lambda J: J.embed(b"x", "seck-diarra"), "only paper-g2-enc"),
        (lambda J: Jacobian(J.p, J.f, order=1009), "Hasse-Weil"),
        (lambda J: J.named("g2-gs128"), "Did you mean 'g2-gs127'"),
        (lambda J: J.named("g2-gs127").embed(bytes(31)), "holds 30 bytes"),
        (lambda J: J.named("paper-g3-enc").random(1).extract("seck-diarra"), "no message"),
    ],
)
def test_bad_input_is_a_value_error(call, why):
    with pytest.raises(ValueError, match=why):
        call(Jacobian(*SMALL))
