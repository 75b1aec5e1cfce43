"""The score's distribution when sequencing depth is related to the trait.

If depth says nothing about the trait, the trait can be treated as random given the reads. If it
does, as when cases and controls come from different studies, it is the reads that must be treated
as random, given each sample's trait and depth. A variance estimated from the posterior means would
rest on the few carriers that also make up the score, so it comes from a model of the reads.
"""

import numpy as np

from seqassoc.errors import UntestableError
from seqassoc.stats.read_model import CLASSES

from seqassoc.stats.linalg cimport eigendecomposition, gram, product, weighted_gram

# The ALT reads in one sample that are taken to make any variant caller report a site.
cdef int CONVINCING_READS = 3
# The z score from which depth counts as related to the residuals or to their squares.
cdef double RELATED = 2.5
# The posterior means' own spread outweighs the model's once it amounts to this many carriers.
cdef double TRUSTED_CARRIERS = 50, TRUSTED_IF_DEALT = 0.1
# Shrinkage of a trend in frequency, as a number of carriers; it expects slopes of about 0.3.
cdef double TREND_CARRIERS = 10
# Between linked sites with few carriers, the estimated covariance is off by about 8%.
cdef double LEAST_FREEDOM = 300
# The shift of a sum of z scores, in standard deviations, that discovery of sites may cause.
cdef double TOLERATED_BIAS = 0.2
# A site needs information worth this many sure carriers at these contrasts of depth. With less,
# one more would change its frequency, and whether it is reported, too much for the model.
FEWEST_EVENTS, CONTRASTS = (1.2, 3), (0.1, 0.3)
# Below those contrasts depth hardly differs, and it is enough that a carrier is likelier than not.
cdef double FEWEST_IF_ALIKE = 0.5


cdef bint depth_is_related(NullModel null, evidence) except -1:
    depth = np.sqrt(evidence)
    if np.ptp(depth) < 1e-6:
        return False
    adjusted = depth - product(null.basis, product(null.basis.T, null.weights * depth))
    variances = null.dispersion * null.weights
    excess, centred = null.residuals**2 - variances, depth - depth.mean()
    in_mean = (null.residuals * adjusted).sum() ** 2 > RELATED**2 * (variances * adjusted**2).sum()
    in_spread = (excess * centred).sum() ** 2 > RELATED**2 * excess.var() * (centred**2).sum()
    return in_mean or in_spread


cdef object _by_sample(const unsigned char[:, ::1] classes, const double[:, :] by_class):
    result = np.empty((classes.shape[0], classes.shape[1]))
    cdef double[:, ::1] values = result
    cdef Py_ssize_t k, i
    with nogil:
        for k in range(classes.shape[0]):
            for i in range(classes.shape[1]):
                values[k, i] = by_class[k, classes[k, i]]
    return result


cdef object _power_sums(const unsigned char[:, ::1] classes, const double[:, ::1] residuals,
                        const double[:, ::1] trend, const double[:, :] growth):
    """A sample counts in proportion to its frequency, for its class's share `growth`."""
    result = np.zeros((classes.shape[0], CLASSES, 5))
    cdef double[:, :, ::1] sums = result
    cdef double* powers
    cdef double power, residual
    cdef Py_ssize_t k, i, j
    with nogil:
        for k in range(classes.shape[0]):
            for i in range(classes.shape[1]):
                powers, residual = &sums[k, classes[k, i], 0], residuals[k, i]
                power = 1 + (trend[k, i] - 1) * growth[k, classes[k, i]]
                for j in range(5):
                    powers[j] += power
                    power *= residual
    return result.transpose(2, 0, 1)


cdef object _adjust(residuals, design, information, grams):
    """For each column, the residuals less their regression on the design, weighted by information.

    A frequency, or its trend along a covariate, shows in each sample's posterior mean in proportion
    to that sample's information. So an error in the prior does not move the score.
    """
    products = product(information * residuals, design.T)
    slopes = np.linalg.pinv(grams, 1e-12, hermitian=True) @ products[:, :, None]
    return residuals - product(slopes[:, :, 0], design)


