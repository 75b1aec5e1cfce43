"""The score vector U of a region and its covariance V, on which every test but GGRF rests."""

import numpy as np

from seqassoc.errors import NO_VARIATION, UntestableError

from seqassoc.stats.linalg cimport gram, product, weighted_gram
from seqassoc.stats.sparse_rows cimport SparseRows

NO_VARIANCE = 1e-10


cdef class ScoreSummary:
    cdef ScoreSummary part(self, columns, dict shared):
        if len(columns) == len(self.score):
            return self
        if "products" not in shared:
            covariance = self.covariance.take(columns, 0).take(columns, 1)
            shared["products"] = covariance, self.reference[columns], self.loadings[columns]
        cdef ScoreSummary part = ScoreSummary.__new__(ScoreSummary)
        part.unit, part.score = self.unit, self.score[columns]
        part.covariance, part.reference, part.loadings = shared["products"]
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


cdef object _products(Region region, columns):
    if region.sparse is not None:
        return region.imputed().times(columns)
    return product(region.dense, columns)


cdef object _gram(NullModel null, Region region):
    """G'WG"""
    cdef SparseRows rows
    if region.sparse is not None:
        samples, rows = region.carriers()
        return rows.weighted_gram(null.weights[samples])
    is_gaussian = null.family == "gaussian"
    return gram(region.dense) if is_gaussian else weighted_gram(region.dense, null.weights)


cdef ScoreSummary summarise(NullModel null, Region region, dict shared):
    """`shared` keeps what holds for any trait with the same covariates and weights."""
    cdef ScoreSummary summary = ScoreSummary.__new__(ScoreSummary)
    if "products" in shared:
        score = _products(region, null.residuals[:, None])[:, 0]
    else:
        covariance, products = _gram(null, region), _products(region, null.score_columns())
        score, loadings, reference = products[:, 0], products[:, 1:], covariance.diagonal().copy()
        covariance -= gram(loadings)
        shared["products"] = covariance, reference, loadings
    summary.covariance, summary.reference, summary.loadings = shared["products"]
    summary.unit = null.dispersion**0.5
    summary.score = score / summary.unit
    return summary


cdef ScoreSummary with_observed_information(ScoreSummary usual, NullModel null, Region region):
    """V as Xu (2023) has it, which can be indefinite."""
    cdef bint estimates_scale = null.family == "gaussian"
    cdef double phi = null.dispersion * (1 - estimates_scale * null.rank / <double>null.n_samples)
    cdef ScoreSummary summary = ScoreSummary.__new__(ScoreSummary)
    summary.unit, summary.score = 1, usual.score * usual.unit / phi
    summary.reference, summary.loadings = usual.reference / phi, usual.loadings
    summary.covariance = covariance = usual.covariance / phi
    if region.likelihoods is not None:
        covariance += region.posterior_covariance(null.weights / phi - (null.residuals / phi) ** 2)
    if estimates_scale:
        covariance -= 2.0 / null.n_samples * np.outer(summary.score, summary.score)
    return summary


cdef ScoreSummary with_random_reads(NullModel null, Region region, DepthCovariance fitted):
    cdef ScoreSummary summary = ScoreSummary.__new__(ScoreSummary)
    summary.unit, summary.reference = null.dispersion**0.5, product(region.dense**2, null.weights)
    summary.score, summary.covariance = fitted.depth.score, fitted.matrix
    return summary
