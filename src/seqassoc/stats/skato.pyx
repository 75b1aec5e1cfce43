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
from seqassoc.stats.linalg cimport product, tridiagonal_spectrum, tridiagonalise
from seqassoc.stats.significance cimport Sampled, Significance
from seqassoc.stats.skat cimport skat
from seqassoc.stats.summary cimport NO_VARIANCE, ScoreSummary
from seqassoc.stats.tails cimport mixture_tail

# The shares of the burden that are tried, as in R's SKAT.
RHO = np.array([0, 0.01, 0.04, 0.09, 0.25, 0.5, 1])
# Below this, the p-value keeps the ratio to the smallest one that it has here.
cdef double LEAST_LOG = -600
# The integrand has kinks, and if the burden explains nearly all, a sharp rise at the end.
EDGES = 1 - np.array([1, 0.7, 0.5, 0.35, 0.23, 0.14, 0.07, 0.025, 0.005, 0])
_nodes, _masses = np.polynomial.legendre.leggauss(4)
NODES = (EDGES[:9, None] + np.outer(np.diff(EDGES), 1 + _nodes) / 2).ravel()
MASSES = np.outer(np.diff(EDGES), _masses).ravel() / 2


cdef class Mixtures:
    """(1 - rho) |Z|^2 + rho (1'Z)^2 for a normal Z, in axes of which the first is the burden's.

    There a mixture only rescales the first axis, so one tridiagonal matrix serves every rho.
    """

    cdef bint differ
    cdef list spectra
    cdef object first  # each mixture's weight on the burden's squared z score
    # Given that z, the rest of |Z|^2 is shift z^2 plus chi-squares with noncentralities pull z^2.
    cdef object values, pull
    cdef double shift, explained

    def __cinit__(self, covariance, double floor):
        cdef Py_ssize_t size = len(covariance)
        if size < 2:
            return
        mirror = np.full(size, size**-0.5)
        mirror[0] += 1
        mirror /= sqrt(mirror[0])
        image = product(covariance, mirror)
        image -= mirror * (mirror @ image) / 2
        diagonal, beside = tridiagonalise(
            covariance - np.outer(mirror, image) - np.outer(image, mirror)
        )
        if diagonal[0] <= floor:
            return
        self.explained = beside[0] ** 2 / diagonal[0]
        rest = np.concatenate([diagonal[1:2] - self.explained, diagonal[2:]])
        values, entries = tridiagonal_spectrum(rest, beside[1:], True)
        varies, means = values > floor, self.explained * entries**2
        self.values, self.pull = values[varies], means[varies] / values[varies]
        self.shift, self.differ = means[~varies].sum(), varies.any()
        self.first = (1 - RHO + RHO * size) * diagonal[0]
        self.spectra = []
        for rho, first in zip(RHO, self.first):
            scales = np.concatenate([[sqrt(first / diagonal[0])], np.full(size - 1, sqrt(1 - rho))])
            values = tridiagonal_spectrum(
                diagonal * scales**2, beside * scales[1:] * scales[:size - 1], False
            )[0]
            self.spectra.append(values[values > floor * (1 - rho)])

    cdef object limits(self, double level):
        return np.array([_core.isf(level, values, 1, 0, 0) for values in self.spectra])

    cdef double exact_chance(self, double level) except -1:
        """That any mixture's p-value is below the level."""
        return self.beyond(self.limits(level), self.shift, self.pull, 1)

    cdef double published_chance(self, double level) except -1:
        """The same with the paper's two approximations.

        Each limit comes from a chi-square with the mixture's kurtosis. The term that is linear in
        the burden only widens the rest.
        """
        first, second, fourth = np.array(
            [[(values**j).sum() for j in (1, 2, 4)] for values in self.spectra]
        ).T
        df = second**2 / fourth
        limits = first + (chdtri(df, level) - df) * np.sqrt(second / df)
        squares = self.values**2
        narrowing = sqrt(squares.sum() / (squares @ (1 + 2 * self.pull)))
        return self.beyond(limits, self.explained, 0 * self.pull, narrowing)

    cdef double beyond(self, limits, double shift, pull, double narrowing) except -1:
        """The chance that some mixture passes its limit, as an integral over the burden's z."""
        cdef Py_ssize_t last = len(RHO) - 1
        mean = self.values.sum()
        heights = mean + narrowing * (limits[:last] / (1 - RHO[:last]) - mean)
        slopes = narrowing * (self.first[:last] / (1 - RHO[:last]) + shift)
        cdef double certain = min((heights / slopes).min(), limits[last] / self.first[last])
        cdef double end = sqrt(max(certain, 0))
        squares = (end * NODES) ** 2
        room = (heights - np.outer(squares, slopes)).min(axis=1)
        logs = [_core.logsf(q, self.values, 1, pull * x, 0) for q, x in zip(room, squares)]
        area = end * MASSES @ np.exp(np.array(logs) - squares / 2)
        return sqrt(2 / M_PI) * area + erfc(end * M_SQRT1_2)


cdef class BestMixture(Sampled):
    cdef Mixtures mixtures
    cdef object shares, statistics
    cdef double smallest, level

    cdef double adjusted(self, double chance):
        return min(self.smallest + log(min(max(chance / self.level, 1), len(RHO))), 0)

    cdef tuple under_normality(self):
        return self.adjusted(self.mixtures.exact_chance(self.level)), f"{self.method}+exact"

    cdef tuple under_own_laws(self):
        limits = self.mixtures.limits(self.level)
        self.weights = self.shares * limits[0] / limits[:, None]
        self.threshold = (self.statistics / limits).max() * limits[0]
        return Sampled.under_own_laws(self)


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
        weights = weights / weights.max()
        cdef Mixtures mixtures = Mixtures(
            summary.covariance * weights * weights[:, None],
            NO_VARIANCE * (weights**2 * summary.reference).max(),
        )
        cdef Significance alone
        if not mixtures.differ:
            alone = skat(analysis, weights, self.tail)
            alone.fields = {"statistic": exp(alone.log_pvalue), "rho": 0.0}
            return alone

        def project(scores):
            weighted = scores * weights[:, None]
            return np.vstack([weighted, weighted.sum(axis=0)])

        cdef BestMixture result = BestMixture()
        result.analysis, result.project, result.reduction = analysis, project, "largest sum"
        result.mixtures = mixtures
        result.shares = np.column_stack([np.outer(1 - RHO, np.ones(len(weights))), RHO])
        result.statistics = product(result.shares, project(summary.score[:, None])[:, 0] ** 2)
        tails = [
            mixture_tail(q, values, np.ones(len(values)), self.tail)
            for q, values in zip(result.statistics, mixtures.spectra)
        ]
        best = np.argmin([tail[0] for tail in tails])
        result.smallest, result.method = tails[best]
        result.level = exp(min(max(result.smallest, LEAST_LOG), -1e-9))
        result.log_pvalue = result.adjusted(mixtures.published_chance(result.level))
        result.statistic, result.fields = exp(result.smallest), {"rho": float(RHO[best])}
        return result
