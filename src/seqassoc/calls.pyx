"""Hard calls or dosages of many variants, held as the samples that differ from the usual one."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t


cdef class Calls:
    """Variant k has the `samples` and `values` from starts[k] to starts[k + 1], and 0 elsewhere.

    A value counts ALT alleles, or REF alleles where `counts_ref` is set, so that a variant stays
    sparse whichever of them is rare. NaN is a missing call. Samples must rise within a variant.
    """

    cdef readonly object starts, samples, values, counts_ref
    cdef readonly tuple shape

    def __init__(self, starts, samples, values, counts_ref, Py_ssize_t n_samples):
        self.starts, self.samples = np.asarray(starts, np.int64), np.asarray(samples, np.int32)
        self.values, self.counts_ref = np.asarray(values, float), np.asarray(counts_ref, bool)
        self.shape = n_samples, len(self.counts_ref)

    @staticmethod
    def from_carriers(columns, Py_ssize_t n_samples):
        """From each variant's samples, values and `counts_ref`."""
        samples, values, counts_ref = zip(*columns) if columns else ([[]], [[]], [])
        return Calls(
            np.cumsum([0, *map(len, samples)])[:len(columns) + 1],
            np.concatenate(samples, dtype=np.int32, casting="unsafe"),
            np.concatenate(values, dtype=float),
            counts_ref,
            n_samples,
        )

    def is_ordered(self):
        """Whether the samples are in range and rise, as every other method trusts."""
        cdef const int64_t[::1] start = self.starts
        cdef const int32_t[::1] sample = self.samples
        cdef Py_ssize_t k, e, size = self.shape[0]
        cdef int disorder = 0
        for k in range(start.shape[0] - 1):
            if start[k] < start[k + 1]:
                disorder |= sample[start[k]] < 0 or sample[start[k + 1] - 1] >= size
            for e in range(start[k] + 1, start[k + 1]):
                disorder |= sample[e - 1] >= sample[e]
        return not disorder

    def tally(self, flags, Py_ssize_t size, Py_ssize_t first, Py_ssize_t last):
        """ALT counts and missing calls of a range of variants, among `size` flagged samples."""
        cdef const int64_t[::1] start = self.starts
        cdef const int32_t[::1] sample = self.samples
        cdef const double[::1] value = self.values
        cdef const uint8_t[::1] counted = flags.view(np.uint8)
        result = np.zeros((2, last - first))
        cdef double[:, ::1] out = result
        cdef Py_ssize_t k, e, unknown
        cdef double total
        with nogil:
            for k in range(first, last):
                total, unknown = 0, 0
                for e in range(start[k], start[k + 1]):
                    total += counted[sample[e]] * (value[e] if value[e] > 0 else 0)
                    unknown += counted[sample[e]] & (value[e] != value[e])
                out[0, k - first], out[1, k - first] = total, unknown
        counts, missing = result
        return np.where(self.counts_ref[first:last], 2 * (size - missing) - counts, counts), missing

    def take(self, const int32_t[::1] place not None, Py_ssize_t n_samples, wanted):
        """Moves sample i to place[i], or drops it if that is -1. Unwanted variants are emptied."""
        cdef const int64_t[::1] start = self.starts
        cdef const int32_t[::1] sample = self.samples
        cdef const double[::1] value = self.values
        cdef const uint8_t[::1] keep = wanted.view(np.uint8)
        room = np.diff(self.starts)[wanted].sum()
        starts = np.zeros(start.shape[0], np.int64)
        samples, values = np.empty(room, np.int32), np.empty(room)
        cdef int64_t[::1] new_start = starts
        cdef int32_t[::1] new_sample = samples
        cdef double[::1] new_value = values
        cdef Py_ssize_t k, e, used = 0
        with nogil:
            for k in range(keep.shape[0]):
                for e in range(start[k], start[k + 1] if keep[k] else 0):
                    new_sample[used], new_value[used] = place[sample[e]], value[e]
                    used += place[sample[e]] >= 0
                new_start[k + 1] = used
        return Calls(starts, samples[:used], values[:used], self.counts_ref, n_samples)

    def toarray(self):
        """ALT counts, samples x variants."""
        dense = np.zeros(self.shape)
        dense[self.samples, np.repeat(np.arange(self.shape[1]), np.diff(self.starts))] = self.values
        return np.where(self.counts_ref, 2 - dense, dense)
