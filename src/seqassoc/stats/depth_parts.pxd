from seqassoc.stats.depth_covariance cimport DepthCovariance
from seqassoc.stats.parts cimport Parts


cdef Parts depth_parts(DepthCovariance fitted)
