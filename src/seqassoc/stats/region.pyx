"""One set's polymorphic variants, coded by their minor allele."""

import numpy as np
from scipy.sparse import coo_array

from seqassoc._arrays import canonical_sparse, finite_array, is_sparse, real_array
from seqassoc.calls import Calls
from seqassoc.likelihoods import GenotypeLikelihoods

from libc.stdint cimport int32_t, int64_t

from seqassoc.stats.linalg cimport product, transpose_into
from seqassoc.stats.sparse_rows cimport compress, sparse_rows

# Above this share of carriers, BLAS on a dense matrix beats sums over carriers.
cdef double MAX_DENSITY = 0.15
# A smaller frequency could not be told from 0 if ALT were the major allele.
LEAST_MAF = 1e-15
cdef Py_ssize_t MANY_VALUES = 20_000
cdef double NEGLIGIBLE_CHANGE = 0.01


cdef enum:
    # The columns of a tally. Dosages count as the nearest genotype.
    TOTAL, ONES, TWOS, MISSING, FRACTIONAL, TALLY_SIZE


cdef bint _tally(const double* values, Py_ssize_t count, double* tally) noexcept nogil:
    """False if a value is outside [0, 2]."""
    cdef Py_ssize_t i, present = 0, from_half = 0, twos = 0, whole = 0, valid = 0
    cdef double x, total = 0
    for i in range(count):
        x = values[i]
        total += x if x > 0 else 0
        present += x == x
        valid += (x >= 0) & (x <= 2)
        from_half += x >= 0.5
        twos += x > 1.5
        whole += (x == 0) | (x == 1) | (x == 2)
    tally[TOTAL], tally[ONES], tally[TWOS] = total, from_half - twos, twos
    tally[MISSING], tally[FRACTIONAL] = count - present, present - whole
    return valid == present


cdef object _tally_rows(const double[::1] values, const int64_t[::1] start):
    result = np.zeros((start.shape[0] - 1, TALLY_SIZE))
    cdef double[:, ::1] tallies = result
    cdef bint valid = True
    cdef Py_ssize_t k
    with nogil:
        for k in range(tallies.shape[0]):
            valid &= _tally(&values[start[k]], start[k + 1] - start[k], &tallies[k, 0])
    if not valid:
        raise ValueError("genotypes must lie between 0 and 2, with NaN for a missing call")
    return result


cdef SparseRows _count_minor(SparseRows alt, const Py_ssize_t[::1] kept, flipped):
    """The kept rows without explicit zeros, with g replaced by 2 - g in the flipped ones."""
    cdef const unsigned char[::1] flip = flipped.view(np.uint8)
    room = np.where(flipped, alt.columns, np.diff(alt.start)[kept]).sum()
    starts, columns = np.zeros(kept.shape[0] + 1, np.int64), np.empty(room, np.int32)
    values = np.empty(room)
    cdef int64_t[::1] start = starts
    cdef int32_t[::1] column = columns
    cdef double[::1] value = values
    cdef Py_ssize_t k, e, step, sample, end, used = 0
    cdef double x
    with nogil:
        for k in range(kept.shape[0]):
            e, end = alt.start[kept[k]], alt.start[kept[k] + 1]
            for step in range(alt.columns if flip[k] else end - e):
                sample, x = step if flip[k] else alt.column[e], 0
                if e < end and alt.column[e] == sample:
                    x = alt.value[e]
                    e += 1
                column[used], value[used] = sample, 2 - x if flip[k] else x
                used += value[used] != 0
            start[k + 1] = used
    return sparse_rows(starts, columns[:used], values[:used], alt.columns)


cdef SparseRows _by_variant(matrix):
    columns = matrix.tocsc()
    values = real_array(columns.data, "genotypes")
    return sparse_rows(columns.indptr, columns.indices, values, columns.shape[0])


cdef SparseRows _as_rows(calls):
    return sparse_rows(calls.starts, calls.samples, calls.values, calls.shape[0])


