"""Smoothed functional principal components (Luo, Zhu and Xiong, 2013), as a score test."""

from collections import namedtuple
from functools import partial
from numbers import Integral, Real

import numpy as np

from seqassoc._arrays import one_of
from seqassoc.errors import NO_VARIATION, UntestableError
from seqassoc.stats.association import COMMON_OPTIONS
from seqassoc.stats.result import Deferred, SFPCAResult
from seqassoc.stats.sfpca_bases import BASES, unit_positions

from seqassoc.stats.analysis cimport Analysis
from seqassoc.stats.association cimport AssociationTest, share
from seqassoc.stats.linalg cimport leading_components, product
from seqassoc.stats.region cimport Region
from seqassoc.stats.significance cimport Significance, SumOfSquares, cauchy, sum_of_squares
from seqassoc.stats.summary cimport NO_VARIANCE, ScoreSummary

# No smoothing, and those that halve the variance at about 5, 1.6 and 0.5 cycles per region.
AUTO_SMOOTHING = (0.0, 1e-6, 1e-4, 1e-2)
MAX_DIMENSIONS = 4000

Fit = namedtuple("Fit", "log_pvalue significance smoothing vectors explained")


cdef class SFPCA(AssociationTest):
    """SFPCA(method="fourier", smoothing="auto", *, explained=0.9, n_basis=None, **common)

    Treats each sample's genotypes as a function of position, and tests the smooth components that
    make up the share `explained` of its variance. `method` is "fourier", with `n_basis` functions,
    or "discrete". `smoothing` is the weight of the roughness penalty: 0 is plain FPCA, and "auto"
    combines four values by the Cauchy rule.
    """

    cdef readonly str method
    cdef readonly object smoothing, n_basis
    cdef readonly double explained
    result_type = SFPCAResult
    options = ("method", "smoothing", "explained", "n_basis", *COMMON_OPTIONS)

    def __init__(self, method="fourier", smoothing="auto", *, explained=0.9, n_basis=None,
                 **common):
        self.method = str(one_of(method, "method", BASES))
        is_auto = isinstance(smoothing, str) and smoothing == "auto"
        if not (is_auto or isinstance(smoothing, Real) and 0 <= smoothing <= 1e6):
            raise ValueError(f'smoothing must be "auto" or from 0 to 1e6, not {smoothing!r}')
        if n_basis is not None and not (
            isinstance(n_basis, Integral) and 1 <= n_basis <= MAX_DIMENSIONS and method == "fourier"
        ):
            raise ValueError(f"n_basis must be from 1 to {MAX_DIMENSIONS}, with the fourier method")
        self.smoothing, self.n_basis = smoothing, n_basis
        self.explained = share(explained, "explained", 1)
        AssociationTest.__init__(self, **common)

    cdef Significance compute(self, Analysis analysis):
        cdef Region region = analysis.region
        if self.method == "discrete" and region.n_variants > MAX_DIMENSIONS:
            raise UntestableError(f"more than {MAX_DIMENSIONS} variants for the discrete method")
        cdef ScoreSummary summary = analysis.summary()
        positions = region.positions
        if positions is None:
            positions = np.unique(region.kept, return_inverse=True)[1]
        basis = BASES[self.method](
            unit_positions(positions), summary.score, summary.covariance, self.n_basis
        )
        grid = AUTO_SMOOTHING if self.smoothing == "auto" else (float(self.smoothing),)
        fits = [fit for mu in grid if (fit := self.fit(analysis, basis, mu)) is not None]
        if not fits:
            raise UntestableError(NO_VARIATION)
        best = min(fits, key=_significance)
        cdef Significance leading = best.significance, result = leading
        if len(fits) > 1:
            result = cauchy([fit.significance for fit in fits], None)
            result.statistic, result.df = leading.statistic, leading.df
        curves = basis.curves(best.smoothing, best.vectors.T)
        # An eigenvector's sign is arbitrary; this makes it the same everywhere.
        curves *= np.where(curves.max(axis=0) >= -curves.min(axis=0), 1, -1)
        result.fields = {
            "smoothing": best.smoothing,
            "variants": region.kept,
            "components": curves,
            "explained": best.explained,
            "deferred_scores": Deferred(partial(_scores, region, curves / region.n_variants)),
        }
        return result

    cdef object fit(self, Analysis analysis, basis, double smoothing):
        """None if no component varies."""
        score, covariance = basis.reduce(smoothing)
        floor = NO_VARIANCE * analysis.summary().reference.sum()
        values, vectors, shares = leading_components(covariance, self.explained, floor)
        if len(values) == 0:
            return None
        whitening = vectors / np.sqrt(values)[:, None]

        def directions():
            return basis.curves(smoothing, whitening.T)

        def project(scores):
            return product(directions().T, scores)

        statistic = np.square(product(whitening, score)).sum()
        cdef SumOfSquares found = sum_of_squares(
            analysis, project, statistic, len(values), self.tail
        )
        found.directions = directions
        return Fit(found.log_pvalue, found, smoothing, vectors, shares)


def _significance(fit):
    return fit.log_pvalue


def _scores(Region region not None, loadings):
    if len(loadings) != region.n_variants:
        raise ValueError("loadings must have one row per variant")
    return region.centred_times(loadings)
