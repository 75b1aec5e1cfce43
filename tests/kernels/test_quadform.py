import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from seqassoc import quadform
from tests.oracles.quadform import imhof_sf, two_df_logsf


def random_form(seed):
    rng = np.random.default_rng(seed)
    size = rng.choice([1, 2, 3, 7, 40])
    weights = 10 ** rng.uniform(-2, 0, size) * rng.choice([-1, 1, 1], size) * 10 ** rng.normal(0, 3)
    df = [1, rng.integers(1, 12, size), rng.uniform(0.5, 40, size)][seed % 3]
    noncentrality = rng.exponential(3, size) * (seed % 4 == 0)
    sigma = abs(weights[0]) * (seed % 5 == 0)
    sd = np.sqrt(2 * weights**2 @ (df + 2 * noncentrality) + sigma**2)
    q = weights @ (df + noncentrality) + sd * rng.uniform(-0.6, 0.6) * rng.choice([1, 5])
    return q, weights, df, noncentrality, sigma


@pytest.mark.parametrize("seed", range(60))
def test_both_methods_match_quadrature(seed):
    form = random_form(seed)
    expected = imhof_sf(*form)
    assert quadform.sf(*form) == pytest.approx(expected, abs=2e-9)
    assert quadform.cdf(*form) == pytest.approx(1 - expected, abs=2e-9)
    for acc in (1e-3, 1e-5, 1e-8):
        result = quadform.davies(*form, acc=acc)
        assert result.ifault == 0
        assert result.sf == pytest.approx(expected, abs=acc)


@pytest.mark.parametrize("q", [0, 0.3, 40, 3000, 1e7, 1e15, 1e200])
def test_far_tail_matches_the_closed_form(q):
    weights = np.array([1, 0.6, 0.2, -0.5, -3])
    assert quadform.logsf(q, weights, df=2) == pytest.approx(
        two_df_logsf(q, weights), rel=1e-10, abs=0
    )
    assert quadform.logcdf(-q, -weights, df=2) == pytest.approx(
        two_df_logsf(q, weights), rel=1e-10, abs=0
    )


@pytest.mark.parametrize("df", [0.3, 1, 4, 9, 250, 1e5])
def test_one_term_is_chi_square_in_both_tails(df):
    tails = np.array([0.5, 0.2, 1e-3, 1e-12, 1e-40])
    assert_allclose(quadform.sf(3 * stats.chi2.isf(tails, df), [3], df), tails, rtol=1e-8)
    assert_allclose(quadform.cdf(3 * stats.chi2.ppf(tails, df), [3], df), tails, rtol=1e-8)


def test_noncentral_normal_and_ratio_forms():
    q = np.array([0.5, 20, 150])
    assert_allclose(quadform.sf(q, [1], 3, 12), stats.ncx2.sf(q, 3, 12), rtol=1e-9)
    assert_allclose(quadform.logsf(q, [], sigma=2), stats.norm.logsf(q / 2), rtol=1e-9)
    for f in q:
        ours = quadform.sf(0, [1 / 4, -f / 5000], [4, 5000])
        assert ours == pytest.approx(stats.f.sf(f, 4, 5000), rel=1e-9, abs=0)


def test_extreme_forms_give_ordered_probabilities(rng):
    for _ in range(400):
        size = rng.integers(1, 30)
        weights = 10 ** rng.uniform(-rng.choice([1, 12, 100]), 0, size) * rng.choice([-1, 1], size)
        df, shift = 10 ** rng.uniform(0, 5, size), 10 ** rng.uniform(-3, 4, size)
        q = np.sort(rng.choice([-1, 1], 6) * 10 ** rng.uniform(-300, 300, 6))
        logs = quadform.logsf(q, weights, df, shift * rng.integers(2), rng.choice([0, 1e-6]))
        assert np.all(logs <= 0)
        assert np.all(logs[1:] <= logs[:-1] * (1 - 1e-8))


