"""The paper's curve modulo 11, where every case can be tried, and the example program."""

import subprocess
from itertools import product

import pytest

from hardware.flow.designs import PAPER_VARIANTS, Design
from hardware.flow.example import build_example
from hardware.flow.simulate import Model
from hardware.microcode.isa import Error

# The paper's Table 1.
TABLE = [(0, 0), (5, 0), (7, 0), (10, 0), (2, 1), (1, 2), (4, 2), (6, 2)]
TABLE += [(8, 4), (9, 5), (9, 6), (8, 7), (1, 9), (4, 9), (6, 9), (2, 10)]
G = (2, 1)
TOY = {"Width": 4, "P": "4'd11", "A": "4'd1", "B": "4'd2", "Gx": "4'd2", "Gy": "4'd1"}


def add(p, q):
    if (0, 0) in (p, q):
        return p if q == (0, 0) else q
    if p == (q[0], -q[1] % 11):
        return 0, 0
    rise, run = (3 * p[0] ** 2 + 1, 2 * p[1]) if p == q else (q[1] - p[1], q[0] - p[0])
    slope = rise * pow(run, -1, 11)
    x = (slope**2 - p[0] - q[0]) % 11
    return x, (slope * (p[0] - x) - p[1]) % 11


def times(k, p):
    return add(p, times(k - 1, p)) if k else (0, 0)


def command(model, number, *operands, scalar=0):
    """The first two operands afterwards, or the error."""
    for index, value in enumerate(operands):
        assert model.write(0x100 + 32 * index, value)
    assert model.write(0x20, scalar)
    assert model.write(4, number)
    while not model["irq_o"]:
        model.tick(20)
    return model.read(8) >> 4 or (model.read(0x100), model.read(0x120))


@pytest.fixture(params=["montgomery", "karatsuba-pipelined"])
def toy(request):
    model = Model(Design.of("kamaraj", **dict(PAPER_VARIANTS[request.param].parameters), **TOY))
    model.tick(200)
    return model


def test_the_papers_figures(toy):
    assert command(toy, 4, 3)[0] == 4  # 10d: the inverse of 3
    assert command(toy, 2, 0, 2)[0] == 9  # 10e: -2
    assert command(toy, 5, 1, 2, 8, 4) == (5, 0)  # 10f: a sum


def test_every_sum_multiple_and_pair_of_coordinates(toy):
    for p, q in product(TABLE, TABLE):
        assert command(toy, 5, *p, *q) == add(p, q)
    for k, p in product(range(16), TABLE):
        assert command(toy, 7, *p, scalar=k) == times(k, p)
    for p in product([*range(12), 16, 2**31], repeat=2):
        refused = Error.OUT_OF_RANGE if max(p) > 10 else Error.NOT_ON_CURVE
        assert command(toy, 6, *p) == (add(p, p) if p in TABLE else refused)


def test_the_lookup_tables():
    table = Model(Design.of("message_table"))
    for message, (x, y) in enumerate(TABLE):
        table.set(message_i=message)
        assert table["point_o"] == x << 4 | y
    for point in product(range(16), repeat=2):
        table.set(point_i=point[0] << 4 | point[1])
        expected = (1, TABLE.index(point)) if point in TABLE else (0, 0)
        assert (table["found_o"], table["message_o"]) == expected


def test_the_lfsr_starts_as_in_the_paper_and_has_full_period():
    lfsr, states = Model(Design.of("lfsr")), []
    for _ in range(8):
        states.append(lfsr["value_o"])
        lfsr.tick(step_i=1)
        lfsr.tick(3, step_i=0)
    assert states[:3] == [0b111, 0b110, 0b101]
    assert (sorted(states[:7]), states[7]) == (list(range(1, 8)), 0b111)


def test_every_message_comes_back_under_every_key():
    example, keys = Model(Design.of("worked_example")), set()
    for message, _ in product(range(16), range(7)):
        example.tick(start_i=1, message_i=message)
        example.tick(4000, start_i=0)
        assert (example["done_o"], example["message_o"]) == (1, message)
        key, nonce = example["private_key_o"], example["nonce_o"]
        expected = times(nonce, G) + add(TABLE[message], times(nonce * key, G))
        assert example["ciphertext_o"] == int("".join(f"{digit:x}" for digit in expected), 16)
        keys.add(key)
    assert keys == set(range(1, 8))


def test_the_vehicles_talk():
    program = build_example()
    for message in ("Glatteis, 100%s überall", "", "x" * 1024):
        done = subprocess.run([program, message], capture_output=True, text=True, check=True)
        assert f"B reads: {message}\n" in done.stdout
    done = subprocess.run([program, "x" * 1025], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
