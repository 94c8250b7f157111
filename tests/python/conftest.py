"""`kind` runs a test on the arrays of each framework, on each device that is here."""

import os

import pytest
from kinds import NAMES, kind_named

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # JAX would leave the others no memory.


@pytest.fixture(params=NAMES)
def kind(request):
    return kind_named(request.param)
