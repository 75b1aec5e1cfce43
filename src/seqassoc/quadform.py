"""The distribution of Q = sum(weights * chi2(df, noncentrality)) + sigma * N(0, 1).

Weights may have either sign. `df` and `noncentrality` are one number or one per weight. As in
scipy.stats, `q` may have any shape, the result has the same shape, and NaN gives NaN.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from seqassoc import _core
from seqassoc._arrays import Floats, float_array

__all__ = [
    "DaviesResult",
    "cdf",
    "davies",
    "isf",
    "logcdf",
    "logsf",
    "logsf_batch",
    "sf",
    "sf_batch",
]


def sf(
    q: ArrayLike,
    weights: ArrayLike,
    df: ArrayLike = 1,
    noncentrality: ArrayLike = 0,
    sigma: float = 0,
) -> Any:
    """P(Q > q), to relative accuracy however small it is."""
    return _core.sf(q, weights, df, noncentrality, sigma)


def logsf(
    q: ArrayLike,
    weights: ArrayLike,
    df: ArrayLike = 1,
    noncentrality: ArrayLike = 0,
    sigma: float = 0,
) -> Any:
    """The natural logarithm of P(Q > q), which stays finite where `sf` underflows."""
    return _core.logsf(q, weights, df, noncentrality, sigma)


def cdf(
    q: ArrayLike,
    weights: ArrayLike,
    df: ArrayLike = 1,
    noncentrality: ArrayLike = 0,
    sigma: float = 0,
) -> Any:
    """P(Q <= q), to relative accuracy however small it is."""
    return _core.cdf(q, weights, df, noncentrality, sigma)


def logcdf(
    q: ArrayLike,
    weights: ArrayLike,
    df: ArrayLike = 1,
    noncentrality: ArrayLike = 0,
    sigma: float = 0,
) -> Any:
    """The natural logarithm of P(Q <= q)."""
    return _core.logcdf(q, weights, df, noncentrality, sigma)


def isf(
    q: ArrayLike,
    weights: ArrayLike,
    df: ArrayLike = 1,
    noncentrality: ArrayLike = 0,
    sigma: float = 0,
) -> Any:
    """The value that Q exceeds with probability q; NaN for q outside [0, 1]."""
    return _core.isf(q, weights, df, noncentrality, sigma)


def logsf_batch(
    q: ArrayLike,
    weights: Iterable[ArrayLike],
    df: Any = 1,
    noncentrality: Any = 0,
    sigma: Any = 0,
    *,
    threads: int = 1,
) -> Floats:
    """`logsf` for many forms: the rows of a matrix of weights, or a list of any lengths.

    Every other argument is one number for all forms, or has one item per form.
    """
    spectra = list(weights)
    if spectra and np.ndim(spectra[0]) != 1:
        raise ValueError("weights must hold one spectrum per form")

    def per_form(values: Any, name: str) -> list[Any]:
        items = list(values) if np.iterable(values) else [values] * len(spectra)
        if len(items) != len(spectra):
            raise ValueError(f"{name} must be one number, or have one item per spectrum")
        return items

    points = float_array(per_form(q, "q"), "q")
    if points.ndim != 1:
        raise ValueError("q must be one number, or have one number per spectrum")
    return _core.logsf_batch(
        points,
        spectra,
        per_form(df, "df"),
        per_form(noncentrality, "noncentrality"),
        per_form(sigma, "sigma"),
        threads,
    )


def sf_batch(
    q: ArrayLike,
    weights: Iterable[ArrayLike],
    df: Any = 1,
    noncentrality: Any = 0,
    sigma: Any = 0,
    *,
    threads: int = 1,
) -> Floats:
    """`sf` for many forms; see `logsf_batch`."""
    return np.exp(logsf_batch(q, weights, df, noncentrality, sigma, threads=threads))


class DaviesResult(NamedTuple):
    sf: Any
    """P(Q > q); NaN after fault 1, 3 or 4."""
    ifault: Any
    """0 none, 1 `lim` too small, 2 round-off, 3 bad parameters, 4 no integration parameters."""
    trace: Floats
    """Along the last axis: the sum of the terms' sizes, the number of terms, the number of
    integrations, the last step, the last truncation point, the standard deviation of the first
    convergence factor, and the number of error bounds evaluated."""


def davies(
    q: ArrayLike,
    weights: ArrayLike,
    df: ArrayLike = 1,
    noncentrality: ArrayLike = 0,
    sigma: float = 0,
    lim: float = 10_000_000,
    acc: float = 1e-9,
) -> DaviesResult:
    """P(Q > q) by Davies' method, to absolute accuracy `acc` within `lim` terms."""
    return DaviesResult._make(_core.davies(q, weights, df, noncentrality, sigma, lim, acc))
