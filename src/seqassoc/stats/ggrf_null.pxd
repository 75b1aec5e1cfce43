from seqassoc.stats.leading cimport Leading
from seqassoc.stats.parts cimport Groups
from seqassoc.stats.patterns cimport Patterns
from seqassoc.stats.significance cimport Significance
from seqassoc.stats.similarity cimport Similarity


cdef class PatternForm(Significance):
    cdef Patterns patterns
    cdef Similarity matrix
    cdef object sums, squares  # of the residuals, by pattern
    cdef object values, multiplicities  # the eigenvalues under normality

    cdef Leading dominant_term(self, Groups groups)
