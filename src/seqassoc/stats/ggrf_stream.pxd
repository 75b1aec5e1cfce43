from seqassoc.stats.ggrf_kernels cimport Kernel
from seqassoc.stats.similarity cimport Similarity


cdef class Sketch:
    cdef Kernel kernel
    cdef bint centred
    cdef object counts, roots, constant, offsets
    cdef object diagonal, image  # of L, and L times the patterns' sums of residuals
    cdef object row_sums, row_squares  # of the kernel, weighted by the counts
    cdef double squared_norm
    cdef object basis, basis_image
    cdef object probes, probe_image  # the first probe is the constant

    cdef object shifted(self, image, x)
    cdef object scaled_times(self, x)
    cdef object free_of_constant(self, x)
    cdef tuple next_block(self, columns)
    cdef object projected(self, double gamma)
    cdef tuple grow(self, double gamma)
    cdef tuple split(self, inner, diagonal, images)
    cdef object diagonal_of(self, core)
    cdef Similarity form(self, double gamma, double ratio)
    cdef tuple remainder(self, double gamma, Similarity form, features, own, images)
    cdef tuple split_similarity(self)
    cdef double probe_error(self)
