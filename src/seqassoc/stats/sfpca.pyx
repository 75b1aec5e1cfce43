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

# The directions give scores of variance 1, and times their scales they are the curves.
Components = namedtuple("Components", "smoothing directions scales explained")
Fit = namedtuple("Fit", "log_pvalue significance components")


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
        key = "sfpca", self.method, self.n_basis, self.smoothing, self.explained
        if key not in (shared := analysis.shared()):
            shared[key] = self.components(analysis.summary(), region)
        fits = [self.fit(analysis, components) for components in shared[key]]
        if not fits:
            raise UntestableError(NO_VARIATION)
        best = min(fits, key=_significance)
        cdef Significance leading = best.significance, result = leading
        if len(fits) > 1:
            result = cauchy([fit.significance for fit in fits], None)
            result.statistic, result.df = leading.statistic, leading.df
        curves = best.components.directions * best.components.scales
        result.fields = {
            "smoothing": best.components.smoothing,
            "variants": region.kept,
            "components": curves,
            "explained": best.components.explained,
            "deferred_scores": Deferred(partial(_scores, region, curves / region.n_variants)),
        }
        return result

    cdef list components(self, ScoreSummary summary, Region region):
        """For each smoothing that leaves any that vary."""
        positions, found = region.positions, []
        if positions is None:
            positions = np.unique(region.kept, return_inverse=True)[1]
        basis = BASES[self.method](unit_positions(positions), summary.covariance, self.n_basis)
        floor = NO_VARIANCE * summary.reference.sum()
        for mu in AUTO_SMOOTHING if self.smoothing == "auto" else (float(self.smoothing),):
            values, vectors, shares = leading_components(basis.reduce(mu), self.explained, floor)
            if len(values):
                directions = basis.curves(mu, vectors.T / np.sqrt(values))
                # An eigenvector's sign is arbitrary; this makes the curves the same everywhere.
                signs = np.where(directions.max(axis=0) >= -directions.min(axis=0), 1, -1)
                found.append(Components(mu, directions, signs * np.sqrt(values), shares))
        return found

    cdef object fit(self, Analysis analysis, components):
        directions = components.directions

        def project(scores):
            return product(directions.T, scores)

        cdef SumOfSquares found = sum_of_squares(analysis, project, self.tail)
        found.directions = lambda: directions
        return Fit(found.log_pvalue, found, components)


def _significance(fit):
    return fit.log_pvalue


def _scores(Region region not None, loadings):
    if len(loadings) != region.n_variants:
        raise ValueError("loadings must have one row per variant")
    return region.centred_times(loadings)
