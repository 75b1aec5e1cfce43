from seqassoc.stats.patterns cimport Patterns
from seqassoc.stats.sparse_rows cimport SparseRows


cdef class Similarity:
    cdef SparseRows features  # None: each pattern is a feature
    cdef object core, diagonal, counts
    cdef bint centred
    # If the above leave part of the matrix out, the sums of its eigenvalues' squares and cubes.
    cdef tuple remainder

    cdef object times(self, vector)
    cdef Similarity less_square(self, double gamma)
    cdef Similarity less_identity(self, double ratio)
    cdef _drop_constant(self)
    cdef _centre(self)


cdef object threshold_levels(SparseRows calls)
cdef SparseRows thresholds(SparseRows calls, levels)
cdef Similarity pattern_similarity(Patterns patterns, weights, double p, bint centred, levels)
