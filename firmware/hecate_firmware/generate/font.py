"""The screen's font. font.txt draws the printable ASCII characters in order."""

from pathlib import Path


def glyphs() -> dict[str, tuple[int, ...]]:
    """Nine rows of five bits for each character, the leftmost dot highest."""
    bits = Path(__file__).with_suffix(".txt").read_text().translate(str.maketrans(".#", "01"))
    drawn = [
        tuple(int(row, 2) for row in glyph)
        for block in bits.split("\n\n")
        for glyph in zip(*map(str.split, block.splitlines()), strict=True)
    ]
    return dict(zip(map(chr, range(32, 127)), drawn, strict=True))
