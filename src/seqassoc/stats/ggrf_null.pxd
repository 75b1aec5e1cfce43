from seqassoc.stats.patterns cimport Patterns
from seqassoc.stats.significance cimport Significance
from seqassoc.stats.similarity cimport Similarity


cdef class PatternForm(Significance):
    cdef Patterns patterns
    cdef Similarity matrix
    cdef object sums  # of the residuals, by pattern
