"""The score's distribution when sequencing depth is related to the trait.

If depth says nothing about the trait, the trait can be treated as random given the reads. If it
does, as when cases and controls come from different studies, it is the reads that must be treated
as random, given each sample's trait and depth. A variance estimated from the posterior means would
rest on the few carriers that also make up the score, so it comes from a model of the reads.
"""

import numpy as np

from seqassoc.stats.read_model import CLASSES, ReadModel

from seqassoc.stats.linalg cimport eigendecomposition, gram, product, weighted_gram

# The z score from which depth counts as related to the residuals or to their squares.
cdef double RELATED = 2.5
# The posterior means' own spread outweighs the model's once it amounts to this many carriers.
cdef double TRUSTED_CARRIERS = 50
# Shrinkage of a trend in frequency, as a number of carriers; it expects slopes of about 0.3.
cdef double TREND_CARRIERS = 10
# With few carriers the modelled variance is off by about 12%, as the study of size measured.
cdef double LEAST_FREEDOM = 150
# A binomial count is bounded and the score is not, so the rest of the variance stays normal.
cdef double BINOMIAL_SHARE = 0.85
# The shift of a sum of z scores, in standard deviations, that discovery of sites may cause.
cdef double TOLERATED_BIAS = 0.2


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


cdef object _power_sums(const unsigned char[:, ::1] classes, const double[:, ::1] residuals,
                        const double[:, ::1] weights):
    result = np.zeros((classes.shape[0], CLASSES, 5))
    cdef double[:, :, ::1] sums = result
    cdef double power
    cdef Py_ssize_t k, i, j
    with nogil:
        for k in range(classes.shape[0]):
            for i in range(classes.shape[1]):
                power = weights[k, i]
                for j in range(5):
                    sums[k, classes[k, i], j] += power
                    power *= residuals[k, i]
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
    trend = np.exp(product(slopes[:, :, 0], design).clip(-2, 2))
    scales = (information.sum(axis=1) + 1e-300) / ((trend * information).sum(axis=1) + 1e-300)
    return trend * scales[:, None]


