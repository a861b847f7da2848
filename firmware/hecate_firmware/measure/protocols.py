"""What the EAP exchanges and the messenger cost."""

import random
from contextlib import ExitStack

from .. import build
from ..emulate import Device, desk, ends, star
from .figures import Results, unit

METHODS = star.METHODS
GREETING = b"Hello George!"


def eap(method: str, _secrets: int) -> Results:
    """One exchange between an OpenRISC authenticator and an MSP430 peer."""
    with Device("openrisc", "eap") as authenticator, Device("msp430f1611", "eap") as peer:
        star.set_up([authenticator, peer], method, random.Random(3))
        network = star.Star([authenticator, peer])
        network.run()
        ours, theirs = network.keys(1)
    flash, ram = build.size(build.probe("msp430f1611", "eap"))
    return {
        "keys_agree": bool(ours) and ours == theirs,
        "packets": len(network.method_packets()),
        "eap_bytes": sum(map(len, network.method_packets())),
        "frames": len(network.frames),
        "frame_bytes": sum(len(frame) for _, frame in network.frames),
        "peer_cycles": network.counts[1],
        "peer_flash_bytes": flash,
        "peer_static_ram_bytes": ram,
        "peer_stack_bytes": network.stacks[1],
    }


def _conversation(target: str, mode: str, seed: int, traced: bool) -> Results:
    """Side 0, on the target, connects to side 1 and greets it, and is greeted."""
    rng = random.Random(seed)
    with ExitStack() as stack:
        devices = Device(target, "messenger", traced), Device("host", "messenger")
        ours, theirs = (
            ends.Messenger(stack.enter_context(device), pairing, rng)
            for device, pairing in zip(devices, ends.pairings(mode, rng), strict=True)
        )

        def spent() -> int:
            replies, ours.replies = ours.replies, []
            return sum(reply.modelled_cycles or reply.count for reply in replies)

        def exchange() -> None:
            theirs.receive(ours.poll(0))
            ours.receive(theirs.poll(0))

        figures = {"start": spent()}
        exchange()
        exchange()
        figures["handshake"] = spent()
        ours.send(GREETING)
        theirs.receive(ours.poll(0))
        figures["encrypt"] = spent()
        ours.receive(theirs.poll(0))
        theirs.send(GREETING)
        spent()
        ours.receive(theirs.poll(0))
        figures["decrypt"] = spent()
    assert ours.texts("received") == theirs.texts("received") == [GREETING]
    return figures


def messenger(target: str, secrets: int) -> Results:
    """Each mode, with several pairings. Encrypting runs from the text to the frame, and decrypting
    from the frame to the text."""
    results: Results = {"unit": unit(target), "modes": {}}
    for mode in ends.MODES:
        runs = [_conversation(target, mode, seed, traced=False) for seed in range(secrets)]
        results["modes"][mode] = {
            step: {"count": max(counts), "runs": secrets, "spread": max(counts) - min(counts)}
            for step in runs[0]
            for counts in [[run[step] for run in runs]]
        }
        if target != "atmega2560":
            for step, cycles in _conversation(target, mode, 0, traced=True).items():
                results["modes"][mode][step]["modelled_cycles"] = cycles
    if target == "atmega2560":
        lines = (f"/pair {end.hex()}\n" for end in ends.pairings("genus2", random.Random(4)))
        _, *boards = desk.paired(lines)
        flash, ram = build.size(build.messenger())
        stack = max(board.peak_stack() for board in boards)
        results["sketch"] = {"flash_bytes": flash, "static_ram_bytes": ram, "stack_bytes": stack}
    return results
