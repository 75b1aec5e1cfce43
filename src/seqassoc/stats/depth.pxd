from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.region cimport Region


cdef class DepthModel:
    cdef NullModel null
    cdef Region region
    cdef object reads
    cdef object design  # covariates x samples
    cdef object inverses  # for each column, of their products weighted by information
    # Columns x samples:
    cdef object classes  # of depth
    cdef object deviations  # of the posterior from the prior means
    cdef object residuals, trend  # see _adjust and _frequency_trend
    cdef object cached_contributions
    # Columns x classes x outcomes of the reads:
    cdef object chances, moves, count_moves  # of the column, and of the count of minor alleles
    # Columns x classes:
    cdef object second, third  # central moments of a posterior mean
    cdef object shares  # of a genotype's variance that the reads reveal
    cdef object growth  # the share of a posterior mean's variance that follows the frequency
    cdef object sums  # of the residuals' powers, for each up to the fourth
    # By column:
    cdef object genotype_moments  # the second and third central ones
    cdef object carriers  # the information on the frequency, as a number of sure ones
    cdef object events  # the same, but a haploid one counts once
    cdef object contrasts  # how far depth differs with the trait
    cdef object are_dealt  # whether its posterior means count as fixed, and dealt out at random
    cdef object score, variances

    cdef object moment(self, int of_column, int of_count)
    cdef object total(self, int power, by_class)
    cdef object contributions(self)


cdef bint depth_is_related(NullModel null, evidence) except -1
cdef object by_sample(const unsigned char[:, ::1] classes, const double[:, :] by_class)
