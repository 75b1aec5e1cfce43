"""Tests that take the largest of several correlated z scores."""

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from seqassoc.errors import NO_VARIATION, UntestableError
from seqassoc.stats.association import COMMON_OPTIONS
from seqassoc.stats.misfit import NORMAL_SCORES
from seqassoc.stats.result import SingleMarkerResult, ThresholdResult
from seqassoc.stats.weights import check_weights, variant_weights

from seqassoc.stats.analysis cimport Analysis
from seqassoc.stats.association cimport AssociationTest
from seqassoc.stats.linalg cimport pivoted_cholesky, product
from seqassoc.stats.significance cimport Sampled, Significance, single_variants
from seqassoc.stats.sparse_rows cimport SparseRows
from seqassoc.stats.summary cimport NO_VARIANCE, ScoreSummary

# For a relative error of about 2% in p.
cdef Py_ssize_t DRAWS = 1024
# The largest normal score stands for a tail that goes about this much further.
cdef double MARGIN = 0.3
# The approximation to a bounded sum is not trusted below this.
cdef double LEAST_REACH = 0.02


cdef double _log_tail_of_largest(correlation, double z, reach) except? 1:
    """log P(max |Z| >= z), as the sum of the single chances times the mean of 1 / the number of
    scores that pass, given that a random one does (Owen, Maximov and Chertkov, 2019).

    `reach` is each score's chance of passing over a normal variable's.
    """
    cdef Py_ssize_t size = len(correlation), rounds = max(DRAWS // size, 1)
    # Rounding must not decide between equal pivots, or it would change the draws.
    factor = pivoted_cholesky(correlation, 1 + 1e-6 * np.arange(size), 1e-8)[0]
    rng, log_single = np.random.default_rng(1), log_ndtr(-z)
    forced, draw = np.tile(np.arange(size), rounds), np.arange(rounds * size)
    scores = product(rng.standard_normal((len(draw), len(factor))), factor)
    beyond = -ndtri_exp(log_single + np.log((draw // size + 1 - rng.random(len(draw))) / rounds))
    scores += correlation[forced] * (beyond - scores[draw, forced])[:, None]
    passes = np.abs(scores) >= z * (1 - 1e-7)
    passes[draw, forced] = False
    share = (reach[forced] / (1 + passes @ reach)).mean()
    return min(log_single + np.log(2 * size * share), 0)


cdef object _reach(Analysis analysis, double z):
    """For each column. Normal scores are bounded, so a few carriers cannot sum to a large z."""
    if analysis.null.note != NORMAL_SCORES or analysis.region.sparse is None:
        return np.ones(analysis.region.n_variants)
    cdef SparseRows rows = analysis.region.imputed()
    cdef double bound = np.abs(analysis.null.residuals).max() / analysis.summary().unit + MARGIN
    shares = np.square(rows.value) / rows.squared_lengths().repeat(np.diff(rows.start))
    # Given the sum, each carrier's score is normal about its part of it.
    room = (bound - z * np.sqrt(shares)) / np.sqrt(np.maximum(1 - shares, 1e-9))
    logs = np.add.reduceat(log_ndtr(room) - log_ndtr(bound), rows.start[:rows.rows])
    return np.exp(logs).clip(LEAST_REACH, 1)


cdef tuple _largest(Analysis analysis, sums, bint are_columns=False):
    """The largest squared z score of sums(U), and which one it is."""
    cdef ScoreSummary summary = analysis.summary()
    covariance = sums(sums(summary.covariance).T)
    reference = np.square(sums(np.diag(np.sqrt(summary.reference)))).sum(axis=1)
    usable = np.flatnonzero(covariance.diagonal() > NO_VARIANCE * reference)
    if len(usable) == 0:
        raise UntestableError(NO_VARIATION)
    scales = covariance.diagonal()[usable, None] ** -0.5
    cdef Sampled result = Sampled()
    result.analysis, result.reduction, result.largest_checked = analysis, "largest square", 0.95
    result.project = lambda scores: sums(scores)[usable] * scales
    z = np.abs(result.project(summary.score[:, None]))[:, 0]
    result.statistic = result.threshold = z.max() ** 2
    correlation = covariance[usable][:, usable] * scales * scales.T
    reach = _reach(analysis, z.max())[usable] if are_columns else np.ones(len(usable))
    result.log_pvalue = _log_tail_of_largest(correlation, z.max(), reach)
    result.method = "union-sampling"
    return result, usable[z.argmax()]


cdef class SingleMarker(AssociationTest):
    """SingleMarker(**common)

    The largest single-variant chi-square statistic, adjusted for the number and the correlation of
    the variants.
    """

    result_type = SingleMarkerResult

    cdef Significance compute(self, Analysis analysis):
        cdef Significance result
        result, best = _largest(analysis, np.asarray, True)
        result.fields = {"variant": int(analysis.region.kept[best])}
        return result


cdef class VariableThreshold(AssociationTest):
    """VariableThreshold(weights="uniform", **common)

    The largest burden statistic over all cut-offs on the minor allele frequency.
    """

    cdef readonly object weights
    result_type = ThresholdResult
    options = ("weights", *COMMON_OPTIONS)

    def __init__(self, weights="uniform", **common):
        self.weights = check_weights(weights)
        AssociationTest.__init__(self, **common)

    cdef Significance compute(self, Analysis analysis):
        weights = variant_weights(self.weights, analysis.region, per_allele=True)
        order = np.argsort(analysis.region.maf, kind="stable")
        maf, weights = analysis.region.maf[order], weights[order, None] / weights.max()
        # Equal counts of an ALT and of a REF allele give frequencies that differ by rounding.
        ends = np.flatnonzero(np.diff(maf, append=1) > 1e-9 * maf)
        cdef Significance result
        result, best = _largest(analysis, lambda rows: np.cumsum(rows[order] * weights, 0)[ends])
        result.fields = {"threshold": float(maf[ends[best]])}
        return result


def variant_scores(Analysis analysis not None):
    """The columns that vary, and for each the z score that has its calibrated p-value."""
    cdef Significance single
    cdef Analysis working = analysis.working()
    if working.region.n_variants == 0:
        raise UntestableError("no polymorphic variants")
    singles = single_variants(working, np.arange(working.region.n_variants), "contour")
    logs = np.array([single.calibrated()[0] for single in singles.values()])
    signs = np.sign(working.summary().score[list(singles)])
    return working.region.kept[list(singles)], -signs * ndtri_exp(logs - np.log(2))
