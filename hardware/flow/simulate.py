"""Turns a design into a shared library with Verilator, and gives its ports to Python."""

import ctypes
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from .designs import BUILD, HOME, Design, run, version

C_FLAGS = ["-std=c99", "-O2", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]
_CXX = ["g++", "-std=c++17", "-O1", "-fPIC"]
_PORT = re.compile(r"VL_(?:IN|OUT)\w*\(\(?&(\w+)\)?,(\d+),0")


class Model:
    """A running module. `model["name"]` is a port, as an unsigned integer."""

    def __init__(self, design: Design, seed: int = 1) -> None:
        folder = build(design)
        self.library = ctypes.CDLL(str(folder / "libmodel.so"))
        for name in ("model_new", "model_port", "model_state"):
            getattr(self.library, name).restype = ctypes.c_void_p
        self.library.model_time.restype = ctypes.c_uint64
        self.handle = ctypes.c_void_p(self.library.model_new(seed))
        ports = _PORT.findall((folder / "Model.h").read_text(encoding="utf-8"))
        self._ports = {
            name: (self.library.model_port(self.handle, ctypes.c_size_t(index)), int(top) + 1)
            for index, (name, top) in enumerate(ports)
        }

    def __getitem__(self, port: str) -> int:
        self.library.model_settle(self.handle)
        address, bits = self._ports[port]
        return int.from_bytes(ctypes.string_at(address, (bits + 7) // 8), "little")

    def set(self, **ports: int) -> None:
        """Drives inputs. A negative number is taken in two's complement."""
        for port, value in ports.items():
            address, bits = self._ports[port]
            data = (value % 2**bits).to_bytes((bits + 7) // 8, "little")
            ctypes.memmove(address, data, len(data))

    def tick(self, cycles: int = 1, /, **ports: int) -> None:
        """Drives inputs, then runs the clock."""
        self.set(**ports)
        self.library.model_tick(self.handle, cycles)

    def time(self) -> int:
        """Clock cycles so far."""
        return int(self.library.model_time(self.handle))

    def state(self) -> bytes:
        """Every register and memory."""
        self.library.model_settle(self.handle)
        size = ctypes.c_size_t()
        address = self.library.model_state(self.handle, ctypes.byref(size))
        return ctypes.string_at(address, size.value)

    def read(self, offset: int) -> int | None:
        """A word over AXI, or None if the module refuses."""
        value = ctypes.c_uint32()
        refused = self.library.model_read(self.handle, offset, ctypes.byref(value))
        return None if refused else value.value

    def write(self, offset: int, value: int) -> bool:
        """Sends a word over AXI, and says whether the module took it."""
        return not self.library.model_write(self.handle, offset, ctypes.c_uint32(value))


def lint(design: Design) -> None:
    """Raises ToolError at any of Verilator's warnings."""
    run([*_verilator(design), "--lint-only"])


@cache
def build(design: Design) -> Path:
    """The folder of the design's `libmodel.so`. The lint must be clean."""
    runtime = _runtime()
    folder = runtime / f"{design.top}-{design.digest()}"
    if folder.exists():
        return folder
    with _staged(folder) as work:
        run([*_verilator(design), "--cc", "-O3", "--prefix", "Model", "--Mdir", work])
        ports = [name for name, _ in _PORT.findall((work / "Model.h").read_text(encoding="utf-8"))]
        (work / "ports.inc").write_text("".join(f"PORT({name})\n" for name in ports))
        parts = [*sorted(work.glob("*.cpp")), HOME / "bench/model.cpp"]
        (work / "all.cc").write_text("".join(f'#include "{part}"\n' for part in parts))
        options = [*_includes(), "-I.", "-include", runtime / "common.h", "-shared", "-pthread"]
        options += [f"-DHAS_{name}" for name in ports]
        run([*_CXX, *options, "all.cc", runtime / "runtime.o", "-o", "libmodel.so"], work)
    return folder


@cache
def driver() -> Path:
    """The C driver, as a shared library."""
    sources = sorted(HOME.glob("driver/*"))
    folder = BUILD / f"driver-{_digest(sources)}"
    if not folder.exists():
        with _staged(folder) as work:
            run(["gcc", *C_FLAGS, "-shared", "-fPIC", sources[0], "-o", "libdriver.so"], work)
    return folder / "libdriver.so"


def _verilator(design: Design) -> list[str | Path]:
    parameters = [f"-G{name}={value}" for name, value in design.parameters]
    return ["verilator", "-Wall", "--top-module", design.top, *parameters, *design.sources()]


@cache
def _includes() -> list[str | Path]:
    root = Path(run(["verilator", "--getenv", "VERILATOR_ROOT"]).strip())
    return ["-isystem", root / "include", "-isystem", root / "include/vltstd"]


@cache
def _runtime() -> Path:
    """Verilator's own library and its precompiled header, which every model shares."""
    tools = version("verilator") + run(["g++", "-dumpfullversion"])
    folder = BUILD / f"models-{_digest([*sorted(HOME.glob('bench/*')), Path(__file__)], tools)}"
    if not folder.exists():
        with _staged(folder) as work:
            (work / "common.h").write_text('#include "verilated.h"\n')
            (work / "runtime.cc").write_text(
                '#include "verilated.cpp"\n#include "verilated_threads.cpp"\n'
            )
            run([*_CXX, *_includes(), "-pthread", "-x", "c++-header", "common.h"], work)
            run([*_CXX, *_includes(), "-pthread", "-c", "runtime.cc"], work)
    return folder


def _digest(files: list[Path], more: str = "") -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, files)) + more.encode()).hexdigest()[:16]


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    """A place to build, which becomes the folder only if the build ends well."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as parent:
        work = Path(parent) / str(os.getpid())
        work.mkdir()
        yield work
        if not folder.exists():
            work.rename(folder)
