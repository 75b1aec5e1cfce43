"""Replaces many weighted points by a few with the same moments."""

import numpy as np

from seqassoc.stats.linalg cimport eigendecomposition


cdef Py_ssize_t _fill_jacobi(const double[::1] x, const double[::1] mass, double[:, ::1] jacobi,
                             double[::1] previous, double[::1] current) noexcept nogil:
    """Stieltjes' recurrence for the orthogonal polynomials; returns how many exist."""
    cdef Py_ssize_t i, degree
    cdef double norm, moment, bulk, ratio = 0, last_norm = 1
    for degree in range(jacobi.shape[0]):
        norm = moment = bulk = 0
        for i in range(x.shape[0]):
            norm += mass[i] * current[i] * current[i]
            moment += mass[i] * current[i] * current[i] * x[i]
            bulk += abs(mass[i]) * current[i] * current[i]
        # Stop when the points are used up, or negative masses have cancelled the digits.
        if norm <= 1e-14 * last_norm or norm <= 1e-9 * bulk:
            return degree
        if degree > 0:
            ratio = norm / last_norm
            jacobi[degree, degree - 1] = jacobi[degree - 1, degree] = ratio**0.5
        jacobi[degree, degree], last_norm = moment / norm, norm
        for i in range(x.shape[0]):
            previous[i], current[i] = (
                current[i], (x[i] - moment / norm) * current[i] - ratio * previous[i]
            )
    return jacobi.shape[0]


cdef tuple gauss_rule(points, masses, int most_nodes):
    """Nodes and positive masses, exact to degree 2 * nodes - 1.

    Some of the given masses may be negative, which can leave room for fewer nodes.
    """
    low, high = points.min(), points.max()
    if low == high:
        return points[:1], masses.sum(keepdims=True)
    middle, radius = (low + high) / 2, (high - low) / 2
    matrix = np.zeros((most_nodes, most_nodes))
    cdef const double[::1] x = (points - middle) / radius, mass = masses
    cdef double[:, ::1] jacobi = matrix
    cdef double[::1] previous = np.zeros(len(points)), current = np.ones(len(points))
    cdef Py_ssize_t size
    with nogil:
        size = _fill_jacobi(x, mass, jacobi, previous, current)
    while True:
        nodes, vectors = eigendecomposition(matrix[:size, :size])
        # Negative masses can push a node a little way past a heavy point at the end.
        if size <= 1 or np.abs(nodes).max() <= 1.05:
            return middle + radius * nodes, masses.sum() * vectors[:, :1].ravel() ** 2
        size -= 1
