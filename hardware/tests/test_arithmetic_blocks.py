"""Each arithmetic block alone, against integers, at the bounds that its comments state."""

from itertools import product

import pytest

from hardware.flow.designs import Design
from hardware.flow.simulate import Model
from hardware.microcode import kummer, secp256k1
from hardware.microcode.isa import CODES

PRIMES = {127: kummer.P, 256: secp256k1.P}
WRAPS = {width: f"64'd{2**width - prime}" for width, prime in PRIMES.items()}
LOWEST, HIGHEST = -(2**12), 2**16 + 2**12  # of a limb


def block(name, **parameters):
    return Model(Design.of(name, **parameters))


def pack(limbs, bits):
    return sum(limb % 2**bits << bits * i for i, limb in enumerate(limbs))


def signed(word, bits):
    return (word + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def unpack(word, bits, count):
    return [signed(word >> bits * i, bits) for i in range(count)]


def value(limbs):
    return sum(limb << 16 * i for i, limb in enumerate(limbs))


def extreme(rng, count, low=LOWEST, high=HIGHEST):
    """Limbs that are all low, all high, a mixture of edges, or random."""
    edges = [low, high, 0, 1, -1, 2**15 - 1, 2**15, 2**16 - 1, 2**16]
    choices = rng.choice([[low], [high], [low, high], edges, range(low, high)])
    return [rng.choice(choices) for _ in range(count)]


def wait_for(model, port, limit):
    for _ in range(limit):
        if model[port]:
            return
        model.tick()
    raise AssertionError(f"{port} stays low")


def test_add_or_subtract():
    adder = block("add_or_subtract", Bits=4)
    for a, b, subtract in product(range(-8, 8), range(-8, 8), (0, 1)):
        adder.set(a_i=a, b_i=b, subtract_i=subtract)
        assert signed(adder["result_o"], 5) == (a - b if subtract else a + b)


def test_times_constant(rng):
    scaler = block("times_constant")
    for x in [0, 1, -1, 2**21 - 1, -(2**21), *(rng.randrange(-(2**21), 2**21) for _ in range(99))]:
        scaler.set(x_i=x)
        assert signed(scaler["product_o"], 33) == 977 * x


@pytest.mark.parametrize("rows", [8, 1])
def test_limb_multiplier_back_to_back(rows, rng):
    multiplier, due = block("limb_multiplier", Limbs=8, Rows=rows), {}
    for cycle in range(1500):
        if cycle in due:
            assert unpack(multiplier["columns_o"], 38, 15) == due[cycle]
        a, b = extreme(rng, 8), extreme(rng, 8)
        start = multiplier["ready_o"] and rng.random() < 0.8
        if start:
            pairs = list(product(range(8), repeat=2))
            columns = [sum(a[i] * b[j] for i, j in pairs if i + j == k) for k in range(15)]
            due[cycle + 8 // rows + 3] = columns
        multiplier.tick(start_i=start, a_i=pack(a, 18), b_i=pack(b, 18))
    assert len(due) > 100 * rows


def test_fold(rng):
    fold, bound = block("fold_secp256k1"), 16 * HIGHEST**2
    for _ in range(300):
        columns = extreme(rng, 31, -bound, bound)
        fold.tick(columns_i=pack(columns, 38))
        limbs = unpack(fold["limbs_o"], 33, 16)
        assert (value(limbs) - value(columns)) % PRIMES[256] == 0
        assert max(map(abs, limbs)) < 2**31.5


def test_carry(rng):
    carry = block("limb_carry", Width=127, Wrap=WRAPS[127], InBits=25)
    for _ in range(300):
        loose = extreme(rng, 8, -(2**24), 2**24 - 1)
        carry.set(limbs_i=pack(loose, 25))
        limbs = unpack(carry["limbs_o"], 18, 8)
        assert (value(limbs) - value(loose)) % PRIMES[127] == 0
        assert LOWEST <= min(limbs) <= max(limbs) <= HIGHEST


def test_hadamard_with_and_without_gaps(rng):
    hadamard, given, taken = block("limb_hadamard", Limbs=1), [], []
    while len(given) < 400:
        valid, limb = rng.random() < 0.8, extreme(rng, 1, -(2**22), 2**22 - 1)[0]
        hadamard.tick(valid_i=valid, tag_i=len(taken), limbs_i=limb)
        taken += [limb] * valid
        if hadamard["valid_o"]:
            assert hadamard["tag_o"] == len(given) % 32
            given.append(signed(hadamard["limbs_o"], 25))
    assert given == [x for i in range(0, 400, 4) for x in kummer.hadamard(taken[i : i + 4])]


@pytest.mark.parametrize("width", PRIMES)
def test_normalizer(width, rng):
    normalizer = block("limb_normalizer", Width=width, Wrap=WRAPS[width])
    prime, count = PRIMES[width], (width + 15) // 16
    near = [base + step for base in (0, prime, 2**width, 2 * prime) for step in range(-2, 3)]
    words = [
        [x >> 16 * i & 0xFFFF for i in range(count - 1)] + [x >> 16 * (count - 1)] for x in near
    ]
    words = [limbs for limbs in words if limbs[-1] <= HIGHEST]
    for limbs in words + [extreme(rng, count) for _ in range(300)]:
        normalizer.tick(start_i=1, limbs_i=pack(limbs, 18))
        normalizer.tick(4 * count + 3, start_i=0)
        assert normalizer["done_o"]
        normal = unpack(normalizer["limbs_o"], 18, count)
        assert 0 <= min(normal) <= max(normal) < 2**16
        assert (value(normal), normalizer["zero_o"]) == (value(limbs) % prime, not any(normal))
        if 0 <= min(limbs) <= max(limbs) < 2**16:
            assert normalizer["reduced_o"] == (value(limbs) >= prime)
        normalizer.tick()


@pytest.mark.parametrize(("width", "rows"), [(127, 8), (256, 2)])
def test_limb_unit_keeps_its_bounds_under_any_mix(width, rows, rng):
    unit = block("limb_unit", Width=width, Rows=rows)
    prime, count = PRIMES[width], (width + 15) // 16
    operations = {"Add": int.__add__, "Sub": int.__sub__, "Load": lambda _, b: b}
    operations |= dict.fromkeys(["Mul", "MulHadamard"][: 1 + (width == 127)], int.__mul__)
    expected, group, results = {}, {}, 0
    for cycle in range(3000):
        a, b, name = extreme(rng, count), extreme(rng, count), rng.choice(list(operations))
        d = rng.choice([d for d in range(32) if d not in expected | group])
        unit.set(op_i=CODES[f"Op{name}"], d_i=d, a_i=pack(a, 18), b_i=pack(b, 18))
        issue = unit["ready_o"] and cycle < 2950
        if issue:
            (group if name == "MulHadamard" else expected)[d] = operations[name](value(a), value(b))
        if len(group) == 4:
            expected |= zip(group, kummer.hadamard(list(group.values())), strict=True)
            group = {}
        unit.tick(issue_i=issue)
        if unit["result_valid_o"]:
            limbs = unpack(unit["result_o"], 18, count)
            assert (value(limbs) - expected.pop(unit["result_d_o"])) % prime == 0
            assert LOWEST <= min(limbs) <= max(limbs) <= HIGHEST
            results += 1
    assert not expected
    assert results > 1000


def test_tiled_product(rng):
    tiles = block("tiled_product")
    for a, b in [
        (2**129 - 1, 2**33 - 1),
        *((rng.getrandbits(129), rng.getrandbits(33)) for _ in range(99)),
    ]:
        tiles.set(a_i=a, b_i=b)
        assert tiles["product_o"] == a * b


def word_pairs(width, prime, rng):
    if width < 8:
        return product(range(prime), repeat=2)
    edges = [0, 1, 2, 2**128 - 1, 2**128, 2**255, 2**256 - 2**128, prime // 2, prime - 1]
    return product(edges + [rng.randrange(prime) for _ in range(5)], repeat=2)


@pytest.mark.parametrize(("width", "prime"), [(6, 37), (256, PRIMES[256])], ids=["37", "secp256k1"])
def test_divider(width, prime, rng):
    divider = block("divider", Width=width, P=f"{width}'d{prime}")
    for a, b in word_pairs(width, prime, rng):
        divider.tick(start_i=1, a_i=a, b_i=b)
        divider.set(start_i=0)
        wait_for(divider, "done_o", 2 * width + 2)
        quotient = signed(divider["quotient_o"], width + 1)
        assert abs(quotient) <= prime
        assert quotient % prime == a * pow(b, prime - 2, prime) % prime


@pytest.mark.parametrize(
    ("width", "prime", "karatsuba"), [(6, 37, False), (256, PRIMES[256], True)], ids=["37", "256"]
)
def test_word_multiplier(width, prime, karatsuba, rng):
    multiplier = block("word_multiplier", Width=width, P=f"{width}'d{prime}", Karatsuba=karatsuba)
    for a, b in word_pairs(width, prime, rng):
        multiplier.tick(start_i=1, a_i=a, b_i=b)
        multiplier.set(start_i=0)
        wait_for(multiplier, "done_o", 40)
        assert multiplier["product_o"] % prime == a * b % prime
        multiplier.tick()


@pytest.mark.parametrize("karatsuba", [False, True])
def test_karatsuba_makes_three_half_products_and_the_schoolbook_four(karatsuba):
    halves = block("half_products", Width=16, Karatsuba=karatsuba, Pipelined=karatsuba)
    halves.tick(start_i=1, a_i=200 << 8 | 3, b_i=255 << 8 | 7)
    products = []
    for _ in range(30):
        halves.tick(start_i=0)
        products += [halves["product_o"]] * halves["valid_o"]
    assert products == [3 * 7, 200 * 255, *([203 * 262] if karatsuba else [3 * 255, 200 * 7])]
