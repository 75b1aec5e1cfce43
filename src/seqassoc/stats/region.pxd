from seqassoc.stats.sparse_rows cimport SparseRows


# How calibration takes a missing call, which has its variant's mean in the score.
cdef enum MissingCall:
    AS_ZERO  # which changes next to nothing
    AS_MEAN
    ROUGHLY  # as the commonest genotype, which is sparse and in a large study nearly the same


cdef class Region:
    cdef readonly Py_ssize_t n_samples, n_variants
    cdef readonly object alt_frequency  # of every variant given
    cdef readonly object kept  # which of them are tested
    cdef readonly object maf, positions  # of those tested
    cdef dict by_design  # see Analysis.shared
    cdef bint hard_calls
    cdef object means  # of the columns, which a recoding makes other than 2 maf
    cdef object terms  # 1 for a column that is a variant's second parameter, else 0
    cdef object modes  # each variant's most common genotype; None if no call is missing
    cdef MissingCall missing_drawn

    # Rare variants: one sparse row per variant, with NaN for a missing call.
    cdef SparseRows sparse
    cdef tuple cached_carriers, cached_called
    # Otherwise variants x samples, with the mean in place of a missing call.
    cdef object dense, missing
    # What posterior means came from.
    cdef object likelihoods, prior
    cdef object codes  # each column's value for 0, 1 and 2 ALT copies

    cdef SparseRows imputed(self)
    cdef tuple carriers(self)
    cdef tuple called_carriers(self)
    cdef object posterior_covariance(self, weights)
    cdef tuple combination(self, weights)
    cdef Region derive(self, columns, sources, terms)
    cdef object centred_times(self, matrix)
    cdef object _select(self, alt_frequency)
    cdef object _select_by_tally(self, tallies, alt_frequency, counts_ref)
    cdef _read_likelihoods(self, likelihoods, frequencies)
    cdef _read_columns(self, rows)
    cdef _read_sparse(self, SparseRows alt, frequencies, counts_ref)
    cdef _read_dense(self, dense, bint may_compress)
    cdef _hold_sparse(self, SparseRows rows)
    cdef _hold_dense(self, dense)
