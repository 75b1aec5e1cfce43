from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.region cimport Region
from seqassoc.stats.summary cimport ScoreSummary


cdef class Analysis:
    cdef readonly NullModel null
    cdef readonly Region region
    cdef dict summaries

    cdef ScoreSummary summary(self, bint observed)


cdef class AssociationTest:
    cdef readonly str tail

    cdef dict compute(self, Analysis analysis)
