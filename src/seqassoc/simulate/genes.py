"""The genotypes of one gene, from the coalescent or from a user's file."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from seqassoc._arrays import Floats
from seqassoc.calls import Calls
from seqassoc.errors import InputError, UntestableError, check_range
from seqassoc.io.genotypes import Genotypes, genotype_paths, open_file
from seqassoc.io.site_index import SiteIndex
from seqassoc.scanning.options import PathLike, file_names
from seqassoc.simulate.models import Counts, calls_of

DEFAULT_LENGTH, LONGEST, MOST_SAMPLES = 10_000, 200_000, 1_000_000
# Per base and generation.
MUTATION_RATE, RECOMBINATION_RATE = 1.5e-8, 1e-8
# Generations ago, the size then, and the growth that led up to it: round figures for Europe.
HISTORY = ((0, 500_000, 0.02), (200, 9000, 0.003), (900, 2000, 0), (2000, 14_000, 0))


class Gene(NamedTuple):
    calls: Any
    """Samples x variants ALT counts, as a scipy.sparse CSC array."""
    positions: Counts
    """From 1 to the gene's length."""

    def alt_frequencies(self) -> Floats:
        frequencies: Floats = self.calls.sum(axis=0, dtype=float) / (2 * self.calls.shape[0])
        return frequencies

    def maf(self) -> Floats:
        return 0.5 - np.abs(self.alt_frequencies() - 0.5)

    def only(self, variants: Any) -> "Gene":
        return Gene(self.calls[:, variants], self.positions[variants])

    def among(self, samples: Any) -> "Gene":
        """These rows, which may repeat."""
        return Gene(self.calls[samples], self.positions)


@dataclass(frozen=True)
class Coalescent:
    """Genes with linkage, from a population that went through a bottleneck and then grew fast."""

    length: int = DEFAULT_LENGTH

    def __post_init__(self) -> None:
        check_range("length", self.length, 1, LONGEST, whole=True)

    def paths(self) -> list[Path]:
        return []

    def close(self) -> None:
        """It has no files."""

    def gene(self, rng: np.random.Generator, samples: int) -> Gene:
        import msprime

        check_range("samples", samples, 1, MOST_SAMPLES, whole=True)
        demography, seeds = msprime.Demography(), rng.integers(1, 2**31, 2).tolist()
        demography.add_population(initial_size=HISTORY[0][1], growth_rate=HISTORY[0][2])
        for time, size, growth in HISTORY[1:]:
            demography.add_population_parameters_change(time, initial_size=size, growth_rate=growth)
        trees = msprime.sim_ancestry(
            samples,
            demography=demography,
            sequence_length=self.length,
            recombination_rate=RECOMBINATION_RATE,
            random_seed=seeds[0],
            record_provenance=False,
        )
        trees = msprime.sim_mutations(trees, MUTATION_RATE, model="binary", random_seed=seeds[1])
        alleles = [np.flatnonzero(site.genotypes > 0) for site in trees.variants(copy=False)]
        gene = Gene(calls_of(samples, alleles), trees.sites_position.astype(np.int64) + 1)
        return gene.only(gene.maf() > 0)


class Panel:
    """Genes made of a file's samples in one of its windows, both drawn at random.

    Samples repeat only if more are wanted than the file has. Dosages are rounded, and a missing
    call becomes a homozygote of the commoner allele.
    """

    def __init__(self, geno: PathLike | Sequence[PathLike], length: int = DEFAULT_LENGTH) -> None:
        check_range("length", length, 1, LONGEST, whole=True)
        self.length, paths = length, genotype_paths(file_names(geno))
        with closing(Genotypes([open_file(path, None) for path in paths])) as self._genotypes:
            if self._genotypes.field not in ("GT", "DS", "GP"):
                raise InputError(f"{self._genotypes} has neither calls nor dosages to resample")
            self._index = SiteIndex(self._genotypes.sites(), False)
        self._windows = list(self._index.windows(length, length))
        if not self._windows:
            raise InputError(f"{self._genotypes} has no variants")
        self.n_samples = self._genotypes.n_samples

    def paths(self) -> list[Path]:
        return self._genotypes.paths()

    def gene(self, rng: np.random.Generator, samples: int) -> Gene:
        check_range("samples", samples, 1, MOST_SAMPLES, whole=True)
        window = self._windows[rng.integers(len(self._windows))]
        sites = self._index.sites[self._index.within([window])]
        try:
            held: Any = self._genotypes.read(sites).genotypes
        except UntestableError as reason:
            raise InputError(f"{self._genotypes}: a window is {reason}") from None
        rows = rng.choice(self.n_samples, samples, replace=samples > self.n_samples)
        gene = Gene(_whole_calls(held), sites.pos - window.start).among(rows)
        order = np.argsort(gene.positions, kind="stable")
        return gene.only(order[gene.maf()[order] > 0])

    def close(self) -> None:
        self._genotypes.close()


Source = Coalescent | Panel


def gene_source(resample: PathLike | Sequence[PathLike] | None, length: int) -> Source:
    return Coalescent(length) if resample is None else Panel(resample, length)


def _whole_calls(held: Calls) -> Any:
    """Of whichever allele the reader found rarer."""
    values = np.rint(np.nan_to_num(held.values)).astype(np.int8)
    calls = sparse.csc_array((values, held.samples, held.starts), held.shape)
    calls.eliminate_zeros()
    return calls
