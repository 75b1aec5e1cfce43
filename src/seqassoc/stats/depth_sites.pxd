from seqassoc.stats.depth cimport DepthModel


cdef object safe_variants(DepthModel depth)
