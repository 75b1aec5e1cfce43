"""Compressed sparse rows, with the few products that the tests need, each without the GIL."""

import numpy as np

from libc.math cimport isnan
from libc.stdint cimport uint64_t

from seqassoc.stats.linalg cimport mirror_upper, product

# From this share of values up, products of dense blocks beat sums over pairs of values.
cdef double BLAS_DENSITY = 0.25


cdef extern from *:
    int popcount "__builtin_popcountll"(uint64_t) nogil
    void prefetch "__builtin_prefetch"(const void*) nogil


cdef inline void _add_scaled(double* total, double scale, const double* row,
                             Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(width):
        total[j] += scale * row[j]


cdef SparseRows sparse_rows(start, column, value, Py_ssize_t columns):
    """The arrays are trusted: columns lie in range and increase within a row."""
    cdef SparseRows self = SparseRows.__new__(SparseRows)
    self.start = np.ascontiguousarray(start, np.int64)
    self.column = np.ascontiguousarray(column, np.int32)
    self.value = np.ascontiguousarray(value, np.float64)
    self.rows, self.columns = self.start.shape[0] - 1, columns
    return self


cdef SparseRows compress(dense):
    flat = np.flatnonzero(dense != 0)
    rows, columns = dense.shape
    start = np.searchsorted(flat, columns * np.arange(rows + 1))
    return sparse_rows(start, flat % max(columns, 1), dense.ravel()[flat], columns)


cdef class SparseRows:
    cdef object times(self, dense):
        """self @ dense"""
        cdef const double[:, ::1] right = np.ascontiguousarray(dense)
        cdef Py_ssize_t i, e, width = right.shape[1], last = self.column.shape[0] - 1
        result = np.zeros((self.rows, width))
        cdef double[:, ::1] out = result
        with nogil:
            for i in range(self.rows):
                for e in range(self.start[i], self.start[i + 1]):
                    prefetch(&right[self.column[min(e + 16, last)], 0])
                    prefetch(&right[self.column[min(e + 16, last)], width - 1])
                    _add_scaled(&out[i, 0], self.value[e], &right[self.column[e], 0], width)
        return result

    cdef object transposed_times(self, dense):
        """self.T @ dense"""
        cdef const double[:, ::1] right = np.ascontiguousarray(dense)
        cdef Py_ssize_t i, e, width = right.shape[1]
        result = np.zeros((self.columns, width))
        cdef double[:, ::1] out = result
        with nogil:
            for i in range(self.rows):
                for e in range(self.start[i], self.start[i + 1]):
                    _add_scaled(&out[self.column[e], 0], self.value[e], &right[i, 0], width)
        return result

    cdef object weighted_gram(self, const double[::1] weights):
        """self.T @ diag(weights) @ self"""
        result = np.zeros((self.columns, self.columns))
        cdef double[:, ::1] out = result
        cdef Py_ssize_t i, e, other
        cdef double scaled
        cdef double* target
        if self.columns > 16 and self.value.shape[0] > BLAS_DENSITY * self.rows * self.columns:
            for i in range(0, self.rows, 1024):
                e = min(i + 1024, self.rows)
                some = sparse_rows(self.start[i:e + 1], self.column, self.value, self.columns)
                block = some.to_dense()
                result += product(block.T * np.asarray(weights[i:e]), block)
            return result
        with nogil:
            for i in range(self.rows):
                for e in range(self.start[i], self.start[i + 1]):
                    scaled, target = weights[i] * self.value[e], &out[self.column[e], 0]
                    for other in range(e, self.start[i + 1]):
                        target[self.column[other]] += scaled * self.value[other]
            mirror_upper(out)
        return result

    cdef object quadratic_forms(self, const double[:, ::1] matrix):
        """The diagonal of self @ matrix @ self.T"""
        result = np.empty(self.rows)
        cdef double[::1] out = result
        cdef Py_ssize_t i, e, other
        cdef double inner
        with nogil:
            for i in range(self.rows):
                out[i] = 0
                for e in range(self.start[i], self.start[i + 1]):
                    inner = 0
                    for other in range(self.start[i], self.start[i + 1]):
                        inner += matrix[self.column[e], self.column[other]] * self.value[other]
                    out[i] += self.value[e] * inner
        return result

    cdef object squared_lengths(self):
        """Of the rows."""
        result = np.zeros(self.rows)
        cdef double[::1] out = result
        cdef Py_ssize_t i, e
        with nogil:
            for i in range(self.rows):
                for e in range(self.start[i], self.start[i + 1]):
                    out[i] += self.value[e] * self.value[e]
        return result

    cdef tuple transposed(self, const double[::1] fill):
        """The columns that hold anything, and those columns as rows. NaN in row i becomes fill[i].

        A bitmap ranks the columns, so that empty ones cost one bit each.
        """
        cdef uint64_t[::1] occupied = np.zeros(self.columns // 64 + 1, np.uint64)
        cdef int32_t[::1] before = np.empty(occupied.shape[0], np.int32)
        cdef int32_t[::1] rank = np.empty(self.start[self.rows], np.int32)
        cdef Py_ssize_t i, e, word, count = 0
        with nogil:
            for i in range(self.rows):
                for e in range(self.start[i], self.start[i + 1]):
                    rank[e] = -1 if isnan(self.value[e]) and fill[i] == 0 else 0
                    if rank[e] == 0:
                        occupied[self.column[e] >> 6] |= <uint64_t>1 << (self.column[e] & 63)
            for word in range(occupied.shape[0]):
                before[word] = count
                count += popcount(occupied[word])

        labels, starts = np.empty(count, np.intp), np.zeros(count + 2, np.int64)
        columns, values = np.empty(rank.shape[0], np.int32), np.empty(rank.shape[0])
        cdef Py_ssize_t[::1] label = labels
        cdef int64_t[::1] cursor = starts
        cdef int32_t[::1] column = columns
        cdef double[::1] value = values
        cdef uint64_t lower_bits
        with nogil:
            for e in range(rank.shape[0]):
                if rank[e] == 0:
                    word = self.column[e] >> 6
                    lower_bits = (<uint64_t>1 << (self.column[e] & 63)) - 1
                    rank[e] = before[word] + popcount(occupied[word] & lower_bits)
                    label[rank[e]] = self.column[e]
                    cursor[rank[e] + 2] += 1
            for i in range(count):
                cursor[i + 2] += cursor[i + 1]
            for i in range(self.rows):
                for e in range(self.start[i], self.start[i + 1]):
                    if rank[e] >= 0:
                        column[cursor[rank[e] + 1]] = i
                        value[cursor[rank[e] + 1]] = (
                            fill[i] if isnan(self.value[e]) else self.value[e]
                        )
                        cursor[rank[e] + 1] += 1
        used = cursor[count]
        return labels, sparse_rows(starts[:count + 1], columns[:used], values[:used], self.rows)

    cdef SparseRows times_columns(self, factors):
        values = np.asarray(self.value) * factors[np.asarray(self.column)]
        return sparse_rows(self.start, self.column, values, self.columns)

    cdef SparseRows take(self, const Py_ssize_t[::1] rows):
        """The given rows, where -1 stands for an empty one."""
        starts = np.zeros(rows.shape[0] + 1, np.int64)
        cdef int64_t[::1] start = starts
        cdef Py_ssize_t i, e, size
        for i in range(rows.shape[0]):
            size = 0 if rows[i] < 0 else self.start[rows[i] + 1] - self.start[rows[i]]
            start[i + 1] = start[i] + size
        size = start[rows.shape[0]]
        columns, values = np.empty(size, np.int32), np.empty(size)
        cdef int32_t[::1] column = columns
        cdef double[::1] value = values
        with nogil:
            for i in range(rows.shape[0]):
                for e in range(start[i + 1] - start[i]):
                    column[start[i] + e] = self.column[self.start[rows[i]] + e]
                    value[start[i] + e] = self.value[self.start[rows[i]] + e]
        return sparse_rows(starts, columns, values, self.columns)

    cdef object to_dense(self):
        result = np.zeros((self.rows, self.columns))
        cdef double[:, ::1] out = result
        cdef Py_ssize_t i, e
        with nogil:
            for i in range(self.rows):
                for e in range(self.start[i], self.start[i + 1]):
                    out[i, self.column[e]] = self.value[e]
        return result
