"""Tail probabilities by routes that share nothing with the kernels."""

import numpy as np
from scipy import integrate


def imhof_sf(q, weights, df=1, noncentrality=0, sigma=0):
    """Adaptive quadrature of the inversion formula, to about 1e-10 absolute."""
    weights, df, noncentrality = np.broadcast_arrays(weights, df, noncentrality)
    sd = np.sqrt(2 * weights**2 @ (df + 2 * noncentrality) + sigma**2)
    weights, q, sigma = weights / sd, q / sd, sigma / sd

    def transform(u):
        factor = 1 - 2j * weights * u
        exponent = np.sum(1j * noncentrality * weights * u / factor - df / 2 * np.log(factor))
        return np.exp(exponent - (sigma * u) ** 2 / 2) / u

    def whole(u):
        return (transform(u) * np.exp(-1j * u * q)).imag

    def quad(f, start, stop, **options):
        return integrate.quad(f, start, stop, epsabs=1e-12, limit=500, full_output=1, **options)[0]

    total = quad(whole, 0, 30, epsrel=1e-12)
    if q == 0:
        total += quad(whole, 30, np.inf, epsrel=1e-12)
    else:
        total += quad(lambda u: transform(u).imag, 30, np.inf, weight="cos", wvar=q)
        total -= quad(lambda u: transform(u).real, 30, np.inf, weight="sin", wvar=q)
    return 0.5 + total / np.pi


def two_df_logsf(q, weights):
    """The closed form for q >= 0 and distinct weights with 2 degrees of freedom each."""
    top = weights.max()
    terms = [
        np.prod(w / (w - weights[weights != w])) * np.exp(q / (2 * top) - q / (2 * w))
        for w in weights[weights > 0]
    ]
    return np.log(sum(terms)) - q / (2 * top)


def tilted_sf(weights):
    """P(sum of weights x chi2(1) > 0), to relative accuracy, along a vertical line."""
    weights = weights / weights.max()
    grid = 0.5 / (1 + np.exp(-np.linspace(-14, 14, 281)))
    heights = -0.5 * np.log1p(-2 * np.outer(grid, weights)).sum(axis=1) - np.log(grid)
    c, height = grid[heights.argmin()], heights.min()
    width = 1 / np.sqrt(np.sum(2 * (weights / (1 - 2 * weights * c)) ** 2) + 1 / c**2)

    def integrand(t):
        s = c + 1j * width * t
        return np.exp(-0.5 * np.log(1 - 2 * weights * s).sum() - np.log(s) - height).real

    area = integrate.quad(integrand, 0, np.inf, epsabs=1e-10, limit=2000, full_output=1)[0]
    return np.exp(height) * width * area / np.pi
