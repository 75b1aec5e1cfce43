"""Reads long rows of decimal numbers."""

import numpy as np

from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy


cdef enum:
    FIXED_WIDTH = 8  # of a number such as 0.333333


cdef inline bint _read_fixed(const char* text, double* number) noexcept nogil:
    """Takes a digit, a point and six digits as one little-endian word."""
    cdef uint64_t word = 0, zeros = 0x3030303030303030, high = 0xF0F0F0F0F0F0F0F0
    memcpy(&word, text, FIXED_WIDTH)
    if text[1] != b"." or text[FIXED_WIDTH] > b" ":
        return False
    word = (word & ~<uint64_t>0xFFFF) | ((word & 0xFF) << 8) | 0x30
    if word & high != zeros or (word + <uint64_t>0x0606060606060606) & high != zeros:
        return False
    word -= zeros
    word = (word * 10 + (word >> 8)) & <uint64_t>0x00FF00FF00FF00FF
    word = (word * 100 + (word >> 16)) & <uint64_t>0x0000FFFF0000FFFF
    number[0] = <int32_t>(word * 10000 + (word >> 32)) / 1e6
    return True


def read_numbers(bytes text not None, size_t start=0):
    """Numbers between blanks. Those with six decimals, as ANGSD writes them, take a short cut."""
    cdef const char* characters = text
    cdef Py_ssize_t place = min(start, <size_t>len(text)), used = 0, size = len(text)
    result = np.empty(size // FIXED_WIDTH + 1)
    cdef double[::1] out = result
    with nogil:
        while place + FIXED_WIDTH <= size and _read_fixed(characters + place, &out[used]):
            place, used = place + FIXED_WIDTH + 1, used + 1
    rest = text[place:].split()
    return np.concatenate([result[:used], np.array(rest, float)]) if rest else result[:used]
