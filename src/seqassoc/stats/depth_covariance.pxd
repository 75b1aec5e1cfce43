from seqassoc.stats.depth cimport DepthModel


cdef class DepthCovariance:
    cdef DepthModel depth
    cdef object matrix
    cdef object unshared  # the share of each variance that comes from the reads alone
    cdef double linkage  # 0 if the scores are independent, 1 if it doubles their sum's variance

    cdef double widen(self, double log_pvalue) except? 1
