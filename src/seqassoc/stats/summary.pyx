"""The score vector U of a region and its covariance V, on which every test but GGRF rests."""

import numpy as np

from seqassoc.stats.depth cimport depth_strata, stratified_covariance
from seqassoc.stats.linalg cimport gram, product, weighted_gram
from seqassoc.stats.sparse_rows cimport SparseRows

NO_VARIANCE = 1e-10


cdef class ScoreSummary:
    pass


cdef tuple _cross_products(NullModel null, Region region):
    """G'WG, and G'[r, WB] for the null model's basis B."""
    cdef SparseRows rows = None
    weights, residuals, basis = null.weights, null.residuals, null.basis
    if region.sparse is not None:
        samples, rows = region.carriers()
        weights, residuals, basis = weights[samples], residuals[samples], basis.take(samples, 0)
    columns = np.empty((len(weights), null.rank + 1))
    columns[:, 0] = residuals
    np.multiply(basis, weights[:, None], out=columns[:, 1:])
    if rows is not None:
        return rows.weighted_gram(weights), rows.transposed_times(columns)
    raw = gram(region.dense) if null.family == "gaussian" else weighted_gram(region.dense, weights)
    return raw, product(region.dense, columns)


cdef ScoreSummary summarise(NullModel null, Region region, bint observed):
    """With `observed`, V is the observed information of Xu (2023), which can be indefinite."""
    raw, products = _cross_products(null, region)
    loadings = products[:, 1:]
    cdef bint estimates_scale = observed and null.family == "gaussian"
    cdef double phi = null.dispersion
    if estimates_scale:
        phi *= 1 - null.rank / <double>null.n_samples

    cdef ScoreSummary summary = ScoreSummary.__new__(ScoreSummary)
    summary.score, summary.reference, summary.note = products[:, 0] / phi, raw.diagonal() / phi, ""
    if region.likelihoods is not None and not observed:
        strata = depth_strata(null, region.likelihoods.evidence())
        if strata is not None:
            summary.covariance = stratified_covariance(null, region, loadings, strata) / phi**2
            summary.note = "+depth-strata"
            return summary

    summary.covariance = covariance = (raw - gram(loadings)) / phi
    if region.likelihoods is not None and observed:
        surprise = null.weights / phi - (null.residuals / phi) ** 2
        covariance.flat[::len(covariance) + 1] += product(region.posterior_variances(), surprise)
    if estimates_scale:
        covariance -= 2.0 / null.n_samples * np.outer(summary.score, summary.score)
    return summary
