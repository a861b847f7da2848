#!/usr/bin/env bash
# Builds the firmware for every processor, and tests and measures it in the emulators.
set -euo pipefail
pytest --quiet --durations=8 firmware/tests
