from seqassoc.stats.depth_covariance cimport DepthCovariance
from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.region cimport Region

cdef double NO_VARIANCE  # as a share of the reference


cdef class ScoreSummary:
    # U times `unit` and V times its square, which leaves the trait's variance out of V.
    cdef readonly object score, covariance
    cdef readonly double unit
    # The covariance's diagonal before covariates are removed; far below it lies rounding error.
    cdef readonly object reference
    cdef readonly object loadings  # G'WB, for the null model's basis B

    cdef ScoreSummary part(self, columns, dict shared)
    cdef tuple along(self, directions)
    cdef object standardisers(self)


cdef ScoreSummary summarise(NullModel null, Region region, dict shared)
cdef ScoreSummary with_observed_information(ScoreSummary usual, NullModel null, Region region)
cdef ScoreSummary with_random_reads(NullModel null, Region region, DepthCovariance fitted)
