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
# The shift of a sum of z scores, in standard deviations, that discovery of sites may cause.
cdef double TOLERATED_BIAS = 0.1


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


cdef object _power_sums(const unsigned char[:, ::1] classes, const double[:, ::1] residuals):
    result = np.zeros((classes.shape[0], CLASSES, 2, 5))
    cdef double[:, :, :, ::1] sums = result
    cdef double* target
    cdef double power
    cdef Py_ssize_t k, i, j
    with nogil:
        for k in range(classes.shape[0]):
            for i in range(classes.shape[1]):
                target, power = &sums[k, classes[k, i], <int>(residuals[k, i] < 0), 0], 1
                for j in range(5):
                    target[j] += power
                    power *= residuals[k, i]
    return result.transpose(3, 2, 0, 1)


cdef object _adjust(NullModel null, information):
    """For each row of weights, the residuals less their weighted regression on the covariates.

    A frequency, or its trend along a covariate, shows in each sample's posterior mean in proportion
    to that sample's information. So an error in the prior does not move the score.
    """
    basis = np.ascontiguousarray(null.basis.T)
    grams = np.array([weighted_gram(basis, weights) for weights in information])
    products = product(information * null.residuals, null.basis)
    slopes = np.linalg.pinv(grams, 1e-12, hermitian=True) @ products[:, :, None]
    return null.residuals - product(slopes[:, :, 0], basis)


cdef class DepthModel:
    def __cinit__(self, NullModel null not None, Region region not None):
        self.null, self.region = null, region
        self.reads = ReadModel(region.likelihoods.values.transpose(1, 2, 0)[region.kept])
        self.frequencies = region.alt_frequency[region.kept]
        chances, deviations = self.reads.deviations(self.frequencies, region.codes)
        second, third, fourth = [(chances * deviations**j).sum(axis=2) for j in (2, 3, 4)]
        self.cumulants = np.array([second, third, fourth - 3 * second**2])
        self.residuals = _adjust(null, np.take_along_axis(second, self.reads.classes, axis=1))
        self.sums = _power_sums(self.reads.classes, self.residuals)
        self.variances = (self.sums[2].sum(axis=0) * second).sum(axis=1)

    cdef object score(self):
        dense = self.region.dense
        return np.einsum("ki,ki->k", self.residuals, dense - dense.mean(axis=1, keepdims=True))

    cdef object covariance(self, adjusted):
        """Of the score, given the posterior means with covariates removed.

        Two posterior means covary as their genotypes do, times the share of each genotype's
        variance that its reads reveal. The genotypes' correlation is estimated from all samples.
        """
        second, f, codes = self.cumulants[0], self.frequencies[:, None], self.region.codes
        prior = np.hstack([(1 - f) ** 2, 2 * f * (1 - f), f**2])
        whole = (prior * (codes - (prior * codes).sum(axis=1, keepdims=True)) ** 2).sum(axis=1)
        # Posterior variance over the genotype's deviation, so that products are on the right scale.
        revealed = np.take_along_axis(
            second / np.sqrt(whole + 1e-300)[:, None], self.reads.classes, axis=1
        )
        seen, expected = gram(adjusted), (self.sums[0].sum(axis=0) * second).sum(axis=1)
        scales = np.sqrt((seen.diagonal() + TRUSTED_CARRIERS) / (expected + TRUSTED_CARRIERS))
        # Scaled to the variance that they show, duplicates have a correlation of 1.
        to_model = np.sqrt(expected / (seen.diagonal() + 1e-300))
        correlation = _nearest_correlation(
            seen * to_model * to_model[:, None] / (gram(revealed) + 1e-300)
        )
        revealed *= self.residuals
        result = correlation * gram(revealed)
        np.fill_diagonal(result, np.maximum(self.variances, result.diagonal()))
        return result * scales * scales[:, None]

    cdef tuple jumps(self):
        """Each score as two Poisson variables, one for either sign of residual, and a normal one.

        Returns their shares of the variance and their skewness, both 2 x columns.
        """
        second, third, fourth = (self.sums[2:] * self.cumulants[:, None]).sum(axis=3)
        variances = np.minimum(second, third**2 / np.maximum(fourth, 1e-300)) + 1e-100
        total = np.maximum(self.variances, second.sum(axis=0)) + 2e-100
        return variances / total, third / variances**1.5

    cdef object safe_variants(self):
        """The variants whose scores would keep their means had the sites come from these reads.

        A site that is reported only if a deeply read sample carries it has too many such carriers.
        The rarest sites are dropped until enough of the rest would have been reported anyway.
        """
        counts, totals = (self.sums[:2].sum(axis=1) * self.reads.discovery_chances()).sum(axis=2)
        expected = np.clip(2 * self.region.maf * counts, 1e-9, 700)
        bias = np.abs(totals) * 2 * self.region.maf / np.expm1(expected)
        order = np.argsort(-self.region.maf, kind="stable")
        shifts = np.cumsum((bias / np.sqrt(self.variances + 1e-300))[order])
        tolerated = shifts <= TOLERATED_BIAS * np.sqrt(np.arange(1, len(order) + 1))
        count = np.flatnonzero(tolerated).max(initial=0) + 1
        return self.region.kept[np.sort(order[:count])]


cdef object _nearest_correlation(estimate):
    estimate = estimate.clip(-1, 1)
    np.fill_diagonal(estimate, 1)
    values, vectors = eigendecomposition(estimate)
    result = gram(vectors.T * np.sqrt(np.maximum(values, 0)))
    spread = np.sqrt(result.diagonal())
    return result / spread / spread[:, None]
