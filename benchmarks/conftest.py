"""Each group times one job on one core: by seqassoc, by its rival, and at its limit.

The limit is the least that any program would have to do, such as one pass over the input. No time
is asserted.
"""

import os
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg  # noqa: F401  (loads the second BLAS, so that it is limited too)
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_limits

import seqassoc as sa
from benchmarks import lockstep
from benchmarks.measuring import Command, answer_of, peak_memory

ROLES = ("seqassoc", "rival", "limit")


def pytest_addoption(parser):
    parser.addoption("--small", action="store_true", help="shrink the inputs, for a quick check")
    parser.addoption("--inputs", type=Path, help="keep generated files here, and reuse them")


def pytest_generate_tests(metafunc):
    if "role" in metafunc.fixturenames:
        metafunc.parametrize(
            "role", ROLES[: 1 if lockstep.is_serving() else None], scope="function"
        )


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if lockstep.is_wanted(item.nodeid)]


def pytest_benchmark_update_machine_info(machine_info):
    machine_info["simd"] = sa.simd_level()


@pytest.fixture(scope="session")
def size(request):
    return lambda full: max(full // 20, 2) if request.config.getoption("small") else full


@pytest.fixture(scope="session")
def inputs(request, tmp_path_factory):
    folder = request.config.getoption("inputs") or tmp_path_factory.mktemp("inputs")
    (folder := folder / ("small" if request.config.getoption("small") else "full")).mkdir(
        parents=True, exist_ok=True
    )
    return folder


@pytest.fixture(scope="session", autouse=True)
def _one_blas_thread():
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with threadpool_limits(1):
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(scope="session")
def answers():
    """Ours, by job."""
    return {}


@pytest.fixture
def compare(request, benchmark, answers, role):
    """`rival` and `limit` are each a name and a call. The rival must give our answer, and if it
    is `slow`, runs once."""

    def run(job, ours, rival=None, limit=None, rtol=1e-7, atol=0, slow=False):
        name, call = {"seqassoc": ("seqassoc", ours), "rival": rival, "limit": limit}[role] or (
            "",
            None,
        )
        if call is None:
            pytest.skip(f"no {role}")
        if lockstep.is_serving():
            return benchmark(lockstep.serve, request.node.nodeid, call)
        benchmark.group = job
        result = _measure(benchmark, call, role, slow)
        benchmark.extra_info.update(role=role, name=name)
        if role == "seqassoc":
            answers[job] = answer_of(result)
            assert answers[job] is None or np.isfinite(answers[job]).any()
        elif role == "rival":
            expected = answers.pop(job) if job in answers else answer_of(ours())
            assert_allclose(answer_of(result), expected, rtol, atol)

    return run


def _measure(benchmark, call, role, slow):
    if (slow and role == "rival") or (isinstance(call, Command) and role != "limit"):
        result = benchmark.pedantic(call, rounds=1 + (role == "seqassoc"))
    else:
        result = benchmark(call)
    if role == "seqassoc" and not benchmark.disabled:
        benchmark.extra_info["peak memory"] = peak_memory(call)
    return result
