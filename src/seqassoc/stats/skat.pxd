from seqassoc.stats.analysis cimport Analysis
from seqassoc.stats.dominant cimport Spectrum
from seqassoc.stats.leading cimport Leading
from seqassoc.stats.significance cimport SumOfSquares
from seqassoc.stats.sparse_rows cimport SparseRows


cdef class SkatSum(SumOfSquares):
    cdef object variant_weights  # the largest is 1
    cdef Spectrum spectrum
    cdef tuple key  # under which its slow steps are kept

    cdef SparseRows weighted_genotypes(self)
    cdef bint is_normal_at(self, double q, double pvalue) except -1
    cdef tuple leading_terms(self, Py_ssize_t most, double log_pvalue)
    cdef bint may_lead(self, double log_pvalue) except -1
    cdef Leading commonest(self)


cdef SkatSum skat(Analysis analysis, weights, str tail)
