"""Score vectors and their covariances, from dense samples x variants matrices."""

import numpy as np

from tests.oracles import posterior


def summary(null, genotypes):
    adjusted = null.adjust(genotypes)
    information = adjusted.T * null.weights @ adjusted
    return genotypes.T @ null.residuals / null.dispersion, information / null.dispersion


def observed_summary(null, mean, variance):
    r, gaussian = null.residuals, null.family == "gaussian"
    phi = r @ r / len(r) if gaussian else 1
    score, covariance = (part * null.dispersion / phi for part in summary(null, mean))
    covariance += np.diag((null.weights / phi - r**2 / phi**2) @ variance)
    return score, covariance - gaussian * 2 * np.outer(score, score) / len(r)


def stratified_summary(null, likelihoods, f, estimated):
    mean, variance = posterior.moments(likelihoods, f)
    depth = np.sqrt(posterior.evidence(likelihoods))
    stratum = np.digitize(depth, np.linspace(depth.min(), depth.max(), 5)[1:-1])
    adjusted, w = null.adjust(mean), null.weights
    total = np.average(adjusted**2 + variance, axis=0, weights=w)
    pooled, covariances = adjusted.T * w @ adjusted, {}
    for s in np.unique(stratum):
        share = w * (stratum == s) / w[stratum == s].sum()
        covariance = adjusted.T * share @ adjusted
        direct, indirect = np.diag(covariance), np.maximum(total - share @ variance, 0)
        target = direct + indirect / total * (indirect - direct)
        shrink = np.sqrt(np.minimum(target / direct, 1))
        added = np.sqrt(np.maximum(target - direct, 0) / np.diag(pooled))
        covariances[s] = covariance * np.outer(shrink, shrink) + pooled * np.outer(added, added)
    own = np.array([covariances[s] for s in stratum])
    spread = np.einsum("ikk->ik", own)
    r = null.residuals[:, None] - estimated * (null.residuals @ spread) / spread.sum(axis=0)
    covariance = np.einsum("ij,ik,ijk->jk", r, r, own) / null.dispersion**2
    return summary(null, mean)[0], covariance


def joint(score, covariance):
    """The statistic and its degrees of freedom."""
    inverse = np.linalg.pinv(covariance, 1e-11, hermitian=True)
    return score @ inverse @ score, round(np.trace(inverse @ covariance))


def burden(score, covariance, weights):
    return (weights @ score) ** 2 / (weights @ covariance @ weights)
