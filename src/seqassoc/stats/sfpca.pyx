"""Smoothed functional principal components (Luo, Zhu and Xiong, 2013), as a score test."""

from collections import namedtuple
from functools import partial
from numbers import Integral, Real

import numpy as np

from seqassoc._arrays import one_of
from seqassoc.errors import NO_VARIATION, UntestableError
from seqassoc.stats.result import Deferred, SFPCAResult
from seqassoc.stats.sfpca_bases import BASES, unit_positions

from seqassoc.stats.association cimport Analysis, AssociationTest
from seqassoc.stats.linalg cimport eigendecomposition, product
from seqassoc.stats.region cimport Region
from seqassoc.stats.summary cimport NO_VARIANCE, ScoreSummary
from seqassoc.stats.tails cimport cauchy_combination, chi_square_tail, pvalue_fields

# No smoothing, and those that halve the variance at about 5, 1.6 and 0.5 cycles per region.
AUTO_SMOOTHING = (0.0, 1e-6, 1e-4, 1e-2)
MAX_DIMENSIONS = 4000

Fit = namedtuple("Fit", "log_pvalue method smoothing statistic vectors explained")


cdef class SFPCA(AssociationTest):
    """SFPCA(method="fourier", smoothing="auto", *, explained=0.9, n_basis=None, tail="contour")

    Treats each sample's genotypes as a function of position, and tests the smooth components that
    make up the share `explained` of its variance. `method` is "fourier", with `n_basis` functions,
    or "discrete". `smoothing` is the weight of the roughness penalty: 0 is plain FPCA, and "auto"
    combines four values by the Cauchy rule.
    """

    cdef readonly str method
    cdef readonly object smoothing, n_basis
    cdef readonly double explained
    result_type = SFPCAResult
    options = ("method", "smoothing", "explained", "n_basis", "tail")

    def __init__(self, method="fourier", smoothing="auto", *, explained=0.9, n_basis=None,
                 tail="contour"):
        self.method = str(one_of(method, "method", BASES))
        is_auto = isinstance(smoothing, str) and smoothing == "auto"
        if not (is_auto or isinstance(smoothing, Real) and 0 <= smoothing <= 1e6):
            raise ValueError(f'smoothing must be "auto" or from 0 to 1e6, not {smoothing!r}')
        if not (isinstance(explained, Real) and 0 < explained <= 1):
            raise ValueError(f"explained must be above 0 and at most 1, not {explained!r}")
        if n_basis is not None and not (
            isinstance(n_basis, Integral) and 1 <= n_basis <= MAX_DIMENSIONS and method == "fourier"
        ):
            raise ValueError(f"n_basis must be from 1 to {MAX_DIMENSIONS}, with the fourier method")
        self.smoothing, self.explained, self.n_basis = smoothing, explained, n_basis
        AssociationTest.__init__(self, tail)

    cdef dict compute(self, Analysis analysis):
        cdef Region region = analysis.region
        if self.method == "discrete" and region.n_variants > MAX_DIMENSIONS:
            raise UntestableError(f"more than {MAX_DIMENSIONS} variants for the discrete method")
        cdef ScoreSummary summary = analysis.summary(False)
        positions = np.arange(region.n_variants) if region.positions is None else region.positions
        basis = BASES[self.method](
            unit_positions(positions), summary.score, summary.covariance, self.n_basis
        )
        grid = AUTO_SMOOTHING if self.smoothing == "auto" else (float(self.smoothing),)
        floor = NO_VARIANCE * summary.reference.sum()
        fits = [fit for mu in grid if (fit := self.fit(basis, mu, floor)) is not None]
        if not fits:
            raise UntestableError(NO_VARIATION)
        best = min(fits, key=_significance)
        log_pvalue, method = best.log_pvalue, best.method + summary.note
        if len(fits) > 1:
            log_pvalue = cauchy_combination([fit.log_pvalue for fit in fits])
            method += "+cauchy"
        curves = basis.curves(best.smoothing, best.vectors.T)
        # An eigenvector's sign is arbitrary; this makes it the same everywhere.
        curves *= np.where(curves.max(axis=0) >= -curves.min(axis=0), 1, -1)
        return {
            "statistic": best.statistic,
            "df": len(best.vectors),
            "smoothing": best.smoothing,
            "variants": region.kept,
            "components": curves,
            "explained": best.explained,
            "deferred_scores": Deferred(partial(_scores, region, curves / region.n_variants)),
            **pvalue_fields(log_pvalue, method),
        }

    cdef object fit(self, basis, double smoothing, double floor):
        """None if no component has a variance above `floor`."""
        score, covariance = basis.reduce(smoothing)
        values, vectors = eigendecomposition(covariance)
        values, vectors = values[::-1], vectors[::-1]
        usable = np.count_nonzero(values > floor)
        if usable == 0:
            return None
        shares = values[:usable] / values[:usable].sum()
        count = min(np.searchsorted(np.cumsum(shares), self.explained) + 1, usable)
        cdef double statistic = (product(vectors[:count], score) ** 2 / values[:count]).sum()
        log_pvalue, method = chi_square_tail(statistic, count, self.tail)
        return Fit(log_pvalue, method, smoothing, statistic, vectors[:count], shares[:count])


def _significance(fit):
    return fit.log_pvalue


def _scores(Region region not None, loadings):
    if len(loadings) != region.n_variants:
        raise ValueError("loadings must have one row per variant")
    return region.centred_times(loadings)
