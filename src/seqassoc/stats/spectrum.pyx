"""The eigenvalues of P^(1/2) (F core F' - diag(d)) P^(1/2), without touching N x N numbers.

In the inner product that the null model's weights w define, the matrix is a low-rank part plus the
multiplication by -d w = centre + l, and P removes the covariates X. The problem is projected onto
the span of [F, X, l F, l X], a step of block Lanczos, which needs only the sums of w l^k x over
each pattern for k up to 3. That gives the eigenvalues that the low-rank part moves. The others are
the values of l over all samples, less the eigenvalues of l's own projection; a Gauss rule replaces
them by a few with fractional multiplicities. The result is exact if l is constant, or if no pattern
has more than two samples.

Without centring, one positive eigenvalue usually dwarfs l. The p-value then depends on l only
through its first two moments, and the span of [F, X] is enough.
"""

import numpy as np

from seqassoc.stats.linalg cimport eigenvalues, pivoted_cholesky, product, solve_transposed
from seqassoc.stats.quadrature cimport gauss_rule
from seqassoc.stats.sparse_rows cimport SparseRows

# Shares of a squared length below which a vector adds nothing: one that must be in the span, and
# one that only refines the result.
cdef double NEEDED = 1e-10, REFINING = 1e-7
# With l below this share of the top eigenvalue, the relative error of p is about 1e-6 |log p|.
cdef double DWARFED = 1e-3
cdef int BULK_NODES = 6, OUTLIERS = 16


cdef class Moments:
    """Sums of w l^k x by pattern and of w l^k x x' overall, for the rows x of the null's basis."""

    cdef double centre
    cdef bint constant
    cdef object by_pattern, overall
    cdef object masses  # sums of w l^k by pattern
    cdef object points, multiplicities  # l over all samples, as a signed measure

    def __cinit__(self, NullModel null not None, Patterns patterns not None, diagonal):
        totals = null.weight_totals()
        weights, basis = null.weights[patterns.samples], null.basis.take(patterns.samples, 0)
        cdef double first = -diagonal[0]
        self.centre = first * totals.centre
        self.points = spread = -diagonal[patterns.pattern_of] * weights - self.centre
        self.multiplicities = np.ones(len(spread))
        # What the listed samples would add to the cohort's totals if they had pattern 0.
        as_rest = first * (weights - totals.centre)
        self.constant = not (spread.any() or totals.nodes.any())
        self.by_pattern = np.zeros((4, len(diagonal), null.rank))
        self.overall = np.zeros((4, null.rank, null.rank))
        factors = counted = weights
        for k in range(1 if self.constant else 4):
            if k > 0:
                factors, counted = factors * spread, counted * as_rest
            self.by_pattern[k] = patterns.sums(basis * factors[:, None])
            if patterns.has_rest:
                self.overall[k] = first**k * totals.moments[k]
                self.by_pattern[k, 0] = (
                    self.overall[k, 0] / null.basis[0, 0] - product(basis.T, counted)
                )
            self.overall[k] += product(basis.T * (factors - patterns.has_rest * counted), basis)
        self.masses = self.by_pattern[:, :, 0] / null.basis[0, 0]
        if patterns.has_rest:
            ones = self.multiplicities
            self.points = np.concatenate([spread, as_rest, first * totals.nodes])
            self.multiplicities = np.concatenate([ones, -ones, totals.masses])


