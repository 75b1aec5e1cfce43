"""The score under unequal depths as independent parts, from the cumulants of its read model.

Each score is the noise of its own reads, and what its genotype adds to those before it. The rarest
come first, so on a genealogy each such addition is one kind of haplotype.
"""

import numpy as np

from seqassoc.stats.depth cimport DepthModel
from seqassoc.stats.linalg cimport pivoted_cholesky, product
from seqassoc.stats.summary cimport NO_VARIANCE

# The shares of a variance that are tried for a binomial count.
COUNT_SHARES = np.linspace(0.01, 0.99, 99)
# A part with less of its score's variance has the law that it would have with this much.
cdef double LEAST_SHARE = 0.1


cdef Parts depth_parts(DepthCovariance fitted):
    cdef Parts self = Parts.__new__(Parts)
    cdef DepthModel depth = fitted.depth
    covariance = fitted.matrix
    variances = covariance.diagonal() + 1e-100
    noise = np.diag(variances * fitted.unshared)
    rarest_first = variances * (variances / variances.max()).clip(1e-3) ** 3
    shared, pivots = pivoted_cholesky(covariance - noise, rarest_first, NO_VARIANCE)
    factor, columns = np.vstack([shared, np.sqrt(noise)]), np.r_[pivots, np.arange(len(noise))]
    events = factor[np.arange(len(factor)), columns] ** 2 / variances[columns]

    # Each part has its score's kind of law, with its share of the events.
    skewness, kurtosis, free, trials = _shape(depth)
    rarer = np.maximum(events, LEAST_SHARE) ** -0.5
    added = _linked_skewness(fitted, shared, pivots, skewness) * rarer[:len(pivots)]
    taken = product((shared**3).T, added) / variances**1.5 * rarer[len(pivots):] ** 3
    lopsided = skewness[columns] * rarer + np.r_[added, -taken]
    peaked = lopsided**2 + (kurtosis - skewness**2)[columns] * rarer**2
    jumps = 2 * np.maximum(np.sqrt(np.abs(free[columns])) * rarer, np.abs(lopsided))
    # Uncertain carriers blur a count's steps and its bound, so up to a tenth stays normal.
    certainty = depth.total(2, depth.third) / depth.variances
    most = 1 - np.minimum((1 - certainty) / 3, 0.1)
    shares, skewness, step = _match_cumulants(
        lopsided, peaked, trials[columns] / rarer**2, jumps, most[columns]
    )

    # A count with little of the variance may as well be normal.
    sign, source = np.nonzero(shares * events > 1e-3)
    normal = 1 - np.bincount(source, shares[sign, source], len(factor))
    self.loadings = np.hstack([
        factor[source].T * np.sqrt(shares[sign, source]), factor.T * np.sqrt(np.maximum(normal, 0))
    ])
    self._set_laws(skewness[sign, source], step[sign, source], np.zeros_like(source), np.empty(0))
    return self


cdef object _shape(DepthModel depth):
    """Each score's skewness, its kurtosis for a fixed and a free count of events, and the count."""
    variances, second = depth.variances, depth.second
    free = depth.total(4, depth.moment(4, 0) - 3 * second**2) / variances**2
    # A fixed count of alleles lightens the tails.
    fixed = 3 * (depth.total(2, depth.moment(2, 1)) / variances) ** 2 / depth.carriers
    skewness = depth.total(3, depth.third) / variances**1.5
    shape = np.array([skewness, free - fixed, free, np.maximum(depth.carriers, 1)])
    if (dealt := depth.are_dealt).any():
        r0, r2, r3, r4 = [depth.total(power, second)[dealt] for power in (0, 2, 3, 4)]
        seen = depth.deviations[dealt]
        squares = seen * seen
        d2 = squares.sum(axis=1) + 1e-100
        d3, d4 = [np.einsum("ki,ki->k", squares, x) + 1e-200 for x in (seen, squares)]
        events, free = d2**2 / d4, r4 * r0 / r2**2
        skewness = r3 * r0**0.5 / r2**1.5 * d3 / d2**1.5
        shape[:, dealt] = skewness, (free - 3) / events, free / events, events
    return shape


cdef object _linked_skewness(DepthCovariance fitted, shared, pivots, skewness):
    """What each shared part needs beyond its score's skewness, to suit a sum over its sites.

    In that sum the noise of the reads averages out, which leaves more to the deep carriers. The
    noise takes the opposite, so that each score keeps its own.
    """
    cdef DepthModel depth = fitted.depth
    sites = np.maximum(shared.sum(axis=1) / shared[np.arange(len(pivots)), pivots], 1)
    alone = depth.total(3, depth.shares**3 * depth.genotype_moments[1])
    with_noise = depth.total(3, depth.shares * depth.third) - alone
    third = alone[pivots] + 3 * with_noise[pivots] / (sites + 1)
    wanted = third / (depth.variances**1.5 * np.maximum(1 - fitted.unshared, LEAST_SHARE))[pivots]
    return (wanted - skewness[pivots]) * np.minimum(sites - 1, 1)


cdef tuple _match_cumulants(skewness, kurtosis, trials, largest_jump, largest_share):
    """Up to two counts and a normal variable, for each law with a variance of 1.

    One binomial count with these trials serves unless its jumps would be too large; then Poisson
    jumps go both ways. Returns the counts' shares of the variance, their skewness and their steps.
    """
    reached = skewness[:, None] ** 2 / COUNT_SHARES - 2 * COUNT_SHARES**2 / trials[:, None]
    fitting = (reached >= kurtosis[:, None]).sum(axis=1)
    share = np.minimum(COUNT_SHARES[np.maximum(fitting - 1, 0)], largest_share)
    lopsided = skewness / share**1.5
    step = np.sqrt(np.clip(3 * lopsided**2 - 2 * kurtosis / share**2, 1e-12, lopsided**2 + 4))
    jump, signs = largest_jump + 1e-50, np.array([[1], [-1]])
    heavy = (kurtosis > 0) & ((np.abs(skewness) > share * jump) | (fitting == 0))
    shares = np.maximum((kurtosis / jump**2 + signs * skewness / jump) / 2, 1e-12)
    return (
        np.where(heavy, shares, share * (signs > 0)),
        np.where(heavy, signs * jump / np.sqrt(shares), lopsided),
        np.where(heavy, jump / np.sqrt(shares), step),
    )
