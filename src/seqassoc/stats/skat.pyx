"""The sequence kernel association test (Wu and others, 2011)."""

import numpy as np

from seqassoc._arrays import one_of
from seqassoc.errors import NO_VARIATION, UntestableError
from seqassoc.stats.association import COMMON_OPTIONS
from seqassoc.stats.weights import check_weights, variant_weights

from seqassoc.stats.association cimport AssociationTest
from seqassoc.stats.linalg cimport eigenvalues
from seqassoc.stats.significance cimport sum_of_squares
from seqassoc.stats.summary cimport NO_VARIANCE, ScoreSummary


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
