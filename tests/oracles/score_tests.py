"""Score vectors and their covariances, from dense samples x variants matrices."""

import numpy as np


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


def joint(score, covariance):
    """The statistic and its degrees of freedom."""
    inverse = np.linalg.pinv(covariance, 1e-11, hermitian=True)
    return score @ inverse @ score, round(np.trace(inverse @ covariance))


def burden(score, covariance, weights):
    return (weights @ score) ** 2 / (weights @ covariance @ weights)
