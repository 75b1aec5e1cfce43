"""Reads one field of every sample from a line of VCF, into the arrays that htslib would give.

htslib converts every field of a record twice over, which alone takes longer than a scan may.
"""

import numpy as np

from libc.stdint cimport INT32_MIN, int32_t, int64_t
from libc.stdlib cimport strtod
from libc.string cimport memchr, memcpy

cpdef enum Kind:
    CALLS, INTEGERS, FLOATS

cdef enum:
    MALFORMED = -1

# By kind, BCF's codes for a missing value and for the end of a sample's values.
cdef int32_t[3] MISSING = [0, INT32_MIN, 0x7F800001]
cdef int32_t[3] END = [INT32_MIN + 1, INT32_MIN + 1, 0x7F800002]
cdef double[16] POWERS = [10.0**j for j in range(16)]


cdef inline bint _is_digit(char c) noexcept nogil:
    return <unsigned char>(c - c"0") < 10


cdef inline bint _ends_value(char c) noexcept nogil:
    return c == c"," or c == c":" or c <= c"\r"


cdef inline const char* _digits(const char* text, int64_t* number, int most) noexcept nogil:
    """Appends up to `most` digits to the number."""
    cdef const char* limit = text + most
    while _is_digit(text[0]) and text < limit:
        number[0] = 10 * number[0] + (text[0] - c"0")
        text += 1
    return text


cdef inline const char* _read_float(const char* text, int32_t* out) noexcept nogil:
    cdef int64_t digits = 0
    cdef const char* point = _digits(text + (text[0] == c"-"), &digits, 7)
    cdef const char* end = _digits(point + 1, &digits, 8) if point[0] == c"." else point
    cdef float value = digits / POWERS[max(end - point - 1, 0)] * (-1 if text[0] == c"-" else 1)
    if not _ends_value(end[0]):
        value = strtod(text, <char**>&end)
    memcpy(out, &value, 4)
    return end


cdef inline const char* _read_value(const char* text, Kind kind, int32_t* out) noexcept nogil:
    """Stops at the first character that cannot belong to the value."""
    cdef int64_t number = 0
    cdef const char* end
    if kind != FLOATS and _is_digit(text[0]):
        end = _digits(text, &number, 9)
        out[0] = 2 * number + 2 if kind == CALLS else number
        return end
    if _ends_value(text[0]) or (text[0] == c"." and not _is_digit(text[1])):
        out[0] = MISSING[<int>kind]
        return text + (text[0] == c".")
    if kind == FLOATS:
        return _read_float(text, out)
    if kind == INTEGERS and (text[0] == c"-" or text[0] == c"+"):
        end = _digits(text + 1, &number, 9)
        out[0] = -number if text[0] == c"-" else number
        return end
    return text


cdef inline Py_ssize_t _read_samples(const char* text, const char* stop, int field, Kind kind,
                                     int32_t* out, Py_ssize_t samples,
                                     Py_ssize_t width) noexcept nogil:
    """`text` is at the tab before the first sample. Returns the most values that a sample has."""
    cdef Py_ssize_t _i, count, most = 0
    cdef int skipped
    cdef int32_t spare
    for _i in range(samples):
        if text[0] != c"\t":
            return MALFORMED
        text, skipped, count = text + 1, 0, 0
        while skipped < field and <unsigned char>text[0] > c"\r":
            skipped += text[0] == c":"
            text += 1
        text += kind == CALLS and (text[0] == c"/" or text[0] == c"|")
        while True:
            text = _read_value(text, kind, out + count if count < width else &spare)
            count += 1
            if not ((text[0] == c"/" or text[0] == c"|") if kind == CALLS else text[0] == c","):
                break
            text += 1
        most = max(most, count)
        while count < width:
            out[count] = END[<int>kind]
            count += 1
        out += width
        if text[0] == c":":
            text = <const char*>memchr(text, c"\t", stop - text)
            text = text if text else stop
    while text < stop and text[0] <= c" ":
        text += 1
    return most if text == stop else MALFORMED


cdef bint _read_plain_calls(const char* text, int32_t* out, Py_ssize_t samples) noexcept nogil:
    """If every sample is a tab and a call such as 0/1."""
    cdef Py_ssize_t i
    cdef unsigned char first, second, odd = 0
    for i in range(samples):
        first, second = text[4 * i + 1], text[4 * i + 3]
        odd |= (text[4 * i] != c"\t") | ((text[4 * i + 2] != c"/") & (text[4 * i + 2] != c"|"))
        odd |= (not _is_digit(first)) & (first != c".")
        odd |= (not _is_digit(second)) & (second != c".")
        out[2 * i] = 0 if first == c"." else 2 * (first - c"0") + 2
        out[2 * i + 1] = 0 if second == c"." else 2 * (second - c"0") + 2
    return not odd


def read_field(bytes line not None, Py_ssize_t start, int field, Kind kind, Py_ssize_t samples,
               Py_ssize_t width):
    """Samples x values, or None if the line is malformed. `width` is a guess; phase is dropped."""
    cdef const char* text = <const char*>line + min(start, len(line))
    cdef const char* stop = <const char*>line + len(line)
    cdef Py_ssize_t most, length = stop - text - line.endswith(b"\n")
    result = np.empty((samples, width), np.int32)
    cdef int32_t[:, ::1] values = result
    cdef int32_t* out = &values[0, 0]
    cdef bint is_plain = kind == CALLS and field == 0 and width == 2 and length == 4 * samples
    with nogil:
        # A constant kind lets the compiler make a loop for each.
        if is_plain and _read_plain_calls(text, out, samples):
            most = 2
        elif kind == CALLS:
            most = _read_samples(text, stop, field, CALLS, out, samples, width)
        elif kind == INTEGERS:
            most = _read_samples(text, stop, field, INTEGERS, out, samples, width)
        else:
            most = _read_samples(text, stop, field, FLOATS, out, samples, width)
    if most == MALFORMED:
        return None
    if most > width:
        return read_field(line, start, field, kind, samples, most)
    return np.ascontiguousarray(result[:, :most]).view(np.float32 if kind == FLOATS else np.int32)
