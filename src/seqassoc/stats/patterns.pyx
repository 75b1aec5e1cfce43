"""Groups samples that have the same genotypes."""

import numpy as np

from libc.stdint cimport uint64_t
from libc.string cimport memcmp, memcpy


cdef class Patterns:
    cdef object sums(self, values):
        """The rows of `values`, one per listed sample, summed by pattern."""
        cdef const double[:, ::1] rows = np.ascontiguousarray(values)
        cdef const Py_ssize_t[::1] pattern = self.pattern_of
        result = np.zeros((self.genotypes.rows, rows.shape[1]))
        cdef double[:, ::1] out = result
        cdef Py_ssize_t i, j
        with nogil:
            for i in range(pattern.shape[0]):
                for j in range(rows.shape[1]):
                    out[pattern[i], j] += rows[i, j]
        return result


cdef inline uint64_t _hash(SparseRows rows, Py_ssize_t i) noexcept nogil:
    cdef uint64_t state = 0, value_bits = 0
    cdef Py_ssize_t e
    for e in range(rows.start[i], rows.start[i + 1]):
        memcpy(&value_bits, &rows.value[e], 8)
        state = (state ^ value_bits ^ <uint64_t>rows.column[e]) * 0x9E3779B97F4A7C15ULL
        state ^= state >> 32
    return (state * 0x9E3779B97F4A7C15ULL) >> 32


cdef inline bint _same(SparseRows rows, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    cdef Py_ssize_t a = rows.start[i], b = rows.start[j], size = rows.start[i + 1] - a
    return (
        size == rows.start[j + 1] - b
        and memcmp(&rows.column[a], &rows.column[b], 4 * size) == 0
        and memcmp(&rows.value[a], &rows.value[b], 8 * size) == 0
    )


cdef tuple _distinct(SparseRows rows):
    """The first row of each kind, and each row's kind."""
    firsts, kinds = np.empty(rows.rows, np.intp), np.empty(rows.rows, np.intp)
    cdef Py_ssize_t[::1] first = firsts, kind = kinds
    cdef int[::1] table = np.full(2 << int(rows.rows).bit_length(), -1, np.intc)
    cdef Py_ssize_t i, slot, count = 0, mask = table.shape[0] - 1
    with nogil:
        for i in range(rows.rows):
            slot = _hash(rows, i) & mask
            while table[slot] >= 0 and not _same(rows, i, first[table[slot]]):
                slot = (slot + 1) & mask
            if table[slot] < 0:
                table[slot], first[count] = count, i
                count += 1
            kind[i] = table[slot]
    return firsts[:count], kinds


cdef Patterns find_patterns(Py_ssize_t n_samples, carriers, SparseRows rows, apart):
    """`rows` are the carriers' genotypes. Each of the samples `apart` is a pattern of its own."""
    cdef Patterns self = Patterns.__new__(Patterns)
    firsts, kinds = _distinct(rows)
    # Sums over the rest are totals less sums over the listed, which needs the rest to be large.
    self.has_rest = 2 * (len(carriers) + len(apart)) <= n_samples
    if self.has_rest and len(apart) == 0:
        self.samples, pattern_of = carriers, kinds + 1
    else:
        self.samples = np.union1d(carriers, apart) if self.has_rest else np.arange(n_samples)
        pattern_of = np.zeros(len(self.samples), np.intp)
        pattern_of[np.searchsorted(self.samples, carriers)] = kinds + 1

    places = np.searchsorted(self.samples, apart)
    firsts = np.concatenate(([-1], firsts))
    firsts = np.concatenate([firsts, firsts[pattern_of[places]]])
    pattern_of[places] = np.arange(len(firsts) - len(apart), len(firsts))
    counts = np.bincount(pattern_of, minlength=len(firsts))
    counts[0] += n_samples - len(self.samples)
    used = counts > 0
    self.genotypes, self.counts = rows.take(firsts[used]), counts[used].astype(float)
    self.pattern_of = (np.cumsum(used) - 1)[pattern_of]
    return self
