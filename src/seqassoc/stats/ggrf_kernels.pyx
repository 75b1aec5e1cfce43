"""GGRF's similarity between patterns as an operator: offsets[a] + offsets[b] + K[a, b]."""

import numpy as np
from scipy.sparse import csr_array

from seqassoc.distance import cdist

from cpython.exc cimport PyErr_CheckSignals

from seqassoc.stats.linalg cimport product

# A tile of 8 MB is multiplied while it is still in cache.
cdef Py_ssize_t TILE = 1024


cdef class Kernel:
    cdef tuple times(self, x, counts):
        """K x, and unless `counts` is None, the squares of K's entries times its two columns."""
        raise NotImplementedError


cdef class _Distances(Kernel):
    cdef list blocks
    cdef object weights
    cdef double p

    cdef tuple times(self, x, counts):
        result, squares = np.zeros(x.shape), np.zeros((len(x), 2))
        for j, (rows, left) in enumerate(self.blocks):
            for columns, right in self.blocks[j:]:
                PyErr_CheckSignals()
                tile = cdist(left, right, self.p, self.weights)
                sides = [(rows, columns, tile), (columns, rows, tile.T)][:1 + (rows != columns)]
                for own, other, side in sides:
                    result[own] -= product(side, x[other])
                if counts is not None:
                    np.square(tile, out=tile)
                    for own, other, side in sides:
                        squares[own] += product(side, counts[other])
        return result, squares


cdef Kernel distance_kernel(SparseRows genotypes, weights, double p):
    cdef _Distances self = _Distances.__new__(_Distances)
    shape = genotypes.rows, genotypes.columns
    arrays = np.asarray(genotypes.value), np.asarray(genotypes.column), np.asarray(genotypes.start)
    rows = csr_array(arrays, shape)
    if rows.nnz > 0.1 * shape[0] * shape[1]:
        rows = rows.toarray()
    slices = [slice(start, start + TILE) for start in range(0, shape[0], TILE)]
    self.blocks, self.weights, self.p = [(part, rows[part]) for part in slices], weights, p
    self.offsets, self.diagonal = np.ones(shape[0]), np.zeros(shape[0])
    return self


cdef class _Thresholds(Kernel):
    cdef SparseRows features
    cdef object weights

    cdef tuple times(self, x, counts):
        result = self.features.times(self.weights[:, None] * self.features.transposed_times(x))
        if counts is None:
            return result, None
        return result, np.stack([self.squares(column.copy()) for column in counts.T], axis=1)

    cdef object squares(self, counts):
        inner = self.features.weighted_gram(counts)
        inner *= self.weights
        inner *= self.weights[:, None]
        return self.features.quadratic_forms(inner)


cdef Kernel threshold_kernel(SparseRows thresholds, weights):
    """For p = 1. `weights` has a value for each of the thresholds, and 0 for their constant."""
    cdef _Thresholds self = _Thresholds.__new__(_Thresholds)
    self.features, self.weights = thresholds, 2 * weights
    self.diagonal = thresholds.times(self.weights[:, None])[:, 0]
    self.offsets = 1 - self.diagonal / 2
    return self
