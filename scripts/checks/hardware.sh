#!/usr/bin/env bash
# Lints the FPGA cores, looks for latches, and runs their benches. Synthesis is left to
# `python -m hardware area` and `route`, which take too long for this.
set -euo pipefail

mypy --cache-dir build/hardware/mypy --exclude hardware/tests hardware
python -m hardware lint montgomery karatsuba-pipelined secp256k1 genus2
python -m pytest --quiet hardware/tests
