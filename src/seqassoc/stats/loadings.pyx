"""How scores depend on the parts that are drawn: by an array, or by a mostly sparse matrix."""

import numpy as np

from seqassoc.stats.linalg cimport product


cdef class SparseLoadings:
    """dense @ mixing + own', for rare variants: their own groups, less what the covariates fit."""

    def __cinit__(self, dense, mixing, SparseRows own not None):
        self.dense, self.mixing, self.own = dense, mixing, own

    @property
    def shape(self):
        return len(self.dense), self.mixing.shape[1]

    def __truediv__(self, double unit):
        return weighted_terms(self, np.full(len(self.dense), 1 / unit), False)


cdef object weighted_terms(loadings, weights, bint with_sum):
    """The loadings of each column times its weight, and if asked for, of the sum of those."""
    if not isinstance(loadings, SparseLoadings):
        terms = loadings * weights[:, None]
        return np.vstack([terms, terms.sum(axis=0)]) if with_sum else terms
    cdef SparseLoadings given = loadings
    cdef SparseRows own = given.own.times_columns(weights)
    dense, mixing = given.dense * weights[:, None], given.mixing
    if with_sum:
        total = product(mixing.T, dense.sum(axis=0))
        total[:own.rows] += given.own.times(weights[:, None])[:, 0]
        dense, mixing = np.pad(dense, (0, 1)), np.vstack([mixing, total])
        dense[len(weights), len(mixing) - 1] = 1
    return SparseLoadings(dense, mixing, own)
