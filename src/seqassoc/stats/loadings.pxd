from seqassoc.stats.sparse_rows cimport SparseRows


cdef class SparseLoadings:
    cdef object dense, mixing
    cdef SparseRows own  # the leading parts x columns


cdef object weighted_terms(loadings, weights, bint with_sum)
