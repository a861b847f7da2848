"""Compiles the library and its programs for each target, into firmware/build."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from . import generate

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"

_COMMON = (
    *("-std=gnu11", "-Wall", "-Wextra", "-Wshadow", "-Werror"),
    *("-ffunction-sections", "-fdata-sections", f"-I{ROOT / 'src'}", f"-I{ROOT / 'probe'}"),
)


class ToolError(Exception):
    """An outside program is missing or has failed."""


@dataclass(frozen=True)
class Target:
    """A processor and its toolchain. Commands are split at spaces."""

    compile: str
    link: str
    board: str
    kernels: tuple[str, ...] = ()
    runtime: tuple[str, ...] = ()


def _cortex_m(core: str) -> Target:
    gcc = f"arm-none-eabi-gcc -mcpu={core} -mthumb"
    return Target(f"{gcc} -O2", f"{gcc} -nostartfiles", "cortex_m", ("cortex_m.S",))


_SANITIZED = "cc -fsanitize=address,undefined -fno-sanitize-recover=all"
TARGETS = {
    "host": Target("cc -O2", "cc", "host"),
    "sanitized": Target(f"{_SANITIZED} -O1", _SANITIZED, "host"),
    "atmega2560": Target(
        "avr-gcc -mmcu=atmega2560 -Os", "avr-gcc -mmcu=atmega2560", "avr", ("avr.S", "avr_aes.S")
    ),
    "cortex-m4": _cortex_m("cortex-m4"),
    "cortex-m7": _cortex_m("cortex-m7"),
    "msp430f1611": Target(
        "clang --target=msp430 -mmcu=msp430f1611 -Os -ffreestanding "
        "-Wno-unused-command-line-argument",
        "ld.lld",
        "msp430",
        ("msp430.S",),
        ("memory.c", "msp430/runtime.S"),
    ),
    "openrisc": Target(
        "or1k-elf-gcc -O2 -ffreestanding",
        "or1k-elf-gcc -nostdlib -static -Wl,-Ttext=0x10000,-e,_start",
        "openrisc",
        ("openrisc.S",),
        ("memory.c",),
    ),
}


def need(program: str) -> str:
    """The program's path."""
    path = shutil.which(program)
    if path is None:
        raise ToolError(
            f"{program} is missing: install the packages in scripts/checks/firmware.apt"
        )
    return path


def run(*command: str | Path) -> str:
    """Runs a tool and returns its output."""
    need(str(command[0]))
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise ToolError(f"{command[0]} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


@cache
def generated() -> Path:
    """The folder of generated sources, brought up to date."""
    folder = BUILD / "generated"
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in generate.sources().items():
        if not (folder / name).exists() or (folder / name).read_text() != text:
            (folder / name).write_text(text)
    return folder


def digest(files: Iterable[Path], *more: str) -> str:
    """A name for these contents."""
    contents = [path.read_bytes() for path in files] + [text.encode() for text in more]
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:12]


def _make(
    folder: str, name: str, command: Sequence[str | Path], inputs: Sequence[Path], flag: str = "-o"
) -> Path:
    """Runs the command unless it has been run on these inputs."""
    stem, suffix = name.rsplit(".", 1)
    made = BUILD / folder / f"{stem}.{digest(inputs, *map(str, command))}.{suffix}"
    if not made.exists():
        made.parent.mkdir(parents=True, exist_ok=True)
        for stale in set(made.parent.glob(f"{stem}.*.{suffix}")) - {made}:
            stale.unlink(missing_ok=True)
        partial = made.with_suffix(f".{os.getpid()}")
        run(*command, flag, partial)
        partial.replace(made)
    return made


def _objects(target: str, sources: Iterable[Path]) -> list[Path]:
    def compiled(source: Path) -> Path:
        command = [*TARGETS[target].compile.split(), *_COMMON, "-c", str(source)]
        name = f"{source.parent.name}-{source.stem}.o"
        return _make(target, name, command, [source, *_headers(source)])

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(compiled, sources))


@cache
def _headers(source: Path) -> list[Path]:
    """Our own headers that a file includes, directly or not."""
    lines = source.read_text().splitlines()
    names = [line.split('"')[1] for line in lines if line.startswith('#include "')]
    direct = [ROOT / ("src" if "/" in name else "probe") / name for name in names]
    return sorted({*direct, *(deeper for header in direct for deeper in _headers(header))})


