from collections.abc import Callable, Mapping, Sequence

from .crypto import NativeSuite

def time_cases(
    suites: Sequence[NativeSuite],
    request: Mapping[str, object],
    progress: Callable[[float], object] | None,
) -> str: ...
