"""Genotype likelihoods of many samples and variants, held in the form that the kernels read."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seqassoc import _core
from seqassoc._arrays import Floats, float_array, is_pandas, one_of, real_array

DEFAULT_ERROR = 0.005
FREQUENCY_METHODS = {
    "mle": _core.maximum_likelihood_frequencies,
    "called": _core.called_frequencies,
}


class GenotypeLikelihoods:
    """Likelihoods of 0, 1 and 2 ALT copies, from a samples x variants x 3 array on a linear scale.

    A triple with a NaN counts as having no reads. `haploid` flags samples, or samples x variants;
    their middle value is ignored, and their genotypes are coded 0 and 2.
    """

    _stored: Floats  # variants x 3 x samples
    index: Any = None
    """The samples' labels, if the read counts were DataFrames."""

    def __init__(self, likelihoods: ArrayLike, *, haploid: ArrayLike | None = None) -> None:
        self._stored = _convert(_core.likelihoods_from_linear, likelihoods, "likelihoods", haploid)

    @classmethod
    def from_phred(cls, pl: ArrayLike, *, haploid: ArrayLike | None = None) -> Self:
        """From -10 log10 likelihoods, as in VCF's PL."""
        return cls._wrap(_convert(_core.likelihoods_from_phred, pl, "pl", haploid))

    @classmethod
    def from_log10(cls, gl: ArrayLike, *, haploid: ArrayLike | None = None) -> Self:
        """From log10 likelihoods, as in VCF's GL."""
        return cls._wrap(_convert(_core.likelihoods_from_log10, gl, "gl", haploid))

    @classmethod
    def from_read_counts(
        cls,
        ref: Any,
        alt: Any,
        error: ArrayLike = DEFAULT_ERROR,
        *,
        haploid: ArrayLike | None = None,
    ) -> Self:
        """From samples x variants counts of REF and ALT reads.

        `error` is the chance that a read shows the other allele: one rate, one per sample, one
        per variant, or one per sample and variant.
        """
        stored = _core.likelihoods_from_read_counts(*checked_reads(ref, alt, error, haploid))
        return cls._wrap(stored, ref.index if is_pandas(ref) else None)

    @classmethod
    def concatenate(cls, parts: Sequence["GenotypeLikelihoods"]) -> Self:
        """The variants of several objects with the same samples, side by side."""
        return cls._wrap(np.concatenate([part._stored for part in parts]), parts[0].index)

    @classmethod
    def _wrap(cls, stored: Floats, index: Any = None) -> Self:
        self = cls.__new__(cls)
        self._stored, self.index = stored, index
        return self

    @property
    def shape(self) -> tuple[int, int]:
        """Samples and variants."""
        return self._stored.shape[2], self._stored.shape[0]

    @property
    def values(self) -> Floats:
        """A read-only samples x variants x 3 view, in which each triple's largest value is 1."""
        view = self._stored.transpose(2, 0, 1)
        view.flags.writeable = False
        return view

    def take(self, samples: Any) -> Self:
        """The samples at these positions."""
        index = None if self.index is None else self.index[samples]
        return self._wrap(self._stored.take(samples, axis=2), index)

    def allele_frequencies(self, method: str = "mle") -> Floats:
        """ALT frequencies, by maximum likelihood or from each sample's most likely genotype.

        A variant with no reads at all has frequency 0.
        """
        return FREQUENCY_METHODS[one_of(method, "method", FREQUENCY_METHODS)](self._stored)

    def probabilities(self, frequencies: ArrayLike | str = "mle") -> Floats:
        """Posterior genotype probabilities, samples x variants x 3; see `moments`."""
        stored = _core.posterior_probabilities(self._stored, self._priors(frequencies))
        return stored.transpose(2, 0, 1)

    def moments(self, frequencies: ArrayLike | str = "mle") -> tuple[Floats, Floats]:
        """The posterior mean and variance of the ALT count, each samples x variants.

        The prior is Hardy-Weinberg at `frequencies`: a method of `allele_frequencies`, one ALT
        frequency per variant, or one per sample and variant.
        """
        mean, variance = _core.posterior_moments(self._stored, self._priors(frequencies))
        return mean.T, variance.T

    def dosages(self, frequencies: ArrayLike | str = "mle") -> Floats:
        """The posterior means of `moments` alone."""
        mean: Floats = _core.posterior_means(self._stored, self._priors(frequencies))[0]
        return mean.T

    def evidence(self) -> Floats:
        """Per sample, a measure of depth that does not depend on which alleles the reads show.

        It is the mean over variants of log(L1^2 / (L0 L2)), about 3.9 per read, each capped at 39.
        """
        return _core.total_evidence(self._stored) / max(self.shape[1], 1)

    def prior(self, frequencies: ArrayLike | str | None = None) -> Floats:
        """The ALT frequencies that the argument of `moments` stands for."""
        if frequencies is None or isinstance(frequencies, str):
            method = "mle" if frequencies is None else frequencies
            return self.allele_frequencies(one_of(method, "frequencies", FREQUENCY_METHODS))
        given = float_array(frequencies, "frequencies")
        return np.full(self.shape[1], given) if given.ndim == 0 else given

    def _priors(self, frequencies: ArrayLike | str) -> Floats:
        return np.atleast_2d(self.prior(frequencies)).T

    def __repr__(self) -> str:
        return "<GenotypeLikelihoods of {} samples at {} variants>".format(*self.shape)


def checked_reads(
    ref: Any, alt: Any, error: ArrayLike, haploid: ArrayLike | None
) -> tuple[Any, Any, Any, Any]:
    """The arguments of `from_read_counts` as samples x variants arrays."""
    if is_pandas(ref) and is_pandas(alt) and not all(map(_equal, ref.axes, alt.axes)):
        raise ValueError("ref and alt must have the same labels in the same order")
    ref, alt = real_array(ref, "ref"), real_array(alt, "alt")
    if ref.ndim != 2:
        raise ValueError("ref must have the shape samples x variants")
    return ref, alt, _error_rates(error, ref.shape), _haploid_flags(haploid, ref.shape)


def _equal(labels: Any, others: Any) -> bool:
    return bool(labels.equals(others))


def _convert(kernel: Any, values: ArrayLike, name: str, haploid: ArrayLike | None) -> Floats:
    triples = real_array(values, name)
    stored: Floats = kernel(triples, name, _haploid_flags(haploid, triples.shape[:2]))
    return stored


def _broadcast(values: NDArray[Any], name: str, shape: tuple[int, ...]) -> NDArray[Any]:
    try:
        return np.broadcast_to(values, shape)
    except ValueError:
        raise ValueError(f"{name} of shape {values.shape} does not fit data of {shape}") from None


def _haploid_flags(haploid: ArrayLike | None, shape: tuple[int, ...]) -> NDArray[Any] | None:
    if haploid is None:
        return None
    flags = real_array(haploid, "haploid")
    if flags.dtype != bool and not np.isin(flags, (0, 1)).all():
        raise ValueError("haploid must hold true or false for each sample")
    return _broadcast(flags[:, None] if flags.ndim == 1 else flags, "haploid", shape)


def _error_rates(error: ArrayLike, shape: tuple[int, ...]) -> NDArray[Any]:
    rates = real_array(error, "error")
    if rates.shape == shape[:1] and len(rates) > 1:
        if shape[0] == shape[1]:
            raise ValueError(
                "error could be per sample or per variant: pass error[:, None] or error[None, :]"
            )
        rates = rates[:, None]
    return _broadcast(rates, "error", shape)
