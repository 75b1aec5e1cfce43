"""The score as a sum of independent parts with known laws, from which it can be drawn.

Samples with the same genotypes enter the score through the sum of their residuals, so each such
group is a part. What the covariates vary within groups is left to a few normal parts. If there are
too many groups, those of little leverage are thinned, and each survivor counts several times.
"""

import numpy as np

from seqassoc import _core

from seqassoc.stats.linalg cimport (
    eigendecomposition,
    gram,
    pivoted_cholesky,
    product,
    solve_transposed,
)
from seqassoc.stats.loadings cimport SparseLoadings
from seqassoc.stats.null_model cimport SECOND, SECOND_BY_STEP, THIRD
from seqassoc.stats.sparse_rows cimport SparseRows, sparse_rows
from seqassoc.stats.summary cimport NO_VARIANCE

SEED = 1
# Up to this size, a group's number of cases has its exact distribution.
cdef int EXACT_TRIALS = 32
# Leverage is estimated in this many random directions.
cdef int DIRECTIONS = 8
# In standard deviations. It keeps two draws in five, and a twelfth of the variance.
cdef double NEAR_TOTAL = 0.5
# Thinning leaves so many groups for each column, and so many more.
cdef int GROUPS_PER_COLUMN = 2, SPARE_GROUPS = 128
# Drawing a part takes as long as this many multiplications.
cdef double LOOK_UP = 30


cdef class Groups:
    def __cinit__(self, NullModel null not None, Patterns patterns):
        self.null, self.patterns = null, patterns
        if patterns is None:
            self.counts, self.basis = np.ones(null.n_samples), null.basis
            self.cumulants = null.cumulants(slice(None))
            return
        listed = null.cumulants(patterns.samples)
        self.counts, self.cumulants = patterns.counts, patterns.sums(listed)
        totals = patterns.sums(null.basis.take(patterns.samples, 0) * listed[:, SECOND, None])
        if patterns.has_rest:
            self.cumulants[0] = null.total_cumulants() - self.cumulants.sum(axis=0)
            # The basis is orthonormal, and its first column is constant.
            totals[0] = -totals.sum(axis=0)
            totals[0, 0] += 1 / null.basis[0, 0]
            self.cumulants[0, SECOND] = max(self.cumulants[0, SECOND], 1e-9)
        self.basis = totals / self.cumulants[:, SECOND, None]

    cdef tuple trials(self, chosen, copies):
        """How many members each chosen group lists, and their chances of being a case."""
        if self.patterns is None or self.null.family != "binomial":
            return np.zeros(len(chosen), np.intp), np.empty(0)
        listed = np.zeros(len(self.counts), bool)
        listed[chosen] = (self.counts[chosen] <= EXACT_TRIALS) & (copies == 1)
        listed[0] &= not self.patterns.has_rest
        members = np.flatnonzero(listed[self.patterns.pattern_of])
        members = members[np.argsort(self.patterns.pattern_of[members], kind="stable")]
        sizes = (self.counts * listed)[chosen].astype(np.intp)
        return sizes, self.null.fitted[self.patterns.samples[members]]

    cdef object within(self):
        """The loadings of normal parts for what the covariates vary within the groups."""
        unit, weighted = np.ones(self.null.rank), self.basis * self.cumulants[:, SECOND, None]
        return pivoted_cholesky(np.diag(unit) - product(self.basis.T, weighted), unit, 1e-8)[0].T


cdef class Parts:
    cdef tuple tail(self, str reduction, projection, weights, double threshold, double rough):
        """log P(statistic >= threshold), and the method; csrc/calibration lists the reductions.

        The fit makes the residuals sum to 0. If there are few cases and a `rough` log p is far in
        the tail, projecting the sum out is not enough, so only draws with a sum near 0 count.
        """
        condition = np.zeros(0)
        if self.total is not None and -rough > max((size := self.total @ self.total) / 30, 4):
            condition = np.zeros(len(self.step))
            condition[:len(self.total)] = self.total / (NEAR_TOTAL * size**0.5 + 0.25)
        # Single precision must not lose the draws that tie with the observed value.
        threshold -= 1e-5 * abs(threshold)
        cdef SparseLoadings given
        sparse = None
        if isinstance(projection, SparseLoadings):
            given = projection
            projection = given.dense
            sparse = given.mixing, given.own.start, given.own.column, given.own.value
        return _core.sampled_tail(
            self.tables, reduction, projection, weights, condition, threshold, SEED, sparse
        )

    cdef _set_laws(self, skewness, step, sizes, chances):
        """Any parts beyond those given are normal."""
        normal = np.zeros(self.loadings.shape[1] - len(step), np.intp)
        self.skewness = np.concatenate([skewness, normal])
        self.step = np.concatenate([step, normal])
        start = np.cumsum(np.concatenate([[0], sizes, normal]))
        self.tables = _core.law_tables(self.skewness, self.step, start, chances)

    cdef _set_group_laws(self, Groups groups):
        sums = groups.cumulants[self.chosen] * self.copies[:, None]
        sizes, chances = groups.trials(self.chosen, self.copies)
        skewness, step = sums[:, [THIRD, SECOND_BY_STEP]].T / self.total**3
        self._set_laws(skewness, np.abs(step), sizes, chances)


cdef object _times(features, matrix):
    if isinstance(features, SparseRows):
        return (<SparseRows>features).times(matrix)
    return product(features, matrix)


cdef object _rows(features, chosen):
    if isinstance(features, SparseRows):
        return (<SparseRows>features).take(chosen).to_dense()
    return features[chosen]


