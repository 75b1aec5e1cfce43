# Dense linear algebra on float64 NumPy matrices. Each routine releases the GIL.

cdef object product(a, b)
cdef object gram(a)
cdef object eigenvalues(symmetric)
cdef tuple eigendecomposition(symmetric)
cdef tuple pivoted_cholesky(symmetric, reference, double tolerance)
cdef object solve_transposed(upper, b)
cdef object triangular_factor(tall)
