"""SKAT-O: the best mixture of SKAT and the burden test (Lee, Wu and Lin, 2012)."""

import numpy as np
from scipy.special import chdtri

from seqassoc import _core
from seqassoc.stats.association import COMMON_OPTIONS
from seqassoc.stats.result import SKATOResult
from seqassoc.stats.weights import check_weights, variant_weights

from libc.math cimport M_PI, M_SQRT1_2, erfc, exp, log, sqrt

from seqassoc.stats.analysis cimport Analysis
from seqassoc.stats.association cimport AssociationTest
from seqassoc.stats.dominant cimport Spectrum
from seqassoc.stats.leading cimport Leading, leading
from seqassoc.stats.linalg cimport product, tridiagonal_spectrum, tridiagonalise
from seqassoc.stats.loadings cimport weighted_terms
from seqassoc.stats.parts cimport Parts
from seqassoc.stats.significance cimport LEAST_LOG, Sampled, Significance
from seqassoc.stats.skat cimport SkatSum, skat
from seqassoc.stats.summary cimport NO_VARIANCE, ScoreSummary
from seqassoc.stats.tails cimport mixture_tail

# The shares of the burden that are tried, as in R's SKAT.
RHO = np.array([0, 0.01, 0.04, 0.09, 0.25, 0.5, 1])
cdef Py_ssize_t MOST_TERMS = 1000  # to draw
# The integrand has kinks, and if the burden explains nearly all, a sharp rise at the end.
EDGES = 1 - np.array([1, 0.7, 0.5, 0.35, 0.23, 0.14, 0.07, 0.025, 0.005, 0])
_nodes, _masses = np.polynomial.legendre.leggauss(4)
NODES = (EDGES[:9, None] + np.outer(np.diff(EDGES), 1 + _nodes) / 2).ravel()
MASSES = np.outer(np.diff(EDGES), _masses).ravel() / 2


cdef object _burden_first(covariance):
    """Reflected so that the first axis is the sum of all."""
    mirror = np.full(len(covariance), len(covariance) ** -0.5)
    mirror[0] += 1
    mirror /= sqrt(mirror[0])
    image = product(covariance, mirror)
    image -= mirror * (mirror @ image) / 2
    return covariance - np.outer(mirror, image) - np.outer(image, mirror)


cdef class Mixtures:
    """(1 - rho) |Z|^2 + rho (1'Z)^2 for a normal Z, in axes of which the first is the burden's.

    There a mixture only rescales the first axis, so one tridiagonal matrix serves every rho.
    """

    cdef bint differ
    cdef list spectra  # of eigenvalues and their multiplicities
    cdef object first  # each mixture's weight on the burden's squared z score
    # Given that z, the rest of |Z|^2 is shift z^2 plus chi-squares with noncentralities pull z^2.
    cdef object values, freedom, pull
    cdef double shift, explained

    def __cinit__(self, Spectrum spectrum not None, Py_ssize_t size, double floor):
        if size < 2:
            return
        diagonal, beside = tridiagonalise(
            _burden_first(spectrum.matrix) if spectrum.basis is None else spectrum.matrix
        )
        if diagonal[0] <= floor:
            return
        self.explained = beside[0] ** 2 / diagonal[0]
        rest = np.concatenate([diagonal[1:2] - self.explained, diagonal[2:]])
        values, entries = tridiagonal_spectrum(rest, beside[1:], True)
        varies, means = values > floor, self.explained * entries**2
        self.values, self.freedom = spectrum.with_rest(values[varies], 1)
        self.pull = np.zeros(len(self.values))
        self.pull[:varies.sum()] = means[varies] / values[varies]
        self.shift, self.differ = means[~varies].sum(), len(self.values) > 0
        self.first = (1 - RHO + RHO * size) * diagonal[0]
        self.spectra = []
        for rho, first in zip(RHO, self.first):
            scales = np.full(len(diagonal), sqrt(1 - rho))
            scales[0] = sqrt(first / diagonal[0])
            values = tridiagonal_spectrum(
                diagonal * scales**2, beside * scales[1:] * scales[:len(beside)], False
            )[0]
            self.spectra.append(spectrum.with_rest(values[values > floor * (1 - rho)], 1 - rho))

    cdef object limits(self, double level):
        return np.array([_core.isf(level, values, df, 0, 0) for values, df in self.spectra])

    cdef double exact_chance(self, double level) except -1:
        """That any mixture's p-value is below the level."""
        return self.beyond(self.limits(level), self.shift, self.pull, 1)

    cdef double published_chance(self, double level) except -1:
        """The same with the paper's two approximations.

        Each limit comes from a chi-square with the mixture's kurtosis. The term that is linear in
        the burden only widens the rest.
        """
        first, second, fourth = np.array(
            [np.power.outer(values, (1, 2, 4)).T @ df for values, df in self.spectra]
        ).T
        df = second**2 / fourth
        limits = first + (chdtri(df, level) - df) * np.sqrt(second / df)
        squares = self.values**2 * self.freedom
        narrowing = sqrt(squares.sum() / (squares @ (1 + 2 * self.pull)))
        return self.beyond(limits, self.explained, 0 * self.pull, narrowing)

    cdef double beyond(self, limits, double shift, pull, double narrowing) except -1:
        """The chance that some mixture passes its limit, as an integral over the burden's z."""
        cdef Py_ssize_t last = len(RHO) - 1
        mean = self.values @ self.freedom
        heights = mean + narrowing * (limits[:last] / (1 - RHO[:last]) - mean)
        slopes = narrowing * (self.first[:last] / (1 - RHO[:last]) + shift)
        cdef double certain = min((heights / slopes).min(), limits[last] / self.first[last])
        cdef double end = sqrt(max(certain, 0))
        squares = (end * NODES) ** 2
        room = (heights - np.outer(squares, slopes)).min(axis=1)
        logs = [
            _core.logsf(q, self.values, self.freedom, pull * x, 0) for q, x in zip(room, squares)
        ]
        area = end * MASSES @ np.exp(np.array(logs) - squares / 2)
        return sqrt(2 / M_PI) * area + erfc(end * M_SQRT1_2)


