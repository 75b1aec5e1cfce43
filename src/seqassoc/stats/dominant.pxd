cdef class Spectrum:
    cdef object basis  # orthonormal rows; None if nothing is left out
    cdef object matrix  # in that basis
    # The eigenvalues left out, as one value with a fractional multiplicity.
    cdef double rest_value, rest_df

    cdef tuple with_rest(self, values, double scale)


cdef Spectrum dominant_part(covariance)
