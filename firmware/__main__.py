"""`python firmware`."""

from hecate_firmware.cli import main

main(prog_name="python firmware")