cdef class Projection:
    """Coordinates in an orthonormal basis of the subspace."""

    cdef object spread  # the multiplication by l
    cdef object low_rank  # F core F', which lies in the leading coordinates
    cdef object covariates  # X, which does too

    cdef object extend(self, lengths, moments, overlap, cross, double tolerance):
        """Adds vectors Y, given Y'Y, Y'lY, and O'Y and O'lY for the basis O so far.

        Returns Y's new coordinates, and which of its columns were independent.
        """
        remainder = lengths - product(overlap.T, overlap)
        coordinates, pivots = pivoted_cholesky(remainder, lengths.diagonal(), tolerance)
        factor, overlap, cross = coordinates[:, pivots], overlap[:, pivots], cross[:, pivots]
        side = cross - product(self.spread, overlap)
        corner = moments[pivots][:, pivots] - product(overlap.T, cross) - product(side.T, overlap)
        cdef Py_ssize_t old = len(self.spread)
        spread = np.empty((old + len(pivots), old + len(pivots)))
        spread[:old, :old] = self.spread
        spread[old:, :old] = solve_transposed(factor, side.T)
        spread[:old, old:] = spread[old:, :old].T
        spread[old:, old:] = solve_transposed(factor, solve_transposed(factor, corner).T)
        self.spread = spread
        return coordinates, pivots

    cdef double top_eigenvalue_bound(self):
        """A lower bound for the low-rank part with X removed, from a few power iterations."""
        x, leading = self.covariates, len(self.low_rank)
        vector, image = np.zeros(len(x)), np.zeros(len(x))
        image[:leading] = self.low_rank[np.abs(self.low_rank.diagonal()).argmax()]
        for _ in range(3):
            vector = image - product(x, product(x.T, image))
            vector /= max(np.linalg.norm(vector), 1e-300)
            image[:leading] = product(self.low_rank, vector[:leading])
        return vector @ image


cdef Projection _project_patterns(Moments moments, Similarity matrix, bint refine):
    """Patterns are orthogonal, so each takes its Lanczos step alone; the covariates follow."""
    cdef Projection self = Projection.__new__(Projection)
    lengths = np.sqrt(moments.masses[0])
    mean, second, third = moments.masses[1:] / moments.masses[0]
    split = np.flatnonzero((second - mean**2 > REFINING * second) & (matrix.counts > 1) & refine)
    extra = len(mean) + np.arange(len(split))
    m, deviation = mean[split], np.sqrt((second - mean**2)[split])
    skew = (third[split] - 3 * m * second[split] + 2 * m**3) / deviation**2
    self.spread = np.diag(np.concatenate([mean, m + skew]))
    self.spread[split, extra] = self.spread[extra, split] = deviation
    self.low_rank = matrix.core * lengths * lengths[:, None]

    # The coordinates of l^k X, for k up to 2.
    first = moments.by_pattern / lengths[:, None]
    following = (first[1:, split] - m[:, None] * first[:3, split]) / deviation[:, None]
    x = np.concatenate([first[:3], following], axis=1)
    xx = moments.overall
    coordinates, _ = self.extend(
        _symmetric_blocks(xx[0], xx[1], xx[2]), _symmetric_blocks(xx[1], xx[2], xx[3]),
        np.hstack(x[:2]), np.hstack(x[1:]), NEEDED,
    )
    self.covariates = np.vstack([x[0], coordinates[:, :x.shape[2]]])
    return self


cdef object _symmetric_blocks(top, side, corner):
    return np.concatenate([np.concatenate([top, side.T], 1), np.concatenate([side, corner], 1)])


cdef Projection _project_features(Moments moments, Similarity matrix, bint refine):
    cdef Projection self = Projection.__new__(Projection)
    cdef SparseRows features = matrix.features
    cdef Py_ssize_t rank = moments.overall.shape[1]
    cdef Py_ssize_t orders = 1 if moments.constant else 4 if refine else 2
    # One Lanczos step cannot tell apart the patterns where l is extreme, so they join the basis.
    mean = moments.masses[1] / moments.masses[0]
    outliers = np.argsort(-np.abs(mean - np.median(mean)))[:OUTLIERS if refine else 0]
    rows = features.take(outliers).to_dense()
    grams = []
    for k in range(orders):
        masses, sums = moments.masses[k], moments.by_pattern[k]
        grams.append(_symmetric_blocks(
            _symmetric_blocks(moments.overall[k], sums[outliers], np.diag(masses[outliers])),
            np.hstack([features.transposed_times(sums), rows.T * masses[outliers]]),
            features.weighted_gram(masses),
        ))
    if moments.constant:
        coordinates, pivots = pivoted_cholesky(grams[0], grams[0].diagonal(), NEEDED)
        self.spread = np.zeros((len(pivots), len(pivots)))
    else:
        self.spread, nothing = np.empty((0, 0)), np.empty((0, len(grams[0])))
        coordinates, pivots = self.extend(grams[0], grams[1], nothing, nothing, NEEDED)
    if refine:
        first, second, third = [gram[pivots][:, pivots] for gram in grams[1:]]
        factor = coordinates[:, pivots]
        self.extend(
            second, third, solve_transposed(factor, first), solve_transposed(factor, second),
            REFINING,
        )
    self.covariates = np.zeros((len(self.spread), rank))
    self.covariates[:len(pivots)] = coordinates[:, :rank]
    coordinates = coordinates[:, rank + len(outliers):]
    self.low_rank = product(product(coordinates, matrix.core), coordinates.T)
    return self


