"""Quick random genotypes, and reads and traits for any genotypes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, sparse, special

from seqassoc._arrays import Floats, one_of
from seqassoc.likelihoods import DEFAULT_ERROR

Counts = NDArray[np.int64]
FAMILIES = ("gaussian", "binomial", "poisson")


def rare_genotypes(
    rng: np.random.Generator, samples: int, variants: int, max_maf: float = 0.01
) -> Any:
    """Independent variants with the singleton-heavy spectrum of an exome, as a sparse matrix."""
    return placed_genotypes(rng, samples, exome_counts(rng, samples, variants, max_maf))


def exome_counts(
    rng: np.random.Generator, samples: int, variants: int, max_maf: float = 0.01
) -> Counts:
    possible = np.arange(1, max(int(2 * samples * max_maf), 1) + 1)
    chances = possible**-1.5
    return rng.choice(possible, variants, p=chances / chances.sum())


def placed_genotypes(
    rng: np.random.Generator, samples: int, counts: Counts, nested: float = 0
) -> Any:
    """Sparse calls with these allele counts; a share `nested` lie on commoner variants' alleles."""
    alleles: dict[int, Counts] = {}
    for k in np.argsort(-counts).tolist() if nested else range(len(counts)):
        is_nested = nested and alleles and rng.random() < nested
        pool: Any = alleles[rng.choice(list(alleles))] if is_nested else 2 * samples
        alleles[k] = rng.choice(pool, counts[k], replace=False)
    return calls_of(samples, [alleles[k] for k in range(len(counts))])


def calls_of(samples: int, alleles: Sequence[NDArray[Any]]) -> Any:
    """Sparse calls from the haplotypes that carry each variant, two in a row being a sample's."""
    rows = np.concatenate([*alleles, np.empty(0, np.intp)]) // 2
    columns = np.repeat(np.arange(len(alleles)), [len(each) for each in alleles])
    return sparse.csc_array((np.ones(len(rows), np.int8), (rows, columns)), (samples, len(alleles)))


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


def with_case_share(predictor: Floats, share: float) -> Floats:
    """The predictor, shifted so that a logistic model gives this share of cases."""
    reach = np.abs(predictor).max() + 50
    shift = optimize.brentq(lambda a: special.expit(a + predictor).mean() - share, -reach, reach)
    return predictor + shift


def case_control(rng: np.random.Generator, risks: Floats, cases: int, controls: int) -> Counts:
    """Rows of cases and then of controls, drawn with replacement from people with these risks."""
    groups = (risks, cases), (1 - risks, controls)
    return np.concatenate([rng.choice(len(risks), size, p=p / p.sum()) for p, size in groups])


def trait(rng: np.random.Generator, family: str, predictor: Floats) -> Floats:
    """A draw from the generalised linear model with this linear predictor."""
    one_of(family, "family", FAMILIES)
    if family == "binomial":
        return np.asarray(rng.random(len(predictor)) < special.expit(predictor), float)
    if family == "poisson":
        return np.asarray(rng.poisson(np.exp(np.minimum(predictor, 20))), float)
    return predictor + rng.standard_normal(len(predictor))
