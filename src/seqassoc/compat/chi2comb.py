"""Stands in for the package chi2comb."""

from collections.abc import Sequence
from dataclasses import dataclass

from seqassoc import quadform
from seqassoc.compat._faults import with_fault

__all__ = ["ChiSquared", "Info", "chi2comb_cdf"]


@dataclass
class ChiSquared:
    """One term: its weight, noncentrality and degrees of freedom."""

    coef: float
    ncent: float
    dof: int


@dataclass
class Info:
    """The trace of Davies' method, which stays 0 because the contour does not use it."""

    emag: float = 0.0
    niterms: int = 0
    nints: int = 0
    intv: float = 0.0
    truc: float = 0.0
    sd: float = 0.0
    ncycles: int = 0


def chi2comb_cdf(
    q: float, chi2s: Sequence[ChiSquared], gcoef: float, lim: int = 1000, atol: float = 1e-4
) -> tuple[float, int, Info]:
    """(P(Q <= q), fault code, info). `lim` and `atol` have no effect."""
    weights, shifts = [term.coef for term in chi2s], [term.ncent for term in chi2s]
    df = [term.dof for term in chi2s]
    return *with_fault(quadform.cdf, q, weights, df, shifts, abs(gcoef)), Info()
