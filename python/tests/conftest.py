"""The suite runs on the space that FERRY_SPACE names. Each new kernel costs a compilation."""

import contextlib

import numpy as np
import pytest

import ferry


@pytest.fixture(params=["compiled", "debug"])
def either_mode(request):
    """Runs a test twice, so that plain Python is held to the same answers."""
    with ferry.debug() if request.param == "debug" else contextlib.nullcontext():
        yield


@pytest.fixture
def put():
    """Copies values into a view in the space under test."""

    def upload(values, dtype=None):
        array = np.asarray(values, dtype)
        view = ferry.View(array.shape, array.dtype)
        ferry.copy(view, array)
        return view

    return upload
