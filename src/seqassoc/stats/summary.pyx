"""The score vector U of a region and its covariance V, on which every test but GGRF rests."""

import numpy as np

from seqassoc.errors import NO_VARIATION, UntestableError

from seqassoc.stats.linalg cimport gram, product, weighted_gram
from seqassoc.stats.sparse_rows cimport SparseRows

NO_VARIANCE = 1e-10


cdef class ScoreSummary:
    cdef ScoreSummary part(self, columns):
        if len(columns) == len(self.score):
            return self
        cdef ScoreSummary part = ScoreSummary.__new__(ScoreSummary)
        part.score, part.reference = self.score[columns], self.reference[columns]
        part.covariance = self.covariance.take(columns, 0).take(columns, 1)
        part.loadings = self.loadings[columns]
        return part

    cdef tuple along(self, directions):
        """The score, covariance and reference of these rows' sums, or all of them if None."""
        if directions is None:
            return self.score, self.covariance, self.reference
        covariance = product(directions, product(self.covariance, directions.T))
        return product(directions, self.score), covariance, product(directions**2, self.reference)

    cdef object standardisers(self):
        """What turns each score into a z score; 0 for one that does not vary."""
        variances = self.covariance.diagonal()
        varies = variances > NO_VARIANCE * self.reference
        if not varies.any():
            raise UntestableError(NO_VARIATION)
        return np.where(varies, variances, np.inf) ** -0.5


cdef tuple _cross_products(NullModel null, Region region):
    """G'WG, and G'[r, WB] for the null model's basis B."""
    cdef SparseRows rows
    if region.sparse is not None:
        samples, rows = region.carriers()
        products = region.imputed().times(null.score_columns())
        return rows.weighted_gram(null.weights[samples]), products
    dense, is_gaussian = region.dense, null.family == "gaussian"
    raw = gram(dense) if is_gaussian else weighted_gram(dense, null.weights)
    return raw, product(dense, null.score_columns())


cdef ScoreSummary summarise(NullModel null, Region region, bint observed, DepthModel depth):
    """With `observed`, V is the observed information of Xu (2023), which can be indefinite."""
    raw, products = _cross_products(null, region)
    loadings = products[:, 1:]
    cdef bint estimates_scale = observed and null.family == "gaussian"
    cdef double phi = null.dispersion
    if estimates_scale:
        phi *= 1 - null.rank / <double>null.n_samples

    cdef ScoreSummary summary = ScoreSummary.__new__(ScoreSummary)
    summary.score, summary.reference = products[:, 0] / phi, raw.diagonal() / phi
    summary.loadings = loadings
    if depth is not None:
        summary.score, summary.covariance = depth.score() / phi, depth.covariance() / phi**2
        return summary

    summary.covariance = covariance = raw
    covariance -= gram(loadings)
    covariance /= phi
    if region.likelihoods is not None and observed:
        covariance += region.posterior_covariance(null.weights / phi - (null.residuals / phi) ** 2)
    if estimates_scale:
        covariance -= 2.0 / null.n_samples * np.outer(summary.score, summary.score)
    return summary
