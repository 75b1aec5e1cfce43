"""Score tests with the observed information (Xu, 2023), which can be indefinite."""

import numpy as np

from seqassoc._arrays import one_of
from seqassoc.errors import NO_VARIATION, UntestableError

from seqassoc.stats.linalg cimport eigendecomposition, product
from seqassoc.stats.summary cimport NO_VARIANCE, ScoreSummary
from seqassoc.stats.tails cimport chi_square_tail

INDEFINITE = "the observed information is not positive definite"


cdef class ScoreTest(AssociationTest):
    """`variance="observed"` gives the published test, which is not calibrated."""

    def __init__(self, variance="auto", **common):
        self.variance = str(one_of(variance, "variance", ("auto", "observed")))
        AssociationTest.__init__(self, **common)
        self.calibrate &= variance == "auto"


cdef Significance observed_squares(Analysis analysis, directions, str tail):
    """The joint test of the rows of `directions` times the score, or of the score if None."""
    cdef ScoreSummary summary = analysis.summary(True)
    score, covariance, reference = summary.along(directions)
    scales = np.sqrt(np.maximum(reference, 1e-300))
    values, vectors = eigendecomposition(covariance / scales / scales[:, None])
    kept = np.abs(values) > NO_VARIANCE
    if not kept.any():
        raise UntestableError(NO_VARIATION)
    cdef Significance result = Significance()
    result.statistic = (product(vectors, score / scales)[kept] ** 2 / values[kept]).sum()
    result.df = kept.sum()
    if result.statistic < 0:
        result.fields = {"status": INDEFINITE}
        return result
    result.log_pvalue, result.method = chi_square_tail(result.statistic, result.df, tail)
    if len(score) == 1 and covariance.item() > 0:
        result.fields = {"beta": score.item() / covariance.item(), "se": covariance.item() ** -0.5}
    return result
