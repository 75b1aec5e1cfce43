"""BGEN files, which give dosages. The first allele is taken as REF."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from bgen import BgenReader

from seqassoc.errors import InputError
from seqassoc.io.carriers import from_dosages
from seqassoc.io.genotype_file import GenotypeFile
from seqassoc.io.multiallelic import expected_copies
from seqassoc.io.samples import Samples
from seqassoc.io.variants import UNTESTED_ALLELES, Column, SiteRow, Sites


class BgenFile(GenotypeFile):
    def __init__(self, path: Path, field: str | None) -> None:
        super().__init__(path)
        self.field = self._choose_field(field, ["DS", "GP"])
        self._index = Path(f"{self.path}.bgi")
        beside = self.path.with_suffix(".sample")
        self.sample_file = beside if beside.is_file() else None
        self._offsets = np.empty(0, np.int64)
        with self._explaining(), closing(self._open()) as reader:
            self.n_samples = reader.header.nsamples

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # the library passes on those of C++ and of SQLite
            raise InputError(f"{self.path} or its index is damaged: {error}") from None

    def companions(self) -> list[Path]:
        return [path for path in (self.sample_file, self._index) if path and path.is_file()]

    def _open(self) -> Any:
        return BgenReader(self.path)

    def samples(self) -> Samples:
        if self.sample_file:
            return self.named_by(self.sample_file)
        with self._explaining(), closing(self._open()) as reader:
            if not reader.header.has_sample_ids:
                raise InputError(f"{self.path} has no sample IDs; name them with --samples")
            return Samples(self.path, np.array(reader.samples, object))

    def sites(self) -> Sites:
        rows: list[SiteRow] = []
        offsets, end = [], 0
        with self._explaining(), closing(self._open()) as reader:
            for record, variant in enumerate(islice(reader, reader.header.nvariants)):
                names = [n for n in (variant.rsid, variant.varid) if n not in ("", ".", "NA")]
                # The first versions of UK Biobank's files write chromosome 1 as 01.
                chrom = variant.chrom.removeprefix("0") or "0"
                place = chrom, variant.pos, names[0] if names else "."
                ref, *alts = variant.alleles
                rows += [(*place, ref, alt, record, k) for k, alt in enumerate(alts, 1)]
                offsets.append(variant.fileoffset)
                end = variant.next_variant_offset
        if end > self.path.stat().st_size:
            raise InputError(f"{self.path} is truncated: it ends within its last variant")
        self._offsets = np.array(offsets, np.int64)
        return Sites.from_rows(row for row in rows if row[4] not in UNTESTED_ALLELES)

    def columns(self, sites: Sites) -> Iterator[Column]:
        with self._explaining():
            for k in range(len(sites)):
                yield _column(self._variant(sites, k), int(sites.allele[k]))

    def _variant(self, sites: Sites, k: int) -> Any:
        """The library goes through an index if there is one, whose order need not be the file's."""
        reader, record, pos = self._handle(), int(sites.record[k]), int(sites.pos[k])
        if (variant := reader[record]).fileoffset == self._offsets[record]:
            return variant
        for chrom in (sites.chrom[k], f"0{sites.chrom[k]}"):
            for variant in reader.fetch(chrom, pos, pos):
                if variant.fileoffset == self._offsets[record]:
                    return variant
        raise InputError(f"{self._index} does not fit {self.path}; make it again, or remove it")


def _column(variant: Any, allele: int) -> Column:
    ploidy, alleles = variant.ploidy, len(variant.alleles)
    if ploidy.max() > 2:
        fault = f"{variant.chrom}:{variant.pos}: more than two alleles in a call"
        return Column(problem=fault, is_fault=True)
    haploid = ploidy == 1 if ploidy.min() < 2 else None
    if alleles == 2:
        dosages = variant.alt_dosage
    elif variant.is_phased:
        dosages = variant.probabilities[:, allele::alleles]
        dosages = dosages[:, 0] + np.where(ploidy == 2, dosages[:, -1], 0)
    else:
        dosages = expected_copies(variant.probabilities, alleles, allele, haploid)
    if haploid is not None:
        dosages = np.where(ploidy == 0, np.nan, dosages * (1 + haploid))
    return Column(from_dosages(np.ascontiguousarray(dosages)), haploid)