@cache
def library(target: str) -> list[Path]:
    """The library's object files, with what the toolchain lacks."""
    made = [generated() / name for name in ("tables.c", *TARGETS[target].kernels)]
    runtime = [ROOT / "boards" / name for name in TARGETS[target].runtime]
    return _objects(target, [*sorted((ROOT / "src").rglob("*.c")), *made, *runtime])


def _link(target: str, name: str, sources: Sequence[Path], *options: str) -> Path:
    objects = [*_objects(target, sources), *library(target)]
    command: list[str | Path] = [*TARGETS[target].link.split()]
    command += [o if command[0] == "ld.lld" else f"-Wl,{o}" for o in ("--gc-sections", *options)]
    script = sorted((ROOT / "boards" / TARGETS[target].board).glob("*.ld"))
    command += [f"-T{path}" for path in script]
    return _make(target, f"{name}.elf", [*command, *objects], script)


@cache
def probe(target: str, operations: str) -> Path:
    """The probe with the operations of probe/<operations>.c."""
    board = ROOT / "boards" / TARGETS[target].board / "board.c"
    return _link(target, operations, [ROOT / "probe/main.c", ROOT / f"probe/{operations}.c", board])


def chat() -> Path:
    """The messenger's other end, for this computer."""
    return _link("host", "hecate-chat", [ROOT / "host/chat.c"])


@cache
def arduino_library() -> Path:
    """The folder that the Arduino IDE takes as a library, with the generated sources in it."""
    folder = BUILD / "arduino/libraries/Hecate"
    shutil.rmtree(folder, ignore_errors=True)
    for part in ("src", "examples"):
        shutil.copytree(ROOT / part, folder / part)
    shutil.copytree(generated(), folder / "src/hecate/generated")
    shutil.copy(ROOT / "library.properties", folder)
    return folder


@cache
def messenger() -> Path:
    """The Messenger sketch for the MEGA 2560, as ELF. The file to flash is beside it, in .hex."""
    library = arduino_library()
    inputs = sorted(path for path in library.rglob("*") if path.is_file())
    folder = BUILD / f"arduino/sketch-{digest(inputs)}"
    if not (folder / "Messenger.ino.hex").exists():
        for stale in folder.parent.glob("sketch-*"):
            shutil.rmtree(stale)
        folder.mkdir()
        run(
            *("arduino-builder", "-compile", "-fqbn", "arduino:avr:mega:cpu=atmega2560"),
            *(
                "-hardware",
                "/usr/share/arduino/hardware",
                "-hardware",
                "/usr/share/arduino-builder",
            ),
            *("-tools", Path(need("avr-gcc")).parent, "-libraries", library.parent),
            # Debian's Arduino core does not compile without this.
            *("-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"),
            *("-build-path", folder, library / "examples/Messenger/Messenger.ino"),
        )
    return folder / "Messenger.ino.elf"


@cache
def simulator() -> Path:
    """The shared library that emulates an ATmega2560."""
    source = ROOT / "boards/avr/simulator.c"
    command = ["cc", "-O2", "-shared", "-fPIC", *_COMMON, str(source), "-lsimavr"]
    return _make("host", "simulator.so", command, [source])


def symbols(elf: Path) -> dict[str, int]:
    """Addresses by name."""
    rows = (line.split() for line in run("llvm-nm", "--defined-only", elf).splitlines())
    return {name: int(address, 16) for address, _, name in rows}


def size(elf: Path) -> tuple[int, int]:
    """Bytes of flash, and of RAM without the stack."""
    text, data, bss = map(int, run("llvm-size", elf).splitlines()[1].split()[:3])
    return text + data, data + bss


def size_of(target: str, functions: Sequence[str]) -> tuple[int, int]:
    """What these functions, with all that they use, add to a program's flash and RAM."""
    sources = [ROOT / "probe/main.c", ROOT / "probe/empty.c"]
    sources.append(ROOT / "boards" / TARGETS[target].board / "board.c")
    kept = size(_link(target, "sized", sources, *(f"--undefined={name}" for name in functions)))
    empty = size(probe(target, "empty"))
    return kept[0] - empty[0], kept[1] - empty[1]
