"""What the emulators have in common. The sizes are those of probe/probe.h."""

import os
import select
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from ..build import ToolError, need

_PATIENCE_S = 90
DATA_BYTES = 300
REQUEST_BYTES, REPLY_BYTES = 22 + DATA_BYTES, 9 + DATA_BYTES

Counts = tuple[int, int] | None
"""The count and the modelled cycles, unless the probe counts for itself."""


class Link(Protocol):
    """A running probe."""

    def exchange(self, request: bytes) -> tuple[bytes, Counts]: ...

    def close(self) -> None: ...


class Child:
    """A process that we talk to through pipes."""

    def __init__(self, command: Sequence[str | Path], folder: Path | None = None) -> None:
        self._name = need(str(command[0]))
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors, cwd=folder
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout.fileno()

    def write(self, data: bytes) -> None:
        self._input.write(data)
        self._input.flush()

    def read(self, complete: Callable[[bytes], bool]) -> bytes:
        """Reads until the answer is complete."""
        data = b""
        while not complete(data):
            ready, _, _ = select.select([self._output], [], [], _PATIENCE_S)
            if not ready or not (more := os.read(self._output, 65536)):
                self._process.kill()
                self._errors.seek(0)
                raise ToolError(f"{self._name} does not answer. {self._errors.read(3000).decode()}")
            data += more
        return data

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._errors.close()
