"""What every test of association promises, whatever its statistic."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import seqassoc as sa
from seqassoc.scanning.specs import TESTS as NAMED
from seqassoc.scanning.specs import parse_tests
from seqassoc.simulate import models
from tests.stats.studies import FAMILIES, calls, null_models

TESTS = parse_tests(
    [
        *NAMED,
        "ggrf:p=2:centered=true",
        "sfpca:method=discrete",
        "skat:kernel=ibs",
        "burden:model=two-parameter",
        "ggrf:model=dominant",
    ]
)
every_test = pytest.mark.parametrize("test", TESTS.values(), ids=TESTS)


@every_test
@pytest.mark.parametrize("kind", ["rare", "rare, missing", "common, missing"])
def test_storage_and_allele_coding_change_nothing(rng, test, kind):
    g, (null, _) = calls(rng, kind, 400), null_models(rng, "binomial", 400)
    expected, original = test.test(null, g).pvalue, g.copy()
    forms = [np.asfortranarray(g), g.astype("f4"), g.tolist(), 2 - g, np.ma.masked_invalid(g)]
    forms += [pd.DataFrame(g).astype("Int8"), np.repeat(g, 2, axis=1)[:, ::2]]
    forms += [kind(g) for kind in (sparse.csc_array, sparse.csr_matrix, sparse.coo_array)]
    for form in forms:
        assert test.test(null, form).pvalue == pytest.approx(expected, rel=1e-6, abs=0)
    np.testing.assert_array_equal(g, original)


@pytest.mark.parametrize("kind", [sa.GGRF, sa.SFPCA, sa.JointScore, sa.Burden])
def test_davies_agrees_and_hands_over_in_the_far_tail(rng, kind):
    g = rng.binomial(2, 0.02, (600, 12))
    for effect, method in [(0, "davies"), (2, "contour")]:
        null, _ = null_models(rng, "gaussian", 600, effect * g.sum(axis=1))
        result = kind(tail="davies").test(null, g)
        assert result.method.startswith(method)
        assert result.pvalue == pytest.approx(kind().test(null, g).pvalue, rel=1e-6, abs=0)
        assert result.neg_log10_pvalue == pytest.approx(-np.log10(result.pvalue))


@every_test
def test_an_untestable_set_has_a_reason(rng, test):
    null, _ = null_models(rng, "gaussian", 200)
    no_reads = sa.GenotypeLikelihoods(np.ones((200, 2, 3)))
    for g in (np.zeros((200, 3)), np.empty((200, 0)), np.full((200, 2), np.nan), no_reads):
        result = test.test(null, g)
        assert (result.status, result.n_variants) == ("no polymorphic variants", 0)
        assert np.isnan(result.pvalue)


@every_test
@pytest.mark.parametrize("family", FAMILIES[:2])
@pytest.mark.parametrize("samples", [50, 300])
def test_genotypes_that_the_covariates_explain_are_not_tested(rng, test, family, samples):
    g = rng.binomial(1, 0.3, (samples, 1))
    null = sa.NullModel(rng.integers(0, 2, samples), g, family)
    test = type(test)(0.5) if isinstance(test, sa.Collapsing) else test
    assert "do not vary" in test.test(null, np.ones((samples, 2))).status
    # Centring leaves GGRF a diagonal that differs by genotype, which no covariate removes.
    if not (getattr(test, "centered", False) or isinstance(test, sa.GGRFO)):
        assert "do not vary" in test.test(null, g).status


@every_test
def test_pickles_and_runs_in_threads(rng, test):
    null, _ = null_models(rng, "poisson", 300)
    sets = [calls(rng, "rare", 300) for _ in range(12)]
    copy = pickle.loads(pickle.dumps(test))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda g: copy.test(null, g).pvalue, sets))
    np.testing.assert_array_equal(results, [test.test(null, g).pvalue for g in sets])


@every_test
@pytest.mark.parametrize("family", FAMILIES)
def test_tiny_random_studies_give_a_probability_or_a_reason(rng, test, family):
    for _ in range(50):
        samples = rng.choice([3, 4, 9, 130])
        g = rng.choice([0, 1, 2, np.nan], (samples, rng.integers(1, 5)), p=rng.dirichlet([0.4] * 4))
        y = np.r_[0, 1, models.trait(rng, family, rng.normal(0, 2, samples - 2))]
        if rng.random() < 0.3:
            reads = models.read_counts(rng, np.nan_to_num(g).astype(int), np.where(y > 0.5, 1, 9))
            g = sa.GenotypeLikelihoods.from_read_counts(*reads)
        result = test.test(sa.NullModel(y, family=family), g)
        assert 0 <= result.pvalue <= 1 or result.status != "ok"


G = np.eye(20, 3)


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("genotypes has 3 rows", lambda null: sa.GGRF().test(null, G.T)),
        ("genotypes must be samples x", lambda null: sa.GGRF().test(null, G[:, 0])),
        ("genotypes must lie", lambda null: sa.GGRF().test(null, 9 * G)),
        ("genotypes must lie", lambda null: sa.GGRF().test(null, G - 1)),
        ("genotypes must hold", lambda null: sa.GGRF().test(null, None)),
        ("genotypes must hold", lambda null: sa.GGRF().test(null, sparse.csc_array(1j * G))),
        ("weights has 2 values", lambda null: sa.Burden([1, 2]).test(null, G)),
        ("positions must have", lambda null: sa.SFPCA().test(null, G, [1, 2])),
        ("positions has missing", lambda null: sa.SFPCA().test(null, G, [1, 2, np.nan])),
        ("frequencies apply", lambda null: sa.Burden().test(null, G, frequencies="mle")),
        ("variance must be", lambda null: sa.JointScore("robust")),
        ("model must be", lambda null: sa.SKAT(model="codominant")),
        ("calibrate must be true", lambda null: sa.SKAT(calibrate="no")),
        ("kernel must be", lambda null: sa.SKAT(kernel="gaussian")),
        ("rare must be above 0", lambda null: sa.CMC(0)),
        ("pool_mac must be", lambda null: sa.ACATV(pool_mac=-1)),
        ("results must be", lambda null: sa.combine([0.05])),
        ("null", lambda null: sa.GGRF().test(None, G)),
        ("null model has 0", lambda null: sa.GGRF().test(sa.NullModel.__new__(sa.NullModel), G)),
        ("not initialised", lambda null: sa.GGRF.__new__(sa.GGRF).test(null, G)),
    ],
)
def test_bad_arguments_are_named(message, call):
    with pytest.raises((ValueError, TypeError), match=message):
        call(sa.NullModel(np.arange(20)))
