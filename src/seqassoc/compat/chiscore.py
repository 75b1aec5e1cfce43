"""Stands in for the package chiscore."""

import math
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from seqassoc import quadform
from seqassoc._arrays import Floats, finite_array, float_array

__all__ = ["davies_pvalue", "liu_sf", "optimal_davies_pvalue"]

_SMALLEST = float(np.finfo(float).tiny)


def davies_pvalue(q: ArrayLike, w: ArrayLike, return_info: bool = False) -> Any:
    """P(z'wz > q) for standard normal z and a positive semi-definite matrix w.

    As in chiscore, eigenvalues below 1e-5 of the mean are left out, and of several q only the
    first is answered directly; the info has them all.
    """
    points, spectrum = np.atleast_1d(float_array(q, "q")), np.linalg.eigvalsh(finite_array(w, "w"))
    if spectrum.max() <= 0:
        raise ValueError("w has no positive eigenvalue")
    spectrum = spectrum[spectrum > 1e-5 * spectrum[spectrum >= 0].mean()]
    pvalues = np.maximum(quadform.sf(points, spectrum), _SMALLEST)
    if not return_info:
        return pvalues[0]
    return pvalues[0], {
        "p_value": pvalues,
        "p_val_liu": liu_sf(points, spectrum, 1, 0, kurtosis=True)[0],
        "is_converge": np.ones(len(points)),
        "p_val_log": None,
        "pval_zero_msg": None,
    }


def liu_sf(
    t: ArrayLike, lambs: ArrayLike, dofs: ArrayLike, deltas: ArrayLike, kurtosis: bool = False
) -> tuple[Any, float, float, dict[str, Any]]:
    """The approximation of Liu, Tang and Zhang (2009) by one noncentral chi-square.

    Returns its tail at t, its degrees of freedom, its noncentrality, and the moments behind them.
    Where skewness and kurtosis cannot both be matched, `kurtosis` says which one is.
    """
    order = np.arange(1, 5)[:, None]
    terms = float_array(dofs, "dofs") + order * float_array(deltas, "deltas")
    mean, c2, c3, c4 = (float_array(lambs, "lambs") ** order * terms).sum(axis=1)
    skew, peak = c3 / c2**1.5, c4 / c2**2
    dof, shift = 1 / peak if kurtosis else 1 / skew**2, 0.0
    if skew**2 > peak:
        root = 1 / (skew - math.sqrt(skew**2 - peak))
        shift = max(skew * root**3 - root**2, 0.0)
        dof = root**2 - 2 * shift
    sd, matched_sd = math.sqrt(2 * c2), math.sqrt(2 * dof + 4 * shift)
    z = (float_array(t, "t") - mean) / sd
    point = dof + shift + z * matched_sd
    tail = quadform.sf(point, 1, dof, shift) if 0 < dof < math.inf else point * math.nan
    info = {"mu_q": mean, "sigma_q": sd, "mu_x": dof + shift, "sigma_x": matched_sd, "t_star": z}
    return tail, dof, shift, info


def optimal_davies_pvalue(
    q: ArrayLike,
    mu: float,
    var: float,
    kur: float,
    w: ArrayLike,
    remain_var: float,
    df: float,
    trho: ArrayLike,
    grid: ArrayLike,
    pmin: float | None = None,
) -> float:
    """The p-value of the best of several mixtures, as in SKAT-O (Lee, Wu and Lin, 2012).

    It is the chance that (1 - rho) K + trho X passes q for some rho < 1 of the grid, where X is
    chi-square(1) and K has the weights w, widened to the variance `var`. `kur` and `df` serve only
    chiscore's fallback, and have no effect.
    """
    rho, weights = finite_array(grid, "grid").ravel(), finite_array(w, "w")
    mean, total, extra = (np.asarray(value, float).item() for value in (mu, var, remain_var))
    # For a given X, the form with weights w must stay below the lowest of these lines.
    narrowing, used = math.sqrt(1 - extra / total), rho != 1
    heights = mean + narrowing * (float_array(q, "q").ravel()[used] / (1 - rho[used]) - mean)
    slopes = narrowing * finite_array(trho, "trho").ravel()[used] / (1 - rho[used])
    pvalue = _tail_beyond_lines(weights, heights, slopes)
    return pvalue if pmin is None else min(pvalue, pmin * len(rho))


def _tail_beyond_lines(weights: Floats, heights: Floats, slopes: Floats) -> float:
    """P(K > min(heights - slopes X)), integrated over the root of X to relative accuracy."""
    from scipy.integrate import quad

    if np.isnan(heights).any():
        return math.nan
    lines = [
        line for line in zip(heights.tolist(), slopes.tolist(), strict=True) if line[0] < math.inf
    ]
    if not lines:
        return 0.0

    def lowest(x: float) -> float:
        return float(min([height - slope * x for height, slope in lines]))

    def integrand(root: float) -> float:
        return float(quadform.sf(lowest(root**2), weights)) * math.exp(-(root**2) / 2)

    # Past the first zero of a line K is always above it, and past 1500 the density underflows.
    end = max(min([1500, *(height / slope for height, slope in lines if slope > 0)]), 0)
    crossings = ((a, b, (a - c) / (b - d)) for (a, b), (c, d) in combinations(lines, 2) if b != d)
    kinks = [x**0.5 for a, b, x in crossings if 0 < x < end and math.isclose(a - b * x, lowest(x))]
    area = quad(
        integrand,
        0,
        end**0.5,
        points=kinks or None,
        epsabs=0,
        epsrel=1e-7,
        limit=200,
        full_output=True,
    )[0]
    return min(math.sqrt(2 / math.pi) * area + math.erfc(math.sqrt(end / 2)), 1.0)
