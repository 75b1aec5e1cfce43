from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.region cimport Region


cdef class DepthModel:
    cdef NullModel null
    cdef Region region
    cdef object reads, frequencies
    cdef object residuals  # columns x samples
    cdef object cumulants  # of a posterior mean: orders 2 to 4 x columns x classes of depth
    cdef object sums  # of the residuals' powers j: j up to 4 x its sign x columns x classes
    cdef object variances  # of the score

    cdef object score(self)
    cdef object covariance(self, adjusted)
    cdef tuple jumps(self)
    cdef object safe_variants(self)


cdef bint depth_is_related(NullModel null, evidence) except -1
