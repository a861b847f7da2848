"""Emulated devices, kept running from test to test."""

import json
import os
import random
from pathlib import Path

import pytest
from hecate_firmware import build
from hecate_firmware.emulate import Device

REPOSITORY = Path(__file__).resolve().parents[2]
TARGETS = [name for name in build.TARGETS if name != "host"]


@pytest.fixture(params=TARGETS)
def target(request):
    return request.param


@pytest.fixture(scope="session")
def devices():
    """The probe for a target and a file of operations."""
    running = {}

    def find(*key):
        if key not in running:
            running[key] = Device(*key)
        return running[key]

    yield find
    for device in running.values():
        device.close()


@pytest.fixture
def rng(request):
    return random.Random(request.node.name)


@pytest.fixture(scope="session")
def suite_vectors():
    cases = json.loads((REPOSITORY / "docs/vectors/hecc2.json").read_text())["cases"]
    return [{name: bytes.fromhex(value) for name, value in case.items()} for case in cases]


@pytest.fixture(scope="session")
def shared_vectors():
    path = REPOSITORY.parent / "shared/curves/vectors.json"
    if not path.exists():
        pytest.skip("needs ../shared/curves/vectors.json")
    return json.loads(path.read_text())["vectors"]


@pytest.fixture(scope="session")
def cases():
    """How many cases to run on a target: few on the slow emulators, unless THOROUGH is set."""

    def count(target, slow, fast):
        quick = target in ("atmega2560", "msp430f1611") and not os.environ.get("THOROUGH")
        return slow if quick else fast

    return count
