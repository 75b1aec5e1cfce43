import numpy as np
import pytest
from scipy import sparse, special, stats

from seqassoc import _core

NO_CONDITION = np.zeros(0)
LATENT = (np.arange(512) + 0.5) / 32 - 8


def tables(skewness, step, chances=()):
    start = np.r_[0, np.full(len(step), len(chances))]
    return _core.law_tables(skewness, step, start, np.array(chances, float))


def trials(chances):
    spread = np.sqrt(chances * (1 - chances))
    return tables((1 - 2 * chances) / spread, 1 / spread), spread


def estimates(parts, reduction, projection, weights, threshold, condition=NO_CONDITION):
    arguments = parts, reduction, projection, np.atleast_2d(weights), condition, threshold
    return np.exp([_core.sampled_tail(*arguments, seed, None)[0] for seed in range(12)])


def assert_near(found, expected):
    assert found.mean() == pytest.approx(expected, rel=0.3, abs=0)
    assert np.abs(np.log(found / expected)).max() < 1.2


@pytest.mark.parametrize(
    "law", [stats.binom(7, 0.02), stats.binom(40, 0.5), stats.poisson(0.4), stats.nbinom(2, 0.5)]
)
def test_tables_hold_the_quantiles_of_counts(law):
    mean, variance, skewness = law.stats("mvs")
    table = tables([skewness], [variance**-0.5])[0]
    inner = np.abs(LATENT) < 6
    expected = (law.isf(special.ndtr(-LATENT[inner])) - mean) / variance**0.5
    np.testing.assert_allclose(table[inner], expected, atol=1e-5)


def test_tables_of_unequal_trials_and_of_either_skew(rng):
    chances = rng.uniform(0.001, 0.3, 9)
    law = stats.poisson_binom(chances)
    counts = np.searchsorted(law.cdf(np.arange(9)), special.ndtr(LATENT[64:-64]))
    expected = (counts - law.mean()) / law.std()
    np.testing.assert_allclose(tables([1], [1], chances)[0, 64:-64], expected, atol=1e-5)
    np.testing.assert_allclose(tables([-1], [1], 1 - chances)[0, 64:-64], -expected, atol=1e-5)


@pytest.mark.parametrize("skewness", [0.05, 0.19])
def test_a_table_without_a_lattice_is_a_gamma_law(skewness):
    expected = stats.pearson3(skewness).ppf(special.ndtr(LATENT[96:-96]))
    np.testing.assert_allclose(tables([skewness], [0])[0, 96:-96], expected, atol=0.02)


@pytest.mark.parametrize("chance", [0.3, 1e-3, 1e-8])
def test_each_reduction_of_normal_parts(chance):
    parts, axes, ones = tables(np.zeros(13), np.zeros(13)), np.eye(13), np.ones(13)
    assert_near(estimates(parts, "largest sum", axes, ones, stats.chi2.isf(chance, 13)), chance)
    assert_near(estimates(parts, "fisher", axes, ones, stats.chi2.isf(chance, 26)), chance)
    single = stats.chi2.isf(-np.expm1(np.log1p(-chance) / 13), 1)
    assert_near(estimates(parts, "largest square", axes, ones, single), chance)
    assert_near(estimates(parts, "largest sum", axes, axes, single), chance)
    shifted = stats.ncx2.isf(chance, 13, 13 / 4) - 13 / 4
    assert_near(estimates(parts, "form", axes, ones, shifted), chance)


@pytest.mark.parametrize("cases", [1, 3, 5])
def test_several_rare_jumps(cases):
    parts, spread = trials(np.full(25, 0.012))
    found = estimates(parts, "largest sum", np.diag(spread), np.ones(25), cases - 0.5)
    assert_near(found, stats.binom.sf(cases - 1, 25, 0.012))


def test_one_jump_that_no_chain_would_find():
    parts, _ = trials(np.r_[1e-6, np.full(30, 0.01)])
    assert_near(estimates(parts, "largest sum", np.eye(31), np.ones(31), 9e5), 1e-6)


def test_a_condition_on_the_total_gives_the_hypergeometric_tail():
    sizes = np.array([40, 360])
    spread = np.sqrt(sizes * 0.05 * 0.95)
    parts = tables(0.9 / spread, 1 / spread)
    found = estimates(parts, "largest square", [[spread[0], 0]], [1], (8.5 - 2) ** 2, 2 * spread)
    assert_near(found, stats.hypergeom.sf(8, 400, 20, 40))


def test_far_tails_are_extrapolated_and_unreachable_ones_bounded():
    arguments = "largest sum", np.eye(3), np.ones((1, 3)), NO_CONDITION
    log_chance, route = _core.sampled_tail(
        tables(np.zeros(3), np.zeros(3)), *arguments, 200, 1, None
    )
    assert route == "splitting+extrapolated"
    assert log_chance == pytest.approx(stats.chi2.logsf(200, 3), rel=0.15)
    log_chance, _ = _core.sampled_tail(trials(np.full(3, 0.1))[0], *arguments, 1000, 1, None)
    assert np.exp(log_chance) == pytest.approx(1e-3, rel=0.4)


@pytest.mark.parametrize("law", [stats.binom(60, 0.02), stats.poisson(6), stats.nbinom(5, 0.6)])
def test_saddlepoint_gives_the_mid_pvalue(law):
    mean, variance = law.stats()
    for count in law.isf([1e-3, 1e-6, 1e-12]):
        found = _core.saddlepoint_tail([1], [mean], [variance / mean - 1], 1e-9, count - mean)
        assert np.exp(found) == pytest.approx(law.sf(count) + law.pmf(count) / 2, rel=0.08, abs=0)


def test_saddlepoint_of_uneven_terms_matches_a_simulation(rng):
    c, chances = rng.normal(0.5, 1, 80), rng.uniform(0.02, 0.3, 80)
    sums = ((rng.random((200_000, 80)) < chances) - chances) @ c + rng.normal(size=200_000)
    found = _core.saddlepoint_tail(c, chances, -chances, 1, np.quantile(np.abs(sums), 0.995))
    assert np.exp(found) == pytest.approx(0.005, rel=0.1)


def test_saddlepoint_declines_the_end_of_the_range():
    assert np.isnan(_core.saddlepoint_tail([1], [0.01], [-0.01], 1e-6, 0.99))


def test_thousands_of_parts():
    parts, mean = tables(np.zeros(2000), np.zeros(2000)), np.full((1, 2000), 2000**-0.5)
    assert_near(estimates(parts, "largest square", mean, [1], stats.chi2.isf(0.005, 1)), 0.005)


@pytest.mark.parametrize("threshold", [60, 200])
def test_sparse_terms_give_the_tail_of_their_dense_matrix(rng, threshold):
    parts = tables(np.full(43, 2.0), np.full(43, 2.0))
    own = sparse.random_array((40, 19), density=0.15, format="csr", rng=rng)
    mixing, dense = rng.normal(0, 0.1, (3, 43)), rng.normal(size=(19, 3))
    whole = dense @ mixing + np.pad(own.T.toarray(), ((0, 0), (0, 3)))
    rest = np.ones((1, 19)), NO_CONDITION, threshold, 1
    terms = mixing, own.indptr, own.indices, own.data
    found = _core.sampled_tail(parts, "largest sum", dense, *rest, terms)
    expected = _core.sampled_tail(parts, "largest sum", whole, *rest, None)
    assert found == (pytest.approx(expected[0], rel=0.02), expected[1])
    with pytest.raises(ValueError, match="sparse terms do not fit"):
        _core.sampled_tail(parts, "largest sum", dense[:5], np.ones((1, 5)), *rest[1:], terms)
