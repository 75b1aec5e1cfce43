cdef class NullModel:
    cdef readonly str family
    cdef readonly Py_ssize_t n_samples, rank
    cdef readonly double dispersion
    cdef readonly object fitted, residuals, weights, coefficients, index
    cdef readonly tuple covariate_names, dropped_covariates
    # Samples x rank, with a constant first column and basis' diag(weights) basis = I.
    cdef object basis
    cdef double residual_squares
    cdef object cached_totals

    cdef object weight_totals(self)
