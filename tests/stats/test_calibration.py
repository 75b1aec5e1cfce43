"""`pvalue` against exact, permutation and bootstrap nulls."""

import numpy as np
import pytest
from scipy import special, stats

import seqassoc as sa
from seqassoc.scanning.specs import TESTS
from seqassoc.simulate import models
from seqassoc.stats import misfit
from tests.oracles import depth as depth_oracle
from tests.oracles import null_model, score_tests
from tests.oracles.coding import OMEGA
from tests.stats.studies import null_models


@pytest.mark.parametrize("test", [sa.Burden(), sa.SKAT(), sa.JointScore(), sa.GGRF()], ids=repr)
@pytest.mark.parametrize(("cases", "carriers", "both"), [(22, 20, 4), (22, 75, 11), (70, 9, 6)])
def test_one_variant_gives_fishers_mid_pvalue(test, cases, carriers, both):
    g = np.zeros((700, 1))
    g[cases - both : cases - both + carriers] = 1
    result = test.test(sa.NullModel(np.arange(700) < cases, family="binomial"), g)
    law = stats.hypergeom(700, cases, carriers)
    expected = law.sf(both) + law.pmf(both) / 2
    assert 0.6 < result.pvalue / expected < 1.7
    assert result.pvalue_asymptotic < expected / 20


@pytest.mark.parametrize(
    "name", sorted(set(TESTS) - {"t2", "qt", "acatv", "acato", "sfpca", "ggrf-o"})
)
def test_few_cases_agree_with_a_permutation_null(rng, name):
    g = models.rare_genotypes(rng, 300, 12, 0.02).toarray()
    y, test = np.arange(300) < 24, TESTS[name](calibrate=False)
    null = sa.NullModel(y, family="binomial")
    orders = [rng.permutation(300) for _ in range(1000)]
    published = np.array([test.test(null, g[order]).pvalue for order in orders])
    for rank in (40, 100):
        pick = np.argsort(published)[rank]
        tied = np.isclose(published, published[pick], rtol=1e-6, atol=0)
        below = np.mean((published < published[pick]) & ~tied)
        assert (
            0.6 * below
            < TESTS[name]().test(null, g[orders[pick]]).pvalue
            < 1.5 * (below + tied.mean())
        )


@pytest.mark.parametrize("family", ["binomial", "poisson"])
@pytest.mark.parametrize("kind", ["sparse", "thinned dosages", "thinned patterns"])
def test_skat_agrees_with_a_bootstrap_under_strong_covariates(rng, family, kind):
    x = rng.normal(size=(1500, 2))
    g = models.rare_genotypes(rng, 1500, 10, 0.005).toarray().astype(float)
    if kind == "thinned dosages":
        g = np.clip(g + rng.exponential(0.01, g.shape), 0, 2)
    elif kind == "thinned patterns":
        g[(rng.random(g.shape) < 0.12) & (g == 0)] = np.nan
    y = models.trait(rng, family, x @ [0.8, 0.4] - 2.8)
    filled = np.where(np.isnan(g), np.nanmean(g, axis=0), g)
    y[np.argsort(-filled.sum(axis=1))[:4]] = 1
    null, fit = sa.NullModel(y, x, family), null_model.fit(y, x, family)
    result, w = sa.SKAT().test(null, g), OMEGA["beta"](filled.mean(axis=0) / 2) ** 0.5
    link = fit.design @ fit.coefficients
    draws = [models.trait(rng, family, link) for _ in range(10_000)] - null.fitted
    expected = np.mean(np.square(draws @ fit.adjust(filled) * w).sum(axis=1) >= result.statistic)
    assert result.pvalue == pytest.approx(expected, rel=0.35, abs=5e-4)


def test_normal_residuals_give_the_t_and_f_tests(rng):
    g, x = rng.binomial(2, 0.3, (40, 3)), rng.normal(size=40)
    y = rng.permutation(special.ndtri((np.arange(40) + 0.5) / 40)) + 0.5 * g[:, 0]
    null = sa.NullModel(y, x)
    for test, columns in [(sa.Burden(), g.sum(axis=1, keepdims=True)), (sa.JointScore(), g)]:
        fits = null_model.fit(y, x), null_model.fit(y, np.c_[x, columns])
        before, after = (fit.residuals @ fit.residuals for fit in fits)
        df = columns.shape[1]
        result = test.test(null, g)
        assert result.method == "contour+exact"
        assert result.pvalue == pytest.approx(
            stats.f.sf((before - after) / df / fits[1].dispersion, df, 38 - df)
        )


def test_skewed_residuals_are_tested_as_their_normal_scores(rng):
    g, x = rng.binomial(2, 0.02, (400, 8)), rng.normal(size=400)
    null = sa.NullModel(x + rng.lognormal(size=400), x)
    scores = special.ndtri((stats.rankdata(null.residuals) - 0.375) / 400.25)
    for test in (sa.SKAT(), sa.GGRF()):
        result = test.test(null, g)
        assert result.method.endswith("+normal-scores")
        assert result.pvalue == pytest.approx(test.test(sa.NullModel(scores, x), g).pvalue)
        assert type(test)(calibrate=False).test(null, g).pvalue == result.pvalue_asymptotic


