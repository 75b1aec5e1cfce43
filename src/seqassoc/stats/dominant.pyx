"""The part of a covariance that shapes the tail of a sum of squares.

Most variants of a gene are far rarer than its commonest, so most eigenvalues matter only through
their sum and their sum of squares. A pivoted Cholesky factor, stopped early, spans the others.
"""

import numpy as np

from seqassoc.stats.linalg cimport gram, pivoted_cholesky, product, solve_transposed

# Below this size the whole eigenproblem is as quick.
cdef Py_ssize_t SMALL = 80
# The factor stops at this share of the largest variance, or more if there are many large ones.
cdef double MINOR = 0.006
# The most that the rest may add to the sum of cubes. The error of p is about a tenth of this.
cdef double TOLERANCE = 2e-4
# From this size the tolerance grows, since a tail is then further from its largest eigenvalue's.
cdef double LARGE = 2000


cdef class Spectrum:
    cdef tuple with_rest(self, values, double scale):
        """Eigenvalues and their multiplicities, with the rest's times `scale`."""
        if self.rest_df == 0 or scale == 0:
            return values, np.ones(len(values))
        freedom = np.append(np.ones(len(values)), self.rest_df)
        return np.append(values, scale * self.rest_value), freedom


cdef Spectrum dominant_part(covariance):
    """A basis starts with the direction of the sum of all scores, and spans its image too."""
    cdef Spectrum self = Spectrum.__new__(Spectrum)
    cdef Py_ssize_t size = len(covariance)
    self.matrix = covariance
    variances = covariance.diagonal()
    if size < SMALL or not variances.max() > 0:
        return self
    cdef double largest = variances.max(), squares = np.vdot(covariance, covariance)
    cdef double share = MINOR * max(np.linalg.norm(variances) / (2 * largest), 1)
    cdef bint is_linked = squares > 2 * (variances @ variances)
    if not is_linked and (variances > share * largest).sum() > 0.6 * size:
        return self
    rows = pivoted_cholesky(covariance, np.full(size, largest), share)[0]
    if not 0 < len(rows) <= 0.6 * size:
        return self

    basis = _orthonormal(rows, covariance)
    matrix = product(product(basis, covariance), basis.T)
    cdef double total = variances.sum() - matrix.trace()
    squares -= np.vdot(matrix, matrix)
    # Below these, the two differences are rounding error.
    if total > 1e-12 * variances.sum():
        squares = max(squares, total**2 / (size - len(basis)))
        allowed = TOLERANCE * max(size / LARGE, 1) ** 2 * np.vdot(product(matrix, matrix), matrix)
        if squares**3 > allowed**2 and squares * _largest_left(covariance, basis) > allowed:
            return self
        self.rest_value, self.rest_df = squares / total, total**2 / squares
    self.basis, self.matrix = basis, matrix
    return self


cdef object _orthonormal(rows, covariance):
    rows = np.vstack([covariance.sum(axis=0), rows])
    reference = np.einsum("ij,ij->i", rows, rows)
    rows -= rows.mean(axis=1, keepdims=True)
    factor, pivots = pivoted_cholesky(gram(rows), reference, 1e-7)
    others = solve_transposed(factor[:, pivots], rows[pivots])
    return np.vstack([np.full(len(covariance), len(covariance) ** -0.5), others])


cdef double _largest_left(covariance, basis):
    """Nearly the largest eigenvalue outside the basis, by power iteration."""
    image = np.random.default_rng(1).random(len(covariance))
    for _ in range(6):
        vector = image - product(basis.T, product(basis, image))
        vector /= max(np.linalg.norm(vector), 1e-300)
        image = product(covariance, vector)
    return vector @ image
