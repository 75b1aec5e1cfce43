import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from seqassoc.compat.chi2comb import ChiSquared, chi2comb_cdf
from seqassoc.compat.chiscore import davies_pvalue, liu_sf, optimal_davies_pvalue
from seqassoc.compat.fastlmmclib.quadform import qf
from tests.oracles.quadform import imhof_sf

WEIGHTS, DF, SHIFTS = [6.0, 3.0, -1.0], [2, 1, 3], [0.5, 0.0, 2.0]


def test_qf():
    pvalue, fault, trace = qf(20, WEIGHTS, DF, SHIFTS, sigma=1.5)
    assert (pvalue, fault) == (pytest.approx(imhof_sf(20, WEIGHTS, DF, SHIFTS, 1.5)), 0)
    assert trace.shape == (7,)
    assert qf(np.array([[400.0]]), np.ones(3))[0] == pytest.approx(
        stats.chi2.sf(400, 3), rel=1e-9, abs=0
    )
    assert qf(1, WEIGHTS, [1, -1, 1])[1] == qf(np.nan, WEIGHTS)[1] == 3


def test_chi2comb_cdf():
    terms = [ChiSquared(*term) for term in zip(WEIGHTS, SHIFTS, DF, strict=True)]
    cdf, fault, info = chi2comb_cdf(20, terms, 0)
    assert (cdf, fault, info.niterms) == (
        pytest.approx(1 - imhof_sf(20, WEIGHTS, DF, SHIFTS)),
        0,
        0,
    )


def test_terms_without_degrees_of_freedom():
    terms = [ChiSquared(1, 0, 2), ChiSquared(1, 3, 0), ChiSquared(50, 0, 0)]
    assert chi2comb_cdf(4, terms, 0)[0] == pytest.approx(stats.ncx2.cdf(4, 2, 3))


def test_davies_pvalue(rng):
    factor = rng.normal(size=(8, 4))
    spectrum = np.linalg.eigvalsh(factor.T @ factor)
    pvalue, info = davies_pvalue([70, 9], factor @ factor.T, return_info=True)
    assert_allclose(info["p_value"], [pvalue, imhof_sf(9, spectrum)], rtol=1e-7)
    assert_allclose(info["p_val_liu"], info["p_value"], rtol=0.15)
    assert pvalue == pytest.approx(imhof_sf(70, spectrum))
    assert davies_pvalue(500, np.eye(4)) == pytest.approx(stats.chi2.sf(500, 4), rel=1e-9, abs=0)


@pytest.mark.parametrize("kurtosis", [False, True])
@pytest.mark.parametrize("shifts", [[0, 0, 0], [1, 0.6, 0.8]])
def test_liu_matches_the_moments_it_should(kurtosis, shifts):
    weights, df = np.array([0.5, 0.4, 0.1]), [1, 2, 1]
    pvalues, dof, shift, info = liu_sf([2, 6], weights, df, shifts, kurtosis)
    mean, variance, skew, excess = stats.ncx2.stats(df, shifts, moments="mvsk")
    sd = np.sqrt(weights**2 @ variance)
    higher = [(weights * variance**0.5 / sd) ** k @ m for k, m in ((3, skew), (4, excess))]
    matched = stats.ncx2(dof, shift)
    assert (info["mu_q"], info["sigma_q"]) == pytest.approx((weights @ mean, sd))
    assert matched.stats("sk")[kurtosis] == pytest.approx(higher[kurtosis])
    assert_allclose(pvalues, matched.sf(matched.mean() + matched.std() * info["t_star"]))


def test_optimal_pvalue_matches_simulation(rng):
    w, rho = np.array([2, 1, 0.5]), np.array([0, 0.3, 0.7, 0.999])
    tau, q = 1 + 3 * rho, np.array([17, 16, 17, 21])
    k, x = rng.chisquare(1, (10**6, 3)) @ w, rng.chisquare(1, 10**6)
    widened = w.sum() + (k - w.sum()) * np.sqrt(12 / 10.5)
    expected = (np.outer(widened, 1 - rho) + np.outer(x, tau) > q).any(axis=1).mean()
    arguments = (w.sum(), 12, 0, w, 1.5, 0, tau, rho)
    assert optimal_davies_pvalue(q, *arguments) == pytest.approx(expected, rel=0.02)
    assert optimal_davies_pvalue(q, *arguments, pmin=1e-3) == 4e-3


def test_optimal_pvalue_does_not_collapse():
    """With one grid point, K + X is chi-square with 3 degrees of freedom."""
    pvalue = optimal_davies_pvalue([300], 2, 4, 0, [1, 1], 0, 0, [1], [0])
    assert pvalue == pytest.approx(stats.chi2.sf(300, 3), rel=1e-6, abs=0)


def test_install_serves_code_that_imports_the_originals():
    program = """
import seqassoc.compat; seqassoc.compat.install()
import fastlmmclib.quadform as qf, chi2comb, chiscore
print(qf.qf.__module__, chi2comb.chi2comb_cdf.__module__, chiscore.liu_sf.__module__)
"""
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [name.startswith("seqassoc.compat.") for name in modules] == [True] * 3
