"""The two ways to turn a smoothed functional eigenproblem into a symmetric matrix one.

For a smoothing parameter, each class has a matrix T (variants x dimensions) such that the curves
are T u at the variants, for the eigenvectors u of T'VT.
"""

import numpy as np

from libc.math cimport hypot, sqrt

from seqassoc.stats.linalg cimport product

cdef Py_ssize_t MAX_HARMONICS = 100


def unit_positions(positions):
    """Positions in (0, 1). The ends lie one mean gap apart when the interval is wrapped round."""
    span = np.ptp(positions)
    share = (positions - positions.min()) / span if span > 0 else np.full(len(positions), 0.5)
    return (share * (len(positions) - 1) + 0.5) / len(positions)


cdef class FourierBasis:
    """About half as many functions as variants, unless `size` is given."""

    cdef object functions, roughness, covariance

    def __cinit__(self, t, covariance, size):
        if size is None:
            size = 2 * min((len(t) + 3) // 4, MAX_HARMONICS) + 1
        harmonics = (np.arange(size) + 1) // 2
        # Powers of a rotation cost a multiplication each, far less than a sine and a cosine.
        turns = np.cumprod(np.tile(np.exp(2j * np.pi * t)[:, None], size // 2), axis=1)
        self.functions = np.hstack([np.ones((len(t), 1)), 2**0.5 * turns.view(float)[:, :size - 1]])
        self.roughness = (2 * np.pi * harmonics) ** 4
        self.covariance = product(self.functions.T, product(covariance, self.functions))

    def reduce(self, double smoothing):
        """T'VT"""
        damping = (1 + smoothing * self.roughness) ** -0.5
        return damping * self.covariance * damping[:, None]

    def curves(self, double smoothing, vectors):
        """T @ vectors"""
        return product(self.functions * (1 + smoothing * self.roughness) ** -0.5, vectors)


cdef class DiscreteBasis:
    """One value of the curve at each distinct position, which tied variants share."""

    cdef object knots, knot_of, masses, covariance

    def __cinit__(self, t, covariance, size):
        order = np.argsort(t, kind="stable")
        self.knots, self.knot_of, counts = np.unique(t, return_inverse=True, return_counts=True)
        first = np.cumsum(counts) - counts
        self.masses = counts / len(t)
        by_row = np.add.reduceat(covariance[order], first)
        self.covariance = np.add.reduceat(by_row.T[order], first)

    def reduce(self, double smoothing):
        band = _penalty_factor(self.knots, self.masses, smoothing)
        half = _solve_banded(band, self.covariance, True)
        return _solve_banded(band, half.T, True)

    def curves(self, double smoothing, vectors):
        band = _penalty_factor(self.knots, self.masses, smoothing)
        return _solve_banded(band, vectors, False)[self.knot_of]


cdef object _penalty_factor(const double[::1] t, masses, double smoothing):
    """The three diagonals of the upper triangular R with R'R = diag(masses) + smoothing D'D.

    D takes second divided differences, weighted so that |Db|^2 approximates the integral of b''^2.
    Neighbouring bases in a long region make D'D too ill-conditioned to form, so D's rows are
    rotated into R one at a time.
    """
    result = np.zeros((t.shape[0], 3))
    result[:, 0] = np.sqrt(masses)
    cdef double[:, ::1] band = result
    cdef double left, right, scale, cosine, sine, length
    cdef double row[3]
    cdef Py_ssize_t first, i, j
    with nogil:
        for first in range(t.shape[0] - 2):
            left, right = t[first + 1] - t[first], t[first + 2] - t[first + 1]
            scale = sqrt(2 * smoothing / (left + right))
            row[0], row[1], row[2] = scale / left, -scale / left - scale / right, scale / right
            for i in range(first, first + 3):
                length = hypot(band[i, 0], row[0])
                cosine, sine, band[i, 0] = band[i, 0] / length, row[0] / length, length
                for j in range(1, 3):
                    band[i, j], row[j - 1] = (
                        cosine * band[i, j] + sine * row[j], cosine * row[j] - sine * band[i, j]
                    )
                row[2] = 0
    return result


cdef object _solve_banded(const double[:, ::1] band, right_side, bint transposed):
    """Solves R'x = b or Rx = b, a whole row of x at a time."""
    result = np.array(right_side, order="C")
    cdef double[:, ::1] x = result
    cdef Py_ssize_t size = x.shape[0], step, i, gap, other, j
    cdef double entry
    with nogil:
        for step in range(size):
            i = step if transposed else size - 1 - step
            for gap in range(1, min(step, 2) + 1):
                other = i - gap if transposed else i + gap
                entry = band[min(i, other), gap]
                for j in range(x.shape[1]):
                    x[i, j] -= entry * x[other, j]
            entry = 1 / band[i, 0]
            for j in range(x.shape[1]):
                x[i, j] *= entry
    return result


BASES = {"fourier": FourierBasis, "discrete": DiscreteBasis}