cdef class BestMixture(Sampled):
    cdef Mixtures mixtures
    cdef SkatSum alone
    cdef object statistics
    cdef double smallest, level

    cdef double adjusted(self, double chance):
        return min(self.smallest + log(min(max(chance / self.level, 1), len(RHO))), 0)

    cdef tuple calibrated(self):
        return Sampled.calibrated(self) if self.mixtures.differ else self.alone.calibrated()

    cdef tuple under_normality(self):
        return self.adjusted(self.mixtures.exact_chance(self.level)), f"{self.method}+exact"

    cdef tuple under_own_laws(self):
        cdef Leading terms
        cdef Parts parts
        weights, limits = self.alone.variant_weights, self.mixtures.limits(self.level)
        if self.alone.is_normal_at(limits[0], self.level) and self.burden_is_nearly_normal(limits):
            return self.under_normality()
        cdef double excess = (self.statistics / limits).max()
        cdef bint suffice = False
        if self.alone.may_lead(self.log_pvalue):
            terms, suffice = self.alone.leading_terms(MOST_TERMS, self.log_pvalue)
        if suffice:
            # The other terms count by their mean.
            rest = self.alone.values @ self.alone.freedom - terms.covariance.trace()
            limits -= (1 - RHO) * rest / excess
            parts = leading(terms.groups, np.hstack([terms.features, self.burden()])).parts()
            scores = parts.loadings
        else:
            parts = self.analysis.lean_parts()
            scores = weighted_terms(parts.loadings, weights, True)
        shares = np.column_stack([np.outer(1 - RHO, np.ones(scores.shape[0] - 1)), RHO])
        self.weights, self.threshold = shares * limits[0] / limits[:, None], excess * limits[0]
        return self.draw(parts, scores)

    cdef object burden(self):
        """Of each group, as a column."""
        return self.analysis.groups().patterns.genotypes.times(self.alone.variant_weights[:, None])

    cdef bint burden_is_nearly_normal(self, limits) except -1:
        cdef Leading burden = leading(self.analysis.groups(), self.burden())
        values, df = self.mixtures.spectra[len(RHO) - 1]
        return burden.is_nearly_normal(values, df, limits[len(RHO) - 1], self.level)


cdef class SKATO(AssociationTest):
    """SKATO(weights="beta", **common)

    The smallest p-value of seven mixtures of SKAT and the burden test, adjusted for that choice.
    """

    cdef readonly object weights
    result_type = SKATOResult
    options = ("weights", *COMMON_OPTIONS)

    def __init__(self, weights="beta", **common):
        self.weights = check_weights(weights)
        AssociationTest.__init__(self, **common)

    cdef Significance compute(self, Analysis analysis):
        cdef ScoreSummary summary = analysis.summary()
        weights = variant_weights(self.weights, analysis.region, per_allele=True)
        cdef SkatSum alone = skat(analysis, weights, self.tail)
        weights = alone.variant_weights
        if (key := ("mixtures", alone.key)) not in (shared := analysis.shared()):
            floor = NO_VARIANCE * (weights**2 * summary.reference).max()
            shared[key] = Mixtures(alone.spectrum, len(weights), floor)
        cdef Mixtures mixtures = shared[key]
        cdef BestMixture result = BestMixture()
        result.analysis, result.reduction = analysis, "largest sum"
        result.mixtures, result.alone = mixtures, alone
        if not mixtures.differ:
            result.log_pvalue, result.method = alone.log_pvalue, alone.method
            result.statistic, result.fields = exp(alone.log_pvalue), {"rho": 0.0}
            return result
        result.statistics = (1 - RHO) * alone.statistic + RHO * (weights @ summary.score) ** 2
        tails = [
            mixture_tail(q, values, df, self.tail)
            for q, (values, df) in zip(result.statistics, mixtures.spectra)
        ]
        best = np.argmin([tail[0] for tail in tails])
        result.smallest, result.method = tails[best]
        # Further out, the p-value keeps the ratio to the smallest one that it has here.
        result.level = exp(min(max(result.smallest, LEAST_LOG), -1e-9))
        result.log_pvalue = result.adjusted(mixtures.published_chance(result.level))
        result.statistic, result.fields = exp(result.smallest), {"rho": float(RHO[best])}
        return result
