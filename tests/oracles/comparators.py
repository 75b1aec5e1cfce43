"""The papers' comparators, from a dense score and its covariance."""

import numpy as np
from scipy import linalg, stats

from tests.oracles import score_tests
from tests.oracles.quadform import imhof_sf

RHO = [0, 0.01, 0.04, 0.09, 0.25, 0.5, 1]


def skat(score, covariance, w):
    statistic = np.sum((w * score) ** 2)
    return statistic, imhof_sf(statistic, np.linalg.eigvalsh(covariance * np.outer(w, w)))


def normal_scores(rng, covariance, draws):
    return rng.multivariate_normal(
        np.zeros(len(covariance)), covariance, draws, check_valid="ignore"
    )


def mixture_statistics(scores, w):
    z = np.atleast_2d(scores) * w
    return np.array([(1 - rho) * (z**2).sum(axis=1) + rho * z.sum(axis=1) ** 2 for rho in RHO])


def skato_by_simulation(rng, score, covariance, w, draws):
    """The smallest p-value, and how often a normal score gives one as small."""
    statistics = mixture_statistics(np.vstack([score, normal_scores(rng, covariance, draws)]), w)
    smallest = (stats.rankdata(-statistics, axis=1) / (draws + 1)).min(axis=0)
    return smallest[0], np.mean(smallest <= smallest[0])


def z_scores(score, covariance, directions=None):
    """And their correlation."""
    directions = np.eye(len(score)) if directions is None else directions
    covariance = directions @ covariance @ directions.T
    spread = np.sqrt(np.diag(covariance))
    return directions @ score / spread, covariance / np.outer(spread, spread)


def largest_by_simulation(rng, z, correlation, draws):
    return np.mean(np.abs(normal_scores(rng, correlation, draws)).max(axis=1) >= np.abs(z).max())


def lct(score, covariance):
    z, correlation = z_scores(score, covariance)
    return z.sum() ** 2 / correlation.sum()


def dt(score, covariance):
    z, correlation = z_scores(score, covariance)
    independent = np.linalg.solve(linalg.sqrtm(correlation), z)
    return stats.combine_pvalues(2 * stats.norm.sf(np.abs(independent)), "fisher")


def mpca(score, covariance, explained):
    vectors, values, _ = np.linalg.svd(covariance)
    count = np.argmax(np.cumsum(values) >= explained * values.sum()) + 1
    count = np.sum(values >= values[count - 1] * (1 - 1e-9))
    return np.sum((score @ vectors[:, :count]) ** 2 / values[:count]), count


def cauchy(pvalues, weights=None, cap=0.99):
    return stats.cauchy.sf(np.average(stats.cauchy.isf(np.minimum(pvalues, cap)), weights=weights))


def acatv(score, covariance, maf, samples, shape=25):
    w, pooled = stats.beta.pdf(maf, 1, shape), 2 * samples * maf <= 10 + 1e-9
    pvalues = list(stats.chi2.sf(score**2 / np.diag(covariance), 1)[~pooled])
    frequencies = list(maf[~pooled])
    if pooled.any():
        pvalues.append(stats.chi2.sf(score_tests.burden(score, covariance, w * pooled), 1))
        frequencies.append(maf[pooled].mean())
    f = np.array(frequencies)
    return cauchy(pvalues, stats.beta.pdf(f, 1, shape) ** 2 * f * (1 - f), cap=0.999)


def acato(score, covariance, maf, samples):
    pvalues = []
    for shape in (1, 25):
        w = stats.beta.pdf(maf, 1, shape)
        burden = stats.chi2.sf(score_tests.burden(score, covariance, w), 1)
        pvalues += [
            burden,
            skat(score, covariance, w)[1],
            acatv(score, covariance, maf, samples, shape),
        ]
    return cauchy(pvalues)
