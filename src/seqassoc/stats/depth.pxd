from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.region cimport Region


cdef class DepthModel:
    cdef NullModel null
    cdef Region region
    cdef object reads
    # Columns x samples:
    cdef object classes  # of depth
    cdef object deviations  # of the posterior from the prior means
    cdef object residuals, trend  # see _adjust and _frequency_trend
    # Columns x classes x outcomes of the reads:
    cdef object chances, moves, count_moves  # of the column, and of the count of minor alleles
    # Columns x classes:
    cdef object shares  # of a genotype's variance that the reads reveal
    cdef object growth  # the share of a posterior mean's variance that follows the frequency
    cdef object sums  # of the residuals' powers, for each up to the fourth
    # By column:
    cdef object genotype_moments  # the second and third central ones
    cdef object carriers  # the information on the frequency, as a number of sure ones
    cdef object score, variances
    cdef object unshared  # the share of the variances that comes from the reads alone
    cdef double linkage  # 0 if the scores are independent, 1 if it doubles their sum's variance

    cdef object moment(self, int of_column, int of_count)
    cdef object total(self, int power, by_class)
    cdef object covariance(self)
    cdef object frequency_ratios(self, shared, with_counts)
    cdef object contrasts(self)
    cdef object events(self)
    cdef object are_dealt(self)
    cdef double widen(self, double log_pvalue) except? 1
    cdef object safe_variants(self)


cdef bint depth_is_related(NullModel null, evidence) except -1
