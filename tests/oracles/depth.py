"""The score and its covariance under unequal depths, from read counts and one sample at a time."""

import numpy as np
from scipy import stats

from tests.oracles import posterior

SHOWS_ALT = np.array([0.005, 0.5, 0.995])


def central_moments(depth, f):
    """The second and third of the posterior mean, over every outcome of the reads."""
    reads = stats.binom.pmf(np.arange(depth + 1)[:, None], depth, SHOWS_ALT)
    joint = reads * stats.binom.pmf(np.arange(3), 2, f)
    deviations = joint @ np.arange(3) / joint.sum(axis=1) - 2 * f
    return [joint.sum(axis=1) @ deviations**order for order in (2, 3)]


def posteriors(ref, alt):
    """The frequencies, the posterior means, and their second and third moments."""
    likelihoods = posterior.from_read_counts(ref, alt)
    f = posterior.em_frequencies(likelihoods)
    means = posterior.moments(likelihoods, f)[0]
    by_depth = np.array([[central_moments(depth, each) for each in f] for depth in range(15)])
    return f, means, *by_depth[np.minimum(ref + alt, 14), np.arange(len(f))].T


def summary(null, ref, alt):
    """For ALT frequencies below a half."""
    f, means, second, third = posteriors(ref, alt)
    x = null.design
    # The ridge is in units of the covariates' own spread.
    ridge = 10 * x.T * null.weights @ x / null.weights.sum()
    grams, products = np.array([x.T * w @ x for w in second]), (means - 2 * f).T @ x
    shared = np.linalg.solve(grams.sum(axis=0) + ridge, products.sum(axis=0))
    residuals, trends = [], []
    for gram, product, w in zip(grams, products, second, strict=True):
        residuals.append(null.residuals - x @ np.linalg.solve(gram, x.T * w @ null.residuals))
        trend = np.exp(x @ np.linalg.solve(gram + ridge, product + ridge @ shared))
        trends.append(trend / np.average(trend, weights=w))
    residuals, trends = np.array(residuals), np.array(trends)

    variances = second + (trends - 1) * np.clip(third, 0, second)
    revealed = second * np.sqrt(trends / (2 * f * (1 - f))[:, None])
    adjusted = null.adjust(means)
    seen, expected = np.square(adjusted).sum(axis=0), variances.sum(axis=1)
    shares = second / (2 * f * (1 - f))[:, None]
    deep = adjusted.T * shares
    deep *= np.sqrt((revealed**2 * shares).sum(axis=1) / (deep**2).sum(axis=1))[:, None]
    correlation = deep @ deep.T / ((revealed * shares) @ (revealed * shares).T)
    score = (residuals * (means - 2 * f).T).sum(axis=1)
    covariance = correlation * ((revealed * residuals) @ (revealed * residuals).T)
    np.fill_diagonal(covariance, (residuals**2 * variances).sum(axis=1))

    # Each count of alleles loses its regression on the other sites' scores.
    with_counts = correlation * (revealed @ (revealed * residuals).T) * (1 - np.eye(len(f)))
    ratios = 1 - with_counts @ np.linalg.solve(covariance, score) / expected
    growth = variances * np.clip(third / (second + 1e-300), 0, 1) * (ratios - 1)[:, None]
    covariance *= np.sqrt(np.outer(ratios, ratios))
    np.fill_diagonal(covariance, (residuals**2 * (variances + growth)).sum(axis=1))
    slopes = (residuals * variances * third / (second + 1e-300)).sum(axis=1)
    seen -= slopes * score / (residuals**2 * variances).sum(axis=1)
    scales = np.sqrt((seen + 50) / (expected + 50))
    return score, covariance * np.outer(scales, scales)


def crowded_pvalue(rng, null, ref, alt, draws=40_000):
    """Of the joint test with a ridge, by random signs. For common variants and no covariates."""
    f, means, second, _ = posteriors(ref, alt)
    score, covariance = summary(null, ref, alt)
    residuals = null.residuals - (second @ null.residuals / second.sum(axis=1))[:, None]
    leverage = second.sum(axis=0) / second.sum()
    contributions = residuals * (means - 2 * f).T / np.sqrt(1 - leverage)
    variances = residuals**2 * second
    samples = np.median(variances.sum(axis=1) ** 2 / np.square(variances).sum(axis=1))
    ridged = covariance + 6 * (len(f) / samples - 0.03) * np.diag(covariance.diagonal())
    scores = np.c_[score, contributions @ rng.choice([-1, 1], (len(ref), draws))]
    statistics = (scores * np.linalg.solve(ridged, scores)).sum(axis=0)
    return np.mean(statistics >= statistics[0])
