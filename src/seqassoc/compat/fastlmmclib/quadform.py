"""Stands in for fastlmmclib.quadform."""

import numpy as np
from numpy.typing import ArrayLike

from seqassoc import quadform
from seqassoc._arrays import Floats
from seqassoc.compat._faults import with_fault


def qf(
    chi2val: float,
    coeffs: ArrayLike,
    dof: ArrayLike | None = None,
    noncentrality: ArrayLike | None = None,
    sigma: float = 0.0,
    lim: int = 1000000,
    acc: float = 1e-08,
) -> tuple[float, int, Floats]:
    """(P(Q > chi2val), fault code, trace). `lim` and `acc` have no effect, and the trace is 0."""
    df, shifts = 1 if dof is None else dof, 0 if noncentrality is None else noncentrality
    return *with_fault(quadform.sf, chi2val, coeffs, df, shifts, abs(sigma)), np.zeros(7)
