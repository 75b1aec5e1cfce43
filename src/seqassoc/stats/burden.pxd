from seqassoc.stats.analysis cimport Analysis
from seqassoc.stats.significance cimport Significance


cdef object term_weights(Analysis analysis, weights)
cdef Significance burden(Analysis analysis, weights, str tail)
