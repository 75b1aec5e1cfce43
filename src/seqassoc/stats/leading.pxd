from seqassoc.stats.parts cimport Groups, Parts


cdef double SPREAD


cdef class Leading:
    cdef Groups groups
    cdef object features, covariance
    cdef object shares  # each group's squared length

    cdef bint is_nearly_normal(self, values, freedom, double q, double pvalue) except -1
    cdef bint dwarfs(self, left, double rest_squares, double log_pvalue) except -1
    cdef Parts parts(self)


cdef Leading leading(Groups groups, features)
cdef bint is_nearly_normal(Groups groups, features, shares, values, freedom, double q,
                           double pvalue) except -1
