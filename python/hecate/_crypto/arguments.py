"""Checks of the arguments that many methods share."""

from datetime import datetime
from typing import TypeAlias

from hecate._native import InputError

Data: TypeAlias = bytes | bytearray | memoryview


def as_bytes(value: Data, name: str) -> bytes:
    """An unchanging copy of a buffer, which native code can read while other threads run."""
    if isinstance(value, bytes):
        return value
    try:
        return bytes(memoryview(value))
    except TypeError:
        raise TypeError(f"{name} must be bytes, not {type(value).__name__}") from None


def as_seconds(value: datetime, name: str) -> int:
    """The Unix time of a moment that knows its time zone."""
    if not isinstance(value, datetime):
        raise TypeError(f"{name} must be a datetime, not {type(value).__name__}")
    if value.utcoffset() is None:
        raise InputError(f"{name} needs a time zone, such as datetime.UTC")
    return int(value.timestamp() // 1)
