from seqassoc.stats.sparse_rows cimport SparseRows


cdef class Kernel:
    cdef object offsets, diagonal

    cdef tuple times(self, x, counts)


cdef Kernel distance_kernel(SparseRows genotypes, weights, double p)
cdef Kernel threshold_kernel(SparseRows thresholds, weights)