cdef SparseRows _compress_if_rare(array):
    """None if too many values differ from 0, or a glance says so."""
    glance = array[::len(array) // 64 + 1]
    if np.count_nonzero(glance != 0) > 2 * MAX_DENSITY * glance.size:
        return None
    if array.flags.f_contiguous:
        is_rare = np.count_nonzero(array.T != 0) <= MAX_DENSITY * array.size
        return compress(array.T) if is_rare else None
    nonzero = array != 0
    if np.count_nonzero(nonzero) > MAX_DENSITY * array.size:
        return None
    places = np.divmod(np.flatnonzero(nonzero), array.shape[1])
    return _by_variant(coo_array((array[places].astype(float), places), array.shape))


cdef object _flip(dense, flipped):
    for k in np.flatnonzero(flipped):
        np.subtract(2, dense[k], out=dense[k])
    return dense


cdef class _Columns:
    """Marks sparse or dense rows, one per column, that another region has made."""

    cdef object rows

    def __cinit__(self, rows):
        self.rows = rows


cdef class Region:
    """`genotypes` is samples x variants: ALT counts, dosages, `Calls` or `GenotypeLikelihoods`.

    `Calls` come with their ALT `frequencies`. A variant whose frequency is 0 is not tested.
    """

    def __cinit__(self, genotypes, positions=None, frequencies=None):
        self.by_design = {}
        if isinstance(genotypes, _Columns):
            self._read_columns((<_Columns>genotypes).rows)
            return
        has_frequencies = isinstance(genotypes, (GenotypeLikelihoods, Calls))
        if is_sparse(genotypes):
            genotypes = canonical_sparse(genotypes, "genotypes", ("csc", "csr"))
        elif not has_frequencies:
            genotypes = real_array(genotypes, "genotypes")
        if len(genotypes.shape) != 2 or max(genotypes.shape) >= 2**31:
            raise ValueError(f"genotypes must be samples x variants, not {genotypes.shape}")
        if frequencies is not None and not has_frequencies:
            raise ValueError("frequencies apply only to genotype likelihoods")
        self.n_samples = genotypes.shape[0]

        if isinstance(genotypes, GenotypeLikelihoods):
            self._read_likelihoods(genotypes, frequencies)
        elif isinstance(genotypes, Calls):
            self._read_sparse(_as_rows(genotypes), frequencies, genotypes.counts_ref)
        elif is_sparse(genotypes):
            self._read_sparse(_by_variant(genotypes), None, None)
        elif (rare := _compress_if_rare(genotypes)) is not None:
            self._read_sparse(rare, None, None)
        else:
            self._read_dense(transpose_into(genotypes, np.empty(genotypes.shape[::-1])), True)

        if positions is not None:
            positions = finite_array(positions, "positions")
            if positions.shape != self.alt_frequency.shape:
                raise ValueError("positions must have one value per variant")
            self.positions = positions[self.kept]

    cdef object _select(self, alt_frequency):
        """Chooses the variants to test, and says for which of them ALT is the major allele."""
        maf = np.minimum(alt_frequency, 1 - alt_frequency)
        self.alt_frequency, self.kept = alt_frequency, np.flatnonzero(maf > LEAST_MAF)
        self.maf, self.n_variants = maf[self.kept], len(self.kept)
        self.means, self.terms = 2 * self.maf, np.zeros(self.n_variants, np.intp)
        return alt_frequency[self.kept] > 0.5

    cdef object _select_by_tally(self, tallies, alt_frequency, counts_ref):
        """Says for which of the variants to test the values count the major allele."""
        called = self.n_samples - tallies[:, MISSING]
        if alt_frequency is None:
            alt_frequency = tallies[:, TOTAL] / np.where(called > 0, 2 * called, np.nan)
        flipped = self._select(alt_frequency)
        if counts_ref is not None:
            flipped ^= counts_ref[self.kept]
        tallies, called = tallies[self.kept], called[self.kept]
        self.hard_calls = not tallies[:, FRACTIONAL].any()
        if tallies[:, MISSING].any():
            ones, twos = tallies[:, ONES], tallies[:, TWOS]
            counts = np.array([called - ones - twos, ones, twos])
            self.modes = np.where(flipped, counts[::-1], counts).argmax(axis=0).astype(float)
            # To first order, the most that the variance of any sum of scores can change.
            change = self.means @ tallies[:, MISSING] / self.n_samples
            if self.modes.any() or change > NEGLIGIBLE_CHANGE:
                self.missing_drawn = AS_MEAN
        return flipped

    cdef _read_columns(self, rows):
        if isinstance(rows, SparseRows):
            self.n_samples = (<SparseRows>rows).columns
            self._read_sparse(rows, None, None)
        else:
            self.n_samples = rows.shape[1]
            self._read_dense(np.ascontiguousarray(rows), False)

    cdef _read_sparse(self, SparseRows alt, frequencies, counts_ref):
        flipped = self._select_by_tally(_tally_rows(alt.value, alt.start), frequencies, counts_ref)
        cdef SparseRows minor = _count_minor(alt, self.kept, flipped)
        if minor.value.shape[0] <= MAX_DENSITY * self.n_samples * self.n_variants:
            self._hold_sparse(minor)
        else:
            self._hold_dense(minor.to_dense())

    cdef _read_dense(self, dense, bint may_compress):
        start = self.n_samples * np.arange(len(dense) + 1, dtype=np.int64)
        tallies = _tally_rows(dense.ravel(), start)
        flipped = self._select_by_tally(tallies, None, None)
        dense = _flip(dense[self.kept] if self.n_variants < len(dense) else dense, flipped)
        # Sampled p-values follow the storage, so it must not depend on the form of the input.
        room, certain = MAX_DENSITY * dense.size, tallies[self.kept][:, [ONES, FRACTIONAL]].max(1)
        if may_compress and certain.sum() <= room and np.count_nonzero(dense != 0) <= room:
            self._hold_sparse(compress(dense))
        else:
            self._hold_dense(dense)

    cdef _read_likelihoods(self, likelihoods, frequencies):
        prior = likelihoods.prior(frequencies)
        mean = likelihoods.dosages(prior).T
        flipped = self._select(prior if prior.ndim == 1 else prior.mean(axis=0))
        self._hold_dense(_flip(mean[self.kept] if self.n_variants < len(mean) else mean, flipped))
        self.likelihoods, self.prior = likelihoods, prior
        self.codes = np.where(flipped[:, None], [2.0, 1, 0], [0.0, 1, 2])

    cdef _hold_sparse(self, SparseRows rows):
        self.sparse = rows
        if self.missing_drawn == AS_MEAN and rows.value.shape[0] >= MANY_VALUES:
            self.missing_drawn = ROUGHLY if self.means.max() < 0.1 else AS_MEAN

    cdef _hold_dense(self, dense):
        if self.modes is not None:
            self.missing = np.isnan(dense)
            np.copyto(dense, self.means[:, None], where=self.missing)
        self.dense = dense

    cdef SparseRows imputed(self):
        """If sparse: its rows with the mean for a missing call."""
        cdef SparseRows rows = self.sparse
        if self.modes is None:
            return rows
        values = np.where(np.isnan(rows.value), self.means.repeat(np.diff(rows.start)), rows.value)
        return sparse_rows(rows.start, rows.column, values, rows.columns)

    cdef tuple carriers(self):
        """If sparse: the samples with a minor allele or a missing call, and their rows."""
        if self.cached_carriers is None:
            self.cached_carriers = self.sparse.transposed(self.means)
        return self.cached_carriers

    cdef tuple called_carriers(self):
        """As `carriers`, for any storage, with the most common genotype for a missing call."""
        if self.sparse is not None and self.modes is None:
            return self.carriers()
        if self.sparse is not None:
            self.cached_called = self.cached_called or self.sparse.transposed(self.modes)
            return self.cached_called
        calls = self.dense
        if self.modes is not None:
            calls = np.where(self.missing, self.modes[:, None], calls)
        return compress(calls).transposed(self.maf)

    cdef object posterior_covariance(self, weights):
        """The weighted sum over samples. Only the two columns of one variant covary."""
        if np.ptp(self.codes, axis=1).min() == 2:
            return np.diag(product(self.likelihoods.moments(self.prior)[1].T[self.kept], weights))
        result = np.diag(product(self.dense * (1 - self.dense), weights))
        first = np.flatnonzero(np.diff(self.kept) == 0)
        result[first, first + 1] = result[first + 1, first] = product(
            self.dense[first + 1] * (1 - self.dense[first]), weights
        )
        return result

    cdef tuple combination(self, weights):
        """Samples, and genotypes @ weights in them. It is 0 in any others."""
        cdef SparseRows rows
        used = np.flatnonzero(weights)
        if self.sparse is None:
            columns = self.dense if len(used) == len(weights) else self.dense[used]
            return np.arange(self.n_samples), product(columns.T, weights[used])
        cdef bint takes_modes = self.modes is not None and self.missing_drawn != AS_MEAN
        if len(used) == len(weights):
            samples, rows = self.called_carriers() if takes_modes else self.carriers()
        else:
            fill = self.modes if takes_modes else self.means
            samples, rows = self.sparse.take(used).transposed(fill[used])
        return samples, rows.times(weights[used][:, None])[:, 0]

    cdef Region derive(self, columns, sources, terms):
        """A region of other columns, given as rows with means up to 1. Zero ones are dropped.

        Each takes its frequency and position from the tested variant that `sources` names.
        """
        cdef Region child = Region.__new__(Region, _Columns(columns))
        chosen = sources[child.kept]
        child.alt_frequency, child.terms = self.alt_frequency, terms[child.kept]
        child.kept, child.maf = self.kept[chosen], self.maf[chosen]
        child.positions = None if self.positions is None else self.positions[chosen]
        return child

    cdef object centred_times(self, matrix):
        """(genotypes - their means) @ matrix"""
        cdef SparseRows rows
        if self.sparse is None:
            result = product(self.dense.T, matrix)
        else:
            samples, rows = self.carriers()
            result = np.zeros((self.n_samples, matrix.shape[1]))
            result[samples] = rows.times(matrix)
        return result - result.mean(axis=0)
