import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial import distance

import seqassoc as sa
from benchmarks import limits
from seqassoc.simulate import models
from tests.oracles import posterior

FORMS = {
    "Fortran order": np.asfortranarray,
    "float32": lambda x: x.astype(np.float32),
    "pandas": pd.DataFrame,
    "rare calls": np.asarray,
    "sparse rare calls": sparse.csr_array,
}


@pytest.mark.parametrize(
    ("p", "form"), [*((p, "") for p in (1, 2, 3, 2.3)), *((2, f) for f in FORMS)]
)
def test_pdist(compare, rng, size, p, form):
    x, w = rng.normal(size=(size(2000 if p in (1, 2) else 700), 500)), rng.random(500)
    if "rare" in form:
        x = models.rare_genotypes(rng, len(x), 500).toarray().astype(float)
    given = FORMS.get(form, np.asarray)(x)
    plain = x if sparse.issparse(given) else given
    compare(
        f"Weighted `pdist`, {len(x):,} by 500, p = {p}, {form}".strip(", "),
        lambda: sa.distance.pdist(given, p, w),
        ("SciPy", lambda: distance.pdist(plain, "minkowski", p=p, w=w)),
        limits.one_pass(given, output=len(x) ** 2 // 2) if "rare" in form else limits.product(x, x),
        rtol=1e-11,
        slow=True,
    )


@pytest.mark.parametrize(
    "shape", [(3, 3, 3), (30, 30, 10), (1, 10_000, 10), (2, 2, 100_000), (1000, 1000, 50)], ids=str
)
def test_cdist(compare, rng, shape):
    a, b = (rng.normal(size=(rows, shape[2])) for rows in shape[:2])
    compare(
        "`cdist`, {:,} by {:,} rows of {:,}".format(*shape),
        lambda: sa.distance.cdist(a, b),
        ("SciPy", lambda: distance.cdist(a, b)),
        limits.one_pass(a, b, output=len(a) * len(b)),
        rtol=1e-11,
    )


def plain_moments(likelihoods):
    return posterior.moments(likelihoods, posterior.newton_frequencies(likelihoods))


@pytest.mark.parametrize(
    ("samples", "sites", "depth"), [(100, 1, 4), (10_000, 50, 4), (10_000, 50, 100)]
)
def test_moments_from_read_counts(compare, rng, size, samples, sites, depth):
    g = models.genotypes(rng, max(size(samples), 100), rng.uniform(0.05, 0.4, sites))
    ref, alt = models.read_counts(rng, g, depth)
    compare(
        f"Posterior moments from reads, {samples:,} by {sites}, depth {depth}",
        lambda: sa.posterior.moments_from_read_counts(ref, alt)[1:],
        ("NumPy", lambda: plain_moments(posterior.from_read_counts(ref, alt))),
        limits.one_pass(ref, alt, output=2 * ref.size),
        atol=1e-4,
    )


def test_moments_from_phred(compare, rng, size):
    g = models.genotypes(rng, size(10_000), rng.uniform(0.05, 0.4, 50))
    phred = np.rint(-10 * np.log10(posterior.from_read_counts(*models.read_counts(rng, g, 4))))
    compare(
        "Posterior moments from PL, 10,000 by 50",
        lambda: sa.GenotypeLikelihoods.from_phred(phred).moments(),
        ("NumPy", lambda: plain_moments(10 ** (-0.1 * phred))),
        limits.one_pass(phred, output=2 * g.size),
        atol=1e-4,
    )
