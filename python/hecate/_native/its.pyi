from collections.abc import Sequence
from pathlib import Path

def verify_capture(capture: Path, trusted: Sequence[Path], others: Sequence[Path]) -> str: ...
