"""Likelihoods of sites with several ALT alleles, as samples x alleles x alleles arrays.

A haploid sample's likelihoods lie on the diagonal.
"""

import numpy as np

from seqassoc._arrays import Flags, Floats
from seqassoc.likelihoods import GenotypeLikelihoods


def score_reads(counts: Floats, error: float) -> Floats:
    """log10 likelihoods from samples x alleles read counts."""
    shown = np.where(np.eye(counts.shape[1], dtype=bool), 1 - error, max(error, 1e-300))
    by_genotype = np.log10((shown[:, :, None] + shown[:, None, :]) / 2)
    return np.tensordot(counts, by_genotype, axes=1)


def split_alleles(log10: Floats, haploid: Flags | None) -> list[GenotypeLikelihoods]:
    """For each ALT, the likelihoods of 0, 1 and 2 copies of it.

    The other alleles are averaged by their frequencies, so the posteriors are those over all
    genotypes, summed by copies of that ALT.
    """
    alleles = log10.shape[1]
    haploid = np.zeros(len(log10), bool) if haploid is None else haploid
    log10 = np.where(haploid[:, None, None] & ~np.eye(alleles, dtype=bool), -np.inf, log10)
    pairs = 10 ** np.maximum(log10 - log10.max(axis=(1, 2), keepdims=True), -150)
    singles = np.einsum("iaa->ia", pairs)
    frequencies = _frequencies(pairs[~haploid], singles[haploid])
    split = []
    for alt in range(1, alleles):
        others = np.where(np.arange(alleles) == alt, 0, frequencies)
        others /= others.sum()
        none = np.where(haploid, singles @ others, pairs @ others @ others)
        triples = np.stack([none, pairs[:, alt] @ others, singles[:, alt]], axis=1)
        split.append(GenotypeLikelihoods(triples[:, None], haploid=haploid))
    return split


def _frequencies(pairs: Floats, singles: Floats) -> Floats:
    """By expectation-maximisation. They only weight the other alleles, so 1e-6 is close enough."""
    frequencies = np.full(pairs.shape[1], 1 / pairs.shape[1])
    for _ in range(200):
        previous, with_allele = frequencies, pairs @ frequencies
        counts = 2 / (with_allele @ previous) @ with_allele + 1 / (singles @ previous) @ singles
        frequencies = np.maximum(previous * counts / (previous @ counts), 1e-12)
        if np.abs(frequencies - previous).max() < 1e-6:
            break
    return frequencies


def expected_copies(probabilities: Floats, alleles: int, alt: int, haploid: Flags | None) -> Floats:
    """From samples x genotypes in VCF's order, where a haploid sample has one value per allele."""
    higher, lower = np.tril_indices(alleles)
    copies = np.add(higher == alt, lower == alt, dtype=float)
    result: Floats = probabilities @ copies[: probabilities.shape[1]]
    return result if haploid is None else np.where(haploid, probabilities[:, alt], result)