cdef object _frequency_trend(deviations, design, information, grams):
    """Each sample's allele frequency over the cohort's, as the covariates predict it.

    A column's slopes are shrunk toward those of the whole set, and those toward 0.
    """
    products, ridge = product(deviations, design.T), TREND_CARRIERS * np.eye(len(design))
    shared = np.linalg.solve(grams.sum(axis=0) + ridge, products.sum(axis=0))
    slopes = np.linalg.solve(grams + ridge, (products + ridge @ shared)[:, :, None])
    trend = product(slopes[:, :, 0], design)
    np.exp(trend.clip(-2, 2, out=trend), out=trend)
    totals = information.sum(axis=1) + 1e-300, np.einsum("ki,ki->k", trend, information) + 1e-300
    trend *= np.divide(*totals)[:, None]
    return trend


cdef class DepthModel:
    """The frequencies were estimated, so the score's law is that given the count of alleles."""

    def __cinit__(self, NullModel null not None, Region region not None, reads):
        self.null, self.region, self.reads = null, region, reads
        self.classes, frequencies = reads.classes(region.kept), region.alt_frequency[region.kept]
        self.chances, self.moves = reads.deviations(frequencies, region.codes)
        minor = np.where(frequencies[:, None] > 0.5, [2.0, 1, 0], [0.0, 1, 2])
        self.count_moves = self.moves
        if not np.array_equal(minor, region.codes):
            self.count_moves = reads.deviations(frequencies, minor)[1]
        means = reads.prior_means(frequencies, region.codes)
        self.deviations = region.dense - _by_sample(self.classes, means)
        centred = region.codes - means[:, :1]
        self.genotype_moments = [reads.prior_means(frequencies, centred**j)[:, :1] for j in (2, 3)]

        second = self.moment(2, 0)
        information = _by_sample(self.classes, second)
        design = np.ascontiguousarray(null.basis.T / null.basis[0, 0])
        grams = np.array([weighted_gram(design, weights) for weights in information])
        self.residuals = _adjust(null.residuals / null.dispersion**0.5, design, information, grams)
        self.trend = _frequency_trend(self.deviations, design, information, grams)
        # The variance's derivative in the log frequency is the third moment.
        self.growth = (self.moment(3, 0) / (second + 1e-300)).clip(0, 1)
        self.sums = _power_sums(self.classes, self.residuals, self.trend, self.growth)
        self.variances, self.carriers = self.total(2, second), self.total(0, self.moment(0, 2))
        self.shares = second / (self.genotype_moments[0] + 1e-300)
        self.score = np.einsum("ki,ki->k", self.residuals, self.deviations)

    cdef object moment(self, int of_column, int of_count):
        """The mean of those powers of a column's and of the allele count's deviations, by class."""
        factors = [self.chances] + [self.moves] * of_column + [self.count_moves] * of_count
        return np.einsum(",".join(["kca"] * len(factors)) + "->kc", *factors)

    cdef object total(self, int power, by_class):
        """Over samples, of that power of the residuals times their class's value; never 0."""
        return np.einsum("kc,kc->k", self.sums[power], by_class) + 1e-100

    cdef object covariance(self):
        """Of the score.

        Two posterior means covary as their genotypes do, times the share of each genotype's
        variance that its reads reveal. The genotypes' correlation is estimated from all samples.
        """
        loadings = product(self.deviations, self.null.basis * self.null.weights[:, None])
        adjusted = self.deviations - product(loadings, self.null.basis.T)
        shares = _by_sample(self.classes, self.shares)
        revealed = np.sqrt(self.trend * self.genotype_moments[0])
        revealed *= shares
        second = self.moment(2, 0)
        expected = self.total(0, second)
        correlation = _genotype_correlation(adjusted, shares, revealed, expected)
        scored = revealed * self.residuals
        result = correlation * gram(scored)
        ratios = self.frequency_ratios(result, correlation * product(revealed, scored.T))
        result *= np.sqrt(np.outer(ratios, ratios))
        variances = self.variances + (ratios - 1) * self.total(2, second * self.growth)
        variances = np.maximum(variances, result.diagonal())
        self.unshared = 1 - result.diagonal() / variances
        np.fill_diagonal(result, variances)
        self.linkage = min(2 * max(1 - variances.sum() / (result.sum() + 1e-100), 0), 1)
        dealt = self.are_dealt()
        trust = np.where(dealt, TRUSTED_IF_DEALT, TRUSTED_CARRIERS)
        seen = np.einsum("ki,ki->k", adjusted, adjusted)
        # Deep carriers raise both that spread and the score, which must not damp itself.
        along = self.total(1, self.moment(3, 0)) * self.score / self.variances
        seen -= np.where(dealt, 0, along.clip(-seen / 2, seen / 2))
        scales = np.sqrt((seen + trust) / (expected + trust))
        return result * scales * scales[:, None]

    cdef object frequency_ratios(self, shared, with_counts):
        """Each frequency as it would be estimated with linkage in mind, over its own estimate.

        Linked sites together tell more about a shallow sample. An estimate that ignores this rises
        with the number of deep carriers, as the scores do, and would skew their z scores.
        """
        covariance = shared.copy()
        np.fill_diagonal(covariance, np.maximum(self.variances, shared.diagonal()) * (1 + 1e-6))
        np.fill_diagonal(with_counts, 0)
        excess = product(with_counts, np.linalg.solve(covariance, self.score))
        return (1 - excess / self.carriers).clip(0.3, 3)

    cdef object contrasts(self):
        """By column, how the residuals of carriers with clear reads differ from those of carriers
        with any ALT read: in mean or in spread, in standard deviations."""
        summaries = []
        for least in (1, CONVINCING_READS):
            chances = self.reads.showing_chances(least)[None]
            count, mean, square = [self.total(power, chances) for power in range(3)]
            summaries.append([mean / count, np.sqrt(square / count)])
        hinting, clear = np.array(summaries)
        return np.abs(clear - hinting).max(axis=0) / hinting[1]

    cdef object events(self):
        """`carriers`, but a haploid one counts once."""
        return self.carriers / np.maximum(self.total(0, self.moment(0, 4)) / self.carriers, 1)

    cdef object are_dealt(self):
        """The columns whose posterior means count as fixed, and dealt to the residuals at random.

        That holds where depth hardly differs. With a lone carrier there is nothing else to go by.
        """
        return (self.contrasts() < CONTRASTS[0]) | (self.events() < FEWEST_EVENTS[0])

    cdef double widen(self, double log_pvalue) except? 1:
        """Allows for error in the estimated correlations, as Student's t does."""
        cdef double half = (LEAST_FREEDOM + self.carriers.max()) / 2 / (self.linkage**2 + 1e-6)
        return -half * np.log1p(-log_pvalue / half)

    cdef object safe_variants(self):
        """The variants whose scores would keep their laws had the sites come from these reads.

        A site that is reported only if a deeply read sample carries it has too many such carriers.
        The rarest sites are dropped until enough of the rest would have been reported anyway.
        """
        clear, maf = self.reads.showing_chances(CONVINCING_READS)[None], self.region.maf
        expected = np.clip(2 * maf * self.total(0, clear), 1e-9, 700)
        bias = np.abs(self.total(1, clear)) * 2 * maf / np.expm1(expected)
        order = np.argsort(-maf, kind="stable")
        contrasts = self.contrasts()
        usable = self.events() >= np.interp(contrasts, CONTRASTS, FEWEST_EVENTS)
        usable |= (contrasts < CONTRASTS[0]) & (self.carriers >= FEWEST_IF_ALIKE)
        if not usable.any():
            raise UntestableError("no variant is common enough for unequal depths")
        order = order[usable[order]]
        shifts = np.cumsum((bias / np.sqrt(self.variances))[order])
        tolerated = shifts <= TOLERATED_BIAS * np.sqrt(np.arange(1, len(order) + 1))
        count = np.flatnonzero(tolerated).max(initial=0) + 1
        return self.region.kept[np.sort(order[:count])]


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
