"""What a posterior mean would be if a sample's reads were drawn again at the same depth.

Likelihoods show their own depth and error rate, whichever alleles the reads had. Samples fall into
classes by that depth and their ploidy, and a class has few enough outcomes to list.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from seqassoc._arrays import Floats
from seqassoc.likelihoods import DEFAULT_ERROR

# A heterozygote goes unseen at this depth once in a thousand times, so more adds nothing.
DEEPEST = 14
CLASSES = 2 * (DEEPEST + 1)
ENOUGH_SAMPLES = 2000  # to read the error rate from

_DEPTHS = np.arange(CLASSES) % (DEEPEST + 1)
_HAPLOID = np.arange(CLASSES) > DEEPEST


class ReadModel:
    """Of these variants of `likelihoods`, which is variants x 3 x samples."""

    def __init__(self, likelihoods: Floats, variants: NDArray[np.intp]) -> None:
        self._variants = variants
        error = _error_rate(likelihoods, variants)
        self._classes = np.array([_classes(likelihoods[k], error) for k in variants], np.uint8)
        alt, depth = np.arange(DEEPEST + 1)[:, None], _DEPTHS[:, None, None]
        shows_alt = np.array([error, 0.5, 1 - error])
        # Class x ALT reads x genotype.
        self._outcomes = (
            special.comb(depth, alt)
            * shows_alt**alt
            * (1 - shows_alt) ** np.maximum(depth - alt, 0)
        )

    def classes(self, variants: NDArray[np.intp]) -> NDArray[np.uint8]:
        """Variants x samples."""
        return self._classes[np.searchsorted(self._variants, variants)]

    def prior_means(self, frequencies: Floats, codes: Floats) -> Floats:
        """Of `codes`, as variants x classes. For an indicator they differ by ploidy."""
        means: Floats = (_priors(frequencies) * codes[:, None]).sum(axis=2)
        return means

    def deviations(self, frequencies: Floats, codes: Floats) -> tuple[Floats, Floats]:
        """Each outcome's chance, and how far it moves the posterior mean of `codes`.

        Both are variants x classes x ALT reads.
        """
        prior = _priors(frequencies)
        centred = codes[:, None] - self.prior_means(frequencies, codes)[:, :, None]
        chances, totals = (
            (terms.transpose(1, 0, 2) @ self._outcomes.transpose(0, 2, 1)).transpose(1, 0, 2)
            for terms in (prior, prior * centred)
        )
        return chances, totals / np.maximum(chances, 1e-300)

    def showing_chances(self, least: int) -> Floats:
        """For each class, the chance that a carrier has at least this many ALT reads."""
        by_genotype = self._outcomes[:, least:].sum(axis=1)
        chances: Floats = np.where(_HAPLOID, by_genotype[:, 2] / 2, by_genotype[:, 1])
        return chances


def _priors(frequencies: Floats) -> Floats:
    f = frequencies[:, None, None]
    diploid = np.concatenate([(1 - f) ** 2, 2 * f * (1 - f), f**2], axis=2)
    return np.where(_HAPLOID[:, None], np.concatenate([1 - f, 0 * f, f], axis=2), diploid)


def _evidence(triples: Floats) -> Floats:
    """Each read adds the same to it, unless a likelihood is 0."""
    none, one, two = np.maximum(triples, 1e-150)
    evidence: Floats = np.log(one * one / (none * two))
    return evidence


def _margin(triples: Floats) -> Floats:
    """Each read of a unanimous sample adds the same to it."""
    none, one, two = np.maximum(triples, 1e-150)
    margin: Floats = np.log(np.maximum(none, two) / one)
    return margin


def _classes(triples: Floats, error: float) -> Floats:
    depths = _evidence(triples) / np.log(0.25 / (error * (1 - error)))
    # A cap on the likelihoods, such as a PL of 255, spoils the evidence of deep homozygotes first.
    unanimous, haploid = _margin(triples) / np.log(2 * (1 - error)), triples[1] == 0
    np.maximum(depths, unanimous, out=depths)
    if not triples.all():
        depths = np.where(triples.all(axis=0), depths, np.abs(unanimous))
        none, two = np.log(np.maximum(triples[::2, haploid], 1e-300))
        depths[haploid] = np.abs(none - two) / np.log(1 / error - 1)
    classes: Floats = np.rint(depths).clip(0, DEEPEST) + (DEEPEST + 1) * haploid
    return classes


def _error_rate(likelihoods: Floats, variants: NDArray[np.intp]) -> Any:
    ratios: list[Floats] = []
    for k in variants:
        # Deeper samples may have reached a file's cap on likelihoods.
        margin = _margin(likelihoods[k])
        shallow = (margin > 0.3) & (margin < 5)
        ratios.append(_evidence(likelihoods[k][:, shallow]) / margin[shallow])
        if sum(map(len, ratios)) >= ENOUGH_SAMPLES:
            break
    if not sum(map(len, ratios)):
        return DEFAULT_ERROR
    ratio, error = np.median(np.concatenate(ratios)), 0.0
    for _ in range(4):
        error = np.clip(
            0.25 * np.exp(-min(ratio, 50) * np.log(2 - 2 * error)) / (1 - error), 1e-6, 0.2
        )
    return error
