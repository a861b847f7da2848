"""Section 6 of Routis et al.: the time to encrypt and decrypt "Hello George!" on two boards."""

from hecate.reproduce import Row, _firmware

_GROUP = 'The messenger: "Hello George!"'

# The board, its processor and clock in MHz, and the paper's microseconds to encrypt and decrypt.
_BOARDS = (
    ("MEGA 2560", "atmega2560", 16, {"aes": (1028, 1292), "weak-elliptic": (3861, 1721)}),
    ("GIGA R1", "cortex-m7", 480, {"aes": (34, 50), "weak-elliptic": (3753, 2)}),
)
_MODES = {
    "aes": ("AES", "Ours is AES-CCM and checks for replays; the paper's has no tag."),
    "weak-elliptic": (
        "elliptic",
        "Not the same work. The paper's is a toy cipher. Ours agrees on a key once, on the Edwards "
        "curve of Marin et al. (weak: 79 bits), and then uses AES-CCM.",
    ),
    "genus2": ("genus 2", "Not in the paper. Ours agrees on a key once, and then uses AES-CCM."),
}


def rows() -> list[Row]:
    """Each board in each mode, with the handshake that our modes need once."""
    figures, made = _firmware.shipped()["messenger"], []
    for board, target, mhz, published in _BOARDS:
        exact = figures[target]["unit"] == "cycles"
        method = "Cycles in simavr" if exact else "Instructions in QEMU, at a Cortex-M4's cycles"
        for mode, (name, remark) in _MODES.items():
            theirs = dict(zip(("encrypt", "decrypt"), published.get(mode, ()), strict=False))
            for step in ("encrypt", "decrypt", "handshake"):
                figure = figures[target]["modes"][mode][step]
                note = remark if step != "handshake" else "Once a session, at the end that calls."
                made.append(
                    Row(
                        f"{board}, {name}: {step}",
                        theirs.get(step),
                        round(figure["count" if exact else "modelled_cycles"] / mhz),
                        "µs",
                        "measured" if exact else "modelled",
                        f"{note} {method}, at {mhz} MHz. {_firmware.SHIPPED}",
                        _GROUP,
                    )
                )
    return made