def test_tied_residuals_are_not_ranked_by_their_order():
    scores = misfit.normal_scores(np.r_[np.zeros(900), np.ones(100)] - 0.1)
    assert abs(np.corrcoef(scores[:900], np.arange(900))[0, 1]) < 0.1
    assert scores[900:].min() > scores[:900].max()


@pytest.mark.parametrize("excess", [lambda mean: 0.5 * mean, lambda mean: 2 + 0 * mean])
def test_either_law_of_overdispersion_is_recovered(rng, excess):
    means = np.exp(rng.normal(0.5, 0.7, 20_000))
    counts = rng.negative_binomial(means / excess(means), 1 / (1 + excess(means)))
    scores, found = misfit.overdispersed_residuals(means, counts - means)
    np.testing.assert_allclose(1 + found, 1 + excess(means), rtol=0.2)
    np.testing.assert_allclose(scores, (counts - means) / (1 + found))


def test_one_wild_count_makes_no_singleton_significant(rng):
    y = rng.poisson(2, 2000)
    y[0] = 40
    result = sa.SKAT().test(sa.NullModel(y, family="poisson"), np.eye(2000, 1))
    assert result.pvalue_asymptotic < 1e-100
    assert 1e-4 < result.pvalue < 3e-3


def test_the_largest_score_on_a_skewed_trait_matches_permutations_of_its_ranks(rng):
    y = np.sort(rng.lognormal(size=700))
    counts = [1] * 14 + [2] * 5 + [3, 5, 9]
    people = np.r_[rng.permutation(600)[:27], 690, 680, 665, 655, 640, rng.permutation(600)[:9]]
    g = np.zeros((700, len(counts)))
    g[people, np.repeat(np.arange(len(counts)), counts)] = 1
    result = sa.SingleMarker().test(sa.NullModel(y), g)

    scores, starts = misfit.normal_scores(y), np.cumsum(counts) - counts
    drawn = rng.integers(0, 700, (400_000, len(people)))
    drawn = drawn[np.diff(np.sort(drawn[:, 14:32]), axis=1).all(axis=1)]
    sums = np.add.reduceat(scores[np.vstack([people, drawn])], starts, axis=1)
    largest = (sums**2 / counts).max(axis=1)
    assert 0.7 < result.pvalue / np.mean(largest >= largest[0]) < 2


def unequal_study(rng, frequencies, family="binomial", depths=(1, 10)):
    null, fit = null_models(rng, family, 600)
    g = models.genotypes(rng, 600, frequencies, 0.9)
    return null, fit, models.read_counts(rng, g, np.where(null.residuals > 0.3, *depths))


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_the_depth_model_matches_the_oracle(rng, family):
    null, fit, reads = unequal_study(rng, [0.03, 0.05, 0.3], family)
    result = sa.JointScore().test(null, sa.GenotypeLikelihoods.from_read_counts(*reads))
    assert "+depth" in result.method
    assert result.statistic == pytest.approx(
        score_tests.joint(*depth_oracle.summary(fit, *reads))[0], rel=1e-3
    )


def crowded_study(rng, samples, cases, variants, linkage, depths):
    y = np.arange(samples) < cases
    g = models.genotypes(rng, samples, [0.3] * variants, linkage)
    return y, models.read_counts(rng, g, np.where(y, *depths))


def test_the_joint_test_of_many_variants_matches_random_signs(rng):
    found, expected = [], []
    for _ in range(12):
        y, reads = crowded_study(rng, 150, 40, 25, 0.8, (10, 2))
        gl = sa.GenotypeLikelihoods.from_read_counts(*reads)
        found.append(sa.JointScore().test(sa.NullModel(y, family="binomial"), gl).pvalue)
        fit = null_model.fit(y, np.empty((150, 0)), "binomial")
        expected.append(depth_oracle.crowded_pvalue(rng, fit, *reads))
    np.testing.assert_allclose(found, expected, rtol=0.15)


@pytest.mark.parametrize("test", [sa.JointScore(), sa.DT(), sa.MPCA()], ids=repr)
@pytest.mark.parametrize("design", [(100, 20, 40, 0.95, (10, 1)), (30, 15, 20, 1, (60, 0.2))])
def test_more_variants_than_deep_samples_give_even_pvalues(rng, test, design):
    pvalues = []
    for _ in range(200):
        y, reads = crowded_study(rng, *design)
        gl = sa.GenotypeLikelihoods.from_read_counts(*reads)
        pvalues.append(test.test(sa.NullModel(y, family="binomial"), gl).pvalue)
    assert 0.1 < np.mean(np.less(pvalues, 0.2)) < 0.35
    assert min(pvalues) > 1e-5


def test_depth_and_error_rate_are_read_from_rounded_likelihoods(rng):
    null, _, reads = unequal_study(rng, [0.1, 0.2, 0.3])
    exact = sa.GenotypeLikelihoods.from_read_counts(*reads, error=0.02)
    rounded = sa.GenotypeLikelihoods.from_phred(np.rint(-10 * np.log10(exact.values)).clip(0, 255))
    results = [sa.Burden().test(null, gl) for gl in (exact, rounded)]
    assert results[0].se == pytest.approx(results[1].se, rel=0.03)


