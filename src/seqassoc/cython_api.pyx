"""Forwards the functions of cython_api.pxd to the table that seqassoc._core exports."""

cdef extern from "seqassoc.h":
    ctypedef struct seqassoc_api:
        const char* status_message(seqassoc_status)
        seqassoc_status log_sf(const seqassoc_form*, double, double*) nogil
        seqassoc_status davies(const seqassoc_form*, double, int64_t, double,
                               seqassoc_davies_result*) nogil
        seqassoc_status pdist(const seqassoc_matrix*, double, const double*, double*) nogil
        seqassoc_status cdist(const seqassoc_matrix*, const seqassoc_matrix*, double,
                              const double*, double*) nogil
        seqassoc_status pdist_sparse(const seqassoc_sparse*, double, const double*, double*) nogil
        seqassoc_status likelihoods_from_read_counts(const seqassoc_matrix*,
                                                     const seqassoc_matrix*, double, double*) nogil
        seqassoc_status allele_frequency(const double*, int64_t, double*) nogil
        seqassoc_status moments(const double*, int64_t, double, double*, double*) nogil

    const seqassoc_api* seqassoc_import() except NULL


cdef const seqassoc_api* api = seqassoc_import()


cdef int check(seqassoc_status status) except -1 nogil:
    if status == SEQASSOC_OK:
        return 0
    with gil:
        errors = {SEQASSOC_NO_MEMORY: MemoryError, SEQASSOC_NOT_CONVERGED: ArithmeticError}
        raise errors.get(status, ValueError)(api.status_message(status).decode())


cdef seqassoc_status log_sf(const seqassoc_form* form, double q, double* out) noexcept nogil:
    return api.log_sf(form, q, out)


cdef seqassoc_status davies(const seqassoc_form* form, double q, int64_t lim, double acc,
                            seqassoc_davies_result* out) noexcept nogil:
    return api.davies(form, q, lim, acc, out)


cdef seqassoc_status pdist(const seqassoc_matrix* x, double p, const double* weights,
                           double* out) noexcept nogil:
    return api.pdist(x, p, weights, out)


cdef seqassoc_status cdist(const seqassoc_matrix* a, const seqassoc_matrix* b, double p,
                           const double* weights, double* out) noexcept nogil:
    return api.cdist(a, b, p, weights, out)


cdef seqassoc_status pdist_sparse(const seqassoc_sparse* x, double p, const double* weights,
                                  double* out) noexcept nogil:
    return api.pdist_sparse(x, p, weights, out)


cdef seqassoc_status likelihoods_from_read_counts(
    const seqassoc_matrix* ref, const seqassoc_matrix* alt, double error, double* out
) noexcept nogil:
    return api.likelihoods_from_read_counts(ref, alt, error, out)


cdef seqassoc_status allele_frequency(const double* site, int64_t samples,
                                      double* out) noexcept nogil:
    return api.allele_frequency(site, samples, out)


cdef seqassoc_status moments(const double* site, int64_t samples, double frequency, double* mean,
                             double* variance) noexcept nogil:
    return api.moments(site, samples, frequency, mean, variance)
