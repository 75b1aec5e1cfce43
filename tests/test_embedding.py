"""The kernels inside someone else's program: imports, threads, fork and Ctrl-C."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import seqassoc as sa


def run(program):
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("module", ["quadform", "distance", "posterior", "compat.chiscore", "cli"])
def test_importing_a_kernel_loads_no_heavy_library(module):
    loaded = run(f"import sys, seqassoc.{module}; print(*sys.modules)")
    assert not {"scipy", "pandas", "cyvcf2", "matplotlib"} & set(loaded)


def test_many_threads_get_their_own_answers():
    def work(seed):
        rng = np.random.default_rng(seed)
        weights, reads = rng.random(20), rng.poisson(2, (2, 3000, 4))
        return np.r_[
            sa.quadform.sf([5, 50], weights),
            sa.quadform.davies(np.arange(5, 25), weights).sf,
            sa.distance.pdist(rng.random((90, 20)), 2.3, weights, threads=2),
            sa.GenotypeLikelihoods.from_read_counts(*reads).allele_frequencies(),
        ]

    with ThreadPoolExecutor(8) as pool:
        assert_array_equal(list(pool.map(work, range(64))), [work(seed) for seed in range(64)])


def test_threaded_calls_work_after_fork():
    program = """
import multiprocessing, numpy as np, seqassoc as sa
def work(seed):
    x = np.random.default_rng(seed).random((1200, 80))
    return sa.distance.pdist(x, threads=2).sum() + sa.quadform.sf_batch(50, x, threads=2).sum()
expected = [work(1), work(2)]
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(work, [1, 2]) == expected)
"""
    assert run(program) == ["True"]


@pytest.mark.parametrize(
    "call",
    [
        "distance.pdist(sliding_window_view(x, 400_000)[:4000], 2.3, threads=2)",
        "quadform.sf(x + 2e5, x[:400_000])",
        "quadform.davies(1, np.r_[1, 1e-30 * x], lim=1e15, acc=1e-13)",
    ],
)
def test_ctrl_c_stops_a_call_that_would_take_many_minutes(call):
    program = f"""
import signal, numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from seqassoc import distance, quadform
signal.signal(signal.SIGINT, signal.default_int_handler)
x = np.random.default_rng(0).random(404_000)
print(flush=True)
{call}
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as child:
        try:
            child.stdout.readline()
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            errors = child.communicate(timeout=60)[1]
        finally:
            child.kill()
    assert "_core." in errors
    assert "KeyboardInterrupt" in errors
