"""The sequence kernel association test, and its best mixture with the burden test."""

import numpy as np

from seqassoc import _core
from seqassoc._arrays import one_of
from seqassoc.errors import NO_VARIATION, UntestableError
from seqassoc.stats.association import COMMON_OPTIONS
from seqassoc.stats.result import SKATOResult
from seqassoc.stats.weights import check_weights, variant_weights

from libc.math cimport M_PI, M_SQRT1_2, erfc, exp, log, sqrt

from seqassoc.stats.association cimport AssociationTest
from seqassoc.stats.linalg cimport eigenvalues, product, tridiagonal_spectrum, tridiagonalise
from seqassoc.stats.significance cimport Sampled, sum_of_squares
from seqassoc.stats.summary cimport NO_VARIANCE, ScoreSummary
from seqassoc.stats.tails cimport mixture_tail

# The shares of the burden that SKAT-O tries, as in R's SKAT.
RHO = np.array([0, 0.01, 0.04, 0.09, 0.25, 0.5, 1])
# Below this, SKAT-O's p-value keeps the ratio to the smallest one that it has here.
cdef double LEAST_LOG = -600
NODES, MASSES = np.polynomial.legendre.leggauss(5)


cdef Significance skat(Analysis analysis, weights, str tail):
    cdef ScoreSummary summary = analysis.summary()
    cdef double unit = weights.max()
    weights = weights / unit
    values = eigenvalues(summary.covariance * weights * weights[:, None])
    values = values[values > NO_VARIANCE * (weights**2 * summary.reference).max()]
    if len(values) == 0:
        raise UntestableError(NO_VARIATION)
    cdef double statistic = np.square(weights * summary.score).sum()
    cdef Significance result = sum_of_squares(
        analysis, lambda scores: scores * weights[:, None], statistic, values, None, tail
    )
    result.fields = {"statistic": statistic * unit * unit}
    return result


cdef class SKAT(AssociationTest):
    """SKAT(weights="beta", kernel="linear", **common)

    Tests the sum of the variants' squared, weighted scores. `weights` is "uniform", "beta", "wss",
    "log" or the per-allele weight of each variant. `kernel` is "linear" or "ibs".
    """

    cdef readonly object weights
    cdef readonly str kernel
    options = ("weights", "kernel", *COMMON_OPTIONS)

    def __init__(self, weights="beta", kernel="linear", **common):
        self.weights = check_weights(weights)
        self.kernel = str(one_of(kernel, "kernel", ("linear", "ibs")))
        AssociationTest.__init__(self, **common)
        # Identity by state is the linear kernel of both indicators; on just one it is nothing new.
        if kernel == "ibs" and self.model == "additive":
            self.model = "two-parameter"

    cdef Significance compute(self, Analysis analysis):
        weights = variant_weights(self.weights, analysis.region, per_allele=True)
        return skat(analysis, weights, self.tail)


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

        shares = np.column_stack([np.outer(1 - RHO, np.ones(len(weights))), RHO])
        statistics = product(shares, project(summary.score[:, None])[:, 0] ** 2)
        tails = [
            mixture_tail(q, values, np.ones(len(values)), self.tail)
            for q, values in zip(statistics, mixtures.spectra)
        ]
        best = np.argmin([tail[0] for tail in tails])
        cdef double smallest = tails[best][0], level = exp(min(max(smallest, LEAST_LOG), -1e-9))
        limits = np.array([_core.isf(level, values, 1, 0, 0) for values in mixtures.spectra])
        cdef Sampled result = Sampled()
        result.analysis, result.project, result.reduction = analysis, project, "largest sum"
        result.weights = shares * limits[0] / limits[:, None]
        result.statistic, result.threshold = exp(smallest), (statistics / limits).max() * limits[0]
        penalty = np.clip(mixtures.chance_of_passing(limits) / level, 1, len(RHO))
        result.log_pvalue, result.method = min(smallest + log(penalty), 0), tails[best][1]
        result.fields = {"rho": float(RHO[best])}
        return result


cdef class Mixtures:
    """(1 - rho) |Z|^2 + rho (1'Z)^2 for a normal Z, in axes of which the first is the burden's.

    There a mixture only rescales the first axis, so one tridiagonal matrix serves every rho.
    """

    cdef bint differ
    cdef list spectra
    cdef object first  # each mixture's weight on the burden's squared z score
    # Given that z, the rest of |Z|^2 is shift z^2 plus chi-squares with noncentralities pull z^2.
    cdef object values, pull
    cdef double shift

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
        cdef double explained = beside[0] ** 2 / diagonal[0]
        rest = np.concatenate([diagonal[1:2] - explained, diagonal[2:]])
        values, entries = tridiagonal_spectrum(rest, beside[1:], True)
        varies, means = values > floor, explained * entries**2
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

    cdef double chance_of_passing(self, limits) except -1:
        """That any mixture passes its limit: an integral over the burden's z score."""
        cdef Py_ssize_t last = len(RHO) - 1
        heights = limits[:last] / (1 - RHO[:last])
        slopes = self.first[:last] / (1 - RHO[:last]) + self.shift
        cdef double end = sqrt(min((heights / slopes).min(), limits[last] / self.first[last]))
        # The integrand has kinks, and if the burden explains nearly all, a sharp rise at the end.
        edges = end * (1 - np.array([1, 0.7, 0.5, 0.35, 0.23, 0.14, 0.07, 0.025, 0.005, 0]))
        widths = np.diff(edges)[:, None] / 2
        points = (edges[:len(widths), None] + widths * (1 + NODES)).ravel()
        room = (heights - np.outer(points**2, slopes)).min(axis=1)
        logs = [_core.logsf(q, self.values, 1, self.pull * z * z, 0) for q, z in zip(room, points)]
        area = (widths * MASSES).ravel() @ np.exp(np.array(logs) - points**2 / 2)
        return sqrt(2 / M_PI) * area + erfc(end * M_SQRT1_2)
