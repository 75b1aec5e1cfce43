"""GGRF's N x N matrices, held as F core F' - diag(diagonal), with F a function of the pattern.

In general F has one indicator per pattern. For p = 1 on hard calls it can be far narrower, since
|a - b| is the sum over t = 1, 2 of ([a >= t] - [b >= t])^2.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t

from seqassoc cimport cython_api as kernels
from seqassoc.stats.linalg cimport gram, product
from seqassoc.stats.sparse_rows cimport sparse_rows


cdef class Similarity:
    cdef object times(self, vector):
        """F core F' on the patterns, times a vector with one value per pattern."""
        if self.features is None:
            return product(self.core, vector)
        inner = product(self.core, self.features.transposed_times(vector[:, None]))
        return self.features.times(inner)[:, 0]

    cdef _centre(self):
        """Takes row and column means out of F core F'."""
        shares = self.counts / self.counts.sum()
        if self.features is not None:
            shares = self.features.transposed_times(shares[:, None])[:, 0]
        shift = product(self.core, shares)
        # The constant is the sum of all the indicators, or else the first feature.
        constant = slice(None) if self.features is None else slice(1)
        shift[constant] -= shift @ shares / 2
        self.core[constant] -= shift
        self.core[:, constant] -= shift[:, None]
        self.centred = True
        if self.features is None:
            self.diagonal = self.core.diagonal().copy()
        else:
            self.diagonal = self.features.quadratic_forms(self.core)

    cdef Similarity less_square(self, double gamma):
        """S - gamma S^2, but for terms with a constant factor, which the intercept removes."""
        cdef Similarity result = Similarity.__new__(Similarity)
        core, d = self.core, self.diagonal
        result.diagonal = d + gamma * d * d
        result.counts, result.centred = self.counts, self.centred
        if self.features is None:
            result.core = gram(core * np.sqrt(self.counts))
            result.core *= -gamma
            result.core += core * ((0.5 + gamma * d) + (0.5 + gamma * d)[:, None])
            result._drop_constant()
            return result

        square = product(core, product(self.features.weighted_gram(self.counts), core))
        result.core, result.features = (1 + 2 * gamma * d[0]) * core - gamma * square, self.features
        if self.centred:
            result.core = np.block([[result.core, gamma * core], [gamma * core, 0 * core]])
            result.features = _append_scaled(self.features, d - d[0])
        result._drop_constant()
        return result

    cdef Similarity less_identity(self, double ratio):
        """S - ratio I, likewise."""
        cdef Similarity result = Similarity.__new__(Similarity)
        result.core, result.features = self.core.copy(), self.features
        result.diagonal = self.diagonal + ratio
        result.counts, result.centred = self.counts, self.centred
        result._drop_constant()
        return result

    cdef _drop_constant(self):
        if self.features is None:
            self.core -= self.core[0].copy()
            self.core -= self.core[:, :1].copy()
        else:
            self.core[0] = self.core[:, 0] = 0


cdef SparseRows _append_scaled(SparseRows rows, const double[::1] scales):
    """[rows, diag(scales) rows]"""
    columns, values = np.empty(2 * rows.value.shape[0], np.int32), np.empty(2 * rows.value.shape[0])
    cdef int32_t[::1] column = columns
    cdef double[::1] value = values
    cdef Py_ssize_t i, e, first, last
    with nogil:
        for i in range(rows.rows):
            first, last = rows.start[i], rows.start[i + 1]
            for e in range(first, last):
                column[first + e], value[first + e] = rows.column[e], rows.value[e]
                column[last + e] = rows.columns + rows.column[e]
                value[last + e] = scales[i] * rows.value[e]
    return sparse_rows(2 * np.asarray(rows.start), columns, values, 2 * rows.columns)


cdef SparseRows thresholds(SparseRows calls, levels):
    """A constant, then [g >= 1] up to [g >= levels] for each variant."""
    cdef const Py_ssize_t[::1] offset = 1 + np.cumsum(levels) - levels
    size = calls.rows + int(np.sum(calls.value))
    starts, columns = np.zeros(calls.rows + 1, np.int64), np.zeros(size, np.int32)
    cdef int64_t[::1] start = starts
    cdef int32_t[::1] column = columns
    cdef Py_ssize_t i, e, level, used = 0
    with nogil:
        for i in range(calls.rows):
            used += 1
            for e in range(calls.start[i], calls.start[i + 1]):
                for level in range(<Py_ssize_t>calls.value[e]):
                    column[used] = offset[calls.column[e]] + level
                    used += 1
            start[i + 1] = used
    return sparse_rows(starts, columns, np.ones(size), 1 + levels.sum())


cdef object _threshold_core(weights, double bound):
    """The core that gives bound - w'x - w'y + 2 x' diag(w) y on the features (1, x) and (1, y)."""
    core = np.diag(np.concatenate(([bound], 2 * weights)))
    core[0, 1:] = core[1:, 0] = -weights
    return core


cdef object _pattern_core(SparseRows rows, const double[::1] weights, double p, double bound):
    cdef kernels.seqassoc_sparse matrix = [
        rows.rows, rows.columns, &rows.start[0], &rows.column[0], &rows.value[0]
    ]
    cdef double[::1] distances = np.empty(rows.rows * (rows.rows - 1) // 2)
    result = np.empty((rows.rows, rows.rows))
    cdef double[:, ::1] core = result
    cdef Py_ssize_t i, j, pair = 0
    with nogil:
        kernels.check(kernels.pdist_sparse(&matrix, p, &weights[0], &distances[0]))
        for i in range(rows.rows):
            core[i, i] = bound
            for j in range(i + 1, rows.rows):
                core[i, j] = core[j, i] = bound - distances[pair]
                pair += 1
    return result


cdef object threshold_levels(SparseRows calls):
    """How many thresholds each variant has."""
    levels = np.ones(calls.columns, np.intp)
    levels[np.asarray(calls.column)[np.asarray(calls.value) == 2]] = 2
    return levels


cdef Similarity pattern_similarity(Patterns patterns, weights, double p, bint centred, levels):
    """The similarity S for weights that sum to 1, which puts the largest distance at 2.

    With `levels` it takes the narrow form.
    """
    cdef SparseRows calls = patterns.genotypes
    cdef Similarity self = Similarity.__new__(Similarity)
    self.counts, self.diagonal = patterns.counts, np.full(calls.rows, 2.0)
    if levels is not None:
        self.features = thresholds(calls, levels)
        self.core = _threshold_core(np.repeat(weights, levels), 2)
    else:
        self.core = _pattern_core(calls, weights, p, 2)
    if centred:
        self._centre()
    return self
