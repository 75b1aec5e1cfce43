"""The short cuts for sets of many variants give what the long way gives."""

import numpy as np
import pytest
from scipy import sparse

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
