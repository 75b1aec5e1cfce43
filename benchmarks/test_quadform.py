"""Tail probabilities through each interface, beside Davies' method as FaST-LMM has it."""

import importlib

import numpy as np
import pytest
from fastlmmclib.quadform import qf

from benchmarks import limits
from seqassoc import quadform
from seqassoc.compat import chi2comb, chiscore
from seqassoc.compat.fastlmmclib.quadform import qf as adapter
from tests.consumers.building import build_consumers


def form(rng, terms):
    """A spectrum like a gene's, and the point where p is 1e-3."""
    weights = np.sort(rng.lognormal(0, 2, terms))[::-1].copy()
    return float(quadform.isf(1e-3, weights)), weights


def rival(q, weights, acc=1e-8):
    return "fastlmmclib", lambda: qf(q, weights, acc=acc)[0]


@pytest.mark.parametrize(("terms", "acc"), [(3, 1e-4), (50, 1e-4), (50, 1e-8), (2000, 1e-8)])
@pytest.mark.parametrize("method", ["sf", "davies"])
def test_tail(compare, rng, method, terms, acc):
    q, weights = form(rng, terms)
    calls = {
        "sf": lambda: quadform.sf(q, weights),
        "davies": lambda: quadform.davies(q, weights, acc=acc).sf,
    }
    job = f"`{method}`, {terms:,} terms, accuracy {acc:g}"
    compare(job, calls[method], rival(q, weights, acc), limits.one_pass(weights), atol=2 * acc)


def test_batch(compare, rng, size):
    q, weights = zip(*(form(rng, 50) for _ in range(size(200))), strict=True)
    each = "fastlmmclib", lambda: [qf(*pair)[0] for pair in zip(q, weights, strict=True)]
    compare("`sf_batch`, 200 forms", lambda: quadform.sf_batch(q, weights), each, atol=2e-8)


@pytest.mark.parametrize("name", ["qf", "chi2comb_cdf", "davies_pvalue"])
def test_adapter(compare, rng, name):
    """chi2comb and chiscore no longer build, so fastlmmclib stands in for their Davies code."""
    q, weights = form(rng, 50)
    terms, matrix = [chi2comb.ChiSquared(w, 0, 1) for w in weights], np.diag(weights)
    ours, theirs = {
        "qf": (lambda: adapter(q, weights)[0], lambda: qf(q, weights)[0]),
        "chi2comb_cdf": (
            lambda: 1 - chi2comb.chi2comb_cdf(q, terms, 0)[0],
            lambda: qf(q, np.array([term.coef for term in terms]))[0],
        ),
        "davies_pvalue": (
            lambda: chiscore.davies_pvalue(q, matrix),
            lambda: qf(q, np.linalg.eigvalsh(matrix))[0],
        ),
    }[name]
    compare(f"The `{name}` stand-in, 50 terms", ours, ("fastlmmclib", theirs), rtol=1e-4)


@pytest.fixture(scope="module")
def consumers(inputs):
    return build_consumers(inputs)


def test_compiled_interface(compare, rng, consumers, monkeypatch):
    monkeypatch.syspath_prepend(consumers)
    log_tail, (q, weights) = importlib.import_module("cython_consumer").log_tail, form(rng, 50)
    job = "`log_sf` from Cython, 50 terms"
    compare(job, lambda: np.exp(log_tail(q, weights)), rival(q, weights), atol=2e-8)
