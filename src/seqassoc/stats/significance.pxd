from seqassoc.stats.analysis cimport Analysis
from seqassoc.stats.leading cimport Leading
from seqassoc.stats.parts cimport Parts

cdef double LEAST_LOG  # of a p-value whose quantile is sought
cdef Py_ssize_t FEW_VARIANTS  # for which drawing all scores is quick


cdef class Significance:
    cdef double statistic, df
    cdef double log_pvalue  # under the published null distribution
    cdef str method
    cdef dict fields  # what else goes into the result
    cdef Analysis analysis
    cdef double largest_checked  # the published p-value up to which it is calibrated
    cdef double crowded  # how far the statistic was already made to suit its published law

    cdef tuple calibrated(self)
    cdef tuple under_normality(self)
    cdef tuple under_own_laws(self)
    cdef tuple as_leading(self, Leading terms)


cdef class Sampled(Significance):
    cdef object project  # takes the score, or its loadings, to the terms of the statistic
    cdef object weights
    cdef str reduction
    cdef double threshold

    cdef object standard_terms(self)
    cdef tuple draw(self, Parts parts, terms)


cdef class SumOfSquares(Sampled):
    cdef object values, freedom
    cdef str tail
    cdef object directions  # if not None, gives the matrix that `project` multiplies by

    cdef fill(self, Analysis analysis, project, double statistic, values, freedom, str tail)


cdef SumOfSquares sum_of_squares(Analysis analysis, project, str tail)
cdef Significance whitened_squares(Analysis analysis, directions, str tail)
cdef Significance linear(Analysis analysis, weights, str tail)
cdef Significance cauchy(list components, weights, double cap=*)
cdef dict single_variants(Analysis analysis, columns, str tail)
