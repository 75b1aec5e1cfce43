"""VCF and BCF files, with or without an index."""

from bisect import bisect_right
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from seqassoc.errors import InputError
from seqassoc.io.bcf import Bcf
from seqassoc.io.bgzf import check_bgzf_end
from seqassoc.io.genotype_file import GenotypeFile, Record, SequentialFile
from seqassoc.io.htslib import VcfHeader
from seqassoc.io.intervals import Interval, merge
from seqassoc.io.lines import byte_stream
from seqassoc.io.records import Cursor, RecordFile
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

    def __init__(self, path: Path, field: str | None, index: Index | None, **decoding: Any) -> None:
        super().__init__(path)
        header = VcfHeader(self.path)
        self.n_samples, self._contigs = len(header.samples), [*header.numbered("CONTIG").values()]
        self.field = self._choose_field(field, declared_fields(header.format_types()))
        self._reader, self._decoder = (
            open_records(self.path, header, index),
            Decoder(self.field, **decoding),
        )
        keys = [f"INFO/{key}" for key in header.numbered("INFO").values()]
        if (key := self._decoder.frequency_key) and (name := f"INFO/{key}") not in keys:
            raise InputError(f"{path} does not declare {name}; {suggestion(name, keys)}")

    def contigs(self) -> list[str]:
        return self._contigs

    def samples(self) -> Samples:
        return Samples(self.path, np.array(VcfHeader(self.path).samples, object))

    def sites(self) -> Sites:
        numbered = self._numbered(self._reader.records())
        return Sites.from_rows(row for pair in numbered for row in self._site_rows(*pair))

    def _numbered(self, records: Iterable[Any]) -> Iterator[tuple[int, Any]]:
        return enumerate(records)

    def _site_rows(self, number: int, record: Any) -> list[SiteRow]:
        alleles, alts = tested_alleles(record), record.ALT
        if not alleles and (record.info("END") or [0])[0] > record.POS:
            raise InputError(
                f"{self.path} has a reference block at {record.CHROM}:{record.POS}; "
                "a gVCF must be merged and genotyped first"
            )
        place = record.CHROM, record.POS, record.ID or ".", record.REF
        return [(*place, alts[k - 1], number, k) for k in alleles]


class StreamedVcf(VcfFile, SequentialFile):
    def _records(self) -> Generator[Record, None, None]:
        with closing(self._reader.records()) as records:
            yield from (partial(self._decoder.decode, record) for record in records)


class IndexedVcf(VcfFile):
    """Its records are numbered among those at the same position."""

    def companions(self) -> list[Path]:
        return _indexes(self.path)

    def _open(self) -> Cursor:
        return Cursor(self._reader)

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
    if path.is_file():
        check_bgzf_end(path)
    if not (path.is_file() and (paths := _indexes(path))):
        return StreamedVcf(path, field, None, **decoding)
    (index := Index(paths[0])).check_fit(path)
    if index.is_empty or int(paths[0].stat().st_mtime) < int(path.stat().st_mtime):
        log.warning(f"the index of {path} is older or empty, so the whole file is read")
        return StreamedVcf(path, field, None, **decoding)
    return IndexedVcf(path, field, index, **decoding)


def open_records(path: Path, header: VcfHeader, index: Index | None) -> RecordFile:
    with byte_stream(path) as stream:
        is_binary = stream.read(3) == b"BCF"
    if not is_binary:
        return TextVcf(path, len(header.samples), header.format_types(), index)
    keys = header.numbered("INFO", "FORMAT")
    return Bcf(path, len(header.samples), header.numbered("CONTIG"), keys, index)


def _indexes(path: Path) -> list[Path]:
    suffixes = {".bcf": [".csi"], ".gz": [".csi", ".tbi"], ".bgz": [".csi", ".tbi"]}
    return [index for s in suffixes.get(path.suffix, []) if (index := Path(f"{path}{s}")).is_file()]
