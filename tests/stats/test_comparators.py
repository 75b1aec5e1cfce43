import numpy as np
import pytest
from scipy import stats

import seqassoc as sa
from seqassoc.simulate import models
from tests.oracles import comparators as oracle
from tests.oracles import posterior, score_tests
from tests.oracles.coding import OMEGA, minor_coded
from tests.oracles.ggrf import ggrf
from tests.stats.studies import FAMILIES, KINDS, calls, null_models

SAMPLES = 500


class Study:
    def __init__(self, rng, kind, family="binomial"):
        self.g = calls(rng, kind, SAMPLES)
        signal = 0.25 * np.nan_to_num(self.g[:, 5:]).sum(axis=1).clip(0, 2)
        self.null, self.oracle_null = null_models(rng, family, SAMPLES, signal)
        self.minor, self.maf, self.kept = minor_coded(self.g)
        self.summary = score_tests.summary(self.oracle_null, self.minor)

    def run(self, test):
        return test.test(self.null, self.g)


@pytest.fixture(params=zip(KINDS, FAMILIES * 2, strict=False), ids=str)
def study(request, rng):
    return Study(rng, *request.param)


def test_skat(study, rng):
    array = rng.random(24)
    for weights, w in [("beta", OMEGA["beta"](study.maf) ** 0.5), (array, array[study.kept])]:
        result = study.run(sa.SKAT(weights))
        expected = oracle.skat(*study.summary, w)
        assert (result.statistic, result.pvalue_asymptotic) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("kind", ["rare", "common"])
def test_ibs_kernel_is_the_weighted_count_of_shared_alleles(rng, kind):
    study = Study(rng, kind)
    shared = (2 - np.abs(study.minor[:, None] - study.minor)) @ OMEGA["beta"](study.maf)
    r = study.oracle_null.residuals
    assert study.run(sa.SKAT(kernel="ibs")).statistic == pytest.approx(r @ shared @ r / 2)


@pytest.mark.parametrize("kind", ["rare", "common", "dosages"])
def test_skato_agrees_with_a_simulation_of_its_own_statistic(rng, kind):
    g = calls(rng, kind, SAMPLES)
    minor, maf, _ = minor_coded(g)
    checked = 0
    while checked < 2:
        null, oracle_null = null_models(
            rng, "gaussian", SAMPLES, 0.1 * minor.sum(axis=1).clip(0, 2)
        )
        result = sa.SKATO().test(null, g)
        if result.method == "contour+exact" and 0.01 < result.pvalue < 0.3:
            summary, w = score_tests.summary(oracle_null, minor), OMEGA["beta"](maf) ** 0.5
            expected = oracle.skato_by_simulation(rng, *summary, w, 200_000)
            assert (result.statistic, result.pvalue) == pytest.approx(expected, rel=0.06)
            checked += 1


def test_skato_of_one_direction_is_the_burden_test(study):
    g = np.repeat(study.minor[:, -1:], 3, axis=1)
    expected = sa.Burden().test(study.null, g).pvalue_asymptotic
    assert sa.SKATO().test(study.null, g).pvalue_asymptotic == pytest.approx(expected)


def test_sums(study):
    wss = score_tests.burden(*study.summary, OMEGA["wss"](study.maf) ** 0.5)
    assert study.run(sa.WeightedSum()).statistic == pytest.approx(wss)
    assert study.run(sa.LCT()).statistic == pytest.approx(oracle.lct(*study.summary))


def test_collapsing(study):
    limit = np.median(study.maf)
    rare = study.maf <= limit
    indicator = 1 - np.prod(1 - np.minimum(study.minor[:, rare], 1), axis=1, keepdims=True)
    for kind, columns in [
        (sa.Collapsing, indicator),
        (sa.CMC, np.c_[indicator, study.minor[:, ~rare]]),
    ]:
        result = study.run(kind(limit))
        expected = score_tests.joint(*score_tests.summary(study.oracle_null, columns))
        assert (result.statistic, result.df) == pytest.approx(expected)
    assert study.run(sa.Collapsing(limit)).n_variants == rare.sum()
    assert "no variant with a frequency up to" in study.run(sa.Collapsing(1e-9)).status
    assert study.run(sa.CMC(1e-9)).statistic == study.run(sa.JointScore()).statistic


