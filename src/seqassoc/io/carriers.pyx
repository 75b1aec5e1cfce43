"""Picks the carriers out of one variant's genotypes, in the encodings that files use.

Each function gives (samples, values, counts_ref), as `Calls` holds them. Which allele to count is
judged from a few samples, and changes only the speed.
"""

import numpy as np

from libc.math cimport NAN, fabs
from libc.stdint cimport INT32_MIN, int8_t, int32_t

ctypedef fused number:
    int8_t
    float
    double

cdef enum:
    GLANCE = 64  # how many samples say which allele is the rare one
    STRETCH = 64  # how many values are checked at once for being all usual

cdef int32_t NO_ALLELE = INT32_MIN + 1  # pads a haploid call
# Sums of probabilities in single precision miss a whole number by less than this.
cdef double ROUNDING = 1e-6


def from_bcf(const int32_t[:, ::1] calls not None, int allele, int alleles):
    """For one of a record's alleles. A haploid call counts twice; half a call is missing.

    In BCF an allele is 2 (its number + 1), plus 1 if phased, and a missing one is 0.
    """
    cdef Py_ssize_t i, step, block, used = 0, size = calls.shape[0], ploidy = calls.shape[1]
    if ploidy not in (1, 2):
        raise ValueError("more than two alleles in a call")
    cdef const int32_t* codes = &calls[0, 0]
    cdef int32_t first, second, unusual, seen = 0
    for i in range(GLANCE):
        seen += calls[i * size // GLANCE, 0] >> 1 == allele + 1
    cdef bint counts_ref = 2 * seen > GLANCE
    cdef int32_t usual = 2 * (allele * counts_ref + 1) + 1
    samples, values = np.empty(size, np.int32), np.empty(size)
    cdef int32_t[::1] sample = samples
    cdef double[::1] value = values
    for step in range((size + STRETCH - 1) // STRETCH):
        block, unusual = step * STRETCH, 0
        for i in range(block * ploidy, min(block + STRETCH, size) * ploidy):
            unusual |= (codes[i] | 1) ^ usual
        for i in range(block, min(block + STRETCH, size) if unusual else 0):
            first, second = calls[i, 0], calls[i, ploidy - 1]
            first, second = (first >> 1) - 1, ((first if second == NO_ALLELE else second) >> 1) - 1
            if max(first, second) >= alleles:
                raise ValueError("a call names an allele that the record lacks")
            sample[used] = i
            value[used] = NAN if first | second < 0 else (
                ((first == allele) != counts_ref) + ((second == allele) != counts_ref)
            )
            used += value[used] != 0
    return samples[:used].copy(), values[:used].copy(), counts_ref


def from_dosages(const number[::1] dosages not None):
    """From each sample's ALT count, which is NaN or negative if missing."""
    cdef Py_ssize_t i, step, block, used = 0, size = dosages.shape[0]
    cdef int unusual, seen = 0
    for i in range(GLANCE):
        seen += dosages[i * size // GLANCE] > 1.5
    cdef bint counts_ref = 2 * seen > GLANCE
    cdef number usual = 2 * counts_ref
    cdef double x, whole
    samples = np.empty(size, np.int32)
    cdef int32_t[::1] sample = samples
    with nogil:
        for step in range((size + STRETCH - 1) // STRETCH):
            block, unusual = step * STRETCH, 0
            for i in range(block, min(block + STRETCH, size)):
                unusual |= dosages[i] != usual
            for i in range(block, min(block + STRETCH, size) if unusual else 0):
                sample[used] = i
                used += dosages[i] != usual
    values = np.empty(used)
    cdef double[::1] value = values
    with nogil:
        size, used = used, 0
        for i in range(size):
            x = dosages[sample[i]]
            if x >= 0:
                whole = <int>(min(x, 2) + 0.5)
                x = fabs(usual - (whole if fabs(min(x, 2) - whole) < ROUNDING else x))
            sample[used], value[used] = sample[i], x if x >= 0 else NAN
            used += x != 0
    return samples[:used].copy(), values[:used], counts_ref
