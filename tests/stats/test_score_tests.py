import numpy as np
import pytest
from scipy import stats

import seqassoc as sa
from seqassoc.simulate import models
from tests.oracles import null_model, posterior
from tests.oracles import score_tests as oracle
from tests.oracles.coding import OMEGA, minor_coded
from tests.stats.studies import FAMILIES, KINDS, calls, null_models

COMMON = [0.2, 0.25, 0.3, 0.2, 0.3]


def sequence(rng, frequencies, depth, linkage=0.9):
    g = models.genotypes(rng, len(depth), frequencies, linkage)
    return sa.GenotypeLikelihoods.from_read_counts(*models.read_counts(rng, g, depth))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("kind", KINDS)
def test_genotypes_match_the_oracle(rng, kind, family):
    g, (null, oracle_null) = calls(rng, kind, 500), null_models(rng, family, 500)
    minor, maf, kept = minor_coded(g)
    summary = oracle.summary(oracle_null, minor)
    joint, (statistic, df) = sa.JointScore().test(null, g), oracle.joint(*summary)
    assert (joint.statistic, joint.df, joint.n_variants) == (pytest.approx(statistic), df, len(maf))
    assert joint.pvalue_asymptotic == pytest.approx(stats.chi2.sf(statistic, df))
    array = rng.random(24)
    for weights, w in [(array, array[kept]), *((name, OMEGA[name](maf) ** 0.5) for name in OMEGA)]:
        burden = sa.Burden(weights).test(null, g)
        assert burden.statistic == pytest.approx(oracle.burden(*summary, w))
        assert burden.beta == pytest.approx(w @ summary[0] / (w @ summary[1] @ w))
        assert (burden.beta / burden.se) ** 2 == pytest.approx(burden.statistic)


@pytest.mark.parametrize("variance", ["auto", "observed"])
@pytest.mark.parametrize("estimate", ["mle", "called", "known"])
@pytest.mark.parametrize("family", FAMILIES)
def test_likelihoods_match_the_oracle(rng, family, estimate, variance):
    truth = np.array([0.05, 0.2, 0.8, 0.3])
    gl, (null, oracle_null) = sequence(rng, truth, np.full(600, 4)), null_models(rng, family, 600)
    estimators = {"mle": posterior.em_frequencies, "called": posterior.called_frequencies}
    f = estimators[estimate](gl.values) if estimate in estimators else truth
    mean, spread = posterior.moments(gl.values, f)
    mean = np.where(f > 0.5, 2 - mean, mean)
    if variance == "observed":
        summary = oracle.observed_summary(oracle_null, mean, spread)
    else:
        summary = oracle.summary(oracle_null, mean)
    frequencies = estimate if estimate in estimators else truth
    joint = sa.JointScore(variance).test(null, gl, frequencies=frequencies)
    burden = sa.Burden(variance=variance).test(null, gl, frequencies=frequencies)
    assert joint.statistic == pytest.approx(oracle.joint(*summary)[0])
    assert burden.statistic == pytest.approx(oracle.burden(*summary, np.ones(4)))


@pytest.mark.parametrize(("case_depth", "control_depth"), [(1, 10), (10, 1), (2, 2)])
def test_default_variance_holds_its_size_whatever_the_depths(rng, case_depth, control_depth):
    y = np.arange(1000) < 200
    null, depth = sa.NullModel(y, family="binomial"), np.where(y, case_depth, control_depth)
    studies = (sequence(rng, COMMON, depth) for _ in range(800))
    results = [[test.test(null, gl) for test in (sa.JointScore(), sa.Burden())] for gl in studies]
    assert all(result.statistic >= 0 for pair in results for result in pair)
    sizes = np.mean([[result.pvalue < 0.05 for result in pair] for pair in results], axis=0)
    assert sizes == pytest.approx([0.05, 0.05], abs=0.025)


def test_a_negative_published_statistic_gets_no_pvalue(rng):
    y = np.arange(1000) < 200
    null, depth = sa.NullModel(y, family="binomial"), np.where(y, 1, 10)
    results = [
        sa.JointScore("observed").test(null, sequence(rng, COMMON, depth, 0.99)) for _ in range(30)
    ]
    negative = [result for result in results if result.statistic < 0]
    assert negative
    assert all(np.isnan(r.pvalue) and "not positive definite" in r.status for r in negative)


def test_deep_reads_give_the_genotypes_result(rng):
    g, y = models.genotypes(rng, 300, COMMON), rng.normal(size=300)
    gl = sa.GenotypeLikelihoods.from_read_counts(*models.read_counts(rng, g, 10_000))
    expected = oracle.joint(*oracle.summary(null_model.fit(y), g))[0]
    assert sa.JointScore().test(sa.NullModel(y), gl).statistic == pytest.approx(expected)
