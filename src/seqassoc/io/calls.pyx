"""Picks the carriers out of a record's calls."""

import numpy as np

from libc.math cimport NAN
from libc.stdint cimport int16_t

cdef int16_t NO_ALLELE = -2  # cyvcf2 pads a haploid call with this; -1 is a missing allele


def find_carriers(const int16_t[:, ::1] calls not None, int allele, int alleles):
    """The samples whose count of `allele` is not 0, and those counts.

    `calls` has a column per chromosome copy and one for phase. A haploid call counts twice, and a
    call with any allele missing is NaN.
    """
    cdef Py_ssize_t i, count = 0, last = calls.shape[1] - 2
    if last not in (0, 1):
        raise ValueError("more than two alleles in a call")
    for i in range(calls.shape[0]):
        count += (calls[i, 0] | calls[i, last]) != 0
    samples, counts = np.empty(count, np.intp), np.empty(count)
    if count == 0:
        return samples, counts
    cdef Py_ssize_t[::1] sample = samples
    cdef double[::1] value = counts
    cdef Py_ssize_t used = 0
    cdef int16_t first, second
    for i in range(calls.shape[0]):
        first, second = calls[i, 0], calls[i, last]
        if first | second == 0:
            continue
        second = first if second == NO_ALLELE else second
        if max(first, second) >= alleles:
            raise ValueError("a call names an allele that the record lacks")
        sample[used] = i
        value[used] = NAN if first | second < 0 else (first == allele) + (second == allele)
        used += value[used] != 0
    return samples[:used], counts[:used]
