"""An outside module that reaches every kernel through cimport, without the GIL."""

import numpy as np

from libc.stdint cimport int32_t, int64_t

from seqassoc cimport cython_api as sa


cdef sa.seqassoc_matrix view(const double[:, :] x):
    cdef sa.seqassoc_matrix matrix
    matrix.data, matrix.type = &x[0, 0], sa.SEQASSOC_FLOAT64
    matrix.rows, matrix.columns = x.shape[0], x.shape[1]
    matrix.row_stride, matrix.column_stride = x.strides[0], x.strides[1]
    return matrix


def version():
    return sa.SEQASSOC_API_VERSION


def log_tail(double q, const double[::1] weights):
    cdef sa.seqassoc_form form = [weights.shape[0], &weights[0], NULL, NULL, 0]
    cdef double log_p
    with nogil:
        sa.check(sa.log_sf(&form, q, &log_p))
    return log_p


def tails(double q, const double[::1] weights):
    cdef sa.seqassoc_form form = [weights.shape[0], &weights[0], NULL, NULL, 0]
    cdef sa.seqassoc_davies_result result
    with nogil:
        sa.check(sa.davies(&form, q, 10_000_000, 1e-9, &result))
    return log_tail(q, weights), result.sf


def distances(x, sparse, double p):
    cdef sa.seqassoc_matrix matrix = view(x)
    cdef int64_t[::1] start = sparse.indptr.astype(np.int64)
    cdef int32_t[::1] column = sparse.indices
    cdef double[::1] value = sparse.data
    cdef sa.seqassoc_sparse rows = [matrix.rows, matrix.columns, &start[0], &column[0], &value[0]]
    cdef double[:, ::1] pairs = np.empty((2, len(x) * (len(x) - 1) // 2))
    cdef double[:, ::1] square = np.empty((len(x), len(x)))
    with nogil:
        sa.check(sa.pdist(&matrix, p, NULL, &pairs[0, 0]))
        sa.check(sa.pdist_sparse(&rows, p, NULL, &pairs[1, 0]))
        sa.check(sa.cdist(&matrix, &matrix, p, NULL, &square[0, 0]))
    return np.asarray(pairs), np.asarray(square)


def first_site_moments(ref, alt):
    cdef sa.seqassoc_matrix refs = view(ref), alts = view(alt)
    cdef double[::1] likelihoods = np.empty(3 * ref.size)
    cdef double[:, ::1] out = np.empty((2, refs.rows))
    cdef double frequency
    with nogil:
        sa.check(sa.likelihoods_from_read_counts(&refs, &alts, 0.005, &likelihoods[0]))
        sa.check(sa.allele_frequency(&likelihoods[0], refs.rows, &frequency))
        sa.check(sa.moments(&likelihoods[0], refs.rows, frequency, &out[0, 0], &out[1, 0]))
    return np.asarray(out)
