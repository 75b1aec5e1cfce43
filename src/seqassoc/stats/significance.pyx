"""A statistic with its published p-value, and the way to a p-value that holds its size."""

import numpy as np

from seqassoc import _core
from seqassoc.errors import NO_VARIATION, UntestableError
from seqassoc.stats.leading import REFUTED, UNREMARKABLE

from libc.math cimport NAN, exp, isnan, log

from seqassoc.stats.crowding cimport uncrowded
from seqassoc.stats.leading cimport leading
from seqassoc.stats.linalg cimport eigenvalues, pivoted_cholesky, product, solve_transposed
from seqassoc.stats.null_model cimport SECOND, SECOND_BY_STEP, THIRD, NullModel
from seqassoc.stats.parts cimport Groups
from seqassoc.stats.summary cimport NO_VARIANCE, ScoreSummary
from seqassoc.stats.tails cimport cauchy_combination, mixture_tail

# In a combination, a component this far behind on the log scale adds under 1%.
cdef double OUTWEIGHED = 5
LEAST_LOG = -600
FEW_VARIANTS = 50
ONE = np.ones(1)


cdef class Significance:
    def __cinit__(self):
        self.statistic, self.df, self.fields, self.largest_checked = NAN, NAN, {}, 0.5

    cdef tuple calibrated(self):
        """The logarithm of the p-value to report, and its method."""
        if self.analysis.is_normal():
            return self.under_normality()
        cdef double published = exp(self.log_pvalue)
        if published > self.largest_checked:
            return self.log_pvalue, self.method
        log_pvalue, method = self.under_own_laws()
        log_pvalue = min(log_pvalue, 0)
        if not self.analysis.depth_matters():
            # A fitted dispersion includes the signal. This is the first term of the step from the
            # chi-square to the F distribution, which makes up for that.
            log_pvalue *= 1 + min(-log_pvalue * self.analysis.null.dispersion_error, 0.25)
        elif self.df > 1:
            log_pvalue += self.crowded * (self.log_pvalue - log_pvalue)
        else:
            log_pvalue = self.analysis.depth_covariance().widen(log_pvalue)
        if published > UNREMARKABLE and abs(log_pvalue - self.log_pvalue) < REFUTED:
            return self.log_pvalue, self.method
        return log_pvalue, method

    cdef tuple under_normality(self):
        return self.log_pvalue, self.method

    cdef tuple under_own_laws(self):
        raise NotImplementedError

    cdef tuple as_leading(self, Leading terms):
        """The true chance of the leading terms' sum of squares where it has the published one."""
        values = eigenvalues(terms.covariance.copy())
        cdef double log_level = max(self.log_pvalue, LEAST_LOG)
        cdef double threshold = _core.isf(exp(log_level), values[values > 0], 1, 0, 0)
        cdef Parts parts = terms.parts()
        log_pvalue, method = parts.tail(
            "largest sum", parts.loadings / threshold**0.5, np.ones((1, len(values))), 1, log_level
        )
        return log_pvalue * self.log_pvalue / log_level, method


cdef class Sampled(Significance):
    cdef tuple under_own_laws(self):
        cdef Parts parts = self.analysis.parts()
        return self.draw(parts, self.project(parts.loadings))

    cdef object standard_terms(self):
        """project(U), if its terms are uncorrelated and have variance 1."""
        terms = self.project(self.analysis.summary().score)
        if self.analysis.linear_only:
            terms, self.crowded = uncrowded(terms, self.project, self.analysis.depth_covariance())
        return terms

    cdef tuple draw(self, Parts parts, terms):
        # Squares are scaled to the threshold, to stay within single precision.
        cdef double unit = 1 if self.reduction == "fisher" else self.threshold
        weights = np.ones((1, terms.shape[0])) if self.weights is None else self.weights
        cdef double threshold = self.threshold / unit
        return parts.tail(self.reduction, terms / unit**0.5, weights, threshold, self.log_pvalue)


