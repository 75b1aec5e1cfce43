from seqassoc.stats.analysis cimport Analysis
from seqassoc.stats.significance cimport Significance


cdef Significance skat(Analysis analysis, weights, str tail)
