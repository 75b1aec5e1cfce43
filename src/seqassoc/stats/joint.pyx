"""Tests with a degree of freedom for each variant or component."""

import numpy as np
from scipy.special import log_ndtr

from seqassoc.errors import NO_VARIATION, UntestableError
from seqassoc.stats.association import COMMON_OPTIONS

from seqassoc.stats.analysis cimport Analysis
from seqassoc.stats.association cimport AssociationTest, share
from seqassoc.stats.linalg cimport eigendecomposition, leading_components, pivoted_cholesky, product
from seqassoc.stats.observed cimport ScoreTest, observed_squares
from seqassoc.stats.significance cimport Sampled, Significance, whitened_squares
from seqassoc.stats.summary cimport NO_VARIANCE, ScoreSummary
from seqassoc.stats.tails cimport chi_square_tail


cdef class JointScore(ScoreTest):
    """JointScore(variance="auto", **common)

    Tests all variants at once, with one degree of freedom for each independent one.
    `variance="observed"` is the published form, whose statistic can be negative.
    """

    options = ("variance", *COMMON_OPTIONS)

    cdef Significance compute(self, Analysis analysis):
        if self.variance == "observed":
            return observed_squares(analysis, None, self.tail)
        return whitened_squares(analysis, None, self.tail)


cdef class GeneralizedT2(JointScore):
    """GeneralizedT2(variance="auto", **common)

    Hotelling's T^2 on genotypes. Its score form is the joint test.
    """


cdef class QT(JointScore):
    """QT(variance="auto", **common)

    The quadratic test of the single-variant z scores, which equals the joint test.
    """


cdef class MPCA(AssociationTest):
    """MPCA(explained=0.9, **common)

    The joint test of the principal components that make up the share `explained` of the genotypes'
    variance.
    """

    cdef readonly double explained
    options = ("explained", *COMMON_OPTIONS)

    def __init__(self, explained=0.9, **common):
        self.explained = share(explained, "explained", 1)
        AssociationTest.__init__(self, **common)

    cdef Significance compute(self, Analysis analysis):
        cdef ScoreSummary summary = analysis.summary()
        floor = NO_VARIANCE * summary.reference.sum()
        vectors = leading_components(summary.covariance, self.explained, floor)[1]
        return whitened_squares(analysis, vectors, self.tail)


cdef class DT(AssociationTest):
    """DT(**common)

    The decorrelation test: Fisher's combination of the single-variant z scores, once the inverse
    square root of their correlation has made them independent.
    """

    cdef Significance compute(self, Analysis analysis):
        cdef ScoreSummary summary = analysis.summary()
        pivots = pivoted_cholesky(summary.covariance, summary.reference, NO_VARIANCE)[1]
        if len(pivots) == 0:
            raise UntestableError(NO_VARIATION)
        scales = summary.covariance.diagonal()[pivots] ** -0.5
        correlation = summary.covariance[pivots][:, pivots] * scales * scales[:, None]
        values, vectors = eigendecomposition(correlation)
        whitening = product(vectors.T / np.sqrt(np.maximum(values, 1e-14)), vectors) * scales
        cdef Sampled result = Sampled()
        result.analysis, result.reduction, result.df = analysis, "fisher", 2 * len(pivots)
        result.project = lambda scores: product(whitening, scores[pivots])
        z = np.abs(result.standard_terms())
        result.statistic = result.threshold = max(-2 * (log_ndtr(-z) + np.log(2)).sum(), 0)
        result.log_pvalue, result.method = chi_square_tail(result.statistic, result.df, self.tail)
        # Discrete scores shift this statistic's mean, so even a large p-value may be far off.
        result.largest_checked = 1
        return result
