"""`seqassoc simulate`: a study written as a user's files would be."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seqassoc._arrays import Floats
from seqassoc.errors import InputError, check_range
from seqassoc.io import bgzf
from seqassoc.io.output import folder_outputs, replacing, write_table, write_text
from seqassoc.likelihoods import DEFAULT_ERROR
from seqassoc.pools import run_all
from seqassoc.scanning.options import PathLike
from seqassoc.simulate import models
from seqassoc.simulate.checks import check_run, check_sequencing
from seqassoc.simulate.effects import Architecture, genetic_values
from seqassoc.simulate.genes import DEFAULT_LENGTH, MOST_SAMPLES, Gene, Source, gene_source
from seqassoc.simulate.vcf import VcfText, variant_name

FILES = ("cohort.vcf.gz", "sets.bed", "phenotypes.tsv", "truth.tsv")
MOST_SETS, CHROMOSOMES, FEWEST_PER_CHROMOSOME = 100_000, 22, 50
# Unless an effect is given, a causal set's genetic values have this sum of squares.
_PLAIN_SIGNAL, _LARGEST_EFFECT = 120, 2
_TRUTH = ["set", "variant", "chrom", "pos", "maf", "effect"]
# Each use has its own random numbers, so that neither threads nor other options change them.
_GENE, _EFFECTS, _READS, _TRAITS, _CHOICE = range(5)


def write_cohort(
    out: PathLike,
    samples: int = 1000,
    sets: int = 100,
    *,
    depth: float | None = None,
    case_depth: float | None = None,
    error: float = DEFAULT_ERROR,
    causal_sets: int | None = None,
    effect: float | None = None,
    cases: float = 0.3,
    length: int = DEFAULT_LENGTH,
    resample: PathLike | Sequence[PathLike] | None = None,
    seed: int = 1,
    threads: int | None = None,
    force: bool = False,
    **architecture: Any,
) -> pd.DataFrame:
    """Writes cohort.vcf.gz, sets.bed, phenotypes.tsv and truth.tsv, and returns the last.

    The arguments are the options of `seqassoc simulate`, and any others those of `Architecture`.
    """
    check_range("samples", samples, 2, MOST_SAMPLES, whole=True)
    check_range("sets", sets, 1, MOST_SETS, whole=True)
    causal_sets = min(max(sets // 20, 1), 10) if causal_sets is None else causal_sets
    check_range("causal_sets", causal_sets, 0, sets, whole=True)
    if case_depth is not None and depth is None:
        raise InputError("case_depth needs depth")
    check_sequencing([depth, case_depth], error)
    check_run(effect, cases, seed, threads)
    design = Architecture(**architecture)
    with closing(gene_source(resample, length)) as source:
        vcf, bed, pheno, truth_path = folder_outputs(Path(out), FILES, source.paths(), force=force)
        genome = _Genome(source, samples, sets, seed)
        values, truth = genome.causes(causal_sets, design, effect, threads)
        table = _phenotypes(genome.rng(_TRAITS), values, cases)
        depths = None if depth is None else np.where(table.binary, case_depth or depth, depth)
        genome.write(vcf, VcfText(depths, error), table.IID.tolist(), threads)
    write_text(genome.intervals(), bed)
    write_table(table, pheno)
    write_table(truth, truth_path)
    return truth


@dataclass(frozen=True)
class _Genome:
    source: Source
    samples: int
    sets: int
    seed: int

    def rng(self, use: int, number: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.seed, use, number])

    def gene(self, number: int) -> Gene:
        return self.source.gene(self.rng(_GENE, number), self.samples)

    def place(self, number: int) -> tuple[str, int, str]:
        """A set's chromosome, the position before its first base, and its name."""
        chrom, slot = divmod(number, max(-(-self.sets // CHROMOSOMES), FEWEST_PER_CHROMOSOME))
        name = f"GENE{number + 1:0{len(str(self.sets))}d}"
        return str(chrom + 1), (2 * slot + 1) * self.source.length, name

    def intervals(self) -> Iterator[str]:
        for chrom, start, name in map(self.place, range(self.sets)):
            yield f"{chrom}\t{start}\t{start + self.source.length}\t{name}\n"

    def causes(
        self, count: int, design: Architecture, effect: float | None, threads: int | None
    ) -> tuple[Floats, pd.DataFrame]:
        """Each sample's genetic value, and the causal variants."""
        numbers = np.sort(self.rng(_CHOICE).permutation(self.sets)[:count]).tolist()
        total, rows = np.zeros(self.samples), []
        for values, own in run_all(partial(self._cause, design, effect), numbers, threads, "set"):
            total += values
            rows += own
        return total, pd.DataFrame(rows, columns=_TRUTH)

    def _cause(self, design: Architecture, size: float | None, number: int) -> tuple[Floats, Any]:
        gene, (chrom, start, name) = self.gene(number), self.place(number)
        effects = design.effects(self.rng(_EFFECTS, number), maf := gene.maf())
        if size is None:
            spread = genetic_values(gene.calls, effects, design.penetrance).std() + 1e-9
            size = min((_PLAIN_SIGNAL / self.samples) ** 0.5 / spread, _LARGEST_EFFECT)
        rows = [
            (
                name,
                variant_name(name, k),
                chrom,
                start + gene.positions[k],
                maf[k],
                size * effects[k],
            )
            for k in np.flatnonzero(size * effects).tolist()
        ]
        return genetic_values(gene.calls, size * effects, design.penetrance), rows

    def write(self, path: Path, text: VcfText, names: list[str], threads: int | None) -> None:
        def blocks(number: int) -> bytes:
            records = text.records(self.rng(_READS, number), self.gene(number), *self.place(number))
            return b"".join(bgzf.compress(records))

        contigs = [str(j + 1) for j in range(int(self.place(self.sets - 1)[0]))]
        with replacing(path) as file:
            file.writelines(bgzf.compress([text.header(contigs, names)]))
            file.writelines(run_all(blocks, range(self.sets), threads, "set"))
            file.write(bgzf.END)


def _phenotypes(rng: np.random.Generator, values: Floats, cases: float) -> pd.DataFrame:
    size = len(values)
    age, sex = rng.normal(55, 10, size).round(1), rng.integers(0, 2, size)
    predictor = 0.03 * (age - 55) + 0.3 * sex + values - values.mean()
    binary = models.trait(rng, "binomial", models.with_case_share(predictor, cases))
    columns = {
        "IID": [f"S{number + 1:0{len(str(size))}d}" for number in range(size)],
        "quantitative": models.trait(rng, "gaussian", predictor).round(4),
        "binary": binary.astype(int),
        "count": models.trait(rng, "poisson", predictor).astype(int),
    }
    return pd.DataFrame({**columns, "age": age, "sex": sex})
