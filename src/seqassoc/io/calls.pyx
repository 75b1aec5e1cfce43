"""Picks the carriers out of a record's calls, which are in BCF's encoding."""

import numpy as np

from libc.math cimport NAN
from libc.stdint cimport INT32_MIN, int32_t

cdef int32_t NO_ALLELE = INT32_MIN + 1  # pads a haploid call
cdef int32_t REFERENCE = 3  # with the phase bit set; an allele is 2 (number + 1), and missing is 0


def find_carriers(const int32_t[:, ::1] calls not None, int allele, int alleles):
    """The samples whose count of `allele` is not 0, and those counts.

    A haploid call counts twice, and a call with any allele missing is NaN.
    """
    cdef Py_ssize_t i, used = 0, room = 0, ploidy = calls.shape[1]
    if ploidy not in (1, 2):
        raise ValueError("more than two alleles in a call")
    cdef const int32_t* codes = &calls[0, 0]
    for i in range(calls.shape[0] * ploidy):
        room += codes[i] | 1 != REFERENCE
    samples, counts = np.empty(room, np.intp), np.empty(room)
    if room == 0:
        return samples, counts
    cdef Py_ssize_t[::1] sample = samples
    cdef double[::1] value = counts
    cdef int32_t first, second
    for i in range(calls.shape[0]):
        first, second = calls[i, 0], calls[i, ploidy - 1]
        if first | 1 == REFERENCE and second | 1 == REFERENCE:
            continue
        first, second = (first >> 1) - 1, ((first if second == NO_ALLELE else second) >> 1) - 1
        if max(first, second) >= alleles:
            raise ValueError("a call names an allele that the record lacks")
        sample[used] = i
        value[used] = NAN if first | second < 0 else (first == allele) + (second == allele)
        used += value[used] != 0
    return samples[:used], counts[:used]
