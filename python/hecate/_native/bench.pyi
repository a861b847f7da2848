from collections.abc import Callable, Sequence

from .crypto import NativeSuite

def time_cases(
    suites: Sequence[NativeSuite],
    rounds: int,
    *,
    peers: bool = False,
    operations: Sequence[str] | None = None,
    progress: Callable[[float], object] | None = None,
) -> str: ...
