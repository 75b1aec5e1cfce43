"""Each group times one job by seqassoc and by its rival, on one core. No time is asserted."""

import time

import numpy as np
import pytest
import scipy.linalg  # noqa: F401  (loads the second BLAS, so that it is limited too)
from threadpoolctl import threadpool_limits


def pytest_addoption(parser):
    parser.addoption("--small", action="store_true", help="shrink the inputs, for a quick check")


@pytest.fixture(scope="session")
def size(request):
    return lambda full: max(full // 20, 2) if request.config.getoption("small") else full


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def measure(benchmark):
    """Times a call under a group's name. One that takes seconds is run only once more."""

    def run(group, call):
        benchmark.group = group
        start = time.perf_counter()
        call()
        if time.perf_counter() - start > 1:
            return benchmark.pedantic(call, rounds=1)
        return benchmark(call)

    with threadpool_limits(1):
        yield run
