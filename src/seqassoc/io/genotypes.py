"""A cohort's genotypes, in one file or several."""

import glob
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from seqassoc.calls import Calls
from seqassoc.errors import InputError
from seqassoc.io.contigs import natural_order
from seqassoc.io.genotype_file import GenotypeFile
from seqassoc.io.intervals import Interval
from seqassoc.io.plink import BedFile, PgenFile
from seqassoc.io.samples import Samples
from seqassoc.io.text import plain_suffix
from seqassoc.io.variants import Block, Column, SiteRow, Sites, check_size

_PLINK_PARTS = {".bim": ".bed", ".fam": ".bed", ".pvar": ".pgen", ".psam": ".pgen"}


def genotype_paths(names: Sequence[str]) -> list[Path]:
    """Expands patterns such as chr*.bed or chr{chr}.bed, lists with commas, and PLINK prefixes."""
    paths = []
    for name in names:
        for part in [name] if Path(name).exists() else name.split(","):
            pattern = glob.escape(part).replace("[*]", "*").replace("{chr}", "*")
            matches = [part] if Path(part).is_file() else glob.glob(pattern)
            matches = matches or glob.glob(f"{pattern}.pgen") or glob.glob(f"{pattern}.bed")
            files = [Path(match) for match in sorted(matches or [part], key=natural_order)]
            paths += [
                path.with_suffix(_PLINK_PARTS[path.suffix]) if path.suffix in _PLINK_PARTS else path
                for path in files
            ]
    if not paths:
        raise InputError("no genotype file is named")
    return list({path.resolve(): path for path in paths}.values())


def open_file(path: Path, field: str | None, **vcf: Any) -> GenotypeFile:
    """Imports only the library that the format needs."""
    suffix = plain_suffix(path)
    if suffix not in (".bed", ".pgen", ".bgen", ".beagle", ".bgl"):
        from seqassoc.io.vcf_file import open_vcf

        return open_vcf(path, field, **vcf)
    if vcf.get("frequency_key") or vcf.get("pass_only"):
        raise InputError(f"INFO and FILTER are read from VCF and BCF files, not from {path}")
    if suffix == ".bgen":
        from seqassoc.io.bgen_file import BgenFile

        return BgenFile(path, field)
    if suffix in (".beagle", ".bgl"):
        from seqassoc.io.beagle import BeagleFile

        return BeagleFile(path, field)
    return (BedFile if suffix == ".bed" else PgenFile)(path, field)


class Genotypes:
    """Files with the same samples and field."""

    def __init__(self, files: Sequence[GenotypeFile]) -> None:
        self.files, first = files, files[0]
        self.field, self.n_samples = first.field, first.n_samples
        for file in files:
            if file.field != self.field:
                raise InputError(f"{first.path} gives {self.field}, but {file.path} {file.field}")

    def __str__(self) -> str:
        others = len(self.files) - 1
        return str(self.files[0].path) + (f" and {others} more" if others else "")

    def paths(self) -> list[Path]:
        return [path for file in self.files for path in (file.path, *file.companions())]

    def samples(self, sample_file: Path | None) -> Samples:
        first, *others = self.files
        if sample_file:
            for file in others:
                file.named_by(sample_file)
            return first.named_by(sample_file)
        samples = first.samples()
        for file in others:
            theirs = file.samples()
            pairs = (theirs.ids, samples.ids), (theirs.families, samples.families)
            if not all(a is None or b is None or np.array_equal(a, b) for a, b in pairs):
                raise InputError(
                    f"{theirs.source} does not have the samples of {samples.source} in the same "
                    "order; scan them separately"
                )
        return samples

    def sites(self) -> Sites:
        parts = [file.sites() for file in self.files]
        return Sites.concatenate([replace(p, file=p.file + j) for j, p in enumerate(parts)])

    @property
    def can_query(self) -> bool:
        return all(hasattr(file, "query") for file in self.files)

    def contigs(self) -> list[str]:
        return list(dict.fromkeys(name for file in self.files for name in file.contigs()))

    def read(self, sites: Sites) -> Block:
        """The sites are in the order of `sites()`."""
        check_size(len(sites), self.n_samples, self.field)
        numbers = np.unique(sites.file).tolist()
        if len(numbers) == 1 and isinstance(file := self.files[numbers[0]], BedFile):
            return Block(file.calls(sites))
        parts = [sites] if len(numbers) == 1 else [sites[sites.file == j] for j in numbers]
        columns = (self.files[j].columns(part) for j, part in zip(numbers, parts, strict=True))
        return self._block(chain.from_iterable(columns))

    def query(self, intervals: Sequence[Interval]) -> tuple[Sites, Block]:
        rows: list[SiteRow] = []

        def columns(file: Any) -> Iterator[Column]:
            for row, column in file.query([i for i in intervals if i.chrom in file.contigs()]):
                rows.append(row)
                yield column

        block = self._block(chain.from_iterable(map(columns, self.files)))
        return Sites.from_rows(rows), block

    def _block(self, columns: Iterator[Column]) -> Block:
        block = Block.from_columns(columns, self.n_samples, self.field)
        if isinstance(calls := block.genotypes, Calls):
            # pgenlib writes -9 for a missing call, and does not check all that it reads.
            calls.values[calls.values < 0] = np.nan
            if not calls.is_ordered() or (calls.values > 2).any():
                raise InputError(f"{self} is damaged: it has genotypes that cannot be")
        return block

    def close(self) -> None:
        for file in self.files:
            file.close()
