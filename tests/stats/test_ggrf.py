import numpy as np
import pytest

import seqassoc as sa
from seqassoc.simulate import models
from tests.oracles.ggrf import ggrf
from tests.stats.studies import FAMILIES, KINDS, calls, null_models

SETTINGS = [(1, "beta"), (1, "wss"), (1.5, "log"), (2, "uniform"), (4, "beta")]


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("kind", KINDS)
def test_matches_the_dense_formula(rng, kind, family, centered):
    for p, weights in SETTINGS:
        g = calls(rng, kind, 300)
        null, oracle_null = null_models(
            rng, family, 300, rng.random() * (np.nan_to_num(g[:, 5:]) > 0.5).any(axis=1)
        )
        result = sa.GGRF(p, weights, centered).test(null, g)
        gamma, pvalue = ggrf(oracle_null, g, p, weights, centered)
        assert result.statistic == pytest.approx(gamma, rel=1e-7, abs=0)
        exact = family == "gaussian" and not centered
        assert result.pvalue_asymptotic == pytest.approx(pvalue, rel=1e-6 if exact else 5e-3, abs=0)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("samples", [30, 128])
def test_small_studies_are_exact(rng, family, samples):
    g, omega = rng.binomial(2, 0.1, (samples, 6)), rng.random(6)
    null, oracle_null = null_models(rng, family, samples)
    for p in (1, 3):
        expected = ggrf(oracle_null, g, p, omega, True)[1]
        assert sa.GGRF(p, omega, True).test(null, g).pvalue_asymptotic == pytest.approx(
            expected, rel=1e-5, abs=0
        )


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("covariates", [0, 8])
def test_far_tail_with_few_carriers(rng, family, covariates):
    g = models.rare_genotypes(rng, 1000, 60).toarray()
    null, oracle_null = null_models(rng, family, 1000, 1.5 * (g > 0).any(axis=1), covariates)
    expected = ggrf(oracle_null, g)[1]
    assert expected < 1e-8
    assert sa.GGRF(calibrate=False).test(null, g).neg_log10_pvalue == pytest.approx(
        -np.log10(expected), rel=2e-3
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_centred_with_a_handful_of_carriers(rng, family):
    g = rng.binomial(2, 0.003, (700, 3))
    null, oracle_null = null_models(rng, family, 700, g.sum(axis=1))
    expected = ggrf(oracle_null, g, 1, "wss", True)[1]
    assert sa.GGRF(1, "wss", True).test(null, g).pvalue_asymptotic == pytest.approx(
        expected, rel=1e-4
    )


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("family", FAMILIES[1:])
def test_a_cohort_in_which_one_eigenvalue_dominates(rng, family, p):
    g = rng.binomial(2, 0.005, (1800, 50))
    null, oracle_null = null_models(rng, family, 1800, 0.1 * g.sum(axis=1), covariates=1)
    expected = ggrf(oracle_null, g, p)[1]
    assert sa.GGRF(p).test(null, g).pvalue_asymptotic == pytest.approx(expected, rel=1e-4, abs=0)


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize("family", FAMILIES)
def test_both_forms_agree_beyond_the_reach_of_the_oracle(rng, family, centered):
    g = models.rare_genotypes(rng, 100_000, 40).toarray()
    g[:, :2] = models.genotypes(rng, 100_000, [0.3, 0.05], linkage=0.9)
    null, _ = null_models(rng, family, 100_000, 0.03 * g.sum(axis=1))
    # Only p = 1 exactly has the form that is narrower than the patterns.
    narrow, general = (sa.GGRF(p, "log", centered).test(null, g) for p in (1, 1 + 1e-13))
    assert narrow.pvalue_asymptotic == pytest.approx(general.pvalue_asymptotic, rel=1e-4, abs=0)


def test_common_variants_in_a_large_cohort(rng):
    g = models.genotypes(rng, 40_000, np.full(25, 0.3))
    null, _ = null_models(rng, "binomial", 40_000, 0.2 * g[:, 0])
    assert sa.GGRF(weights="uniform").test(null, g).pvalue < 1e-6


def test_too_many_patterns_to_stream(rng):
    g = models.genotypes(rng, 120_000, np.full(25, 0.3))
    null = sa.NullModel(rng.normal(size=120_000))
    assert "patterns; the limit is 100000" in sa.GGRF(p=2).test(null, g).status


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("p", "kind"), [(1, "common, missing"), (2, "common"), (3, "dosages"), (1.5, "rare")]
)
def test_streaming_matches_the_dense_formula(rng, monkeypatch, family, p, kind):
    monkeypatch.setattr("seqassoc.stats.ggrf.MAX_DENSE", 10)
    g = calls(rng, kind, 1100, 150 if kind == "rare" else 40)
    null, oracle_null = null_models(rng, family, 1100, 0.1 * np.nansum(g[:, 5:15], axis=1))
    for centered in (False, True):
        result = sa.GGRF(p, "uniform", centered, calibrate=False).test(null, g)
        gamma, pvalue = ggrf(oracle_null, g, p, "uniform", centered)
        assert result.statistic == pytest.approx(gamma, rel=1e-7, abs=0)
        assert result.neg_log10_pvalue == pytest.approx(-np.log10(pvalue), abs=0.02)


@pytest.mark.parametrize(
    "test", [sa.GGRF(2), sa.GGRF(2, centered=True, statistic="score")], ids=repr
)
def test_a_streamed_form_is_calibrated_as_the_whole_one_is(rng, monkeypatch, test):
    g = models.rare_genotypes(rng, 3000, 150).toarray()
    y = models.trait(rng, "binomial", 2.5 * g[:, :60].any(axis=1) - 4.5)
    whole = test.test(null := sa.NullModel(y, family="binomial"), g)
    monkeypatch.setattr("seqassoc.stats.ggrf.MAX_DENSE", 10)
    streamed = test.test(null, g)
    assert whole.pvalue > 30 * whole.pvalue_asymptotic
    assert streamed.pvalue_asymptotic == pytest.approx(whole.pvalue_asymptotic, rel=0.05, abs=0)
    assert streamed.neg_log10_pvalue == pytest.approx(whole.neg_log10_pvalue, rel=0.1)


def test_scaling_the_weights_scales_only_gamma(rng):
    g, omega = calls(rng, "common", 200), rng.random(24)
    null, _ = null_models(rng, "poisson", 200)
    small, large = (sa.GGRF(2, omega * scale).test(null, g) for scale in (1, 1e40))
    assert large.pvalue_asymptotic == pytest.approx(small.pvalue_asymptotic, rel=1e-8, abs=0)
    assert large.statistic == pytest.approx(small.statistic / 1e20)


def test_very_large_p_approaches_the_maximum_norm(rng):
    g = calls(rng, "common", 200)
    null, _ = null_models(rng, "gaussian", 200)
    limit = sa.GGRF(np.inf, "uniform").test(null, g).pvalue_asymptotic
    assert sa.GGRF(1e7, "uniform").test(null, g).pvalue_asymptotic == pytest.approx(
        limit, rel=1e-3, abs=0
    )


@pytest.mark.parametrize(
    "arguments",
    [
        {"p": 0.99},
        {"p": np.nan},
        {"p": "2"},
        {"weights": "equal"},
        {"weights": [1, -1]},
        {"weights": [1, np.nan]},
        {"weights": np.eye(2)},
        {"centered": "no"},
        {"tail": "liu"},
    ],
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises(ValueError, match=f"^{next(iter(arguments))} "):
        sa.GGRF(**arguments)
