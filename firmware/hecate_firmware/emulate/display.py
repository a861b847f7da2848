"""An ILI9486 behind a 16-bit shift register: turns the SPI stream into a picture."""

from pathlib import Path

import numpy as np
from matplotlib.image import imsave

from ..generate.font import glyphs

WIDTH, HEIGHT = 480, 320
_RESET, _WAKE, _ON, _COLUMNS, _ROWS, _PIXELS = 0x01, 0x11, 0x29, 0x2A, 0x2B, 0x2C
_NEEDED = {_WAKE: [], _ON: [], 0x3A: [0x55], 0x36: [0xA8], 0xB6: [0x00, 0x22]}
"""Awake, on, RGB565 and landscape."""


class Display:
    """The panel. It powers up with noise in its memory."""

    def __init__(self) -> None:
        self._stream = bytearray()

    def feed(self, stream: bytes) -> None:
        """Takes bytes, each after the level of the D/C line."""
        self._stream += stream

    def pixels(self) -> np.ndarray:
        """RGB565 by row and column."""
        whole = bytes(self._stream[: len(self._stream) // 4 * 4])
        quads = np.frombuffer(whole, np.uint8).reshape(-1, 4).astype(np.uint16)
        assert (quads[:, 0] == quads[:, 2]).all(), "D/C changed within a word"
        words = quads[:, 1] << 8 | quads[:, 3]
        memory = np.random.default_rng(0).integers(2**16, size=(HEIGHT, WIDTH), dtype=np.uint16)
        settings: dict[int, list[int]] = {}
        stray, *pieces = np.split(words, np.flatnonzero(quads[:, 0] == 0))
        assert not stray.size, "data came before any command"
        for piece in pieces:
            code, data = int(piece[0]), piece[1:]
            if code == _RESET:
                settings = {}
            elif code != _PIXELS:
                settings[code] = data.tolist()
            else:
                assert all(settings.get(k) == v for k, v in _NEEDED.items()), "not set up"
                window = memory[_span(settings[_ROWS], HEIGHT), _span(settings[_COLUMNS], WIDTH)]
                assert data.size <= window.size, "more pixels than the window holds"
                window.flat[: data.size] = data
        return memory

    def text(self) -> list[str]:
        """The rows, read back from the pixels. A cell that is no glyph reads as U+FFFD."""
        characters = {rows: character for character, rows in glyphs().items()}
        cells = self.pixels()[::2, ::2].reshape(16, 10, 40, 6).transpose(0, 2, 1, 3)
        rows = (cells != cells[:, :, :1, :1]) @ (1 << np.arange(5, -1, -1))
        return [
            "".join(characters.get(tuple(cell[1:]), "\ufffd") for cell in row).rstrip()
            for row in rows.tolist()
        ]


def _span(parameters: list[int], limit: int) -> slice:
    start, end = (parameters[i] << 8 | parameters[i + 1] for i in (0, 2))
    assert start <= end < limit, "a window outside the panel"
    return slice(start, end + 1)


def save(path: Path, *displays: Display) -> None:
    """Writes the panels side by side as a PNG."""
    gap = np.full((HEIGHT, 16), 0xFFFF, np.uint16)
    pixels = np.hstack([part for display in displays for part in (gap, display.pixels())][1:])
    channels = [(pixels >> 11) / 31, (pixels >> 5 & 63) / 63, (pixels & 31) / 31]
    imsave(path, np.dstack(channels), format="png")
