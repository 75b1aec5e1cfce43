"""Residuals that follow a known law, for traits that do not follow their family's."""

import numpy as np
from scipy import special

from seqassoc._arrays import Floats

# The z score of skewness or kurtosis from which residuals count as not normal.
NOT_NORMAL = 2.5
# Overdispersion too slight to be significant still inflates a far tail, so this is low.
OVERDISPERSED = 1.0
LEAST_EXCESS = 1e-6
NORMAL_SCORES = "+normal-scores"


def normal_scores(residuals: Floats) -> Floats | None:
    """The normal quantiles of the residuals' ranks, or None if they pass for normal already."""
    size = len(residuals)
    z = residuals / residuals.std()
    squares = z * z
    moments = (squares * z).mean() / 6**0.5, ((squares * squares).mean() - 3) / 24**0.5
    has_outlier = 2 * size * special.ndtr(-np.abs(z).max()) < 0.01
    if max(map(abs, moments)) * size**0.5 < NOT_NORMAL and not has_outlier:
        return None
    # Ties share no score, or the scores would not be normal. Their order must not be the samples'.
    shuffled = np.random.default_rng(0).permutation(size)
    scores = np.empty(size)
    order = shuffled[np.argsort(z[shuffled].round(9), kind="stable")]
    scores[order] = special.ndtri((np.arange(size) + 0.625) / (size + 0.25))
    return scores


def overdispersed_residuals(means: Floats, residuals: Floats) -> tuple[Floats, Floats] | None:
    """The negative binomial's score residuals, and each sample's variance over its mean, less 1.

    None if the counts pass for Poisson.
    """
    counts, means = np.rint(means + residuals), np.maximum(means, 1e-100)
    surplus = residuals**2 - counts
    z = max(
        surplus.sum() / np.sqrt(2 * np.square(means).sum()),
        (surplus / means).sum() / np.sqrt(2 * len(means)),
    )
    excess = _fit_excess(counts, means) if z > OVERDISPERSED else np.full_like(means, LEAST_EXCESS)
    trimmed = _trim_outliers(counts, means, excess)
    if z <= OVERDISPERSED and trimmed is counts:
        return None
    scores = (trimmed - means) / (1 + excess)
    if trimmed is not counts:
        # A model that misses the tail may miss some of the variance too.
        scores /= np.sqrt(max(np.square(scores).sum() / (means / (1 + excess)).sum(), 1))
    return scores, excess


def _fit_excess(counts: Floats, means: Floats) -> Floats:
    """Maximum likelihood for an excess of a + b x mean, which covers both usual variance laws."""
    from scipy.optimize import minimize

    design = np.stack([np.ones_like(means), means / means.mean()])

    def loss(log_terms: Floats) -> tuple[float, Floats]:
        terms = np.exp(log_terms)[:, None] * design
        excess = terms.sum(axis=0)
        size, spread = means / excess, np.log1p(excess)
        value = counts * (np.log(excess) - spread) - size * spread
        value += special.gammaln(counts + size) - special.gammaln(size)
        by_size = special.digamma(counts + size) - special.digamma(size) - spread
        slope = ((counts - means) / (1 + excess) - size * by_size) / excess
        return -value.mean(), -(terms * slope).mean(axis=1)

    start = np.log(max((np.square(counts - means) / means).mean() - 1, 0.01) / 2)
    bounds = [(np.log(LEAST_EXCESS), 30)] * 2
    found = minimize(loss, np.full(2, min(start, 20)), jac=True, bounds=bounds, tol=1e-9)
    excess: Floats = np.exp(found.x) @ design
    return excess


def _trim_outliers(counts: Floats, means: Floats, excess: Floats) -> Floats:
    """If the highest counts are too high for the model, lowers them to what their ranks allow."""
    size, chance = means / excess, excess / (1 + excess)
    tails = np.where(counts > 0, special.betainc(np.maximum(counts, 1), size, chance), 1)
    top = np.argsort(tails, kind="stable")[: len(counts) // 20 + 1]
    ranks = np.arange(1, len(top) + 1)
    if special.bdtrc(ranks - 1, len(counts), tails[top]).min() > 1e-3:
        return counts
    from scipy.stats import nbinom

    trimmed = counts.copy()
    allowed = nbinom.isf((ranks - 0.5) / len(counts), size[top], 1 - chance[top])
    trimmed[top] = np.minimum(counts[top], allowed)
    return trimmed
