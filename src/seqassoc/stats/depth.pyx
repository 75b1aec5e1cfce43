"""The score's distribution when sequencing depth is related to the trait.

If depth says nothing about the trait, the trait can be treated as random given the reads. If it
does, as when cases and controls come from different studies, it is the reads that must be treated
as random, given each sample's trait and depth. A variance estimated from the posterior means would
rest on the few carriers that also make up the score, so it comes from a model of the reads.
"""

import numpy as np

from seqassoc.stats.read_model import CLASSES

from seqassoc.stats.linalg cimport product, weighted_gram

# The ALT reads in one sample that are taken to make any variant caller report a site.
CONVINCING_READS = 3
# The z score from which depth counts as related to the residuals or to their squares.
cdef double RELATED = 2.5
# Shrinkage of a trend in frequency, as a number of carriers; it expects slopes of about 0.3.
cdef double TREND_CARRIERS = 10
# Below this contrast depth hardly differs, and with fewer events a column has a lone carrier.
ALIKE, FEWEST_EVENTS = 0.1, 1.2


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


cdef object by_sample(const unsigned char[:, ::1] classes, const double[:, :] by_class):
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


cdef object _adjust(residuals, design, information, inverses):
    """For each column, the residuals less their regression on the design, weighted by information.

    A frequency, or its trend along a covariate, shows in each sample's posterior mean in proportion
    to that sample's information. So an error in the prior does not move the score.
    """
    products = product(information * residuals, design.T)
    slopes = inverses @ products[:, :, None]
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
        self.deviations = region.dense - by_sample(self.classes, means)
        centred = region.codes - means[:, :1]
        self.genotype_moments = [reads.prior_means(frequencies, centred**j)[:, :1] for j in (2, 3)]

        self.second, self.third = self.moment(2, 0), self.moment(3, 0)
        information = by_sample(self.classes, self.second)
        design = np.ascontiguousarray(null.basis.T / null.basis[0, 0])
        grams = np.array([weighted_gram(design, weights) for weights in information])
        self.design, self.inverses = design, np.linalg.pinv(grams, 1e-12, hermitian=True)
        residuals = null.residuals / null.dispersion**0.5
        self.residuals = _adjust(residuals, design, information, self.inverses)
        self.trend = _frequency_trend(self.deviations, design, information, grams)
        # The variance's derivative in the log frequency is the third moment.
        self.growth = (self.third / (self.second + 1e-300)).clip(0, 1)
        self.sums = _power_sums(self.classes, self.residuals, self.trend, self.growth)
        self.variances, self.carriers = self.total(2, self.second), self.total(0, self.moment(0, 2))
        self.shares = self.second / (self.genotype_moments[0] + 1e-300)
        self.score = np.einsum("ki,ki->k", self.residuals, self.deviations)

        copies = np.maximum(self.total(0, self.moment(0, 4)) / self.carriers, 1)
        self.events, self.contrasts = self.carriers / copies, _contrasts(self)
        self.are_dealt = (self.contrasts < ALIKE) | (self.events < FEWEST_EVENTS)

    cdef object moment(self, int of_column, int of_count):
        """The mean of those powers of a column's and of the allele count's deviations, by class."""
        factors = [self.chances] + [self.moves] * of_column + [self.count_moves] * of_count
        return np.einsum(",".join(["kca"] * len(factors)) + "->kc", *factors)

    cdef object total(self, int power, by_class):
        """Over samples, of that power of the residuals times their class's value; never 0."""
        return np.einsum("kc,kc->k", self.sums[power], by_class) + 1e-100

    cdef object contributions(self):
        """Each sample's term of each score, with a mean of 0 and about its true spread."""
        if self.cached_contributions is None:
            information, design = by_sample(self.classes, self.second), self.design
            slopes = self.inverses @ product(self.deviations, design.T)[:, :, None]
            terms = self.deviations - information * product(slopes[:, :, 0], design)
            terms *= self.residuals
            # One leverage serves all columns, which saves a product with the design for each.
            typical = information.sum(axis=0)
            inverse = np.linalg.pinv(weighted_gram(design, typical), 1e-12, hermitian=True)
            leverage = typical * np.einsum("pi,pi->i", product(inverse, design), design)
            terms *= (1 - leverage.clip(0, 0.9)) ** -0.5
            self.cached_contributions = terms
        return self.cached_contributions


cdef object _contrasts(DepthModel depth):
    """By column, how the residuals of carriers with clear reads differ from those of carriers with
    any ALT read: in mean or in spread, in standard deviations."""
    summaries = []
    for least in (1, CONVINCING_READS):
        chances = depth.reads.showing_chances(least)[None]
        count, mean, square = [depth.total(power, chances) for power in range(3)]
        summaries.append([mean / count, np.sqrt(square / count)])
    hinting, clear = np.array(summaries)
    return np.abs(clear - hinting).max(axis=0) / hinting[1]
