"""The register map, the interrupt, wiping, and the driver's own refusals."""

import ctypes

import pytest

from hardware.flow.designs import CORES
from hardware.flow.driver import Bus, Handle, Refused
from hardware.flow.simulate import Model
from hardware.microcode.isa import Error
from hardware.microcode.secp256k1 import G

IDENTITY, COMMAND, STATUS, CYCLES, WIPE, SCALAR, OPERANDS = 0, 4, 8, 0xC, 0x10, 0x20, 0x100
BUSY, DONE = 1, 2
WRONG_CORE, BUS_ERROR, TIMEOUT = 16, 17, 18
MULTIPLY_BASE = {
    "binary": 8,
    "karatsuba-pipelined": 8,
    "secp256k1": 8,
    "secp256k1-small": 8,
    "genus2": 6,
    "genus2-small": 6,
}


@pytest.fixture(params=MULTIPLY_BASE)
def name(request):
    return request.param


def idle(model):
    for _ in range(10_000):
        if not model.read(STATUS) & BUSY:
            return model
        model.tick(100)
    raise AssertionError("the core stays busy")


def start(model, name, scalar):
    for word in range(8):
        assert model.write(SCALAR + 4 * word, scalar >> 32 * word & 0xFFFF_FFFF)
    assert model.write(COMMAND, MULTIPLY_BASE[name])


def test_what_can_be_read_and_written(name):
    model = idle(Model(CORES[name]))
    words = 4 if "genus2" in name else 8
    operands = [OPERANDS + 32 * operand + 4 * word for operand in range(8) for word in range(words)]
    everything = range(0, 0x200, 4)
    readable = [offset for offset in everything if model.read(offset) is not None]
    assert readable == [IDENTITY, STATUS, CYCLES, *operands]
    assert {model.read(offset) for offset in operands} == {0}

    others = [offset for offset in everything if offset not in (COMMAND, WIPE)]
    written = [offset for offset in others if model.write(offset, offset * 0x1_0001)]
    assert written == [STATUS, *range(SCALAR, SCALAR + 32, 4), *operands]
    assert [model.read(offset) for offset in operands] == [at * 0x1_0001 for at in operands]


def test_a_busy_core_shows_nothing_and_then_interrupts(name, rng):
    model = idle(Model(CORES[name]))
    assert model["irq_o"] == 0
    start(model, name, rng.getrandbits(16))
    assert (model.read(STATUS), model.read(OPERANDS), model["irq_o"]) == (BUSY, None, 0)
    assert not any(model.write(offset, 1) for offset in (COMMAND, SCALAR, OPERANDS))
    assert (idle(model).read(STATUS), model["irq_o"]) == (DONE, 1)
    assert model.write(STATUS, 0)
    assert (model.read(STATUS), model["irq_o"]) == (0, 0)


def test_the_cycle_counter_counts_clock_edges(name):
    model = idle(Model(CORES[name]))
    model.write(COMMAND, 3)
    edges = 0
    while not model["irq_o"]:
        model.tick()
        edges += 1
    assert model.read(CYCLES) == edges > 10


def test_unknown_commands(name):
    model = idle(Model(CORES[name]))
    assert not model.write(COMMAND, 0)
    assert not model.write(COMMAND, 17)
    assert model.write(COMMAND, 15)
    assert idle(model).read(STATUS) == DONE | Error.UNKNOWN_COMMAND << 4


@pytest.mark.parametrize("way", ["register", "wipe_i", "rst_ni"])
def test_a_wipe_leaves_no_bit_that_depends_on_the_scalar(name, way, rng):
    model = idle(Model(CORES[name]))
    before, after = set(), set()
    for cycles in (30_000, 30_000, *(rng.randrange(1500, 9000) for _ in range(4))):
        start(model, name, rng.getrandbits(250))
        model.tick(cycles)
        before.add(model.state())
        if way == "register":
            assert model.write(WIPE, 1)
        else:
            model.tick(**{way: way == "wipe_i"})
            model.tick(**{way: way != "wipe_i"})
        idle(model).tick(100)
        after.add(model.state())
    assert (len(before), len(after)) == (6, 1)


def test_the_driver_wipes_after_a_scalar(core):
    fast = core("secp256k1")
    fast.call("point_double", G)
    assert fast.model.read(OPERANDS) != 0
    fast.call("multiply", 5, G)
    assert fast.model.read(OPERANDS) == 0


def test_the_driver_refuses_the_other_kind_of_core(core):
    for name, call in (("genus2", "multiply_base"), ("secp256k1", "g2_multiply_base")):
        with pytest.raises(Refused, match="right kind"):
            core(name).call(call, 5)


def test_the_driver_reports_an_absent_a_stuck_and_an_unreachable_core(core):
    library = core("secp256k1").library
    library.hecate_hw_mapped.restype = Bus
    memory, handle = (ctypes.c_uint32 * 128)(), ctypes.byref(Handle())
    bus = library.hecate_hw_mapped(memory)
    assert library.hecate_hw_open(handle, bus) == WRONG_CORE
    memory[IDENTITY // 4] = 0x4845_0201
    assert library.hecate_hw_open(handle, bus) == 0
    assert memory[WIPE // 4] == 1
    memory[STATUS // 4] = BUSY
    assert library.hecate_hw_open(handle, bus) == TIMEOUT
    failing = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: 2)
    bus.read = ctypes.cast(failing, ctypes.c_void_p)
    assert library.hecate_hw_open(handle, bus) == BUS_ERROR
