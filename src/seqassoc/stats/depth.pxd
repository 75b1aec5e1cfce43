from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.region cimport Region


cdef object depth_strata(NullModel null, evidence)
cdef object stratified_covariance(NullModel null, Region region, loadings, list strata)
