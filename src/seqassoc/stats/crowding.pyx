"""Standardised terms under unequal depths, when there are many for the number of samples.

Their covariance was estimated from the few samples that also make up the score. Mostly that holds
their sum of squares far below a chi-square variable, but a direction in which no deep sample varied
can blow it up. So a ridge damps the directions that are known worst, and the sum is judged by what
it would be if each sample's contribution had a random sign.
"""

import numpy as np

from libc.math cimport cbrt, sqrt

from seqassoc.stats.depth cimport DepthModel
from seqassoc.stats.linalg cimport eigendecomposition, gram, product

# In terms per effective sample: where crowding starts to show, and how much more it takes to count
# in full. The ridge on the scores' correlation grows from there at this rate. All by simulation.
cdef double ONSET = 0.03, FADE = 0.05, RIDGE = 6
# Up to this many carriers, a site's contributions are its signal, and cannot judge it.
cdef double LONE_CARRIERS = 2


cdef tuple uncrowded(terms, project, DepthCovariance fitted):
    """`terms`, which are project(U), changed so that their sum of squares has its usual law.

    Also the share of the contributions' own variation that no longer counts in that law.
    """
    cdef DepthModel depth = fitted.depth
    cdef double size = len(terms)
    samples = np.median(depth.variances**2 / depth.total(4, depth.second**2))
    if size == 1 or size <= ONSET * samples:
        return terms, 0
    loadings = project(np.diag(np.sqrt(fitted.matrix.diagonal())))
    squares = loadings**2
    trust = product(squares, np.maximum(1 - LONE_CARRIERS / depth.events, 0)) / squares.sum(axis=1)
    cdef double excess = trust.sum() / samples - ONSET
    if excess <= 0:
        return terms, 0
    trust *= min(excess / FADE, 1)

    values, vectors = eigendecomposition(gram(loadings))
    damping = product(vectors.T / np.sqrt(1 + RIDGE * excess * np.maximum(values, 0)), vectors)
    terms = product(damping, terms)
    cdef double found = terms @ terms + 1e-300
    contributions = product(damping * np.sqrt(trust), project(depth.contributions()))
    mean, variance, third = _cumulants(contributions, gram(damping * np.sqrt(1 - trust)))
    cdef double skewness = np.clip(third / variance**1.5, 1e-3, sqrt(8))
    cdef double z = _normal_score((found - mean) / sqrt(variance), skewness)
    return terms * sqrt(_chi_square_at(z, size) / found), 1 - np.square(1 - trust).mean()


cdef tuple _cumulants(contributions, covariance):
    """The first three of |normal + contributions @ signs|^2, the normal having this covariance.

    They are a normal variable's, less what the squares of the signs do not vary.
    """
    total = covariance + gram(contributions)
    own = np.einsum("ji,ji->i", contributions, contributions)
    shared = np.einsum("ji,ji->i", product(total, contributions), contributions)
    squares, cubes = (total * total).sum(), (product(total, total) * total).sum()
    return total.trace(), 2 * (squares - own @ own), 8 * (cubes - own @ (3 * shared - 2 * own**2))


cdef double _normal_score(double standardised, double skewness) noexcept:
    """Of a gamma variable (Wilson and Hilferty, 1931)."""
    return 6 / skewness * (cbrt(1 + skewness * standardised / 2) - 1) + skewness / 6


cdef double _chi_square_at(double z, double freedom) noexcept:
    """The inverse of that, for a chi-square variable."""
    cdef double spread = sqrt(2 / (9 * freedom))
    return freedom * max(1 + spread * (z - spread), 0.01) ** 3
