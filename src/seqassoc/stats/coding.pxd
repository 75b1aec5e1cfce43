from seqassoc.stats.region cimport Region


cdef Region recode(Region region, str model)
cdef Region collapse(Region region, rare, bint alone)
cdef Region with_frequencies(Region region, frequencies)
