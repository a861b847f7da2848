import random
from functools import cache

import pytest

from hardware.flow.designs import CORES
from hardware.flow.driver import Core


@pytest.fixture
def rng(request):
    return random.Random(request.node.name)


@pytest.fixture(scope="session")
def core():
    """Gives the simulated core of a name."""
    return cache(lambda name: Core(CORES[name]))