cdef class DepthModel:
    def __cinit__(self, NullModel null not None, Region region not None):
        self.null, self.region = null, region
        self.reads = ReadModel(region.likelihoods.values.transpose(1, 2, 0)[region.kept])
        self.frequencies = region.alt_frequency[region.kept]
        chances, deviations = self.reads.deviations(self.frequencies, region.codes)
        second, third, fourth = [(chances * deviations**j).sum(axis=2) for j in (2, 3, 4)]
        self.cumulants = np.array([second, third, fourth - 3 * second**2])

        means = self.reads.prior_means(self.frequencies, region.codes)
        self.deviations, information = region.dense - self.by_sample(means), self.by_sample(second)
        design = np.ascontiguousarray(null.basis.T / null.basis[0, 0])
        grams = np.array([weighted_gram(design, weights) for weights in information])
        self.residuals = _adjust(null.residuals, design, information, grams)
        self.trend = _frequency_trend(self.deviations, design, information, grams)
        # The variance's derivative in the log frequency is the third cumulant.
        weights = 1 + (self.trend - 1) * self.by_sample((third / (second + 1e-300)).clip(0, 1))
        self.sums = _power_sums(self.reads.classes, self.residuals, weights)
        self.variances = (self.sums[2] * second).sum(axis=1)

    cdef object by_sample(self, by_class):
        return np.take_along_axis(by_class, self.reads.classes, axis=1)

    cdef object score(self):
        return np.einsum("ki,ki->k", self.residuals, self.deviations)

    cdef object covariance(self):
        """Of the score.

        Two posterior means covary as their genotypes do, times the share of each genotype's
        variance that its reads reveal. The genotypes' correlation is estimated from all samples.
        """
        second, codes = self.cumulants[0], self.region.codes
        mean, square = [self.reads.prior_means(self.frequencies, codes**j)[:, 0] for j in (1, 2)]
        whole = np.maximum(square - mean**2, 0)
        loadings = product(self.deviations * self.null.weights, self.null.basis)
        adjusted = self.deviations - product(loadings, self.null.basis.T)
        shares = self.by_sample(second / (whole[:, None] + 1e-300))
        revealed = shares * np.sqrt(whole[:, None] * self.trend)
        correlation = _genotype_correlation(adjusted, shares, revealed)
        seen, expected = np.square(adjusted).sum(axis=1), (self.sums[0] * second).sum(axis=1)
        scales = np.sqrt((seen + TRUSTED_CARRIERS) / (expected + TRUSTED_CARRIERS))
        revealed *= self.residuals
        result = correlation * gram(revealed)
        variances = np.maximum(self.variances, result.diagonal())
        self.unshared = 1 - result.diagonal() / (variances + 1e-300)
        np.fill_diagonal(result, variances)
        return result * scales * scales[:, None]

    cdef tuple laws(self):
        """Each score as up to two counts and a normal variable, with its first four cumulants.

        Returns the counts' shares of the variance, their skewness and their steps, 2 x columns.
        """
        second, third, fourth = self.cumulants
        variances = self.variances + 1e-100
        skewness = (self.sums[3] * third).sum(axis=1) / variances**1.5
        # The frequency was estimated, which fixes the count of alleles and so lightens the tails.
        fixed = 3 * (self.sums[2] * third).sum(axis=1) ** 2 / (
            (self.sums[0] * second).sum(axis=1) + 1e-100
        )
        free = (self.sums[4] * fourth).sum(axis=1) / variances**2
        return _match_cumulants(skewness, free - fixed / variances**2, 2 * np.sqrt(np.abs(free)))

    cdef double widen(self, double log_pvalue) except? 1:
        """Allows for error in the estimated trend and correlations, as Student's t does."""
        cdef double carriers = (self.sums[0] * self.cumulants[0]).sum(axis=1).max()
        cdef double half = (LEAST_FREEDOM + carriers) / 2
        return -half * np.log1p(-log_pvalue / half)

    cdef object safe_variants(self):
        """The variants whose scores would keep their means had the sites come from these reads.

        A site that is reported only if a deeply read sample carries it has too many such carriers.
        The rarest sites are dropped until enough of the rest would have been reported anyway.
        """
        counts, totals = (self.sums[:2] * self.reads.discovery_chances()).sum(axis=2)
        expected = np.clip(2 * self.region.maf * counts, 1e-9, 700)
        bias = np.abs(totals) * 2 * self.region.maf / np.expm1(expected)
        order = np.argsort(-self.region.maf, kind="stable")
        shifts = np.cumsum((bias / np.sqrt(self.variances + 1e-300))[order])
        tolerated = shifts <= TOLERATED_BIAS * np.sqrt(np.arange(1, len(order) + 1))
        count = np.flatnonzero(tolerated).max(initial=0) + 1
        return self.region.kept[np.sort(order[:count])]


cdef object _genotype_correlation(adjusted, shares, revealed):
    """Deep samples count most. Each column is scaled to the variance that they show, so that the
    number of carriers among them, which also drives the score, drops out."""
    seen, weighted = gram(adjusted * shares), revealed * shares
    scales = np.sqrt(np.einsum("ki,ki->k", weighted, revealed) / (seen.diagonal() + 1e-300))
    estimate = (seen * scales * scales[:, None] / (gram(weighted) + 1e-300)).clip(-1, 1)
    np.fill_diagonal(estimate, 1)
    values, vectors = eigendecomposition(estimate)
    result = gram(vectors.T * np.sqrt(np.maximum(values, 0)))
    spread = np.sqrt(result.diagonal())
    return result / spread / spread[:, None]


cdef tuple _match_cumulants(skewness, kurtosis, largest_jump):
    """Up to a Poisson's kurtosis one binomial count fits. Past it, Poisson jumps go both ways."""
    lopsided, peaked = skewness / BINOMIAL_SHARE**1.5, kurtosis / BINOMIAL_SHARE**2
    heavy, signs = peaked > lopsided**2, np.array([[1], [-1]])
    step = np.sqrt(np.clip(3 * lopsided**2 - 2 * peaked, 1e-12, lopsided**2 + 4))
    root = np.sqrt(np.abs(kurtosis)) + 1e-50
    jump = np.minimum(np.maximum(largest_jump, root), root**2 / (np.abs(skewness) + 1e-100))
    shares = np.maximum((kurtosis / jump**2 + signs * skewness / jump) / 2, 1e-12)
    return (
        np.where(heavy, shares, BINOMIAL_SHARE * (signs > 0)),
        np.where(heavy, signs * jump / np.sqrt(shares), lopsided),
        np.where(heavy, jump / np.sqrt(shares), step),
    )
