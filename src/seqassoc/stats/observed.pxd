from seqassoc.stats.analysis cimport Analysis
from seqassoc.stats.association cimport AssociationTest
from seqassoc.stats.significance cimport Significance


cdef class ScoreTest(AssociationTest):
    cdef readonly str variance


cdef Significance observed_squares(Analysis analysis, directions, str tail)
