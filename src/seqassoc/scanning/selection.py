"""Counts a set's alleles among one trait's samples, and chooses the variants to test."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqassoc._arrays import Flags, Floats, Indices
from seqassoc.calls import Calls
from seqassoc.errors import UntestableError
from seqassoc.io.variants import Block
from seqassoc.scanning.options import SINGLETON
from seqassoc.scanning.plan import Reasons
from seqassoc.stats.region import LEAST_MAF, Region

# Keeps a variant at a cut-off whichever of its alleles is ALT.
_MARGIN = 1 + 1e-9


@dataclass(frozen=True)
class Filters:
    min_mac: float
    max_missing: float
    frequencies: str | None
    """How to estimate them from likelihoods; None if the variants bring their own."""


class Cohort:
    """Some of the genotype files' samples. Traits with the same ones share it."""

    def __init__(self, samples: Indices, total: int) -> None:
        self.samples, self.is_everyone = samples, len(samples) == total
        self.place = np.full(total, -1, np.int32)
        self.place[samples] = np.arange(len(samples))
        self.members = Subset(self.place >= 0)


class Subset:
    def __init__(self, flags: Flags) -> None:
        self.flags, self.size = flags, int(np.count_nonzero(flags))


def count_alleles(
    genotypes: Calls | Floats, among: Subset, haploid: dict[int, Flags]
) -> tuple[Floats, Floats, Floats]:
    """Each variant's ALT alleles, all its alleles and its missing calls. Dosages are K x N."""

    def tally(subset: Subset, first: int, last: int) -> tuple[Floats, Floats]:
        if not isinstance(genotypes, Calls):
            return np.einsum("ki,i->k", genotypes[first:last], subset.flags), np.zeros(last - first)
        return genotypes.tally(subset.flags, subset.size, first, last)

    alt, missing = tally(among, 0, genotypes.shape[isinstance(genotypes, Calls)])
    alleles = 2 * (among.size - missing)
    # Neighbouring variants usually have the same haploid samples.
    for _, run in groupby(
        enumerate(sorted(haploid)), lambda at: (at[1] - at[0], id(haploid[at[1]]))
    ):
        columns = [k for _, k in run]
        single, part = Subset(among.flags & haploid[columns[0]]), slice(columns[0], columns[-1] + 1)
        doubled, unknown = tally(single, part.start, part.stop)
        alt[part] -= doubled / 2
        alleles[part] -= single.size - unknown
    return alt, alleles, missing


class Selection:
    """`reasons` says why each variant is left out whatever the mask and cut-off."""

    def __init__(self, block: Block, positions: NDArray[Any], cohort: Cohort, filters: Filters):
        self._block, self._positions, self.cohort = block, positions, cohort
        self._genotypes = genotypes = block.genotypes
        if isinstance(genotypes, Calls):
            alt, alleles, missing = count_alleles(genotypes, cohort.members, block.haploid)
            self.alt_frequency = alt / np.where(alleles > 0, alleles, np.nan)
        else:
            self._genotypes = genotypes if cohort.is_everyone else genotypes.take(cohort.samples)
            alt, alleles, missing = self._count_posteriors(filters)
        self._flipped = self.alt_frequency > 0.5
        self.maf = np.minimum(self.alt_frequency, 1 - self.alt_frequency)
        self.mac = np.where(self._flipped, alleles - alt, alt)
        self.reasons: Reasons = np.full(len(alt), "", object)
        self.reasons[self.mac * _MARGIN < filters.min_mac] = "below min_mac"
        self.reasons[missing > filters.max_missing * cohort.members.size] = "above max_missing"
        self.reasons[~(self.maf > LEAST_MAF)] = "monomorphic"
        for k, problem in block.problems.items():
            self.reasons[k], self.alt_frequency[k] = problem, np.nan
        self._regions: dict[bytes, tuple[Region, Any]] = {}

    def _count_posteriors(self, filters: Filters) -> tuple[Floats, Floats, Floats]:
        likelihoods: Any = self._genotypes
        self.alt_frequency = likelihoods.prior(
            filters.frequencies or self._block.known_frequencies
        ).copy()
        self._dosages = likelihoods.dosages(self.alt_frequency).T
        everyone = Subset(np.ones(self.cohort.members.size, bool))
        alt, alleles, missing = count_alleles(self._dosages, everyone, self._haploid)
        if filters.max_missing < 1:
            values = likelihoods.values
            missing = ((values[..., 0] == 1) & (values[..., 2] == 1)).sum(axis=0)
        return alt, alleles, missing

    @cached_property
    def _haploid(self) -> dict[int, Flags]:
        """Among the cohort."""
        distinct = {id(flags): flags for flags in self._block.haploid.values()}
        taken = {key: flags[self.cohort.samples] for key, flags in distinct.items()}
        return {k: taken[id(flags)] for k, flags in self._block.haploid.items()}

    def within(self, cutoff: float | str | None, outside_frequencies: Floats | None) -> Flags:
        if isinstance(cutoff, str):
            return np.rint(self.mac) <= 1
        maf = self.maf
        if outside_frequencies is not None:
            outside = np.minimum(outside_frequencies, 1 - outside_frequencies)
            maf = np.where(np.isnan(outside), maf, outside)
        return maf <= (cutoff or 0.5) * _MARGIN

    def label(self, cutoff: float | str | None) -> Any:
        return 0.5 / self.cohort.members.size if cutoff == SINGLETON else cutoff

    def _made(self, chosen: Flags) -> tuple[Region, Any]:
        if (key := chosen.tobytes()) not in self._regions:
            genotypes = self._genotypes
            if isinstance(genotypes, Calls):
                genotypes = genotypes.take(self.cohort.place, self.cohort.members.size, chosen)
            try:
                region = Region(genotypes, self._positions, np.where(chosen, self.alt_frequency, 0))
            except MemoryError:
                raise UntestableError("out of memory") from None
            self._regions[key] = region, genotypes
        return self._regions[key]

    def region(self, chosen: Flags) -> Region:
        return self._made(chosen)[0]

    def minor_counts(self, among: Subset, chosen: Flags) -> Floats:
        """In part of the cohort, for the chosen variants."""
        genotypes = self._made(chosen)[1] if isinstance(self._genotypes, Calls) else self._dosages
        alt, alleles, _ = count_alleles(genotypes, among, self._haploid)
        return np.where(self._flipped, alleles - alt, alt)
