# Dense linear algebra on float64 NumPy matrices. Each routine releases the GIL.

cdef object product(a, b)
cdef object transpose_into(matrix, out)
cdef object gram(a)
cdef object weighted_gram(a, weights)
cdef object eigenvalues(symmetric)
cdef tuple eigendecomposition(symmetric)
cdef tuple leading_components(symmetric, double explained, double floor)
cdef tuple tridiagonalise(symmetric)
cdef tuple tridiagonal_spectrum(diagonal, beside, bint with_vectors)
cdef tuple pivoted_cholesky(symmetric, reference, double tolerance)
cdef object solve_transposed(upper, b)
cdef object triangular_factor(tall)


cdef inline void mirror_upper(double[:, ::1] matrix) noexcept nogil:
    cdef Py_ssize_t i, j
    for i in range(matrix.shape[0]):
        for j in range(i):
            matrix[i, j] = matrix[j, i]