def test_joint_tests(study):
    z, correlation = oracle.z_scores(*study.summary)
    for test in (sa.QT(), sa.GeneralizedT2()):
        assert study.run(test).statistic == pytest.approx(score_tests.joint(z, correlation)[0])
    result = study.run(sa.MPCA(0.8))
    assert (result.statistic, result.df) == pytest.approx(oracle.mpca(*study.summary, 0.8))


def test_decorrelation(rng):
    g = models.genotypes(rng, SAMPLES, rng.uniform(0.02, 0.3, 8), 0.8)
    null, oracle_null = null_models(rng, "binomial", SAMPLES)
    expected = tuple(oracle.dt(*score_tests.summary(oracle_null, g)))
    for columns in (g, np.c_[g, g[:, 2]]):
        result = sa.DT().test(null, columns)
        assert (result.statistic, result.pvalue_asymptotic) == pytest.approx(expected)


def test_maxima(study, rng):
    cutoffs = np.unique(study.maf.round(12))
    sums = 1.0 * (study.maf <= cutoffs[:, None] + 1e-11)
    for test, directions in [(sa.SingleMarker(), None), (sa.VariableThreshold(), sums)]:
        z, correlation = oracle.z_scores(*study.summary, directions)
        result = study.run(test)
        assert result.statistic == pytest.approx(np.max(z**2))
        expected = oracle.largest_by_simulation(rng, z, correlation, 100_000)
        assert result.pvalue_asymptotic == pytest.approx(expected, rel=0.08, abs=3e-4)
    assert result.threshold == pytest.approx(cutoffs[np.argmax(z**2)])
    best = study.run(sa.SingleMarker())
    assert sa.Burden().test(study.null, study.g[:, [best.variant]]).statistic == pytest.approx(
        best.statistic
    )


def test_cauchy_tests(study):
    arguments = *study.summary, study.maf, SAMPLES
    assert study.run(sa.ACATV()).pvalue_asymptotic == pytest.approx(oracle.acatv(*arguments))
    assert study.run(sa.ACATO()).pvalue_asymptotic == pytest.approx(
        oracle.acato(*arguments), rel=1e-5
    )


def test_ggrf_omnibus(study):
    plain = ggrf(study.oracle_null, study.g)[1]
    score = ggrf(study.oracle_null, study.g, centered=True, statistic="score")
    result = study.run(sa.GGRF(centered=True, statistic="score"))
    assert (result.statistic, result.pvalue_asymptotic) == pytest.approx(score, rel=5e-3)
    expected = oracle.cauchy([plain, score[1]], [2, 3])
    assert study.run(sa.GGRFO()).pvalue_asymptotic == pytest.approx(expected, rel=5e-3)


def result_with(pvalue, status="ok"):
    fields = {"pvalue": pvalue, "pvalue_asymptotic": pvalue, "neg_log10_pvalue": -np.log10(pvalue)}
    return sa.Result(n_variants=3, status=status, **fields)


def test_a_pvalue_of_one_or_a_failure_erases_no_signal():
    results = [result_with(1e-8), result_with(1.0), result_with(np.nan, "failed")]
    assert sa.combine(results).pvalue == pytest.approx(2e-8, rel=1e-4, abs=0)
    assert sa.combine(results[2:]).status == "no test has a p-value"
    beyond = sa.Result(n_variants=1, pvalue=0, pvalue_asymptotic=0, neg_log10_pvalue=900)
    assert sa.combine([beyond, results[1]]).neg_log10_pvalue == pytest.approx(900 - np.log10(2))


