from seqassoc.stats.analysis cimport Analysis
from seqassoc.stats.significance cimport Significance


cdef class AssociationTest:
    cdef readonly str model, tail
    cdef readonly bint calibrate

    cdef Significance compute(self, Analysis analysis)
    cdef _fill(self, dict fields, Analysis analysis)


cdef bint flag(value, str name) except -1
cdef double share(value, str name, double most) except -1
