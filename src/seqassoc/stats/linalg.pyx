"""Dense linear algebra through SciPy's BLAS and LAPACK, without the GIL.

NumPy has a BLAS of its own, and two thread pools that take turns slow each other, so large
products go through here too. Fortran reads a row-major matrix as its transpose.
"""

import numpy as np

from scipy.linalg.cython_blas cimport dgemm, dsyrk, dtrsm
from scipy.linalg.cython_lapack cimport dgeqrf, dpstrf, dstevd, dsyevd, dsytrd


cdef class Operand:
    """A matrix in either memory order, as BLAS sees its transpose."""

    cdef const double[:, ::1] memory
    cdef double* data
    cdef char* transpose
    cdef int leading

    def __cinit__(self, matrix):
        cdef bint by_columns = matrix.flags.f_contiguous and not matrix.flags.c_contiguous
        self.memory = matrix.T if by_columns else np.ascontiguousarray(matrix)
        self.data = <double*>&self.memory[0, 0]
        self.transpose = b"T" if by_columns else b"N"
        self.leading = self.memory.shape[1]


cdef object product(a, b):
    """a @ b, where b may be a vector."""
    if b.ndim == 1:
        return product(a, b[:, None])[:, 0]
    cdef int rows = a.shape[0], inner = a.shape[1], columns = b.shape[1]
    if inner != b.shape[0]:
        raise ValueError("the matrices do not conform")
    if rows == 0 or inner == 0 or columns == 0:
        return np.zeros((rows, columns))
    result = np.empty((rows, columns))
    cdef double[:, ::1] out = result
    cdef Operand left = Operand(a), right = Operand(b)
    cdef double one = 1, zero = 0
    with nogil:
        dgemm(right.transpose, left.transpose, &columns, &rows, &inner, &one, right.data,
              &right.leading, left.data, &left.leading, &zero, &out[0, 0], &columns)
    return result


cdef object transpose_into(matrix, out):
    """A few rows at a time, since NumPy would fetch a line of cache for every value."""
    cdef Py_ssize_t first, step = len(matrix) + 1 if matrix.flags.f_contiguous else 128
    if matrix.shape[1] < 64:
        step *= 8
    for first in range(0, len(matrix), step):
        out[:, first:first + step] = matrix[first:first + step].T
    return out


cdef object gram(a):
    """a @ a.T"""
    cdef int size = a.shape[0], inner = a.shape[1]
    if size == 0 or inner == 0:
        return np.zeros((size, size))
    result = np.empty((size, size))
    cdef double[:, ::1] out = result
    cdef Operand rows = Operand(a)
    cdef char* transpose = b"T" if rows.transpose[0] == b"N" else b"N"
    cdef double one = 1, zero = 0
    with nogil:
        dsyrk(b"L", transpose, &size, &inner, &one, rows.data, &rows.leading, &zero, &out[0, 0],
              &size)
        mirror_upper(out)
    return result


