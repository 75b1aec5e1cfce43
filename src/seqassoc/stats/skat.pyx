"""The sequence kernel association test (Wu and others, 2011)."""

import numpy as np

from seqassoc._arrays import one_of
from seqassoc.errors import NO_VARIATION, UntestableError
from seqassoc.stats.association import COMMON_OPTIONS
from seqassoc.stats.weights import check_weights, variant_weights

from libc.math cimport exp

from seqassoc.stats.association cimport AssociationTest
from seqassoc.stats.dominant cimport dominant_part
from seqassoc.stats.leading cimport SPREAD, is_nearly_normal, leading
from seqassoc.stats.linalg cimport eigendecomposition, eigenvalues, product
from seqassoc.stats.loadings cimport weighted_terms
from seqassoc.stats.parts cimport Groups, Parts
from seqassoc.stats.significance cimport FEW_VARIANTS, Significance
from seqassoc.stats.summary cimport NO_VARIANCE, ScoreSummary

# In a set too large to draw whole, this many directions stand for all.
cdef Py_ssize_t MOST_DRAWN = 256, LARGE_SET = 1500
cdef Py_ssize_t WIDEST = 3000  # matrix whose eigenvectors are worth their time


cdef class SkatSum(SumOfSquares):
    cdef SparseRows weighted_genotypes(self):
        return self.analysis.groups().patterns.genotypes.times_columns(self.variant_weights)

    cdef bint is_normal_at(self, double q, double pvalue) except -1:
        cdef Groups groups = self.analysis.groups()
        if groups is None:
            return False
        cdef SparseRows rows = self.weighted_genotypes()

        def sums(values):
            return rows.transposed_times(values[:, None])[:, 0]

        shares = rows.squared_lengths()
        return is_nearly_normal(groups, sums, shares, self.values, self.freedom, q, pvalue)

    cdef tuple leading_terms(self, Py_ssize_t most, double log_pvalue):
        """Up to `most` leading eigenvectors' terms, and whether they dwarf the others.

        One more term takes what else covaries with the sum of all scores.
        """
        cdef Spectrum spectrum = self.spectrum
        values, vectors = eigendecomposition(spectrum.matrix)
        left = spectrum.rest_df * spectrum.rest_value**2 + np.cumsum(values * values) - values**2
        first = np.searchsorted(left, SPREAD / 3 * values.max() ** 2) - 1
        first = max(first, len(values) - most, 0)
        if spectrum.basis is not None:
            vectors = product(vectors, spectrum.basis)
        image = product(vectors[:first].T, values[:first] * vectors[:first].sum(axis=1))
        directions = np.vstack([vectors[first:], image / max(np.linalg.norm(image), 1e-300)])
        cdef SparseRows rows = self.weighted_genotypes()
        cdef Leading terms = leading(self.analysis.groups(), rows.times(directions.T))
        shares = np.abs(rows.squared_lengths() - terms.shares)
        return terms, terms.dwarfs(shares, left[first], log_pvalue)

    cdef bint may_lead(self, double log_pvalue) except -1:
        """Few draws settle a large p-value, so then only a large set with dense loadings gains."""
        cdef Py_ssize_t size = len(self.variant_weights)
        if size < FEW_VARIANTS or len(self.spectrum.matrix) > WIDEST:
            return False
        if self.analysis.groups() is None:
            return False
        if log_pvalue < -5 or size > LARGE_SET:
            return True
        return size >= 4 * FEW_VARIANTS and self.analysis.sparse_groups() is None

    cdef Leading commonest(self):
        """The terms of the variants with the most weight, where eigenvectors would be too slow."""
        summary = self.analysis.summary()
        order = np.argsort(-summary.reference * self.variant_weights**2)[:MOST_DRAWN]
        chosen = np.equal.outer(np.arange(len(self.variant_weights)), order).astype(float)
        return leading(self.analysis.groups(), self.weighted_genotypes().times(chosen))

    cdef tuple under_own_laws(self):
        if self.is_normal_at(self.statistic, exp(self.log_pvalue)):
            return self.log_pvalue, self.method
        if self.may_lead(self.log_pvalue):
            terms, suffice = self.leading_terms(MOST_DRAWN, self.log_pvalue)
            if suffice or len(self.variant_weights) > LARGE_SET:
                return self.as_leading(terms)
        elif len(self.variant_weights) > LARGE_SET and self.analysis.groups() is not None:
            return self.as_leading(self.commonest())
        cdef Parts parts = self.analysis.lean_parts()
        return self.draw(parts, weighted_terms(parts.loadings, self.variant_weights, False))

    cdef tuple calibrated(self):
        if (key := ("calibrated", self.key)) not in self.analysis.cache:
            self.analysis.cache[key] = SumOfSquares.calibrated(self)
        return self.analysis.cache[key]


cdef tuple _spectrum(ScoreSummary summary, weights):
    """With its eigenvalues and their multiplicities."""
    covariance = summary.covariance * weights
    covariance *= weights[:, None]
    cdef Spectrum spectrum = dominant_part(covariance)
    values = eigenvalues(spectrum.matrix.copy())
    values = values[values > NO_VARIANCE * (weights**2 * summary.reference).max()]
    if len(values) == 0:
        raise UntestableError(NO_VARIATION)
    return (spectrum, *spectrum.with_rest(values, 1))


cdef SkatSum skat(Analysis analysis, weights, str tail):
    """Several tests have it as a part, so its slow steps are kept with the analysis."""
    cdef ScoreSummary summary = analysis.summary()
    cdef double unit = weights.max()
    cdef SkatSum self = SkatSum()
    self.variant_weights = weights = weights / unit
    self.key, shared = ("skat", weights.tobytes(), tail), analysis.shared()
    if self.key not in shared:
        shared[self.key] = _spectrum(summary, weights)
    self.spectrum, values, freedom = shared[self.key]
    cdef double statistic = np.square(weights * summary.score).sum()
    self.fill(analysis, None, statistic, values, freedom, tail)
    self.fields = {"statistic": statistic * (unit / summary.unit) ** 2}
    return self


cdef class SKAT(AssociationTest):
    """SKAT(weights="beta", kernel="linear", **common)

    Tests the sum of the variants' squared, weighted scores. `weights` is "uniform", "beta", "wss",
    "log" or the per-allele weight of each variant. `kernel` is "linear" or "ibs".
    """

    cdef readonly object weights
    cdef readonly str kernel
    options = ("weights", "kernel", *COMMON_OPTIONS)

    def __init__(self, weights="beta", kernel="linear", **common):
        self.weights = check_weights(weights)
        self.kernel = str(one_of(kernel, "kernel", ("linear", "ibs")))
        AssociationTest.__init__(self, **common)
        # Identity by state is the linear kernel of both indicators; on just one it is nothing new.
        if kernel == "ibs" and self.model == "additive":
            self.model = "two-parameter"

    cdef Significance compute(self, Analysis analysis):
        weights = variant_weights(self.weights, analysis.region, per_allele=True)
        return skat(analysis, weights, self.tail)
