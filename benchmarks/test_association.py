import numpy as np
import pytest

import seqassoc as sa
from seqassoc.simulate import models
from tests.oracles import ggrf, null_model, posterior, score_tests


def study(rng, samples, family, covariates=2):
    x = rng.normal(size=(samples, covariates))
    return models.trait(rng, family, 0.5 * x[:, 0] - 1), x, family


def rare_calls(rng, spectrum, samples, variants):
    if spectrum == "exome":
        return models.rare_genotypes(rng, samples, variants).toarray()
    return models.genotypes(rng, samples, rng.uniform(0.0005, 0.01, variants))


@pytest.mark.parametrize("who", ["seqassoc", "dense oracle"])
@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize("spectrum", ["exome", "even"])
def test_ggrf(measure, rng, size, spectrum, family, who):
    g, trait = rare_calls(rng, spectrum, size(5000), 130), study(rng, size(5000), family)
    null, oracle_null = sa.NullModel(*trait), null_model.fit(*trait)
    calls = {
        "seqassoc": lambda: sa.GGRF().test(null, g).pvalue_asymptotic,
        "dense oracle": lambda: ggrf.ggrf(oracle_null, g)[1],
    }
    pvalue = measure(f"GGRF, 130 rare variants, {spectrum} spectrum, {family}", calls[who])
    assert pvalue == pytest.approx(calls["seqassoc"](), rel=1e-3)


@pytest.mark.parametrize("who", ["seqassoc", "NumPy, Newton", "NumPy, EM"])
def test_joint_from_read_counts(measure, rng, size, who):
    g = models.genotypes(rng, size(10_000), rng.uniform(0.01, 0.4, 50), linkage=0.5)
    (ref, alt), trait = models.read_counts(rng, g, 4), study(rng, len(g), "binomial")
    null, oracle_null = sa.NullModel(*trait), null_model.fit(*trait)

    def ours():
        return sa.JointScore().test(null, sa.GenotypeLikelihoods.from_read_counts(ref, alt))

    def oracle(estimate):
        likelihoods = posterior.from_read_counts(ref, alt)
        mean, _ = posterior.moments(likelihoods, estimate(likelihoods))
        return score_tests.joint(*score_tests.summary(oracle_null, mean))[0]

    calls = {
        "seqassoc": lambda: ours().statistic,
        "NumPy, Newton": lambda: oracle(posterior.newton_frequencies),
        "NumPy, EM": lambda: oracle(
            lambda values: posterior.em_frequencies(values, tolerance=1e-8)
        ),
    }
    statistic = measure("joint test from read counts, 50 variants", calls[who])
    assert statistic == pytest.approx(ours().statistic, rel=1e-5)


@pytest.mark.parametrize("who", ["fourier", "fourier, fixed", "discrete", "one eigh"])
def test_sfpca(measure, rng, size, who):
    g, positions = models.rare_genotypes(rng, size(100_000), 150), np.sort(rng.random(150))
    null = sa.NullModel(*study(rng, size(100_000), "binomial", covariates=10))
    matrix = np.cov(rng.normal(size=(150, 400)))
    test = (
        sa.SFPCA(who.split(",")[0], 1e-6 if "fixed" in who else "auto")
        if "eigh" not in who
        else None
    )
    value = measure(
        "SFPCA, 150 sparse rare variants",
        lambda: test.test(null, g, positions).pvalue if test else np.linalg.eigh(matrix)[0][0],
    )
    assert 0 < value < 1
