from seqassoc.stats.depth_covariance cimport DepthCovariance


cdef tuple uncrowded(terms, project, DepthCovariance fitted)
