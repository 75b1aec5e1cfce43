from seqassoc.stats.depth cimport DepthModel
from seqassoc.stats.depth_covariance cimport DepthCovariance
from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.parts cimport Groups, Parts
from seqassoc.stats.region cimport Region
from seqassoc.stats.summary cimport ScoreSummary


cdef class Analysis:
    cdef readonly NullModel null
    cdef readonly Region region
    # Only functions that are linear in the posterior means have a mean that depth does not move.
    cdef bint linear_only
    cdef str note  # how this analysis differs from the one asked for
    cdef dict cache
    cdef Analysis whole

    cdef bint depth_matters(self) except -1
    cdef bint is_normal(self) except -1
    cdef DepthModel depth(self)
    cdef DepthCovariance depth_covariance(self)
    cdef dict shared(self)
    cdef ScoreSummary summary(self, bint observed=*)
    cdef Groups groups(self)
    cdef check_drawable(self)
    cdef Parts parts(self)
    cdef Groups sparse_groups(self)
    cdef Parts lean_parts(self)
    cdef Analysis on(self, Region region)
    cdef Analysis recoded(self, str model)
    cdef Analysis working(self)
