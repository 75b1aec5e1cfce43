"""The short cuts for sets of many variants give what the long way gives."""

import numpy as np
import pytest
from scipy import sparse, special

import seqassoc as sa
from seqassoc.simulate import models
from seqassoc.stats.analysis import Analysis
from seqassoc.stats.region import Region

SAMPLES = 20_000


def gene(rng, linked):
    g = models.rare_genotypes(rng, SAMPLES, 200).astype(float)
    if linked:  # each of 60 variants also has the carriers of another
        mixing = sparse.eye_array(200) + sparse.eye_array(200, k=140) + sparse.eye_array(200, k=170)
        g = (g @ mixing).minimum(2).tocsc()
    return g


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("effect", [0, 0.3])
def test_skat_needs_only_the_moments_of_the_small_eigenvalues(rng, linked, effect):
    g, x = gene(rng, linked), rng.normal(size=(SAMPLES, 2))
    y = models.trait(rng, "gaussian", g @ rng.normal(0, effect, 200))
    null, weights = sa.NullModel(y, x), rng.uniform(0.5, 1, 200)
    basis = np.linalg.qr(np.column_stack([np.ones(SAMPLES), x]))[0]
    covariance = ((g.T @ g).toarray() - (g.T @ basis) @ (g.T @ basis).T) / null.dispersion
    statistic = np.square(weights * (g.T @ null.residuals) / null.dispersion).sum()
    expected = sa.quadform.sf(
        statistic, np.linalg.eigvalsh(np.outer(weights, weights) * covariance)
    )
    result = sa.SKAT(weights).test(null, g)
    assert result.pvalue_asymptotic == pytest.approx(expected, rel=1e-3 if effect else 1e-4, abs=0)


@pytest.mark.parametrize("cases", [0.1, 0.02])
@pytest.mark.parametrize("linked", [False, True])
def test_leading_terms_stand_for_the_whole_statistic(rng, cases, linked):
    """Against drawing every carrier's trait, at a p-value that is far from the published one."""
    g, y = gene(rng, linked), np.arange(SAMPLES) < cases * SAMPLES
    carriers = g.tocsr()[np.flatnonzero(g.sum(axis=1))]
    frequencies = g.sum(axis=0) / (2 * SAMPLES)
    weights, draws = (1 - frequencies) ** 24, []
    for _ in range(20):
        sick = rng.random((carriers.shape[0], 2000)) < cases
        # Everyone else's cases count only through the fitted mean.
        others = rng.binomial(SAMPLES - len(sick), cases, 2000)
        means = (sick.sum(axis=0) + others) / SAMPLES
        scores = carriers.T @ sick.astype(float) - np.outer(g.sum(axis=0), means)
        statistics = np.square(weights[:, None] * scores).sum(axis=0) / (means * (1 - means))
        draws += [(statistics[j], sick[:, j], others[j]) for j in np.argsort(statistics)[-12:]]
    _, sick, others = sorted(draws, key=lambda draw: -draw[0])[39]
    is_carrier = g.sum(axis=1) > 0
    y[is_carrier], y[~is_carrier] = sick, np.arange((~is_carrier).sum()) < others
    result = sa.SKAT().test(sa.NullModel(y, family="binomial"), g)
    assert result.pvalue == pytest.approx(40 / 40_000, rel=0.45)


@pytest.mark.parametrize("test", [sa.SKAT(), sa.SKATO(), sa.SFPCA(), sa.GGRF()], ids=repr)
def test_missing_calls_barely_move_a_calibrated_pvalue(rng, test):
    g = gene(rng, False).toarray().astype(float)
    null = sa.NullModel(models.trait(rng, "binomial", 0.45 * g.sum(axis=1) - 3), family="binomial")
    whole = test.test(null, g)
    g[(rng.random(g.shape) < 0.01) & (g == 0)] = np.nan
    assert 2 < whole.neg_log10_pvalue < 14
    assert test.test(null, g).neg_log10_pvalue == pytest.approx(whole.neg_log10_pvalue, rel=0.06)


@pytest.mark.parametrize("missing", [0, 0.01])
@pytest.mark.parametrize("samples", [1000, 6000])
def test_sparse_draws_and_large_pvalues_agree_with_a_bootstrap(rng, samples, missing):
    g, x = (
        models.rare_genotypes(rng, samples, 100).toarray().astype(float),
        rng.normal(size=samples),
    )
    g[rng.random(g.shape) < missing] = np.nan
    chances, filled = special.expit(x - 2.6), np.where(np.isnan(g), np.nanmean(g, axis=0), g)
    design, variances = np.c_[np.ones(samples), x], chances * (1 - chances)
    slopes = np.linalg.solve(design.T * variances @ design, design.T * variances @ filled)
    terms = (filled - design @ slopes) * 25 * (1 - filled.mean(axis=0) / 2) ** 24
    cases = rng.random((6000, samples), np.float32) < chances
    statistics = np.square(cases @ terms - chances @ terms).sum(axis=1)
    # A draw with the usual number of cases has about the fit that all were drawn from.
    usual = (
        np.abs((cases @ design - chances @ design) / np.sqrt(variances @ design**2)).max(1) < 0.2
    )
    for level in (0.02, 0.12, 0.3):
        pick = np.where(usual, np.abs(statistics - np.quantile(statistics, 1 - level)), np.inf)
        result = sa.SKAT().test(sa.NullModel(cases[pick.argmin()], x, "binomial"), g)
        assert result.pvalue == pytest.approx(np.mean(statistics >= result.statistic), rel=0.3)


@pytest.mark.parametrize("effect", [0.7, 1.2])
def test_skato_draws_alike_from_sparse_and_from_dense_loadings(rng, effect):
    g = models.rare_genotypes(rng, 1500, 90).toarray().astype(float)
    x = rng.normal(size=1500)
    null = sa.NullModel(
        models.trait(rng, "binomial", effect * g.sum(axis=1) + x - 3), x, "binomial"
    )
    found = sa.SKATO().test(null, g)
    # The slightest noise makes the dosages dense.
    expected = sa.SKATO().test(null, g + 1e-9 * rng.random(g.shape) * (g == 0))
    assert not found.method.startswith("contour")
    assert found.neg_log10_pvalue == pytest.approx(expected.neg_log10_pvalue, abs=0.25)


def test_a_set_too_large_to_draw_keeps_its_published_pvalue(rng, monkeypatch):
    monkeypatch.setattr("seqassoc.stats.analysis.MAX_DRAWN", 100)
    g = gene(rng, False)
    null = sa.NullModel(models.trait(rng, "binomial", g.sum(axis=1) - 3), family="binomial")
    analysis = Analysis(null, Region(g))
    joint = sa.JointScore().evaluate(analysis)
    assert (joint.status, np.isnan(joint.pvalue)) == (
        "more than 100 variants to calibrate this test on",
        True,
    )
    assert joint.pvalue_asymptotic < 0.01
    assert {test.evaluate(analysis).status for test in (sa.SKAT(), sa.SFPCA(), sa.Burden())} == {
        "ok"
    }
