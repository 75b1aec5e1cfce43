"""VCF and BCF files, with or without an index."""

from bisect import bisect_right
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from seqassoc.errors import InputError
from seqassoc.io.bgzf import check_bgzf_end
from seqassoc.io.genotype_file import GenotypeFile, Record, SequentialFile
from seqassoc.io.htslib import VcfHandle
from seqassoc.io.intervals import Interval, merge
from seqassoc.io.lines import byte_lines
from seqassoc.io.samples import Samples
from seqassoc.io.tabix import Index
from seqassoc.io.text import suggestion
from seqassoc.io.variants import Column, SiteRow, Sites
from seqassoc.io.vcf_fields import Decoder, declared_fields, tested_alleles
from seqassoc.io.vcf_text import TextVcf
from seqassoc.log import log

# An index locates records only to within a window of this size.
_INDEX_WINDOW = 16_384


class VcfFile(GenotypeFile):
    knows_ref = True

    def __init__(self, path: Path, field: str | None, **decoding: Any) -> None:
        super().__init__(path)
        check_bgzf_end(self.path)
        with closing(VcfHandle(self.path)) as handle:
            self.n_samples, self._contigs = len(handle.samples), handle.declared("CONTIG")
            self._types = handle.format_types()
            self.field = self._choose_field(field, declared_fields(self._types))
            keys = [f"INFO/{key}" for key in handle.declared("INFO")]
        with closing(byte_lines(self.path)) as lines:
            self._is_text = not next(lines).startswith(b"BCF")
        self._decoder = Decoder(self.field, **decoding)
        if (key := self._decoder.frequency_key) and (name := f"INFO/{key}") not in keys:
            raise InputError(f"{path} does not declare {name}; {suggestion(name, keys)}")

    def _reader(
        self, *, sites_only: bool = False, index: Index | None = None
    ) -> VcfHandle | TextVcf:
        if not self._is_text:
            return VcfHandle(self.path, sites_only=sites_only)
        return TextVcf(self.path, self.n_samples, self._types, index)

    def contigs(self) -> list[str]:
        return self._contigs

    def samples(self) -> Samples:
        with closing(VcfHandle(self.path)) as handle:
            return Samples(self.path, np.array(handle.samples, object))

    def sites(self) -> Sites:
        with closing(self._reader(sites_only=True)) as handle:
            numbered = self._numbered(handle.records())
            return Sites.from_rows(row for pair in numbered for row in self._site_rows(*pair))

    def _numbered(self, records: Iterable[Any]) -> Iterator[tuple[int, Any]]:
        return enumerate(records)

    def _site_rows(self, number: int, record: Any) -> list[SiteRow]:
        alleles, alts = tested_alleles(record), record.ALT
        if not alleles and (record.INFO.get("END") or 0) > record.POS:
            raise InputError(
                f"{self.path} has a reference block at {record.CHROM}:{record.POS}; "
                "a gVCF must be merged and genotyped first"
            )
        place = record.CHROM, record.POS, record.ID or ".", record.REF
        return [(*place, alts[k - 1], number, k) for k in alleles]


class StreamedVcf(VcfFile, SequentialFile):
    def _records(self) -> Generator[Record, None, None]:
        with closing(self._reader()) as handle:
            yield from (partial(self._decoder.decode, record) for record in handle.records())


class IndexedVcf(VcfFile):
    """Its records are numbered among those at the same position."""

    def __init__(self, path: Path, field: str | None, index: Index, **decoding: Any) -> None:
        super().__init__(path, field, **decoding)
        self._index = index if self._is_text else None

    def companions(self) -> list[Path]:
        return _indexes(self.path)

    def _open(self) -> VcfHandle | TextVcf:
        return self._reader(index=self._index)

    def _numbered(self, records: Iterable[Any]) -> Iterator[tuple[int, Any]]:
        previous, number = None, 0
        for record in records:
            place = record.CHROM, record.POS
            previous, number = place, number + 1 if place == previous else 0
            yield number, record

    def _records_in(self, intervals: Sequence[Interval]) -> Iterator[tuple[int, Any]]:
        # A position is inside if an odd number of edges lie before it.
        edges = [(i.chrom, edge) for i in intervals for edge in (i.start, i.end)]
        for span in merge(intervals, _INDEX_WINDOW):
            for number, record in self._numbered(self._handle().query(span)):
                if bisect_right(edges, (span.chrom, record.POS - 1)) % 2:
                    yield number, record

    def query(self, intervals: Sequence[Interval]) -> Iterator[tuple[SiteRow, Column]]:
        """The variants in some intervals, with no list of the file's sites."""
        for number, record in self._records_in(merge(intervals)):
            rows = self._site_rows(number, record)
            yield from zip(rows, self._decoder.decode(record).values(), strict=True)

    def columns(self, sites: Sites) -> Iterator[Column]:
        keys = list(zip(sites.chrom, sites.pos.tolist(), sites.record.tolist(), strict=True))
        wanted, decoded = set(keys), dict[Any, dict[int, Column]]()
        records = self._records_in(merge(Interval(chrom, pos - 1, pos) for chrom, pos, _ in keys))
        for key, allele in zip(keys, sites.allele.tolist(), strict=True):
            while key not in decoded:
                number, record = next(records, (0, None))
                if record is None:
                    raise InputError(f"the index of {self.path} does not fit it; make it again")
                if (found := (record.CHROM, record.POS, number)) in wanted:
                    decoded[found] = self._decoder.decode(record)
            yield decoded[key][allele]


def open_vcf(path: Path, field: str | None, **decoding: Any) -> VcfFile:
    if not (path.is_file() and (paths := _indexes(path))):
        return StreamedVcf(path, field, **decoding)
    check_bgzf_end(path)
    (index := Index(paths[0])).check_fit(path)
    if index.is_empty or int(paths[0].stat().st_mtime) < int(path.stat().st_mtime):
        log.warning(f"the index of {path} is older or empty, so the whole file is read")
        return StreamedVcf(path, field, **decoding)
    return IndexedVcf(path, field, index, **decoding)


def _indexes(path: Path) -> list[Path]:
    suffixes = {".bcf": [".csi"], ".gz": [".csi", ".tbi"], ".bgz": [".csi", ".tbi"]}
    return [index for s in suffixes.get(path.suffix, []) if (index := Path(f"{path}{s}")).is_file()]