def test_under_unequal_depths_the_prior_does_not_move_the_pvalue(rng):
    null, _, reads = unequal_study(rng, [0.1, 0.2, 0.3])
    gl = sa.GenotypeLikelihoods.from_read_counts(*reads)
    found = [sa.SKAT().test(null, gl, frequencies=f).pvalue for f in ("mle", "called", 0.01)]
    assert found[1:] == [found[0]] * 2


def test_under_unequal_depths_ggrf_and_collapsing_keep_their_linear_part(rng):
    null, _, reads = unequal_study(rng, [0.04, 0.06, 0.05])
    gl = sa.GenotypeLikelihoods.from_read_counts(*reads)
    pairs = [
        (sa.GGRF(), sa.Burden(OMEGA["beta"](gl.allele_frequencies()))),
        (sa.GGRF(centered=True), sa.SKAT()),
        (sa.Collapsing(0.5), sa.Burden()),
    ]
    for test, stand_in in pairs:
        assert test.test(null, gl).pvalue == pytest.approx(stand_in.test(null, gl).pvalue)


def test_sites_that_only_deep_samples_could_reveal_are_left_out(rng):
    y = np.arange(1000) < 200
    g = np.c_[np.eye(1000, 50, dtype=int), models.genotypes(rng, 1000, [0.05, 0.05])]
    gl = sa.GenotypeLikelihoods.from_read_counts(*models.read_counts(rng, g, np.where(y, 20, 1)))
    result = sa.LCT().test(sa.NullModel(y, family="binomial"), gl)
    assert result.pvalue_asymptotic < 1e-3 < 0.02 < result.pvalue
    assert "+commonest-" in result.method


def singletons_at(rng, depths):
    """Forty, of which half are in the fifth of the samples that are cases, and a common site."""
    y = np.arange(1000) < 200
    g = np.c_[np.eye(1000, dtype=int)[:, 180:220], models.genotypes(rng, 1000, [0.05])]
    reads = models.read_counts(rng, g, np.where(y, *depths))
    return sa.NullModel(y, family="binomial"), sa.GenotypeLikelihoods.from_read_counts(*reads), g


def test_singletons_that_shallow_cases_could_not_reveal_are_left_out(rng):
    null, gl, _ = singletons_at(rng, (1, 10))
    kept = int(sa.JointScore().test(null, gl).method.partition("+commonest-")[2])
    assert kept < 8


@pytest.mark.parametrize("test", [sa.LCT(), sa.SKAT("wss"), sa.JointScore()], ids=repr)
def test_deep_reads_of_unequal_depth_give_about_the_pvalue_of_calls(rng, test):
    null, gl, g = singletons_at(rng, (12, 25))
    found, seen = test.test(null, gl), gl.allele_frequencies() > 0.25 / len(g)
    assert "+depth" in found.method
    expected = test.test(null, g[:, seen]).neg_log10_pvalue
    assert found.neg_log10_pvalue == pytest.approx(expected, abs=0.5)


@pytest.mark.parametrize("cap", [99, 255])
def test_a_cap_on_likelihoods_does_not_make_deep_samples_look_shallow(rng, cap):
    null, _, reads = unequal_study(rng, [0.02, 0.1, 0.3], depths=(3, 60))
    exact = sa.GenotypeLikelihoods.from_read_counts(*reads)
    capped = sa.GenotypeLikelihoods.from_phred(np.minimum(-10 * np.log10(exact.values), cap))
    results = [sa.Burden().test(null, gl) for gl in (exact, capped)]
    assert results[0].se == pytest.approx(results[1].se, rel=0.01)
    assert results[0].beta == pytest.approx(results[1].beta, abs=0.02 * results[0].se)


def test_a_set_with_only_singletons_has_no_pvalue_under_very_unequal_depths(rng):
    y = np.arange(1000) < 200
    reads = models.read_counts(rng, np.eye(1000, 5, dtype=int), np.where(y, 20, 1))
    gl = sa.GenotypeLikelihoods.from_read_counts(*reads)
    result = sa.Burden().test(sa.NullModel(y, family="binomial"), gl)
    assert result.status == "no variant is common enough for unequal depths"
    assert np.isnan(result.pvalue)


@pytest.mark.parametrize("scale", [1e-40, 1e40])
def test_under_unequal_depths_the_unit_of_the_trait_does_not_matter(rng, scale):
    y = rng.normal(size=500)
    reads = models.read_counts(rng, models.genotypes(rng, 500, [0.05, 0.2]), np.where(y > 0, 8, 1))
    gl = sa.GenotypeLikelihoods.from_read_counts(*reads)
    plain, scaled = (sa.NullModel(y * unit) for unit in (1, scale))
    assert sa.SKATO().test(scaled, gl).pvalue == pytest.approx(sa.SKATO().test(plain, gl).pvalue)
    assert sa.Burden().test(scaled, gl).se / scale == pytest.approx(sa.Burden().test(plain, gl).se)
