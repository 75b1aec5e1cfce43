from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.patterns cimport Patterns


cdef class Groups:
    cdef NullModel null
    cdef Patterns patterns  # None if each sample is a group
    cdef object counts
    cdef object cumulants  # the sums of the null model's
    cdef object basis  # the weighted means of the null model's

    cdef tuple trials(self, chosen, copies)
    cdef object within(self)


cdef class Parts:
    cdef object loadings  # columns x parts, as an array or as SparseLoadings
    cdef object skewness, step
    cdef object tables
    cdef object total  # the loadings of the sum of all residuals, or None
    # The leading parts stand for these groups, each repeated so many times.
    cdef object chosen, copies

    cdef tuple tail(self, str reduction, projection, weights, double threshold, double rough)
    cdef _set_laws(self, skewness, step, sizes, chances)
    cdef _set_group_laws(self, Groups groups)


cdef Parts group_parts(Groups groups, features, covariance, bint spare=*, bint inexact=*,
                       int spare_groups=*)
cdef bint sparse_is_quicker(Groups groups) except -1
cdef Parts sparse_parts(Groups groups)
