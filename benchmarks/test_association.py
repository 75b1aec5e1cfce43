"""Tests of one gene against a fitted null model, beside the same statistic in dense NumPy."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from fastlmmclib.quadform import qf
from scipy import sparse

import seqassoc as sa
from benchmarks import limits
from seqassoc.scanning.specs import TESTS
from seqassoc.simulate import models
from tests.oracles import comparators, ggrf, null_model, posterior, score_tests, sfpca
from tests.oracles.coding import OMEGA, minor_coded


@cache
def trait(samples, family="gaussian", covariates=10):
    rng = np.random.default_rng(2)
    x = rng.normal(size=(samples, covariates))
    given = models.trait(rng, family, 0.5 * x[:, 0] - 1), x, family
    return given, sa.NullModel(*given), null_model.fit(*given)


def plain_skat(u, v, maf):
    w = OMEGA["beta"](maf) ** 0.5
    statistic = np.sum((w * u) ** 2)
    qf(statistic, np.linalg.eigvalsh(v * np.outer(w, w)))
    return statistic


# Each gives the statistic from U, V and the frequencies.
PLAIN = {
    "burden": lambda u, v, maf: score_tests.burden(u, v, np.ones(len(u))),
    "wss": lambda u, v, maf: score_tests.burden(u, v, OMEGA["wss"](maf) ** 0.5),
    "skat": plain_skat,
    "joint": lambda u, v, maf: score_tests.joint(u, v)[0],
    "lct": lambda u, v, maf: comparators.lct(u, v),
    "mpca": lambda u, v, maf: comparators.mpca(u, v, 0.9)[0],
    "single": lambda u, v, maf: np.max(u**2 / v.diagonal()),
}


def plain(name, fit, dosages):
    def run():
        minor, maf, _ = minor_coded(dosages())
        return PLAIN[name](*score_tests.summary(fit, minor), maf)

    return ("NumPy", run) if name in PLAIN else None


@pytest.mark.parametrize("name", [name for name in TESTS if name not in ("t2", "qt")])
def test_each(compare, rng, size, name):
    (_, null, fit), test = trait(size(20_000)), TESTS[name]()
    g = models.rare_genotypes(rng, null.n_samples, 150)
    dense = g.toarray()
    ours = lambda: test.test(null, g).statistic  # noqa: E731
    job = f"`{name}`, 20,000 by 150 rare variants, sparse"
    compare(job, ours, plain(name, fit, lambda: dense), limits.one_pass(g))


def common(rng, g):
    return models.genotypes(rng, len(g), rng.uniform(0.05, 0.5, g.shape[1]), linkage=0.9)


# From rare calls as int8: the samples, variants and covariates, and a change of form.
INPUTS = {
    "int8": (20_000, 150, 10, lambda rng, g: np.ascontiguousarray(g)),
    "float64": (20_000, 150, 10, lambda rng, g: np.ascontiguousarray(g, float)),
    "float32, Fortran order": (20_000, 150, 10, lambda rng, g: np.asfortranarray(g, np.float32)),
    "pandas": (20_000, 150, 10, lambda rng, g: pd.DataFrame(g)),
    "5% missing": (20_000, 150, 10, lambda rng, g: np.where(rng.random(g.shape) < 0.05, np.nan, g)),
    "dosages": (20_000, 150, 10, lambda rng, g: np.abs(g - 0.01 * rng.random(g.shape))),
    "common variants with LD": (20_000, 150, 10, common),
    "50 covariates": (20_000, 150, 50, lambda rng, g: g),
    "one variant": (20_000, 1, 10, lambda rng, g: g),
    "tiny": (100, 5, 2, common),
    "ten times the samples": (200_000, 150, 10, lambda rng, g: sparse.csc_array(g)),
    "many variants": (20_000, 5000, 10, lambda rng, g: sparse.csc_array(g)),
}


@pytest.mark.parametrize("form", INPUTS)
def test_skat_input(compare, rng, size, form):
    samples, variants, covariates, change = INPUTS[form]
    _, null, fit = trait(max(size(samples), 100), covariates=covariates)
    g = models.rare_genotypes(rng, null.n_samples, size(variants) if variants > 999 else variants)
    given = change(rng, g.toarray())
    dense, test = g.toarray() if sparse.issparse(given) else np.asarray(given), sa.SKAT()
    compare(
        f"`skat`, {samples:,} by {variants:,}, {form}",
        lambda: test.test(null, given).statistic,
        plain("skat", fit, lambda: dense),
        limits.one_pass(given),
        slow=samples * variants > 10**7,
        rtol=1e-4,
    )


@pytest.mark.parametrize(
    ("family", "kind", "p"),
    [
        ("gaussian", "rare", 1),
        ("binomial", "rare", 1),
        ("gaussian", "rare", 2),
        ("gaussian", "common", 1),
        ("gaussian", "common", 2),
    ],
)
def test_ggrf(compare, rng, size, family, kind, p):
    _, null, fit = trait(size(2000), family, 2)
    g = models.rare_genotypes(rng, null.n_samples, 130).toarray()
    g = common(rng, g[:, :50]) if kind == "common" else g
    compare(
        f"`ggrf:p={p}`, 2,000 by {g.shape[1]} {kind} variants, {family}",
        lambda: sa.GGRF(p, "log").test(null, g).pvalue_asymptotic,
        ("NumPy", lambda: ggrf.ggrf(fit, g, p, "log")[1]),
        limits.one_pass(g),
        rtol=1e-3,
        slow=True,
    )


@pytest.mark.parametrize("method", ["fourier", "discrete"])
def test_sfpca(compare, rng, size, method):
    _, null, fit = trait(size(20_000))
    g, positions = models.rare_genotypes(rng, null.n_samples, 150), np.sort(rng.random(150))
    dense = g.toarray()

    def oracle():
        scores = sfpca.components(fit, dense, positions, method, 1e-6)[1]
        return score_tests.joint(*score_tests.summary(fit, scores))[0]

    compare(
        f"`sfpca`, {method} with one smoothing, 20,000 by 150",
        lambda: sa.SFPCA(method, 1e-6).test(null, g, positions).statistic,
        ("NumPy", oracle),
        limits.one_pass(g),
        rtol=1e-4,
    )


@pytest.mark.parametrize("depths", [(4, 4), (100, 100), (2, 10)], ids=str)
def test_joint_from_read_counts(compare, rng, size, depths):
    (y, *_), null, fit = trait(size(10_000), "binomial", 2)
    g = models.genotypes(rng, len(y), rng.uniform(0.01, 0.4, 50), linkage=0.5)
    ref, alt = models.read_counts(rng, g, np.where(y, *depths))

    def dosages():
        likelihoods = posterior.from_read_counts(ref, alt)
        return posterior.moments(likelihoods, posterior.newton_frequencies(likelihoods))[0]

    compare(
        "`joint` from reads, 10,000 by 50, cases at depth {} and controls at {}".format(*depths),
        lambda: (
            sa.JointScore().test(null, sa.GenotypeLikelihoods.from_read_counts(ref, alt)).statistic
        ),
        plain("joint", fit, dosages) if len(set(depths)) == 1 else None,
        limits.one_pass(ref, alt),
        rtol=1e-4,
    )


@pytest.mark.parametrize(
    ("family", "covariates"), [("gaussian", 10), ("binomial", 10), ("binomial", 50)]
)
def test_null_model(compare, size, family, covariates):
    given = trait(size(100_000), family, covariates)[0]
    compare(
        f"`NullModel`, {family}, 100,000 by {covariates} covariates",
        lambda: sa.NullModel(*given).residuals,
        ("NumPy", lambda: null_model.fit(*given).residuals),
        limits.one_pass(*given[:2]),
        atol=1e-7,
    )
