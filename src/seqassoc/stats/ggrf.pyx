"""The generalised genetic random field test (Li and others, 2014)."""

from numbers import Real

import numpy as np

from seqassoc.errors import NO_VARIATION, UntestableError
from seqassoc.stats.weights import check_weights, variant_weights

from seqassoc.stats.association cimport Analysis, AssociationTest
from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.patterns cimport Patterns, find_patterns
from seqassoc.stats.similarity cimport Similarity, pattern_similarity
from seqassoc.stats.spectrum cimport residual_spectrum
from seqassoc.stats.tails cimport mixture_tail, pvalue_fields

# Up to these numbers, treating each sample exactly costs only a few milliseconds.
cdef Py_ssize_t FEW_SAMPLES = 128, FEW_CARRIERS = 256


cdef class GGRF(AssociationTest):
    """GGRF(p=1, weights="beta", centered=False, tail="contour")

    Tests whether samples that are close in the weighted p-norm of their genotypes have similar
    traits. `weights` is "uniform", "beta", "wss", "log" or omega for each variant.
    The statistic is the paper's gamma.
    """

    cdef readonly double p
    cdef readonly object weights
    cdef readonly bint centered
    options = ("p", "weights", "centered", "tail")

    def __init__(self, p=1, weights="beta", centered=False, tail="contour"):
        if not (isinstance(p, Real) and p >= 1):
            raise ValueError(f"p must be a number of at least 1, not {p!r}")
        if not (isinstance(centered, (Real, np.bool_)) and centered in (0, 1)):
            raise ValueError(f"centered must be true or false, not {centered!r}")
        self.p, self.weights, self.centered = p, check_weights(weights), centered
        AssociationTest.__init__(self, tail)

    cdef dict compute(self, Analysis analysis):
        cdef NullModel null = analysis.null
        omega = variant_weights(self.weights, analysis.region, per_allele=False)
        cdef double total = omega.sum()
        carriers, rows = analysis.region.called_carriers()
        apart, by_thresholds = null.weight_totals().heavy, analysis.region.hard_calls
        if null.n_samples <= FEW_SAMPLES:
            apart, by_thresholds = np.arange(null.n_samples), False
        elif self.centered and len(carriers) <= FEW_CARRIERS:
            # Centring gives a few carriers a diagonal far from everyone else's.
            apart, by_thresholds = np.union1d(apart, carriers), False
        cdef Patterns patterns = find_patterns(null.n_samples, carriers, rows, apart)
        cdef Similarity similarity = pattern_similarity(
            patterns, omega / total, self.p, self.centered, by_thresholds
        )
        cdef double gamma = _gamma(null, patterns, similarity)
        values, multiplicities = residual_spectrum(null, patterns, similarity.less_square(gamma))
        # If gamma is the same for any residuals, only rounding error is left of the matrix.
        if np.abs(values).max() <= 1e-11 * null.weight_totals().centre * null.n_samples:
            raise UntestableError(NO_VARIATION)
        log_pvalue, method = mixture_tail(0, values, multiplicities, self.tail)
        return {"statistic": gamma / total ** (1 / self.p), **pvalue_fields(log_pvalue, method)}


cdef double _gamma(NullModel null, Patterns patterns, Similarity similarity) except? -1:
    """r'Sr / r'SSr, from the sums of r and r^2 in each pattern."""
    listed = null.residuals[patterns.samples]
    sums, squares = patterns.sums(np.stack([listed, listed**2], axis=1)).T
    if patterns.has_rest:
        # The intercept makes the residuals sum to 0.
        sums[0], squares[0] = -sums.sum(), null.residual_squares - squares.sum()
    d = similarity.diagonal
    image, within = similarity.times(sums), squares - sums**2 / patterns.counts
    cdef double numerator = (sums * image - d * squares).sum()
    cdef double denominator = (
        patterns.counts * (image - d * sums / patterns.counts) ** 2 + d * d * within
    ).sum()
    if not denominator > 1e-24 * null.residual_squares:
        raise UntestableError(NO_VARIATION)
    return numerator / denominator
