from seqassoc.stats.depth cimport DepthModel
from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.region cimport Region

cdef double NO_VARIANCE  # as a share of the reference


cdef class ScoreSummary:
    cdef readonly object score, covariance
    # The covariance's diagonal before covariates are removed; far below it lies rounding error.
    cdef readonly object reference
    cdef readonly object loadings  # G'WB, for the null model's basis B

    cdef ScoreSummary part(self, columns)
    cdef tuple along(self, directions)
    cdef object standardisers(self)


cdef ScoreSummary summarise(NullModel null, Region region, bint observed, DepthModel depth)
