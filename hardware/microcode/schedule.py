"""Orders a block's operations and gives them registers.

Only speed depends on the timing model here: the sequencer's scoreboard keeps any order right.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

from .block import Block, Value
from .isa import Arithmetic, Constant, Control, Error, Instruction, Register

_REFUSALS = ("Flag", "NotFlag")
_SUM_LATENCY = 2


@dataclass(frozen=True)
class Timing:
    """A multiplier, in cycles."""

    interval: int
    latency: int

    def of(self, step: Value) -> int:
        """Cycles from a step's issue until its result can be used."""
        return self.latency if step.operation == "Mul" else _SUM_LATENCY


def schedule(block: Block, scratch: Sequence[Register], timing: Timing) -> list[Instruction]:
    """The fastest of many orders that fit in the scratch registers.

    A narrow window keeps close to the written order, which needs few registers; a wide one finds
    more to do while a product is on its way.
    """
    needs = _dependencies(block)
    written = _near_written_order(block.steps, needs)
    urgency = _critical_paths(written, needs, timing)
    windows = range(1, min(len(written), 64) + 1)
    orders = (_list_schedule(written, needs, urgency, timing, window) for window in windows)
    for _, order in sorted(orders, key=lambda timed: timed[0]):
        code = _allocate(block, order, scratch)
        if code is not None:
            return code
    raise ValueError(f"a block of {len(written)} steps needs more than {len(scratch)} registers")


def _dependencies(block: Block) -> dict[Value, list[Value]]:
    needs = {
        step: [*(operand for operand in step.operands if operand.operation), *step.after]
        for step in block.steps
    }
    for step in block.steps:
        if step.home is not None and step.home in block.inputs:
            old = block.inputs[step.home]
            needs[step] += [s for s in block.steps if old in s.operands and s is not step]
    # Raises CycleError if a register's new value is needed before its old one is done with.
    TopologicalSorter(needs).prepare()
    return needs


def _near_written_order(steps: list[Value], needs: dict[Value, list[Value]]) -> list[Value]:
    order: dict[Value, None] = {}
    while len(order) < len(steps):
        order[next(s for s in steps if s not in order and all(n in order for n in needs[s]))] = None
    return list(order)


def _critical_paths(
    steps: list[Value], needs: dict[Value, list[Value]], timing: Timing
) -> dict[Value, int]:
    length = {step: timing.of(step) for step in steps}
    for step in reversed(steps):
        for earlier in needs[step]:
            gap = timing.of(earlier) if earlier in step.operands else 1
            length[earlier] = max(length[earlier], gap + length[step])
    return length


def _list_schedule(
    steps: list[Value],
    needs: dict[Value, list[Value]],
    urgency: dict[Value, int],
    timing: Timing,
    window: int,
) -> tuple[int, list[Value]]:
    waiting = list(steps)
    usable: dict[Value, int] = {}
    write_port: set[int] = set()
    cycle = multiplier_free = 0
    while waiting:
        ready = [
            step
            for step in waiting[:window]
            if all(need in usable for need in needs[step])
            and all(usable.get(operand, 0) <= cycle for operand in step.operands)
            and (step.operation != "Mul" or multiplier_free <= cycle)
            and cycle + timing.of(step) not in write_port
        ]
        if ready:
            step = max(ready, key=lambda step: (step.operation == "Mul", urgency[step]))
            waiting.remove(step)
            usable[step] = cycle + timing.of(step)
            write_port.add(usable[step])
            if step.operation == "Mul":
                multiplier_free = cycle + timing.interval
        cycle += 1
    return max(usable.values()), list(usable)


def _allocate(
    block: Block, order: list[Value], scratch: Sequence[Register]
) -> list[Instruction] | None:
    outputs = {step.home for step in order}
    pool = [register for register in scratch if register not in outputs]
    free = [register for register in pool if register not in block.inputs]
    place = {value: home for home, value in block.inputs.items()}
    last_use = {operand: step for step in order for operand in step.operands}
    code: list[Instruction] = []
    for step in order:
        sources = [place[operand] for operand in step.operands]
        for operand in dict.fromkeys(step.operands):
            home = place[operand]
            if last_use[operand] is step and isinstance(home, Register) and home in pool:
                free.append(home)
        if step.operation in _REFUSALS:
            code.append(Control("Jump", Error(step.detail).name, step.operation))
        elif step.operation == "Test":
            tested = _register(sources[0])
            code.append(Arithmetic("Test", tested, tested, Constant(step.detail)))
        elif step.home is None and not free:
            return None
        else:
            d = place[step] = _register(step.home or free.pop(0))
            a = d if step.operation == "Load" else _register(sources[0])
            code.append(Arithmetic(step.operation, d, a, sources[-1]))
    return code


def _register(place: Register | Constant) -> Register:
    if isinstance(place, Constant):
        raise TypeError("a constant can only be a second operand")
    return place
