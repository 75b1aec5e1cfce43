import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import seqassoc as sa
from seqassoc.simulate import models
from tests.stats.studies import FAMILIES, null_models


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("covariates", [0, 1, 12])
def test_matches_the_oracle(rng, family, covariates):
    null, expected = null_models(rng, family, 400, covariates=covariates)
    assert_allclose(null.coefficients, expected.coefficients, atol=1e-10)
    assert_allclose(null.residuals, expected.residuals, atol=1e-9)
    assert_allclose(null.weights, expected.weights, rtol=1e-9)
    assert null.dispersion == pytest.approx(expected.dispersion)


@pytest.mark.parametrize("family", FAMILIES)
def test_redundant_covariates_are_dropped_by_name(rng, family):
    x = pd.DataFrame({"age": rng.normal(50, 9, 200), "male": rng.integers(0, 2, 200)})
    y = models.trait(rng, family, 0.4 * x.male.to_numpy())
    wide = x.assign(site=0.1, female=1 - x.male, born=2e9 - 3e7 * x.age, tiny=1e-30 * x.age**2)
    null = sa.NullModel(y, wide, family)
    assert null.dropped_covariates == ("site", "female", "born")
    assert null.covariate_names == ("age", "male", "tiny")
    assert_allclose(null.fitted, sa.NullModel(y, x.assign(z=x.age**2), family).fitted, rtol=1e-8)


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_a_group_without_events_is_named_as_separation(rng, family):
    x = pd.DataFrame({"age": rng.normal(size=300), "batch": np.arange(300) < 9})
    y = models.trait(rng, family, x.age.to_numpy()) * ~x.batch
    with pytest.raises(sa.NullModelError, match="separation: batch predicts"):
        sa.NullModel(y, x, family)


def test_complete_separation_is_named(rng):
    x = pd.DataFrame({"age": rng.normal(size=3000), "glucose": rng.normal(size=3000)})
    with pytest.raises(sa.NullModelError, match="separation: glucose predicts"):
        sa.NullModel(x.glucose > 1, x, "binomial")


def test_strong_effects_and_outliers_are_not_separation(rng):
    x = rng.normal(size=2000)
    x[0] = 3000
    null = sa.NullModel(models.trait(rng, "binomial", 8 * x), x, "binomial")
    assert null.coefficients[1] == pytest.approx(8, rel=0.2, abs=0)
    counts = rng.poisson(np.exp(12 + 2 * x[1:]))
    assert sa.NullModel(counts, x[1:], "poisson").coefficients == pytest.approx(
        [12, 2], rel=1e-3, abs=0
    )


def test_non_convergence_is_named(rng):
    with pytest.raises(sa.NullModelError, match=r"did not converge.*offset"):
        sa.NullModel(np.arange(50) % 2, rng.normal(size=50), "binomial", rng.normal(0, 1e30, 50))


def test_pandas_input_is_aligned_by_index(rng):
    table = pd.DataFrame(rng.normal(size=(60, 2)), [f"s{i}" for i in range(60)], ["y", "x"])
    g = pd.DataFrame(rng.binomial(2, 0.3, (60, 4)), table.index)
    expected = sa.JointScore().test(sa.NullModel(table.y.to_numpy(), table.x.to_numpy()), g).pvalue
    null = sa.NullModel(table.y, table[["x"]][::-1])
    assert sa.JointScore().test(null, g.sample(frac=1, random_state=1)).pvalue == pytest.approx(
        expected
    )
    with pytest.raises(ValueError, match=r"genotypes cannot be aligned to y.*'s0'"):
        sa.JointScore().test(null, g[1:])


def test_pickles(rng):
    null, _ = null_models(rng, "binomial", 200)
    g = rng.binomial(2, 0.05, (200, 5))
    expected = sa.GGRF().test(null, g).pvalue
    assert sa.GGRF().test(pickle.loads(pickle.dumps(null)), g).pvalue == expected


Y = np.array([0.0, 1, 1, 0, 1])


@pytest.mark.parametrize(
    ("message", "arguments"),
    [
        ("y must hold only 0 and 1", {"y": Y + 1, "family": "binomial"}),
        ("y must hold whole", {"y": Y / 2, "family": "poisson"}),
        ("y has missing", {"y": [1, 2, np.nan]}),
        ("y has missing", {"y": np.ma.masked_equal(Y, 0)}),
        ("y does not vary", {"y": np.ones(5)}),
        ("y does not vary", {"y": []}),
        ("y must have one value", {"y": np.eye(3)}),
        ("y has only 5 samples", {"covariates": np.eye(5, 9)}),
        ("y is an exact function of x0", {"covariates": 3 * Y}),
        ("covariates must have one row", {"covariates": np.ones((4, 2))}),
        ("covariates must hold real", {"covariates": list("abcde")}),
        ("offset must have one value", {"offset": Y[1:]}),
        ("family must be", {"family": "logistic"}),
    ],
)
def test_bad_arguments_are_named(message, arguments):
    with pytest.raises((ValueError, TypeError), match=message):
        sa.NullModel(**{"y": Y, **arguments})
