from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.region cimport Region


cdef class DepthModel:
    cdef NullModel null
    cdef Region region
    cdef object reads, frequencies, centres
    cdef object cumulants  # of a posterior mean: orders 2 to 4 x columns x classes of depth
    cdef object sums  # of (r - centre)^j: j up to 4 x its sign x columns x classes
    cdef object variances  # of the score

    cdef object covariance(self, adjusted)
    cdef tuple jumps(self)
    cdef object safe_variants(self)


cdef bint depth_is_related(NullModel null, evidence) except -1