cdef Parts group_parts(Groups groups, features, covariance, bint spare=False,
                       bint inexact=False, int spare_groups=SPARE_GROUPS):
    """`features` is groups x columns, sparse or dense, and `covariance` that of their scores.

    The covariance may be None if the features are sparse, or no fewer than the groups. With
    `spare`, the last part is a normal one that no score depends on. `inexact` features give only
    the shape of the scores' law, and not quite their covariance.
    """
    cdef Parts self = Parts.__new__(Parts)
    variances = groups.cumulants[:, SECOND]
    weighted = groups.basis * variances[:, None]
    if isinstance(features, SparseRows):
        slopes = (<SparseRows>features).transposed_times(weighted)
    else:
        slopes = product(features.T, weighted)
    cdef Py_ssize_t room = GROUPS_PER_COLUMN * len(slopes) + spare_groups
    cdef bint thins = len(variances) > 1.5 * room
    self.chosen, self.copies = np.arange(len(variances)), np.ones(len(variances))
    if thins or inexact:
        if covariance is None:
            raw = (<SparseRows>features).weighted_gram(np.ascontiguousarray(variances))
            covariance = raw - gram(slopes)
        reference = np.maximum(covariance.diagonal(), 0) + np.square(slopes).sum(axis=1)
        factor, pivots = pivoted_cholesky(covariance, reference, NO_VARIANCE)
    if thins:
        self.chosen, self.copies = _thin(groups, features, slopes, factor, pivots, room)

    self.total = spread = np.sqrt(variances[self.chosen] * self.copies)
    adjusted = _rows(features, self.chosen) - product(groups.basis[self.chosen], slopes.T)
    loadings = adjusted.T * spread
    if thins or inexact:
        loadings -= np.outer(product(loadings, spread), spread / (spread @ spread))
        self.loadings = _restore_covariance(loadings, factor, pivots)
    else:
        self.loadings = np.hstack([loadings, product(slopes, groups.within())])
    if spare:
        self.loadings = np.pad(self.loadings, ((0, 0), (0, 1)))
    self._set_group_laws(groups)
    return self


cdef bint sparse_is_quicker(Groups groups) except -1:
    """Than `group_parts`, by the multiplications in a draw."""
    cdef SparseRows rows = groups.patterns.genotypes
    cdef Py_ssize_t thinned = min(rows.rows, GROUPS_PER_COLUMN * rows.columns + SPARE_GROUPS)
    cdef double dense = thinned * (rows.columns + LOOK_UP)
    return rows.rows * (groups.null.rank + LOOK_UP) + 2 * rows.value.shape[0] < dense / 1.5


cdef Parts sparse_parts(Groups groups):
    """Of the groups' genotypes, with no thinning."""
    cdef Parts self = Parts.__new__(Parts)
    cdef SparseRows rows = groups.patterns.genotypes
    variances = groups.cumulants[:, SECOND]
    self.chosen, self.copies = np.arange(rows.rows), np.ones(rows.rows)
    self.total = np.sqrt(variances)
    values = np.asarray(rows.value) * self.total.repeat(np.diff(rows.start))
    self.loadings = SparseLoadings(
        rows.transposed_times(groups.basis * variances[:, None]),
        np.hstack([-groups.basis.T * self.total, groups.within()]),
        sparse_rows(rows.start, rows.column, values, rows.columns),
    )
    self._set_group_laws(groups)
    return self


cdef tuple _thin(Groups groups, features, slopes, factor, pivots, Py_ssize_t room):
    """About `room` groups, picked with chances that follow their leverage, and 1 / chance."""
    directions = np.zeros((len(slopes), DIRECTIONS))
    noise = np.random.default_rng(SEED).standard_normal((len(pivots), DIRECTIONS))
    # Reversing rows and columns turns the transposed solve into a plain one.
    directions[pivots] = solve_transposed(factor[:, pivots].T[::-1, ::-1], noise[::-1])[::-1]
    images = _times(features, directions) - product(groups.basis, product(slopes.T, directions))
    variances = groups.cumulants[:, SECOND]
    # A carrier who is unlikely to be a case matters most when they are one.
    masses = np.maximum(variances, groups.counts * variances.sum() / groups.counts.sum())
    leverage = np.einsum("ij,ij->i", images, images) * masses + 1e-300
    chances = leverage * room / leverage.sum()
    for _ in range(4):
        certain = chances >= 1
        chances[~certain] *= max(room - certain.sum(), 1) / chances[~certain].sum()
    copies = np.rint(1 / np.clip(chances, 1 / len(chances), 1))
    # Groups that point the same way are neighbours in this order, so each way gets its share.
    order = np.argsort(np.arctan2(images[:, 0], images[:, 1]).astype(np.float32))
    picks = np.diff(np.floor(np.cumsum(1 / copies[order]) + 0.5), prepend=0)
    chosen = np.sort(order[picks > 0])
    return chosen, copies[chosen]


cdef object _restore_covariance(loadings, factor, pivots):
    """The nearest loadings with covariance factor'factor. Normal parts fill what thinning lost."""
    whitened = solve_transposed(factor[:, pivots], loadings[pivots])
    values, vectors = eigendecomposition(gram(whitened))
    floored = np.maximum(values, 0.25)
    rescaled = product(vectors.T / np.sqrt(floored), product(vectors, whitened))
    lost = (vectors.T * np.sqrt(1 - values / floored))[:, values < floored]
    return product(factor.T, np.hstack([rescaled, lost]))