@pytest.mark.parametrize("seed", range(20))
def test_isf_inverts_sf(seed):
    _, *form = random_form(seed)
    tails = np.array([0.999, 0.5, 0.01, 1e-9, 1e-30])
    assert_allclose(quadform.sf(quadform.isf(tails, *form), *form), tails, rtol=1e-8)


def test_edges_follow_scipy_conventions():
    q = [-np.inf, -1, 0, np.inf, np.nan]
    assert_array_equal(quadform.sf(q, [2, 1]), [1, 1, 1, 0, np.nan])
    assert_array_equal(quadform.cdf(q, [2, 1]), [0, 0, 0, 1, np.nan])
    assert_array_equal(quadform.sf(q, [0, 0]), [1, 1, 0, 0, np.nan])
    assert_array_equal(quadform.davies(q, [2, 1]).sf, [1, 1, 1, 0, np.nan])
    assert_array_equal(quadform.isf([0, 1, 2, np.nan], [2, 1]), [np.inf, 0, np.nan, np.nan])
    assert_array_equal(quadform.isf([0, 1], [-2]), [0, -np.inf])
    assert quadform.sf(np.ones((2, 0, 3)), [1]).shape == (2, 0, 3)
    assert isinstance(quadform.sf(np.float32(1), [1]), float)


def test_batch_equals_single_calls():
    forms = [random_form(seed) for seed in range(12)]
    singles = [quadform.sf(*form) for form in forms]
    assert_allclose(quadform.sf_batch(*zip(*forms, strict=True), threads=2), singles, rtol=1e-14)
    padded = np.array([[2.0, 1, 0], [3, 2, 1]])
    expected = [quadform.logsf(5, [2, 1], 2), quadform.logsf(5, [3, 2, 1], 2)]
    assert_array_equal(quadform.logsf_batch(5, padded, df=2), expected)


def test_davies_reports_faults():
    assert quadform.davies(1, [1], lim=10).ifault == 1
    assert np.isnan(quadform.davies(1, [1], lim=10).sf)
    assert quadform.davies(60, np.ones(60), acc=1e-16).ifault == 2
    assert quadform.davies(1, [1], df=-1).ifault == 3
    assert quadform.davies(1, [1], noncentrality=-1).ifault == 3
    assert quadform.davies(0, [1, -1], df=0.01).ifault == 4


def test_davies_trace_describes_the_work():
    result = quadform.davies(3, [2, 1], lim=50_000, acc=1e-6)
    size, terms, integrations, step, cutoff, smoothing, evaluations = result.trace
    assert result.ifault == 0
    assert size >= abs(result.sf - 0.5)
    assert cutoff / step <= terms <= 50_000
    assert integrations >= 1
    assert smoothing > 0
    assert evaluations > 0
    assert pickle.loads(pickle.dumps(result)).sf == result.sf
    assert quadform.davies([[1, 2, 3]], [2, 1]).trace.shape == (1, 3, 7)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("weights", [1, np.nan]),
        ("weights", [[1, 2]]),
        ("weights", "ab"),
        ("weights", None),
        ("df", [1, 2, 3]),
        ("df", 0),
        ("noncentrality", -1),
        ("sigma", -1),
        ("sigma", [1, 2]),
        ("q", 1j),
    ],
)
def test_bad_arguments_are_named(name, value):
    with pytest.raises((ValueError, TypeError), match=f"^{name} "):
        quadform.sf(**{"q": 1, "weights": [1, 2], name: value})


def test_reference_forms(reference_data):
    cases = json.loads((reference_data / "quadratic_forms.json").read_text())
    for case in cases:
        form = [case[key] for key in ("q", "weights", "df", "noncentrality", "sigma")]
        expected = case["log10_sf"] * np.log(10)
        assert abs(quadform.logsf(*form) - expected) <= 1e-8 * min(1, abs(expected))
        for acc in (1e-4, 1e-6, 1e-9):
            result = quadform.davies(*form, lim=10**6, acc=acc)
            assert result.ifault or abs(result.sf - np.exp(expected)) <= acc
