"""The generalised genetic random field test (Li and others, 2014)."""

from numbers import Real

import numpy as np

from seqassoc._arrays import one_of
from seqassoc.errors import NO_VARIATION, UntestableError
from seqassoc.stats.association import COMMON_OPTIONS
from seqassoc.stats.weights import check_weights, variant_weights

from seqassoc.stats.analysis cimport Analysis
from seqassoc.stats.association cimport AssociationTest, flag
from seqassoc.stats.ggrf_kernels cimport Kernel, distance_kernel, threshold_kernel
from seqassoc.stats.ggrf_null cimport PatternForm
from seqassoc.stats.ggrf_stream cimport Sketch
from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.patterns cimport Patterns, find_patterns
from seqassoc.stats.significance cimport Significance, cauchy, linear
from seqassoc.stats.similarity cimport Similarity, pattern_similarity, threshold_levels, thresholds
from seqassoc.stats.skat cimport skat
from seqassoc.stats.sparse_rows cimport SparseRows
from seqassoc.stats.spectrum cimport residual_spectrum
from seqassoc.stats.tails cimport mixture_tail

# Up to these numbers, treating each sample exactly costs only a few milliseconds.
cdef Py_ssize_t FEW_SAMPLES = 128, FEW_CARRIERS = 256
# Past this many patterns the similarity is streamed, and not held.
MAX_DENSE = 5000
# Streaming takes minutes with this many patterns, or for p = 1, 1.8 GB with this many thresholds.
MAX_PATTERNS, MAX_THRESHOLDS = 100_000, 15_000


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
        cdef double total = omega.sum(), scale = total ** (1 / self.p)
        cdef PatternForm form = PatternForm()
        form.patterns, by_thresholds = _patterns(analysis, centred)
        form.analysis = analysis
        form.sums, form.squares = _residual_sums(null, form.patterns)
        ratio = _fill(form, omega / total, self.p, centred, as_score, by_thresholds)
        form.statistic = ratio * scale if as_score else ratio / scale
        values, multiplicities = residual_spectrum(null, form.patterns, form.matrix)
        # If the ratio is the same for any residuals, only rounding error is left of the matrix.
        if np.abs(values).max() <= 1e-11 * null.weight_totals().centre * null.n_samples:
            raise UntestableError(NO_VARIATION)
        cdef double shift = 0
        if form.matrix.remainder is not None:
            value, df = _stand_in(*form.matrix.remainder, np.abs(values).max())
            values, multiplicities = np.append(values, value), np.append(multiplicities, df)
            shift = value * df
        form.values, form.multiplicities = values, multiplicities
        form.log_pvalue, form.method = mixture_tail(shift, values, multiplicities, self.tail)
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
        components, weights, failure = [], [], None
        # The centred form's power falls faster with its share, so it has the larger one.
        for centred, weight in ((False, 2), (True, 3)):
            try:
                components.append(self.field_test(analysis, centred, centred))
                weights.append(weight)
            except UntestableError as reason:
                failure = str(reason)
        if failure is not None and (failure != NO_VARIATION or not components):
            raise UntestableError(failure)
        return cauchy(components, weights)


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


cdef tuple _residual_sums(NullModel null, Patterns patterns):
    """Those of r and of its squares in each pattern."""
    listed = null.residuals[patterns.samples]
    sums, squares = patterns.sums(np.stack([listed, listed**2], axis=1)).T
    if patterns.has_rest:
        # The intercept makes the residuals sum to 0.
        sums[0], squares[0] = -sums.sum(), null.residual_squares - squares.sum()
    return sums, squares


cdef double _fill(PatternForm form, weights, double p, bint centred, bint as_score,
                  bint by_thresholds) except? 0:
    """Gives the form its matrix, by whichever way is cheapest, and returns the observed ratio."""
    cdef SparseRows calls = form.patterns.genotypes
    cdef double ratio, width = np.inf
    cdef Sketch sketched
    levels = threshold_levels(calls) if p == 1 and by_thresholds else None
    if levels is not None:
        width = (1 + levels.sum()) * (2 if centred and not as_score else 1)
    # In the eigenproblem, a feature costs as much as one and a half patterns.
    if min(1.5 * width, calls.rows) > MAX_DENSE:
        kernel = _kernel(calls, weights, p, levels)
        sketched = Sketch(form.analysis.null, form.patterns, kernel, form.sums, centred)
        ratio = _ratio(form, sketched.image, sketched.diagonal, as_score)
        form.matrix = sketched.form(0, ratio) if as_score else sketched.form(ratio, 0)
        return ratio
    cdef Similarity similarity = pattern_similarity(
        form.patterns, weights, p, centred, levels if 1.5 * width < calls.rows else None
    )
    ratio = _ratio(form, similarity.times(form.sums), similarity.diagonal, as_score)
    form.matrix = similarity.less_identity(ratio) if as_score else similarity.less_square(ratio)
    return ratio


cdef Kernel _kernel(SparseRows calls, weights, double p, levels):
    if levels is not None and levels.sum() <= MAX_THRESHOLDS:
        return threshold_kernel(thresholds(calls, levels), np.r_[0, np.repeat(weights, levels)])
    if calls.rows > MAX_PATTERNS:
        raise UntestableError(f"{calls.rows} genotype patterns; the limit is {MAX_PATTERNS}")
    return distance_kernel(calls, weights, p)


cdef double _ratio(PatternForm form, image, d, bint as_score) except? 0:
    """r'Sr over r'r or r'SSr, given L times the patterns' sums, and the diagonal of L."""
    cdef double total = form.analysis.null.residual_squares
    sums, squares, counts = form.sums, form.squares, form.patterns.counts
    within = squares - sums**2 / counts
    cdef double squared = (counts * (image - d * sums / counts) ** 2 + d * d * within).sum()
    if not squared > 1e-24 * total:
        raise UntestableError(NO_VARIATION)
    return (sums * image - d * squares).sum() / (total if as_score else squared)


def _stand_in(double squares, double cubes, double largest):
    """The weight and degrees of freedom of a chi-square with those sums of powers."""
    squares = max(squares, (1e-9 * largest) ** 2)
    # With a million degrees of freedom it is as good as normal.
    size = np.clip(abs(cubes) / squares, 1e-3 * squares**0.5, squares**0.5)
    return np.copysign(size, cubes), squares / size**2
