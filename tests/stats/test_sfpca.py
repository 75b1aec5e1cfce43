import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import seqassoc as sa
from tests.oracles import null_model, score_tests
from tests.oracles import sfpca as oracle
from tests.oracles.comparators import cauchy
from tests.stats.studies import FAMILIES, KINDS, calls, null_models

METHODS = ["fourier", "discrete"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("kind", KINDS)
def test_matches_the_oracle(rng, kind, family, method):
    g, positions = calls(rng, kind, 500), rng.integers(1000, 1100, 24)  # unsorted, with ties
    null, oracle_null = null_models(rng, family, 500)
    pvalues = []
    for smoothing in (0, 1e-6, 1e-4, 1e-2):
        result = sa.SFPCA(method, smoothing).test(null, g, positions=positions)
        curves, scores = oracle.components(oracle_null, g, positions, method, smoothing)
        statistic, df = score_tests.joint(*score_tests.summary(oracle_null, scores))
        signs = np.sign((curves * result.components).sum(axis=0))
        assert (result.statistic, result.df) == (pytest.approx(statistic, rel=1e-6, abs=0), df)
        assert_allclose(result.components * signs, curves, atol=1e-6)
        assert_allclose(result.scores * signs, scores, atol=1e-6)
        pvalues.append(stats.chi2.sf(statistic, df))
        assert result.pvalue_asymptotic == pytest.approx(pvalues[-1], rel=1e-6, abs=0)
    combined = sa.SFPCA(method).test(null, g, positions=positions)
    assert combined.pvalue_asymptotic == pytest.approx(cauchy(pvalues), rel=1e-6, abs=0)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("smoothing", [0, 1e-5])
def test_equals_the_papers_two_sample_statistic(rng, method, smoothing):
    g, positions, y = calls(rng, "rare", 700, 60), rng.random(60), rng.random(700) < 0.3
    result = sa.SFPCA(method, smoothing).test(sa.NullModel(y, family="binomial"), g, positions)
    oracle_null = null_model.fit(y * 1.0, family="binomial")
    t2 = oracle.hotelling(oracle.components(oracle_null, g, positions, method, smoothing)[1], y)
    assert result.statistic == pytest.approx(700 * t2 / (698 + t2), rel=1e-6, abs=0)


def test_power_against_two_opposite_clusters(rng):
    """180 rare variants, with effects of the size at which SKAT has a power of about 0.35."""
    samples, effects = 2000, np.zeros(180)
    effects[38:53], effects[128:143] = 0.19, -0.19
    tests = [sa.SFPCA(smoothing=smoothing) for smoothing in (1e-6, 0, 0.01, "auto")]
    pvalues = []
    for _ in range(20):
        g = rng.binomial(2, rng.uniform(0.001, 0.01, 180), (samples, 180))
        positions = np.sort(rng.random(180))
        weighted = (g - g.mean(axis=0)) * stats.beta.pdf(g.mean(axis=0) / 2, 1, 25)
        spectrum = np.linalg.eigvalsh(weighted.T @ weighted)
        for _ in range(40):
            null = sa.NullModel(g @ effects + rng.standard_normal(samples))
            skat = sa.quadform.sf(
                np.sum((null.residuals @ weighted) ** 2) / null.dispersion, spectrum
            )
            pvalues.append([skat, *(test.test(null, g, positions).pvalue for test in tests)])
    skat, smoothed, plain, oversmoothed, auto = np.mean(np.array(pvalues) < 0.05, axis=0)
    assert skat == pytest.approx(0.35, abs=0.05)
    assert smoothed >= 0.79
    assert plain == pytest.approx(0.51, abs=0.07)
    assert oversmoothed == pytest.approx(0.39, abs=0.07)
    assert auto >= 0.7


def test_adjacent_bases_in_a_long_region_act_as_ties(rng):
    g, (null, _) = calls(rng, "common", 400), null_models(rng, "gaussian", 400)
    tied = np.repeat(np.sort(rng.integers(0, 2_000_000, 12)), 2)
    test = sa.SFPCA("discrete", 1e-2)
    adjacent = test.test(null, g, tied + np.arange(24) % 2).statistic
    assert adjacent == pytest.approx(
        test.test(null, g, tied + np.arange(24) % 2 * 0.01).statistic, rel=1e-3
    )


@pytest.mark.parametrize("method", METHODS)
def test_one_variant_or_one_position_is_a_burden_test(rng, method):
    g, (null, _) = rng.binomial(2, 0.2, (200, 3)), null_models(rng, "binomial", 200)
    for columns in (g[:, :1], g):
        result = sa.SFPCA(method).test(null, columns, np.zeros(columns.shape[1]))
        assert result.pvalue_asymptotic == pytest.approx(
            sa.Burden().test(null, columns).pvalue_asymptotic
        )


def test_the_combination_survives_underflow(rng):
    g = rng.binomial(2, 0.3, (4000, 5))
    null = sa.NullModel(g.sum(axis=1) + rng.normal(0, 0.5, 4000))
    result = sa.SFPCA().test(null, g)
    best = sa.SFPCA(smoothing=result.smoothing).test(null, g).neg_log10_pvalue
    assert result.pvalue == 0
    assert best - np.log10(4) - 1e-9 <= result.neg_log10_pvalue <= best
    assert_allclose(pickle.loads(pickle.dumps(result)).scores, result.scores)


@pytest.mark.parametrize(
    "arguments",
    [
        {"method": "spline"},
        {"smoothing": -1},
        {"smoothing": np.nan},
        {"explained": 0},
        {"n_basis": 0},
    ],
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises(ValueError, match=f"^{next(iter(arguments))} "):
        sa.SFPCA(**arguments)
