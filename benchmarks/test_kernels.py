import pytest
from numpy.testing import assert_allclose
from scipy.spatial import distance

import seqassoc as sa
from seqassoc.simulate import models
from tests.oracles import posterior


@pytest.mark.parametrize("who", ["seqassoc", "scipy"])
@pytest.mark.parametrize(
    ("kind", "p"), [*(("real", p) for p in (1, 2, 3, 4, 1.5, 2.3)), ("rare", 1), ("rare", 2)]
)
def test_pdist(measure, rng, size, kind, p, who):
    x, w = rng.normal(size=(size(2000), 500)), rng.random(500)
    if kind == "rare":
        x = models.genotypes(rng, len(x), rng.uniform(0.0005, 0.01, 500)).astype(float)
    calls = {
        "seqassoc": lambda: sa.distance.pdist(x, p, w),
        "scipy": lambda: distance.pdist(x, "minkowski", p=p, w=w),
    }
    assert_allclose(
        measure(f"pdist, {kind} values, p = {p}", calls[who]), calls["seqassoc"](), 1e-11
    )


@pytest.mark.parametrize("who", ["seqassoc", "scipy"])
@pytest.mark.parametrize("shape", [(3, 3, 3), (30, 30, 10), (1, 10_000, 10), (2, 2, 100_000)])
def test_small_cdist(measure, rng, shape, who):
    a, b = (rng.normal(size=(rows, shape[2])) for rows in shape[:2])
    cdist = sa.distance.cdist if who == "seqassoc" else distance.cdist
    result = measure("cdist, {} by {} rows of {}".format(*shape), lambda: cdist(a, b))
    assert_allclose(result, distance.cdist(a, b), 1e-11)


@pytest.mark.parametrize("who", ["seqassoc", "NumPy, Newton", "NumPy, EM"])
def test_moments_from_read_counts(measure, rng, size, who):
    g = models.genotypes(rng, size(10_000), rng.uniform(0.01, 0.4, 50))
    ref, alt = models.read_counts(rng, g, 4)

    def oracle(estimate):
        likelihoods = posterior.from_read_counts(ref, alt)
        return posterior.moments(likelihoods, estimate(likelihoods))

    calls = {
        "seqassoc": lambda: sa.posterior.moments_from_read_counts(ref, alt)[1:],
        "NumPy, Newton": lambda: oracle(posterior.newton_frequencies),
        "NumPy, EM": lambda: oracle(
            lambda values: posterior.em_frequencies(values, tolerance=1e-8)
        ),
    }
    moments = measure("frequencies and moments from read counts", calls[who])
    assert_allclose(moments, calls["seqassoc"](), atol=1e-4)
