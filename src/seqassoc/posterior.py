"""Genotype likelihoods, allele frequencies and posteriors as functions of plain arrays.

Likelihoods are samples x variants x 3, on a linear scale. The arguments are those of
`GenotypeLikelihoods`, which saves a pass over the data when several results are wanted.
"""

from numpy.typing import ArrayLike

from seqassoc import _core
from seqassoc._arrays import Floats
from seqassoc.likelihoods import DEFAULT_ERROR, GenotypeLikelihoods, checked_reads

__all__ = [
    "allele_frequencies",
    "likelihoods_from_log10",
    "likelihoods_from_phred",
    "likelihoods_from_read_counts",
    "moments",
    "moments_from_read_counts",
    "probabilities",
]


def likelihoods_from_read_counts(
    ref: ArrayLike,
    alt: ArrayLike,
    error: ArrayLike = DEFAULT_ERROR,
    *,
    haploid: ArrayLike | None = None,
) -> Floats:
    """Likelihoods from samples x variants counts of REF and ALT reads."""
    return _own(GenotypeLikelihoods.from_read_counts(ref, alt, error, haploid=haploid))


def likelihoods_from_phred(pl: ArrayLike, *, haploid: ArrayLike | None = None) -> Floats:
    """Likelihoods from VCF's PL."""
    return _own(GenotypeLikelihoods.from_phred(pl, haploid=haploid))


def likelihoods_from_log10(gl: ArrayLike, *, haploid: ArrayLike | None = None) -> Floats:
    """Likelihoods from VCF's GL."""
    return _own(GenotypeLikelihoods.from_log10(gl, haploid=haploid))


def allele_frequencies(
    likelihoods: ArrayLike, method: str = "mle", *, haploid: ArrayLike | None = None
) -> Floats:
    """ALT frequencies by maximum likelihood ("mle") or from called genotypes ("called")."""
    return GenotypeLikelihoods(likelihoods, haploid=haploid).allele_frequencies(method)


def probabilities(
    likelihoods: ArrayLike,
    frequencies: ArrayLike | str = "mle",
    *,
    haploid: ArrayLike | None = None,
) -> Floats:
    """Posterior probabilities of 0, 1 and 2 ALT copies."""
    return GenotypeLikelihoods(likelihoods, haploid=haploid).probabilities(frequencies)


def moments(
    likelihoods: ArrayLike,
    frequencies: ArrayLike | str = "mle",
    *,
    haploid: ArrayLike | None = None,
) -> tuple[Floats, Floats]:
    """The posterior mean and variance of the ALT count."""
    return GenotypeLikelihoods(likelihoods, haploid=haploid).moments(frequencies)


def moments_from_read_counts(
    ref: ArrayLike,
    alt: ArrayLike,
    error: ArrayLike = DEFAULT_ERROR,
    *,
    haploid: ArrayLike | None = None,
) -> tuple[Floats, Floats, Floats]:
    """Maximum-likelihood frequencies, then the posterior mean and variance under them.

    It is quicker than the separate steps, and never holds all the likelihoods.
    """
    frequencies, moments = _core.moments_from_read_counts(*checked_reads(ref, alt, error, haploid))
    return frequencies, moments[0].T, moments[1].T


def _own(likelihoods: GenotypeLikelihoods) -> Floats:
    values = likelihoods.values
    values.flags.writeable = True  # nothing else holds this memory
    return values
