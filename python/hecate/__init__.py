"""Fast hyperelliptic and elliptic cryptography for vehicles, and a lab that measures it.

The public interface is what this module exports. Each name is imported on first use, so that a
program that only signs does not wait for the plotting libraries.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

if _TYPE_CHECKING:
    from hecate._compare import compare as compare
    from hecate._crypto import Certificate as Certificate
    from hecate._crypto import InvalidCertificate as InvalidCertificate
    from hecate._crypto import InvalidCiphertext as InvalidCiphertext
    from hecate._crypto import InvalidSignature as InvalidSignature
    from hecate._crypto import PrivateKey as PrivateKey
    from hecate._crypto import PublicKey as PublicKey
    from hecate._crypto import Suite as Suite
    from hecate._curves import Divisor as Divisor
    from hecate._curves import Jacobian as Jacobian
    from hecate._errors import InputError as InputError
    from hecate._errors import RunError as RunError
    from hecate._group import Element as Element
    from hecate._group import Group as Group
    from hecate._results import Results as Results
    from hecate._results import load as load
    from hecate._sweep import sweep as sweep

# Each public name, and the module that defines it.
_EXPORTS = {
    "Certificate": "_crypto",
    "Divisor": "_curves",
    "Element": "_group",
    "Group": "_group",
    "InputError": "_errors",
    "InvalidCertificate": "_crypto",
    "InvalidCiphertext": "_crypto",
    "InvalidSignature": "_crypto",
    "Jacobian": "_curves",
    "PrivateKey": "_crypto",
    "PublicKey": "_crypto",
    "Results": "_results",
    "RunError": "_errors",
    "Suite": "_crypto",
    "compare": "_compare",
    "load": "_results",
    "sweep": "_sweep",
}

__all__ = sorted(_EXPORTS)

if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return _import_module("hecate._version").version()
        if name not in _EXPORTS:
            raise AttributeError(f"module 'hecate' has no attribute {name!r}")
        value = globals()[name] = getattr(_import_module(f"hecate.{_EXPORTS[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
