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
# The ALT reads in one sample that are taken to make any variant caller report a site.
CONVINCING_READS = 3

_DEPTHS = np.arange(CLASSES) % (DEEPEST + 1)
_HAPLOID = np.arange(CLASSES) > DEEPEST


class ReadModel:
    """`likelihoods` is variants x 3 x samples."""

    def __init__(self, likelihoods: Floats) -> None:
        none, one, two = np.log(np.maximum(likelihoods, 1e-300)).transpose(1, 0, 2)
        haploid = likelihoods[:, 1] == 0
        # Each read adds the same to the first, and each read of a unanimous sample to the second.
        evidence, margin = 2 * one - none - two, np.maximum(none, two) - one
        error = _error_rate(evidence, margin)
        depths = np.where(
            likelihoods.min(axis=1) > 0,
            evidence / np.log(0.25 / (error * (1 - error))),
            np.abs(margin) / np.log(2 * (1 - error)),
        )
        if haploid.any():
            depths[haploid] = np.abs(none - two)[haploid] / np.log(1 / error - 1)
        classes = np.rint(depths).clip(0, DEEPEST) + (DEEPEST + 1) * haploid
        self.classes: NDArray[np.uint8] = classes.astype(np.uint8)
        alt, depth = np.arange(DEEPEST + 1)[:, None], _DEPTHS[:, None, None]
        shows_alt = np.array([error, 0.5, 1 - error])
        # Class x ALT reads x genotype.
        self._outcomes = (
            special.comb(depth, alt)
            * shows_alt**alt
            * (1 - shows_alt) ** np.maximum(depth - alt, 0)
        )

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
            np.einsum("cag,kcg->kca", self._outcomes, terms) for terms in (prior, prior * centred)
        )
        return chances, totals / np.maximum(chances, 1e-300)

    def discovery_chances(self) -> Floats:
        """For each class, the chance that a carrier would be enough to have the site reported."""
        by_genotype = self._outcomes[:, CONVINCING_READS:].sum(axis=1)
        chances: Floats = np.where(_HAPLOID, by_genotype[:, 2] / 2, by_genotype[:, 1])
        return chances


def _priors(frequencies: Floats) -> Floats:
    f = frequencies[:, None, None]
    diploid = np.concatenate([(1 - f) ** 2, 2 * f * (1 - f), f**2], axis=2)
    return np.where(_HAPLOID[:, None], np.concatenate([1 - f, 0 * f, f], axis=2), diploid)


def _error_rate(evidence: Floats, margin: Floats) -> Any:
    # Deeper samples may have reached a file's cap on likelihoods.
    shallow = (margin > 0.3) & (margin < 5)
    if not shallow.any():
        return DEFAULT_ERROR
    ratio, error = np.median(evidence[shallow][:5000] / margin[shallow][:5000]), 0.0
    for _ in range(4):
        error = np.clip(
            0.25 * np.exp(-min(ratio, 50) * np.log(2 - 2 * error)) / (1 - error), 1e-6, 0.2
        )
    return error
