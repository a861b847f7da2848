"""The bus, the register file and the sequencer, each alone, and the assembler."""

import pytest

from hardware import microcode
from hardware.flow.designs import Design
from hardware.flow.simulate import Model
from hardware.microcode.isa import CODES, Error, registers
from hardware.microcode.program import Program
from hardware.microcode.schedule import Timing

PRIME = 1_000_003


def test_the_generated_memories_are_current():
    for path, text in microcode.memories().items():
        assert path.read_text() == text, "run `python -m hardware microcode`"


def test_register_file(rng):
    memory, words = Model(Design.of("register_file", Words=2, WordBits=8)), {}
    for step in range(500):
        d, mask = (step, 3) if step < 32 else (rng.randrange(32), rng.randrange(4))
        data, written = rng.getrandbits(16), (0, 0xFF, 0xFF00, 0xFFFF)[mask]
        words[d] = words.get(d, 0) & ~written | data & written
        a, b = rng.choices(list(words), k=2)
        memory.tick(write_i=mask, d_i=d, d_data_i=data, a_i=a, b_i=b)
        assert (memory["a_data_o"], memory["b_data_o"]) == (words[a], words[b])


def test_axi_under_random_delays_on_all_five_channels(rng):
    """Words from 100 up are refused. Word w reads as 3 w."""
    bus = Model(Design.of("axi_lite"))
    writes = [
        (
            rng.randrange(512) & rng.choice([~3, ~3, ~0]),
            rng.getrandbits(32),
            rng.choice([15, 15, 7]),
        )
        for _ in range(200)
    ]
    reads = [rng.randrange(512) & rng.choice([~3, ~3, ~0]) for _ in range(200)]
    waiting = {
        "aw": [{"s_axi_awaddr": address} for address, _, _ in writes],
        "w": [{"s_axi_wdata": data, "s_axi_wstrb": strobes} for _, data, strobes in writes],
        "ar": [{"s_axi_araddr": address} for address in reads],
    }
    offered, held, done, answers = set(), {}, [], {"b": [], "r": []}
    for _ in range(6000):
        for channel, queue in waiting.items():
            if queue and rng.random() < 0.4:
                offered.add(channel)
            noise = dict.fromkeys(queue[0], rng.getrandbits(32)) if queue else {}
            bus.set(**(queue[0] if channel in offered else noise))
            bus.set(**{f"s_axi_{channel}valid": channel in offered})
        word = bus["word_o"]
        bus.set(read_data_i=3 * word, readable_i=word < 100, writable_i=word < 100)
        if bus["write_o"]:
            done.append((4 * word, bus["write_data_o"], 15))
        for channel in [c for c in offered if bus[f"s_axi_{c}ready"]]:
            offered.remove(channel)
            waiting[channel].pop(0)
        for channel, ports in (("b", ["bresp"]), ("r", ["rresp", "rdata"])):
            ready = rng.random() < 0.4
            bus.set(**{f"s_axi_{channel}ready": ready})
            shown = bus[f"s_axi_{channel}valid"] and [bus[f"s_axi_{port}"] for port in ports]
            assert held.pop(channel, shown) == shown
            if shown and ready:
                answers[channel].append(shown)
            elif shown:
                held[channel] = shown
        bus.tick()

    good = [address % 4 == 0 and address < 400 and strobes == 15 for address, _, strobes in writes]
    assert done == [write for write, taken in zip(writes, good, strict=True) if taken]
    assert answers["b"] == [[0 if taken else 2] for taken in good]
    assert answers["r"] == [
        [0, at // 4 * 3] if at % 4 == 0 and at < 400 else [2, 0] for at in reads
    ]


def power_program():
    """r0 = (r0^k)^8 + (r1 if r1 is not 0, else 5), by a ladder. It refuses r0 = 0."""
    program = Program(PRIME, Timing(1, 4), registers(8, 3), {1: "power"})
    (x, y), (q, r) = registers(0, 2), registers(24, 8)[::4]
    program.wipe([])
    program.label("power")
    with program.block() as block:
        block.refuse_if("Zero", block[x], Error.EXCEPTIONAL)
        block.write([q, r], [1, block[x]])
    program.top_bit(11)
    with program.each_bit():
        program.call("step")
    with program.loop(3):
        program.emit("Mul", q, q, q)
    with program.block() as block:
        block.test("Zero", block[y])
        block[x] = block[q] + block.select(5, block[y])
    program.stop()
    program.label("step")
    with program.block() as block:
        block.write([r, q], [block[q] * block[r], block[q] * block[q]])
    program.back()
    return program


def run_with_random_latencies(sequencer, program, memory, rng):
    words, in_flight, flag_due = program.words(), {}, 0
    operations = {"Add": int.__add__, "Mul": int.__mul__, "Load": lambda _, b: b}
    by_code = {CODES[f"Op{name}"]: function for name, function in operations.items()}
    for cycle in range(5000):
        sequencer.set(ready_i=rng.random() < 0.8, flag_valid_i=cycle >= flag_due, write_i=0)
        sequencer.set(instruction_i=words[sequencer["fetch_o"] % len(words)])
        flag = None
        if sequencer["issue_o"]:
            a, b = memory[sequencer["a_o"]], memory[sequencer["b_o"]]
            b = program.constants[sequencer["constant_o"]] if sequencer["b_is_constant_o"] else b
            if sequencer["op_o"] == CODES["OpTest"]:
                flag, flag_due = a == 0, cycle + rng.randrange(9)
            else:
                due = rng.choice([at for at in range(cycle + 1, cycle + 12) if at not in in_flight])
                function = by_code.get(sequencer["op_o"], operations["Load"])
                in_flight[due] = sequencer["d_o"], function(a, b) % PRIME
        if cycle in in_flight:
            d, memory[d] = in_flight.pop(cycle)
            sequencer.set(write_i=1, write_d_i=d)
        sequencer.tick()
        sequencer.set(start_i=0, **({} if flag is None else {"flag_i": flag}))
        if not sequencer["busy_o"]:
            assert not in_flight
            return sequencer["error_o"]
    raise AssertionError("the program does not stop")


def test_the_sequencer_is_right_whatever_the_units_latency(rng):
    sequencer, program = Model(Design.of("sequencer", IndexBits=4)), power_program()
    memory = [rng.randrange(PRIME) for _ in range(32)]
    assert run_with_random_latencies(sequencer, program, memory, rng) == 0
    assert memory == [0] * 32
    for trial in range(20):
        x, y, k = trial * rng.randrange(1, 999), trial % 2 * 77, rng.getrandbits(16)
        memory[:2] = x, y
        sequencer.set(start_i=1, command_i=1, scalar_i=k)
        error = run_with_random_latencies(sequencer, program, memory, rng)
        result = (pow(x, k % 2**12 * 8, PRIME) + (y or 5)) % PRIME
        assert (error, memory[0]) == ((0, result) if x else (Error.EXCEPTIONAL, 0))


def test_a_block_that_needs_too_many_registers_is_refused():
    program = Program(PRIME, Timing(1, 4), registers(8, 1), {})
    x, y = registers(0, 2)
    with pytest.raises(ValueError, match="registers"), program.block() as block:
        block[x] = (block[x] + 2) * (block[y] + 3)
