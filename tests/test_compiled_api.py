"""Builds two outside modules against the installed package, and runs them."""

import importlib
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats

import seqassoc as sa
from tests.consumers.building import build_consumers


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build_consumers(tmp_path_factory.mktemp("outside"))


@pytest.fixture
def cython_consumer(built, monkeypatch):
    monkeypatch.syspath_prepend(built)
    return importlib.import_module("cython_consumer")


def test_cython_tails(cython_consumer):
    weights = np.array([3, 1, -0.5])
    expected = sa.quadform.logsf(9, weights), sa.quadform.davies(9, weights).sf
    assert cython_consumer.version() == 1
    assert cython_consumer.tails(9, weights) == expected
    with pytest.raises(ValueError, match="outside its range"):
        cython_consumer.tails(9, weights * np.nan)


def test_cython_distances(cython_consumer, rng):
    x = np.asfortranarray(rng.poisson(0.1, (40, 50)), float)
    pairs, square = cython_consumer.distances(x, sparse.csr_array(x), 3)
    assert_allclose(pairs, [sa.distance.pdist(x, 3)] * 2)
    assert_array_equal(square, sa.distance.cdist(x, x, 3))


def test_cython_posteriors(cython_consumer, rng):
    ref, alt = rng.poisson([[[3]], [[1]]], (2, 60, 2)).astype(float)
    mean, variance = sa.GenotypeLikelihoods.from_read_counts(ref, alt).moments()
    assert_array_equal(cython_consumer.first_site_moments(ref, alt), [mean[:, 0], variance[:, 0]])


def test_c_consumer_in_a_fresh_interpreter(built):
    program = "from c_consumer import chi_square_log_sf as f; print(f(900, 3)); f(1, -1)"
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=built, capture_output=True, text=True
    )
    assert float(done.stdout) == pytest.approx(stats.chi2.logsf(900, 3), rel=1e-10)
    assert "ValueError: an argument is outside its range" in done.stderr