MODELS = {"dominant": [1], "recessive": [2], "two-parameter": [1, 2]}


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("kind", ["rare, missing", "common, missing"])
def test_genetic_models_on_calls(rng, kind, model):
    study = Study(rng, kind)
    study.g[:3, 7:10] = 2
    minor, maf, kept = minor_coded(study.g)
    terms = np.stack([minor >= least for least in MODELS[model]], axis=2).astype(float)
    terms[np.isnan(study.g[:, kept])] = np.nan
    terms = np.where(np.isnan(terms), np.nanmean(terms, axis=0), terms)
    summary = score_tests.summary(study.oracle_null, terms.reshape(SAMPLES, -1))
    joint = study.run(sa.JointScore(model=model))
    assert (joint.statistic, joint.df) == pytest.approx(score_tests.joint(*summary))
    assert joint.n_variants == terms.any(axis=(0, 2)).sum()
    w = np.repeat(OMEGA["beta"](maf) ** 0.5, len(MODELS[model]))
    assert study.run(sa.SKAT(model=model)).statistic == pytest.approx(oracle.skat(*summary, w)[0])
    burden = study.run(sa.Burden(model=model))
    expected = score_tests.joint(*score_tests.summary(study.oracle_null, terms.sum(axis=1)))
    assert (burden.statistic, burden.df) == pytest.approx(expected)


def test_a_recessive_model_needs_a_homozygote(rng):
    result = sa.SKAT(model="recessive").test(sa.NullModel(rng.normal(size=20)), np.eye(20, 3))
    assert result.status == "no sample has the genotypes that the test counts"


def even_reads(rng, g, depth):
    alt = rng.binomial(depth, np.array([0.005, 0.5, 0.995])[g])
    return sa.GenotypeLikelihoods.from_read_counts(depth - alt, alt)


@pytest.mark.parametrize("model", MODELS)
def test_genetic_models_on_likelihoods(rng, model):
    g = models.genotypes(rng, SAMPLES, [0.2, 0.75, 0.3], 0.5)
    gl = even_reads(rng, g, 5)
    null, fit = null_models(rng, "binomial", SAMPLES)
    f = posterior.em_frequencies(gl.values)
    chances = gl.values * stats.binom.pmf(np.arange(3), 2, f[:, None])
    chances /= chances.sum(axis=2, keepdims=True)
    chances = np.where(f[:, None] > 0.5, chances[:, :, ::-1], chances)
    codes = 1.0 * (np.arange(3)[:, None] >= MODELS[model])
    means = chances @ codes
    score, covariance = score_tests.summary(fit, means.reshape(SAMPLES, -1))
    assert sa.JointScore(model=model).test(null, gl).statistic == pytest.approx(
        score_tests.joint(score, covariance)[0]
    )
    spread = (
        np.einsum("ikg,ga,gb->ikab", chances, codes, codes) - means[..., None] * means[:, :, None]
    )
    blocks = np.einsum("i,ikab,kl->kalb", fit.weights - fit.residuals**2, spread, np.eye(3))
    assert sa.JointScore("observed", model=model).test(null, gl).statistic == pytest.approx(
        score_tests.joint(score, covariance + blocks.reshape(covariance.shape))[0]
    )


@pytest.mark.parametrize("test", [sa.SKAT(), sa.SKATO(), sa.SFPCA(), sa.GGRF()], ids=repr)
def test_at_even_depth_likelihoods_are_tested_as_their_dosages(rng, test):
    g = models.genotypes(rng, 200, [0.02, 0.05, 0.9, 0.03], 0.5)
    gl = even_reads(rng, g, 3)
    null, _ = null_models(rng, "gaussian", 200)
    assert test.test(null, gl).pvalue == pytest.approx(
        test.test(null, gl.dosages()).pvalue, rel=1e-5
    )


def test_mpca_keeps_components_that_tie(rng):
    null, singletons = sa.NullModel(rng.normal(size=200)), np.eye(200, 30)
    results = [sa.MPCA().test(null, g) for g in (singletons, singletons[:, ::-1])]
    assert results[0].df == 29
    assert results[0].statistic == pytest.approx(results[1].statistic)
