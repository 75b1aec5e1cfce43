"""Short cuts for calibrating a sum of squares in a large study.

There the statistic is mostly made of a few sums over many carriers. Often those are so nearly
normal that there is nothing to correct. Otherwise it is enough to draw them alone.
"""

from functools import partial

import numpy as np

from libc.math cimport sqrt

from seqassoc.stats.linalg cimport gram, product, weighted_gram
from seqassoc.stats.null_model cimport FOURTH, SECOND, SECOND_BY_STEP, THIRD
from seqassoc.stats.parts cimport group_parts

# A bound on the relative change of p below which it is less than the error of sampling.
cdef double NEGLIGIBLE = 0.1
# From this p-value up, the published one stands unless it is off by this much on the log scale.
UNREMARKABLE, REFUTED = 0.1, 0.2
# A variance of this times the largest eigenvalue's square changes p by 5%.
SPREAD = 0.4
# The few patterns that make up the leading terms are nearly all of their leverage.
cdef int SPARE_GROUPS = 32


cdef bint is_nearly_normal(Groups groups, features, shares, values, freedom, double q,
                           double pvalue) except -1:
    """For the sum of squares of the features' scores, with these eigenvalues, at q and its p-value.

    `features` takes a value per group to the features' sums, and `shares` has each group's sum of
    their squares. The bound is the first Edgeworth term of the tilted moment generating function,
    or for a large p-value, what the added variance and skewness do to a normal tail.
    """
    cdef double mean = values @ freedom, squares = (values * values) @ freedom
    cdef double tilt = max(q - mean, 2 * sqrt(squares)) / squares
    skewed = features(np.abs(groups.cumulants[:, THIRD]) * shares)
    cdef double peaked = np.abs(groups.cumulants[:, FOURTH]) @ (shares * shares)
    if pvalue > UNREMARKABLE:
        widening = peaked / (2 * squares) * max(0.11 / pvalue, 0.3)
        return widening + 2 * (skewed @ skewed) / (2 * squares) ** 1.5 < 0.75 * REFUTED
    return tilt**2 * peaked / 8 + 5 * tilt**3 * (skewed @ skewed) / 24 < NEGLIGIBLE


cdef Leading leading(Groups groups, features):
    """`features` is groups x directions."""
    cdef Leading self = Leading.__new__(Leading)
    variances = np.ascontiguousarray(groups.cumulants[:, SECOND])
    slopes = product(features.T, groups.basis * variances[:, None])
    self.groups, self.features = groups, features
    self.covariance = weighted_gram(features.T, variances) - gram(slopes)
    self.shares = np.einsum("ij,ij->i", features, features)
    return self


cdef class Leading:
    cdef bint is_nearly_normal(self, values, freedom, double q, double pvalue) except -1:
        sums = partial(np.matmul, self.features.T)
        return is_nearly_normal(self.groups, sums, self.shares, values, freedom, q, pvalue)

    cdef bint dwarfs(self, left, double rest_squares, double log_pvalue) except -1:
        """Whether neither the spread of what is left out nor a few events in it can move the tail.

        `left` is each group's share of that. Far out, the error may grow as that of sampling does.
        """
        cumulants = self.groups.cumulants
        cdef double largest = self.covariance.diagonal().max()
        squared_steps = (cumulants[:, SECOND_BY_STEP] / cumulants[:, SECOND]) ** 2
        cdef double jump = (left * squared_steps).max(), own = (self.shares * squared_steps).max()
        cdef double variance = 2 * rest_squares + np.abs(cumulants[:, FOURTH]) @ (left * left)
        return (
            variance <= SPREAD * largest**2 * max(log_pvalue**2 / 200, 1)
            and jump <= min(max(own, 0.1 * largest), largest)
        )

    cdef Parts parts(self):
        return group_parts(self.groups, self.features, self.covariance, False, False, SPARE_GROUPS)
