"""The score's covariance under unequal depths.

Two posterior means covary as their genotypes do, times the share of each genotype's variance that
its reads reveal. The genotypes' correlation is estimated from all samples.
"""

import numpy as np

from seqassoc.stats.depth cimport by_sample
from seqassoc.stats.linalg cimport eigendecomposition, gram, product

# The posterior means' own spread outweighs the model's once it amounts to this many carriers.
cdef double TRUSTED_CARRIERS = 50, TRUSTED_IF_DEALT = 0.1
# Between linked sites with few carriers, the estimated covariance is off by about 8%.
cdef double LEAST_FREEDOM = 300


cdef class DepthCovariance:
    def __cinit__(self, DepthModel depth not None):
        basis = depth.null.basis
        loadings = product(depth.deviations, basis * depth.null.weights[:, None])
        adjusted = depth.deviations - product(loadings, basis.T)
        shares = by_sample(depth.classes, depth.shares)
        revealed = np.sqrt(depth.trend * depth.genotype_moments[0])
        revealed *= shares
        expected = depth.total(0, depth.second)
        correlation = _genotype_correlation(adjusted, shares, revealed, expected)
        scored = revealed * depth.residuals
        matrix = correlation * gram(scored)
        ratios = _frequency_ratios(depth, matrix, correlation * product(revealed, scored.T))
        matrix *= np.sqrt(np.outer(ratios, ratios))
        variances = depth.variances + (ratios - 1) * depth.total(2, depth.second * depth.growth)
        variances = np.maximum(variances, matrix.diagonal())
        self.depth, self.unshared = depth, 1 - matrix.diagonal() / variances
        np.fill_diagonal(matrix, variances)
        self.linkage = min(2 * max(1 - variances.sum() / (matrix.sum() + 1e-100), 0), 1)
        scales = _scales_as_seen(depth, adjusted, expected)
        self.matrix = matrix * scales * scales[:, None]

    cdef double widen(self, double log_pvalue) except? 1:
        """Allows for error in the estimated correlations, as Student's t does."""
        cdef double freedom = (LEAST_FREEDOM + self.depth.carriers.max()) / (self.linkage**2 + 1e-6)
        return -freedom / 2 * np.log1p(-2 * log_pvalue / freedom)


cdef object _genotype_correlation(adjusted, shares, revealed, carriers):
    """Deep samples count most. Each column is scaled to the variance that they show, so that the
    number of carriers among them, which also drives the score, drops out. A column with less
    than one carrier shows too little to be scaled up in full."""
    seen, weighted = gram(adjusted * shares), revealed * shares
    scales = np.sqrt(np.einsum("ki,ki->k", weighted, revealed) / (seen.diagonal() + 1e-300))
    estimate = (seen * scales * scales[:, None] / (gram(weighted) + 1e-300)).clip(-1, 1)
    estimate *= np.outer(*[np.sqrt(np.minimum(carriers, 1))] * 2)
    np.fill_diagonal(estimate, 1)
    values, vectors = eigendecomposition(estimate)
    result = gram(vectors.T * np.sqrt(np.maximum(values, 0)))
    spread = np.sqrt(result.diagonal())
    return result / spread / spread[:, None]


cdef object _frequency_ratios(DepthModel depth, shared, with_counts):
    """Each frequency as it would be estimated with linkage in mind, over its own estimate.

    Linked sites together tell more about a shallow sample. An estimate that ignores this rises
    with the number of deep carriers, as the scores do, and would skew their z scores.
    """
    covariance = shared.copy()
    np.fill_diagonal(covariance, np.maximum(depth.variances, shared.diagonal()) * (1 + 1e-6))
    np.fill_diagonal(with_counts, 0)
    excess = product(with_counts, np.linalg.solve(covariance, depth.score))
    return (1 - excess / depth.carriers).clip(0.3, 3)


cdef object _scales_as_seen(DepthModel depth, adjusted, expected):
    """The posterior means' own spread over the model's, as far as it can be trusted."""
    trust = np.where(depth.are_dealt, TRUSTED_IF_DEALT, TRUSTED_CARRIERS)
    seen = np.einsum("ki,ki->k", adjusted, adjusted)
    # Deep carriers raise both that spread and the score, which must not damp itself.
    along = depth.total(1, depth.third) * depth.score / depth.variances
    seen -= np.where(depth.are_dealt, 0, along.clip(-seen / 2, seen / 2))
    return np.sqrt((seen + trust) / (expected + trust))
