from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.region cimport Region


cdef class DepthModel:
    cdef NullModel null
    cdef Region region
    cdef object reads, frequencies
    cdef object deviations  # of the posterior from the prior means
    cdef object residuals, trend  # columns x samples; see _adjust and _frequency_trend
    cdef object cumulants  # of a posterior mean: orders 2 to 4 x columns x classes of depth
    cdef object sums  # of the residuals' powers j: j up to 4 x columns x classes
    cdef object variances  # of the score
    cdef object unshared  # the share of them that comes from the reads and not the genotypes

    cdef object by_sample(self, by_class)
    cdef object score(self)
    cdef object covariance(self)
    cdef tuple laws(self)
    cdef double widen(self, double log_pvalue) except? 1
    cdef object safe_variants(self)


cdef bint depth_is_related(NullModel null, evidence) except -1
