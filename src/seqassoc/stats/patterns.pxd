from seqassoc.stats.sparse_rows cimport SparseRows


cdef class Patterns:
    cdef SparseRows genotypes  # one row per pattern
    cdef object counts
    cdef object samples, pattern_of  # the listed samples, and the pattern of each
    cdef bint has_rest  # whether the samples not listed make up pattern 0

    cdef object sums(self, values)


cdef Patterns find_patterns(Py_ssize_t n_samples, carriers, SparseRows rows, apart)