cdef object weighted_gram(a, weights):
    """a @ diag(weights) @ a.T, scaling a few columns at a time while they are in cache."""
    cdef const double[:, ::1] rows = np.ascontiguousarray(a)
    cdef const double[::1] roots = np.sqrt(weights)
    cdef int size = rows.shape[0], width = 256, count
    if roots.shape[0] != rows.shape[1]:
        raise ValueError("the matrices do not conform")
    result = np.zeros((size, size))
    if size == 0:
        return result
    cdef double[:, ::1] out = result, block = np.empty((size, width))
    cdef double one = 1
    cdef Py_ssize_t step, first, i, j
    with nogil:
        for step in range((rows.shape[1] + width - 1) // width):
            first = step * width
            count = min(width, rows.shape[1] - first)
            for i in range(size):
                for j in range(count):
                    block[i, j] = rows[i, first + j] * roots[first + j]
            dsyrk(b"L", b"T", &size, &count, &one, &block[0, 0], &width, &one, &out[0, 0], &size)
        mirror_upper(out)
    return result


cdef object _solve_symmetric(double[:, ::1] matrix, char* job):
    cdef int size = matrix.shape[0], info = 0, reals = -1, integers = -1, integers_wanted
    cdef double reals_wanted
    result = np.empty(size)
    if size == 0:
        return result
    cdef double[::1] values = result
    dsyevd(job, b"L", &size, &matrix[0, 0], &size, &values[0], &reals_wanted, &reals,
           &integers_wanted, &integers, &info)
    reals, integers = <int>reals_wanted, integers_wanted
    cdef double[::1] real_work = np.empty(reals)
    cdef int[::1] integer_work = np.empty(integers, np.intc)
    with nogil:
        dsyevd(job, b"L", &size, &matrix[0, 0], &size, &values[0], &real_work[0], &reals,
               &integer_work[0], &integers, &info)
    if info != 0:
        raise ArithmeticError("an eigenvalue problem did not converge")
    return result


cdef object eigenvalues(symmetric):
    """In rising order. The matrix is overwritten."""
    return _solve_symmetric(np.ascontiguousarray(symmetric), b"N")


cdef tuple eigendecomposition(symmetric):
    """Eigenvalues in rising order, and the eigenvectors as rows."""
    vectors = np.array(symmetric, order="C")
    return _solve_symmetric(vectors, b"V"), vectors


cdef tuple leading_components(symmetric, double explained, double floor):
    """The fewest eigenvalues above `floor` that make up a share of all; vectors; shares."""
    values, vectors = eigendecomposition(symmetric)
    usable = values[values > floor][::-1]
    shares = usable / usable.sum()
    count = min(np.searchsorted(np.cumsum(shares), explained) + 1, len(usable))
    # Among equal eigenvalues, as those of singletons, rounding alone would choose the vectors.
    count = np.count_nonzero(usable >= (1 - 1e-9) * usable[:count].min(initial=np.inf))
    return usable[:count], vectors[::-1][:count], shares[:count]


cdef tuple tridiagonalise(symmetric):
    """The two diagonals after a rotation that leaves the first axis alone; it needs two rows."""
    cdef double[:, ::1] matrix = np.array(symmetric, order="C")
    cdef int size = matrix.shape[0], room = 32 * size, info
    diagonals = np.zeros((2, size))
    cdef double[:, ::1] out = diagonals
    cdef double[::1] reflectors = np.empty(size), work = np.empty(room)
    with nogil:
        dsytrd(b"L", &size, &matrix[0, 0], &size, &out[0, 0], &out[1, 0], &reflectors[0], &work[0],
               &room, &info)
    return diagonals[0], diagonals[1, :size - 1]


cdef tuple tridiagonal_spectrum(diagonal, beside, bint with_vectors):
    """Eigenvalues in rising order, and if wanted the first entry of each eigenvector."""
    cdef int size = len(diagonal), side = size if with_vectors else 1, info
    cdef int reals = 1 + 4 * side + side * side, integers = 3 + 5 * side
    values, vectors = np.array(diagonal), np.empty((side, side))
    cdef double[::1] value = values, off = np.append(beside, 0.0), real_work = np.empty(reals)
    cdef double[:, ::1] vector = vectors
    cdef int[::1] integer_work = np.empty(integers, np.intc)
    cdef char* job = b"V" if with_vectors else b"N"
    with nogil:
        dstevd(job, &size, &value[0], &off[0], &vector[0, 0], &side, &real_work[0], &reals,
               &integer_work[0], &integers, &info)
    if info != 0:
        raise ArithmeticError("an eigenvalue problem did not converge")
    return values, vectors[:, 0] if with_vectors else None


cdef tuple pivoted_cholesky(symmetric, reference, double tolerance):
    """(R, pivots) with R'R = symmetric; R has full row rank and R[:, pivots] is upper triangular.

    A column counts as dependent once its remainder is below tolerance * its reference value.
    """
    scales = np.sqrt(np.where(reference > 0, reference, np.inf))
    scaled = np.divide(symmetric, scales, order="C")
    scaled /= scales[:, None]
    cdef int size = len(scaled), rank = 0, info
    # LAPACK tests every pivot against the tolerance but the first.
    if size == 0 or scaled.diagonal().max() <= tolerance:
        return np.empty((0, size)), np.empty(0, np.intp)
    order = np.empty(size, np.intc)
    cdef double[:, ::1] matrix = scaled
    cdef int[::1] pivots = order
    cdef double[::1] work = np.empty(2 * size)
    with nogil:
        dpstrf(b"L", &size, &matrix[0, 0], &size, &pivots[0], &rank, &tolerance, &work[0], &info)
    result = np.zeros((rank, size))
    cdef double[:, ::1] factor = result
    cdef const double[::1] scale = np.where(reference > 0, scales, 0)
    cdef Py_ssize_t i, j
    with nogil:
        for i in range(rank):
            for j in range(i, size):
                factor[i, pivots[j] - 1] = matrix[i, j] * scale[pivots[j] - 1]
    return result, order[:rank].astype(np.intp) - 1


cdef object solve_transposed(upper, b):
    """The solution of upper.T @ x = b, where b may be a vector."""
    if b.ndim == 1:
        return solve_transposed(upper, b[:, None])[:, 0]
    result = np.array(b, order="C")
    cdef int size = b.shape[0], columns = b.shape[1]
    if upper.shape != (size, size):
        raise ValueError("the matrices do not conform")
    if size == 0 or columns == 0:
        return result
    cdef const double[:, ::1] triangle = np.ascontiguousarray(upper)
    cdef double[:, ::1] out = result
    cdef double one = 1
    with nogil:
        dtrsm(b"R", b"L", b"T", b"N", &columns, &size, &one, <double*>&triangle[0, 0], &size,
              &out[0, 0], &columns)
    return result


cdef object triangular_factor(tall):
    """The R of a QR decomposition."""
    transposed = np.array(tall.T, order="C")
    cdef double[:, ::1] matrix = transposed
    cdef int rows = tall.shape[0], columns = tall.shape[1], size = 64 * columns, info
    cdef double[::1] reflectors = np.empty(columns), work = np.empty(size)
    with nogil:
        dgeqrf(&rows, &columns, &matrix[0, 0], &rows, &reflectors[0], &work[0], &size, &info)
    return np.triu(transposed[:, :columns].T)
