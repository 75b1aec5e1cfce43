"""The joint and the variable collapse tests of Xu (2023), on likelihoods or genotypes."""

import numpy as np

from seqassoc._arrays import one_of
from seqassoc.errors import NO_VARIATION, UntestableError
from seqassoc.stats.result import BurdenResult
from seqassoc.stats.weights import check_weights, variant_weights

from seqassoc.stats.association cimport Analysis, AssociationTest
from seqassoc.stats.linalg cimport eigendecomposition, pivoted_cholesky, product, solve_transposed
from seqassoc.stats.summary cimport NO_VARIANCE, ScoreSummary
from seqassoc.stats.tails cimport chi_square_tail, pvalue_fields

INDEFINITE = "the observed information is not positive definite"


cdef class ScoreTest(AssociationTest):
    cdef readonly str variance

    def __init__(self, variance="auto", tail="contour"):
        self.variance = str(one_of(variance, "variance", ("auto", "observed")))
        AssociationTest.__init__(self, tail)

    cdef dict chi_square_fields(self, double statistic, Py_ssize_t df, ScoreSummary summary):
        if statistic < 0:
            return {"statistic": statistic, "df": df, "status": INDEFINITE}
        log_pvalue, method = chi_square_tail(statistic, df, self.tail)
        return dict(pvalue_fields(log_pvalue, method + summary.note), statistic=statistic, df=df)


cdef class JointScore(ScoreTest):
    """JointScore(variance="auto", tail="contour")

    Tests all variants at once, with one degree of freedom for each independent one.
    `variance="observed"` is the published form, whose statistic can be negative.
    """

    options = ("variance", "tail")

    cdef dict compute(self, Analysis analysis):
        cdef bint observed = self.variance == "observed"
        cdef ScoreSummary summary = analysis.summary(observed)
        terms = _signed_terms(summary) if observed else _square_terms(summary)
        if len(terms) == 0:
            raise UntestableError(NO_VARIATION)
        return self.chi_square_fields(terms.sum(), len(terms), summary)


cdef object _square_terms(ScoreSummary summary):
    factor, pivots = pivoted_cholesky(summary.covariance, summary.reference, NO_VARIANCE)
    return solve_transposed(factor[:, pivots], summary.score[pivots]) ** 2


cdef object _signed_terms(ScoreSummary summary):
    scales = np.sqrt(np.maximum(summary.reference, 1e-300))
    values, vectors = eigendecomposition(summary.covariance / scales / scales[:, None])
    kept = np.abs(values) > NO_VARIANCE
    return product(vectors, summary.score / scales)[kept] ** 2 / values[kept]


cdef class Burden(ScoreTest):
    """Burden(weights="uniform", variance="auto", tail="contour")

    Tests the weighted count of minor alleles; on likelihoods, the variable collapse test.
    `weights` is "uniform", "beta", "wss", "log" or the per-allele weight of each variant.
    """

    cdef readonly object weights
    result_type = BurdenResult
    options = ("weights", "variance", "tail")

    def __init__(self, weights="uniform", variance="auto", tail="contour"):
        self.weights = check_weights(weights)
        ScoreTest.__init__(self, variance, tail)

    cdef dict compute(self, Analysis analysis):
        weights = variant_weights(self.weights, analysis.region, per_allele=True)
        cdef ScoreSummary summary = analysis.summary(self.variance == "observed")
        cdef double unit = weights.max()
        weights = weights / unit
        cdef double score = weights @ summary.score
        cdef double variance = weights @ product(summary.covariance, weights)
        if abs(variance) <= NO_VARIANCE * (weights**2 @ summary.reference):
            raise UntestableError(NO_VARIATION)
        fields = self.chi_square_fields(score * score / variance, 1, summary)
        if variance > 0:
            fields.update(beta=score / variance / unit, se=variance**-0.5 / unit)
        return fields