cdef class SumOfSquares(Sampled):
    """Under normality and a known variance, a sum of chi-square variables times `values`."""

    cdef fill(self, Analysis analysis, project, double statistic, values, freedom, str tail):
        self.analysis, self.project, self.reduction = analysis, project, "largest sum"
        self.statistic = self.threshold = statistic
        self.values, self.freedom, self.tail = values, freedom, tail
        self.log_pvalue, self.method = mixture_tail(statistic, values, freedom, tail)

    cdef tuple under_own_laws(self):
        """If the terms are far fewer than the variants, it is quicker to draw the terms."""
        cdef Py_ssize_t variants = self.analysis.region.n_variants
        if self.directions is None or variants < max(2 * self.freedom.sum(), FEW_VARIANTS):
            return Sampled.under_own_laws(self)
        cdef Groups groups = self.analysis.groups()
        if groups is None:
            return Sampled.under_own_laws(self)
        cdef Leading terms = leading(groups, groups.patterns.genotypes.times(self.directions()))
        if terms.is_nearly_normal(self.values, self.freedom, self.statistic, exp(self.log_pvalue)):
            return self.log_pvalue, self.method
        return self.as_leading(terms)

    cdef tuple under_normality(self):
        """The estimated variance is a chi-square variable too, and includes those of the sum."""
        cdef NullModel null = self.analysis.null
        cdef double room = null.n_samples - null.rank, share = self.statistic / room
        values, freedom = self.values - share, self.freedom
        if room > freedom.sum():
            values, freedom = np.append(values, -share), np.append(freedom, room - freedom.sum())
        # If the terms fit the residuals exactly, only rounding error is left of the largest value.
        if values.max() < 1e-9 * share:
            return self.log_pvalue, self.method
        log_pvalue, method = mixture_tail(0, values, freedom, self.tail)
        return log_pvalue, f"{method}+exact"


cdef class Linear(SumOfSquares):
    cdef object direction  # gives the score a variance of 1
    cdef object column  # if it is a single one's, whose result several tests may share

    cdef tuple under_own_laws(self):
        if self.column is None:
            return self.saddlepoint()
        if (key := ("single", self.column)) not in self.analysis.cache:
            self.analysis.cache[key] = self.saddlepoint()
        return self.analysis.cache[key]

    cdef tuple saddlepoint(self):
        if self.analysis.depth_matters():
            coefficients, means, excess = _part_terms(self.analysis, self.direction)
        else:
            coefficients, means, excess = _sample_terms(self.analysis, self.direction)
        cdef double normal = 1 - (coefficients**2 * means * (1 + excess)).sum()
        cdef double log_pvalue = _core.saddlepoint_tail(
            coefficients, means, excess, max(normal, 1e-9), self.statistic**0.5
        )
        # Far in the tail it matters that the number of cases is fixed, as only sampling allows.
        cdef bint few_cases = not self.analysis.depth_matters() and (
            -log_pvalue > max(self.analysis.null.total_cumulants()[SECOND] / 3, 4)
        )
        if few_cases or isnan(log_pvalue):
            return SumOfSquares.under_own_laws(self)
        return log_pvalue, "saddlepoint"


cdef tuple _sample_terms(Analysis analysis, direction):
    """A count for each carrier, and one with the other samples' variance and skewness."""
    cdef NullModel null = analysis.null
    samples, values = analysis.region.combination(direction)
    slopes = product(analysis.summary().loadings.T, direction)
    values = values - product(null.basis.take(samples, 0), slopes)
    terms = values * null.step[samples], null.fitted[samples], null.excess[samples]
    total = null.total_cumulants()
    if len(samples) == null.n_samples:
        return terms
    weights = null.weights[samples]
    steps = weights * null.step[samples]
    cdef double variance = total[SECOND] - weights.sum()
    if variance < 1e-9 * total[SECOND]:
        return terms
    cdef double step = (total[SECOND_BY_STEP] - steps.sum()) / variance
    cdef double ratio = (total[THIRD] - steps @ (1 + 2 * terms[2])) / (variance * step)
    cdef double excess = max((ratio - 1) / 2, 1e-9 - 1)
    rest = -step * (weights @ values) / variance, variance / step**2 / (1 + excess), excess
    return tuple([np.append(listed, last) for listed, last in zip(terms, rest)])


cdef tuple _part_terms(Analysis analysis, direction):
    cdef Parts parts = analysis.parts()
    counts = parts.step > 1e-3
    skewness, step = parts.skewness[counts], parts.step[counts]
    coefficients = product(parts.loadings.T, direction)[counts] * np.copysign(step, skewness)
    excess = (np.abs(skewness) / step - 1) / 2
    return coefficients, 1 / (step**2 * (1 + excess)), excess


