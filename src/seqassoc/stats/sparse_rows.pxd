from libc.stdint cimport int32_t, int64_t


cdef class SparseRows:
    cdef const int64_t[::1] start
    cdef const int32_t[::1] column
    cdef const double[::1] value
    cdef Py_ssize_t rows, columns

    cdef object times(self, dense)
    cdef object transposed_times(self, dense)
    cdef object weighted_gram(self, const double[::1] weights)
    cdef object quadratic_forms(self, const double[:, ::1] matrix)
    cdef object squared_lengths(self)
    cdef tuple transposed(self, const double[::1] fill)
    cdef SparseRows times_columns(self, factors)
    cdef SparseRows take(self, const Py_ssize_t[::1] rows)
    cdef object to_dense(self)


cdef SparseRows sparse_rows(start, column, value, Py_ssize_t columns)
cdef SparseRows compress(dense)
