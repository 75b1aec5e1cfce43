cdef enum:
    # The columns of `cumulants`.
    SECOND, THIRD, FOURTH, SECOND_SQUARED, SECOND_BY_STEP


cdef class NullModel:
    cdef readonly str family
    cdef readonly Py_ssize_t n_samples, rank
    cdef readonly double dispersion
    cdef readonly object fitted, residuals, weights, coefficients, index
    cdef readonly tuple covariate_names, dropped_covariates
    # Equal for Gaussian models that are known to have the same samples and covariates.
    cdef public object design
    # Samples x rank, with a constant first column and basis' diag(weights) basis = I.
    cdef object basis
    cdef double residual_squares
    cdef object cached_totals, cached_columns
    # Unless the family is Gaussian, a residual is step x (a count less its mean), and the count's
    # variance is its mean x (1 + excess).
    cdef object step, excess
    cdef object cached_cumulants
    cdef double dispersion_error  # half the relative variance of a fitted overdispersion, or 0
    cdef NullModel cached_working
    cdef bint needs_no_change
    cdef str note  # how this model differs from the one that was fitted

    cdef object score_columns(self)
    cdef object weight_totals(self)
    cdef object cumulants(self, samples)
    cdef object total_cumulants(self)
    cdef NullModel working(self)
    cdef NullModel _with_residuals(self, residuals, weights, basis, str note)