cdef class Cauchy(Significance):
    cdef list components
    cdef object weights
    cdef double cap

    cdef tuple calibrated(self):
        """A component keeps its published p-value if that is far above a calibrated one."""
        cdef Significance component
        tails = [(component.log_pvalue, component.method) for component in self.components]
        sizes = np.array([tail[0] for tail in tails]) - np.log(self.weights)
        cdef double best = np.inf
        for j in np.argsort(sizes, kind="stable").tolist():
            component = self.components[j]
            if sizes[j] > best + OUTWEIGHED:
                break
            tails[j] = component.calibrated()
            if tails[j][0] < log(UNREMARKABLE**3):
                best = min(best, tails[j][0] - log(self.weights[j]))
        return self.combine(tails)

    cdef tuple combine(self, list tails):
        """The method is that of the component which counts most."""
        logs = [tail[0] for tail in tails]
        cdef Py_ssize_t best = np.argmin([one - log(w) for one, w in zip(logs, self.weights)])
        method = tails[best][1].removesuffix("+cauchy")
        return cauchy_combination(logs, self.weights, self.cap), f"{method}+cauchy"


cdef Significance cauchy(list components, weights, double cap=0):
    """Equal weights if they are None. The statistic is the weighted mean of cot(pi p)."""
    if not components:
        raise UntestableError(NO_VARIATION)
    cdef Cauchy self = Cauchy()
    cdef Significance component
    self.components, self.weights, self.cap = components, weights or [1] * len(components), cap
    tails = [(component.log_pvalue, component.method) for component in components]
    self.log_pvalue, self.method = self.combine(tails)
    self.statistic = 1 / np.tan(np.pi * max(exp(self.log_pvalue), 1e-300))
    return self


cdef SumOfSquares _chi_square(SumOfSquares self, Analysis analysis, project, double statistic, df,
                              str tail):
    self.fill(analysis, project, statistic, ONE, ONE if df == 1 else np.array([df], float), tail)
    self.df = df
    return self


cdef SumOfSquares sum_of_squares(Analysis analysis, project, str tail):
    """|project(U)|^2, whose terms are uncorrelated and have variance 1."""
    cdef SumOfSquares self = SumOfSquares()
    self.analysis, self.project = analysis, project
    terms = self.standard_terms()
    return _chi_square(self, analysis, project, np.square(terms).sum(), len(terms), tail)


cdef Significance whitened_squares(Analysis analysis, directions, str tail):
    """The joint test of the rows of `directions` times the score, or of the score if None."""
    cdef ScoreSummary summary = analysis.summary()
    known = analysis.shared() if directions is None else {}
    if "factor" not in known:
        _, covariance, reference = summary.along(directions)
        known["factor"] = pivoted_cholesky(covariance, reference, NO_VARIANCE)
    factor, pivots = known["factor"]
    if len(pivots) == 0:
        raise UntestableError(NO_VARIATION)
    triangle = factor[:, pivots]

    def project(scores):
        chosen = scores[pivots] if directions is None else product(directions[pivots], scores)
        return solve_transposed(triangle, chosen)

    return sum_of_squares(analysis, project, tail)


cdef Linear _standardised(Analysis analysis, direction, double z, str tail):
    cdef Linear self = Linear()
    self.direction, self.largest_checked = direction, 0.3
    self.directions = lambda: direction[:, None]
    return _chi_square(
        self, analysis, lambda scores: product(direction[None], scores), z * z, 1, tail
    )


cdef Significance linear(Analysis analysis, weights, str tail):
    """(w'U)^2 / w'Vw. Its fields are the effect of w'g and the standard error."""
    cdef double unit = weights.max(), score, variance, reference
    score, variance, reference = [
        value.item() for value in analysis.summary().along(weights[None] / unit)
    ]
    if variance <= NO_VARIANCE * reference:
        raise UntestableError(NO_VARIATION)
    cdef double error = variance**-0.5
    cdef Significance self = _standardised(analysis, weights * error / unit, score * error, tail)
    unit /= analysis.summary().unit
    self.fields = {"beta": score / variance / unit, "se": error / unit}
    return self


cdef dict single_variants(Analysis analysis, columns, str tail):
    """The test of each of these columns that varies."""
    cdef ScoreSummary summary = analysis.summary()
    cdef Linear single
    scales, found = summary.standardisers(), {}
    for k in columns[scales[columns] > 0].tolist():
        direction = np.zeros(len(scales))
        direction[k] = scales[k]
        single = _standardised(analysis, direction, summary.score[k] * scales[k], tail)
        # Only small p-values count in a combination of many.
        single.largest_checked, single.column, found[k] = UNREMARKABLE, k, single
    return found
