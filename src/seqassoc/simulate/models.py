"""Random genotypes, reads and traits."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse, special

from seqassoc._arrays import Floats
from seqassoc.likelihoods import DEFAULT_ERROR

Counts = NDArray[np.int64]


def rare_genotypes(
    rng: np.random.Generator, samples: int, variants: int, max_maf: float = 0.01
) -> Any:
    """Independent variants with the singleton-heavy spectrum of an exome, as a sparse matrix."""
    possible = np.arange(1, max(int(2 * samples * max_maf), 1) + 1)
    chances = possible**-1.5
    counts = rng.choice(possible, variants, p=chances / chances.sum())
    rows = np.concatenate([rng.choice(2 * samples, count, replace=False) for count in counts]) // 2
    columns = np.repeat(np.arange(variants), counts)
    return sparse.csc_array((np.ones(len(rows), np.int8), (rows, columns)), (samples, variants))


def genotypes(
    rng: np.random.Generator, samples: int, frequencies: ArrayLike, linkage: float = 0
) -> Counts:
    """Hardy-Weinberg genotypes; `linkage` is the latent correlation of neighbouring variants."""
    thresholds = special.ndtri(np.asarray(frequencies, float))
    latent = rng.standard_normal((len(thresholds), 2, samples))
    for k in range(1, len(thresholds)):
        latent[k] = linkage * latent[k - 1] + np.sqrt(1 - linkage**2) * latent[k]
    return np.ascontiguousarray((latent < thresholds[:, None, None]).sum(axis=1).T)


def read_counts(
    rng: np.random.Generator, calls: Counts, depth: ArrayLike, error: float = DEFAULT_ERROR
) -> tuple[Counts, Counts]:
    """REF and ALT reads at a Poisson depth, whose mean may differ by sample."""
    total = rng.poisson(np.reshape(np.asarray(depth, float), (-1, 1)), calls.shape)
    alt = rng.binomial(total, np.array([error, 0.5, 1 - error])[calls])
    return total - alt, alt


def trait(rng: np.random.Generator, family: str, predictor: Floats) -> Floats:
    """A draw from the generalised linear model with this linear predictor."""
    if family == "binomial":
        return np.asarray(rng.random(len(predictor)) < special.expit(predictor), float)
    if family == "poisson":
        return np.asarray(rng.poisson(np.exp(predictor)), float)
    return predictor + rng.standard_normal(len(predictor))