cdef object _deflated_eigenvalues(matrix):
    """Rows that are coupled to no other, such as those of lone samples, are not worked on."""
    diagonal, coupling = matrix.diagonal(), np.abs(matrix)
    threshold = 1e-7 * coupling.max()
    np.fill_diagonal(coupling, 0)
    coupled = coupling.max(axis=0) > threshold
    return np.concatenate([diagonal[~coupled], eigenvalues(matrix[coupled][:, coupled])])


cdef object _two_moment_stand_in(matrix):
    """Two values with the mean and variance of the eigenvalues."""
    mean = matrix.diagonal().mean()
    deviation = max(np.square(matrix).sum() / len(matrix) - mean**2, 0) ** 0.5
    return np.array([mean - deviation, mean + deviation])


cdef Projection _project(Moments moments, Similarity matrix, bint refine):
    if matrix.features is None:
        return _project_patterns(moments, matrix, refine)
    return _project_features(moments, matrix, refine)


cdef tuple _bulk(Moments moments, spread, Py_ssize_t samples, bint refine):
    """The eigenvalues outside the subspace, and their multiplicities."""
    cdef Py_ssize_t count = samples - len(spread)
    if count <= 0:
        return np.empty(0), np.empty(0)
    if moments.constant:
        return np.array([moments.centre]), np.array([float(count)])
    inside = _deflated_eigenvalues(spread) if refine else _two_moment_stand_in(spread)
    points = np.concatenate([moments.points, inside])
    removed = np.full(len(inside), len(spread)) / len(inside)
    masses = np.concatenate([moments.multiplicities, -removed])
    nodes, multiplicities = gauss_rule(points, masses, BULK_NODES if refine else 2)
    # A node that stands for next to no samples comes from rounding.
    real = multiplicities > 1e-6
    return moments.centre + nodes[real], multiplicities[real]


cdef tuple residual_spectrum(NullModel null, Patterns patterns, Similarity matrix):
    """Eigenvalues and their multiplicities."""
    cdef Moments moments = Moments(null, patterns, matrix.diagonal)
    cdef Projection projection = None
    cdef bint refine = matrix.centred and not moments.constant
    if not refine:
        projection = _project(moments, matrix, False)
        refine = not moments.constant and (
            np.abs(moments.points).max() > DWARFED * projection.top_eigenvalue_bound()
        )
    if refine:
        projection = _project(moments, matrix, True)
    bulk, multiplicities = _bulk(moments, projection.spread, null.n_samples, refine)

    whole, x, leading = projection.spread, projection.covariates, len(projection.low_rank)
    whole.flat[::len(whole) + 1] += moments.centre
    whole[:leading, :leading] += projection.low_rank
    # (I - XX') whole (I - XX') as one symmetric update; it leaves an eigenvalue 0 per covariate.
    image = product(whole, x)
    image -= product(x, product(x.T, image)) / 2
    whole -= product(np.hstack([x, image]), np.hstack([image, x]).T)
    values = eigenvalues(whole)
    values = values[np.argsort(np.abs(values))[null.rank:]]
    return np.concatenate([values, bulk]), np.concatenate([np.ones(len(values)), multiplicities])
