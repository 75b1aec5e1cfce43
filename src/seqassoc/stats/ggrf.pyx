"""The generalised genetic random field test (Li and others, 2014)."""

from numbers import Real

import numpy as np

from seqassoc._arrays import one_of
from seqassoc.errors import NO_VARIATION, UntestableError
from seqassoc.stats.association import COMMON_OPTIONS
from seqassoc.stats.weights import check_weights, variant_weights

from seqassoc.stats.analysis cimport Analysis
from seqassoc.stats.association cimport AssociationTest, flag
from seqassoc.stats.ggrf_null cimport PatternForm
from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.patterns cimport Patterns, find_patterns
from seqassoc.stats.significance cimport Significance, cauchy, linear
from seqassoc.stats.similarity cimport Similarity, pattern_similarity
from seqassoc.stats.skat cimport skat
from seqassoc.stats.spectrum cimport residual_spectrum
from seqassoc.stats.tails cimport mixture_tail

# Up to these numbers, treating each sample exactly costs only a few milliseconds.
cdef Py_ssize_t FEW_SAMPLES = 128, FEW_CARRIERS = 256


cdef class RandomFieldTest(AssociationTest):
    cdef readonly double p
    cdef readonly object weights

    def __init__(self, p=1, weights="beta", **common):
        if not (isinstance(p, Real) and p >= 1):
            raise ValueError(f"p must be a number of at least 1, not {p!r}")
        self.p, self.weights = p, check_weights(weights)
        AssociationTest.__init__(self, **common)

    cdef Significance field_test(self, Analysis analysis, bint centred, bint as_score):
        cdef NullModel null = analysis.null
        omega = variant_weights(self.weights, analysis.region, per_allele=False)
        if analysis.linear_only:
            # What each form comes to for rare variants, once all that is not linear is left out.
            if centred or as_score:
                return skat(analysis, np.sqrt(omega), self.tail)
            return linear(analysis, omega, self.tail)
        cdef double total = omega.sum()
        cdef PatternForm form = PatternForm()
        form.patterns, by_thresholds = _patterns(analysis, centred)
        cdef Similarity similarity = pattern_similarity(
            form.patterns, omega / total, self.p, centred, by_thresholds, not as_score
        )
        form.analysis = analysis
        form.sums, product, squared = _products(null, form.patterns, similarity)
        if as_score:
            form.matrix = similarity.less_identity(product / null.residual_squares)
            form.statistic = product / null.residual_squares * total ** (1 / self.p)
        else:
            form.matrix = similarity.less_square(product / squared)
            form.statistic = product / squared / total ** (1 / self.p)
        values, multiplicities = residual_spectrum(null, form.patterns, form.matrix)
        # If the ratio is the same for any residuals, only rounding error is left of the matrix.
        if np.abs(values).max() <= 1e-11 * null.weight_totals().centre * null.n_samples:
            raise UntestableError(NO_VARIATION)
        form.log_pvalue, form.method = mixture_tail(0, values, multiplicities, self.tail)
        return form


cdef class GGRF(RandomFieldTest):
    """GGRF(p=1, weights="beta", centered=False, statistic="gamma", **common)

    Tests whether samples that are close in the weighted p-norm of their genotypes have similar
    traits. `weights` is "uniform", "beta", "wss", "log" or omega for each variant.
    `statistic` is the paper's "gamma", r'Sr / r'SSr, or "score", r'Sr / r'r.
    """

    cdef readonly bint centered
    cdef readonly str statistic
    options = ("p", "weights", "centered", "statistic", *COMMON_OPTIONS)

    def __init__(self, p=1, weights="beta", centered=False, statistic="gamma", **common):
        self.centered = flag(centered, "centered")
        self.statistic = str(one_of(statistic, "statistic", ("gamma", "score")))
        RandomFieldTest.__init__(self, p, weights, **common)

    cdef Significance compute(self, Analysis analysis):
        return self.field_test(analysis, self.centered, self.statistic == "score")


cdef class GGRFO(RandomFieldTest):
    """GGRFO(p=1, weights="beta", **common)

    Combines plain GGRF, which finds effects in one direction, with the centred score form, which
    finds them in both.
    """

    options = ("p", "weights", *COMMON_OPTIONS)

    cdef Significance compute(self, Analysis analysis):
        components, failure = [], None
        for centred in (False, True):
            try:
                components.append(self.field_test(analysis, centred, centred))
            except UntestableError as reason:
                failure = str(reason)
        if failure is not None and (failure != NO_VARIATION or not components):
            raise UntestableError(failure)
        return cauchy(components, None)


cdef tuple _patterns(Analysis analysis, bint centred):
    """The patterns, and whether the similarity may take its narrow form."""
    cdef Py_ssize_t samples = analysis.null.n_samples
    carriers, rows = analysis.region.called_carriers()
    apart, by_thresholds = analysis.null.weight_totals().heavy, analysis.region.hard_calls
    if samples <= FEW_SAMPLES:
        apart, by_thresholds = np.arange(samples), False
    elif centred and len(carriers) <= FEW_CARRIERS:
        # Centring gives a few carriers a diagonal far from everyone else's.
        apart, by_thresholds = np.union1d(apart, carriers), False
    return find_patterns(samples, carriers, rows, apart), by_thresholds


cdef tuple _products(NullModel null, Patterns patterns, Similarity similarity):
    """The sums of r in each pattern, r'Sr and r'SSr."""
    listed = null.residuals[patterns.samples]
    sums, squares = patterns.sums(np.stack([listed, listed**2], axis=1)).T
    if patterns.has_rest:
        # The intercept makes the residuals sum to 0.
        sums[0], squares[0] = -sums.sum(), null.residual_squares - squares.sum()
    d = similarity.diagonal
    image, within = similarity.times(sums), squares - sums**2 / patterns.counts
    cdef double squared = (
        patterns.counts * (image - d * sums / patterns.counts) ** 2 + d * d * within
    ).sum()
    if not squared > 1e-24 * null.residual_squares:
        raise UntestableError(NO_VARIATION)
    return sums, (sums * image - d * squares).sum(), squared
