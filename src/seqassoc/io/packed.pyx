"""Scans the rows of a PLINK .bed file for the few samples that differ from the usual genotype."""

import os

import numpy as np

from seqassoc.calls import Calls

from libc.errno cimport errno
from libc.math cimport NAN
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from posix.unistd cimport pread


cdef extern from *:
    int popcount "__builtin_popcountll"(uint64_t) nogil
    int trailing_zeros "__builtin_ctzll"(uint64_t) nogil


cdef enum:
    HEADER = 3  # bytes
    STRETCH = 16  # how many words are checked at once for being all usual
    PER_WORD = 32  # samples

cdef uint64_t LOW_BITS = 0x5555555555555555
# By a sample's two bits: two A1, missing, heterozygous, two A2.
cdef double[2][4] VALUES = [[2, NAN, 1, 0], [0, NAN, 1, 2]]


cdef Py_ssize_t _scan(const uint64_t* row, Py_ssize_t words, bint counts_ref, int32_t* sample,
                      double* value) noexcept nogil:
    cdef uint64_t unusual, usual = 0 if counts_ref else ~<uint64_t>0
    cdef Py_ssize_t step, block, w, used = 0
    cdef int bit
    for step in range(words // STRETCH):
        block, unusual = step * STRETCH, 0
        for w in range(STRETCH):
            unusual |= row[block + w] ^ usual
        for w in range(block, block + STRETCH if unusual else 0):
            unusual = row[w] ^ usual
            unusual = (unusual | unusual >> 1) & LOW_BITS
            while unusual:
                bit = trailing_zeros(unusual)
                sample[used] = w * PER_WORD + (bit >> 1)
                value[used] = VALUES[counts_ref][row[w] >> bit & 3]
                used += 1
                unusual &= unusual - 1
    return used


cdef bint _pad(uint64_t* row, Py_ssize_t words, Py_ssize_t n_samples) noexcept nogil:
    """Fills the row's end with the usual genotype, and says whether that is two A1."""
    cdef Py_ssize_t w, last = n_samples // PER_WORD, glance = min(last, 4), set_bits = 0
    for w in range(glance):
        set_bits += popcount(row[w * last // glance])
    cdef bint counts_ref = set_bits < glance * PER_WORD
    cdef uint64_t usual = 0 if counts_ref else ~<uint64_t>0
    cdef uint64_t real = (<uint64_t>1 << 2 * (n_samples % PER_WORD)) - 1
    row[last] = (row[last] & real) | (usual & ~real)
    for w in range(last + 1, words):
        row[w] = usual
    return counts_ref


cdef class BedScanner:
    """Keeps its buffers between sets, so it serves one thread."""

    cdef object file, samples, values
    cdef uint64_t[::1] row
    cdef Py_ssize_t n_samples

    def __init__(self, path, Py_ssize_t n_samples):
        self.file, self.n_samples = open(path, "rb", buffering=0), n_samples
        self.row = np.empty((n_samples // (PER_WORD * STRETCH) + 1) * STRETCH, np.uint64)
        self.samples, self.values = np.empty(0, np.int32), np.empty(0)

    def close(self):
        self.file.close()

    def read(self, const int64_t[::1] records not None, Py_ssize_t most_values):
        """With A1 as ALT. None if there are more values than the limit."""
        cdef Py_ssize_t k = 0, used = 0, width = (self.n_samples + 3) // 4, got = width
        cdef Py_ssize_t words = self.row.shape[0]
        cdef int descriptor = self.file.fileno()
        starts, flags = np.zeros(records.shape[0] + 1, np.int64), np.empty(records.shape[0], bool)
        cdef int64_t[::1] start = starts
        cdef uint8_t[::1] counts_ref = flags.view(np.uint8)
        cdef uint64_t* row = &self.row[0]
        cdef int32_t[::1] sample
        cdef double[::1] value
        while k < records.shape[0] and used <= most_values:
            self._reserve(used)
            sample, value = self.samples, self.values
            with nogil:
                while k < records.shape[0] and used + self.n_samples <= sample.shape[0]:
                    got = pread(descriptor, row, width, HEADER + records[k] * width)
                    if got != width:
                        break
                    counts_ref[k] = _pad(row, words, self.n_samples)
                    used += _scan(row, words, counts_ref[k], &sample[used], &value[used])
                    k += 1
                    start[k] = used
            if got != width:
                raise OSError(os.strerror(errno) if got < 0 else "it has become shorter")
        if used > most_values:
            return None
        return Calls(
            starts, self.samples[:used].copy(), self.values[:used].copy(), flags, self.n_samples
        )

    cdef _reserve(self, Py_ssize_t used):
        if used + self.n_samples > len(self.samples):
            more = used // 2 + 2 * self.n_samples
            self.samples = np.concatenate([self.samples[:used], np.empty(more, np.int32)])
            self.values = np.concatenate([self.values[:used], np.empty(more)])
