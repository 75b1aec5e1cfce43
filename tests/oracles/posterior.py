"""Vectorised NumPy twins of the posterior kernel. Arrays are samples x variants (x 3)."""

import numpy as np

COPIES = np.arange(3)


def from_read_counts(ref, alt, error=0.005):
    error = np.asarray(error)
    alt_chance = np.stack([error, np.full_like(error, 0.5), 1 - error], axis=-1)
    logs = alt[..., None] * np.log(alt_chance) + ref[..., None] * np.log1p(-alt_chance)
    return np.exp(logs - logs.max(axis=-1, keepdims=True))


def probabilities(likelihoods, f, haploid=None):
    prior = np.stack([(1 - f) ** 2, 2 * f * (1 - f), f**2], axis=-1)
    if haploid is not None:
        prior = np.where(haploid[:, None, None], np.stack([1 - f, 0 * f, f], axis=-1), prior)
    joint = likelihoods * prior
    return joint / joint.sum(axis=-1, keepdims=True)


def moments(likelihoods, f, haploid=None):
    posterior = probabilities(likelihoods, f, haploid)
    mean = posterior @ COPIES
    return mean, posterior @ COPIES**2 - mean**2


def em_frequencies(likelihoods, haploid=None, tolerance=1e-12):
    ploidy = np.full(len(likelihoods), 2.0) if haploid is None else 2.0 - haploid
    f = np.full(likelihoods.shape[1], 0.25)
    for _ in range(20_000):
        previous = f
        f = ploidy @ (probabilities(likelihoods, f, haploid) @ COPIES) / (2 * ploidy.sum())
        if np.abs(f - previous).max() < tolerance:
            break
    return f


def newton_frequencies(likelihoods):
    """The same estimate in the fewest passes that NumPy allows: the fair rival for timings."""
    none, one, two = (np.ascontiguousarray(likelihoods[..., g]) for g in COPIES)
    linear, quadratic = 2 * (one - none), none - 2 * one + two
    f = np.full(likelihoods.shape[1], 0.5)
    for _ in range(100):
        inverse = 1 / (none + f * (linear + f * quadratic))
        slope = (linear + 2 * f * quadratic) * inverse
        first, second = slope.sum(axis=0), (2 * quadratic * inverse - slope**2).sum(axis=0)
        step = f * (1 - f) * first / (f * (1 - f) * second + (1 - 2 * f) * first)
        f = np.clip(f - step, f / 20, 1 - (1 - f) / 20)
        if np.abs(step).max() < 1e-9:
            break
    return f


def called_frequencies(likelihoods):
    has_reads = np.ptp(likelihoods, axis=-1) > 0
    return (likelihoods.argmax(axis=-1) * has_reads).sum(axis=0) / (2 * has_reads.sum(axis=0))


def evidence(likelihoods):
    none, one, two = np.moveaxis(np.log(np.maximum(likelihoods, 1e-150)), -1, 0)
    depth = np.maximum(2 * one - none - two, -2 / 3 * np.minimum(none, two))
    is_deep = (likelihoods[..., 1] < 1e-3) & (likelihoods[..., 1] > 0)
    return np.where(is_deep, 39, np.clip(depth, 0, 39)).mean(axis=1)
