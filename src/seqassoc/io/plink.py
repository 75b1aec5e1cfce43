"""PLINK's .bed and .pgen files."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pgenlib

from seqassoc.calls import Calls
from seqassoc.errors import InputError, UntestableError
from seqassoc.io.carriers import from_dosages
from seqassoc.io.genotype_file import GenotypeFile
from seqassoc.io.packed import BedScanner
from seqassoc.io.samples import Samples, read_samples
from seqassoc.io.text import read_rows
from seqassoc.io.variants import MAX_VALUES, TOO_LARGE, UNTESTED_ALLELES, Column, SiteRow, Sites

BED_START = bytes.fromhex("6c1b01")


class PlinkFile(GenotypeFile):
    sample_file: Path
    sample_suffixes: tuple[str, ...]
    variant_suffixes: tuple[str, ...]

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.sample_file = self._beside(self.sample_suffixes)
        self._variant_file = self._beside(self.variant_suffixes)
        self._samples = read_samples(self.sample_file)
        self.n_samples = len(self._samples)

    def _beside(self, suffixes: tuple[str, ...]) -> Path:
        paths = [self.path.with_name(self.path.stem + suffix) for suffix in suffixes]
        if found := next(filter(Path.is_file, paths), None):
            return found
        raise InputError(f"{self.path} needs {paths[0]} beside it")

    def samples(self) -> Samples:
        # Only the scan's set-up wants them, and they would make every copy of the file large.
        return vars(self).pop("_samples", None) or read_samples(self.sample_file)

    def companions(self) -> list[Path]:
        return [self.sample_file, self._variant_file]


class BedFile(PlinkFile):
    sample_suffixes, variant_suffixes = (".fam",), (".bim",)

    def __init__(self, path: Path, field: str | None) -> None:
        super().__init__(path)
        self.field = self._choose_field(field, ["GT"])
        with self.path.open("rb") as file:
            if file.read(3) != BED_START:
                raise InputError(f"{path} is not a PLINK .bed file with one row per variant")

    def sites(self) -> Sites:
        table = read_rows(self._variant_file)
        if table.shape[1] not in (5, 6):
            raise InputError(f"{self._variant_file} must have the columns chrom ID cM pos A1 A2")
        chrom, names, *_, places, alt, ref = (table[j].to_numpy() for j in table.columns)
        positions = pd.to_numeric(places, errors="coerce")
        if (wrong := ~(np.abs(positions) < 2**31) | (positions != np.rint(positions))).any():
            line, text = table.index[wrong.argmax()], places[wrong.argmax()]
            raise InputError(f"{self._variant_file}, line {line}: {text!r} is not a position")
        size, expected = self.path.stat().st_size, 3 + len(table) * ((self.n_samples + 3) // 4)
        if size != expected:
            raise InputError(
                f"{self.path} is truncated or belongs to other files: it has {size} bytes, but "
                f"{len(table)} variants and {self.n_samples} samples take {expected}"
            )
        records = np.arange(len(table))
        sites = Sites.from_columns(chrom, positions, names, ref, alt, records, 1 + 0 * records)
        # To PLINK, a negative position means that the variant is excluded.
        return sites[(positions >= 0) & (alt != "*") & (ref != "*")]

    def _open(self) -> BedScanner:
        return BedScanner(self.path, self.n_samples)

    def calls(self, sites: Sites) -> Calls:
        try:
            calls: Calls | None = self._handle().read(sites.record, MAX_VALUES)
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error}") from None
        if calls is None:
            raise UntestableError(TOO_LARGE)
        return calls

    def columns(self, sites: Sites) -> Iterator[Column]:
        calls = self.calls(sites)
        for k, counts_ref in enumerate(calls.counts_ref):
            part = slice(*calls.starts[k : k + 2])
            yield Column((calls.samples[part], calls.values[part], counts_ref))


class PgenFile(PlinkFile):
    """Its field DS gives dosages where it has them, and hard calls elsewhere."""

    sample_suffixes, variant_suffixes = (".psam", ".fam"), (".pvar", ".pvar.zst", ".bim")

    def __init__(self, path: Path, field: str | None) -> None:
        super().__init__(path)
        self.field = self._choose_field(field, ["DS", "GT"])

    @contextmanager
    def _explaining(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, AssertionError, UnicodeDecodeError) as error:
            cause = error.args[0] if error.args else "its header is invalid"
            text = cause.decode(errors="replace") if isinstance(cause, bytes) else str(cause)
            problem = " ".join(text.split())
            raise InputError(f"{path} is damaged or belongs to other files: {problem}") from None

    def sites(self) -> Sites:
        """Also notes what pgenlib needs to open the genotypes."""
        name = os.fsencode(self._variant_file)
        with self._explaining(self._variant_file), closing(pgenlib.PvarReader(name)) as reader:
            offsets = reader.get_allele_idx_offsets() if reader.get_max_allele_ct() > 2 else None
            self._layout = {"variant_ct": reader.get_variant_ct(), "allele_idx_offsets": offsets}
            sites = Sites.from_rows(_site_rows(reader))
        self._check_end()
        return sites

    def _check_end(self) -> None:
        with closing(self._open()) as reader, self._explaining(self.path):
            reader.read_dosages(self._layout["variant_ct"] - 1, np.empty(self.n_samples))

    def _open(self) -> Any:
        with self._explaining(self.path):
            return pgenlib.PgenReader(os.fsencode(self.path), self.n_samples, **self._layout)

    def columns(self, sites: Sites) -> Iterator[Column]:
        reader = self._handle()
        is_sparse, read_sparse, read_dense, kind = {
            "GT": (reader.has_sparse, reader.read_sparse8, reader.read, np.int8),
            "DS": (
                reader.has_sparse_dosages,
                reader.read_sparse_dosages64,
                reader.read_dosages,
                np.float32,
            ),
        }[self.field]
        with self._explaining(self.path):
            for record, allele in zip(sites.record.tolist(), sites.allele.tolist(), strict=True):
                if allele == 1 and is_sparse(record):
                    samples, values = read_sparse(record)
                    yield Column((samples, values, False))
                else:
                    dense = np.empty(self.n_samples, kind)
                    read_dense(record, dense, allele)
                    yield Column(from_dosages(dense))


def _site_rows(reader: Any) -> Iterator[SiteRow]:
    contigs: dict[bytes, str] = {}
    for record in range(reader.get_variant_ct()):
        code = reader.get_variant_chrom(record)
        chrom = contigs.get(code) or contigs.setdefault(code, code.decode("utf-8-sig"))
        place = chrom, reader.get_variant_pos(record), reader.get_variant_id(record).decode()
        ref = reader.get_allele_code(record, 0).decode()
        for allele in range(1, reader.get_allele_ct(record)):
            if (alt := reader.get_allele_code(record, allele).decode()) not in UNTESTED_ALLELES:
                yield *place, ref, alt, record, allele
