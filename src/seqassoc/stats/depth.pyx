"""The covariance of the score when sequencing depth is related to the trait.

Posterior means vary more in deeply sequenced samples. If depth says nothing about the trait, E'PE
is the score's covariance given the reads. If it does, as when cases and controls come from
different studies, the covariance of the posterior means is estimated within strata of depth and
weighted by each stratum's own residuals. Every step keeps the matrix positive semi-definite.
"""

import numpy as np

from seqassoc.stats.linalg cimport product, weighted_gram

cdef int STRATA = 4
# The z score from which depth counts as related to the residuals or to their squares.
cdef double RELATED = 2.5


cdef object depth_strata(NullModel null, evidence):
    """The samples of each stratum, or None if depth is unrelated to the trait."""
    depth = np.sqrt(evidence)
    if np.ptp(depth) < 1e-6:
        return None
    adjusted = depth - product(null.basis, product(null.basis.T, null.weights * depth))
    variances = null.dispersion * null.weights
    excess, centred = null.residuals**2 - variances, depth - depth.mean()
    in_mean = (null.residuals * adjusted).sum() ** 2 > RELATED**2 * (variances * adjusted**2).sum()
    in_spread = (excess * centred).sum() ** 2 > RELATED**2 * excess.var() * (centred**2).sum()
    if not (in_mean or in_spread):
        return None
    bins = np.minimum((STRATA * (depth - depth.min()) / np.ptp(depth)).astype(int), STRATA - 1)
    return [samples for b in range(STRATA) if len(samples := np.flatnonzero(bins == b))]


cdef object _stabilise(covariance, total_variance, posterior_variance, correlation):
    """Sets a stratum's variances to a blend of two estimates of them.

    The sample variance of rare posterior means rests on the few carriers that also make up the
    score. The total variance less the posterior variance does not, but is noisy at low depth. Each
    gets more weight where it is the better one. Added variance has the cohort's correlation.
    """
    direct = covariance.diagonal().copy()
    indirect = np.maximum(total_variance - posterior_variance, 0)
    trust = indirect / total_variance
    target = (1 - trust) * direct + trust * indirect
    shrink = np.sqrt(np.minimum(target / np.maximum(direct, 1e-300), 1))
    added = np.sqrt(np.maximum(target - direct, 0))
    covariance *= np.outer(shrink, shrink)
    covariance += np.outer(added, added) * correlation
    return target


cdef object stratified_covariance(NullModel null, Region region, loadings, list strata):
    """The covariance of E'r, where `loadings` are those of E on the null model's basis."""
    adjusted = region.dense - product(loadings, null.basis.T)
    posterior_variances = region.posterior_variances()
    covariances, posterior, shares = [], [], []
    for samples in strata:
        weights = null.weights[samples] / null.weights[samples].sum()
        covariances.append(weighted_gram(adjusted.take(samples, 1), weights))
        posterior.append(product(posterior_variances.take(samples, 1), weights))
        shares.append(null.weights[samples].sum() / null.weights.sum())
    pooled = sum([share * covariance for share, covariance in zip(shares, covariances)])
    spread = np.sqrt(np.maximum(pooled.diagonal(), 1e-300))
    total, correlation = spread**2 + np.dot(shares, posterior), pooled / spread / spread[:, None]
    variances = [_stabilise(c, total, v, correlation) for c, v in zip(covariances, posterior)]

    counts = np.array([len(samples) for samples in strata])
    means = np.array([null.residuals[samples].mean() for samples in strata])
    # Estimating a frequency from the same reads centres the residuals by what each stratum shows.
    centres = np.zeros(region.n_variants)
    if region.estimated_prior:
        centres = (counts * means) @ variances / np.maximum(counts @ variances, 1e-300)
    result = np.zeros_like(covariances[0])
    for samples, mean, covariance in zip(strata, means, covariances):
        squares = np.outer(mean - centres, mean - centres) + null.residuals[samples].var()
        result += len(samples) * squares * covariance
    return result
