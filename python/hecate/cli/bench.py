"""`hecate bench`."""

from pathlib import Path

import click
import tomli_w

from hecate import bench
from hecate._errors import InputError
from hecate._output.files import write_file
from hecate.bench import tables
from hecate.cli import _terminal as terminal


@click.command("bench")
@click.option("--suites", metavar="A,B", help=f"Default: {','.join(bench.DEFAULT_SUITES)}.")
@click.option(
    "--save-device",
    "device",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write the timings as a device profile, for `compare --device`.",
)
@click.option("--force", is_flag=True, help="Replace what is there.")
@terminal.json_option
def command(suites: str | None, device: Path | None, force: bool, as_json: bool) -> None:
    """Time the cryptography on this machine."""
    names = bench.DEFAULT_SUITES if suites is None else terminal.split_list(suites)
    if not names:
        raise InputError("--suites names no suite. Try --suites ecc,hecc2.")
    with terminal.working("Timing"):
        document = bench.measure(names)
    if device is not None:
        write_file(device, tomli_w.dumps(bench.device_profile(document, device.stem)), force=force)
    if as_json:
        terminal.print_json(document)
        return
    terminal.print_table(tables.suite_table(document))
    for line in [*tables.suite_notes(document), tables.method(document)]:
        terminal.say(line, "dim")
