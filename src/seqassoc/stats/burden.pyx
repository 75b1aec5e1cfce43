"""Tests of one sum over the variants."""

import numpy as np

from seqassoc.errors import UntestableError
from seqassoc.stats.association import COMMON_OPTIONS
from seqassoc.stats.result import BurdenResult, Result
from seqassoc.stats.weights import check_weights, variant_weights

from seqassoc.stats.association cimport AssociationTest, share
from seqassoc.stats.coding cimport collapse
from seqassoc.stats.observed cimport ScoreTest, observed_squares
from seqassoc.stats.significance cimport linear, whitened_squares


cdef object term_weights(Analysis analysis, weights):
    """The weights as one row, or as a row for each term of the two-parameter model."""
    rows = np.array([weights * (analysis.region.terms == term) for term in (0, 1)])
    return rows[rows.any(axis=1)]


cdef Significance burden(Analysis analysis, weights, str tail):
    rows = term_weights(analysis, weights)
    if len(rows) == 1:
        return linear(analysis, rows[0], tail)
    return whitened_squares(analysis, rows / rows.max(), tail)


cdef class Burden(ScoreTest):
    """Burden(weights="uniform", variance="auto", **common)

    Tests the weighted count of minor alleles; on likelihoods, the variable collapse test.
    `weights` is "uniform", "beta", "wss", "log" or the per-allele weight of each variant.
    """

    cdef readonly object weights
    result_type = BurdenResult
    options = ("weights", "variance", *COMMON_OPTIONS)

    def __init__(self, weights="uniform", variance="auto", **common):
        self.weights = check_weights(weights)
        ScoreTest.__init__(self, variance, **common)

    cdef Significance compute(self, Analysis analysis):
        weights = variant_weights(self.weights, analysis.region, per_allele=True)
        if self.variance == "auto":
            return burden(analysis, weights, self.tail)
        cdef double unit = weights.max()
        cdef Significance result = observed_squares(
            analysis, term_weights(analysis, weights / unit), self.tail
        )
        for name in result.fields.keys() & {"beta", "se"}:
            result.fields[name] /= unit
        return result


cdef class WeightedSum(Burden):
    """WeightedSum(**common)

    Madsen and Browning's burden test, with frequencies from all samples.
    """

    options = COMMON_OPTIONS

    def __init__(self, **common):
        Burden.__init__(self, "wss", "auto", **common)


cdef class Collapsing(AssociationTest):
    """Collapsing(rare=0.01, **common)

    The cohort allelic sums test (CAST): tests the indicator of a minor allele at any variant whose
    frequency is at most `rare`.
    """

    cdef readonly double rare
    result_type = BurdenResult
    options = ("rare", *COMMON_OPTIONS)

    def __init__(self, rare=0.01, **common):
        self.rare = share(rare, "rare", 0.5)
        AssociationTest.__init__(self, **common)

    cdef object rare_columns(self, Analysis analysis):
        return analysis.region.maf <= self.rare * (1 + 1e-9)

    cdef Significance compute(self, Analysis analysis):
        rare = self.rare_columns(analysis)
        if not rare.any():
            reason = " is common enough for unequal depths" if analysis.linear_only else ""
            raise UntestableError(f"no variant with a frequency up to {self.rare:g}{reason}")
        if analysis.linear_only:
            return linear(analysis, rare.astype(float), self.tail)
        region = collapse(analysis.region, np.flatnonzero(rare), True)
        cdef Significance result = linear(analysis.on(region), np.ones(1), self.tail)
        result.fields["n_variants"] = len(np.unique(analysis.region.kept[rare]))
        return result


cdef class CMC(Collapsing):
    """CMC(rare=0.005, **common)

    The combined multivariate and collapsing test: the joint test of the collapsed rare variants
    and each of the others.
    """

    result_type = Result

    def __init__(self, rare=0.005, **common):
        Collapsing.__init__(self, rare, **common)

    cdef Significance compute(self, Analysis analysis):
        rare = self.rare_columns(analysis)
        if not rare.any():
            return whitened_squares(analysis, None, self.tail)
        if analysis.linear_only:
            sums = np.vstack([rare, np.eye(len(rare))[~rare]])
            return whitened_squares(analysis, sums, self.tail)
        region = collapse(analysis.region, np.flatnonzero(rare), False)
        return whitened_squares(analysis.on(region), None, self.tail)


cdef class LCT(AssociationTest):
    """LCT(**common)

    The linear combination test: the sum of the single-variant z scores.
    """

    cdef Significance compute(self, Analysis analysis):
        return linear(analysis, analysis.summary().standardisers(), self.tail)
