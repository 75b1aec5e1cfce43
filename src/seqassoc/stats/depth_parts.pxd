from seqassoc.stats.depth cimport DepthModel
from seqassoc.stats.parts cimport Parts


cdef Parts depth_parts(DepthModel depth, covariance)
