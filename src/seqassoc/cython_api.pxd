# The kernels for Cython callers. seqassoc.h documents each type and function.
from libc.stdint cimport int32_t, int64_t


cdef extern from "seqassoc.h":
    enum: SEQASSOC_API_VERSION

    ctypedef enum seqassoc_status:
        SEQASSOC_OK
        SEQASSOC_BAD_ARGUMENT
        SEQASSOC_NO_MEMORY
        SEQASSOC_NOT_CONVERGED

    ctypedef enum seqassoc_type:
        SEQASSOC_FLOAT64
        SEQASSOC_FLOAT32
        SEQASSOC_INT8
        SEQASSOC_UINT8
        SEQASSOC_INT16
        SEQASSOC_UINT16
        SEQASSOC_INT32
        SEQASSOC_INT64

    ctypedef struct seqassoc_matrix:
        const void* data
        seqassoc_type type
        int64_t rows
        int64_t columns
        int64_t row_stride
        int64_t column_stride

    ctypedef struct seqassoc_sparse:
        int64_t rows
        int64_t columns
        const int64_t* row_start
        const int32_t* column
        const double* value

    ctypedef struct seqassoc_form:
        int64_t size
        const double* weights
        const double* df
        const double* noncentrality
        double sigma

    ctypedef struct seqassoc_davies_result:
        double sf
        int ifault
        double trace[7]


# Raises the Python exception that matches a status other than SEQASSOC_OK.
cdef int check(seqassoc_status status) except -1 nogil

cdef seqassoc_status log_sf(const seqassoc_form* form, double q, double* out) noexcept nogil
cdef seqassoc_status davies(const seqassoc_form* form, double q, int64_t lim, double acc,
                            seqassoc_davies_result* out) noexcept nogil

cdef seqassoc_status pdist(const seqassoc_matrix* x, double p, const double* weights,
                           double* out) noexcept nogil
cdef seqassoc_status cdist(const seqassoc_matrix* a, const seqassoc_matrix* b, double p,
                           const double* weights, double* out) noexcept nogil
cdef seqassoc_status pdist_sparse(const seqassoc_sparse* x, double p, const double* weights,
                                  double* out) noexcept nogil

cdef seqassoc_status likelihoods_from_read_counts(
    const seqassoc_matrix* ref, const seqassoc_matrix* alt, double error, double* out
) noexcept nogil
cdef seqassoc_status allele_frequency(const double* site, int64_t samples,
                                      double* out) noexcept nogil
cdef seqassoc_status moments(const double* site, int64_t samples, double frequency, double* mean,
                             double* variance) noexcept nogil
