from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.patterns cimport Patterns
from seqassoc.stats.similarity cimport Similarity


cdef tuple residual_spectrum(NullModel null, Patterns patterns, Similarity matrix)
