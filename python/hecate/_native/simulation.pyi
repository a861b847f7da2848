from collections.abc import Callable
from os import PathLike

from .traffic import Trace

class SimulationError(RuntimeError): ...

def default_settings() -> str: ...
def resolve_settings(trace: Trace, settings: str) -> str: ...
def simulate(
    trace: Trace,
    settings: str,
    suite: str,
    device: str,
    *,
    progress: Callable[[float], object] | None = None,
    pcap: PathLike[str] | None = None,
    ns3: PathLike[str] | None = None,
) -> str: ...
